/* Writes what the engine does into a run's history, one attempt at a time. */
#pragma once

#include "sim/run.h"

#define RECENT_SLICES 128

/* Most allocations are one slice, and a recent one is found faster than by interning. */
struct recent_slice {
    struct slice slice;
    uint32_t holding_plus_one;
};

struct recorder {
    const struct site *site;
    struct run *run;
    uint32_t *current;    /* By job: its latest attempt's index. */
    size_t open_count;    /* Attempts that wait or run. */
    id_list by_slices;    /* Holdings, by the history's slices. */
    id_list by_request;   /* Holdings plus one; 0 until needed. */
    struct intern causes; /* Of the run's rejections. */
    ARRAY(struct slice) scratch;
    struct recent_slice recent[RECENT_SLICES];
};

void recorder_init(struct recorder *recorder, const struct site *site, size_t job_count);

/* Returns the finished run, and releases the rest. */
struct run *recorder_finish(struct recorder *recorder);

/* Valid until the next attempt is opened. */
static inline struct attempt *recorder_attempt(const struct recorder *recorder, job_id job)
{
    return &recorder->run->history.attempts.items[recorder->current[job]];
}

/* Adds a pending attempt. `holding` is what it asks for. */
struct attempt *recorder_open(struct recorder *recorder, job_id job, uint32_t number,
                              sched_time now, uint32_t holding);
void recorder_close(struct recorder *recorder, job_id job, sched_time now, enum job_state state,
                    enum reason reason);

uint32_t recorder_asked(struct recorder *recorder, const struct request *request,
                        const struct ask *ask);

/* `used_mem_mib` stands in for the memory of slices that have none. */
uint32_t recorder_held(struct recorder *recorder, struct allocation allocation,
                       int64_t used_mem_mib);

void recorder_count_rejection(struct recorder *recorder, const struct decision *rejection,
                              const struct request *request);
