/* The walk through the queue that every pass is made of: each job in order starts, preempts, gets a
 * reservation, blocks, or is passed over.
 */
#pragma once

#include "policies/state.h"

struct walk {
    int64_t depth; /* Reservations to hand out. With none at all, a job that cannot start blocks. */
    bool starts;   /* Else a job that could start only claims its place. */
    bool stops;    /* Else a job that could preempt only claims its place. */
    bool contends; /* Some running jobs are marked as beyond a contended limit. */
    bool is_unbounded; /* Ignores the backfill window, least age and caps. */
    /* How far ahead the caller goes on to use the plan: 0, some seconds, or TIME_NEVER. */
    int64_t keeps_plan_s;

    const struct job *target; /* If set, the walk ends with this job, */
    sched_time target_start;  /* and leaves its planned start here, if it gets one. */
    forecast *forecast;       /* If set, gets every planned start. */

    bool seeks_start;        /* The walk ends with the first job that could start, */
    const struct job *found; /* and leaves it here. */
};

/* Begins a new plan, and walks the regular jobs. */
void walk_regular(struct sched *sched, struct walk *walk);

/* To be asked before walk_regular: how far ahead walk_besteffort will use the plan, or 0 if it is
 * sure to do nothing.
 */
int64_t walk_besteffort_reach_s(struct sched *sched);

/* Goes on with that plan, and walks the besteffort jobs and those demoted. */
void walk_besteffort(struct sched *sched, struct walk *walk);
