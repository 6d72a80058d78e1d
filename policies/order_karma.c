/* OAR's karma: within a queue, the user who has had the least goes first.
 *
 *   karma = used_weight * user's share of the resource-time used
 *         + asked_weight * user's share of the resource-time asked for
 *         + account_weight * account's share of the resource-time used
 *
 * Only finished jobs count, and only from the accounting run at or after their end. A job is booked
 * to the day on which it ended, and forgotten once that day began more than a window ago.
 */
#include "policies/order.h"

/* Priority points for one unit of karma, which sets the scale of nice and boosts. */
#define POINTS_PER_KARMA 10000

/* Whole numbers, so sums are exact whatever their order. */
struct consumption {
    double used;
    double asked;
};

struct record {
    sched_time end;
    uint32_t partition;
    uint32_t user;
    uint32_t account;
    struct consumption consumption;
};

struct ledger {
    struct consumption all;
    ARRAY(struct consumption) users;
    ARRAY(struct consumption) accounts;
};

struct karma {
    const struct site *site;
    sched_time origin;
    sched_time accounted_at;
    ARRAY(struct record)
    records; /* By end. Those from `forgotten` to `counted` are in the ledgers. */
    size_t forgotten;
    size_t counted;
    ARRAY(struct ledger) ledgers; /* By partition. */
    bool has_changed;
};

static void configure(void *state, const struct site *site, sched_time now)
{
    struct karma *karma = state;

    karma->site = site;
    karma->accounted_at = period_start(now - 1, karma->origin, site->settings.karma.period_s);
    ARRAY_EXTEND(karma->ledgers, site->partitions.count);
    ARRAY_EACH (ledger, karma->ledgers) {
        ARRAY_EXTEND(ledger->users, intern_count(&site->users));
        ARRAY_EXTEND(ledger->accounts, site->associations.count);
    }
}

static void *create(const struct site *site, sched_time origin, sched_time now)
{
    struct karma *karma = xcalloc(1, sizeof *karma);

    karma->origin = origin;
    configure(karma, site, now);
    return karma;
}

static void destroy(void *state)
{
    struct karma *karma = state;

    ARRAY_EACH (ledger, karma->ledgers) {
        free(ledger->users.items);
        free(ledger->accounts.items);
    }
    free(karma->ledgers.items);
    free(karma->records.items);
    free(karma);
}

static void post(struct karma *karma, const struct record *record, double sign)
{
    struct ledger *ledger = &karma->ledgers.items[record->partition];
    struct consumption *sums[] = {&ledger->all, &ledger->users.items[record->user],
                                  &ledger->accounts.items[record->account]};

    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        sums[i]->used += sign * record->consumption.used;
        sums[i]->asked += sign * record->consumption.asked;
    }
    karma->has_changed = true;
}

static void advance(void *state, sched_time until)
{
    struct karma *karma = state;
    const struct settings *settings = &karma->site->settings;
    struct record *records = karma->records.items;

    if (until >= karma->accounted_at + settings->karma.period_s)
        karma->accounted_at = period_start(until, karma->origin, settings->karma.period_s);
    while (karma->counted < karma->records.count &&
           records[karma->counted].end <= karma->accounted_at)
        post(karma, &records[karma->counted++], 1);
    while (karma->forgotten < karma->counted && round_down(records[karma->forgotten].end, DAY_S) <
                                                    karma->accounted_at - settings->karma.window_s)
        post(karma, &records[karma->forgotten++], -1);

    if (karma->forgotten > karma->records.count / 2) {
        karma->records.count -= karma->forgotten;
        karma->counted -= karma->forgotten;
        memmove(records, records + karma->forgotten, karma->records.count * sizeof *records);
        karma->forgotten = 0;
    }
}

static uint32_t account_of(const struct karma *karma, const struct job *job)
{
    return karma->site->associations.items[job->spec.association].parent;
}

static void ended(void *state, const struct job *job, sched_time at)
{
    struct karma *karma = state;
    double resources = karma_resources(job->totals);
    struct record record = {
        .end = at,
        .partition = job->spec.request->partition,
        .user = job->user,
        .account = account_of(karma, job),
        .consumption = {resources * (double)(at - job->start),
                        resources * (double)planned_length(job->limit_s)},
    };

    ARRAY_PUSH(karma->records, record);
}

/* It counts at once, as most of it did for the core before. */
static void recalled(void *state, const struct past_use *use)
{
    struct karma *karma = state;
    const struct association *association = &karma->site->associations.items[use->association];

    ARRAY_PUSH(karma->records, (struct record){.end = min64(use->until, karma->accounted_at),
                                               .partition = use->partition,
                                               .user = association->user,
                                               .account = association->parent,
                                               .consumption = {use->used, use->asked}});
}

static bool refresh(void *state, sched_time now)
{
    struct karma *karma = state;
    bool has_changed = karma->has_changed;

    (void)now;
    karma->has_changed = false;
    return has_changed;
}

static double share(double part, double all)
{
    return all > 0 ? part / all : 0;
}

static inline double karma_of(const struct karma *karma, uint32_t partition, uint32_t index)
{
    const struct settings *settings = &karma->site->settings;
    const struct association *association = &karma->site->associations.items[index];
    const struct ledger *ledger = &karma->ledgers.items[partition];
    const struct consumption *user = &ledger->users.items[association->user];
    const struct consumption *account = &ledger->accounts.items[association->parent];

    return settings->karma.used_weight * share(user->used, ledger->all.used) +
           settings->karma.asked_weight * share(user->asked, ledger->all.asked) +
           settings->karma.account_weight * share(account->used, ledger->all.used);
}

static double priority(const void *state, const struct job *job, double fixed,
                       struct priority_terms *terms)
{
    (void)fixed;
    terms->fairshare =
        -POINTS_PER_KARMA * karma_of(state, job->spec.request->partition, job->spec.association);
    terms->adjustment = job_adjustment(job);
    return terms->fairshare + terms->adjustment;
}

static void standings(const void *state, struct standing *out)
{
    const struct karma *karma = state;
    uint32_t partition = site_default_partition(karma->site);
    const struct ledger *ledger = &karma->ledgers.items[partition];

    for (uint32_t i = 0; i < karma->site->associations.count; i++) {
        uint32_t user = karma->site->associations.items[i].user;

        out[i] = user == ID_NONE ? (struct standing){.usage = ledger->accounts.items[i].used}
                                 : (struct standing){ledger->users.items[user].used,
                                                     karma_of(karma, partition, i)};
    }
    out[ROOT_ASSOCIATION].usage = ledger->all.used;
}

const struct order_stage order_karma = {
    .create = create,
    .destroy = destroy,
    .configure = configure,
    .advance = advance,
    .ended = ended,
    .recalled = recalled,
    .refresh = refresh,
    .priority = priority,
    .standings = standings,
    .ignores_age = true,
    .ties_by_user = true,
};
