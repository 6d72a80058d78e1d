/* The equalizer: picks the besteffort job to kill so that users get even turns.
 *
 * The literal rule kills the newest job of the user who runs the most, whenever anyone else waits.
 * It never settles: at 3 jobs against 2, a kill swaps the two roles. The damped rule kills only
 * across a gap of two or more, for a waiting job that then fits, and puts that job first in line.
 */
#include "policies/gates.h"
#include "policies/lifecycle.h"
#include "policies/options.h"
#include "policies/victims.h"
#include "policies/walk.h"

static bool is_lighter_or_older(const struct contender *a, const struct contender *b)
{
    return ((uint64_t)a->running << 32 | a->rank) < ((uint64_t)b->running << 32 | b->rank);
}

static int compare_light_and_old_first(const void *a, const void *b)
{
    return is_lighter_or_older(b, a) - is_lighter_or_older(a, b);
}

static struct contender contender_of(const struct sched *sched, struct job *job)
{
    return (struct contender){job->rank, (uint32_t)sched->user_counts.items[job->user], job};
}

/* Counts each user's running besteffort jobs, and returns the most. Lists those that can be stopped
 * and have run for so long.
 */
static int64_t list_victims(struct sched *sched, int64_t min_run_s)
{
    contender_list *victims = &sched->equalizer.victims;
    int64_t most = 0;

    victims->count = sched->user_counts.count = 0;
    ARRAY_EXTEND(sched->user_counts, intern_count(&sched->site->users));
    for (struct job *job = sched->cluster.running.first; job; job = job->next) {
        if (!job->runs_besteffort || job->phase != PHASE_RUNNING)
            continue;
        most = max64(most, ++sched->user_counts.items[job->user]);
        if (is_stoppable(sched, job) && sched->now - job->start >= min_run_s)
            ARRAY_PUSH(*victims, (struct contender){.job = job});
    }
    ARRAY_EACH (victim, *victims)
        *victim = contender_of(sched, victim->job);
    return most;
}

/* Takes the newest job of the heaviest user off the list, if that user runs at least so many. */
static bool take_victim(struct sched *sched, int64_t least_running, struct contender *victim)
{
    contender_list *victims = &sched->equalizer.victims;
    struct contender *best = victims->items;

    ARRAY_EACH (other, *victims)
        best = is_lighter_or_older(best, other) ? other : best;
    if (victims->count == 0 || best->running < least_running)
        return false;
    *victim = *best;
    *best = victims->items[--victims->count];
    return true;
}

/* A class's first job stands for the class: it is the oldest, and the others fit no better. NULL if
 * it would not run as a besteffort job.
 */
static struct job *waiter_at(struct sched *sched, size_t slot)
{
    const struct job_class *class = queue_slot(&sched->queue, slot);

    if (!class || class->key.besteffort)
        return class ? class->jobs.first : NULL;
    return options_are_besteffort(sched, class->jobs.first, &sched->options) ? class->jobs.first
                                                                             : NULL;
}

static void run_literal(struct sched *sched)
{
    struct contender victim;

    if (!take_victim(sched, list_victims(sched, 0), &victim))
        return;
    for (size_t i = 0; i < queue_slot_count(&sched->queue); i++) {
        const struct job *waiter = waiter_at(sched, i);

        if (waiter && waiter->user != victim.job->user) {
            job_stop(sched, victim.job, REASON_EQUALIZER, ID_NONE);
            return;
        }
    }
}

/* Of each footprint, the job that is first in line. */
static void list_firsts(struct sched *sched, int64_t most_running)
{
    contender_list *firsts = &sched->equalizer.firsts;
    id_list *seen = &sched->equalizer.seen;

    seen->count = 0;
    ARRAY_EXTEND(*firsts, sched->queue.by_request.count);
    for (uint32_t user = 0; user < sched->queue.shortlists.count; user++) {
        uint32_t running = (uint32_t)sched->user_counts.items[user];

        if (running > most_running)
            continue;

        const oldest_list *own = shortlist_oldest(&sched->queue, user);

        ARRAY_EACH (oldest, *own) {
            struct contender waiter = {oldest->rank, running, oldest->job};
            struct contender *first = &firsts->items[oldest->footprint];

            if (!first->job)
                ARRAY_PUSH(*seen, oldest->footprint);
            if (!first->job || is_lighter_or_older(&waiter, first))
                *first = waiter;
        }
    }
    ARRAY_EACH (footprint, *seen) {
        ARRAY_PUSH(sched->equalizer.waiters, firsts->items[*footprint]);
        firsts->items[*footprint].job = NULL;
    }
}

/* Lists the waiting jobs of users who run at most so many. Where no limit or length tells
 * besteffort jobs apart, one fits wherever another of its footprint does, so the first in line
 * stands for all.
 */
static void list_waiters(struct sched *sched, int64_t most_running)
{
    const struct queue *queue = &sched->queue;
    bool are_alike = queue->limited_count == 0 && sched->site->settings.besteffort.plan_s;
    size_t end = are_alike ? queue->lanes[LANE_REGULAR].classes.count : queue_slot_count(queue);

    sched->equalizer.waiters.count = 0;
    for (size_t i = 0; i < end; i++) {
        struct job *job = waiter_at(sched, i);

        if (job && sched->user_counts.items[job->user] <= most_running)
            ARRAY_PUSH(sched->equalizer.waiters, contender_of(sched, job));
    }
    if (are_alike)
        list_firsts(sched, most_running);
}

static bool fits_now(struct sched *sched, const struct job *job)
{
    struct limit_case as_besteffort = {.now = sched->now, .as_besteffort = true};

    return options_find(sched, job, &as_besteffort, &sched->options) &&
           options_place_now(sched, job, &sched->options);
}

/* A job that fits only without the victim takes a part of one of the victim's nodes. */
static bool may_gain_from(const struct sched *sched, const struct job *job,
                          const struct job *victim)
{
    const struct request *request = job->spec.request;

    ARRAY_EACH (slice, victim->slices) {
        struct room room = room_plus(sched->cluster.free[false][slice->node], slice_room(slice));

        for (uint32_t i = 0; i < request->alternative_count; i++) {
            const struct shape *shape = &request->alternatives[i].shape;

            if (bit_count(room.gpus) >= shape->each_node.gpus + shape->each_unit.gpus &&
                alternative_candidate(&request->alternatives[i], slice->node))
                return true;
        }
    }
    return false;
}

/* The first waiter far enough behind the victim's user that fits only without the victim. Drops the
 * waiters that it finds to fit as things are.
 */
static struct job *find_heir(struct sched *sched, const struct contender *victim)
{
    ARRAY_EACH (waiter, sched->equalizer.waiters) {
        if ((int64_t)victim->running - waiter->running < sched->site->settings.equalizer.min_gap)
            break;
        if (!waiter->job || !may_gain_from(sched, waiter->job, victim->job))
            continue;
        if (fits_now(sched, waiter->job)) {
            waiter->job = NULL;
            continue;
        }
        plan_lift(&sched->fitter.plan, victim->job, true);

        bool fits_without = fits_now(sched, waiter->job);

        plan_lift(&sched->fitter.plan, victim->job, false);
        if (fits_without)
            return waiter->job;
    }
    return NULL;
}

static void promote(struct sched *sched, struct job *job)
{
    struct job *former = sched_job(sched, sched->promoted);

    sched->promoted = job->id;
    if (former)
        gates_refile(sched, former);
    gates_refile(sched, job);
}

static void run_damped(struct sched *sched)
{
    const struct settings *settings = &sched->site->settings;
    contender_list *waiters = &sched->equalizer.waiters;
    struct contender victim;

    if (sched->equalized != JOB_NONE)
        return;
    list_waiters(sched,
                 list_victims(sched, settings->equalizer.min_run_s) - settings->equalizer.min_gap);
    if (sched->equalizer.victims.count == 0 || waiters->count == 0)
        return;
    ARRAY_SORT(*waiters, compare_light_and_old_first);

    /* Resources that the regular jobs have a claim on are not the equalizer's to give. */
    walk_regular(sched, &(struct walk){.depth = settings->backfill.depth,
                                       .keeps_plan_s = besteffort_planned_s(sched->site)});
    plan_reveal(&sched->fitter.plan);
    while (take_victim(sched, waiters->items[0].running + settings->equalizer.min_gap, &victim)) {
        struct job *heir = find_heir(sched, &victim);

        if (heir) {
            job_stop(sched, victim.job, REASON_EQUALIZER, ID_NONE);
            sched->equalized = victim.job->id;
            promote(sched, heir);
            return;
        }
    }
}

void equalizer_run(struct sched *sched)
{
    if (sched->site->settings.equalizer.rule == EQUALIZER_LITERAL)
        run_literal(sched);
    else
        run_damped(sched);
}
