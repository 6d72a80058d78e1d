#include "sim/warmup.h"

#include "sim/arrivals.h"
#include "sim/execution.h"
#include "sim/metrics.h"
#include "sim/seating.h"

/* A recorded attempt that the core is told of. */
struct fact {
    const struct attempt *attempt;
    bool is_over; /* By the window's start. Such a one has an id of its own, beyond the jobs'. */
    uint32_t alternative;
    struct allocation allocation; /* Empty for one that waits. */
    int64_t done_s;               /* Of the job's work, what its earlier attempts left done. */
};

/* In their order within an instant. */
enum step_kind {
    STEP_END,
    STEP_SUBMIT,
    STEP_UNHOLD,
    STEP_START,
};

struct step {
    sched_time at;
    enum step_kind kind;
    uint32_t fact;
};

struct warmup {
    struct engine *engine;
    sched_time from;
    ARRAY(struct fact) facts; /* By job. */
    ARRAY(struct step) steps;
    size_t moved;
    size_t unseated_over;
    size_t unseated_running;
};

static bool began_before(const struct attempt *attempt, sched_time instant)
{
    return attempt->start != TIME_NONE && attempt->start < instant;
}

static const struct workload_job *job_of(const struct warmup *warmup, const struct fact *fact)
{
    return &warmup->engine->workload->jobs.items[fact->attempt->job];
}

/* Lists the attempts that ran before the window, and of each job the one that was not over then. */
static void list_facts(struct warmup *warmup)
{
    const struct engine *engine = warmup->engine;
    bool checkpoints = engine->site->conditions.checkpoint.interval_s > 0;
    job_id live = JOB_NONE;
    int64_t done_s = 0;

    ARRAY_EACH (attempt, engine->workload->recorded.attempts) {
        if (attempt->job >= engine->arrived)
            break;
        if (attempt->job == live)
            continue;
        if (attempt->number == 1)
            done_s = 0;
        if (!attempt_is_over_by(attempt, warmup->from)) {
            live = attempt->job;
            ARRAY_PUSH(warmup->facts, (struct fact){attempt, .done_s = done_s});
        } else if (attempt->start != TIME_NONE && attempt->start < attempt->end) {
            done_s += attempt->end - attempt->start - (checkpoints ? 0 : attempt->lost_s);
            ARRAY_PUSH(warmup->facts, (struct fact){attempt, .is_over = true});
        }
    }
}

static sched_time seat_end(const struct fact *fact)
{
    return fact->is_over ? fact->attempt->end : TIME_NEVER;
}

/* The latest end first. Of equal ones the narrow go first, since they have no choice of nodes. */
static int compare_seats(const void *left, const void *right, void *history)
{
    const struct fact *a = *(struct fact *const *)left;
    const struct fact *b = *(struct fact *const *)right;
    int order = COMPARE(seat_end(b), seat_end(a));

    if (!order)
        order = COMPARE(history_holding(history, a->attempt)->node_count,
                        history_holding(history, b->attempt)->node_count);
    return order ? order : COMPARE(a, b);
}

static void seat(struct warmup *warmup, struct seating *seating, struct fact *fact)
{
    struct engine *engine = warmup->engine;
    const struct request *request = binding_request(&engine->binding, job_of(warmup, fact));
    struct allocation found = {0};
    bool has_moved = false;

    fact->alternative = seating_alternative(seating, fact->attempt, request);
    if (fact->alternative != ID_NONE)
        found = seating_place(seating, fact->attempt, seat_end(fact),
                              &request->alternatives[fact->alternative], &has_moved);
    if (found.count == 0) {
        warmup->unseated_over += fact->is_over;
        warmup->unseated_running += !fact->is_over;
        return;
    }

    uint32_t id = intern_add(&engine->seats, found.slices, found.count * sizeof *found.slices);

    fact->allocation = (struct allocation){intern_bytes(&engine->seats, id), found.count};
    warmup->moved += has_moved && !fact->is_over;
}

static void seat_facts(struct warmup *warmup)
{
    const struct history *recorded = &warmup->engine->workload->recorded;
    ARRAY(struct fact *) order = {0};
    struct seating seating;

    ARRAY_EACH (fact, warmup->facts) {
        if (began_before(fact->attempt, warmup->from))
            ARRAY_PUSH(order, fact);
    }
    if (order.count)
        qsort_r((void *)order.items, order.count, sizeof *order.items, compare_seats,
                (void *)recorded);
    seating_init(&seating, warmup->engine->site, recorded, warmup->from);
    ARRAY_EACH (fact, order)
        seat(warmup, &seating, *fact);
    seating_clear(&seating);
    free((void *)order.items);
}

/* When a fact that is not over joined the queue, or TIME_NONE if that was not before the window. */
static sched_time joined_at(const struct warmup *warmup, const struct fact *fact)
{
    const struct attempt *attempt = fact->attempt;

    if (began_before(attempt, warmup->from))
        return min64(attempt_ready(attempt), attempt->start);
    if (job_of(warmup, fact)->flags & JOB_RESERVES || attempt->eligible >= warmup->from)
        return TIME_NONE;
    return attempt->eligible;
}

static void add_step(struct warmup *warmup, sched_time at, enum step_kind kind,
                     const struct fact *fact)
{
    ARRAY_PUSH(warmup->steps, (struct step){at, kind, (uint32_t)(fact - warmup->facts.items)});
}

static void add_steps(struct warmup *warmup, const struct fact *fact)
{
    const struct attempt *attempt = fact->attempt;

    if (fact->allocation.count)
        add_step(warmup, attempt->start, STEP_START, fact);
    if (fact->is_over) {
        if (fact->allocation.count)
            add_step(warmup, attempt->end, STEP_END, fact);
        return;
    }

    sched_time joined = joined_at(warmup, fact);
    sched_time submit = warmup->engine->site->settings.requeue.keeps_place
                            ? job_of(warmup, fact)->submit
                            : attempt->submit;

    add_step(warmup, min64(submit, joined == TIME_NONE ? warmup->from : joined), STEP_SUBMIT, fact);
    if (joined != TIME_NONE)
        add_step(warmup, joined, STEP_UNHOLD, fact);
}

static int compare_steps(const void *left, const void *right)
{
    const struct step *a = left;
    const struct step *b = right;

    if (a->at != b->at)
        return COMPARE(a->at, b->at);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->fact, b->fact);
}

static job_id core_id(const struct warmup *warmup, const struct fact *fact)
{
    return fact->is_over
               ? (job_id)warmup->engine->workload->jobs.count + (job_id)(fact - warmup->facts.items)
               : fact->attempt->job;
}

/* A job that really joined the queue is held until then, in place of whatever kept it back, because
 * other gates open only when the core decides.
 */
static void submit_live(struct warmup *warmup, const struct fact *fact)
{
    struct engine *engine = warmup->engine;
    const struct attempt *recorded = fact->attempt;
    struct job_spec spec;

    arrival_spec(engine, recorded->job, &spec);
    if (joined_at(warmup, fact) != TIME_NONE) {
        spec.held = true;
        spec.reserves = false;
        spec.begin = 0;
        spec.dependency_count = 0;
    } else if (recorded->number > 1) {
        spec.begin = attempt_ready(recorded);
    }
    engine->saved_work[recorded->job] =
        (double)fact->done_s * binding_recorded_speed(&engine->binding, job_of(warmup, fact));
    arrival_submit_spec(engine, recorded->job, recorded->number, &spec);
    recorder_attempt(&engine->recorder, recorded->job)->submit = recorded->submit;
}

static void start(struct warmup *warmup, const struct fact *fact)
{
    struct engine *engine = warmup->engine;
    job_id id = core_id(warmup, fact);

    if (fact->is_over) {
        struct job_spec spec;

        arrival_bare_spec(engine, job_of(warmup, fact), &spec);
        spec.held = true;
        spec.reserves = spec.requeues = false;
        engine_tell(engine, &(struct event){.kind = EVENT_SUBMIT, .job = id, .submit = &spec});
    }
    engine_tell(engine,
                &(struct event){.kind = EVENT_STARTED,
                                .job = id,
                                .attempt = 1,
                                .started = {engine->now, fact->alternative, fact->allocation}});
}

static void take_step(struct warmup *warmup, const struct step *step)
{
    struct engine *engine = warmup->engine;
    const struct fact *fact = &warmup->facts.items[step->fact];
    job_id id = core_id(warmup, fact);

    engine->now = step->at;
    switch (step->kind) {
    case STEP_END:
        engine_tell(engine, &(struct event){.kind = EVENT_RELEASED, .job = id, .attempt = 1});
        break;
    case STEP_SUBMIT:
        submit_live(warmup, fact);
        break;
    case STEP_UNHOLD:
        recorder_attempt(&engine->recorder, id)->eligible = step->at;
        arrival_unhold(engine, id);
        break;
    case STEP_START:
        start(warmup, fact);
        break;
    }
}

/* What really ran must not be refused, so the past is told on the site without its limits. */
static void tell_past(struct warmup *warmup)
{
    struct engine *engine = warmup->engine;
    struct site lenient = *engine->site;

    lenient.limits.count = 0;
    lenient.partitions.items =
        xmemdup(lenient.partitions.items, lenient.partitions.count * sizeof(struct partition));
    ARRAY_EACH (partition, lenient.partitions)
        partition->max_limit_s = TIME_NEVER;

    ARRAY_EACH (fact, warmup->facts)
        add_steps(warmup, fact);
    ARRAY_SORT(warmup->steps, compare_steps);
    engine->now = warmup->steps.count ? warmup->steps.items[0].at : warmup->from;
    engine_tell(engine, &(struct event){.kind = EVENT_CONFIGURE, .configure = &lenient});
    ARRAY_EACH (step, warmup->steps)
        take_step(warmup, step);
    engine->now = warmup->from;
    engine_tell(engine, &(struct event){.kind = EVENT_CONFIGURE, .configure = engine->site});
    free(lenient.partitions.items);
}

static void resume(struct warmup *warmup, const struct fact *fact)
{
    struct engine *engine = warmup->engine;
    const struct request *request = binding_request(&engine->binding, job_of(warmup, fact));
    struct decision start = {.kind = DECISION_START,
                             .job = fact->attempt->job,
                             .attempt = 1,
                             .limit_s = request->alternatives[fact->alternative].limit_s,
                             .besteffort = fact->attempt->besteffort,
                             .eligible = joined_at(warmup, fact),
                             .allocation = fact->allocation};

    execution_adopt(engine, &start, fact->attempt);
}

/* The core judges a request when it is changed, and so tells whether the limits let this one in. */
static void judge_waiting(struct warmup *warmup, const struct fact *fact)
{
    struct engine *engine = warmup->engine;
    const struct workload_job *job = job_of(warmup, fact);
    struct event change = {.kind = EVENT_MODIFY,
                           .at = engine->now,
                           .job = fact->attempt->job,
                           .modify = {.request = binding_request(&engine->binding, job),
                                      .nice = workload_extras(engine->workload, job).nice}};
    struct error why;
    uint32_t limit;

    if (job->flags & JOB_RESERVES ||
        sched_reason(engine->sched, change.job, &limit) == REASON_NONE ||
        sched_apply(engine->sched, &change, &why))
        return;
    engine_tell(engine, &(struct event){.kind = EVENT_CANCEL, .job = change.job});
    arrival_close(engine, change.job, STATE_REJECTED, REASON_LIMIT);
    engine->carried_rejections++;
}

static void report(const struct warmup *warmup, struct notes *notes)
{
    if (warmup->unseated_over)
        notes_add(notes,
                  "attempts before --from that do not fit the site: %zu; their usage is left out",
                  warmup->unseated_over);
    if (warmup->unseated_running)
        notes_add(notes, "jobs running at --from that do not fit the site: %zu; they queue again",
                  warmup->unseated_running);
    if (warmup->moved)
        notes_add(notes,
                  "jobs running at --from whose nodes the site lacks or has no room on: %zu; they "
                  "run on others",
                  warmup->moved);
}

void warm_up(struct engine *engine, struct notes *notes)
{
    const struct workload *workload = engine->workload;
    struct warmup warmup = {.engine = engine, .from = engine->window.from};

    while (engine->arrived < workload->jobs.count &&
           workload->jobs.items[engine->arrived].submit < warmup.from)
        engine->arrived++;
    engine->is_submitted = xcalloc(workload->jobs.count, sizeof *engine->is_submitted);
    list_facts(&warmup);
    seat_facts(&warmup);
    tell_past(&warmup);
    ARRAY_EACH (fact, warmup.facts) {
        if (!fact->is_over && fact->allocation.count)
            resume(&warmup, fact);
        else if (!fact->is_over)
            judge_waiting(&warmup, fact);
    }
    engine->recorder.run->history.begin = engine->recorder.run->history.end = warmup.from;
    report(&warmup, notes);
    free(warmup.facts.items);
    free(warmup.steps.items);
}
