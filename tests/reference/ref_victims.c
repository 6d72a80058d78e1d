/* Preemption, which chooses its victims, and eviction, which takes those that stand on a claim. */
#include "tests/reference/ref_rules.h"

static bool outranks(const struct reference *ref, const struct ref_job *job,
                     const struct ref_job *victim)
{
    if (victim->runs_besteffort)
        return true;
    switch (ref->site->settings.preempt.by) {
    case PREEMPT_BY_TIER:
        return ref_partition(ref, job)->tier > ref_partition(ref, victim)->tier;
    case PREEMPT_BY_QOS:
        return id_list_has(&ref_qos(ref, job)->preempts, victim->spec.qos) &&
               ref_qos_level(ref, job->spec.qos) > ref_qos_level(ref, victim->spec.qos);
    case PREEMPT_BY_NONE:
        break;
    }
    return false;
}

static bool may_replace(const struct ref_plan *plan, const struct ref_options *options,
                        const struct ref_job *victim)
{
    const struct reference *ref = plan->ref;
    const struct ref_job *job = options->job;

    if (victim->start == ref->now || (victim->runs_besteffort && plan->hides_besteffort))
        return false;
    if (options->circumstances.as_besteffort)
        return job->id == ref->promoted && victim->id == ref->equalized;
    return outranks(ref, job, victim) || ref_may_contend(ref, job, victim);
}

void ref_lift_victims(struct ref_plan *plan, const struct ref_options *options)
{
    ARRAY_EACH (victim, plan->ref->running) {
        if (may_replace(plan, options, *victim))
            ARRAY_PUSH(plan->lifted, (*victim)->id);
    }
}

struct worth {
    job_id job;
    int64_t keys[6]; /* The first that differs decides, and higher is spared first. */
};

static struct worth worth_of(const struct reference *ref, const struct ref_job *job)
{
    const struct settings *settings = &ref->site->settings;
    int64_t standing = settings->preempt.by == PREEMPT_BY_TIER ? ref_partition(ref, job)->tier
                                                               : ref_qos(ref, job)->priority;

    return (struct worth){job->id,
                          {
                              job->phase == REF_RUNNING,
                              !job->runs_besteffort,
                              settings->preempt.youngest_first ? 0 : standing,
                              settings->preempt.youngest_first ? 0 : (int64_t)job->place.count,
                              -job->start,
                              -(int64_t)job->id,
                          }};
}

static int compare_worth(const void *left, const void *right)
{
    const struct worth *a = left;
    const struct worth *b = right;

    for (size_t i = 0; i < COUNT_OF(a->keys); i++) {
        if (a->keys[i] != b->keys[i])
            return COMPARE(b->keys[i], a->keys[i]);
    }
    return 0;
}

/* The most valuable first. */
static void sort_lifted(struct ref_plan *plan)
{
    ARRAY(struct worth) victims = {0};

    ARRAY_EACH (id, plan->lifted)
        ARRAY_PUSH(victims, worth_of(plan->ref, &plan->ref->jobs.items[*id]));
    ARRAY_SORT(victims, compare_worth);
    for (size_t i = 0; i < victims.count; i++)
        plan->lifted.items[i] = victims.items[i].job;
    free(victims.items);
}

/* Puts back each lifted job beside which the option still fits. */
static void spare_all_it_can(struct ref_plan *plan, const struct ref_options *options,
                             const struct ref_option *option)
{
    struct ref_place place;

    for (size_t left = plan->lifted.count; left > 0; left--) {
        job_id victim = plan->lifted.items[0];

        ARRAY_REMOVE(plan->lifted, 0);
        if (!ref_option_fits(plan, options, option, VIEW_PLAN, &place))
            ARRAY_PUSH(plan->lifted, victim);
    }
}

static size_t nodes_shared(const struct ref_job *job, const struct ref_place *place)
{
    size_t count = 0;

    for (size_t i = 0; i < place->count; i++)
        count += ref_slice_on(job, place->slices[i].node) != NULL;
    return count;
}

static void lift_until_it_fits(struct ref_plan *plan, const struct ref_options *options,
                               const struct ref_option *option, const id_list *order,
                               struct ref_place *place)
{
    plan->lifted.count = 0;
    ARRAY_EACH (id, *order) {
        ARRAY_PUSH(plan->lifted, *id);
        if (ref_option_fits(plan, options, option, VIEW_PLAN, place))
            return;
    }
}

/* Slurm's two tries. The second takes the jobs on their way out, then the one that made the first
 * try work, then that try's others by the nodes that they share with the job, then the rest.
 */
static void choose_as_slurm(struct ref_plan *plan, const struct ref_options *options,
                            const struct ref_option *option)
{
    const struct ref_job *jobs = plan->ref->jobs.items;
    id_list first = {0};
    id_list second = {0};
    struct ref_place place = {0};

    for (size_t i = plan->lifted.count; i > 0; i--)
        ARRAY_PUSH(first, plan->lifted.items[i - 1]);
    lift_until_it_fits(plan, options, option, &first, &place);
    ARRAY_EACH (id, plan->lifted) {
        if (jobs[*id].phase != REF_RUNNING || *id == ARRAY_LAST(plan->lifted))
            ARRAY_PUSH(second, *id);
    }
    for (size_t shared = REF_NODES_MAX + 1; shared-- > 0;) {
        ARRAY_EACH (id, plan->lifted) {
            if (!id_list_has(&second, *id) && nodes_shared(&jobs[*id], &place) == shared)
                ARRAY_PUSH(second, *id);
        }
    }
    ARRAY_EACH (id, first) {
        if (!id_list_has(&second, *id))
            ARRAY_PUSH(second, *id);
    }
    lift_until_it_fits(plan, options, option, &second, &place);
    /* Stops are reported in the order of the list, which has the first victim last. */
    second.count = plan->lifted.count;
    for (size_t i = 0; i < second.count; i++)
        plan->lifted.items[i] = second.items[second.count - 1 - i];
    free(first.items);
    free(second.items);
}

/* The job claims its place now, and starts in a later pass. */
bool ref_preempt(struct reference *ref, struct ref_plan *plan, const struct ref_options *options,
                 bool stops)
{
    struct ref_place place;

    ref_lift_victims(plan, options);

    const struct ref_option *option = ref_best_now(plan, options, VIEW_PLAN, &place);

    if (option) {
        sort_lifted(plan);
        if (ref->site->settings.preempt.spares_all)
            spare_all_it_can(plan, options, option);
        else
            choose_as_slurm(plan, options, option);
        INVARIANT(ref_place(plan, option, VIEW_PLAN, ref->now, &place));
        ref_claim(plan, options, option, &place,
                  (struct time_range){ref->now, ref->now + option->length_s},
                  ref_wants_all_observed(ref, option));
        ARRAY_EACH (id, plan->lifted) {
            struct ref_job *victim = &ref->jobs.items[*id];

            if (!stops || victim->phase != REF_RUNNING || nodes_shared(victim, &place) == 0)
                continue;
            if (outranks(ref, options->job, victim))
                ref_stop(ref, victim, REASON_PREEMPTED, ID_NONE);
            else
                ref_stop(ref, victim, REASON_CONTENDED, victim->beyond);
        }
    }
    plan->lifted.count = 0;
    return option != NULL;
}

/* What the claims and the regular jobs that are to stay leave of a node at one instant. */
static struct ref_room left_at(const struct ref_plan *plan, uint32_t node, sched_time at)
{
    struct ref_room left = ref_room(plan, node, VIEW_SITE, (struct time_range){0});
    const struct slice whole = {node, (int32_t)left.cpus, left.mem_mib, left.gpus};

    ARRAY_EACH (claim, plan->claims) {
        if (claim->slice.node == node && ref_is_within(claim->during, at))
            ref_room_take(&left, claim->is_whole_node ? &whole : &claim->slice);
    }
    ARRAY_EACH (job, plan->ref->running) {
        if (ref_slice_on(*job, node) && !(*job)->runs_besteffort && (*job)->phase == REF_RUNNING &&
            at < ref_planned_end(plan->ref, *job))
            ref_room_take(&left, ref_slice_on(*job, node));
    }
    return left;
}

/* As many besteffort jobs stay as fit beside the claims within the horizon, the oldest first. */
static bool evict_from(struct reference *ref, const struct ref_plan *plan, uint32_t node,
                       int64_t horizon_s)
{
    struct ref_room left = {false, INT32_MAX, INT32_MAX, UINT64_MAX};
    bool any_in_the_way = false;

    ARRAY_EACH (claim, plan->claims) {
        sched_time from = max64(claim->during.from, ref->now);

        if (claim->slice.node != node || from > ref->now + horizon_s || from >= claim->during.until)
            continue;

        struct ref_room then = left_at(plan, node, from);

        left = (struct ref_room){false, min64(left.cpus, then.cpus),
                                 min64(left.mem_mib, then.mem_mib), left.gpus & then.gpus};
    }
    /* Those that run come first, then those on their way out. */
    for (int round = 0; round < 2 && !any_in_the_way; round++) {
        ARRAY_EACH (job, ref->running) {
            const struct slice *slice = ref_slice_on(*job, node);

            if (!slice || !(*job)->runs_besteffort ||
                ((*job)->phase == REF_RUNNING) != (round == 0))
                continue;
            if (ref_room_holds(ref, left, slice)) {
                ref_room_take(&left, slice);
                continue;
            }
            any_in_the_way = true;
            if (ref_is_stoppable(ref, *job))
                ref_stop(ref, *job, REASON_PREEMPTED, ID_NONE);
        }
    }
    return any_in_the_way;
}

bool ref_evict(struct reference *ref, const struct ref_plan *plan, int64_t horizon_s)
{
    bool any_in_the_way = false;

    for (uint32_t node = 0; node < ref->site->nodes.count; node++)
        any_in_the_way |= evict_from(ref, plan, node, horizon_s);
    return any_in_the_way;
}
