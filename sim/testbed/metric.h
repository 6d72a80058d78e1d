/* The metrics by which variants are judged. docs/testbed.md defines each. */
#pragma once

#include "base/error.h"

enum metric {
    METRIC_WAIT_MEAN,
    METRIC_WAIT_P95,
    METRIC_LIGHT_WAIT_MEAN,
    METRIC_LIGHT_WAIT_P95,
    METRIC_WORST_USER_WAIT,
    METRIC_INTERACTIVE_WAIT,
    METRIC_WIDE_WAIT,
    METRIC_SLOWDOWN,
    METRIC_UNSTARTED,
    METRIC_KILLED,
    METRIC_PREEMPTIONS,
    METRIC_LOST_HOURS,
    METRIC_UTILIZATION,
    METRIC_JAIN,
    METRIC_BEHIND_HEAVY,
    METRIC_STARVED,
};
#define METRIC_COUNT (METRIC_STARVED + 1)

enum metric_unit {
    METRIC_IN_SECONDS,
    METRIC_IN_JOBS, /* These two add up over time. */
    METRIC_IN_HOURS,
    METRIC_AS_SHARE, /* These two lie from 0 to 1. */
    METRIC_AS_INDEX,
    METRIC_AS_RATIO,
};

struct metric_info {
    const char *key; /* In JSON, in a sweep's file and on the command line. */
    const char *label;
    enum metric_unit unit;
    bool more_is_better;
};

extern const struct metric_info METRICS[METRIC_COUNT];

/* The columns of a table that has a row for each variant. */
static const enum metric OVERVIEW_METRICS[] = {METRIC_WAIT_MEAN,   METRIC_WAIT_P95,
                                               METRIC_UTILIZATION, METRIC_UNSTARTED,
                                               METRIC_KILLED,      METRIC_LOST_HOURS};

/* The error suggests the nearest key. */
bool metric_find(const char *key, enum metric *metric, struct error *err);

static inline bool metric_unit_is_fraction(enum metric_unit unit)
{
    return unit == METRIC_AS_SHARE || unit == METRIC_AS_INDEX;
}

/* So that lower is always better. */
static inline double metric_cost(enum metric metric, double value)
{
    return METRICS[metric].more_is_better ? -value : value;
}

struct metric_text {
    char text[64];
};

/* "3h12m", "71.5%"; "-" for NAN. A change has its sign, and that of a share is in points. */
struct metric_text metric_say(enum metric_unit unit, double value);
struct metric_text metric_say_change(enum metric_unit unit, double change);
