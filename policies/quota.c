#include "policies/quota.h"

void quota_claim(struct sched *sched, const struct job *job, const struct options *options,
                 const struct query *query, struct time_range during)
{
    struct allocation allocation = fit_allocation(&sched->fitter);

    if (!options->circumstances.plans_totals)
        return;
    ARRAY_EACH (limit, *limits_of(&sched->limits, job)) {
        struct limit_share share =
            limits_share(&sched->limits, *limit, job, options->circumstances.as_besteffort,
                         allocation, query->limit_s);

        if (share.amount > 0)
            ARRAY_PUSH(sched->quota_claims, (struct quota_use){share, during});
    }
}

/* Lists in sched->quota_uses all that counts towards one total at any time from `from` on. */
static void list_uses(struct sched *sched, const struct limit_totals *total, sched_time from)
{
    sched->quota_uses.count = 0;
    ARRAY_EACH (claim, sched->quota_claims) {
        if (claim->share.total == total && claim->during.until > from)
            ARRAY_PUSH(sched->quota_uses, *claim);
    }
    ARRAY_EACH (holder, total->holders) {
        sched_time end = plan_release(&sched->fitter.plan, holder->end);

        if (end > from)
            ARRAY_PUSH(sched->quota_uses,
                       (struct quota_use){{total, holder->amount}, {sched->now, end}});
    }
}

/* If the uses exceed `room` at that instant, when the first of them ends; else TIME_NONE. */
static sched_time relief_after(const struct sched *sched, sched_time at, int64_t room)
{
    sched_time first_end = TIME_NEVER;

    ARRAY_EACH (use, sched->quota_uses) {
        if (use->during.from <= at && at < use->during.until) {
            room -= use->share.amount;
            first_end = min64(first_end, use->during.until);
        }
    }
    return room < 0 ? first_end : TIME_NONE;
}

/* The total only rises where a use begins. No start before the relief of a full instant can work.
 */
static sched_time earliest_room(const struct sched *sched, sched_time from, int64_t length_s,
                                int64_t room)
{
    while (from < TIME_NEVER) {
        sched_time relief = relief_after(sched, from, room);

        ARRAY_EACH (use, sched->quota_uses) {
            if (relief == TIME_NONE && from < use->during.from &&
                use->during.from < from + length_s)
                relief = relief_after(sched, use->during.from, room);
        }
        if (relief == TIME_NONE)
            break;
        from = relief;
    }
    return from;
}

sched_time quota_earliest(struct sched *sched, const struct job *job, const struct options *options,
                          const struct query *query, sched_time from)
{
    const id_list *limits = limits_of(&sched->limits, job);

    /* Goes round the limits until all agree on one time. */
    for (size_t turn = 0, agreed = 0; agreed < limits->count && from < TIME_NEVER;
         turn++, agreed++) {
        uint32_t limit = limits->items[turn % limits->count];
        int64_t amount =
            limits_planned_amount(&sched->limits, limit, job, &options->circumstances, query);

        if (amount == 0)
            continue;
        list_uses(sched, limits_total(&sched->limits, limit, job), from);

        sched_time at = earliest_room(sched, from, query->length_s,
                                      sched->site->limits.items[limit].max - amount);

        agreed = at > from ? 0 : agreed;
        from = at;
    }
    return from;
}
