#include "sim/testbed/score.h"

#include <math.h>

#include "sim/summary.h"

#define PERIODS_MOST 13
#define WIDE_GPUS 4
#define NO_PERIOD SIZE_MAX

/* What became of one job. */
struct fate {
    int64_t wait_s; /* TIME_NONE if it never started. */
    double slowdown;
    double lost_hours;
    uint32_t user;
    uint32_t preemptions;
    uint8_t period;
    bool is_killed;
    bool is_interactive;
    bool is_wide;
};

struct sheet {
    const struct scoring *scoring;
    const struct workload *workload;
    const struct history *history;
    enum resource resource;
    ARRAY(struct fate) fates;
    bool *is_light;      /* By user. */
    uint32_t *scored_as; /* By user: their id among the scoring's. */
};

struct mean {
    double sum;
    double count;
};

typedef ARRAY(int64_t) second_list;

void scoring_divide(struct scoring *scoring)
{
    /* A trace of four weeks has its first and last jobs a little less far apart. */
    int64_t weeks = (scoring->arrivals.until - scoring->arrivals.from + WEEK_S / 2) / WEEK_S;
    int64_t weeks_each = round_up(weeks, PERIODS_MOST) / PERIODS_MOST;

    scoring->periods = weeks >= PERIODS_LEAST ? (size_t)(weeks / weeks_each) : 0;
    scoring->period_s = weeks_each * WEEK_S;
}

struct scoring scoring_of_study(const struct study *study)
{
    struct scoring scoring = {.window = study->window, .arrivals = study_arrivals(study)};

    scoring_divide(&scoring);
    return scoring;
}

/* The last takes what is left over. */
static struct time_range period_range(const struct scoring *scoring, size_t period)
{
    sched_time from = scoring->arrivals.from + (int64_t)period * scoring->period_s;

    return (struct time_range){from, period + 1 == scoring->periods ? scoring->arrivals.until
                                                                    : from + scoring->period_s};
}

static void add_fate(struct sheet *sheet, const struct attempt *first, const struct attempt *last)
{
    const struct scoring *scoring = sheet->scoring;
    const struct workload_job *job = &sheet->workload->jobs.items[first->job];
    struct fate fate = {
        .wait_s = TIME_NONE,
        .user = job->user,
        .is_killed = last->state == STATE_TIMEOUT || last->state == STATE_PREEMPTED ||
                     last->state == STATE_NODE_FAIL,
        .is_interactive = job->flags & JOB_INTERACTIVE,
        .is_wide = history_holding(sheet->history, first)->gpus >= WIDE_GPUS,
    };
    int64_t run_s = 0;

    if (history_carries(sheet->history, job) ||
        (scoring->leaves_out_earlier && job->submit < scoring->arrivals.from))
        return;
    if (scoring->periods)
        fate.period =
            (uint8_t)min64(max64(job->submit - scoring->arrivals.from, 0) / scoring->period_s,
                           (int64_t)scoring->periods - 1);
    for (const struct attempt *attempt = first; attempt <= last; attempt++) {
        if (attempt->start == TIME_NONE)
            continue;
        if (fate.wait_s == TIME_NONE)
            fate.wait_s = attempt_wait_s(attempt);
        run_s = attempt_run_s(sheet->history, attempt);
        fate.preemptions += attempt->state == STATE_PREEMPTED;
        fate.lost_hours +=
            (double)holding_amount(history_holding(sheet->history, attempt), sheet->resource) *
            (double)min64(attempt->lost_s, run_s) / HOUR_S;
    }
    fate.slowdown = bounded_slowdown(fate.wait_s, run_s);
    ARRAY_PUSH(sheet->fates, fate);
}

static void add_to(struct mean *mean, bool counts, double value)
{
    mean->sum += counts ? value : 0;
    mean->count += counts;
}

static double mean_of(struct mean mean)
{
    return mean.count > 0 ? mean.sum / mean.count : NAN;
}

/* Also frees the list. */
static double p95_of(second_list *waits)
{
    double found = NAN;

    if (waits->count)
        quantiles(waits->items, waits->count, &(double){0.95}, &found, 1);
    free(waits->items);
    return found;
}

static void score_waits(const struct sheet *sheet, size_t left_out, double *row)
{
    uint32_t user_count = intern_count(&sheet->workload->users);
    struct mean *users = xcalloc(user_count, sizeof *users);
    struct mean means[METRIC_SLOWDOWN + 1] = {0};
    second_list all = {0};
    second_list light = {0};

    ARRAY_EACH (fate, sheet->fates) {
        double wait_s = (double)fate->wait_s;

        if (fate->period == left_out || fate->wait_s == TIME_NONE)
            continue;
        ARRAY_PUSH(all, fate->wait_s);
        if (sheet->is_light[fate->user])
            ARRAY_PUSH(light, fate->wait_s);
        add_to(&users[fate->user], true, wait_s);
        add_to(&means[METRIC_WAIT_MEAN], true, wait_s);
        add_to(&means[METRIC_LIGHT_WAIT_MEAN], sheet->is_light[fate->user], wait_s);
        add_to(&means[METRIC_INTERACTIVE_WAIT], fate->is_interactive, wait_s);
        add_to(&means[METRIC_WIDE_WAIT], fate->is_wide, wait_s);
        add_to(&means[METRIC_SLOWDOWN], true, fate->slowdown);
    }
    for (size_t metric = 0; metric < COUNT_OF(means); metric++)
        row[metric] = mean_of(means[metric]);
    for (uint32_t user = 0; user < sheet->scoring->users; user++)
        row[user_column(user, USER_WAIT_MEAN)] = NAN;
    row[METRIC_WAIT_P95] = p95_of(&all);
    row[METRIC_LIGHT_WAIT_P95] = p95_of(&light);
    for (uint32_t user = 0; user < user_count; user++) {
        row[METRIC_WORST_USER_WAIT] = fmax(row[METRIC_WORST_USER_WAIT], mean_of(users[user]));
        if (sheet->scored_as[user] < sheet->scoring->users)
            row[user_column(sheet->scored_as[user], USER_WAIT_MEAN)] = mean_of(users[user]);
    }
    free(users);
}

static void score_losses(const struct sheet *sheet, size_t left_out, double *row)
{
    double periods = (double)sheet->scoring->periods;
    double weight = left_out == NO_PERIOD ? 1 : periods / (periods - 1);

    ARRAY_EACH (fate, sheet->fates) {
        uint32_t user = sheet->scored_as[fate->user];

        if (fate->period == left_out)
            continue;
        row[METRIC_UNSTARTED] += weight * (fate->wait_s == TIME_NONE);
        row[METRIC_KILLED] += weight * fate->is_killed;
        row[METRIC_PREEMPTIONS] += weight * fate->preemptions;
        row[METRIC_LOST_HOURS] += weight * fate->lost_hours;
        if (user >= sheet->scoring->users)
            continue;
        row[user_column(user, USER_JOBS)] += weight;
        row[user_column(user, USER_UNSTARTED)] += weight * (fate->wait_s == TIME_NONE);
        row[user_column(user, USER_KILLED)] += weight * fate->is_killed;
    }
}

/* Only while jobs arrive: afterwards the cluster drains, at the pace of its longest job. */
static double utilization_in(const struct sheet *sheet, const struct site *site,
                             struct time_range during)
{
    double held_s = 0;
    double capacity_s =
        (double)site_capacity(site, sheet->resource) * (double)(during.until - during.from);

    ARRAY_EACH (attempt, sheet->history->attempts) {
        sched_time end = attempt->start + attempt_run_s(sheet->history, attempt);
        int64_t seconds = min64(end, during.until) - max64(attempt->start, during.from);

        if (attempt->start != TIME_NONE && seconds > 0)
            held_s +=
                (double)seconds *
                (double)holding_amount(history_holding(sheet->history, attempt), sheet->resource);
    }
    return capacity_s > 0 ? held_s / capacity_s : NAN;
}

static void score_fairness(const struct summary *summary, double *row)
{
    row[METRIC_JAIN] = summary->fairness.jain;
    row[METRIC_BEHIND_HEAVY] = summary->fairness.light_behind_heavy;
    row[METRIC_STARVED] = (double)summary->fairness.starved_jobs;
}

/* These metrics are of a time, not of jobs, so each period's own are averaged. */
static void score_periods(const struct sheet *sheet, struct results results, double *rows)
{
    const struct scoring *scoring = sheet->scoring;
    double own[PERIODS_MOST][METRIC_COUNT];

    for (size_t period = 0; period < scoring->periods; period++) {
        struct time_range during = period_range(scoring, period);

        results.window = (struct window){during.from, during.until};

        struct summary *summary = summary_create(&results);

        score_fairness(summary, own[period]);
        own[period][METRIC_STARVED] *= (double)scoring->periods;
        own[period][METRIC_UTILIZATION] = utilization_in(sheet, results.site, during);
        summary_destroy(summary);
    }
    for (size_t left_out = 0; left_out < scoring->periods; left_out++) {
        for (enum metric metric = METRIC_UTILIZATION; metric < METRIC_COUNT; metric++) {
            struct mean others = {0};

            for (size_t period = 0; period < scoring->periods; period++)
                add_to(&others, period != left_out && !isnan(own[period][metric]),
                       own[period][metric]);
            rows[(left_out + 1) * scoring_width(scoring) + metric] = mean_of(others);
        }
    }
}

static void read_summary(struct sheet *sheet, struct results results, double *row)
{
    if (sheet->scoring->leaves_out_earlier)
        results.window.from = sheet->scoring->arrivals.from;

    struct summary *summary = summary_create(&results);

    sheet->resource = sheet->scoring->counts_only_gpus ? RESOURCE_GPUS : summary->share_of;
    sheet->is_light = xcalloc(intern_count(&sheet->workload->users), sizeof *sheet->is_light);
    ARRAY_EACH (user, summary->users)
        sheet->is_light[intern_find_text(&sheet->workload->users, user->name)] = user->is_light;
    score_fairness(summary, row);
    summary_destroy(summary);
}

static uint32_t *map_users(const struct intern *own, const struct intern *scored)
{
    uint32_t *ids = xcalloc(intern_count(own), sizeof *ids);

    for (uint32_t user = 0; user < intern_count(own); user++)
        ids[user] = scored ? intern_find_text(scored, intern_text(own, user)) : user;
    return ids;
}

struct run *score_simulate(const struct variant *variant, const struct scoring *scoring,
                           uint64_t seed, struct notes *notes)
{
    return run_simulate(variant->site, variant->workload,
                        &(struct run_options){.seed = seed, .window = scoring->window}, notes);
}

double *score_of(const struct variant *variant, const struct scoring *scoring,
                 const struct run *run)
{
    struct results results = {variant->workload, &run->history, variant->site, run,
                              scoring->window};
    struct sheet sheet = {.scoring = scoring,
                          .workload = variant->workload,
                          .history = &run->history,
                          .scored_as = map_users(&variant->workload->users, scoring->names)};
    size_t width = scoring_width(scoring);
    double *rows = xcalloc((scoring->periods + 1) * width, sizeof *rows);
    const struct attempt *first = run->history.attempts.items;
    bool is_instant = scoring->arrivals.until - scoring->arrivals.from <= 1;

    read_summary(&sheet, results, rows);
    ARRAY_EACH (attempt, run->history.attempts) {
        if (attempt == &ARRAY_LAST(run->history.attempts) || attempt[1].job != attempt->job) {
            add_fate(&sheet, first, attempt);
            first = attempt + 1;
        }
    }
    for (size_t row = 0; row <= scoring->periods; row++) {
        score_waits(&sheet, row == 0 ? NO_PERIOD : row - 1, rows + row * width);
        score_losses(&sheet, row == 0 ? NO_PERIOD : row - 1, rows + row * width);
    }
    rows[METRIC_UTILIZATION] = utilization_in(
        &sheet, variant->site, is_instant ? history_span(&run->history) : scoring->arrivals);
    score_periods(&sheet, results, rows);
    free(sheet.fates.items);
    free(sheet.is_light);
    free(sheet.scored_as);
    return rows;
}

double *score_run(const struct variant *variant, const struct scoring *scoring, uint64_t seed,
                  struct notes *notes)
{
    struct run *run = score_simulate(variant, scoring, seed, notes);
    double *rows = score_of(variant, scoring, run);

    run_destroy(run);
    return rows;
}
