/* The limits that act on running jobs: advise, contended and kill. */
#include "policies/limits_counting.h"

/* What a running job counts for under a limit that acts after the start. */
static int64_t running_amount(const struct limits *limits, const struct limit *limit,
                              const struct job *job, sched_time now)
{
    return held_amount(limits->site, limit, job_allocation(job),
                       limit_is_on_age(limit) ? now - job->start : job->limit_s);
}

static bool watches(const struct limit *limit, enum limit_mode mode, const struct job *job,
                    sched_time now)
{
    return limit->mode == mode && covers(limit, job, job->runs_besteffort) &&
           !is_suspended(limit, now);
}

bool limits_breached(const struct limits *limits, uint32_t limit, const struct job *job,
                     sched_time now)
{
    const struct limit *rule = limit_at(limits, limit);

    if (!watches(rule, LIMIT_ADVISE, job, now) ||
        limit_is_on_age(rule) != (job->phase == PHASE_ENDED))
        return false;

    int64_t amount = running_amount(limits, rule, job, now);

    return amount > 0 &&
           (rule->per == PER_JOB ? amount : totals_of(limits, limit, job)->running) > rule->max;
}

/* The first limit of this mode that the job is beyond, given the jobs counted before it. */
static uint32_t first_exceeded(const struct limits *limits, const struct job *job,
                               enum limit_mode mode, sched_time now)
{
    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);

        if (!watches(limit, mode, job, now))
            continue;

        /* A job that has run exactly as long as allowed is about to run longer. */
        int64_t amount = running_amount(limits, limit, job, now + 1);

        if (amount > limit->max - totals_of(limits, *index, job)->within)
            return *index;
    }
    return ID_NONE;
}

bool limits_mark_excess(struct limits *limits, const struct job_list *running, enum limit_mode mode,
                        sched_time now)
{
    bool found = false;

    for (struct job *job = running->first; job; job = job->next) {
        ARRAY_EACH (index, *limits_of(limits, job))
            totals_of(limits, *index, job)->within = 0;
    }
    for (struct job *job = running->first; job; job = job->next) {
        if (job->phase != PHASE_RUNNING || job->over_limit != ID_NONE)
            continue;
        job->over_limit = first_exceeded(limits, job, mode, now);
        if (job->over_limit != ID_NONE) {
            found = true;
            continue;
        }
        ARRAY_EACH (index, *limits_of(limits, job)) {
            const struct limit *limit = limit_at(limits, *index);

            if (limit->per != PER_JOB && watches(limit, mode, job, now))
                totals_of(limits, *index, job)->within += running_amount(limits, limit, job, now);
        }
    }
    return found;
}

bool limits_may_contend(const struct limits *limits, const struct job *job,
                        const struct job *victim)
{
    uint32_t index = victim->over_limit;
    const struct limit *limit = limit_at(limits, index);

    if (job->user == victim->user)
        return false;
    if (limit_is_on_age(limit) || !id_list_has(limits_of(limits, job), index) ||
        !covers(limit, job, false))
        return true;
    /* Else two users beyond the limit would kill each other's jobs in turn. */
    return asked_amount(limit, job) <= limit->max - totals_of(limits, index, job)->running;
}
