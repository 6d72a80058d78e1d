#include "sim/execution.h"

#include <math.h>

#include "sim/habits.h"
#include "sim/outages.h"

/* A perturbed replica makes each job up to this much shorter or longer. */
#define JITTER_S 1

static struct execution *add_execution(struct engine *engine, job_id job)
{
    if (engine->spare_executions.count == 0) {
        ARRAY_PUSH(engine->spare_executions, (uint32_t)engine->executions.count);
        ARRAY_EXTEND(engine->executions, engine->executions.count + 1);
    }
    engine->execution_of[job] =
        engine->spare_executions.items[--engine->spare_executions.count] + 1;
    engine->running_count++;
    return engine_execution(engine, job);
}

/* Only a requeue or a warm-up leaves any, so other jobs need not touch that memory. */
static double saved_work(const struct engine *engine, job_id job, uint32_t attempt)
{
    return attempt > 1 || engine->is_submitted ? engine->saved_work[job] : 0;
}

/* For a job whose true length is not known. One that timed out in a history does so again only if
 * it comes to its limit, or so near that a replica could.
 */
static int64_t settle_assumed_run(const struct engine *engine, struct execution *execution,
                                  int64_t left_s, int64_t limit_s)
{
    if (execution->state == STATE_TIMEOUT && engine->workload->recorded.attempts.count > 0 &&
        execution->restart_s + left_s + JITTER_S < limit_s)
        execution->state = STATE_COMPLETED;
    return engine->workload->jobs.items[execution->job].flags & JOB_RUN_UNKNOWN
               ? min64(left_s, limit_s)
               : left_s;
}

/* How long so much work takes, rounded up. */
static int64_t whole_seconds(double work, double speed)
{
    double seconds = speed == 1 ? work : work / speed;

    if (seconds >= TIME_MAX)
        return TIME_MAX;
    return (int64_t)seconds + (seconds - (double)(int64_t)seconds > ROUNDING_SLACK_S);
}

static int64_t seconds_left(struct engine *engine, struct execution *execution, int64_t limit_s)
{
    const struct workload_job *job = &engine->workload->jobs.items[execution->job];
    double saved = saved_work(engine, execution->job, execution->attempt);
    int64_t left_s = whole_seconds(binding_work(&engine->binding, job) - saved, execution->speed);

    if (job->flags & (JOB_RUN_UNKNOWN | JOB_RUN_IS_BOUND))
        left_s = settle_assumed_run(engine, execution, left_s, limit_s);
    /* Chance must not decide whether a job reaches its limit. */
    if (engine->seed && left_s > JITTER_S && left_s + JITTER_S <= limit_s)
        left_s +=
            (int64_t)(pain_draw(engine->seed, PAIN_NONE, execution->job, 0) * (2 * JITTER_S + 1)) -
            JITTER_S;
    return max64(left_s, 0);
}

/* How long it runs before it ends by itself, to be submitted again; or TIME_NEVER. */
static int64_t stage_length_s(const struct engine *engine, const struct execution *execution)
{
    const struct workload_job *job = &engine->workload->jobs.items[execution->job];
    int64_t stage_s =
        engine_has(engine, PAIN_STAGES) ? engine->site->conditions.pains.stage_s : TIME_NEVER;

    if (job->extras == ID_NONE)
        return stage_s;

    double left = binding_stage_left(&engine->binding, job,
                                     saved_work(engine, execution->job, execution->attempt));
    double left_s = ceil(left / execution->speed - ROUNDING_SLACK_S);

    return left > 0 ? min64(stage_s, execution->restart_s + (int64_t)fmin(left_s, TIME_MAX))
                    : stage_s;
}

/* Sets the end that the attempt comes to if it is left alone. */
static void foresee_end(struct engine *engine, struct execution *execution, int64_t limit_s)
{
    const struct conditions *conditions = &engine->site->conditions;
    int64_t stage_s = stage_length_s(engine, execution);
    int64_t length_s = execution->restart_s + seconds_left(engine, execution, limit_s);

    execution->work_s = length_s;
    if (length_s > max64(stage_s, execution->restart_s + 1)) {
        length_s = execution->work_s = max64(stage_s, execution->restart_s + 1);
        execution->state = STATE_REQUEUED;
        execution->cause = PAIN_STAGES;
    } else if (engine_befalls(engine, PAIN_IDLE, execution->job, conditions->pains.idle.share)) {
        int64_t sleep_s = min64(conditions->pains.idle.length_s, TIME_MAX);

        length_s = max64(length_s, min64(length_s + sleep_s, limit_s));
    }
    execution->end = execution->start + length_s;
}

/* Why the attempt cannot work where it has landed, or PAIN_NONE. */
static enum pain find_mishap(struct engine *engine, const struct execution *execution)
{
    if (engine->habits && !habits_have_code(engine, execution->job, execution->allocation))
        return PAIN_MISSING_CODE;
    return engine->outages ? outages_occupant(engine, execution->allocation) : PAIN_NONE;
}

/* In a replica, the starts of one instant take from no time to twice the site's delay. A job still
 * gets all its time: the core allows for one delay before its limit, and its stop takes another.
 */
static int64_t launch_delay_s(const struct engine *engine)
{
    double delay_s = engine->site->settings.dispatch.delay_s;

    if (!engine->seed || delay_s == 0)
        return (int64_t)delay_s;

    double draw = pain_draw(engine->seed, PAIN_NONE, (uint64_t)engine->now, 1);

    return min64((int64_t)(draw * (2 * delay_s + 1)),
                 dispatch_allowance_s(&engine->site->settings) + (int64_t)delay_s);
}

/* The caller announces its end. */
static struct execution *begin(struct engine *engine, const struct decision *start, sched_time at)
{
    const struct workload_job *job = &engine->workload->jobs.items[start->job];
    struct attempt *attempt = recorder_attempt(&engine->recorder, start->job);
    struct execution *execution = add_execution(engine, start->job);
    /* A recorded start's run time has its restart in it. */
    bool resumes = saved_work(engine, start->job, start->attempt) > 0 && at >= engine->now;

    attempt->start = at;
    attempt->eligible = start->eligible;
    attempt->state = STATE_RUNNING;
    attempt->besteffort = start->besteffort;
    attempt->holding = recorder_held(&engine->recorder, start->allocation,
                                     workload_extras(engine->workload, job).used_mem_mib);
    *execution = (struct execution){
        .job = start->job,
        .attempt = start->attempt,
        .allocation = start->allocation,
        .start = attempt->start,
        .speed = binding_speed(&engine->binding, start->allocation),
        .restart_s = resumes ? engine->site->conditions.checkpoint.restart_s : 0,
        .state = job->outcome,
        .cause = PAIN_NONE,
    };
    foresee_end(engine, execution, start->limit_s);
    return execution;
}

void execution_adopt(struct engine *engine, const struct decision *start,
                     const struct attempt *recorded)
{
    struct execution *execution = begin(engine, start, recorded->start);
    const struct history *history = &engine->workload->recorded;

    /* However little work the job is taken to have, this attempt is known to have lasted so long.
     */
    execution->end =
        max64(execution->end, recorded->end == TIME_NONE ? history->end : recorded->end);
    execution->end = max64(execution->end, engine->now);
    execution->work_s = execution->end - execution->start;
    happenings_add(&engine->happenings, execution->end, HAPPENS_END, execution->job);
}

void execution_start(struct engine *engine, const struct decision *start)
{
    const struct conditions *conditions = &engine->site->conditions;
    struct execution *execution = begin(engine, start, engine->now + launch_delay_s(engine));
    enum pain mishap = find_mishap(engine, execution);

    happenings_add(&engine->happenings, execution->end, HAPPENS_END, execution->job);
    if (mishap != PAIN_NONE) {
        /* It fails even if it is so short that it would be done before. */
        sched_time at =
            min64(execution->end, execution->start + conditions->pains.retry.fail_after_s);

        execution->end = TIME_NEVER;
        execution_cut(engine, execution, at, STATE_FAILED, REASON_NONE, mishap);
    }
}

void execution_cut(struct engine *engine, struct execution *execution, sched_time at,
                   enum job_state state, enum reason reason, enum pain cause)
{
    at = max64(at, execution->start); /* Its launch may still be under way. */
    if (execution->has_ended || execution->end <= at)
        return;
    /* One that was going to fail has made no progress. */
    if (execution->state == STATE_FAILED && execution->cause != PAIN_NONE)
        execution->restart_s = TIME_MAX;
    execution->end = at;
    execution->state = state;
    execution->reason = reason;
    execution->cause = cause;
    happenings_add(&engine->happenings, at, HAPPENS_END, execution->job);
}

/* Whether it was stopped by something other than its own end, its walltime or its owner. */
static bool was_interrupted(const struct execution *execution)
{
    return execution->state == STATE_PREEMPTED || execution->reason == REASON_LIMIT ||
           (execution->cause != PAIN_NONE && execution->cause != PAIN_STAGES);
}

/* The seconds of this attempt whose work survives it. */
static int64_t seconds_kept(const struct engine *engine, const struct execution *execution)
{
    const struct workload_job *job = &engine->workload->jobs.items[execution->job];
    int64_t progress_s = max64(engine->now - execution->start - execution->restart_s, 0);

    if (!was_interrupted(execution))
        return progress_s;

    int64_t own_s = workload_extras(engine->workload, job).checkpoint_s;
    int64_t interval_s =
        own_s == TIME_NONE ? engine->site->conditions.checkpoint.interval_s : own_s;
    bool never_worked = execution->cause == PAIN_MISSING_CODE || execution->cause == PAIN_GHOST;

    return interval_s > 0 && !never_worked ? round_down(progress_s, interval_s) : 0;
}

static void count_costs(struct engine *engine, const struct execution *execution, int64_t lost_s)
{
    struct totals totals = allocation_totals(execution->allocation);
    int64_t elapsed_s = engine->now - execution->start;

    if (execution->cause != PAIN_NONE && execution->cause != PAIN_STAGES) {
        engine_count_hit(engine, execution->cause, execution->job);
        engine->costs[execution->cause].times += execution->cause == PAIN_MISSING_CODE;
        cost_add(&engine->costs[execution->cause], totals, lost_s);
    } else if (engine_has(engine, PAIN_STAGES)) {
        habits_count_stage(engine, execution, lost_s);
    }
    if (elapsed_s > execution->work_s) {
        engine->costs[PAIN_IDLE].times++;
        engine_count_hit(engine, PAIN_IDLE, execution->job);
        cost_add(&engine->costs[PAIN_IDLE], totals, elapsed_s - execution->work_s);
    }
    if (engine->habits)
        habits_count_padding(engine, execution->job, elapsed_s);
}

/* For an attempt that its owner does not submit again. */
static void count_if_given_up(struct engine *engine, const struct execution *execution)
{
    const struct workload_job *job = &engine->workload->jobs.items[execution->job];

    if (execution->cause == PAIN_NONE ||
        (execution->state == STATE_NODE_FAIL && job->flags & JOB_REQUEUES))
        return;

    struct cost *cost = &engine->costs[execution->cause];
    double work = job->flags & JOB_RUN_UNKNOWN ? (double)engine->binding.typical_run_s
                                               : binding_work(&engine->binding, job);
    double left_s = fmax(work - engine->saved_work[execution->job], 0) / execution->speed;

    cost->jobs_given_up++;
    cost->undone_gpu_hours +=
        (double)allocation_totals(execution->allocation).gpus * left_s / HOUR_S;
}

static void note_progress(struct engine *engine, bool has_progressed)
{
    if (has_progressed) {
        engine->setbacks = 0;
    } else if (engine->last_setback != engine->now) {
        engine->last_setback = engine->now;
        engine->setbacks++;
    }
}

/* When the job's owner submits it again, or TIME_NONE. */
static sched_time resubmission_time(struct engine *engine, const struct execution *execution)
{
    const struct conditions *conditions = &engine->site->conditions;

    if (execution->cause == PAIN_STAGES)
        return engine->now;
    if (execution->state != STATE_FAILED || execution->cause == PAIN_NONE ||
        engine->retries[execution->job] >= conditions->pains.retry.tries)
        return TIME_NONE;
    engine->retries[execution->job]++;
    return engine->now + min64(conditions->pains.retry.after_s, TIME_MAX);
}

/* Returns whether the allocation stays held for now. */
static bool linger_after_cancel(struct engine *engine, const struct execution *execution)
{
    const struct lingering *ghost = &engine->site->conditions.pains.ghost;
    const struct lingering *stuck = &engine->site->conditions.pains.stuck;

    if (engine_befalls(engine, PAIN_GHOST, execution->job, ghost->share))
        outages_haunt(engine, execution->allocation, min64(ghost->length_s, TIME_MAX));
    if (!engine_befalls(engine, PAIN_STUCK, execution->job, stuck->share))
        return false;

    int64_t length_s = min64(stuck->length_s, TIME_MAX);

    engine->costs[PAIN_STUCK].times++;
    engine_count_hit(engine, PAIN_STUCK, execution->job);
    cost_add(&engine->costs[PAIN_STUCK], allocation_totals(execution->allocation), length_s);
    happenings_add(&engine->happenings, engine->now + length_s, HAPPENS_RELEASE, execution->job);
    return true;
}

void execution_end(struct engine *engine, struct execution *execution)
{
    int64_t kept_s = seconds_kept(engine, execution);
    int64_t lost_s = engine->now - execution->start - kept_s;
    sched_time again_at = resubmission_time(engine, execution);
    struct event ended = {.kind = EVENT_ENDED,
                          .job = execution->job,
                          .attempt = execution->attempt,
                          .ended = {execution->state, again_at != TIME_NONE, again_at}};

    execution->has_ended = true;
    if (kept_s > 0 && (was_interrupted(execution) || execution->cause == PAIN_STAGES))
        engine->saved_work[execution->job] += (double)kept_s * execution->speed;
    recorder_attempt(&engine->recorder, execution->job)->lost_s =
        (uint32_t)min64(lost_s, UINT32_MAX);
    recorder_close(&engine->recorder, execution->job, engine->now, execution->state,
                   execution->reason);
    note_progress(engine, kept_s > 0 || !was_interrupted(execution));
    if (engine->pains) {
        count_costs(engine, execution, lost_s);
        if (again_at == TIME_NONE)
            count_if_given_up(engine, execution);
    }
    if (engine->habits)
        habits_leave_lane(engine, execution->job);
    engine_tell(engine, &ended);
    if (execution->state != STATE_CANCELLED || !linger_after_cancel(engine, execution))
        execution_release(engine, execution);
}

void execution_release(struct engine *engine, struct execution *execution)
{
    engine_tell(engine, &(struct event){.kind = EVENT_RELEASED,
                                        .job = execution->job,
                                        .attempt = execution->attempt});
    ARRAY_PUSH(engine->spare_executions, engine->execution_of[execution->job] - 1);
    engine->execution_of[execution->job] = 0;
    engine->running_count--;
    execution->job = JOB_NONE;
}
