/* A shortcut for the walk with one reservation on a site that is a single pool of CPUs, as that of
 * an SWF log is. There is nothing to place, and free CPUs only grow until the reservation begins
 * and again from then on. So the whole plan is three numbers: what is free now, when the
 * reservation begins, and what is spare beside it. A job fits the plan exactly if it fits the
 * first, and either ends by the second or fits the third too.
 */
#pragma once

#include "policies/state.h"

/* Whether the site is such a pool, and none of its settings lets anything else count. */
bool pool_suits_site(const struct site *site);

static inline bool pool_applies(const struct sched *sched, int64_t depth)
{
    return sched->is_pool && depth == 1 && sched->queue.beyond_cpus_count == 0 &&
           sched->queue.besteffort_count == 0 && sched->cluster.besteffort_jobs == 0 &&
           sched->cluster.bookings.count == 0;
}

/* Starts the jobs that walk_regular would. Leaves no plan. */
void pool_walk(struct sched *sched);
