/* A job as the core keeps it, from its submission until it is over. */
#pragma once

#include "policies/sched.h"

enum job_phase {
    PHASE_GATED, /* Kept from the queue by a hold, begin time, dependency or array throttle. */
    PHASE_QUEUED,
    PHASE_BOOKED,  /* An advance reservation that was accepted. */
    PHASE_RUNNING, /* From here on it holds an allocation. */
    PHASE_STOPPING,
    PHASE_ENDED,
};

typedef ARRAY(struct slice) slice_list;

struct job {
    /* In its class while queued, and among the running while it holds an allocation. */
    struct job *previous;
    struct job *next;
    struct job_class *class;

    job_id id;
    uint32_t user;
    enum job_phase phase;
    uint32_t attempt;
    uint32_t rank;  /* Its place in the order of submission. */
    uint32_t timer; /* Its place in the timer heap, or ID_NONE. */
    sched_time eligible;
    struct job_spec spec; /* Its `besteffort` includes the partition's and the QOS's say. */
    sched_time submitted;
    int64_t default_limit_s; /* For an alternative without a limit; may be TIME_NEVER. */
    int64_t own_boost;
    sched_time own_boost_until;
    int64_t boost; /* All points in force when it was last queued. */

    ARRAY(struct dependency) dependents; /* The jobs that wait for this one. */
    uint32_t unmet_dependencies;
    bool dependency_failed;
    bool has_array_slot;
    bool awaits_array_slot;
    bool asks_besteffort; /* Whatever its partition and QOS say. */
    bool has_started;     /* In any attempt. */
    bool is_cancelled;

    /* The attempt, once started or booked. */
    bool runs_besteffort;
    bool is_lifted;   /* A planner is trying how things would be without it. */
    bool queues_last; /* In its next attempt. */
    uint32_t alternative;
    uint32_t
        over_limit; /* During a limit check, the contended limit that it exceeds; or ID_NONE. */
    enum reason stop_reason;
    enum job_state end_state;
    slice_list slices;
    struct totals totals;
    sched_time start;
    int64_t limit_s;
    double charge_rate;
    sched_time charged_since;
    sched_time again_at; /* When its next attempt may start, or TIME_NONE if there is none. */
};

/* Plans treat a job without a limit as lasting this long, as Slurm does. */
#define UNLIMITED_PLAN_S YEAR_S

static inline int64_t planned_length(int64_t limit_s)
{
    return limit_s == TIME_NEVER ? UNLIMITED_PLAN_S : limit_s;
}

/* `job` may be NULL. */
static inline bool job_is_waiting(const struct job *job)
{
    return job && job->phase < PHASE_RUNNING;
}

static inline int64_t job_limit_s(const struct job *job, const struct alternative *alternative)
{
    return alternative->limit_s == TIME_NEVER ? job->default_limit_s : alternative->limit_s;
}

static inline struct allocation job_allocation(const struct job *job)
{
    return (struct allocation){job->slices.items, job->slices.count};
}

/* A doubly linked list through `previous` and `next`. */
struct job_list {
    struct job *first;
    struct job *last;
};

static inline void job_list_append(struct job_list *list, struct job *job)
{
    job->previous = list->last;
    job->next = NULL;
    *(list->last ? &list->last->next : &list->first) = job;
    list->last = job;
}

static inline void job_list_remove(struct job_list *list, struct job *job)
{
    *(job->previous ? &job->previous->next : &list->first) = job->next;
    *(job->next ? &job->next->previous : &list->last) = job->previous;
}
