/* Whom a limit covers, and what a job counts for under it. Shared by the limits*.c files. */
#pragma once

#include "policies/limits.h"

/* No job counts for more, so that totals cannot overflow. */
#define AMOUNT_MAX (INT64_C(1) << 40)

static inline const struct limit *limit_at(const struct limits *limits, uint32_t index)
{
    return &limits->site->limits.items[index];
}

static inline bool acts_before_start(const struct limit *limit)
{
    return limit->mode == LIMIT_HOLD || limit->mode == LIMIT_REJECT || limit->mode == LIMIT_DEMOTE;
}

static inline bool is_plannable(const struct limit *limit)
{
    return limit->mode == LIMIT_HOLD && limit->per != PER_JOB && limit->gpu_type == ID_NONE;
}

/* For one of the limits of the job's association. */
static inline bool covers(const struct limit *limit, const struct job *job, bool as_besteffort)
{
    bool is_of_kind = limit->jobs == COVERS_ALL ||
                      (limit->jobs == COVERS_INTERACTIVE && job->spec.interactive) ||
                      limit->jobs == (as_besteffort ? COVERS_BESTEFFORT : COVERS_REGULAR);

    return is_of_kind && !(as_besteffort && limit->mode == LIMIT_DEMOTE) &&
           (limit->qos == ID_NONE || limit->qos == job->spec.qos) &&
           (limit->partition == ID_NONE || limit->partition == job->spec.request->partition) &&
           !id_list_has(&limit->exempt_jobs, job->spec.number);
}

static inline bool is_suspended(const struct limit *limit, sched_time at)
{
    ARRAY_EACH (range, limit->exempt_times) {
        if (range->from <= at && at < range->until)
            return true;
    }
    return false;
}

static inline struct limit_totals *totals_of(const struct limits *limits, uint32_t index,
                                             const struct job *job)
{
    struct limit_totals *totals = limits->totals[index];

    switch (limit_at(limits, index)->per) {
    case PER_USER:
        return &totals[job->user];
    case PER_ACCOUNT:
        return &totals[limits->site->associations.items[job->spec.association].parent];
    case PER_QOS:
        return &totals[job->spec.qos];
    default:
        return totals; /* A limit per job adds nothing to it. */
    }
}

static inline int64_t times_length(int64_t count, int64_t limit_s)
{
    int64_t length_s = planned_length(limit_s);

    return count > AMOUNT_MAX / max64(length_s, 1) ? AMOUNT_MAX : count * length_s;
}

/* What a job of this size counts for. Under a limit on one type, `size.gpus` is of that type, and
 * a job without any counts for nothing.
 */
static inline int64_t amount_of(const struct limit *limit, struct totals size, int64_t limit_s)
{
    if (limit->gpu_type != ID_NONE && size.gpus == 0)
        return 0;
    switch (limit->measure) {
    case MEASURE_JOBS:
        return 1;
    case MEASURE_GPUS:
        return min64(size.gpus, AMOUNT_MAX);
    case MEASURE_CPUS:
        return min64(size.cpus, AMOUNT_MAX);
    case MEASURE_MEM_MIB:
        return min64(size.mem_mib, AMOUNT_MAX);
    case MEASURE_NODES:
        return size.nodes;
    case MEASURE_TIME_S:
        return limit->per == PER_JOB ? limit_s : planned_length(limit_s);
    case MEASURE_GPU_TIME_S:
        return times_length(size.gpus, limit_s);
    case MEASURE_CPU_TIME_S:
        break;
    }
    return times_length(size.cpus, limit_s);
}

static inline int64_t held_amount(const struct site *site, const struct limit *limit,
                                  struct allocation allocation, int64_t limit_s)
{
    struct totals size = allocation_totals(allocation);

    if (limit->gpu_type != ID_NONE) {
        size.gpus = 0;
        for (size_t i = 0; i < allocation.count; i++) {
            const struct slice *slice = &allocation.slices[i];

            size.gpus += bit_count(slice->gpus &
                                   node_gpus(&site->nodes.items[slice->node], limit->gpu_type));
        }
    }
    return amount_of(limit, size, limit_s);
}

static inline bool names_type(const struct limit *limit, const struct alternative *alternative)
{
    return limit->gpu_type == ID_NONE || limit->gpu_type == alternative->gpu_type;
}

/* The least that the job is sure to count for, whichever alternative runs. */
static inline int64_t asked_amount(const struct limit *limit, const struct job *job)
{
    int64_t least = INT64_MAX;

    for (uint32_t i = 0; i < job->spec.request->alternative_count; i++) {
        const struct alternative *alternative = &job->spec.request->alternatives[i];

        least =
            min64(least, names_type(limit, alternative)
                             ? amount_of(limit, alternative->least, job_limit_s(job, alternative))
                             : 0);
    }
    return least;
}

static inline bool counts_submitted(const struct limit *limit, const struct job *job)
{
    return limit->mode == LIMIT_REJECT && limit->per != PER_JOB &&
           covers(limit, job, job->spec.besteffort);
}
