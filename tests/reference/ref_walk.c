/* A walk through the queue. Each job in turn starts, preempts, gets its reservation, blocks, or is
 * passed over.
 */
#include "tests/reference/ref_rules.h"

struct walker {
    struct reference *ref;
    struct ref_plan *plan;
    struct ref_walk walk;
    int64_t reservations_left;
    int64_t tried;
    int64_t started;
    int64_t *tried_in_partition;
    int64_t tried_of_user[REF_ASSOCIATIONS_MAX];
};

struct slot {
    const struct ref_option *option; /* NULL for none. */
    sched_time start;
};

/* Of the options that can start within the window, the one that finishes first. */
static struct slot best_slot(const struct walker *walker, const struct ref_options *options)
{
    const struct reference *ref = walker->ref;
    struct slot best = {NULL, TIME_NEVER};

    for (size_t i = 0; i < options->count; i++) {
        const struct ref_option *option = &options->items[i];
        sched_time start = ref_earliest(walker->plan, options, option, ref->now);

        if (start == TIME_NEVER || start - ref->now > ref->site->settings.backfill.window_s)
            continue;
        if (!best.option ||
            start + ref_length(option->limit_s) < best.start + ref_length(best.option->limit_s))
            best = (struct slot){option, start};
    }
    return best;
}

static bool runs_on_an_open_candidate(const struct ref_plan *plan, const struct ref_job *job,
                                      struct slot slot)
{
    struct time_range during = {slot.start, slot.start + slot.option->length_s};

    for (size_t i = 0; i < slot.option->alternative->candidate_count; i++) {
        uint32_t node = slot.option->alternative->candidates[i].node;

        if (ref_slice_on(job, node) && !ref_room(plan, node, VIEW_PLAN, during).is_closed)
            return true;
    }
    return false;
}

/* Batches of ends reach 1, 2, 4 ... times their length beyond the round time after the first end.
 */
static sched_time end_of_batch(const struct ref_plan *plan, struct slot slot)
{
    int64_t batch_s = plan->ref->site->settings.backfill.batch_s;
    sched_time first = slot.start;
    sched_time last = slot.start;

    ARRAY_EACH (job, plan->ref->running) {
        if (runs_on_an_open_candidate(plan, *job, slot))
            first = min64(first, ref_planned_end(plan->ref, *job));
    }

    sched_time zero = round_down(first, batch_s) + batch_s;
    sched_time reach = zero + batch_s;

    while (reach < slot.start)
        reach += reach - zero;
    ARRAY_EACH (job, plan->ref->running) {
        if (runs_on_an_open_candidate(plan, *job, slot) &&
            ref_planned_end(plan->ref, *job) <= reach)
            last = max64(last, ref_planned_end(plan->ref, *job));
    }
    return last;
}

/* The job is planned without those that it may preempt. */
static void reserve(struct walker *walker, const struct ref_options *options)
{
    const struct settings *settings = &walker->ref->site->settings;
    int64_t step_s = settings->backfill.resolution_s;
    struct ref_place place;

    ref_lift_victims(walker->plan, options);

    struct slot slot = best_slot(walker, options);

    if (slot.option && slot.start > walker->ref->now && settings->backfill.batch_s)
        slot.start =
            ref_earliest(walker->plan, options, slot.option, end_of_batch(walker->plan, slot));
    if (slot.option && slot.start != TIME_NEVER) {
        struct time_range during = {round_down(slot.start, step_s),
                                    round_down(slot.start + slot.option->length_s, step_s)};

        INVARIANT(ref_place(walker->plan, slot.option, VIEW_PLAN, slot.start, &place));
        ref_claim(walker->plan, options, slot.option, &place, during,
                  settings->backfill.whole_nodes ||
                      ref_wants_all_observed(walker->ref, slot.option));
    }
    walker->plan->lifted.count = 0;
}

static void block(struct walker *walker, const struct ref_job *job)
{
    const struct alternative *first = &job->spec.request->alternatives[0];
    bool *is_closed = walker->plan->is_closed;

    if (walker->ref->site->settings.main.block == BLOCK_ALL) {
        for (size_t node = 0; node < REF_NODES_MAX; node++)
            is_closed[node] = true;
    } else if (first->required_count >= first->shape.max_nodes) {
        for (size_t i = 0; i < first->candidate_count; i++)
            is_closed[first->candidates[i].node] = true;
    } else {
        ARRAY_EACH (node, ref_partition(walker->ref, job)->nodes)
            is_closed[*node] = true;
    }
}

static bool may_reserve(const struct walker *walker, const struct ref_job *job)
{
    return walker->reservations_left > 0 &&
           walker->ref->now - job->eligible >= walker->ref->site->settings.backfill.min_age_s;
}

/* A job that needs what is down is in nobody's way. */
static void leave_waiting(struct walker *walker, const struct ref_options *options)
{
    if (!ref_any_has_place(walker->plan, options, VIEW_SERVICE))
        return;
    if (walker->walk.depth == 0) {
        block(walker, options->job);
    } else if (may_reserve(walker, options->job)) {
        walker->reservations_left--;
        reserve(walker, options);
    }
}

/* The caps bind only a pass that backfills. */
static bool gets_a_try(struct walker *walker, const struct ref_job *job)
{
    const struct settings *settings = &walker->ref->site->settings;

    return walker->walk.depth == 0 ||
           (++walker->tried_of_user[job->user] <= settings->backfill.max_user_jobs &&
            ++walker->tried_in_partition[job->spec.request->partition] <=
                settings->backfill.max_partition_jobs &&
            ++walker->tried <= settings->backfill.max_jobs &&
            walker->started < settings->backfill.max_starts);
}

static void try_job(struct walker *walker, struct ref_job *job)
{
    struct reference *ref = walker->ref;
    bool as_besteffort = walker->walk.as_besteffort;
    bool plans_totals = ref->site->settings.backfill.plans_limits && walker->walk.depth > 0;
    struct ref_options options = ref_options(
        ref, job, (struct ref_case){.as_besteffort = as_besteffort, .plans_totals = plans_totals});
    struct ref_place place;

    if (options.count == 0 || !gets_a_try(walker, job))
        return;

    const struct ref_option *option = ref_best_now(walker->plan, &options, VIEW_PLAN, &place);

    if (!option) {
        if (!ref_preempt(ref, walker->plan, &options, walker->walk.stops))
            leave_waiting(walker, &options);
    } else if (may_reserve(walker, job) && best_slot(walker, &options).start > ref->now) {
        leave_waiting(walker, &options); /* Another alternative starts later and finishes sooner. */
    } else if (walker->walk.starts && ref_is_free(ref, &place)) {
        walker->started++;
        ref_start(
            ref, job,
            (struct ref_grant){option->index, place, ref->now, option->limit_s, as_besteffort});
    } else {
        ref_claim(walker->plan, &options, option, &place,
                  (struct time_range){ref->now, ref->now + option->length_s}, false);
    }
}

void ref_walk(struct reference *ref, struct ref_plan *plan, struct ref_walk walk)
{
    struct walker walker = {ref, plan, walk, .reservations_left = walk.depth};
    ref_jobs queue = ref_queue(ref);

    walker.tried_in_partition = xcalloc(ref->site->partitions.count, sizeof(int64_t));
    ARRAY_EACH (job, queue) {
        if (walk.as_besteffort ? ref_would_run_besteffort(ref, *job) : !(*job)->is_besteffort)
            try_job(&walker, *job);
    }
    free(walker.tried_in_partition);
    free(queue.items);
}
