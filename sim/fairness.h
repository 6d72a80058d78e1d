/* Who got what they were entitled to. docs/metrics.md defines each figure. */
#pragma once

#include "sim/summary.h"

/* A job that waits for longer than this is starved. */
#define STARVATION_S DAY_S

/* By the workload's user: whether the jobs that they submitted in the window ask for less work than
 * the mean user's. No site or policy bears on it. The caller frees it.
 */
bool *fairness_light_users(const struct workload *workload, struct window window);

/* For summary_create, once it has its users: fills `fairness` but for `light_waits`, and the users'
 * portions.
 */
void summary_find_fairness(struct summary *summary, const bool *is_light);

/* Mean amounts of one resource. Bin b of the workload's user u is at [u * bins + b]. */
struct fairness_series {
    double *held;
    double *entitled; /* While a user has nothing waiting, that is what they hold. */
};

/* In `bins` (at least 1) steps, cut at whole seconds, of which the last ends with `span`. The
 * history is cut to its window already. The caller frees both arrays.
 */
struct fairness_series fairness_in_steps(const struct results *results, enum resource resource,
                                         struct time_range span, double step_s, size_t bins);
