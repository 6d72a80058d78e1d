/* Every scalar setting of a policy. The keys, defaults and help are in config/settings_table.c.
 *
 * `native`, `slurm` and `oar` are three sets of these values; the core never asks which it runs.
 */
#pragma once

#include "base/numbers.h"
#include "base/times.h"
#include "policies/order_list.h"

#define GPU_TYPES_MAX 64
/* For a count setting: no bound. */
#define COUNT_ALL INT64_MAX

/* Weights of trackable resources (TRES). */
struct tres_weights {
    double cpu;
    double mem_gib;
    double node;
    double gpu;
    uint64_t typed; /* Bit t: by_type[t] is set. */
    double by_type[GPU_TYPES_MAX];
};

#define ORDER_KIND(KIND, name) ORDER_##KIND,
enum order_kind {
    ORDER_LIST(ORDER_KIND)
};

#define FORMULA_TEXT_MAX 1000
#define FORMULA_STEPS_MAX 200

/* A priority formula, compiled; formula.h has its meaning. Zeroed, there is none. */
struct formula {
    uint32_t step_count;
    uint8_t steps[FORMULA_STEPS_MAX];
    double numbers[FORMULA_STEPS_MAX / 2]; /* In the order in which the steps take them. */
    char text[FORMULA_TEXT_MAX + 1];
};

enum fairshare_kind {
    FAIRSHARE_FAIR_TREE,
    FAIRSHARE_CLASSIC,
};

/* Whom a job that cannot start keeps waiting, in a pass that hands out no reservations. */
enum block_kind {
    BLOCK_ALL,       /* Every later job. */
    BLOCK_PARTITION, /* Those that need its partition's nodes, or just the nodes that it names. */
};

/* Which of the nodes that fit is taken, after node weights. */
enum placement_kind {
    PLACEMENT_PACK,           /* Fewest free GPUs, then fewest free CPUs. */
    PLACEMENT_BEST_FIT,       /* Fewest free CPUs in its run of nodes, then itself, as Slurm. */
    PLACEMENT_LEAST_LOADED,   /* Most free CPUs, as Slurm's CR_LLN. */
    PLACEMENT_FIRST_FIT,      /* The first in the site's order. */
    PLACEMENT_RESOURCE_ORDER, /* Away from besteffort jobs, then the first, as OAR. */
};

/* Who may preempt whom, beside any regular job preempting besteffort ones. */
enum preempt_by {
    PREEMPT_BY_NONE,
    PREEMPT_BY_QOS,
    PREEMPT_BY_TIER,
};

enum preempt_mode {
    PREEMPT_REQUEUE, /* For jobs that allow it; others are cancelled. */
    PREEMPT_CANCEL,
};

/* When a besteffort job has to go. */
enum besteffort_rule {
    BESTEFFORT_NEEDED,  /* A regular job fits nowhere else, as in Slurm. */
    BESTEFFORT_PLANNED, /* Regular jobs are planned as if it were not there, as in OAR. */
};

enum equalizer_rule {
    EQUALIZER_LITERAL,
    EQUALIZER_DAMPED,
};

/* Periods count from the instant at which the core was created. */
struct settings {
    struct {
        enum order_kind order;
        int64_t period_s; /* Between usage ticks; at least 1. */
        bool stale;       /* Ages and fair-share factors move only at ticks. */
        int64_t max_age_s;
        double age_weight;
        double fairshare_weight;
        double size_weight;
        double partition_weight;
        double qos_weight;
        double association_weight;
        struct tres_weights tres; /* A type's weight counts on top of `gpu`. */
        bool favor_small;
    } priority;

    struct {
        enum fairshare_kind algorithm;
        int64_t half_life_s; /* 0: usage never decays. */
        double dampening;    /* Of the classic formula; positive. */
    } fairshare;

    struct {
        struct tres_weights weights; /* A type's weight replaces `gpu`. Partitions may differ. */
        bool max;                    /* The largest term in place of the sum. */
    } billing;

    struct {
        double used_weight;    /* 2 in OAR. */
        double asked_weight;   /* 1 in OAR. */
        double account_weight; /* Of the use by the job's account (OAR's project); 0 in OAR. */
        int64_t window_s;
        int64_t period_s; /* Between accounting runs; at least 1. */
    } karma;

    /* The pass that events trigger. */
    struct {
        int64_t gap_s;        /* Least time between two. */
        int64_t submit_gap_s; /* The same, if only submissions and jobs' own ends ask. */
        int64_t interval_s;   /* Also runs this often; 0 for never. */
        enum block_kind block;
        bool kills_delay_starts; /* A pass that evicts besteffort jobs starts nothing. */
    } main;

    struct {
        int64_t depth; /* Reservations a pass: 0 is no backfill, 1 EASY, COUNT_ALL conservative. */
        int64_t
            interval_s;   /* 0: the main pass backfills. Else a pass of its own does, this often. */
        int64_t window_s; /* No reservation starts further ahead; may be TIME_NEVER. */
        int64_t
            resolution_s; /* Reservations' starts and ends are rounded down to this; at least 1. */
        int64_t max_jobs; /* Jobs tried in a pass, or COUNT_ALL. */
        int64_t max_user_jobs;
        int64_t max_partition_jobs;
        int64_t max_starts;
        int64_t min_age_s; /* A job that has waited less gets no reservation. */
        int64_t batch_s;  /* The first of Slurm's batches of ends, see fit_batch_end; 0 for none. */
        bool whole_nodes; /* A reservation takes all of each node. */
        bool plans_limits;       /* A job that a total holds gets a reservation too, as in OAR. */
        int64_t security_time_s; /* OAR's padding after every job in the plan. */
    } backfill;

    struct {
        enum placement_kind rule;
        bool schedule_cpus; /* False: only observed, so nodes can be oversubscribed. */
        bool schedule_memory;
        bool all_memory_by_default; /* For a job that gives none, and has no default. */
    } placement;

    struct {
        int64_t check_period_s; /* 0: a job is stopped at its limit. Else at the next check. */
    } walltime;

    struct {
        double delay_s; /* From a decision until it takes effect, on average. */
    } dispatch;

    struct {
        enum preempt_by by;
        enum preempt_mode mode;
        int64_t grace_s;     /* Unless the victim's QOS has its own. */
        bool spares_all;     /* Else victims are chosen as Slurm does, which may take too many. */
        bool youngest_first; /* Else lowest QOS priority or tier, then fewest nodes. */
    } preempt;

    struct {
        int64_t delay_s;
        bool keeps_place; /* Else the job queues last, as a new one would. */
    } requeue;

    struct {
        enum besteffort_rule rule;
        int64_t plan_s; /* A waiting one is planned as if this long; 0 for its own limit. */
    } besteffort;

    struct {
        bool enabled;
        enum equalizer_rule rule;
        int64_t period_s;  /* At least 1. */
        int64_t min_gap;   /* Damped only; at least 2. */
        int64_t min_run_s; /* Damped only. */
    } equalizer;

    struct {
        int64_t check_period_s; /* Of the modes `contended` and `kill`; at least 1. */
    } limits;

    struct formula formula; /* Of priority.order `formula`. */
};

/* The least of the caps on the jobs that a pass tries or starts. */
static inline int64_t backfill_cap(const struct settings *settings)
{
    return min64(min64(settings->backfill.max_jobs, settings->backfill.max_user_jobs),
                 min64(settings->backfill.max_partition_jobs, settings->backfill.max_starts));
}

/* A job's time limit counts from this long after the decision to start it. */
static inline int64_t dispatch_allowance_s(const struct settings *settings)
{
    int64_t whole_s = (int64_t)settings->dispatch.delay_s;

    return whole_s + (settings->dispatch.delay_s > (double)whole_s);
}
