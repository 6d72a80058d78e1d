#include "sim/testbed/comparison.h"

#include <gsl/gsl_cdf.h>

#include "sim/crew.h"

/* A change below this share of the baseline is none, however sure. */
#define SMALLEST_CHANGE 0.01

struct tally {
    struct spread value;
    struct spread change;
};

struct contest {
    const struct comparison *comparison;
    size_t cells;          /* In one score. */
    struct tally *tallies; /* For each variant, one for each of those. */
    double *baseline;      /* The first variant's score, under the present seed. */
    const double *known;   /* An earlier comparison's baseline_scores, if they hold; or NULL. */
    const struct onlooker *onlooker;
    struct notes *notes;
    double began_s;
};

struct scored {
    double *score;
    struct run *run; /* Kept only for the onlooker. */
    struct notes notes;
};

const char *verdict_name(enum verdict verdict)
{
    return verdict == VERDICT_BETTER ? "better" : verdict == VERDICT_WORSE ? "worse" : "unclear";
}

static void *play(void *context, size_t task)
{
    const struct contest *contest = context;
    const struct comparison *comparison = contest->comparison;
    const struct variant *variant = &comparison->variants[task % comparison->variant_count];
    size_t replica = task / comparison->variant_count;
    bool is_baseline = variant == comparison->variants;
    struct scored *scored = xcalloc(1, sizeof *scored);

    if (is_baseline && contest->known) {
        scored->score = xmemdup(contest->known + replica * contest->cells,
                                contest->cells * sizeof *scored->score);
        return scored;
    }

    struct run *run = score_simulate(variant, &comparison->scoring,
                                     comparison->study->first_seed + replica, &scored->notes);

    scored->score = score_of(variant, &comparison->scoring, run);
    if (is_baseline && contest->onlooker)
        scored->run = run;
    else
        run_destroy(run);
    return scored;
}

static void keep_baseline(struct contest *contest, size_t replica, const double *score)
{
    const struct scoring *scoring = &contest->comparison->scoring;
    size_t rows = scoring->periods + 1;
    double *kept = contest->comparison->baseline_scores + replica * rows * METRIC_COUNT;

    memcpy(contest->baseline, score, contest->cells * sizeof *score);
    for (size_t row = 0; row < rows; row++)
        memcpy(kept + row * METRIC_COUNT, score + row * scoring_width(scoring),
               METRIC_COUNT * sizeof *score);
}

static bool take(void *context, size_t task, void *result)
{
    struct contest *contest = context;
    const struct comparison *comparison = contest->comparison;
    size_t variant = task % comparison->variant_count;
    struct tally *tallies = contest->tallies + variant * contest->cells;
    struct scored *scored = result;

    if (variant == 0)
        keep_baseline(contest, task / comparison->variant_count, scored->score);
    for (size_t cell = 0; cell < contest->cells; cell++) {
        spread_add(&tallies[cell].value, scored->score[cell]);
        spread_add(&tallies[cell].change, scored->score[cell] - contest->baseline[cell]);
    }
    /* Later replicas would only say the same with other counts. */
    if (task < comparison->variant_count)
        notes_add_new(contest->notes, &scored->notes);
    if (scored->run) {
        notes_add_new(contest->onlooker->notes, &scored->notes);
        contest->onlooker->visit(contest->onlooker->context, scored->run);
        run_destroy(scored->run);
    }
    notes_clear(&scored->notes);
    free(scored->score);
    free(scored);
    study_report(comparison->study, task + 1,
                 comparison->variant_count * comparison->study->replicas, contest->began_s);
    return true;
}

static double margin(double variance, size_t count)
{
    return gsl_cdf_tdist_Pinv((1 + COMPARISON_CONFIDENCE) / 2, (double)count - 1) * sqrt(variance);
}

/* Student's interval over the replicas, widened by the jackknife's over the periods. */
static struct interval interval_of(const struct spread *replicas, const struct spread *periods,
                                   size_t period_count)
{
    double count = (double)replicas->count;
    double half =
        count > 1 ? margin(replicas->squares / (count - 1) / count, replicas->count) : NAN;

    /* A figure that one period alone gives says nothing of other weeks. */
    if (periods->count < period_count)
        half = NAN;
    else if (period_count)
        half = hypot(half, margin(periods->squares * (1 - 1 / (double)period_count), period_count));
    return (struct interval){replicas->mean, replicas->mean - half, replicas->mean + half};
}

static enum verdict verdict_of(struct interval change, double baseline,
                               const struct metric_info *info)
{
    double smallest = info->unit == METRIC_IN_SECONDS || info->unit == METRIC_IN_JOBS ? 0.5 : 0;

    if (metric_unit_is_fraction(info->unit))
        smallest = SMALLEST_CHANGE / 2;
    else
        smallest = fmax(smallest, SMALLEST_CHANGE * fabs(baseline));
    if (!(change.low > 0 || change.high < 0) || fabs(change.mean) < smallest)
        return VERDICT_UNCLEAR;
    return (change.mean > 0) == info->more_is_better ? VERDICT_BETTER : VERDICT_WORSE;
}

/* Waits and slowdowns differ manyfold between weeks, and so do their changes. So a change in them
 * is taken as a share of that row's baseline, and then of the whole's.
 */
static double change_in_row(const struct tally *whole_baseline, const struct tally *whole,
                            size_t at, enum metric_unit unit)
{
    double baseline = whole_baseline[at].value.mean;
    double change = whole[at].change.mean;

    return (unit == METRIC_IN_SECONDS || unit == METRIC_AS_RATIO) && baseline > 0
               ? change / baseline * whole_baseline->value.mean
               : change;
}

static struct judgement judge(const struct contest *contest, size_t variant, size_t column)
{
    const struct scoring *scoring = &contest->comparison->scoring;
    const struct tally *whole = &contest->tallies[variant * contest->cells + column];
    bool is_users_wait = (column - METRIC_COUNT) % USER_FIGURE_COUNT == USER_WAIT_MEAN;
    const struct metric_info *info = &METRICS[column < METRIC_COUNT ? column
                                              : is_users_wait       ? METRIC_WAIT_MEAN
                                                                    : METRIC_UNSTARTED];
    struct tally periods = {SPREAD_EMPTY, SPREAD_EMPTY};

    for (size_t row = 1; row <= scoring->periods; row++) {
        spread_add(&periods.value, whole[row * scoring_width(scoring)].value.mean);
        spread_add(&periods.change, change_in_row(&contest->tallies[column], whole,
                                                  row * scoring_width(scoring), info->unit));
    }

    struct judgement judgement = {
        .value = interval_of(&whole->value, &periods.value, scoring->periods),
        .change = interval_of(&whole->change, &periods.change, scoring->periods),
    };

    if (judgement.value.low < 0)
        judgement.value.low = 0;
    if (metric_unit_is_fraction(info->unit) && judgement.value.high > 1)
        judgement.value.high = fmax(judgement.value.mean, 1);
    judgement.verdict = verdict_of(judgement.change, contest->tallies[column].value.mean, info);
    return judgement;
}

static void gather_users(struct comparison *comparison)
{
    intern_copy(&comparison->users, &comparison->study->workload->users);
    for (size_t variant = 0; variant < comparison->variant_count; variant++) {
        const struct intern *own = &comparison->variants[variant].workload->users;

        for (uint32_t user = 0; user < intern_count(own); user++)
            intern_add_text(&comparison->users, intern_text(own, user));
    }
    comparison->scoring.users = intern_count(&comparison->users);
    comparison->scoring.names = &comparison->users;
}

/* Of `contest` it takes `known`, `onlooker` and `notes`. */
static struct comparison *compare(const struct study *study, const struct scoring *scoring,
                                  const struct variant *variants, size_t count,
                                  struct contest contest)
{
    struct comparison *comparison = xcalloc(1, sizeof *comparison);

    *comparison = (struct comparison){study, *scoring, .variants = variants, .variant_count = count,
                                      .lacks = xcalloc(count, sizeof *comparison->lacks)};
    if (scoring->users)
        gather_users(comparison);

    size_t width = scoring_width(&comparison->scoring);
    size_t rows = scoring->periods + 1;
    /* Whole runs are too large for many to wait their turn. */
    size_t slack = contest.onlooker ? 1 : CREW_SLACK;

    comparison->judgements = xcalloc(count * width, sizeof *comparison->judgements);
    comparison->baseline_scores = xcalloc(study->replicas * rows * METRIC_COUNT, sizeof(double));
    contest.comparison = comparison;
    contest.cells = rows * width;
    contest.began_s = study_clock_s();
    contest.tallies = xcalloc(count * contest.cells, sizeof *contest.tallies);
    contest.baseline = xcalloc(contest.cells, sizeof *contest.baseline);
    for (size_t i = 0; i < count * contest.cells; i++)
        contest.tallies[i] = (struct tally){SPREAD_EMPTY, SPREAD_EMPTY};
    crew_run(&(struct crew){count * study->replicas, study->threads, slack, play, take, &contest});
    for (size_t i = 0; i < count * width; i++)
        comparison->judgements[i] = judge(&contest, i / width, i % width);
    free(contest.tallies);
    free(contest.baseline);
    return comparison;
}

struct comparison *comparison_run(const struct study *study, const struct scoring *scoring,
                                  const struct variant *variants, size_t count,
                                  const struct onlooker *onlooker, struct notes *notes)
{
    return compare(study, scoring, variants, count,
                   (struct contest){.onlooker = onlooker, .notes = notes});
}

struct comparison *comparison_follow_up(const struct comparison *earlier,
                                        const struct variant *variants, size_t count)
{
    struct scoring scoring = earlier->scoring;
    bool is_known = variants->site == earlier->variants->site &&
                    variants->workload == earlier->variants->workload;

    scoring.users = 0;
    return compare(earlier->study, &scoring, variants, count,
                   (struct contest){.known = is_known ? earlier->baseline_scores : NULL});
}

void comparison_destroy(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (size_t variant = 0; variant < comparison->variant_count; variant++)
        intern_clear(&comparison->lacks[variant].keys);
    intern_clear(&comparison->users);
    free(comparison->lacks);
    free(comparison->baseline_scores);
    free(comparison->judgements);
    free(comparison);
}

static double size_of_change(const struct judgement *row, uint32_t user)
{
    double change = row[user_column(user, USER_WAIT_MEAN)].change.mean;

    return isnan(change) ? -1 : fabs(change);
}

static int compare_changes(const void *left, const void *right, void *row)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = COMPARE(size_of_change(row, b), size_of_change(row, a));

    return order ? order : COMPARE(a, b);
}

id_list comparison_users_by_wait(const struct comparison *comparison, size_t variant,
                                 enum verdict verdict)
{
    id_list users = {0};

    for (uint32_t user = 0; user < comparison->scoring.users; user++) {
        size_t column = user_column(user, USER_WAIT_MEAN);
        const struct judgement *wait = comparison_at(comparison, variant, column);

        if (wait->verdict == verdict &&
            !(isnan(wait->value.mean) && isnan(comparison_at(comparison, 0, column)->value.mean)))
            ARRAY_PUSH(users, user);
    }
    if (users.count)
        qsort_r(users.items, users.count, sizeof *users.items, compare_changes,
                (void *)comparison_at(comparison, variant, 0));
    return users;
}

bool comparison_loses_jobs(const struct comparison *comparison, size_t variant, uint32_t user)
{
    const struct judgement *row = comparison_at(comparison, variant, 0);

    return comparison_at(comparison, 0, user_column(user, USER_JOBS))->value.mean > 0 &&
           (row[user_column(user, USER_UNSTARTED)].verdict == VERDICT_WORSE ||
            row[user_column(user, USER_KILLED)].verdict == VERDICT_WORSE);
}

id_list comparison_users(const struct comparison *comparison, size_t variant, enum verdict verdict)
{
    id_list by_wait = comparison_users_by_wait(comparison, variant, verdict);
    id_list users = {0};

    for (uint32_t user = 0; verdict == VERDICT_WORSE && user < comparison->scoring.users; user++) {
        if (comparison_loses_jobs(comparison, variant, user))
            ARRAY_PUSH(users, user);
    }
    ARRAY_EACH (user, by_wait) {
        if (!comparison_loses_jobs(comparison, variant, *user))
            ARRAY_PUSH(users, *user);
    }
    free(by_wait.items);
    return users;
}

/* By the means, not the verdicts: the doubt must not fall in favour of dropping jobs. */
bool comparison_drops_jobs(const struct comparison *comparison, size_t variant)
{
    double jobs = 0;

    for (uint32_t user = 0; user < comparison->scoring.users; user++)
        jobs += comparison_at(comparison, variant, user_column(user, USER_JOBS))->value.mean;
    return comparison_at(comparison, variant, METRIC_UNSTARTED)->change.mean +
               comparison_at(comparison, variant, METRIC_KILLED)->change.mean >=
           fmax(1, jobs * DROPPED_SHARE_MAX);
}

size_t comparison_best(const struct comparison *comparison)
{
    size_t best = 0;

    for (size_t variant = 1; variant < comparison->variant_count; variant++) {
        const struct judgement *wait = comparison_at(comparison, variant, METRIC_WAIT_MEAN);

        if (wait->verdict == VERDICT_BETTER && !comparison_drops_jobs(comparison, variant) &&
            wait->value.mean < comparison_at(comparison, best, METRIC_WAIT_MEAN)->value.mean)
            best = variant;
    }
    return best;
}
