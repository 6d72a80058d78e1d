#include "policies/passes.h"

#include "policies/lifecycle.h"
#include "policies/pool.h"
#include "policies/victims.h"
#include "policies/walk.h"

static void plan_and_schedule(struct sched *sched, int64_t depth)
{
    const struct settings *settings = &sched->site->settings;
    bool evicts =
        settings->besteffort.rule == BESTEFFORT_PLANNED && sched->cluster.besteffort_jobs > 0;
    int64_t evict_s = evicts ? settings->backfill.security_time_s + 1 : 0;

    if (sched->queue.job_count == 0 && !evicts)
        return;
    if (evicts && settings->main.kills_delay_starts) {
        walk_regular(sched, &(struct walk){.depth = depth, .keeps_plan_s = evict_s});
        if (evict_claimed(sched, settings->backfill.security_time_s))
            return;
    }

    int64_t besteffort_s = walk_besteffort_reach_s(sched);
    struct walk walk = {.depth = depth,
                        .starts = true,
                        .stops = true,
                        .keeps_plan_s = max64(evict_s, besteffort_s)};

    walk_regular(sched, &walk);
    if (evicts)
        evict_claimed(sched, settings->backfill.security_time_s);
    walk.keeps_plan_s = 0;
    if (besteffort_s)
        walk_besteffort(sched, &walk);
}

static void schedule(struct sched *sched, int64_t depth)
{
    if (pool_applies(sched, depth))
        pool_walk(sched);
    else
        plan_and_schedule(sched, depth);
}

static void run_main(struct sched *sched)
{
    const struct settings *settings = &sched->site->settings;

    schedule(sched, settings->backfill.interval_s ? 0 : settings->backfill.depth);
}

static void run_backfill(struct sched *sched)
{
    sched_plan_retry(sched);
    schedule(sched, sched->site->settings.backfill.depth);
}

static void ask_for_main(struct sched *sched)
{
    sched->pass_asked = true;
}

static void run_limit_check(struct sched *sched)
{
    const struct job_list *running = &sched->cluster.running;

    limits_mark_excess(&sched->limits, running, LIMIT_KILL, sched->now);
    for (struct job *job = running->first; job; job = job->next) {
        if (job->over_limit != ID_NONE && is_stoppable(sched, job))
            job_stop(sched, job, REASON_LIMIT, job->over_limit);
        job->over_limit = ID_NONE;
    }
    if (sched->queue.job_count == 0 ||
        !limits_mark_excess(&sched->limits, running, LIMIT_CONTENDED, sched->now))
        return;
    walk_regular(sched, &(struct walk){.depth = sched->site->settings.backfill.depth,
                                       .stops = true,
                                       .contends = true});
    for (struct job *job = running->first; job; job = job->next)
        job->over_limit = ID_NONE;
}

static bool anything_runs(const struct sched *sched)
{
    return sched->cluster.running.first != NULL;
}

/* On an idle cluster with nothing booked, time alone changes nothing. Timers that went on ticking
 * there would never let a simulation end.
 */
static bool time_matters(const struct sched *sched)
{
    if (sched->cluster.besteffort_jobs > 0 && sched->cluster.bookings.count > 0)
        return true;
    return sched->queue.job_count > 0 && (anything_runs(sched) || sched->timers.count > 0 ||
                                          sched->next_reservation_end < TIME_NEVER);
}

static bool could_equalize(const struct sched *sched)
{
    return sched->cluster.besteffort_jobs > 0 && sched->queue.job_count > 0;
}

static sched_time first_turn(const struct sched *sched, sched_time phase, int64_t period_s)
{
    return phase + round_up(sched->now - phase, period_s);
}

static void add_periodic(struct sched *sched, int64_t period_s,
                         bool (*is_wanted)(const struct sched *), void (*run)(struct sched *))
{
    sched->passes[sched->pass_count++] =
        (struct pass){.trigger = TRIGGER_PERIOD,
                      .period_s = period_s,
                      .is_wanted = is_wanted,
                      .run = run,
                      .not_before = first_turn(sched, sched->origin, period_s)};
}

static void add_triggered(struct sched *sched, enum trigger trigger, int64_t period_s,
                          void (*run)(struct sched *))
{
    sched->passes[sched->pass_count++] = (struct pass){
        .trigger = trigger, .period_s = period_s, .run = run, .not_before = sched->now};
}

void passes_configure(struct sched *sched)
{
    const struct settings *settings = &sched->site->settings;

    sched->pass_count = 0;
    sched->submit_pass_not_before = sched->now;
    if (settings->main.interval_s)
        add_periodic(sched, settings->main.interval_s, time_matters, ask_for_main);
    add_triggered(sched, TRIGGER_EVENTS, settings->main.gap_s, run_main);
    if (settings->backfill.interval_s && settings->backfill.depth)
        add_triggered(sched, TRIGGER_CHANGE, settings->backfill.interval_s, run_backfill);
    if (sched->limits.any_kills)
        add_periodic(sched, settings->limits.check_period_s, anything_runs, run_limit_check);
    if (settings->equalizer.enabled)
        add_periodic(sched, settings->equalizer.period_s, could_equalize, equalizer_run);
}

static sched_time due_time(const struct sched *sched, const struct pass *pass)
{
    switch (pass->trigger) {
    case TRIGGER_EVENTS:
        if (sched->pass_asked)
            return pass->not_before;
        return sched->pass_asked_by_submit ? max64(pass->not_before, sched->submit_pass_not_before)
                                           : TIME_NEVER;
    case TRIGGER_CHANGE:
        return sched->has_changed ? pass->not_before : TIME_NEVER;
    case TRIGGER_PERIOD:
        break;
    }
    return pass->is_wanted(sched) ? pass->not_before : TIME_NEVER;
}

/* A turn that went by while the pass was not wanted is not made up for; one that the driver was
 * late for is.
 */
static void take_periodic_turn(struct sched *sched, struct pass *pass)
{
    sched_time turn = period_start(sched->now, sched->origin, pass->period_s);

    pass->not_before = turn + pass->period_s;
    if ((turn == sched->now || pass->was_wanted) && pass->is_wanted(sched))
        pass->run(sched);
}

static void take_triggered_turn(struct sched *sched, struct pass *pass)
{
    pass->not_before = sched->now + pass->period_s;
    if (pass->trigger == TRIGGER_CHANGE) {
        sched->has_changed = false;
    } else {
        if (sched->pass_asked_by_submit)
            sched->submit_pass_not_before = sched->now + sched->site->settings.main.submit_gap_s;
        sched->pass_asked = sched->pass_asked_by_submit = false;
    }
    pass->run(sched);
}

void passes_run(struct sched *sched)
{
    struct pass *end = sched->passes + sched->pass_count;

    for (struct pass *pass = sched->passes; pass < end; pass++) {
        if (pass->trigger == TRIGGER_CHANGE && !pass->has_phase) {
            /* Slurm's backfill thread is not in step with its priority ticks. */
            sched_time phase =
                sched->origin + (sched_time)(sched->queue.shuffle % (uint64_t)pass->period_s);

            pass->not_before = first_turn(sched, phase, pass->period_s);
            pass->has_phase = true;
        }
        if (pass->not_before > sched->now)
            continue;
        if (pass->trigger == TRIGGER_PERIOD)
            take_periodic_turn(sched, pass);
        else if (due_time(sched, pass) <= sched->now)
            take_triggered_turn(sched, pass);
    }
    for (struct pass *pass = sched->passes; pass < end; pass++)
        pass->was_wanted = pass->is_wanted && pass->is_wanted(sched);
}

sched_time passes_next_due(const struct sched *sched)
{
    sched_time next = TIME_NEVER;

    for (size_t i = 0; i < sched->pass_count; i++)
        next = min64(next, due_time(sched, &sched->passes[i]));
    return next;
}
