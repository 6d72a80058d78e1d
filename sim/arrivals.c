#include "sim/arrivals.h"

#include "sim/habits.h"

static inline void open_attempt(struct engine *engine, job_id id, uint32_t number,
                                const struct request *request)
{
    const struct ask *ask = workload_ask(engine->workload, &engine->workload->jobs.items[id]);

    recorder_open(&engine->recorder, id, number, engine->now,
                  recorder_asked(&engine->recorder, request, ask));
    if (engine->habits)
        habits_join_lane(engine, id);
}

void arrival_close(struct engine *engine, job_id id, enum job_state state, enum reason reason)
{
    if (engine->habits && recorder_attempt(&engine->recorder, id)->state == STATE_PENDING)
        habits_leave_lane(engine, id);
    recorder_close(&engine->recorder, id, engine->now, state, reason);
}

/* After a warm-up, the core does not know the jobs that were over before the window. */
static void drop_past_dependencies(struct engine *engine, struct job_spec *spec)
{
    engine->dependencies.count = 0;
    for (uint32_t i = 0; i < spec->dependency_count; i++) {
        if (engine->is_submitted[spec->dependencies[i].job])
            ARRAY_PUSH(engine->dependencies, spec->dependencies[i]);
    }
    spec->dependencies = engine->dependencies.items;
    spec->dependency_count = (uint32_t)engine->dependencies.count;
}

static void add_extras(struct engine *engine, job_id id, struct job_spec *spec)
{
    const struct workload *workload = engine->workload;
    const struct job_extras *extras = &workload->extras.items[workload->jobs.items[id].extras];

    spec->nice = extras->nice;
    spec->begin = max64(extras->begin, 0);
    spec->array = spec->number;
    spec->throttle = extras->throttle;
    spec->dependency_count = extras->dependency_count;
    if (extras->dependency_count)
        spec->dependencies = &workload->dependencies.items[extras->first_dependency];
    if (engine->is_submitted)
        drop_past_dependencies(engine, spec);
    if (extras->cancel_at != TIME_NONE)
        happenings_add(&engine->happenings, max64(extras->cancel_at, engine->now), HAPPENS_CANCEL,
                       id);
    if (extras->unhold_at != TIME_NONE && spec->held && !spec->reserves)
        happenings_add(&engine->happenings, max64(extras->unhold_at, engine->now), HAPPENS_UNHOLD,
                       id);
}

/* These three are inline for the sake of arrival_submit, which every job goes through. */
inline void arrival_bare_spec(struct engine *engine, const struct workload_job *job,
                              struct job_spec *spec)
{
    uint32_t association = binding_association(&engine->binding, job);

    *spec = (struct job_spec){
        .request = binding_request(&engine->binding, job),
        .number = job->number,
        .association = association,
        .qos = binding_qos(&engine->binding, job, association),
        .besteffort = job->flags & JOB_BESTEFFORT,
        .interactive = job->flags & JOB_INTERACTIVE,
        .requeues = job->flags & JOB_REQUEUES,
        .held = job->flags & JOB_HELD,
        .reserves = job->flags & JOB_RESERVES,
    };
}

inline void arrival_spec(struct engine *engine, job_id id, struct job_spec *spec)
{
    const struct workload_job *job = &engine->workload->jobs.items[id];

    arrival_bare_spec(engine, job, spec);
    if (job->extras != ID_NONE)
        add_extras(engine, id, spec);
    if (spec->reserves && !spec->begin)
        spec->begin = engine->now;
    /* What came before the window was asked for as the history has it. */
    if (engine->habits && !(engine->is_submitted && job->submit < engine->window.from))
        habits_apply(engine, id, spec);
}

inline void arrival_submit_spec(struct engine *engine, job_id id, uint32_t number,
                                struct job_spec *spec)
{
    open_attempt(engine, id, number, spec->request);
    if (!spec->held && !spec->dependency_count && !spec->throttle && spec->begin <= engine->now)
        recorder_attempt(&engine->recorder, id)->eligible = engine->now;
    if (engine->is_submitted)
        engine->is_submitted[id] = true;
    engine->setbacks = 0;
    engine_tell(engine, &(struct event){.kind = EVENT_SUBMIT, .job = id, .submit = spec});
}

void arrival_submit(struct engine *engine, job_id id)
{
    struct job_spec spec;

    arrival_spec(engine, id, &spec);
    arrival_submit_spec(engine, id, 1, &spec);
}

void arrival_requeue(struct engine *engine, job_id id)
{
    const struct workload_job *job = &engine->workload->jobs.items[id];
    sched_time cancel_at = workload_extras(engine->workload, job).cancel_at;

    open_attempt(engine, id, recorder_attempt(&engine->recorder, id)->number + 1,
                 binding_request(&engine->binding, job));
    /* The cancel came between the job's release and this decision. */
    if (cancel_at != TIME_NONE && cancel_at <= engine->now)
        arrival_close(engine, id, STATE_CANCELLED, REASON_CANCELLED);
}

void arrival_unhold(struct engine *engine, job_id id)
{
    uint32_t limit;

    if (sched_reason(engine->sched, id, &limit) == REASON_HELD)
        engine_tell(engine, &(struct event){.kind = EVENT_UNHOLD, .job = id});
}
