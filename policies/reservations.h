/* The reservations of a walk. One matters only to a later job that could otherwise start or
 * preempt, so it is deferred until such a job comes.
 *
 * Even then, that job needs the plan only for its own length. A deferred job that cannot start
 * within that time, on the plan so far, cannot on the complete one either, and stays deferred. One
 * that can needs the plan for its own length in turn. So whatever is made out of order is over
 * before any reservation that it overtook can begin, and neither changes the other.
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

static inline void reservations_defer(struct walker *walker, struct job *job,
                                      const struct options *options)
{
    walker->reservations_left--;
    walker->deferred_count++;
    walker->has_irregular |= options->is_narrowed || job->spec.request->alternative_count > 1;
    ARRAY_PUSH(walker->sched->deferred, job);
}

/* Makes the deferred reservations that a job with these options could meet if it started now. May
 * stop after one that it would meet, and returns whether it did.
 */
bool reservations_make_some(struct walker *walker, const struct options *options);
void reservations_make_all(struct walker *walker);

/* The option that would finish first, the earlier one on a tie, and when it would start, from
 * `from` on. */
const struct query *reservations_find(const struct walker *walker, const struct job *job,
                                      const struct options *options, sched_time from,
                                      sched_time *start);

/* Whether any job that cannot start now could get a reservation that begins within so long. */
bool reservations_may_begin_within(const struct walker *walker, int64_t length_s);
