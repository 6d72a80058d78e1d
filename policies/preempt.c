#include "policies/lifecycle.h"
#include "policies/options.h"
#include "policies/victims.h"

static int64_t tier_of(const struct sched *sched, const struct job *job)
{
    return sched->site->partitions.items[job->spec.request->partition].tier;
}

bool preempt_is_possible(const struct sched *sched, const struct job *job, bool as_besteffort,
                         bool any_over_limit)
{
    if (as_besteffort)
        return job->id == sched->promoted;
    return any_over_limit ||
           (sched->cluster.besteffort_jobs > 0 && !sched->fitter.plan.hides_besteffort) ||
           sched->qos_levels.items[job->spec.qos] > 0 ||
           (sched->site->settings.preempt.by == PREEMPT_BY_TIER &&
            tier_of(sched, job) > sched->lowest_tier);
}

/* By the site's standing rules, as opposed to a limit. QOS that list each other have the same
 * level, and so leave each other alone.
 */
static bool outranks(const struct sched *sched, const struct job *job, const struct job *victim)
{
    const uint32_t *levels = sched->qos_levels.items;

    if (victim->runs_besteffort)
        return true;
    if (sched->site->settings.preempt.by == PREEMPT_BY_TIER)
        return tier_of(sched, job) > tier_of(sched, victim);
    return levels[job->spec.qos] > levels[victim->spec.qos] &&
           id_list_has(&sched->site->qos.items[job->spec.qos].preempts, victim->spec.qos);
}

static bool may_replace(const struct sched *sched, const struct job *job,
                        const struct options *options, const struct job *victim)
{
    if (victim->start >= sched->now ||
        (victim->runs_besteffort && sched->fitter.plan.hides_besteffort))
        return false;
    if (options->circumstances.as_besteffort)
        return job->id == sched->promoted && victim->id == sched->equalized;
    return outranks(sched, job, victim) ||
           (victim->over_limit != ID_NONE && limits_may_contend(&sched->limits, job, victim));
}

bool preempt_lift_all(struct sched *sched, const struct job *job, const struct options *options)
{
    sched->victims.count = 0;
    for (struct job *victim = sched->cluster.running.first; victim; victim = victim->next) {
        if (may_replace(sched, job, options, victim)) {
            ARRAY_PUSH(sched->victims, victim);
            plan_lift(&sched->fitter.plan, victim, true);
        }
    }
    return sched->victims.count > 0;
}

void preempt_put_back(struct sched *sched)
{
    ARRAY_EACH (victim, sched->victims) {
        if ((*victim)->is_lifted)
            plan_lift(&sched->fitter.plan, *victim, false);
    }
}

static int64_t standing_of(const struct sched *sched, const struct job *job)
{
    return sched->site->settings.preempt.by == PREEMPT_BY_TIER
               ? tier_of(sched, job)
               : sched->site->qos.items[job->spec.qos].priority;
}

/* Whether `a` is given up sooner than `b`. Jobs that are on their way out cost nothing. Slurm
 * breaks no ties; here the job with least to lose goes.
 */
static bool goes_before(const struct sched *sched, const struct job *a, const struct job *b)
{
    if ((a->phase == PHASE_RUNNING) != (b->phase == PHASE_RUNNING))
        return b->phase == PHASE_RUNNING;
    if (a->runs_besteffort != b->runs_besteffort)
        return a->runs_besteffort;
    if (!sched->site->settings.preempt.youngest_first) {
        if (standing_of(sched, a) != standing_of(sched, b))
            return standing_of(sched, a) < standing_of(sched, b);
        if (a->slices.count != b->slices.count)
            return a->slices.count < b->slices.count;
    }
    return a->start != b->start ? a->start > b->start : a->id > b->id;
}

/* Those to be kept longest come first. They are listed oldest first, so this is nearly done. */
static void sort_victims(struct sched *sched)
{
    struct job **victims = sched->victims.items;

    for (size_t i = 1; i < sched->victims.count; i++) {
        struct job *moved = victims[i];
        size_t at = i;

        for (; at > 0 && goes_before(sched, victims[at - 1], moved); at--)
            victims[at] = victims[at - 1];
        victims[at] = moved;
    }
}

/* Both ways of choosing leave the victims lifted, and the job placed. */
static void spare_all_it_can(struct sched *sched, const struct job *job,
                             const struct options *options, const struct query *query)
{
    ARRAY_EACH (victim, sched->victims) {
        plan_lift(&sched->fitter.plan, *victim, false);
        if (!option_place(sched, job, options, query, FIT_PLAN))
            plan_lift(&sched->fitter.plan, *victim, true);
    }
    INVARIANT(fit_place(&sched->fitter, query, FIT_PLAN, sched->now));
}

/* With the allocation that was last placed. */
static size_t nodes_shared(const struct sched *sched, const struct job *victim)
{
    size_t count = 0;

    ARRAY_EACH (theirs, victim->slices) {
        ARRAY_EACH (ours, sched->fitter.slices)
            count += theirs->node == ours->node;
    }
    return count;
}

/* Lifts victims from the end of the list until the job fits, and returns the index of the last. */
static size_t lift_until_it_fits(struct sched *sched, const struct job *job,
                                 const struct options *options, const struct query *query)
{
    size_t index = sched->victims.count;

    preempt_put_back(sched);
    do {
        INVARIANT(index > 0);
        plan_lift(&sched->fitter.plan, sched->victims.items[--index], true);
    } while (!option_place(sched, job, options, query, FIT_PLAN));
    return index;
}

/* After a first try, the victim that made the job fit goes first, then those that were lifted
 * before it and share most nodes with the job, and Slurm tries once more. All that it lifts on the
 * job's nodes are hit, needed or not. Jobs on their way out stay ahead of all, so that none is
 * replaced.
 */
static void choose_as_slurm(struct sched *sched, const struct job *job,
                            const struct options *options, const struct query *query)
{
    struct job **victims = sched->victims.items;
    size_t decisive = lift_until_it_fits(sched, job, options, query);
    size_t end = decisive + 1;

    if (victims[decisive]->phase != PHASE_RUNNING)
        return;
    for (; end < sched->victims.count && victims[end]->phase == PHASE_RUNNING; end++) {
        struct job *moved = victims[end];
        size_t at = end;

        for (;
             at > decisive + 1 && nodes_shared(sched, victims[at - 1]) > nodes_shared(sched, moved);
             at--)
            victims[at] = victims[at - 1];
        victims[at] = moved;
    }

    struct job *first = victims[decisive];

    memmove(&victims[decisive], &victims[decisive + 1], (end - decisive - 1) * sizeof *victims);
    victims[end - 1] = first;
    lift_until_it_fits(sched, job, options, query);
}

bool preempt_for(struct sched *sched, const struct job *job, const struct options *options,
                 bool stops)
{
    const struct query *query =
        preempt_lift_all(sched, job, options) ? options_place_now(sched, job, options) : NULL;

    if (!query) {
        preempt_put_back(sched);
        return false;
    }
    sort_victims(sched);
    if (sched->site->settings.preempt.spares_all)
        spare_all_it_can(sched, job, options, query);
    else
        choose_as_slurm(sched, job, options, query);
    option_claim(sched, job, options, query,
                 (struct time_range){sched->now, sched->now + query->length_s},
                 needs_nodes_closed(sched->site, query->alternative));

    ARRAY_EACH (each, sched->victims) {
        struct job *victim = *each;

        if (!stops || !victim->is_lifted || victim->phase != PHASE_RUNNING ||
            nodes_shared(sched, victim) == 0)
            continue;
        if (outranks(sched, job, victim))
            job_stop(sched, victim, REASON_PREEMPTED, ID_NONE);
        else
            job_stop(sched, victim, REASON_CONTENDED, victim->over_limit);
    }
    preempt_put_back(sched);
    return true;
}
