/* Validation: a recorded history beside replicas of it, how far they agree, and why they may not.
 * docs/validate.md gives the definitions and the thresholds. What is undefined is NAN.
 */
#pragma once

#include "sim/metrics.h"
#include "sim/replicas.h"

struct figure {
    double recorded;
    struct spread replicas;
};

static inline double figure_error(const struct figure *figure)
{
    return figure->replicas.mean - figure->recorded;
}

/* The waits of some of the jobs. */
struct wait_group {
    char *name; /* "ana", "3-4 GPUs", "2025-03-03" */
    size_t jobs;
    struct time_range period; /* Of BY_PERIOD. */
    struct figure mean_s;
    struct figure median_s;
    struct figure p95_s;
};

enum breakdown_kind {
    BY_USER,
    BY_SIZE,
    BY_PERIOD, /* Of submission. */
};
#define BREAKDOWN_COUNT (BY_PERIOD + 1)

/* All errors and noise of this kind are shares of the validation's scale_s. */
struct misfit {
    double error;       /* The distance of the replicas' mean from the history. */
    double noise;       /* The distance that chance alone may give. */
    double model_error; /* The error beyond the noise. */
};

struct breakdown {
    ARRAY(struct wait_group) groups; /* Those with jobs: users by name, the others ascending. */
    struct misfit misfit;            /* Of the groups' mean waits, on average over the jobs. */
    const struct wait_group *worst;  /* NULL where no group stands out. */
};

enum trust {
    TRUST_GOOD,
    TRUST_FAIR,
    TRUST_POOR,
    TRUST_UNCLEAR, /* Too few jobs, or too much noise, to tell. */
};

enum cause_kind {
    CAUSE_REJECTIONS,
    CAUSE_KILLS,
    CAUSE_LIMIT, /* One that the site has and the history broke. */
    CAUSE_CAP,   /* One that the history kept and the site lacks. */
    CAUSE_DRAIN,
    CAUSE_STALL,
    CAUSE_CHANGE,
    CAUSE_ORDER,
};

/* A likely cause of error. It owns its texts, which hold users' names as they were typed. */
struct cause {
    enum cause_kind kind;
    char *subject;            /* The nodes or users concerned, with commas; or NULL. */
    struct time_range during; /* Empty if it has no time of its own. */
    char *evidence;           /* Whole sentences, as are the next. */
    char *advice;
    char *example; /* Flags, a command or a line of a site's file that acts on it; or NULL. */
};

struct validation {
    const struct workload *workload;
    size_t replicas;
    struct time_range span;
    int64_t period_s;
    enum resource resource; /* Of sizes and utilization: GPUs, or CPUs where none was used. */

    struct wait_group all;
    struct breakdown by[BREAKDOWN_COUNT];
    struct figure utilization;
    struct figure preemptions;
    struct figure unstarted;

    /* Replicas' assumptions. */
    struct spread jobs_assumed;  /* Started, though their true run time is not known. */
    struct spread assumed_share; /* Their part of the resource's hours. */
    struct spread jobs_revived;  /* Started, though they never did in the history. */

    double floor_s; /* A wait shorter than this is near zero here. */
    double scale_s; /* The recorded mean wait, or the floor if that is more. */
    struct misfit misfit;
    enum trust trust;
    char *verdict;    /* The trust, in sentences. */
    char *worst_miss; /* A sentence, or NULL. */
    ARRAY(struct cause) causes;
};

/* The workload has a recorded history. Borrows it. */
struct validation *validation_create(const struct ensemble *ensemble, struct notes *notes);
void validation_destroy(struct validation *validation);

/* validation_create in steps, for a caller that has the runs anyway. validation_begin may end the
 * ensemble's window earlier. Each of its replicas is then watched, in order, with the proceedings
 * as the context. validation_finish frees those.
 */
struct proceedings *validation_begin(struct ensemble *ensemble);
replica_visitor validation_watch;
struct validation *validation_finish(struct proceedings *proceedings);

const char *trust_name(enum trust trust);     /* "good" */
const char *cause_name(enum cause_kind kind); /* "drain" */

/* The error of a wait as a share of the recorded one, or of the floor if that is more. */
static inline double validation_wait_error(const struct validation *validation,
                                           const struct figure *wait)
{
    return figure_error(wait) / fmax(wait->recorded, validation->floor_s);
}

/* The waiting, in job-seconds, that the model gets wrong in a group. */
static inline double wait_group_miss(const struct wait_group *group)
{
    return (double)group->jobs * fmax(0, fabs(figure_error(&group->mean_s)));
}
