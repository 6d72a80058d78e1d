#include "sim/retelling.h"

#include "base/sort.h"
#include "policies/rivals.h"
#include "sim/binding.h"
#include "sim/metrics.h"
#include "sim/seating.h"

/* In their order within an instant. */
enum step_kind {
    STEP_END,
    STEP_OUTAGE, /* Begins or ends. */
    STEP_SUBMIT,
    STEP_QUEUE,
    STEP_START,
    STEP_LEAVE, /* Without ever holding anything. */
};

struct step {
    sched_time at;
    enum step_kind kind;
    uint32_t subject; /* An attempt, or one of the site's outages. */
};

/* Where an attempt ran. */
struct seat {
    uint32_t allocation;  /* In `allocations`; ID_NONE if it held nothing. */
    uint32_t alternative; /* ID_NONE where the site cannot give what it asked for. */
};

struct retelling {
    struct site site; /* A shallow copy, with limits and partitions of its own. */
    const struct workload *workload;
    const struct history *history;
    struct binding binding;
    /* For an attempt that ran although the core refuses it. That one gets the id of its index plus
     * the number of attempts.
     */
    const struct request *anything;
    struct seat *seats;
    struct intern allocations;
    ARRAY(struct step) steps;
    struct sched *sched;
    sched_time now;
    bool is_stalled;
    size_t moved;
    size_t unseated;
    size_t refused;
};

/* What was really accepted must not be turned away at the door. Limits that hold stay. */
static struct site welcoming_copy(const struct site *site)
{
    struct site copy = *site;

    memset(&copy.limits, 0, sizeof copy.limits);
    memset(&copy.partitions, 0, sizeof copy.partitions);
    ARRAY_EACH (limit, site->limits) {
        ARRAY_PUSH(copy.limits, *limit);
        if (limit->mode == LIMIT_REJECT && limit->per != PER_JOB)
            ARRAY_LAST(copy.limits).mode = LIMIT_ADVISE;
    }
    ARRAY_EACH (partition, site->partitions) {
        ARRAY_PUSH(copy.partitions, *partition);
        ARRAY_LAST(copy.partitions).max_limit_s = TIME_NEVER;
    }
    return copy;
}

static const struct request *request_anything(const struct site *site, struct request_pool *pool)
{
    struct candidate *candidates = xcalloc(site->nodes.count, sizeof *candidates);
    struct alternative alternative = {
        .shape = {.units = 1, .node_units = 1, .min_nodes = 1, .max_nodes = 1},
        .limit_s = TIME_NEVER,
        .gpu_type = ID_NONE,
        .candidate_count = (uint32_t)site->nodes.count,
        .candidates = candidates,
    };

    for (uint32_t node = 0; node < site->nodes.count; node++)
        candidates[node] =
            (struct candidate){.node = node, .gpus = node_gpus(&site->nodes.items[node], ID_NONE)};

    const struct request *request =
        request_intern(pool, &(struct request){.partition = site_default_partition(site),
                                               .alternative_count = 1,
                                               .alternatives = &alternative});

    free(candidates);
    return request;
}

static const struct attempt *attempt_at(const struct retelling *retelling, uint32_t index)
{
    return &retelling->history->attempts.items[index];
}

static const struct workload_job *job_at(const struct retelling *retelling, uint32_t index)
{
    return &retelling->workload->jobs.items[attempt_at(retelling, index)->job];
}

static sched_time end_of(const struct history *history, const struct attempt *attempt)
{
    return attempt->start + attempt_run_s(history, attempt);
}

static void seat(struct retelling *retelling, struct seating *seating, uint32_t index)
{
    const struct attempt *attempt = attempt_at(retelling, index);
    const struct request *request = binding_request(&retelling->binding, job_at(retelling, index));
    uint32_t alternative = seating_alternative(seating, attempt, request);
    bool has_moved;
    struct allocation found =
        seating_place(seating, attempt, end_of(retelling->history, attempt),
                      alternative == ID_NONE ? retelling->anything->alternatives
                                             : &request->alternatives[alternative],
                      &has_moved);

    retelling->moved += has_moved;
    retelling->unseated += found.count == 0;
    if (found.count > 0)
        retelling->seats[index] = (struct seat){
            intern_add(&retelling->allocations, found.slices, found.count * sizeof *found.slices),
            alternative};
}

static void seat_all(struct retelling *retelling)
{
    const struct history *history = retelling->history;
    seating_turns turns = seating_order(history);
    struct seating seating;

    for (uint32_t index = 0; index < history->attempts.count; index++)
        retelling->seats[index] = (struct seat){ID_NONE, ID_NONE};
    seating_init(&seating, &retelling->site, history, TIME_NEVER);
    ARRAY_EACH (turn, turns)
        seat(retelling, &seating, (uint32_t)(turn->attempt - history->attempts.items));
    seating_clear(&seating);
    free(turns.items);
}

static void add_step(struct retelling *retelling, sched_time at, enum step_kind kind,
                     uint32_t subject)
{
    ARRAY_PUSH(retelling->steps, (struct step){max64(at, 0), kind, subject});
}

static void add_attempt(struct retelling *retelling, uint32_t index)
{
    const struct attempt *attempt = attempt_at(retelling, index);
    const struct workload_job *job = job_at(retelling, index);
    struct time_range waited = attempt_waited(retelling->history, attempt);
    bool has_started = attempt->start != TIME_NONE;
    bool has_queued = has_started || waited.until > waited.from;
    sched_time submit = retelling->site.settings.requeue.keeps_place || attempt->submit == TIME_NONE
                            ? job->submit
                            : attempt->submit;

    if (!has_started && attempt->state == STATE_REJECTED)
        return;
    add_step(retelling, has_queued ? min64(submit, waited.from) : submit, STEP_SUBMIT, index);
    if (has_queued && !(job->flags & JOB_RESERVES))
        add_step(retelling, waited.from, STEP_QUEUE, index);
    if (retelling->seats[index].allocation != ID_NONE) {
        add_step(retelling, attempt->start, STEP_START, index);
        add_step(retelling, end_of(retelling->history, attempt), STEP_END, index);
    } else if (has_started || attempt->end != TIME_NONE) {
        add_step(retelling, has_started ? attempt->start : max64(attempt->end, submit), STEP_LEAVE,
                 index);
    }
}

static int compare_in_instant(const void *left, const void *right)
{
    const struct step *a = left;
    const struct step *b = right;

    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->subject, b->subject);
}

/* Outages count only from the first job to the history's end. */
static void list_steps(struct retelling *retelling)
{
    sched_time first = retelling->workload->jobs.items[0].submit;

    for (uint32_t index = 0; index < retelling->history->attempts.count; index++)
        add_attempt(retelling, index);
    for (uint32_t index = 0; index < retelling->site.conditions.outages.count; index++) {
        const struct outage *outage = &retelling->site.conditions.outages.items[index];

        if (outage->until <= first || outage->from >= retelling->history->end)
            continue;
        add_step(retelling, max64(outage->from, first), STEP_OUTAGE, index);
        if (outage->until < retelling->history->end)
            add_step(retelling, outage->until, STEP_OUTAGE, index);
    }
    sort_by_key_then(retelling->steps.items, retelling->steps.count, sizeof(struct step),
                     compare_in_instant);
}

static void tell(struct retelling *retelling, struct event event)
{
    struct error err;

    event.at = retelling->now;
    event.attempt = 1;
    INVARIANT(sched_apply(retelling->sched, &event, &err));
}

static bool is_waiting(const struct retelling *retelling, job_id id)
{
    uint32_t limit;

    return sched_eligible(retelling->sched, id) != TIME_NONE ||
           sched_reason(retelling->sched, id, &limit) != REASON_NONE;
}

static struct allocation allocation_at(const struct retelling *retelling, uint32_t index)
{
    uint32_t id = retelling->seats[index].allocation;

    if (id == ID_NONE)
        return (struct allocation){0};
    return (struct allocation){intern_bytes(&retelling->allocations, id),
                               retelling->allocations.entries.items[id].size /
                                   sizeof(struct slice)};
}

/* It is held until it really joined the queue, in place of whatever kept it back. */
static void submit(struct retelling *retelling, uint32_t index, job_id id,
                   const struct request *request)
{
    const struct workload_job *job = job_at(retelling, index);
    uint32_t association = binding_association(&retelling->binding, job);
    struct job_spec spec = {
        .request = request,
        .number = job->number,
        .association = association,
        .qos = binding_qos(&retelling->binding, job, association),
        .nice = workload_extras(retelling->workload, job).nice,
        .besteffort = job->flags & JOB_BESTEFFORT || attempt_at(retelling, index)->besteffort,
        .interactive = job->flags & JOB_INTERACTIVE,
        .held = true,
    };

    tell(retelling, (struct event){.kind = EVENT_SUBMIT, .job = id, .submit = &spec});
}

/* An advance reservation keeps others off the GPUs on which it is going to run. */
static void book(struct retelling *retelling, uint32_t index)
{
    const struct attempt *attempt = attempt_at(retelling, index);
    struct allocation allocation = allocation_at(retelling, index);

    for (size_t i = 0; i < allocation.count; i++) {
        if (allocation.slices[i].gpus)
            tell(retelling, (struct event){.kind = EVENT_RESERVE,
                                           .reserve = {allocation.slices[i].node,
                                                       allocation.slices[i].gpus,
                                                       {attempt->start,
                                                        end_of(retelling->history, attempt)}}});
    }
}

static job_id stand_in(const struct retelling *retelling, uint32_t index)
{
    return (job_id)retelling->history->attempts.count + index;
}

static void start(struct retelling *retelling, uint32_t index)
{
    struct seat *seat = &retelling->seats[index];
    job_id id = index;

    if (seat->alternative == ID_NONE || !is_waiting(retelling, id)) {
        tell(retelling, (struct event){.kind = EVENT_CANCEL, .job = id});
        seat->alternative = ID_NONE;
        id = stand_in(retelling, index);
        submit(retelling, index, id, retelling->anything);
        retelling->unseated += !is_waiting(retelling, id);
    }
    tell(retelling, (struct event){.kind = EVENT_STARTED,
                                   .job = id,
                                   .started = {retelling->now, id == index ? seat->alternative : 0,
                                               allocation_at(retelling, index)}});
}

static void tell_state(struct retelling *retelling, const struct outage *outage,
                       enum node_state state)
{
    if (outage->kind == OUTAGE_DOWN || outage->kind == OUTAGE_DRAIN)
        tell(retelling,
             (struct event){.kind = EVENT_NODE, .node = {outage->node, outage->gpus, state}});
}

/* Outages may overlap, so those that last are told again. */
static void change_service(struct retelling *retelling, const struct outage *changed)
{
    tell_state(retelling, changed, NODE_UP);
    retelling->is_stalled = false;
    ARRAY_EACH (outage, retelling->site.conditions.outages) {
        if (retelling->now < outage->from || outage->until <= retelling->now)
            continue;
        retelling->is_stalled |= outage->kind == OUTAGE_STALL;
        if (outage->node == changed->node)
            tell_state(retelling, outage, NODE_DRAINED);
    }
}

static void take_step(struct retelling *retelling, const struct step *step)
{
    uint32_t index = step->subject;

    retelling->now = step->at;
    switch (step->kind) {
    case STEP_END:
        tell(retelling, (struct event){.kind = EVENT_RELEASED,
                                       .job = retelling->seats[index].alternative == ID_NONE
                                                  ? stand_in(retelling, index)
                                                  : index});
        break;
    case STEP_OUTAGE:
        change_service(retelling, &retelling->site.conditions.outages.items[index]);
        break;
    case STEP_SUBMIT:
        submit(retelling, index, index,
               binding_request(&retelling->binding, job_at(retelling, index)));
        retelling->refused += !is_waiting(retelling, index);
        if (job_at(retelling, index)->flags & JOB_RESERVES)
            book(retelling, index);
        break;
    case STEP_QUEUE:
        if (is_waiting(retelling, index))
            tell(retelling, (struct event){.kind = EVENT_UNHOLD, .job = index});
        break;
    case STEP_START:
        start(retelling, index);
        break;
    case STEP_LEAVE:
        tell(retelling, (struct event){.kind = EVENT_CANCEL, .job = index});
        break;
    }
}

static void show(struct retelling *retelling, struct time_range during,
                 const struct watcher *watcher)
{
    if (during.until <= during.from)
        return;
    sched_catch_up(retelling->sched, during.from);
    watcher->see(watcher->context, &(struct moment){.sched = retelling->sched,
                                                    .during = during,
                                                    .is_stalled = retelling->is_stalled,
                                                    .recorded = retelling->history});
}

static void tell_all(struct retelling *retelling, struct window window,
                     const struct watcher *watcher)
{
    sched_time end = min64(retelling->history->end, window_end(window));

    ARRAY_EACH (outage, retelling->site.conditions.outages) {
        if (outage->kind == OUTAGE_MAINTENANCE)
            tell(retelling,
                 (struct event){
                     .kind = EVENT_RESERVE,
                     .reserve = {outage->node, outage->gpus, {outage->from, outage->until}}});
    }
    for (size_t i = 0; i < retelling->steps.count && retelling->steps.items[i].at < end; i++) {
        const struct step *step = &retelling->steps.items[i];
        sched_time next = i + 1 < retelling->steps.count ? min64(step[1].at, end) : end;

        take_step(retelling, step);
        show(retelling, (struct time_range){max64(step->at, window.from), next}, watcher);
    }
}

static void report(const struct retelling *retelling, struct notes *notes)
{
    if (retelling->refused)
        notes_add(notes,
                  "recorded attempts that the site would refuse: %zu; what they held counts, but "
                  "their waits are not explained",
                  retelling->refused);
    if (retelling->moved)
        notes_add(notes,
                  "recorded attempts whose nodes the site lacks or has no room on: %zu; they are "
                  "taken to have run on others",
                  retelling->moved);
    if (retelling->unseated)
        notes_add(notes,
                  "recorded attempts that do not fit the site: %zu; what they held counts as idle, "
                  "so check that this is the trace's site",
                  retelling->unseated);
}

void retell(const struct site *site, const struct workload *workload, struct window window,
            const struct watcher *watcher, struct notes *notes)
{
    if (workload->recorded.attempts.count == 0)
        return;

    struct retelling retelling = {
        .site = welcoming_copy(site),
        .workload = workload,
        .history = &workload->recorded,
        .seats = xcalloc(workload->recorded.attempts.count, sizeof *retelling.seats),
    };

    binding_init(&retelling.binding, site, workload, notes);
    retelling.anything = request_anything(site, retelling.binding.pool);
    retelling.sched = sched_create(&retelling.site, 0);
    seat_all(&retelling);
    list_steps(&retelling);
    tell_all(&retelling, window, watcher);
    report(&retelling, notes);

    sched_destroy(retelling.sched);
    binding_clear(&retelling.binding);
    free(retelling.steps.items);
    intern_clear(&retelling.allocations);
    free(retelling.seats);
    free(retelling.site.limits.items);
    free(retelling.site.partitions.items);
}
