/* The reservations of a walk. One matters only to a later job that could otherwise start or
 * preempt, so it is deferred until such a job comes. That is exact, since all are made, in their
 * order, before anything starts or stops.
 */
#pragma once

#include "policies/walker.h"

/* Whether the job gets a reservation if it cannot start. */
static inline bool reservations_admit(const struct walker *walker, const struct job *job)
{
    const struct sched *sched = walker->sched;

    return walker->reservations_left > 0 &&
           (sched->now - job->eligible >= sched->site->settings.backfill.min_age_s ||
            walker->walk->is_unbounded);
}

static inline size_t reservations_deferred(const struct walker *walker)
{
    return walker->sched->deferred.count - walker->next_deferred;
}

/* Makes deferred reservations, up to the first that begins within so long. */
void reservations_make_some(struct walker *walker, int64_t within_s);
void reservations_make_all(struct walker *walker);

/* The option that would finish first, the earlier one on a tie, and when it would start, from
 * `from` on. */
const struct query *reservations_find(const struct walker *walker, const struct job *job,
                                      const struct options *options, sched_time from,
                                      sched_time *start);

/* Whether any job that cannot start now could get a reservation that begins within so long. */
bool reservations_may_begin_within(const struct walker *walker, int64_t length_s);
