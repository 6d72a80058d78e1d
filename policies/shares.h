/* Usage, and the fair-share factors that follow from it, for the orders that go by them. */
#pragma once

#include "policies/fairshare.h"
#include "policies/outlook.h"
#include "policies/usage.h"

struct shares {
    const struct site *site;
    struct usage *usage;
    struct share_tree tree;
    double *used; /* By association, as of the last refresh. */
    double *factors;
};

struct shares *shares_create(const struct site *site, sched_time origin, sched_time now);
void shares_destroy(struct shares *shares);

/* Keeps what was used. No job may be under charge. */
void shares_configure(struct shares *shares, const struct site *site, sched_time now);

/* The instant that the priorities of `now` are for. */
static inline sched_time shares_clock(const struct shares *shares, sched_time now)
{
    return shares->site->settings.priority.stale ? usage_last_tick(shares->usage) : now;
}

void shares_refresh(struct shares *shares, sched_time clock);

/* As of the last refresh, or 0 before the first. */
static inline double shares_factor(struct shares *shares, uint32_t association)
{
    if (fair_tree_is_pending(&shares->tree, association))
        fair_tree_rank_branch(&shares->tree, shares->used, shares->factors, association);
    return shares->factors[association];
}

void shares_standings(struct shares *shares, sched_time clock, struct standing *out);
