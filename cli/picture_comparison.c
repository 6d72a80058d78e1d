/* A comparison's metrics side by side, and its winners and losers. */
#include "cli/experiment_pictures.h"
#include "plots/estimates.h"
#include "replay/validate_words.h"
#include "sim/testbed/finding.h"

/* Of all panels together, unless that leaves fewer than two panels or six users to each. */
#define ROWS_MAX 60
#define USER_ROWS_MAX 24
#define USER_ROWS_LEAST 6

/* In the order of their claim to the room. */
static const enum metric MAIN_METRICS[] = {
    METRIC_WAIT_MEAN,   METRIC_UNSTARTED,       METRIC_KILLED,
    METRIC_WAIT_P95,    METRIC_WORST_USER_WAIT, METRIC_LOST_HOURS,
    METRIC_UTILIZATION, METRIC_LIGHT_WAIT_MEAN, METRIC_JAIN,
};

static enum standing standing_of(enum verdict verdict)
{
    return verdict == VERDICT_BETTER  ? STANDING_BETTER
           : verdict == VERDICT_WORSE ? STANDING_WORSE
                                      : STANDING_UNCLEAR;
}

static const char *said(struct estimates_chart *chart, struct metric_text text)
{
    return intern_keep(&chart->strings, text.text);
}

/* Says so if the variant drops jobs. */
static const char *variant_label(struct estimates_chart *chart, const struct comparison *comparison,
                                 size_t variant)
{
    return estimates_text(chart, "%s%s", comparison->variants[variant].name,
                          comparison_drops_jobs(comparison, variant) ? " *" : "");
}

/* Takes over `remark`, which may be NULL, and adds what all these pictures must say. */
static void add_remark(struct estimates_chart *chart, const struct comparison *comparison,
                       size_t first, size_t end, char *remark)
{
    char *method = finding_method(comparison);

    while (first < end && !comparison_drops_jobs(comparison, first))
        first++;
    if (first < end)
        say_more(&remark, "* More jobs are killed or never start, which by itself shortens the "
                          "others' waits. ");
    say_more(&remark, "%s", method);
    chart->caption.remark = intern_keep(&chart->strings, remark);
    free(method);
    free(remark);
}

/* The variants' own intervals share the choice of weeks, and would overlap however clear the
 * change. So a bar is that of the paired change, set at the baseline.
 */
static void add_column(struct estimates_chart *chart, const struct comparison *comparison,
                       size_t column, enum metric_unit unit, const char *title, const char *key)
{
    double baseline = comparison_at(comparison, 0, column)->value.mean;
    struct estimate_panel panel = {title, key, NULL, measure_of_unit(unit), .reference = baseline};

    for (size_t variant = 0; variant < comparison->variant_count; variant++) {
        const struct judgement *judgement = comparison_at(comparison, variant, column);
        struct estimate row = {
            variant_label(chart, comparison, variant),
            variant ? standing_of(judgement->verdict) : STANDING_BASELINE,
            judgement->value.mean,
            variant ? baseline + judgement->change.low : NAN,
            variant ? baseline + judgement->change.high : NAN,
            .cells = {said(chart, metric_say(unit, judgement->value.mean)),
                      variant ? said(chart, metric_say_change(unit, judgement->change.mean)) : ""},
        };

        if (row.low < 0)
            row.low = 0;
        if (metric_unit_is_fraction(unit) && row.high > 1)
            row.high = fmax(row.mean, 1);
        ARRAY_PUSH(panel.rows, row);
    }
    ARRAY_PUSH(chart->panels, panel);
}

static void add_metric(struct estimates_chart *chart, const struct comparison *comparison,
                       enum metric metric)
{
    add_column(chart, comparison, metric, METRICS[metric].unit, said(chart, metric_title(metric)),
               METRICS[metric].key);
}

/* The greatest over the variants; NAN if none has it. */
static double greatest(const struct comparison *comparison, size_t column)
{
    double most = NAN;

    for (size_t variant = 0; variant < comparison->variant_count; variant++)
        most = fmax(most, comparison_at(comparison, variant, column)->value.mean);
    return most;
}

static bool is_ever_worse(const struct comparison *comparison, enum metric metric)
{
    for (size_t variant = 1; variant < comparison->variant_count; variant++) {
        if (comparison_at(comparison, variant, metric)->verdict == VERDICT_WORSE)
            return true;
    }
    return false;
}

/* Any other that gets clearly worse joins them while there is room. Returns a remark on those that
 * are 0 throughout, or NULL.
 */
static char *add_main_metrics(struct estimates_chart *chart, const struct comparison *comparison)
{
    bool is_shown[METRIC_COUNT] = {0};
    size_t room = (size_t)max64(2, ROWS_MAX / (int64_t)comparison->variant_count);
    char *remark = NULL;

    for (size_t i = 0; i < COUNT_OF(MAIN_METRICS); i++) {
        enum metric metric = MAIN_METRICS[i];
        double most = greatest(comparison, metric);

        if (most == 0 && metric != METRIC_WAIT_MEAN) {
            say_more(&remark, "%s%s",
                     remark ? ", " : "Zero under every variant: ", METRICS[metric].label);
        } else if (!isnan(most) && room > 0) {
            is_shown[metric] = true;
            room--;
        }
    }
    if (remark)
        say_more(&remark, ". ");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!is_shown[metric] && room > 0 && is_ever_worse(comparison, metric)) {
            is_shown[metric] = true;
            room--;
        }
        if (is_shown[metric])
            add_metric(chart, comparison, metric);
    }
    return remark;
}

static void add_users_figures(struct estimates_chart *chart, const struct comparison *comparison,
                              uint32_t user)
{
    static const struct {
        enum user_figure figure;
        enum metric like;
    } figures[] = {{USER_WAIT_MEAN, METRIC_WAIT_MEAN},
                   {USER_UNSTARTED, METRIC_UNSTARTED},
                   {USER_KILLED, METRIC_KILLED}};

    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        const struct metric_info *like = &METRICS[figures[i].like];
        size_t column = user_column(user, figures[i].figure);
        const char *name = comparison_user_name(comparison, user);

        if (i == 0 || greatest(comparison, column) > 0)
            add_column(chart, comparison, column, like->unit,
                       estimates_text(chart, "%s: %s", name, like->label),
                       estimates_text(chart, "%s: %s", name, like->key));
    }
}

static struct picture *draw_and_clear(struct estimates_chart *chart, enum picture_format format,
                                      struct error *err)
{
    struct picture *picture = estimates_draw(chart, format, err);

    estimates_clear(chart);
    return picture;
}

struct picture *picture_of_comparison(const struct comparison *comparison, metric_list metrics,
                                      const struct plot_subject *subject,
                                      enum picture_format format, struct error *err)
{
    struct estimates_chart chart = {
        .caption = {"The variants side by side", subject->source},
        .legend = {[STANDING_BASELINE] = "the baseline",
                   [STANDING_BETTER] = "clearly better",
                   [STANDING_WORSE] = "clearly worse",
                   [STANDING_UNCLEAR] = "no clear difference"},
        .interval = comparison->study->replicas > 1 ? "interval of the change" : NULL,
        .headings = {"value", "change"},
        .pairs_panels = true,
        .absence = "No job was submitted",
    };
    char *remark = NULL;

    ARRAY_EACH (user, subject->users)
        add_users_figures(&chart, comparison, *user);
    ARRAY_EACH (metric, metrics)
        add_metric(&chart, comparison, *metric);
    if (chart.panels.count == 0)
        remark = add_main_metrics(&chart, comparison);
    add_remark(&chart, comparison, 1, comparison->variant_count, remark);
    return draw_and_clear(&chart, format, err);
}

struct user_change {
    uint32_t user;
    double jobs;
    double before_s;
    const struct judgement *wait;
    double jobs_lost; /* Killed or never started, beyond the baseline's. */
    enum verdict verdict;
    size_t rank; /* Among those of its verdict. */
};

typedef ARRAY(struct user_change) change_list;

/* Winners and losers take turns, so that neither crowds the other out. The unclear come last,
 * by their jobs: their largest changes are only those of the users with the fewest.
 */
static int by_claim(const void *left, const void *right)
{
    const struct user_change *a = left;
    const struct user_change *b = right;
    bool a_is_unclear = a->verdict == VERDICT_UNCLEAR;
    bool b_is_unclear = b->verdict == VERDICT_UNCLEAR;

    if (a_is_unclear != b_is_unclear)
        return COMPARE(a_is_unclear, b_is_unclear);
    if (a_is_unclear && a->jobs != b->jobs)
        return COMPARE(b->jobs, a->jobs);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(b->verdict, a->verdict);
}

/* Those without a change come last. */
static int by_change(const void *left, const void *right)
{
    const struct user_change *a = left;
    const struct user_change *b = right;
    int order = COMPARE(fmin(a->wait->change.mean, INFINITY), fmin(b->wait->change.mean, INFINITY));

    return order ? order : COMPARE(a->user, b->user);
}

static struct user_change change_of(const struct comparison *comparison, size_t variant,
                                    uint32_t user)
{
    const struct judgement *before = comparison_at(comparison, 0, 0);
    const struct judgement *after = comparison_at(comparison, variant, 0);
    size_t jobs = user_column(user, USER_JOBS);
    size_t wait = user_column(user, USER_WAIT_MEAN);

    return (struct user_change){
        .user = user,
        .jobs = before[jobs].value.mean > 0 ? before[jobs].value.mean : after[jobs].value.mean,
        .before_s = before[wait].value.mean,
        .wait = &after[wait],
        .jobs_lost = after[user_column(user, USER_UNSTARTED)].change.mean +
                     after[user_column(user, USER_KILLED)].change.mean,
    };
}

static change_list changes_of(const struct comparison *comparison, size_t variant,
                              const id_list *only)
{
    change_list changes = {0};

    for (enum verdict verdict = VERDICT_UNCLEAR; verdict <= VERDICT_WORSE; verdict++) {
        id_list users = comparison_users(comparison, variant, verdict);

        ARRAY_EACH (user, users) {
            if (only->count && !id_list_has(only, *user))
                continue;
            ARRAY_PUSH(changes, change_of(comparison, variant, *user));
            ARRAY_LAST(changes).verdict = verdict;
            ARRAY_LAST(changes).rank = (size_t)(user - users.items);
        }
        ARRAY_FREE(users);
    }
    ARRAY_SORT(changes, by_claim);
    return changes;
}

static struct estimate change_row(struct estimates_chart *chart, const char *name,
                                  enum standing standing, const struct user_change *change)
{
    struct interval moved = change->wait->change;

    return (struct estimate){
        name,
        standing,
        moved.mean,
        moved.low,
        moved.high,
        .cells = {said(chart, metric_say(METRIC_IN_JOBS, change->jobs)),
                  said(chart, metric_say(METRIC_IN_SECONDS, change->before_s)),
                  said(chart, metric_say(METRIC_IN_SECONDS, change->wait->value.mean)),
                  said(chart, metric_say_change(METRIC_IN_SECONDS, moved.mean)),
                  said(chart, metric_say_change(METRIC_IN_JOBS, change->jobs_lost))},
    };
}

/* Each user counts by their jobs. */
static struct estimate others_row(struct estimates_chart *chart, const struct user_change *changes,
                                  size_t count)
{
    struct judgement wait = {.change = {0, NAN, NAN}};
    struct user_change all = {.wait = &wait};
    double compared_jobs = 0;

    for (size_t i = 0; i < count; i++) {
        all.jobs += changes[i].jobs;
        all.jobs_lost += changes[i].jobs_lost;
        compared_jobs += isnan(changes[i].wait->change.mean) ? 0 : changes[i].jobs;
    }
    if (compared_jobs == 0)
        all.before_s = wait.value.mean = wait.change.mean = NAN;
    for (size_t i = 0; i < count; i++) {
        if (isnan(changes[i].wait->change.mean))
            continue;

        double weight = changes[i].jobs / compared_jobs;

        all.before_s += weight * changes[i].before_s;
        wait.value.mean += weight * changes[i].wait->value.mean;
        wait.change.mean += weight * changes[i].wait->change.mean;
    }
    return change_row(chart, estimates_text(chart, "%s others", say_number((double)count).text),
                      STANDING_UNJUDGED, &all);
}

static void add_winners(struct estimates_chart *chart, const struct comparison *comparison,
                        size_t variant, const id_list *only, size_t rows)
{
    change_list changes = changes_of(comparison, variant, only);
    size_t count = changes.count;
    size_t judged[VERDICT_WORSE + 1] = {0};
    struct estimate_panel panel = {.key = comparison->variants[variant].name,
                                   .measure = MEASURE_SECONDS};

    ARRAY_EACH (change, changes)
        judged[change->verdict]++;
    panel.title = estimates_text(chart, "%s: %s, %s%s", comparison->variants[variant].name,
                                 say_count((double)judged[VERDICT_BETTER], "winner").text,
                                 say_count((double)judged[VERDICT_WORSE], "loser").text,
                                 comparison_drops_jobs(comparison, variant) ? " *" : "");
    panel.axis_title = "Change in the user's mean wait (shorter to the left)";
    changes.count = count > rows ? rows - 1 : count;
    ARRAY_SORT(changes, by_change);
    ARRAY_EACH (change, changes)
        ARRAY_PUSH(panel.rows, change_row(chart, comparison_user_name(comparison, change->user),
                                          standing_of(change->verdict), change));
    if (count > rows) {
        ARRAY_PUSH(panel.rows, others_row(chart, changes.items + rows - 1, count - rows + 1));
        chart->legend[STANDING_UNJUDGED] = "the others' mean";
    }
    ARRAY_PUSH(chart->panels, panel);
    ARRAY_FREE(changes);
}

static bool anyone_loses_jobs(const struct comparison *comparison, size_t first, size_t end)
{
    for (size_t variant = first; variant < end; variant++) {
        for (uint32_t user = 0; user < comparison->scoring.users; user++) {
            if (comparison_loses_jobs(comparison, variant, user))
                return true;
        }
    }
    return false;
}

struct picture *picture_of_winners(const struct comparison *comparison, size_t variant,
                                   const struct plot_subject *subject, enum picture_format format,
                                   struct error *err)
{
    size_t first = variant ? variant : 1;
    size_t end = variant ? variant + 1 : comparison->variant_count;
    int64_t rows = min64(USER_ROWS_MAX, max64(USER_ROWS_LEAST, ROWS_MAX / (int64_t)(end - first)));
    bool shows_losses = anyone_loses_jobs(comparison, first, end);
    struct estimates_chart chart = {
        .caption = {"Who gains and who loses", subject->source},
        .legend = {[STANDING_BETTER] = "clearly gains",
                   [STANDING_WORSE] = "clearly loses",
                   [STANDING_UNCLEAR] = "no clear difference"},
        .interval = comparison->study->replicas > 1 ? "interval" : NULL,
        .headings = {"jobs", "before", "after", "change", shows_losses ? "jobs lost" : NULL},
        .absence = "No job starts",
    };

    for (size_t each = first; each < end; each++)
        add_winners(&chart, comparison, each, &subject->users, (size_t)rows);
    add_remark(&chart, comparison, first, end,
               xasprintf("Before is under %s. %s", variant_title(comparison->variants),
                         shows_losses ? "Whoever clearly has more jobs killed or never started "
                                        "loses, whatever their waits. "
                                      : ""));
    return draw_and_clear(&chart, format, err);
}
