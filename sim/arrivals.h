/* A job's way into the queue, and out of it without a start. */
#pragma once

#include "sim/engine.h"

/* Submits the job now, as its owner did. */
void arrival_submit(struct engine *engine, job_id id);

/* The same in two steps, for a caller that changes the submission. A spec is valid until the next
 * is made, and `number` is the attempt's in the history.
 */
void arrival_spec(struct engine *engine, job_id id, struct job_spec *spec);
void arrival_submit_spec(struct engine *engine, job_id id, uint32_t number, struct job_spec *spec);

/* Without the job's extras. */
void arrival_bare_spec(struct engine *engine, const struct workload_job *job,
                       struct job_spec *spec);

/* The core has put the job back in the queue. */
void arrival_requeue(struct engine *engine, job_id id);

/* Does nothing unless the job is held. */
void arrival_unhold(struct engine *engine, job_id id);

/* Ends the job's latest attempt, which has not started. */
void arrival_close(struct engine *engine, job_id id, enum job_state state, enum reason reason);
