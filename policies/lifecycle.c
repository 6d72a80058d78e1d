#include "policies/lifecycle.h"

#include "policies/bookings.h"
#include "policies/gates.h"

void job_set_request(const struct sched *sched, struct job *job, const struct request *request)
{
    const struct site *site = sched->site;

    job->spec.request = request;
    job->spec.besteffort = job->asks_besteffort || site->qos.items[job->spec.qos].besteffort ||
                           site->partitions.items[request->partition].besteffort;
    job->default_limit_s =
        sched->limits.limit_count > 0 ? limits_default_time(&sched->limits, job) : TIME_NEVER;
}

struct job *job_create(struct sched *sched, job_id id, const struct job_spec *spec)
{
    const struct site *site = sched->site;
    struct job *job = sched->spare_jobs ? sched->spare_jobs : xcalloc(1, sizeof *job);

    sched->spare_jobs = job->next;
    job->id = id;
    job->spec = *spec;
    job->spec.dependencies = NULL;
    job->asks_besteffort = spec->besteffort;
    job->user = site->associations.items[spec->association].user;
    job->phase = PHASE_GATED;
    job->attempt = 1;
    job->rank = sched->next_rank++;
    job->submitted = sched->now;
    job->own_boost = job->own_boost_until = job->boost = 0;
    job->has_started = job->is_cancelled = false;
    job->dependency_failed = job->has_array_slot = job->awaits_array_slot = false;
    job->unmet_dependencies = 0;
    job->dependents.count = 0;
    job->timer = job->over_limit = ID_NONE;
    job_set_request(sched, job, spec->request);

    sched_make_room_for(sched, id);
    sched->jobs.items[id] = job;
    sched->fates.items[id] = FATE_LIVE;
    return job;
}

void job_free(struct job *job)
{
    if (!job)
        return;
    free(job->slices.items);
    free(job->dependents.items);
    free(job);
}

void job_withdraw(struct sched *sched, struct job *job)
{
    if (job->phase == PHASE_QUEUED)
        queue_remove(&sched->queue, job);
    else if (job->phase == PHASE_BOOKED)
        bookings_cancel(sched, job);
    if (sched->promoted == job->id)
        sched->promoted = JOB_NONE;
    job->phase = PHASE_GATED;
}

static sched_time deadline_of(const struct sched *sched, const struct job *job)
{
    int64_t period_s = sched->site->settings.walltime.check_period_s;
    sched_time deadline = job->start + sched->dispatch_allowance_s + job->limit_s;

    if (job->limit_s == TIME_NEVER)
        return TIME_NEVER;
    return period_s ? sched->origin + round_up(deadline - sched->origin, period_s) : deadline;
}

void job_occupy(struct sched *sched, struct job *job, const struct grant *grant)
{
    const struct order_stage *order = sched->queue.order;

    job_withdraw(sched, job);
    if (grant->allocation.slices != job->slices.items) {
        job->slices.count = 0;
        for (size_t i = 0; i < grant->allocation.count; i++)
            ARRAY_PUSH(job->slices, grant->allocation.slices[i]);
    }
    job->phase = PHASE_RUNNING;
    job->totals = allocation_totals(grant->allocation);
    job->alternative = grant->alternative;
    job->start = grant->start;
    job->limit_s = grant->limit_s;
    job->runs_besteffort = grant->besteffort;
    job->stop_reason = REASON_NONE;

    cluster_take(&sched->cluster, job);
    limits_count_running(&sched->limits, job, 1);
    if (order->started)
        order->started(sched->queue.order_state, job,
                       grant->is_charged_so_far ? sched->now : job->start);
    timers_set(&sched->timers, job, deadline_of(sched, job));
    gates_job_started(sched, job);
    sched->has_changed = true;
    if (job->start == sched->now &&
        (job->runs_besteffort || sched->site->settings.preempt.by != PREEMPT_BY_NONE))
        sched->last_preemptible_start = sched->now;
}

static void report_breaches(struct sched *sched, const struct job *job)
{
    ARRAY_EACH (limit, *limits_of(&sched->limits, job)) {
        if (limits_breached(&sched->limits, *limit, job, sched->now))
            sched_emit(sched, DECISION_BREACH, job)->limit = *limit;
    }
}

void job_start(struct sched *sched, struct job *job, const struct grant *grant)
{
    job_occupy(sched, job, grant);

    struct decision *start = sched_emit(sched, DECISION_START, job);

    if (job->runs_besteffort && !job->spec.besteffort)
        start->limit = grant->demoted_by;
    start->alternative = job->alternative;
    start->limit_s = job->limit_s;
    start->besteffort = job->runs_besteffort;
    start->eligible = job->eligible;
    start->allocation = job_allocation(job);
    if (sched->limits.any_advises)
        report_breaches(sched, job);
}

static enum job_state state_after(const struct sched *sched, enum reason reason, uint32_t limit)
{
    switch (reason) {
    case REASON_WALLTIME:
        return STATE_TIMEOUT;
    case REASON_CANCELLED:
        return STATE_CANCELLED;
    case REASON_LIMIT:
        return limit_is_on_age(&sched->site->limits.items[limit]) ? STATE_TIMEOUT : STATE_CANCELLED;
    default:
        return STATE_PREEMPTED;
    }
}

void job_stop(struct sched *sched, struct job *job, enum reason reason, uint32_t limit)
{
    const struct qos *qos = &sched->site->qos.items[job->spec.qos];
    struct decision *stop = sched_emit(sched, DECISION_STOP, job);

    INVARIANT(job->phase == PHASE_RUNNING);
    stop->reason = reason;
    stop->limit = limit;
    stop->state = state_after(sched, reason, limit);
    if (stop->state == STATE_PREEMPTED) {
        int64_t grace_s = qos->grace_s ? qos->grace_s : sched->site->settings.preempt.grace_s;

        stop->grace_s = max64(min64(grace_s, deadline_of(sched, job) - sched->now), 0);
    }
    job->phase = PHASE_STOPPING;
    job->stop_reason = reason;
    timers_set(&sched->timers, job, TIME_NEVER);
}

/* A job that was demoted did not choose to be preemptible, so it always gets another turn. */
static bool runs_again(const struct sched *sched, const struct job *job, enum job_state state)
{
    bool was_demoted = job->runs_besteffort && !job->spec.besteffort;

    if (state == STATE_REQUEUED)
        return true;
    if (state == STATE_NODE_FAIL)
        return job->spec.requeues;
    if (state != STATE_PREEMPTED || job->stop_reason == REASON_CONTENDED)
        return false;
    return job->stop_reason == REASON_EQUALIZER ||
           (sched->site->settings.preempt.mode == PREEMPT_REQUEUE &&
            !sched->site->qos.items[job->spec.qos].cancels && (job->spec.requeues || was_demoted));
}

void job_end(struct sched *sched, struct job *job, enum job_state state, sched_time again_at)
{
    const struct order_stage *order = sched->queue.order;
    const struct settings *settings = &sched->site->settings;

    job->phase = PHASE_ENDED;
    job->end_state = state;
    job->queues_last = again_at != TIME_NONE || !settings->requeue.keeps_place ||
                       job->stop_reason == REASON_EQUALIZER;
    job->again_at = again_at == TIME_NONE && runs_again(sched, job, state)
                        ? sched->now + settings->requeue.delay_s
                        : again_at;
    timers_set(&sched->timers, job, TIME_NEVER);
    if (order->paused)
        order->paused(sched->queue.order_state, job, sched->now);
    if (order->ended)
        order->ended(sched->queue.order_state, job, sched->now);
    if (sched->limits.any_advises)
        report_breaches(sched, job);
}

void job_release(struct sched *sched, struct job *job)
{
    cluster_release(&sched->cluster, job);
    limits_count_running(&sched->limits, job, -1);
    /* Slurm acts at once when a job that it stopped is gone. Other ends wait their turn. */
    if (job->stop_reason == REASON_NONE)
        sched->pass_asked_by_submit = sched->has_changed = true;
    else
        sched_ask_pass(sched);
    if (sched->equalized == job->id)
        sched->equalized = JOB_NONE;
    if (job->again_at == TIME_NONE || job->is_cancelled) {
        job_finish(sched, job, job->end_state == STATE_COMPLETED ? FATE_COMPLETED : FATE_OTHER);
        return;
    }
    job->phase = PHASE_GATED;
    job->attempt++;
    job->spec.begin = job->again_at;
    job->spec.reserves = false;
    if (job->queues_last)
        job->rank = sched->next_rank++;
    sched_emit(sched, DECISION_REQUEUE, job);
    gates_review(sched, job);
}

static void forget(struct sched *sched, struct job *job, enum job_fate fate)
{
    timers_set(&sched->timers, job, TIME_NEVER);
    sched->jobs.items[job->id] = NULL;
    sched->fates.items[job->id] = (uint8_t)fate;
    gates_job_over(sched, job);
    job->next = sched->spare_jobs;
    sched->spare_jobs = job;
}

void job_finish(struct sched *sched, struct job *job, enum job_fate fate)
{
    job_withdraw(sched, job);
    limits_count_submitted(&sched->limits, job, -1);
    forget(sched, job, fate);
}

void job_reject(struct sched *sched, struct job *job, enum reason reason)
{
    sched_emit(sched, DECISION_REJECT, job)->reason = reason;
    job_finish(sched, job, FATE_OTHER);
}

void job_discard(struct sched *sched, struct job *job, enum reason reason, uint32_t limit)
{
    struct decision *rejection = sched_emit(sched, DECISION_REJECT, job);

    rejection->reason = reason;
    rejection->limit = limit;
    forget(sched, job, FATE_OTHER);
}
