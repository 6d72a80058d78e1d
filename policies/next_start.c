/* Which job would start next: the main pass's first, or failing that the backfill pass's. */
#include "policies/walk.h"

static const struct job *first_to_start(struct sched *sched, int64_t depth)
{
    int64_t besteffort_s = walk_besteffort_reach_s(sched);
    struct walk walk = {.depth = depth, .seeks_start = true, .keeps_plan_s = besteffort_s};

    walk_regular(sched, &walk);
    walk.keeps_plan_s = 0;
    if (!walk.found && besteffort_s)
        walk_besteffort(sched, &walk);
    return walk.found;
}

job_id sched_next_start(struct sched *sched, sched_time now)
{
    const struct settings *settings = &sched->site->settings;

    INVARIANT(now >= sched->now && now < TIME_NEVER);
    sched->now = now;
    sched_update_order(sched);

    const struct job *job = settings->backfill.interval_s ? first_to_start(sched, 0) : NULL;

    if (!job)
        job = first_to_start(sched, settings->backfill.depth);
    return job ? job->id : JOB_NONE;
}
