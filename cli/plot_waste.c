/* Hours that went to waste. */
#include "base/text.h"
#include "cli/plot_charts.h"
#include "cli/plot_users.h"
#include "plots/reduce.h"
#include "plots/tallies.h"

#define LOSER_ROWS 12
#define IDLE_REMARK                                                                                \
    "Each idle GPU is put down to what stood between it and the waiting job that was closest to "  \
    "starting on it."

static const struct {
    const char *name;
    const char *detail;
} LOSSES[LOSS_COUNT] = {
    [LOSS_PREEMPTED] = {"preempted", "stopped to make room for another job"},
    [LOSS_EQUALIZER] = {"equalizer", "killed to even out besteffort jobs"},
    [LOSS_LIMIT] = {"limits", "killed for going beyond a limit"},
    [LOSS_NODE_FAIL] = {"node failures", "its node or GPU went down"},
    [LOSS_FAILED] = {"failed", "the job itself failed"},
    [LOSS_TIMEOUT] = {"time limit", "stopped before its work was done"},
    [LOSS_REQUEUED] = {"requeued or cancelled", "stopped for another reason"},
    [LOSS_RESTART] = {"restarts", "spent on resuming from a checkpoint"},
};

static struct tally_chart chart_make(const struct plot_subject *subject, const char *title,
                                     enum resource resource)
{
    return (struct tally_chart){.caption = {title, .subtitle = subject->source},
                                .unit = resource == RESOURCE_GPUS ? "GPU-hours" : "CPU-hours",
                                .runs = plot_run_names(subject),
                                .totals = xcalloc(subject->runs.count, sizeof(char *))};
}

/* A trace says which attempts were interrupted, but only some tell that their work was lost. */
static bool has_interruptions(const struct history *history)
{
    ARRAY_EACH (attempt, history->attempts)
        if (attempt->state == STATE_PREEMPTED || attempt->state == STATE_REQUEUED ||
            attempt->state == STATE_NODE_FAIL)
            return true;
    return false;
}

const char *plot_lack_of_losses(const struct plot_subject *subject)
{
    ARRAY_EACH (run, subject->runs)
        ARRAY_EACH (attempt, run->of.history->attempts)
            if (attempt->lost_s > 0)
                return NULL;
    return "no work is known to have been lost";
}

static char *describe_loss(const struct plotted_run *run, const struct series_query *query,
                           double lost, const char *unit)
{
    double *levels = series_over_time(run->of.workload, run->of.history, query);
    double held = 0;
    char texts[2][NUMBER_TEXT_SIZE];

    for (size_t group = 0; group < query->group_count; group++)
        held += series_total(query, levels + group * query->bins) / HOUR_S;
    free(levels);
    if (lost <= 0 && !run->of.run && has_interruptions(run->of.history))
        return xstrdup("jobs were interrupted, but the trace does not tell what that lost");
    return xasprintf("lost %s of %s %s held (%.1f%%)", tallies_amount_text(lost, texts[0]),
                     tallies_amount_text(held, texts[1]), unit, held > 0 ? 100 * lost / held : 0);
}

/* Those who lost the most, and the rest together. User u's hours in run r are at [u * runs + r].
 * Returns the name of the rest, for the caller to free.
 */
static char *add_losers(struct tally_chart *chart, const struct intern *users, const double *hours)
{
    size_t runs = chart->runs.count, count = intern_count(users);
    const char **names = xcalloc(count, sizeof *names);
    double *sums = xcalloc(count, sizeof *sums);
    double *rest = xcalloc(runs, sizeof *rest);
    char text[NUMBER_TEXT_SIZE];

    for (size_t i = 0; i < count * runs; i++) {
        names[i / runs] = intern_text(users, (uint32_t)(i / runs));
        sums[i / runs] += hours[i];
    }

    struct grouping rows = reduce_to_rows(sums, names, count, LOSER_ROWS);
    char *others = xasprintf("%s others", text_grouped((double)rows.others, 0, text));

    ARRAY_EACH (user, rows.named)
        tallies_add(chart, 1, names[*user], NULL, hours + *user * runs);
    for (size_t i = 0; i < count * runs; i++)
        rest[i % runs] += rows.row_of[i / runs] == rows.named.count ? hours[i] : 0;
    tallies_add(chart, 1, others, NULL, rest);
    chart->sections[1].title = rows.named.count ? "By user" : NULL;
    grouping_clear(&rows);
    free(rest);
    free(sums);
    free(names);
    return others;
}

struct picture *plot_lost(const struct plot_subject *subject, enum picture_format format,
                          struct error *err)
{
    size_t runs = subject->runs.count;
    uint32_t users = intern_count(&subject->workload->users);
    uint32_t *own_group = plot_chosen_users(subject);
    struct series_query query = plot_query(subject, 1);
    double *by_cause = xcalloc(LOSS_COUNT * runs, sizeof *by_cause);
    double *by_user = xcalloc((users + 1) * runs, sizeof *by_user);

    for (uint32_t user = 0; user < users; user++)
        own_group[user] = own_group[user] == ID_NONE ? ID_NONE : user;
    query.resource = plot_main_resource(subject);
    query.group_of_user = own_group;
    query.group_count = users;

    struct tally_chart chart = chart_make(subject, "Lost work", query.resource);

    chart.caption.remark = "Work is lost when an attempt is cut short and what it did since its "
                           "last checkpoint has to be done again, or is given up.";
    chart.sections[0] = (struct tally_section){"By cause", .absence = "No loss is known."};
    for (size_t run = 0; run < runs; run++) {
        const struct plotted_run *plotted = &subject->runs.items[run];
        double *lost = series_lost_hours(subject->workload, plotted->of.history, &query);
        double all = 0;

        for (size_t i = 0; i < (size_t)users * LOSS_COUNT; i++) {
            by_cause[i % LOSS_COUNT * runs + run] += lost[i];
            by_user[i / LOSS_COUNT * runs + run] += lost[i];
            all += lost[i];
        }
        chart.totals[run] = describe_loss(plotted, &query, all, chart.unit);
        free(lost);
    }
    for (size_t cause = 0; cause < LOSS_COUNT; cause++)
        tallies_add(&chart, 0, LOSSES[cause].name, LOSSES[cause].detail, by_cause + cause * runs);
    tallies_sort(&chart, 0);

    char *others = add_losers(&chart, &subject->workload->users, by_user);
    struct picture *picture = tallies_draw(&chart, format, err);

    tallies_clear(&chart);
    free(others);
    free(own_group);
    free(by_cause);
    free(by_user);
    return picture;
}

static char *describe_idleness(const struct idle_report *report, bool is_narrowed)
{
    char texts[3][NUMBER_TEXT_SIZE];

    return xasprintf("%s of %s GPU-hours were idle while %s waited; %s while none did",
                     tallies_amount_text((double)report->waiting_s / HOUR_S, texts[0]),
                     tallies_amount_text((double)report->capacity_s / HOUR_S, texts[1]),
                     is_narrowed ? "their jobs" : "jobs",
                     tallies_amount_text((double)report->quiet_s / HOUR_S, texts[2]));
}

static struct idle_report *play_for_idleness(const struct plot_subject *subject,
                                             const struct plotted_run *run)
{
    struct case_file file = plot_case_file(subject, run);
    struct idle_options options = {.exact_surveys = PLOT_EXACT_SURVEYS};
    uint32_t *chosen = plot_chosen_users(subject);
    range_list waits = {0};

    if (subject->users.count > 0) {
        waits = series_gpu_waits(subject->workload, run->of.history, chosen);
        options.only_during = &waits;
    }

    struct idle_report *report = idle_explain(&file, options, plot_notes(subject, run));

    ARRAY_FREE(waits);
    free(chosen);
    return report;
}

struct picture *plot_idle(const struct plot_subject *subject, enum picture_format format,
                          struct error *err)
{
    size_t runs = subject->runs.count;
    double *hours = xcalloc(OBSTACLE_COUNT * runs, sizeof *hours);
    struct tally_chart chart =
        chart_make(subject, "Why GPUs were idle while jobs waited", RESOURCE_GPUS);

    chart.caption.remark = IDLE_REMARK;
    chart.sections[0] = (struct tally_section){
        "By cause", .absence = "No GPU was idle while a job waited for one."};
    for (size_t run = 0; run < runs; run++) {
        const struct plotted_run *plotted = &subject->runs.items[run];
        struct idle_report *played = plotted->idle ? NULL : play_for_idleness(subject, plotted);
        const struct idle_report *report = played ? played : plotted->idle;

        for (size_t cause = 0; cause < OBSTACLE_COUNT; cause++)
            hours[cause * runs + run] = (double)report->causes.gpu_s[cause] / HOUR_S;
        chart.totals[run] = describe_idleness(report, subject->users.count > 0);
        if (report->is_sampled)
            chart.caption.remark =
                IDLE_REMARK " The totals are exact. The causes are from a sample of instants, and "
                            "may be off by 1 or 2% of the total.";
        idle_report_destroy(played);
    }
    for (enum obstacle cause = 0; cause < OBSTACLE_COUNT; cause++)
        tallies_add(&chart, 0, cause == OBSTACLE_NO_DEMAND ? "no demand" : obstacle_name(cause),
                    obstacle_text(cause), hours + cause * runs);
    tallies_sort(&chart, 0);

    struct picture *picture = tallies_draw(&chart, format, err);

    tallies_clear(&chart);
    free(hours);
    return picture;
}
