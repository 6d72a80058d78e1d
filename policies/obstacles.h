/* Why GPUs stand idle while jobs wait. Like sched_explain, this changes no decision.
 *
 * The idle GPUs are dealt out to the waiting jobs, none getting more than it asks for. The pairs of
 * a job and a GPU that are closest to a start go first, and each GPU is put down to what stands
 * between it and its job.
 */
#pragma once

#include "policies/sched.h"

/* From the closest to a start. */
enum obstacle {
    OBSTACLE_TIMERS,        /* Nothing: a pass would start the job now. */
    OBSTACLE_RESERVATIONS,  /* It fits, but must yield to a job ahead or to a booking. */
    OBSTACLE_CAPS,          /* It fits, but a limit forbids it. */
    OBSTACLE_DRAINS,        /* It may use the GPU, which is out of service. */
    OBSTACLE_CPUS,          /* The node has the GPUs for it, but not the CPUs. */
    OBSTACLE_MEMORY,        /* Likewise. */
    OBSTACLE_FRAGMENTATION, /* It needs more GPUs together than are idle. */
    OBSTACLE_PINNING,       /* It is bound to other nodes. */
    OBSTACLE_TYPE,          /* It wants another type. */
    OBSTACLE_NO_DEMAND,     /* Every waiting job has been dealt all that it asks for. */
};
#define OBSTACLE_COUNT (OBSTACLE_NO_DEMAND + 1)

/* These two are cheap, where a survey may have to plan. */
int64_t sched_idle_gpus(const struct sched *sched); /* Held by no job, in service or not. */
bool sched_wants_gpus(const struct sched *sched);   /* Whether a job in the queue asks for any. */

struct idle_gpus {
    uint32_t node;
    enum obstacle obstacle;
    uint64_t gpus;
};

struct idle_survey {
    ARRAY(struct idle_gpus) found; /* Every GPU that no job holds, once. */
    struct survey_scratch *scratch;
};

/* Fills a survey, which starts zeroed and may be used again on the same core. A stalled scheduler
 * plans nothing, so then all that fits waits for its timers.
 */
void sched_survey_idle(const struct sched *sched, bool is_stalled, struct idle_survey *survey);
void idle_survey_clear(struct idle_survey *survey);

/* What a job would need, beyond what is free, to start. */
enum lack {
    LACK_NOTHING,
    LACK_MEMORY,
    LACK_CPUS,
    LACK_GPUS_TOGETHER, /* Enough are free, but on too many nodes. */
    LACK_GPUS,
};

/* LACK_NOTHING unless the job is in the queue. */
enum lack sched_lack(const struct sched *sched, job_id id);
