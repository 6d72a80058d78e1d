/* A walk in progress, shared by walk.c, prospects.c and reservations.c. */
#pragma once

#include "policies/victims.h"
#include "policies/walk.h"

struct walker {
    struct sched *sched;
    struct walk *walk;
    uint64_t number; /* No other walk has it. */
    struct limit_case circumstances;
    bool may_preempt; /* False if no job of this walk can. */
    bool is_capped;   /* The caps on jobs tried may bind, so every job must be counted. */
    int64_t tried;
    int64_t started;
    uint32_t demoted_by;                /* Of the job being tried. */
    const struct job_class *options_of; /* The class for which sched->options holds, or NULL. */

    /* Of reservations. */
    int64_t reservations_left;
    sched_time horizon;
    size_t next_deferred;
    size_t deferred_count;
    const struct job_class *deferred_options_of;
    bool has_irregular; /* A job that has one is moldable, or limits have narrowed it. */
    bool skips_reservations;

    /* Of prospects: in each lane, no class before this one can act. */
    size_t first_hope[LANE_COUNT];
    struct sieve sieve;
    bool has_sieve; /* A start or a reservation outdates it. */
};

/* A regular job that a limit demotes takes its turn among the besteffort ones. */
static inline bool walker_takes(const struct walker *walker, enum lane_kind lane)
{
    return walker->circumstances.as_besteffort
               ? lane == LANE_BESTEFFORT || walker->sched->limits.any_demotes
               : lane == LANE_REGULAR;
}

static inline bool walker_may_preempt(const struct walker *walker, const struct job *job)
{
    return walker->may_preempt &&
           preempt_is_possible(walker->sched, job, walker->circumstances.as_besteffort,
                               walker->walk->contends);
}

static inline void walker_note_start(const struct walker *walker, const struct job *job,
                                     sched_time start)
{
    if (job == walker->walk->target)
        walker->walk->target_start = start;
    if (walker->walk->forecast)
        ARRAY_PUSH(*walker->walk->forecast, (struct expected_start){job->id, start});
}
