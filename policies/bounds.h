/* For the latest queries of a plan, a time on each candidate node before which they cannot start.
 *
 * While a plan lasts, and lifts no job, it only gains claims and starts. So a bound once found
 * stays true, and the next job of the same request need not ask the node again.
 */
#pragma once

#include "policies/placement.h"
#include "policies/plan.h"

#define BOUNDS_KEPT 32

struct bounds {
    uint64_t round; /* The plan's. */
    const struct alternative *alternative;
    int64_t length_s;
    ARRAY(sched_time) starts; /* By candidate. */
};

struct bounds_cache {
    struct bounds kept[BOUNDS_KEPT];
};

static inline void bounds_cache_clear(struct bounds_cache *cache)
{
    for (size_t i = 0; i < BOUNDS_KEPT; i++)
        free(cache->kept[i].starts.items);
}

/* Where the query's bounds are or would go; NULL if it is not to have any. */
static inline struct bounds *bounds_place(struct bounds_cache *cache, const struct plan *plan,
                                          const struct query *query)
{
    if (query->alternative->candidate_count < 2 || query->is_narrowed || plan->lifted_count > 0)
        return NULL;
    return &cache->kept[mix64((uintptr_t)query->alternative + (uint64_t)query->length_s) %
                        BOUNDS_KEPT];
}

static inline bool bounds_are_for(const struct bounds *bounds, const struct plan *plan,
                                  const struct query *query)
{
    return bounds->round == plan->round && bounds->alternative == query->alternative &&
           bounds->length_s == query->length_s;
}
