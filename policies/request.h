/* Requests: what a job needs, compiled against one site. sbatch's and oarsub's syntaxes both come
 * to this, so the scheduling loop compares no strings.
 */
#pragma once

#include "policies/site.h"

#define ALTERNATIVES_MAX 256

struct need {
    int64_t cpus;
    int64_t mem_mib;
    int64_t gpus;
};

/* A job takes `each_node` on every node that it uses, and spreads `units` times `each_unit` over
 * them, at least one unit to a node.
 *
 *   request                       each_node      each_unit  units  nodes  node_units
 *   -c 4 --gres=gpu:2             4 CPUs, 2 GPUs            1      1..1   1
 *   -G 4 -c 12                    12 CPUs        1 GPU      4      1..4   4
 *   -n 60                                        1 CPU      60     1..60  60
 *   -l host=2/gpuid=4             4 GPUs                    2      2..2   1
 *   -l resource_id=5                             1 GPU      5      1..5   5
 *   -l host=1                     all_gpus                  1      1..1   1
 */
struct shape {
    struct need each_node;
    struct need each_unit;
    uint32_t units;      /* At least min_nodes. */
    uint32_t node_units; /* The most on one node; at least 1. */
    uint32_t min_nodes;  /* At least 1. */
    uint32_t max_nodes;
    /* Takes all of this on each node, and so needs all of it free. For GPUs, all that are
     * permitted. */
    bool all_cpus;
    bool all_mem;
    bool all_gpus;
};

/* A node that a job may use. */
struct candidate {
    uint32_t node;
    uint32_t is_required; /* The job must use it. */
    uint64_t gpus;        /* The devices that it may take there. */
};

/* One way to run the job. */
struct alternative {
    struct shape shape;
    int64_t limit_s;   /* At least 1; may be TIME_NEVER. */
    uint32_t gpu_type; /* The one type that the request names, or ID_NONE. */
    uint32_t candidate_count;
    const struct candidate *candidates; /* By ascending node. */

    /* Filled by the pool. */
    uint32_t required_count;
    struct totals least; /* No allocation for it is smaller. */
};

struct request {
    uint32_t id;        /* Counts from 0 in its pool. */
    uint32_t footprint; /* Likewise. The same for requests that differ only in time limits. */
    uint32_t partition;
    uint32_t alternative_count;
    const struct alternative *alternatives;
    /* Why it can run nowhere, when that is known before any placement: "no node has feature
     * volta". It then may have no alternatives. Else NULL.
     */
    const char *refusal;
    struct totals least; /* Over all alternatives. */
    bool is_cpus_only;   /* All that it asks for is so many CPUs of one node, which has them. */
};

/* Owns requests, and stores equal ones once. */
struct request_pool;

/* Borrows `site`. */
struct request_pool *request_pool_create(const struct site *site);
void request_pool_destroy(struct request_pool *pool);

/* Returns the pool's copy of `draft`, whose `id`, `footprint`, `least` and `is_cpus_only` are
 * ignored. The draft may borrow everything that it points to.
 */
const struct request *request_intern(struct request_pool *pool, const struct request *draft);

/* Part of an allocation: what a job holds on one node. */
struct slice {
    uint32_t node;
    int32_t cpus;
    int64_t mem_mib;
    uint64_t gpus;
};

static inline int slice_compare(const void *a, const void *b)
{
    return COMPARE(((const struct slice *)a)->node, ((const struct slice *)b)->node);
}

/* Slices by ascending node. */
struct allocation {
    const struct slice *slices;
    size_t count;
};

struct totals allocation_totals(struct allocation allocation);

/* Whether the alternative fits the site when nothing runs and every node is up. */
bool alternative_fits_site(const struct site *site, const struct alternative *alternative);

/* NULL if the alternative may not use the node. */
const struct candidate *alternative_candidate(const struct alternative *alternative, uint32_t node);
