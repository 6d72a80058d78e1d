/* Real Slurm, pass by pass. For each pass that started a job, a new core is told all that the
 * controller's log has before it, works out usage and priorities by itself, and must start the same
 * jobs on the same nodes.
 */
#include <criterion/criterion.h>

#include "policies/config/load.h"
#include "replay/input.h"
#include "replay/trace.h"
#include "sim/binding.h"
#include "sim/seating.h"
#include "tests/support/files.h"

#define JOBS_MAX 512
#define NODES_MAX 16
/* A pass logs its starts within milliseconds, and passes of one kind are a second apart or more. */
#define PASS_S 0.3

enum entry_kind {
    ENTRY_SUBMIT,
    ENTRY_END,
    ENTRY_MAIN_START,
    ENTRY_BACKFILL_START,
};

struct entry {
    double at;
    enum entry_kind kind;
    job_id job;
};

struct place {
    struct slice slices[NODES_MAX];
    size_t count;
};

struct recording {
    struct site *site;
    struct workload *workload;
    struct binding binding;
    ARRAY(struct entry) log;
    double first_tick;
    struct place places[JOBS_MAX];
};

static const char *path_of(const char *run, const char *file)
{
    return shared_path(kept(xasprintf("slurm/runs/%s/%s", run, file)));
}

/* Of a line that begins "[2026-12-25T08:02:32.271]". */
static double time_of(const char *line)
{
    char date[sizeof "2026-12-25T08:02:32"] = {0};
    sched_time second;
    struct error err;

    memcpy(date, line + 1, sizeof date - 1);
    cr_assert(time_parse(date, &second, &err), "%s", err.message);
    return (double)second + strtod(line + sizeof date, NULL);
}

static job_id job_named_in(const struct workload *workload, const char *line)
{
    unsigned long number = strtoul(strstr(line, "JobId=") + strlen("JobId="), NULL, 10);
    job_id id = 0;

    while (workload->jobs.items[id].number != number)
        cr_assert_lt(++id, workload->jobs.count);
    return id;
}

static void read_log(struct recording *recording, const char *path)
{
    static const struct {
        const char *text;
        enum entry_kind kind;
    } signs[] = {{"submit_batch_job: JobId=", ENTRY_SUBMIT},
                 {" WEXITSTATUS ", ENTRY_END},
                 {"Time limit exhausted for JobId=", ENTRY_END},
                 {"sched: Allocate JobId=", ENTRY_MAIN_START},
                 {"_start_job: Started JobId=", ENTRY_BACKFILL_START}};
    struct error err;
    struct input *input = input_open(path, &err);
    size_t length;

    cr_assert_not_null(input, "%s", err.message);
    for (const char *line; (line = input_line(input, &length));) {
        if (strstr(line, "_read_last_decay_ran"))
            recording->first_tick = time_of(line);
        for (size_t i = 0; i < COUNT_OF(signs); i++) {
            if (strstr(line, signs[i].text))
                ARRAY_PUSH(recording->log, (struct entry){time_of(line), signs[i].kind,
                                                          job_named_in(recording->workload, line)});
        }
    }
    input_close(input);
}

static const struct request *request_of(struct recording *recording, job_id id)
{
    return binding_request(&recording->binding, &recording->workload->jobs.items[id]);
}

/* Each job is seated on an empty site, so its GPUs are right only in their nodes and types. */
static void find_place(struct recording *recording, const struct attempt *attempt)
{
    const struct history *history = &recording->workload->recorded;
    struct place *place = &recording->places[attempt->job];
    struct seating seating;
    bool has_moved;

    seating_init(&seating, recording->site, history, history->end);

    struct allocation found =
        seating_place(&seating, attempt, attempt->end,
                      request_of(recording, attempt->job)->alternatives, &has_moved);

    cr_assert(found.count > 0 && !has_moved);
    place->count = found.count;
    memcpy(place->slices, found.slices, found.count * sizeof *found.slices);
    seating_clear(&seating);
}

/* Exchanges the slice's GPUs for free ones of the same types. */
static void take_gpus(const struct node *node, struct slice *slice, uint64_t *taken)
{
    uint64_t wanted = slice->gpus;

    for (slice->gpus = 0; wanted; wanted &= wanted - 1) {
        uint64_t left = node_gpus(node, node->devices.items[lowest_bit(wanted)].type) & ~*taken;

        cr_assert(left);
        slice->gpus |= bit(lowest_bit(left));
        *taken |= slice->gpus;
    }
}

static void deal_gpus(struct recording *recording)
{
    uint64_t taken[NODES_MAX] = {0};

    ARRAY_EACH (entry, recording->log) {
        struct place *place = &recording->places[entry->job];

        for (struct slice *slice = place->slices; slice < place->slices + place->count; slice++) {
            if (entry->kind == ENTRY_END)
                taken[slice->node] &= ~slice->gpus;
            else if (entry->kind != ENTRY_SUBMIT)
                take_gpus(&recording->site->nodes.items[slice->node], slice, &taken[slice->node]);
        }
    }
}

/* A pass runs at once, and ends are facts. */
static struct recording *recording_load(const char *run)
{
    static const char *const given[] = {"backfill.interval=0", "dispatch.delay=0",
                                        "walltime.check_period=1000d"};
    struct recording *recording = xcalloc(1, sizeof *recording);
    const char *trace = path_of(run, "sacct.txt");
    struct error err;

    recording->site = site_load(path_of(run, "site"), NULL, &err);
    recording->workload = trace_read(&trace, 1, NULL, NULL, &err);
    cr_assert(recording->site && recording->workload, "%s", err.message);
    cr_assert_leq(recording->workload->jobs.count, JOBS_MAX);
    cr_assert_leq(recording->site->nodes.count, NODES_MAX);
    for (size_t i = 0; i < COUNT_OF(given); i++)
        cr_assert(site_set(recording->site, given[i], &err), "%s", err.message);
    binding_init(&recording->binding, recording->site, recording->workload, NULL);
    read_log(recording, path_of(run, "slurmctld.log.gz"));
    ARRAY_EACH (attempt, recording->workload->recorded.attempts)
        find_place(recording, attempt);
    deal_gpus(recording);
    return recording;
}

static void recording_destroy(struct recording *recording)
{
    binding_clear(&recording->binding);
    workload_destroy(recording->workload);
    site_destroy(recording->site);
    free(recording->log.items);
    free(recording);
}

/* The core's tick opens its second, so what came before Slurm's belongs to the second before. */
static sched_time instant_of(const struct recording *recording, const struct entry *entry)
{
    sched_time second = (sched_time)entry->at;
    sched_time since = second - (sched_time)recording->first_tick;
    bool is_before_tick = since % recording->site->settings.priority.period_s == 0 &&
                          entry->at < recording->first_tick + (double)since;

    return second - is_before_tick;
}

static void tell(struct recording *recording, struct sched *sched, const struct entry *entry)
{
    const struct workload_job *job = &recording->workload->jobs.items[entry->job];
    const struct place *place = &recording->places[entry->job];
    struct event event = {.at = instant_of(recording, entry), .job = entry->job, .attempt = 1};
    struct job_spec spec = {.request = request_of(recording, entry->job),
                            .association = binding_association(&recording->binding, job),
                            .nice = workload_extras(recording->workload, job).nice};
    struct error err;

    if (entry->kind == ENTRY_SUBMIT) {
        spec.qos = binding_qos(&recording->binding, job, spec.association);
        event.kind = EVENT_SUBMIT;
        event.submit = &spec;
    } else if (entry->kind == ENTRY_END) {
        event.kind = EVENT_RELEASED;
    } else {
        event.kind = EVENT_STARTED;
        event.started.since = event.at;
        event.started.allocation = (struct allocation){place->slices, place->count};
    }
    cr_assert(sched_apply(sched, &event, &err), "%s", err.message);
}

static bool is_same_start(const struct recording *recording, const struct entry *real,
                          const struct decision *ours)
{
    const struct place *place = &recording->places[real->job];
    bool is_same = ours->kind == DECISION_START && ours->job == real->job &&
                   ours->allocation.count == place->count;

    for (size_t i = 0; is_same && i < place->count; i++)
        is_same = ours->allocation.slices[i].node == place->slices[i].node;
    return is_same;
}

static bool pass_agrees(struct recording *recording, const struct entry *starts, size_t count)
{
    struct site site = *recording->site;
    struct decisions decisions;

    if (starts->kind == ENTRY_MAIN_START)
        site.settings.backfill.depth = 0;

    struct sched *sched = sched_create(&site, (sched_time)recording->first_tick);

    for (const struct entry *entry = recording->log.items; entry < starts; entry++)
        tell(recording, sched, entry);
    sched_decide(sched, instant_of(recording, starts), &decisions);

    bool agrees = decisions.count == count;

    for (size_t i = 0; agrees && i < count; i++)
        agrees = is_same_start(recording, &starts[i], &decisions.items[i]);
    sched_destroy(sched);
    return agrees;
}

struct tally {
    size_t passes;
    size_t agreed;
};

struct tallies {
    struct tally main;
    struct tally backfill;
};

static void check_run(const char *run, struct tallies *tallies)
{
    struct recording *recording = recording_load(run);
    const struct entry *end = recording->log.items + recording->log.count;

    for (const struct entry *first = recording->log.items, *next; first < end; first = next) {
        next = first + 1;
        if (first->kind == ENTRY_SUBMIT || first->kind == ENTRY_END)
            continue;
        while (next < end && next->kind == first->kind && next->at - first->at < PASS_S)
            next++;

        struct tally *tally = first->kind == ENTRY_MAIN_START ? &tallies->main : &tallies->backfill;

        tally->passes++;
        tally->agreed += pass_agrees(recording, first, (size_t)(next - first));
    }
    recording_destroy(recording);
}

static void expect_at_least(const char *name, struct tally found, struct tally least)
{
    cr_log_info("%s: %zu of %zu passes agree", name, found.agreed, found.passes);
    cr_expect_eq(found.passes, least.passes, "%s: %zu passes", name, found.passes);
    cr_expect_geq(found.agreed, least.agreed, "%s: %zu agree", name, found.agreed);
}

/* The counts are those of docs/fidelity.md, which gives the causes of the misses. */
static void expect_runs(const char *const *runs, struct tallies least)
{
    struct tallies found = {0};
    struct error err;

    cr_assert(time_zone_use("UTC", &err));
    for (; *runs; runs++)
        check_run(*runs, &found);
    expect_at_least("main", found.main, least.main);
    expect_at_least("backfill", found.backfill, least.backfill);
}

Test(slurm_passes, of_the_hour_long_runs)
{
    expect_runs((const char *[]){"whatif-fifo", "whatif-cap", "whatif-fairtree",
                                 "whatif-fairtree-again", NULL},
                (struct tallies){.main = {.passes = 427, .agreed = 427},
                                 .backfill = {.passes = 292, .agreed = 256}});
}

/* Only runs whose jobs each take one node, once. */
Test(slurm_passes, of_the_ten_minute_runs)
{
    expect_runs(
        (const char *[]){"a-fifo", "b-backfill", "c-fairtree", "g-fairtree-nobackfill", NULL},
        (struct tallies){.main = {.passes = 307, .agreed = 305},
                         .backfill = {.passes = 26, .agreed = 19}});
}

Test(slurm_passes, of_the_classic_formula)
{
    expect_runs((const char *[]){"f-classic", NULL},
                (struct tallies){.main = {.passes = 89, .agreed = 72},
                                 .backfill = {.passes = 12, .agreed = 9}});
}
