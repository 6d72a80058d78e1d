/* The plan of one pass: what each node will have free if all jobs run to their limits and all
 * claims are kept. Every pass starts it anew, and only the nodes that it looks at get a timeline.
 */
#pragma once

#include "policies/cluster.h"

/* From `at` until the next step, `room` is free. */
struct step {
    sched_time at;
    struct room room;
};

typedef ARRAY(struct step) timeline;

struct plan_node {
    ARRAY(struct claim) claims;
    struct room lifted;
    uint64_t closed_in; /* The round in which it was closed. */
    uint64_t built_in;  /* The round for which `steps` holds. */
    timeline steps;
};

struct plan {
    const struct cluster *cluster;
    sched_time now;
    int64_t padding_s;     /* Kept free after every job. */
    bool hides_besteffort; /* What besteffort jobs hold counts as free. */
    uint64_t round;
    sched_time first_claim_end; /* After `now`. */
    size_t closed_count;
    int64_t lifted_count;
    struct plan_node *nodes;
    id_list claimed; /* The nodes that have claims. */
};

/* OAR's intervals are closed: a resource is free one second after the security time. */
static inline int64_t plan_padding_s(const struct site *site)
{
    int64_t security_s = site->settings.backfill.security_time_s;

    return security_s ? security_s + 1 : 0;
}

/* How long a waiting besteffort job is planned for; TIME_NEVER if that is each job's own limit. */
static inline int64_t besteffort_planned_s(const struct site *site)
{
    int64_t fixed_s = site->settings.besteffort.plan_s;

    return fixed_s ? fixed_s + plan_padding_s(site) : TIME_NEVER;
}

void plan_init(struct plan *plan, const struct cluster *cluster);
void plan_clear(struct plan *plan);

/* Forgets all but the cluster's bookings. */
void plan_begin(struct plan *plan, sched_time now, bool hides_besteffort);

/* Keeps the claims, but reopens all nodes and counts besteffort jobs as present. */
void plan_reveal(struct plan *plan);

void plan_claim(struct plan *plan, const struct claim *claim);

/* Enters a job that has just taken its allocation. */
void plan_started(struct plan *plan, const struct job *job);

/* Lets nothing more start on the node. */
void plan_close(struct plan *plan, uint32_t node);

/* Takes a running job out of the plan, or puts it back. */
void plan_lift(struct plan *plan, struct job *job, bool is_lifted);

/* When the plan expects to be free what is held until `end`. An overdue job is taken to end now. */
static inline sched_time plan_release(const struct plan *plan, sched_time end)
{
    return max64(max64(end, plan->now) + plan->padding_s, plan->now + 1);
}

static inline sched_time plan_hold_end(const struct plan *plan, const struct hold *hold)
{
    return plan_release(plan, hold->end);
}

/* Nothing comes free in the plan before this, on any node; TIME_NEVER or more if nothing does. */
static inline sched_time plan_first_release(const struct plan *plan)
{
    return min64(plan_release(plan, plan->cluster->first_end), plan->first_claim_end);
}

/* Whether all that is free now stays free. */
static inline bool plan_is_bare(const struct plan *plan)
{
    return plan->claimed.count == 0 && plan->closed_count == 0;
}

/* What is free on the node now, whatever is claimed or closed. */
static inline struct room plan_free_now(const struct plan *plan, uint32_t node)
{
    if (plan->lifted_count == 0)
        return plan->cluster->free[plan->hides_besteffort][node];

    const struct cluster_node *state = &plan->cluster->nodes[node];
    struct room taken = room_minus(state->taken, plan->nodes[node].lifted);

    return room_minus(state->in_service,
                      plan->hides_besteffort ? room_minus(taken, state->besteffort) : taken);
}

/* The node's steps, the first of them at `now`. Valid until the plan changes. */
const timeline *plan_timeline(struct plan *plan, uint32_t node);

/* What stays free on the node from `from` for `length_s`. */
struct room plan_free_during(struct plan *plan, uint32_t node, sched_time from, int64_t length_s);
