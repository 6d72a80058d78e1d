/* A scenario's script: the submissions, and what users and admins do besides. */
#include "tests/reference/scenario.h"

#define REQUESTS_MAX 10

struct author {
    struct scenario *scenario;
    const struct site *site;
    struct dice dice;
    const struct request *requests[REQUESTS_MAX]; /* Few, so that many jobs are alike. */
    size_t request_count;
    job_id ids[SCENARIO_JOBS_MAX]; /* In the order of submission. */
    sched_time submitted[SCENARIO_JOBS_MAX];
    uint32_t besteffort_percent;
    uint32_t gate_percent;
    uint32_t variety_percent; /* That a job begins a new batch. */
    uint32_t pause_percent;   /* Before a submission. With few pauses, the queue is deep at once. */
};

/* Valid until the next one. */
static struct event *add_event(struct author *author, enum event_kind kind, sched_time at,
                               job_id job)
{
    ARRAY_PUSH(author->scenario->script, (struct event){.kind = kind, .at = at, .job = job});
    return &ARRAY_LAST(author->scenario->script);
}

static const struct request *some_request(struct author *author)
{
    return author->requests[roll(&author->dice, author->request_count)];
}

static const struct request *draw_request(struct author *author)
{
    const struct scenario *scenario = author->scenario;

    if (scenario_is_pool(scenario->seed))
        return scenario_pool_request(&author->dice, author->site, scenario->pool);
    return scenario_request(&author->dice, author->site, scenario->pool,
                            scenario_is_crowd(scenario->seed) && chance(&author->dice, 95));
}

/* Most requests that cannot run are drawn again, or there would be little to schedule. */
static void draw_requests(struct author *author)
{
    author->request_count =
        author->variety_percent == 100 || scenario_is_pool(author->scenario->seed)
            ? REQUESTS_MAX
            : (size_t)PICK(&author->dice, 1, 2, 3, 4, 6, REQUESTS_MAX);
    for (size_t i = 0; i < author->request_count; i++) {
        const struct request *request;

        do
            request = draw_request(author);
        while ((request->refusal || !alternative_fits_site(author->site, request->alternatives)) &&
               chance(&author->dice, 80));
        author->requests[i] = request;
    }
}

static struct job_spec draw_spec(struct author *author, job_id id)
{
    struct dice *dice = &author->dice;
    struct job_spec spec = {.request = some_request(author), .array = id};

    spec.association = scenario_user_association(dice, author->site);
    spec.qos = roll(dice, author->site->qos.count);
    spec.nice = chance(dice, 12) ? (int32_t)PICK(dice, -3, 1, 2, 1000) : 0;
    spec.besteffort = chance(dice, author->besteffort_percent);
    spec.interactive = chance(dice, 20);
    spec.requeues = chance(dice, 70);
    spec.throttle = chance(dice, author->gate_percent) ? 1 + roll(dice, 2) : 0;
    return spec;
}

static void add_gates(struct author *author, uint32_t position, struct job_spec *spec)
{
    struct dice *dice = &author->dice;
    job_id id = author->ids[position];
    sched_time now = author->submitted[id];

    spec->held = chance(dice, author->gate_percent / 2);
    spec->reserves = chance(dice, author->gate_percent / 2);
    if (spec->reserves || chance(dice, author->gate_percent))
        spec->begin = now - GRID_S + scenario_delay(dice, 120);
    if (position == 0 || !chance(dice, author->gate_percent))
        return;
    spec->dependency_count = 1 + roll(dice, 2);
    spec->dependencies = author->scenario->dependencies[id];
    for (uint32_t i = 0; i < spec->dependency_count; i++) {
        struct dependency *dependency = &author->scenario->dependencies[id][i];

        dependency->kind = (enum dependency_kind)roll(dice, AFTER_NOT_OK + 1);
        dependency->job = author->ids[roll(dice, position)];
    }
}

/* Jobs come in batches of like ones, which interleave. Ids are only roughly in order, so that no
 * tie can be broken by id in place of rank unnoticed.
 */
static void add_jobs(struct author *author)
{
    struct scenario *scenario = author->scenario;
    struct dice *dice = &author->dice;
    sched_time now = scenario->origin;
    struct job_spec batch = {0};
    struct job_spec kinds[SCENARIO_JOBS_MAX];

    for (uint32_t i = 0; i < scenario->job_count; i++) {
        uint32_t other = i - (uint32_t)min64(i, roll(dice, 3));

        author->ids[i] = author->ids[other];
        author->ids[other] = i;
    }
    for (uint32_t i = 0; i < scenario->job_count; i++) {
        job_id id = author->ids[i];

        if (i == 0 || chance(dice, author->variety_percent))
            batch = draw_spec(author, id);
        else if (!batch.throttle && chance(dice, 30))
            batch = kinds[roll(dice, i)];
        kinds[i] = batch;
        if (chance(dice, author->pause_percent))
            now = min64(now + scenario_delay(dice, 35), scenario->origin + SCRIPT_S / 2);
        author->submitted[id] = now;
        scenario->specs[id] = batch;
        scenario->specs[id].number = FIRST_JOB_NUMBER + id;
        add_gates(author, i, &scenario->specs[id]);
        add_event(author, EVENT_SUBMIT, now, id)->submit = &scenario->specs[id];
        if (scenario->specs[id].held)
            add_event(author, EVENT_UNHOLD, now + scenario_delay(dice, 100), id);
    }
}

/* Some of these come too early or too late, and must be refused or ignored. */
static void add_job_event(struct author *author)
{
    struct dice *dice = &author->dice;
    job_id id = roll(dice, author->scenario->job_count);
    sched_time at = max64(author->submitted[id] - 1, author->scenario->origin);
    enum event_kind kind = (enum event_kind)PICK(dice, EVENT_CANCEL, EVENT_HOLD, EVENT_MODIFY,
                                                 EVENT_MODIFY, EVENT_STARTED, EVENT_RELEASED);

    if (chance(dice, 97))
        at = author->submitted[id] + scenario_delay(dice, 80);

    struct event *event = add_event(author, kind, at, id);

    event->attempt = (uint32_t)PICK(dice, 1, 1, 1, 2);
    if (kind == EVENT_MODIFY) {
        event->modify.request = chance(dice, 50) ? some_request(author) : NULL;
        event->modify.nice = (int32_t)PICK(dice, 0, 0, -2, 3);
        event->modify.boost = PICK(dice, 0, 3, 20000);
        event->modify.boost_until = chance(dice, 20) ? TIME_NEVER : at + scenario_delay(dice, 60);
    } else if (kind == EVENT_HOLD) {
        add_event(author, EVENT_UNHOLD, at + scenario_delay(dice, 60), id);
    }
}

static void add_node_event(struct author *author)
{
    struct dice *dice = &author->dice;
    uint32_t node = roll(dice, author->site->nodes.count);
    uint64_t all_gpus = node_gpus(&author->site->nodes.items[node], ID_NONE);
    uint64_t gpus = chance(dice, 50) ? roll(dice, all_gpus + 1) : 0;
    struct time_range during = scenario_range(dice, author->scenario->origin);
    struct event *event;

    if (chance(dice, 40)) {
        event = add_event(author, EVENT_RESERVE, during.from, 0);
        event->reserve.node = node;
        event->reserve.gpus = gpus;
        event->reserve.during = scenario_range(dice, during.from - GRID_S);
        return;
    }
    event = add_event(author, EVENT_NODE, during.from, 0);
    event->node.node = node;
    event->node.gpus = gpus;
    event->node.state = chance(dice, 50) ? NODE_DOWN : NODE_DRAINED;
    event = add_event(author, EVENT_NODE, during.until, 0);
    event->node.node = node;
    event->node.gpus = gpus;
    event->node.state = NODE_UP;
}

static void add_site_events(struct author *author)
{
    struct scenario *scenario = author->scenario;
    struct dice *dice = &author->dice;
    sched_time at = scenario->origin;

    for (int64_t count = PICK(dice, 0, 0, 1, 4); count > 0; count--) {
        struct event *event = add_event(author, EVENT_USAGE, at + PICK(dice, 0, 0, 60), 0);

        event->usage.association = scenario_user_association(dice, author->site);
        event->usage.amount = PICK_REAL(dice, 0, 100, 100, 12345.6);
    }
    for (uint32_t i = 1; i < SCENARIO_SITES && chance(dice, 25); i++) {
        at += scenario_delay(dice, SCRIPT_S / 4);
        scenario->sites[i] = scenario_site(scenario->seed, i, scenario->origin);
        add_event(author, EVENT_CONFIGURE, at, 0)->configure = scenario->sites[i];
    }
}

struct scenario *scenario_create(uint64_t seed)
{
    struct scenario *scenario = xcalloc(1, sizeof *scenario);
    struct author author = {.scenario = scenario, .dice = dice_of(seed, 0)};
    struct dice *dice = &author.dice;

    scenario->seed = seed;
    /* Midnight matters to karma. */
    scenario->origin = 20000 * DAY_S - PICK(dice, 0, 97, 120);
    author.site = scenario->sites[0] = scenario_site(seed, 0, scenario->origin);
    scenario->pool = request_pool_create(author.site);
    scenario->job_count = chance(dice, 92) ? 6 + roll(dice, 20) : 45;
    author.pause_percent = scenario->job_count > 40 ? (uint32_t)PICK(dice, 0, 5, 40) : 40;
    author.variety_percent = 55;
    if (roll(dice, 200) == 0) {
        /* So many kinds of jobs at once that the core sorts them in another way. */
        scenario->job_count = SCENARIO_JOBS_MAX;
        author.pause_percent = 0;
        author.variety_percent = 100;
    }
    scenario->mishaps = (uint32_t)PICK(dice, 0, 0, 8, 25);
    scenario->lateness = (uint32_t)PICK(dice, 0, 0, 0, 0, 0, 10);
    author.besteffort_percent = (uint32_t)PICK(dice, 0, 0, 30, 50, 85);
    author.gate_percent = (uint32_t)PICK(dice, 0, 0, 8, 25);
    if (scenario_is_crowd(seed) && scenario->job_count < SCENARIO_JOBS_MAX) {
        scenario->job_count = 32;
        author.pause_percent = (uint32_t)PICK(dice, 10, 25, 40);
        author.gate_percent = 0;
    }
    if (scenario_is_pool(seed))
        author.besteffort_percent = (uint32_t)PICK(dice, 0, 0, 0, 10);

    draw_requests(&author);
    add_jobs(&author);
    for (int64_t count = PICK(dice, 0, 0, 2, 5, 12); count > 0; count--)
        add_job_event(&author);
    for (int64_t count = PICK(dice, 0, 0, 1, 2, 4); count > 0; count--)
        add_node_event(&author);
    add_site_events(&author);
    return scenario;
}

void scenario_destroy(struct scenario *scenario)
{
    if (!scenario)
        return;
    request_pool_destroy(scenario->pool);
    for (size_t i = 0; i < SCENARIO_SITES; i++)
        site_destroy(scenario->sites[i]);
    free(scenario->script.items);
    free(scenario);
}
