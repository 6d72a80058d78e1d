/* The order stage: gives each waiting job a priority. Higher goes first.
 *
 * Jobs that differ only in when they came form a class, and the queue looks at a class's jobs
 * oldest first. So a stage must never rank a job above an older one that is otherwise the same,
 * unless it says so with `splits_classes`. docs/own-policy.md adds a stage step by step.
 */
#pragma once

#include "policies/handover.h"
#include "policies/job.h"
#include "policies/outlook.h"

/* All members but `priority` may be NULL. `state` is what `create` returned. */
struct order_stage {
    void *(*create)(const struct site *site, sched_time origin, sched_time now);
    void (*destroy)(void *state);

    /* Moves to a new site, while no job counts as started. */
    void (*configure)(void *state, const struct site *site, sched_time now);

    /* Does the periodic work that is due at or before `until`. */
    void (*advance)(void *state, sched_time until);

    /* A job's running time begins to count at `since`, and stops counting at `at`. */
    void (*started)(void *state, struct job *job, sched_time since);
    void (*paused)(void *state, struct job *job, sched_time at);
    /* An attempt is over for good; follows `paused`. */
    void (*ended)(void *state, const struct job *job, sched_time at);
    void (*seeded)(void *state, uint32_t association, double usage);
    /* Use from before the core's time, beside the billing that `seeded` gets. */
    void (*recalled)(void *state, const struct past_use *use);

    /* Makes priorities current. Returns whether any may have changed since the last call. Between
     * two calls no priority may change, although jobs start: a pass keeps its order.
     */
    bool (*refresh)(void *state, sched_time now);

    /* The part of a priority that is the same for a class for as long as it waits. */
    double (*fixed)(const void *state, const struct job *job, struct priority_terms *terms);

    /* `fixed` is the above, or 0. Both fill in their own `terms`. */
    double (*priority)(const void *state, const struct job *job, double fixed,
                       struct priority_terms *terms);

    /* Fills in zeroed standings, after `refresh`. */
    void (*standings)(const void *state, struct standing *out);

    /* Whether, on this site, each job must be a class of its own. That is right for any order, and
     * slower on a deep queue.
     */
    bool (*splits_classes)(const struct site *site);

    bool ignores_age;  /* All jobs of a class have one priority, which a pass then asks for once. */
    bool ties_by_user; /* Equal priorities go user by user, not in order of submission. */
};

#define ORDER_DECLARE(KIND, name) extern const struct order_stage order_##name;
ORDER_LIST(ORDER_DECLARE)

#define ORDER_ADDRESS(KIND, name) &order_##name,

static inline const struct order_stage *order_stage_of(enum order_kind kind)
{
    static const struct order_stage *const stages[] = {ORDER_LIST(ORDER_ADDRESS)};

    return stages[kind];
}

/* What OAR counts as a job's resources. */
static inline double karma_resources(struct totals totals)
{
    return (double)(totals.gpus ? totals.gpus : totals.cpus);
}

static inline double job_adjustment(const struct job *job)
{
    return (double)job->boost - job->spec.nice;
}

/* The last instant at or before `at` that is `origin` plus a multiple of the period. */
static inline sched_time period_start(sched_time at, sched_time origin, int64_t period_s)
{
    return origin + round_down(at - origin, period_s);
}
