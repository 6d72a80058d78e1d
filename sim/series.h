/* A history as numbers to draw: resources over time, and each job's wait. */
#pragma once

#include "sim/metrics.h"

enum series_kind {
    SERIES_USED,    /* Held by running attempts. */
    SERIES_WAITING, /* Asked for by attempts that could have started, and had not. */
};

struct series_query {
    enum series_kind kind;
    enum resource resource;
    struct time_range span; /* Usually history_span. What lies outside is left out. */
    size_t bins;            /* Equal parts of the span; at least 1. */
    /* If set, each bin is this long instead, but for the last, which ends with the span. */
    int64_t step_s;
    bool counts_jobs; /* Each attempt is 1, whatever the resource. */
    /* To split by user: each user's group, below group_count, or ID_NONE to leave the user out.
     * NULL for one group of all.
     */
    const uint32_t *group_of_user;
    size_t group_count;
};

/* The mean amount during each bin, group after group: bin b of group g is at [g * bins + b]. All 0
 * for an empty span. The caller frees it. O(attempts + groups * bins).
 */
double *series_over_time(const struct workload *workload, const struct history *history,
                         const struct series_query *query);

/* For series of other things: amounts that last for a time, summed into a query's bins. */
struct series_sum {
    const struct series_query *query;
    size_t groups;
    double bin_s;
    double *means, *steps;
};

/* Borrows the query. */
struct series_sum series_sum_begin(const struct series_query *query, size_t groups);
void series_sum_add(struct series_sum *sum, size_t group, struct time_range during, double amount);

/* Releases `sum`, and returns what series_over_time would. */
double *series_sum_finish(struct series_sum *sum);

/* The amount times the seconds, over all bins of one group's `means`. */
double series_total(const struct series_query *query, const double *means);

static inline uint32_t series_group(const struct series_query *query, uint32_t user)
{
    return query->group_of_user ? query->group_of_user[user] : 0;
}

typedef ARRAY(struct time_range) range_list;

/* Sorts them, and makes one of any that touch. */
void series_join_ranges(range_list *ranges);

/* The times at which a job of these users waited for a GPU, joined. `chosen` is by user, and
 * ID_NONE for the others. The caller frees the items.
 */
range_list series_gpu_waits(const struct workload *workload, const struct history *history,
                            const uint32_t *chosen);

struct job_wait {
    uint32_t job;  /* Index in the workload. */
    uint32_t user; /* Id in the workload's users. */
    sched_time start;
    int64_t wait_s;
    const struct holding *holding; /* Of its first start. */
};

typedef ARRAY(struct job_wait) wait_list;

/* The wait of each of the window's jobs that started, in the workload's order. The caller frees the
 * items. */
wait_list series_waits(const struct workload *workload, const struct history *history);

/* The hour of the week, from 0 to 167, in which each of these waits began. With dates the week
 * begins on Monday in the process's zone, and otherwise at time zero. The caller frees it.
 */
uint8_t *series_week_hours(const wait_list *waits, bool has_dates);

/* Why work was thrown away. */
enum loss {
    LOSS_PREEMPTED,
    LOSS_EQUALIZER,
    LOSS_LIMIT,
    LOSS_NODE_FAIL,
    LOSS_FAILED,
    LOSS_TIMEOUT,
    LOSS_REQUEUED,
    LOSS_RESTART, /* The attempt was not cut short, but had to begin by restoring a checkpoint. */
};
#define LOSS_COUNT (LOSS_RESTART + 1)

/* The summary's lost hours of the query's resource, with group g and cause c at
 * [g * LOSS_COUNT + c]. The caller frees it.
 */
double *series_lost_hours(const struct workload *workload, const struct history *history,
                          const struct series_query *query);
