/* Idle GPUs explained: each GPU-hour that sat idle while jobs waited for GPUs has one cause. */
#pragma once

#include "policies/obstacles.h"
#include "sim/explain.h"
#include "sim/series.h"

/* GPU-seconds while jobs waited, by cause. */
struct idle_causes {
    int64_t gpu_s[OBSTACLE_COUNT];
};

struct idle_report {
    struct time_range span;
    /* GPU-seconds. The first is the sum of the other three. */
    int64_t capacity_s;
    int64_t held_s;
    int64_t quiet_s;   /* Idle while no job waited for a GPU. */
    int64_t waiting_s; /* Idle while one did: the sum of `causes`. */

    struct idle_causes causes;
    struct idle_causes *by_type; /* For each of the site's GPU types. */
    /* The causes are estimates, and may miss their sum by a second of each GPU. The totals above
     * are exact.
     */
    bool is_sampled;
};

/* Zeroed, it asks for every cause exactly. */
struct idle_options {
    /* After this many surveys, the causes are sampled; see idle.c. 0 for never. */
    int64_t exact_surveys;
    /* If set, GPUs count as quiet outside these times, which are ascending and apart. Borrowed. */
    const range_list *only_during;
};

/* Plays the subject to find out. */
struct idle_report *idle_explain(const struct case_file *subject, struct idle_options options,
                                 struct notes *notes);
void idle_report_destroy(struct idle_report *report);

/* For a caller that plays the subject anyway. idle_watch_finish frees the watcher's context. */
struct watcher idle_watch_begin(const struct site *site, struct idle_options options);
struct idle_report *idle_watch_finish(struct watcher watcher);

const char *obstacle_name(enum obstacle obstacle); /* "fragmentation" */
const char *obstacle_text(enum obstacle obstacle); /* "too few were idle together" */
