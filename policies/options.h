/* What a waiting job may do, as far as that does not depend on the other waiting jobs. */
#pragma once

#include "policies/state.h"

static inline bool options_may_be_limited(const struct sched *sched, const struct job *job,
                                          bool as_besteffort)
{
    if (as_besteffort && job->phase == PHASE_QUEUED && job->class->key.besteffort)
        return job->class->key.is_limited;
    return limits_of(&sched->limits, job)->count > 0;
}

/* Fills `options`, and returns false if limits leave the job none. An alternative that limits
 * narrow so far that it would not fit the idle cluster counts as ruled out.
 */
bool options_find(struct sched *sched, const struct job *job,
                  const struct limit_case *circumstances, struct options *options);

/* If only limits that demote keep a regular job from starting, the first of them; else ID_NONE. */
uint32_t options_demoted_by(struct sched *sched, const struct job *job, struct options *scratch);

/* Whether the job would now run as a besteffort job, by its own wish or demoted. */
static inline bool options_are_besteffort(struct sched *sched, const struct job *job,
                                          struct options *scratch)
{
    return job->spec.besteffort || options_demoted_by(sched, job, scratch) != ID_NONE;
}

/* Places one of the options at the present instant, if it fits and keeps to the limits. */
bool option_place(struct sched *sched, const struct job *job, const struct options *options,
                  const struct query *query, enum fit_view view);

/* The option's earliest start in the plan from `from` on, or TIME_NEVER if there is none by
 * `latest`. */
sched_time option_earliest(struct sched *sched, const struct job *job,
                           const struct options *options, const struct query *query,
                           sched_time from, sched_time latest);

/* Claims the allocation that was last placed. */
void option_claim(struct sched *sched, const struct job *job, const struct options *options,
                  const struct query *query, struct time_range during, bool whole_nodes);

/* Places the option that fits the plan now and would finish first. Returns NULL if none fits. */
const struct query *options_place_now(struct sched *sched, const struct job *job,
                                      const struct options *options);

/* Whether some alternative fits that view, limits aside. Both remember their answers. */
bool request_fits_free(struct sched *sched, const struct request *request);
bool request_fits_service(struct sched *sched, const struct request *request);
