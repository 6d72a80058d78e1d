/* One timer for each job: its begin time while it waits, its time limit while it runs. */
#pragma once

#include "policies/job.h"

struct timer {
    sched_time at;
    struct job *job;
};

/* A heap. Zeroed is empty. */
typedef ARRAY(struct timer) timer_heap;

void timers_replace(timer_heap *heap, struct job *job, sched_time at);

/* Replaces the job's timer. TIME_NEVER only clears it, and mostly there is none. */
static inline void timers_set(timer_heap *heap, struct job *job, sched_time at)
{
    if (job->timer != ID_NONE || at < TIME_NEVER)
        timers_replace(heap, job, at);
}

static inline sched_time timers_next(const timer_heap *heap)
{
    return heap->count ? heap->items[0].at : TIME_NEVER;
}

/* Clears the earliest timer (then the lowest id) and returns its job; NULL if none is due. */
struct job *timers_take_due(timer_heap *heap, sched_time now);
