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

/* A besteffort job, and how many of them its user runs. */
struct contender {
    int64_t running;
    struct job *job;
};

typedef ARRAY(struct contender) contender_list;

static int compare_light_and_old_first(const void *left, const void *right)
{
    const struct contender *a = left;
    const struct contender *b = right;

    return a->running != b->running ? COMPARE(a->running, b->running)
                                    : COMPARE(a->job->rank, b->job->rank);
}

static int compare_heavy_and_new_first(const void *left, const void *right)
{
    return compare_light_and_old_first(right, left);
}

/* A class's first job stands for the class: it is the oldest, and the others fit no better. */
static void list_contenders(struct sched *sched, contender_list *victims, contender_list *waiters)
{
    int64_t *running = xcalloc(intern_count(&sched->site->users), sizeof *running);

    for (const struct job *job = sched->cluster.running.first; job; job = job->next)
        running[job->user] += job->runs_besteffort && job->phase == PHASE_RUNNING;
    for (struct job *job = sched->cluster.running.first; job; job = job->next) {
        if (job->runs_besteffort && job->phase == PHASE_RUNNING)
            ARRAY_PUSH(*victims, (struct contender){running[job->user], job});
    }
    for (size_t i = 0; i < queue_slot_count(&sched->queue); i++) {
        const struct job_class *class = queue_slot(&sched->queue, i);
        struct job *job = class ? class->jobs.first : NULL;

        if (job && options_are_besteffort(sched, job, &sched->options))
            ARRAY_PUSH(*waiters, (struct contender){running[job->user], job});
    }
    ARRAY_SORT(*victims, compare_heavy_and_new_first);
    ARRAY_SORT(*waiters, compare_light_and_old_first);
    free(running);
}

static void run_literal(struct sched *sched, const contender_list *victims,
                        const contender_list *waiters)
{
    ARRAY_EACH (victim, *victims) {
        if (victim->running < victims->items[0].running)
            return;
        if (!is_stoppable(sched, victim->job))
            continue;
        ARRAY_EACH (waiter, *waiters) {
            if (waiter->job->user != victim->job->user) {
                job_stop(sched, victim->job, REASON_EQUALIZER, ID_NONE);
                break;
            }
        }
        return;
    }
}

static bool fits_now(struct sched *sched, const struct job *job)
{
    struct limit_case as_besteffort = {.now = sched->now, .as_besteffort = true};

    return options_find(sched, job, &as_besteffort, &sched->options) &&
           options_place_now(sched, job, &sched->options);
}

/* The first waiter far enough behind the victim's user that fits only without the victim. */
static struct job *find_heir(struct sched *sched, const struct contender *victim,
                             const contender_list *waiters)
{
    ARRAY_EACH (waiter, *waiters) {
        if (victim->running - waiter->running < sched->site->settings.equalizer.min_gap)
            break;
        plan_lift(&sched->fitter.plan, victim->job, true);

        bool fits_without = fits_now(sched, waiter->job);

        plan_lift(&sched->fitter.plan, victim->job, false);
        if (fits_without && !fits_now(sched, waiter->job))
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

static void run_damped(struct sched *sched, const contender_list *victims,
                       const contender_list *waiters)
{
    const struct settings *settings = &sched->site->settings;

    if (sched->equalized != JOB_NONE || victims->count == 0 || waiters->count == 0 ||
        victims->items[0].running - waiters->items[0].running < settings->equalizer.min_gap)
        return;

    /* Resources that the regular jobs have a claim on are not the equalizer's to give. */
    walk_regular(sched, &(struct walk){.depth = settings->backfill.depth,
                                       .keeps_plan_s = besteffort_planned_s(sched->site)});
    plan_reveal(&sched->fitter.plan);
    ARRAY_EACH (victim, *victims) {
        if (!is_stoppable(sched, victim->job) ||
            sched->now - victim->job->start < settings->equalizer.min_run_s)
            continue;

        struct job *heir = find_heir(sched, victim, waiters);

        if (heir) {
            job_stop(sched, victim->job, REASON_EQUALIZER, ID_NONE);
            sched->equalized = victim->job->id;
            promote(sched, heir);
            return;
        }
    }
}

void equalizer_run(struct sched *sched)
{
    contender_list victims = {0};
    contender_list waiters = {0};

    list_contenders(sched, &victims, &waiters);
    if (sched->site->settings.equalizer.rule == EQUALIZER_LITERAL)
        run_literal(sched, &victims, &waiters);
    else
        run_damped(sched, &victims, &waiters);
    free(victims.items);
    free(waiters.items);
}
