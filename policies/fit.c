#include "policies/fit.h"

void fitter_init(struct fitter *fitter, const struct cluster *cluster)
{
    *fitter = (struct fitter){0};
    plan_init(&fitter->plan, cluster);
    ARRAY_RESERVE(fitter->offers, (size_t)cluster->size.nodes);
}

void fitter_clear(struct fitter *fitter)
{
    plan_clear(&fitter->plan);
    free(fitter->offers.items);
    bounds_cache_clear(&fitter->bounds);
    free(fitter->slices.items);
}

/* A query on its way over the nodes. For most, the threshold is the same on all of them. */
struct probe {
    struct plan *plan;
    const struct query *query;
    bool is_uniform;
    struct threshold uniform;
};

static inline struct probe probe_of(struct plan *plan, const struct query *query)
{
    const struct shape *shape = &query->alternative->shape;
    const struct settings *settings = &plan->cluster->site->settings;
    int64_t cpus = shape->each_node.cpus + shape->each_unit.cpus;
    int64_t mem_mib = shape->each_node.mem_mib + shape->each_unit.mem_mib;

    return (struct probe){
        .plan = plan,
        .query = query,
        .is_uniform =
            !shape->all_cpus && !shape->all_mem && !shape->all_gpus && !query->barred_types &&
            (!cpus || settings->placement.schedule_cpus) &&
            (!mem_mib || (settings->placement.schedule_memory && plan->cluster->knows_memory)),
        .uniform = {cpus ? cpus : ROOM_OPEN_CPUS, mem_mib ? mem_mib : ROOM_OPEN_CPUS,
                    shape->each_node.gpus + shape->each_unit.gpus, 0},
    };
}

static inline struct threshold threshold_on(const struct probe *probe,
                                            const struct candidate *candidate)
{
    if (!probe->is_uniform)
        return placement_threshold(probe->plan->cluster->site, probe->query, candidate);
    return (struct threshold){probe->uniform.cpus, probe->uniform.mem_mib, probe->uniform.gpus,
                              candidate->gpus};
}

/* The query's bounds by candidate if it has any, else NULL. */
static inline sched_time *known_bounds(struct fitter *fitter, const struct query *query)
{
    struct bounds *bounds = bounds_place(&fitter->bounds, &fitter->plan, query);

    return bounds && bounds_are_for(bounds, &fitter->plan, query) ? bounds->starts.items : NULL;
}

/* The same, made if need be: a node without room now has none before a job leaves it. */
static sched_time *bounds_of(struct fitter *fitter, const struct probe *probe)
{
    const struct plan *plan = &fitter->plan;
    const struct alternative *alternative = probe->query->alternative;
    struct bounds *bounds = bounds_place(&fitter->bounds, plan, probe->query);

    if (!bounds || bounds_are_for(bounds, plan, probe->query))
        return bounds ? bounds->starts.items : NULL;
    bounds->round = plan->round;
    bounds->alternative = alternative;
    bounds->length_s = probe->query->length_s;
    ARRAY_RESERVE(bounds->starts, alternative->candidate_count);

    const struct room *free_now = plan->cluster->free[plan->hides_besteffort];
    const sched_time *first_ends = plan->cluster->first_ends;
    sched_time *restrict starts = bounds->starts.items;

    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        const struct candidate *candidate = &alternative->candidates[i];
        struct threshold threshold = threshold_on(probe, candidate);

        starts[i] = threshold_is_met(&threshold, free_now[candidate->node])
                        ? plan->now
                        : plan_release(plan, first_ends[candidate->node]);
    }
    return starts;
}

/* Returns whether the node can take a part of the job, and if so all that it has free in `room`. */
static inline bool find_room(const struct probe *probe, const struct threshold *threshold,
                             uint32_t node, enum fit_view view, sched_time at, struct room *room)
{
    struct plan *plan = probe->plan;

    if (view == FIT_SITE)
        *room = plan->cluster->nodes[node].size;
    else if (view == FIT_SERVICE || (view == FIT_PLAN && at > plan->now))
        *room = plan->cluster->nodes[node].in_service;
    else
        *room = plan_free_now(plan, node);
    if (!threshold_is_met(threshold, *room))
        return false;
    /* The plan can only take away from that, and is dearer to ask. */
    if (view != FIT_PLAN || (at == plan->now && plan_is_bare(plan)))
        return true;
    *room = plan_free_during(plan, node, at, probe->query->length_s);
    return threshold_is_met(threshold, *room);
}

/* OAR's resource order hears of a job only once it is launched, which is after the pass. */
static uint32_t settled_besteffort_jobs(const struct cluster_node *node, sched_time now)
{
    uint32_t count = node->besteffort_jobs;

    if (node->last_besteffort_start == now) {
        ARRAY_EACH (hold, node->holds)
            count -= hold->job->runs_besteffort && hold->job->start == now;
    }
    return count;
}

bool fit_place(struct fitter *fitter, const struct query *query, enum fit_view view, sched_time at)
{
    const struct alternative *alternative = query->alternative;
    struct plan *plan = &fitter->plan;
    const struct site *site = plan->cluster->site;
    struct probe probe = probe_of(plan, query);
    bool is_present = view >= FIT_FREE;
    const sched_time *bounds = view == FIT_PLAN ? known_bounds(fitter, query) : NULL;

    fitter->offers.count = 0;
    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        if (bounds && bounds[i] > at)
            continue;

        const struct candidate *candidate = &alternative->candidates[i];
        const struct cluster_node *state = &plan->cluster->nodes[candidate->node];
        struct threshold threshold = threshold_on(&probe, candidate);
        struct room room;

        if (!find_room(&probe, &threshold, candidate->node, view, at, &room))
            continue;

        struct offer *offer = &fitter->offers.items[fitter->offers.count++];

        offer->candidate = candidate;
        offer->room = (struct room){room.cpus, room.mem_mib, room.gpus & threshold.permitted};
        offer->free_gpus = room.gpus;
        offer->units = placement_units(site, &alternative->shape, offer);
        offer->weight = site->nodes.items[candidate->node].weight;
        offer->occupied_gpus =
            is_present ? state->besteffort.gpus | plan->nodes[candidate->node].lifted.gpus : 0;
        offer->besteffort_jobs =
            is_present && state->besteffort_jobs ? settled_besteffort_jobs(state, plan->now) : 0;
        offer->score = offer->run = offer->taken = 0;
    }
    if (fitter->offers.count > 1)
        placement_score(site->settings.placement.rule, &alternative->shape, &fitter->offers);
    return fitter->offers.count > 0 &&
           placement_choose(site, alternative, &fitter->offers, &fitter->slices);
}

bool fit_exists(struct fitter *fitter, const struct query *query, enum fit_view view)
{
    const struct alternative *alternative = query->alternative;

    if (!needs_one_node(alternative))
        return fit_place(fitter, query, view, fitter->plan.now);

    struct probe probe = probe_of(&fitter->plan, query);
    sched_time now = fitter->plan.now;
    sched_time *bounds = view == FIT_PLAN ? known_bounds(fitter, query) : NULL;

    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        if (bounds && bounds[i] > now)
            continue;

        struct threshold threshold = threshold_on(&probe, &alternative->candidates[i]);
        struct room room;

        if (find_room(&probe, &threshold, alternative->candidates[i].node, view, now, &room))
            return true;
        if (bounds)
            bounds[i] = now + 1;
    }
    return false;
}

/* The first time from `from` on at which the node takes a unit for the job's whole length. If that
 * is after `latest`, the answer may be any time between the two. A job can only begin to fit where
 * a step begins.
 */
static sched_time earliest_on_node(const struct probe *probe, const struct candidate *candidate,
                                   sched_time from, sched_time latest)
{
    struct plan *plan = probe->plan;
    struct threshold threshold = threshold_on(probe, candidate);
    const timeline *steps = plan_timeline(plan, candidate->node);
    const struct step *first = steps->items;
    const struct step *end = first + steps->count;
    /* Without claims a node only gets emptier. */
    int64_t length_s = plan->nodes[candidate->node].claims.count ? probe->query->length_s : 0;

    while (first + 1 < end && first[1].at <= from)
        first++;
    for (; first < end; first++) {
        sched_time start = max64(first->at, from);
        struct room room = first->room;
        const struct step *last = first;

        if (!threshold_is_met(&threshold, room))
            continue;
        if (start > latest)
            return start;
        do {
            if (++last == end || last->at >= start + length_s)
                return start;
            room = room_common(room, last->room);
        } while (threshold_is_met(&threshold, room));
        /* If the step that ended the try is too small by itself, no start before it can work. */
        if (!threshold_is_met(&threshold, last->room))
            first = last;
    }
    return TIME_NEVER;
}

/* The job cannot start before some node takes a part of it. TIME_NEVER if none does by `latest`. */
static sched_time earliest_part(struct fitter *fitter, const struct query *query, sched_time from,
                                sched_time latest)
{
    const struct alternative *alternative = query->alternative;
    struct probe probe = probe_of(&fitter->plan, query);
    sched_time *bounds = bounds_of(fitter, &probe);
    sched_time best = TIME_NEVER;

    latest = min64(latest, TIME_NEVER - 1);
    for (uint32_t i = 0; i < alternative->candidate_count && latest >= from; i++) {
        if (bounds && bounds[i] > latest)
            continue;

        bool is_from_bound = bounds && bounds[i] >= from;
        sched_time at = earliest_on_node(&probe, &alternative->candidates[i],
                                         is_from_bound ? bounds[i] : from, latest);

        if (is_from_bound)
            bounds[i] = at;
        if (at <= latest) {
            best = at;
            latest = at - 1;
        }
    }
    return best;
}

static sched_time next_step_after(struct plan *plan, const struct alternative *alternative,
                                  sched_time at)
{
    sched_time next = TIME_NEVER;

    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        const timeline *steps = plan_timeline(plan, alternative->candidates[i].node);

        ARRAY_EACH (step, *steps) {
            if (step->at > at) {
                next = min64(next, step->at);
                break;
            }
        }
    }
    return next;
}

sched_time fit_earliest(struct fitter *fitter, const struct query *query, sched_time from,
                        sched_time latest)
{
    const struct alternative *alternative = query->alternative;
    struct plan *plan = &fitter->plan;
    sched_time at = earliest_part(fitter, query, from, latest);

    if (needs_one_node(alternative))
        return at;
    for (; at <= latest && at < TIME_NEVER; at = next_step_after(plan, alternative, at)) {
        if (fit_place(fitter, query, FIT_PLAN, at))
            return at;
    }
    return TIME_NEVER;
}

static bool is_open(struct plan *plan, uint32_t node, sched_time start, int64_t length_s)
{
    return !room_is_closed(plan_free_during(plan, node, start, length_s));
}

/* Only the nodes count that no reservation closes. That is dear to ask, so it is asked last. */
sched_time fit_batch_end(struct fitter *fitter, const struct query *query, sched_time start)
{
    const struct alternative *alternative = query->alternative;
    struct plan *plan = &fitter->plan;
    const sched_time *first_ends = plan->cluster->first_ends;
    int64_t reach_s = plan->cluster->site->settings.backfill.batch_s;
    sched_time first = start;
    sched_time last = start;

    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        uint32_t node = alternative->candidates[i].node;
        sched_time end = plan_release(plan, first_ends[node]);

        if (end < first && is_open(plan, node, start, query->length_s))
            first = end;
    }
    first = round_down(first, reach_s) + reach_s;
    while (first + reach_s < start)
        reach_s *= 2;

    sched_time batch_until = first + reach_s;

    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        uint32_t node = alternative->candidates[i].node;

        if (first_ends[node] > batch_until)
            continue;

        const struct cluster_node *state = &plan->cluster->nodes[node];
        const struct hold *hold = state->holds.items;
        const struct hold *end = hold + state->holds.count;

        while (hold < end && plan_hold_end(plan, hold) > batch_until)
            hold++;
        if (hold < end && plan_hold_end(plan, hold) > last &&
            is_open(plan, node, start, query->length_s))
            last = plan_hold_end(plan, hold);
    }
    return last;
}

void fit_claim(struct fitter *fitter, struct time_range during, bool whole_nodes)
{
    ARRAY_EACH (slice, fitter->slices)
        plan_claim(&fitter->plan,
                   &(struct claim){slice->node, whole_nodes, slice_room(slice), during});
}
