/* Limits in an export to Slurm: each goes to the QOS, associations or partition that it covers. */
#include <inttypes.h>

#include "policies/config/export_slurm.h"
#include "policies/config/limit_rules.h"
#include "policies/config/site_names.h"
#include "policies/config/slurm_site.h"

/* Where Slurm keeps a limit. */
enum holder_kind {
    HOLDER_QOS,
    HOLDER_ASSOCIATION,
    HOLDER_PARTITION,
};

struct holder {
    enum holder_kind kind;
    uint32_t index;
    enum limit_per per; /* As that holder counts; PER_ALL is its own total. */
};

typedef ARRAY(struct holder) holder_list;

static bool has_subaccounts(const struct site *site, uint32_t account)
{
    ARRAY_EACH (association, site->associations) {
        if (association->parent == account && association->user == ID_NONE)
            return true;
    }
    return false;
}

/* Adds none if no association can count as the limit does. */
static void find_associations(const struct site *site, const struct limit *limit, holder_list *out)
{
    uint32_t top = limit->association == ID_NONE ? ROOT_ASSOCIATION : limit->association;
    bool is_inherited =
        limit->per == PER_JOB || (limit->per == PER_USER && limit->measure == MEASURE_JOBS);
    enum limit_per per = is_inherited ? limit->per : PER_ALL;

    if (limit->per == PER_QOS)
        return;
    if (limit->user == ID_NONE && (is_inherited || limit->per == PER_ALL)) {
        ARRAY_PUSH(*out, (struct holder){HOLDER_ASSOCIATION, top, per});
    } else if (limit->user == ID_NONE && limit->per == PER_ACCOUNT) {
        if (!has_subaccounts(site, top))
            ARRAY_PUSH(*out, (struct holder){HOLDER_ASSOCIATION, top, per});
    } else {
        for (uint32_t i = 0; i < site->associations.count; i++) {
            uint32_t user = site->associations.items[i].user;

            if (user != ID_NONE && (limit->user == ID_NONE || limit->user == user) &&
                site_is_within(site, i, top))
                ARRAY_PUSH(*out, (struct holder){HOLDER_ASSOCIATION, i, per});
        }
    }
}

static void find_holders(const struct site *site, const struct limit *limit, holder_list *out)
{
    enum limit_per per = limit->per == PER_QOS ? PER_ALL : limit->per;
    bool names_people = limit->user != ID_NONE || limit->association != ID_NONE;

    if (names_people + (limit->qos != ID_NONE) + (limit->partition != ID_NONE) > 1)
        return;
    if (limit->partition != ID_NONE) {
        if (limit->per != PER_QOS)
            ARRAY_PUSH(*out, (struct holder){HOLDER_PARTITION, limit->partition, per});
    } else if (names_people || (limit->per == PER_ALL && limit->qos == ID_NONE)) {
        find_associations(site, limit, out);
    } else {
        for (uint32_t qos = 0; qos < site->qos.count; qos++) {
            if (limit->qos == qos || (limit->qos == ID_NONE && !site->qos.items[qos].besteffort))
                ARRAY_PUSH(*out, (struct holder){HOLDER_QOS, qos, per});
        }
    }
}

const char *slurm_refuse_limit(const struct site *site, const struct limit *limit)
{
    holder_list holders = {0};

    if (limit->mode != LIMIT_HOLD && limit->mode != LIMIT_REJECT)
        return "Slurm only holds or refuses a job beyond a limit; it does not demote or kill it";
    if (limit->jobs == COVERS_BESTEFFORT || limit->jobs == COVERS_INTERACTIVE)
        return "Slurm's limits cannot single out such jobs; a job_submit plugin could give them a "
               "QOS of their own";
    if (limit->gpu_type != ID_NONE && limit->measure != MEASURE_GPUS &&
        limit->measure != MEASURE_GPU_TIME_S)
        return "Slurm can only count the GPUs of a type, or their time";
    find_holders(site, limit, &holders);

    const char *why = NULL;

    if (holders.count == 0)
        why = "no one QOS, partition or association covers just these jobs and counts them so";
    else if (!slurm_limit_field(limit, holders.items[0].per, true))
        why = "Slurm has no limit on this measure, counted this way";
    free(holders.items);
    return why;
}

/* Replaces a limit with one for each holder. */
static void split(struct site *site, uint32_t index, const holder_list *holders)
{
    struct limit rule = site->limits.items[index];

    site_remove_limit(site, index);
    rule.user = ID_NONE;
    ARRAY_EACH (holder, *holders) {
        bool is_qos = holder->kind == HOLDER_QOS;

        rule.qos = is_qos ? holder->index : ID_NONE;
        rule.association = is_qos ? ID_NONE : holder->index;
        limit_import(site, &rule,
                     is_qos ? site->qos.items[holder->index].name
                            : site->associations.items[holder->index].name);
    }
}

/* Whether two holders would each count a part of one total. */
static bool divides_total(const struct site *site, const struct limit *limit,
                          const holder_list *holders)
{
    id_list users = {0};

    if (limit->per == PER_JOB || limit->per == PER_QOS || holders->count < 2)
        return false;
    if (holders->items[0].kind == HOLDER_QOS)
        return true;
    ARRAY_EACH (holder, *holders)
        ARRAY_PUSH(users, site->associations.items[holder->index].user);
    id_list_tidy(&users);
    free(users.items);
    return users.count < holders->count;
}

/* Whether the exempt users are those of an import: each is under a like limit further down. */
static bool exempts_by_override(const struct site *site, const struct limit *limit)
{
    size_t overridden = 0;

    if (limit->association == ID_NONE || limit->exempt_jobs.count || limit->exempt_times.count)
        return false;
    ARRAY_EACH (user, limit->exempt_users) {
        uint32_t association = site_find_association(site, *user, ID_NONE);
        bool has_own = false;

        ARRAY_EACH (lower, site->limits)
            has_own |= lower->per == limit->per && lower->measure == limit->measure &&
                       lower->association > limit->association &&
                       site_is_within(site, association, lower->association);
        overridden += has_own;
    }
    return overridden == limit->exempt_users.count;
}

void slurm_fit_limit(struct draft *draft, uint32_t index)
{
    struct site *site = draft->site;
    struct limit *limit = &site->limits.items[index];
    const char *key = draft_text(draft, "limits.%s", limit->name);
    holder_list holders = {0};

    find_holders(site, limit, &holders);

    bool is_divided = divides_total(site, limit, &holders);

    if (is_divided || !exempts_by_override(site, limit))
        draft_drop_exemptions(draft, limit,
                              "Slurm's limits have no exemptions; give those users a QOS of their "
                              "own, and lift the limit by hand for a time");
    if (limit->gpu_type != ID_NONE && !limit->untyped_evades) {
        limit->untyped_evades = true;
        draft_gap(draft, draft_text(draft, "%s.untyped_evades", key), "false", "true",
                  "Slurm checks a cap on a GPU type only if the request names that type");
    }
    if (limit->mode == LIMIT_REJECT && limit->per != PER_JOB && limit->measure != MEASURE_JOBS) {
        limit->mode = LIMIT_HOLD;
        draft_gap(draft, draft_text(draft, "%s.mode", key), "reject", "hold",
                  "Slurm counts waiting jobs only in a limit on the number of jobs");
    }
    if (limit->measure >= MEASURE_TIME_S)
        draft_fit_field(draft, key, &limit->max, (struct range)SLURM_MINUTES(1),
                        "Slurm counts time limits in whole minutes, not seconds");
    else if (limit->measure != MEASURE_MEM_MIB)
        draft_fit_field(draft, key, &limit->max, (struct range){0, INT32_MAX, 1},
                        "Slurm's counts are below 2^31");
    if (limit->per == PER_JOB)
        draft_note(draft, "a job that is too large for a limit by itself waits for ever, unless "
                          "its QOS has Flags=DenyOnLimit");
    if (holders.count == 1 && holders.items[0].kind == HOLDER_QOS)
        limit->qos = holders.items[0].index;
    if (is_divided) {
        const char *each = holders.items[0].kind == HOLDER_QOS ? "QOS" : "account";

        draft_gap(draft, key, "one total", draft_text(draft, "one in each %s", each),
                  draft_text(draft, "Slurm counts this apart in each %s", each));
        split(site, index, &holders);
    }
    free(holders.items);
}

/* The name of the resource in a list, or NULL for a limit that is a number alone. */
static const char *tres_name(struct draft *draft, const struct site *site,
                             const struct limit *limit)
{
    switch (limit->measure) {
    case MEASURE_GPUS:
    case MEASURE_GPU_TIME_S:
        return limit->gpu_type == ID_NONE
                   ? "gres/gpu"
                   : draft_text(draft, "gres/gpu:%s", site->gpu_types.items[limit->gpu_type].name);
    case MEASURE_CPUS:
    case MEASURE_CPU_TIME_S:
        return "cpu";
    case MEASURE_MEM_MIB:
        return "mem";
    case MEASURE_NODES:
        return "node";
    default:
        return NULL;
    }
}

/* A partition's limits are those of a QOS that it names. Returns that QOS's record. */
static const char *spell_partition_qos(struct draft *draft, const char *partition,
                                       struct spelling *out)
{
    const char *own = slurm_written(draft, partition, "QOS");
    const char *name = own ? own : draft_text(draft, "part_%s", partition);
    const char *record = slurm_qos_record(draft, name);

    if (own)
        return record;
    spelling_put(out, (struct spelt){record, "", NULL, "of a partition", NULL});
    spelling_put(out, (struct spelt){draft_text(draft, SLURM_PARTITION_RECORD "%s", partition),
                                     "QOS", NULL, name, NULL});
    return record;
}

static void spell_limit(struct draft *draft, const struct site *site, const struct limit *limit,
                        struct holder holder, struct spelling *out)
{
    int64_t amount = limit->measure >= MEASURE_TIME_S ? limit->max / MINUTE_S : limit->max;
    struct spelt place = {
        .key = slurm_limit_field(limit, holder.per, holder.kind != HOLDER_ASSOCIATION),
        .item = tres_name(draft, site, limit),
        .value = draft_text(draft, "%" PRId64, amount),
        .reset = "-1",
    };

    if (holder.kind == HOLDER_QOS) {
        place.record = slurm_qos_record(draft, site->qos.items[holder.index].name);
    } else if (holder.kind == HOLDER_ASSOCIATION) {
        place.record = slurm_association_record(draft, site, holder.index);
    } else if (limit->per == PER_JOB && limit->measure == MEASURE_NODES) {
        place = (struct spelt){draft_text(draft, SLURM_PARTITION_RECORD "%s",
                                          site->partitions.items[holder.index].name),
                               "MaxNodes", NULL, place.value, "UNLIMITED"};
    } else {
        place.record = spell_partition_qos(draft, site->partitions.items[holder.index].name, out);
    }

    /* Of two rules in one place, both hold. */
    const struct spelt *other = spelling_find(out, &place);

    if (!other || strtoll(other->value, NULL, 10) > amount)
        spelling_put(out, place);
}

/* Such a QOS's limits were read twice, and the partition's copy is the one that counts. */
static bool is_lent(const struct draft *draft, const struct site *site, struct holder holder)
{
    ARRAY_EACH (partition, site->partitions) {
        const char *lent = slurm_written(draft, partition->name, "QOS");

        if (holder.kind == HOLDER_QOS && lent && site_find_qos(site, lent) == holder.index)
            return true;
    }
    return false;
}

void slurm_spell_limits(struct draft *draft, const struct site *site, struct spelling *out)
{
    holder_list holders = {0};

    ARRAY_EACH (limit, site->limits) {
        if (limit->max == COUNT_ALL || slurm_refuse_limit(site, limit))
            continue;
        holders.count = 0;
        find_holders(site, limit, &holders);
        ARRAY_EACH (holder, holders) {
            if (!is_lent(draft, site, *holder))
                spell_limit(draft, site, limit, *holder, out);
        }
    }
    free(holders.items);
}
