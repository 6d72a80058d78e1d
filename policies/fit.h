/* Fitting: where and when one alternative of a job can run. */
#pragma once

#include "policies/bounds.h"

/* What a job is tried against. Each leaves less room than the one before. */
enum fit_view {
    FIT_SITE,    /* Every node, empty. */
    FIT_SERVICE, /* The nodes and GPUs that are up, empty. */
    FIT_FREE,    /* What is free now. */
    FIT_PLAN,    /* What stays free in the plan for the job's whole length. */
};

struct fitter {
    struct plan plan;
    struct bounds_cache bounds;
    /* By node, the best standing that an offer of it can have, in that round of the plan. */
    ARRAY(int64_t) utmost;
    uint64_t utmost_round;
    offer_list offers;
    slice_list slices; /* The allocation that the last successful fit_place found. */
};

void fitter_init(struct fitter *fitter, const struct cluster *cluster);
void fitter_clear(struct fitter *fitter);

/* Places the job as starting at `at`, which only FIT_PLAN looks at. */
bool fit_place(struct fitter *fitter, const struct query *query, enum fit_view view, sched_time at);

/* Whether fit_place would succeed now. May overwrite the last allocation. */
bool fit_exists(struct fitter *fitter, const struct query *query, enum fit_view view);

/* The earliest start in the plan from `from` on, or TIME_NEVER if there is none by `latest`. May
 * overwrite the last allocation.
 */
sched_time fit_earliest(struct fitter *fitter, const struct query *query, sched_time from,
                        sched_time latest);

/* Slurm estimates a start by taking running jobs away in batches, each reaching twice as far beyond
 * the first end as the last. Returns the last end in the batch that `start` falls into, or `start`.
 */
sched_time fit_batch_end(struct fitter *fitter, const struct query *query, sched_time start);

static inline struct allocation fit_allocation(const struct fitter *fitter)
{
    return (struct allocation){fitter->slices.items, fitter->slices.count};
}

/* Claims the last allocation in the plan. */
void fit_claim(struct fitter *fitter, struct time_range during, bool whole_nodes);

/* The query for an alternative that no limit narrows, with no length yet. */
static inline struct query query_of(const struct alternative *alternative)
{
    return (struct query){.alternative = alternative, .node_most = NEED_ANY};
}
