/* When a job that does not fit now will. */
#include "policies/fit.h"
#include "policies/probe.h"

/* The query's bounds, if it is to have any. A node without room now has none before a job leaves
 * it. */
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
