/* The limits of Slurm's QOS and associations, as rules. */
#include <strings.h>

#include "base/sizes.h"
#include "policies/config/limit_rules.h"
#include "policies/config/site_names.h"
#include "policies/config/slurm_site.h"

enum amount {
    AMOUNT_JOBS,
    AMOUNT_SUBMITTED,
    AMOUNT_WALL,
    AMOUNT_TRES,
    AMOUNT_TRES_MINUTES,
};

/* Listings and dumps spell some fields differently. */
static const struct limit_field {
    const char *const *names;
    enum limit_per per;
    enum amount amount;
} limit_fields[] = {
    {ANY("GrpJobs"), PER_ALL, AMOUNT_JOBS},
    {ANY("GrpSubmit", "GrpSubmitJobs"), PER_ALL, AMOUNT_SUBMITTED},
    {ANY("GrpTRES"), PER_ALL, AMOUNT_TRES},
    {ANY("MaxTRES", "MaxTRESPerJob"), PER_JOB, AMOUNT_TRES},
    {ANY("MaxTRESMins", "MaxTRESMinsPerJob"), PER_JOB, AMOUNT_TRES_MINUTES},
    {ANY("MaxWall", "MaxWallDurationPerJob"), PER_JOB, AMOUNT_WALL},
    {ANY("MaxJobs", "MaxJobsPU", "MaxJobsPerUser"), PER_USER, AMOUNT_JOBS},
    {ANY("MaxSubmit", "MaxSubmitJobs", "MaxSubmitPU", "MaxSubmitJobsPerUser"), PER_USER,
     AMOUNT_SUBMITTED},
    {ANY("MaxTRESPU", "MaxTRESPerUser"), PER_USER, AMOUNT_TRES},
    {ANY("MaxJobsPA", "MaxJobsPerAccount"), PER_ACCOUNT, AMOUNT_JOBS},
    {ANY("MaxSubmitPA", "MaxSubmitJobsPerAccount"), PER_ACCOUNT, AMOUNT_SUBMITTED},
    {ANY("MaxTRESPA", "MaxTRESPerAccount"), PER_ACCOUNT, AMOUNT_TRES},
};

static enum amount amount_of(const struct limit *limit)
{
    switch (limit->measure) {
    case MEASURE_JOBS:
        return limit->mode == LIMIT_REJECT ? AMOUNT_SUBMITTED : AMOUNT_JOBS;
    case MEASURE_TIME_S:
        return AMOUNT_WALL;
    case MEASURE_GPU_TIME_S:
    case MEASURE_CPU_TIME_S:
        return AMOUNT_TRES_MINUTES;
    default:
        return AMOUNT_TRES;
    }
}

const char *slurm_limit_field(const struct limit *limit, enum limit_per per, bool of_qos)
{
    for (size_t i = 0; i < COUNT_OF(limit_fields); i++) {
        const char *const *name = limit_fields[i].names;

        if (limit_fields[i].per != per || limit_fields[i].amount != amount_of(limit))
            continue;
        /* The last spelling is sacctmgr's own, but an association's has no "PerUser". */
        while (name[1] && (of_qos || !strstr(name[1], "PU")))
            name++;
        return *name;
    }
    return NULL;
}

static bool same_kind(const struct limit *a, const struct limit *b)
{
    return a->per == b->per && a->measure == b->measure && a->mode == b->mode &&
           a->gpu_type == b->gpu_type;
}

/* Whether associations further down take the limit over, unless they have their own. */
static bool is_inherited(const struct limit *limit)
{
    return limit->association != ID_NONE && limit->per != PER_ALL;
}

/* Listings repeat an account's limits on every row below it. */
static bool repeats_inherited(const struct site *site, const struct limit *rule)
{
    const struct limit *nearest = NULL;

    ARRAY_EACH (limit, site->limits) {
        if (is_inherited(limit) && same_kind(limit, rule) &&
            site_is_within(site, rule->association, limit->association) &&
            (!nearest || limit->association > nearest->association))
            nearest = limit;
    }
    return nearest && nearest->max == rule->max;
}

static void add_rule(struct site *site, const struct limit *rule)
{
    if (rule->qos != ID_NONE)
        limit_import(site, rule, site->qos.items[rule->qos].name);
    else if (!repeats_inherited(site, rule))
        limit_import(site, rule, site->associations.items[rule->association].name);
}

/* Sets what the rule counts. False for a resource that no rule can count. */
static bool choose_measure(const struct site *site, const char *tres, bool in_minutes,
                           struct limit *rule)
{
    if (starts_with_any(tres, ANY("gres/gpu:"))) {
        rule->gpu_type = site_find_gpu_type(site, strchr(tres, ':') + 1);
        rule->untyped_evades = true;
    }
    if (strcasecmp(tres, "gres/gpu") == 0 || rule->gpu_type != ID_NONE)
        rule->measure = in_minutes ? MEASURE_GPU_TIME_S : MEASURE_GPUS;
    else if (strcasecmp(tres, "cpu") == 0)
        rule->measure = in_minutes ? MEASURE_CPU_TIME_S : MEASURE_CPUS;
    else if (strcasecmp(tres, "mem") == 0 && !in_minutes)
        rule->measure = MEASURE_MEM_MIB;
    else if (strcasecmp(tres, "node") == 0 && !in_minutes)
        rule->measure = MEASURE_NODES;
    else
        return false;
    return true;
}

static bool read_tres(struct import *import, struct limit rule, bool in_minutes, const char *field,
                      const char *item)
{
    const char *equals = strchr(item, '=');

    if (!equals)
        return FAIL(import->err, "\"%s\" is not RESOURCE=AMOUNT", item);
    if (strcmp(equals, "=-1") == 0)
        return true;

    char *tres = xstrndup(item, (size_t)(equals - item));
    bool is_modelled = choose_measure(import->site, tres, in_minutes, &rule);

    if (!is_modelled)
        import_skip(import, "%s of %s", field, tres);
    free(tres);
    if (!is_modelled)
        return true;
    if (rule.measure == MEASURE_MEM_MIB
            ? !size_parse_mib(equals + 1, &rule.max, import->err)
            : !integer_parse(equals + 1, 0, TIME_MAX / MINUTE_S, &rule.max, import->err))
        return false;
    rule.max *= in_minutes ? MINUTE_S : 1;
    add_rule(import->site, &rule);
    return true;
}

static bool read_amount(struct import *import, struct limit rule, enum amount amount,
                        const char *field, const char *value)
{
    text_list items = {0};
    bool ok = true;

    if (amount == AMOUNT_TRES || amount == AMOUNT_TRES_MINUTES) {
        value_split(value, &import->site->strings, &items);
        ARRAY_EACH (item, items)
            ok = ok && read_tres(import, rule, amount == AMOUNT_TRES_MINUTES, field, *item);
        free(items.items);
        return ok;
    }
    if (amount == AMOUNT_WALL) {
        rule.measure = MEASURE_TIME_S;
        ok = duration_parse_slurm(value, &rule.max, import->err);
    } else {
        rule.mode = amount == AMOUNT_SUBMITTED ? LIMIT_REJECT : LIMIT_HOLD;
        ok = integer_parse(value, 0, UINT32_MAX, &rule.max, import->err);
    }
    if (ok)
        add_rule(import->site, &rule);
    return ok;
}

bool slurm_read_limit(struct import *import, uint32_t qos, uint32_t association, const char *field,
                      const char *value)
{
    if (!*value || strcmp(value, "-1") == 0 || value_is_unlimited(value))
        return true;
    for (const struct limit_field *each = limit_fields;
         each < limit_fields + COUNT_OF(limit_fields); each++) {
        if (!is_any_of(field, each->names))
            continue;

        struct limit rule =
            limit_draft(each->per == PER_ALL && qos != ID_NONE ? PER_QOS : each->per, MEASURE_JOBS);

        rule.qos = qos;
        rule.association = association;
        return read_amount(import, rule, each->amount, field, value);
    }
    import_skip(import, "%s", field);
    return true;
}

static void exempt_users_within(const struct site *site, uint32_t association, struct limit *limit)
{
    for (uint32_t i = association; i < site->associations.count; i++) {
        uint32_t user = site->associations.items[i].user;

        if (user != ID_NONE && site_is_within(site, i, association))
            ARRAY_PUSH(limit->exempt_users, user);
        if (site->associations.items[association].user != ID_NONE)
            break;
    }
}

void slurm_resolve_inheritance(struct import *import)
{
    struct site *site = import->site;

    ARRAY_EACH (upper, site->limits) {
        ARRAY_EACH (lower, site->limits) {
            if (is_inherited(upper) && same_kind(upper, lower) && lower->max > upper->max &&
                site_is_within(site, lower->association, upper->association))
                exempt_users_within(site, lower->association, upper);
        }
        id_list_tidy(&upper->exempt_users);
    }
}

void slurm_note_overrides(struct import *import)
{
    ARRAY_EACH (upper, import->site->limits) {
        ARRAY_EACH (lower, import->site->limits) {
            bool outranks = (upper->qos != ID_NONE && lower->association != ID_NONE) ||
                            (upper->partition != ID_NONE && lower->partition == ID_NONE);

            if (outranks && same_kind(upper, lower) && upper->max > lower->max)
                notes_add_as(import->notes, NOTE_NOT_MODELLED,
                             "in Slurm the limit %s overrides the tighter %s; here both hold",
                             upper->name, lower->name);
        }
    }
}

void slurm_lend_qos_limits(struct import *import, uint32_t qos, uint32_t partition)
{
    struct site *site = import->site;

    for (size_t i = 0, count = site->limits.count; i < count; i++) {
        const struct limit *own = &site->limits.items[i];
        struct limit rule = limit_draft(own->per == PER_QOS ? PER_ALL : own->per, own->measure);

        if (own->qos != qos)
            continue;
        rule.max = own->max;
        rule.mode = own->mode;
        rule.gpu_type = own->gpu_type;
        rule.untyped_evades = own->untyped_evades;
        rule.partition = partition;
        limit_import(site, &rule, site->partitions.items[partition].name);
    }
}
