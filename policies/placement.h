/* Placement: turns what the nodes offer into an allocation of the right shape. */
#pragma once

#include "policies/cluster.h"

/* One alternative of one job, as its limits leave it. */
struct query {
    const struct alternative *alternative;
    uint32_t index;        /* Of the alternative. */
    int64_t limit_s;       /* The job's time limit. */
    int64_t length_s;      /* How long it needs its resources in a plan. */
    uint64_t barred_types; /* GPU types that it must not take. */
    struct need node_most; /* It takes no whole node that is larger. */
    bool is_narrowed;      /* Limits may keep it from allocations that would otherwise do. */
};

#define NEED_ANY ((struct need){INT64_MAX, INT64_MAX, INT64_MAX})

/* Whether any one candidate that takes a unit is enough. */
static inline bool needs_one_node(const struct alternative *alternative)
{
    return alternative->shape.units == 1 && alternative->shape.min_nodes == 1 &&
           (alternative->required_count == 0 || alternative->candidate_count == 1);
}

/* Whether it takes all of something that is only observed. Nothing short of a claim on its whole
 * nodes then keeps other jobs from taking some first, again and again.
 */
static inline bool needs_nodes_closed(const struct site *site,
                                      const struct alternative *alternative)
{
    return (alternative->shape.all_cpus && !site->settings.placement.schedule_cpus) ||
           (alternative->shape.all_mem && !site->settings.placement.schedule_memory);
}

/* What one node can give. */
struct offer {
    const struct candidate *candidate;
    uint32_t units; /* At least 1. */
    uint32_t weight;
    struct room room; /* With only the GPUs that the job may take. */
    uint64_t free_gpus;
    uint64_t occupied_gpus; /* Those that cost another job its place. Taken last. */
    uint32_t besteffort_jobs;
    /* Lower is better, in this order. Only best_fit tells runs of nodes apart. */
    int64_t run_cpus;
    uint32_t run;
    int64_t score;
    uint32_t taken; /* Units. */
};

typedef ARRAY(struct offer) offer_list;

/* What one node must have free to take any part of a job. */
struct threshold {
    int64_t cpus;
    int64_t mem_mib;
    int64_t gpus;
    uint64_t permitted;
};

struct threshold placement_threshold(const struct site *site, const struct query *query,
                                     const struct candidate *candidate);

static inline bool threshold_is_met(const struct threshold *threshold, struct room room)
{
    uint64_t gpus = room.gpus & threshold->permitted;

    return room.cpus >= threshold->cpus && room.mem_mib >= threshold->mem_mib &&
           (threshold->gpus == 0 ||
            (gpus && (threshold->gpus == 1 || bit_count(gpus) >= threshold->gpus)));
}

/* How many units fit in the room of an offer that meets its threshold. */
uint32_t placement_units(const struct site *site, const struct shape *shape,
                         const struct offer *offer);

/* Scores offers, which come by ascending node, by one of the rules. */
void placement_score(enum placement_kind rule, const struct shape *shape, offer_list *offers);

/* Whether the rule scores each offer by itself. Then the next two apply. */
static inline bool placement_scores_singly(enum placement_kind rule)
{
    return rule != PLACEMENT_BEST_FIT;
}

int64_t placement_score_one(enum placement_kind rule, const struct offer *offer);

/* Whether a job's offer scores from 0 to 2^31, and no lower than one of all of the node's GPUs. */
static inline bool placement_favours_more_gpus(enum placement_kind rule, const struct shape *shape)
{
    return rule == PLACEMENT_FIRST_FIT ||
           (rule == PLACEMENT_RESOURCE_ORDER && shape->each_node.gpus + shape->each_unit.gpus > 0);
}

/* What the job takes of an offer, whose `taken` is set. */
struct slice placement_slice(const struct site *site, const struct shape *shape,
                             const struct offer *offer);

/* Chooses among offers, which come by ascending node and are scored. It succeeds whenever any
 * choice would, so more room never turns a success into a failure. Reorders `offers`.
 */
bool placement_choose(const struct site *site, const struct alternative *alternative,
                      offer_list *offers, slice_list *out);
