#include "replay/validate_inquiry.h"
#include "sim/series.h"

/* The floor under waits is a tenth of the mean run time, within these bounds. */
#define FLOOR_OF_RUN 0.1
#define FLOOR_LEAST_S 30
#define FLOOR_MOST_S (30 * MINUTE_S)

/* Patience is half the median run time, within these. */
#define PATIENCE_LEAST_S 15
#define PATIENCE_MOST_S (5 * MINUTE_S)

/* A cause comes before those whose signs it would also give. */
static const struct probe *const PROBES[] = {&probe_figures, &probe_rules, &probe_limit, &probe_cap,
                                             &probe_drain,   &probe_stall, &probe_change};

struct proceedings {
    struct inquiry inquiry;
    struct window window;
    void *states[COUNT_OF(PROBES)];
};

/* Where the export caught jobs running or waiting, the replicas stop at that instant too. Else they
 * would count waits that the history could not.
 */
static struct window window_within_export(const struct history *recorded, struct window window)
{
    if (window_end(window) <= recorded->end)
        return window;
    ARRAY_EACH (attempt, recorded->attempts) {
        if (attempt->state == STATE_PENDING || attempt->state == STATE_RUNNING)
            window.until = recorded->end + 1;
    }
    return window;
}

static struct course course_of(const struct proceedings *proceedings, const struct run *run)
{
    const struct workload *workload = proceedings->inquiry.workload;
    struct course course = {.run = run,
                            .starts = xcalloc(workload->jobs.count, sizeof *course.starts)};

    course.summary = summary_create(&(struct results){
        .workload = workload,
        .history = run ? &run->history : &workload->recorded,
        .site = proceedings->inquiry.site,
        .run = run,
        .window = proceedings->window,
    });
    course.history = course.summary->of.history;

    wait_list waits = series_waits(workload, course.history);

    for (size_t job = 0; job < workload->jobs.count; job++)
        course.starts[job].at = TIME_NONE;
    ARRAY_EACH (wait, waits) {
        if (!history_carries(course.history, &workload->jobs.items[wait->job]))
            course.starts[wait->job] = (struct first_start){wait->start, wait->wait_s};
    }
    free(waits.items);
    return course;
}

static void course_clear(struct course *course)
{
    summary_destroy(course->summary);
    free(course->starts);
}

static void list_jobs(struct inquiry *inquiry)
{
    const struct history *history = inquiry->recorded.history;

    ARRAY_EACH (attempt, history->attempts) {
        bool is_listed = inquiry->jobs.count && ARRAY_LAST(inquiry->jobs) == attempt->job;

        if (!is_listed && !history_carries(history, inquiry_job(inquiry, attempt->job)))
            ARRAY_PUSH(inquiry->jobs, attempt->job);
    }
}

/* What is a short wait depends on how long the jobs are. */
static void set_time_scales(struct inquiry *inquiry)
{
    const struct history *history = inquiry->recorded.history;
    ARRAY(int64_t) runs = {0};
    double sum_s = 0;
    double median_s = 0;

    ARRAY_EACH (attempt, history->attempts) {
        if (attempt->start == TIME_NONE)
            continue;
        ARRAY_PUSH(runs, attempt_run_s(history, attempt));
        sum_s += (double)ARRAY_LAST(runs);
    }
    if (runs.count)
        quantiles(runs.items, runs.count, (const double[]){0.5}, &median_s, 1);
    inquiry->typical_run_s = (int64_t)median_s;
    inquiry->patience_s =
        min64(max64(inquiry->typical_run_s / 2, PATIENCE_LEAST_S), PATIENCE_MOST_S);

    double mean_s = sum_s / fmax(1, (double)runs.count);

    inquiry->validation->floor_s = fmin(fmax(FLOOR_OF_RUN * mean_s, FLOOR_LEAST_S), FLOOR_MOST_S);
    free(runs.items);
}

void validation_watch(void *context, const struct run *run)
{
    struct proceedings *proceedings = context;
    struct course replica = course_of(proceedings, run);

    for (size_t i = 0; i < COUNT_OF(PROBES); i++) {
        if (PROBES[i]->watch)
            PROBES[i]->watch(proceedings->states[i], &proceedings->inquiry, &replica);
    }
    course_clear(&replica);
}

struct proceedings *validation_begin(struct ensemble *ensemble)
{
    const struct workload *workload = ensemble->workload;
    struct validation *validation = xcalloc(1, sizeof *validation);
    struct proceedings *proceedings = xcalloc(1, sizeof *proceedings);
    struct inquiry *inquiry = &proceedings->inquiry;

    *proceedings = (struct proceedings){
        .inquiry = {.site = ensemble->site,
                    .workload = workload,
                    .is_capped = xcalloc(intern_count(&workload->users), sizeof(bool)),
                    .validation = validation},
        .window = window_within_export(&workload->recorded, ensemble->first.window),
    };

    struct course recorded = course_of(proceedings, NULL);

    inquiry->recorded = recorded;
    validation->workload = workload;
    validation->replicas = ensemble->count;
    validation->span = recorded.summary->span;
    validation->resource = recorded.summary->share_of;
    list_jobs(inquiry);
    set_time_scales(inquiry);

    for (size_t i = 0; i < COUNT_OF(PROBES); i++)
        proceedings->states[i] = PROBES[i]->open ? PROBES[i]->open(inquiry) : NULL;
    ensemble->first.window = proceedings->window;
    return proceedings;
}

struct validation *validation_finish(struct proceedings *proceedings)
{
    struct inquiry *inquiry = &proceedings->inquiry;
    struct validation *validation = inquiry->validation;

    for (size_t i = 0; i < COUNT_OF(PROBES); i++)
        PROBES[i]->close(proceedings->states[i], inquiry);
    trust_judge(validation);

    course_clear(&inquiry->recorded);
    free(inquiry->jobs.items);
    free(inquiry->is_capped);
    free(proceedings);
    return validation;
}

struct validation *validation_create(const struct ensemble *ensemble, struct notes *notes)
{
    struct ensemble bounded = *ensemble;
    struct proceedings *proceedings = validation_begin(&bounded);

    if (ensemble->workload->is_simulated)
        notes_add(notes,
                  "the trace is a stored simulation, so the model is set beside itself, which "
                  "says nothing of a real cluster; give the scheduler's own export");
    replicas_run(&bounded, validation_watch, proceedings, notes);
    return validation_finish(proceedings);
}

void validation_destroy(struct validation *validation)
{
    if (!validation)
        return;
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++) {
        ARRAY_EACH (group, validation->by[kind].groups)
            free(group->name);
        free(validation->by[kind].groups.items);
    }
    ARRAY_EACH (cause, validation->causes) {
        free(cause->subject);
        free(cause->evidence);
        free(cause->advice);
        free(cause->example);
    }
    free(validation->causes.items);
    free(validation->verdict);
    free(validation->worst_miss);
    free(validation);
}

const char *trust_name(enum trust trust)
{
    static const char *const NAMES[] = {"good", "fair", "poor", "unclear"};

    return NAMES[trust];
}

const char *cause_name(enum cause_kind kind)
{
    static const char *const NAMES[] = {"rejections", "kills", "limit",  "cap",
                                        "drain",      "stall", "change", "order"};

    return NAMES[kind];
}
