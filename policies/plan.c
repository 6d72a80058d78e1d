#include "policies/plan.h"

void plan_init(struct plan *plan, const struct cluster *cluster)
{
    *plan = (struct plan){
        .cluster = cluster,
        .round = 1,
        .nodes = xcalloc((size_t)cluster->size.nodes, sizeof *plan->nodes),
    };
}

void plan_clear(struct plan *plan)
{
    for (int64_t i = 0; i < plan->cluster->size.nodes; i++) {
        free(plan->nodes[i].claims.items);
        free(plan->nodes[i].steps.items);
    }
    free(plan->nodes);
    free(plan->claimed.items);
}

void plan_reveal(struct plan *plan)
{
    plan->round++;
    plan->closed_count = 0;
    plan->hides_besteffort = false;
}

void plan_begin(struct plan *plan, sched_time now, bool hides_besteffort)
{
    ARRAY_EACH (node, plan->claimed)
        plan->nodes[*node].claims.count = 0;
    plan->claimed.count = 0;
    plan_reveal(plan);
    plan->now = now;
    plan->first_claim_end = TIME_NEVER;
    plan->hides_besteffort = hides_besteffort;
    plan->padding_s = plan_padding_s(plan->cluster->site);
    ARRAY_EACH (booking, plan->cluster->bookings)
        plan_claim(plan, &booking->claim);
}

/* Returns the index of the step that begins at `at`, making one if need be. */
static size_t split_at(timeline *steps, sched_time at, size_t from)
{
    size_t index = from;

    while (index < steps->count && steps->items[index].at < at)
        index++;
    if (index < steps->count && steps->items[index].at == at)
        return index;
    ARRAY_RESERVE(*steps, steps->count + 1);
    memmove(&steps->items[index + 1], &steps->items[index],
            (steps->count++ - index) * sizeof *steps->items);
    steps->items[index] = (struct step){at, steps->items[index - 1].room};
    return index;
}

static void subtract(timeline *steps, const struct claim *claim)
{
    sched_time from = max64(claim->during.from, steps->items[0].at);

    if (claim->during.until <= from)
        return;

    size_t first = split_at(steps, from, 0);
    size_t end = claim->during.until >= TIME_NEVER ? steps->count
                                                   : split_at(steps, claim->during.until, first);

    for (size_t i = first; i < end; i++) {
        struct room *room = &steps->items[i].room;

        *room = claim->is_whole_node ? ROOM_CLOSED : room_minus(*room, claim->room);
    }
}

/* Adds a step for each instant at which running jobs leave, after the first step. */
static size_t add_releases(const struct plan *plan, const struct cluster_node *state,
                           struct step *steps)
{
    bool hides_any =
        plan->lifted_count > 0 || (plan->hides_besteffort && state->besteffort_jobs > 0);
    struct step step = steps[0];
    size_t last = 0;

    for (size_t i = state->holds.count; i-- > 0;) {
        const struct hold *hold = &state->holds.items[i];

        if (hides_any &&
            (hold->job->is_lifted || (plan->hides_besteffort && hold->job->runs_besteffort)))
            continue;

        sched_time end = plan_hold_end(plan, hold);

        last += end != step.at;
        step.at = end;
        step.room = room_plus(step.room, hold->room);
        step.room.gpus &= state->gpus_up;
        steps[last] = step;
    }
    return last + 1;
}

static void build(struct plan *plan, uint32_t node)
{
    const struct cluster_node *state = &plan->cluster->nodes[node];
    struct plan_node *planned = &plan->nodes[node];
    bool is_closed = planned->closed_in == plan->round || !state->is_up;

    ARRAY_RESERVE(planned->steps, state->holds.count + 1);
    planned->steps.items[0] =
        (struct step){plan->now, is_closed ? ROOM_CLOSED : plan_free_now(plan, node)};
    planned->steps.count = is_closed ? 1 : add_releases(plan, state, planned->steps.items);
    ARRAY_EACH (claim, planned->claims)
        subtract(&planned->steps, claim);
    planned->built_in = plan->round;
}

const timeline *plan_timeline(struct plan *plan, uint32_t node)
{
    if (plan->nodes[node].built_in != plan->round)
        build(plan, node);
    return &plan->nodes[node].steps;
}

void plan_claim(struct plan *plan, const struct claim *claim)
{
    struct plan_node *planned = &plan->nodes[claim->node];

    if (planned->claims.count == 0)
        ARRAY_PUSH(plan->claimed, claim->node);
    ARRAY_PUSH(planned->claims, *claim);
    if (claim->during.until > plan->now)
        plan->first_claim_end = min64(plan->first_claim_end, claim->during.until);
    if (planned->built_in == plan->round)
        subtract(&planned->steps, claim);
}

void plan_started(struct plan *plan, const struct job *job)
{
    sched_time end = job->start + planned_length(job->limit_s) + plan->padding_s;

    ARRAY_EACH (slice, job->slices) {
        if (plan->nodes[slice->node].built_in == plan->round) {
            struct claim claim = {.room = slice_room(slice), .during = {plan->now, end}};

            subtract(&plan->nodes[slice->node].steps, &claim);
        }
    }
}

void plan_close(struct plan *plan, uint32_t node)
{
    plan->closed_count += plan->nodes[node].closed_in != plan->round;
    plan->nodes[node].closed_in = plan->round;
    plan->nodes[node].built_in = 0;
}

void plan_lift(struct plan *plan, struct job *job, bool is_lifted)
{
    INVARIANT(job->is_lifted != is_lifted && !(plan->hides_besteffort && job->runs_besteffort));
    job->is_lifted = is_lifted;
    plan->lifted_count += is_lifted ? 1 : -1;
    ARRAY_EACH (slice, job->slices) {
        struct plan_node *planned = &plan->nodes[slice->node];

        planned->lifted = is_lifted ? room_plus(planned->lifted, slice_room(slice))
                                    : room_minus(planned->lifted, slice_room(slice));
        planned->built_in = 0;
    }
}

struct room plan_free_during(struct plan *plan, uint32_t node, sched_time from, int64_t length_s)
{
    const struct plan_node *planned = &plan->nodes[node];

    if (planned->closed_in == plan->round)
        return ROOM_CLOSED;
    /* Without claims a node only gets emptier, so what is free now stays free. */
    if (from == plan->now && planned->claims.count == 0)
        return plan_free_now(plan, node);

    const timeline *steps = plan_timeline(plan, node);
    size_t i = 1;

    while (i < steps->count && steps->items[i].at <= from)
        i++;

    struct room room = steps->items[i - 1].room;

    for (; i < steps->count && steps->items[i].at < from + length_s; i++)
        room = room_common(room, steps->items[i].room);
    return room;
}
