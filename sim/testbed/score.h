/* A score: one run's metrics, and what they would be without each of its periods. How far those
 * differ tells how much rests on the choice of weeks.
 */
#pragma once

#include "sim/testbed/metric.h"
#include "sim/testbed/variant.h"

/* After the metrics, each of the study's users has these. */
enum user_figure {
    USER_WAIT_MEAN,
    USER_JOBS,
    USER_UNSTARTED,
    USER_KILLED,
};
#define USER_FIGURE_COUNT (USER_KILLED + 1)

struct scoring {
    struct window window;       /* Of the run. */
    struct time_range arrivals; /* Utilization is of this time, which the periods divide. */
    bool leaves_out_earlier;    /* Jobs submitted before `arrivals` run, but do not count. */
    bool counts_only_gpus;      /* Else hours and utilization are of CPUs where no GPU was used. */
    size_t users;               /* 0 for no figures by user. */
    /* Of those users, where they are more than a workload's own; else NULL. */
    const struct intern *names;
    size_t periods; /* 0, or at least PERIODS_LEAST. */
    int64_t period_s;
};

#define PERIODS_LEAST 4

/* Divides `arrivals` into periods of whole weeks, if it is long enough. */
void scoring_divide(struct scoring *scoring);

/* Of all the study's jobs, divided, and with no figures by user. */
struct scoring scoring_of_study(const struct study *study);

static inline size_t scoring_width(const struct scoring *scoring)
{
    return METRIC_COUNT + scoring->users * USER_FIGURE_COUNT;
}

static inline size_t user_column(uint32_t user, enum user_figure figure)
{
    return METRIC_COUNT + (size_t)user * USER_FIGURE_COUNT + figure;
}

/* Simulates the variant. Returns 1 + `periods` rows of scoring_width: the whole, and then the whole
 * without each period, with totals scaled back up. NAN where undefined. The caller frees it.
 */
NEVER_NULL double *score_run(const struct variant *variant, const struct scoring *scoring,
                             uint64_t seed, struct notes *notes);

/* The two halves of that, for a caller with another use for the run. */
struct run *score_simulate(const struct variant *variant, const struct scoring *scoring,
                           uint64_t seed, struct notes *notes);
NEVER_NULL double *score_of(const struct variant *variant, const struct scoring *scoring,
                            const struct run *run);
