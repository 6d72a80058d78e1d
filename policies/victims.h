/* The victim rules: which running jobs are stopped for the sake of waiting ones.
 *
 * No rule stops a job at the instant of its start. That keeps two jobs from trading one GPU for
 * ever with no time passing; the core looks again a second later.
 */
#pragma once

#include "policies/state.h"

static inline bool is_stoppable(const struct sched *sched, const struct job *job)
{
    return job->phase == PHASE_RUNNING && job->start < sched->now;
}

/* False if the job surely has no right to any running job's place. */
bool preempt_is_possible(const struct sched *sched, const struct job *job, bool as_besteffort,
                         bool any_over_limit);

/* Lifts from the plan all jobs whose place this one may take, and lists them in sched->victims.
 * Returns whether there are any.
 */
bool preempt_lift_all(struct sched *sched, const struct job *job, const struct options *options);
void preempt_put_back(struct sched *sched);

/* Slurm's rule. If the job would fit now without some running jobs, claims its place in the plan
 * and, if `stops`, stops them. The job itself starts in a later pass.
 */
bool preempt_for(struct sched *sched, const struct job *job, const struct options *options,
                 bool stops);

/* OAR's rule: stops the besteffort jobs that stand on claims which begin within the horizon.
 * Returns whether any does, even if it was stopped before. */
bool evict_claimed(struct sched *sched, int64_t horizon_s);

/* Stops at most one besteffort job of a user who runs more of them than others who wait. */
void equalizer_run(struct sched *sched);
