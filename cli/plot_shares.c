/* What users held against what they were entitled to, and their standing with the scheduler. */
#include "base/sentence.h"
#include "base/text.h"
#include "cli/plot_charts.h"
#include "cli/plot_users.h"
#include "sim/fairness.h"
#include "sim/series_core.h"

/* Lines that cross need wider steps than an area does. */
static struct series_query coarse_query(const struct plot_subject *subject)
{
    return plot_query(subject, timeline_steps(subject->runs.count) / 3);
}

static void fill_run(struct timeline_chart *chart, const struct plot_subject *subject, size_t run,
                     const struct series_query *query)
{
    struct fairness_series series =
        fairness_in_steps(&subject->runs.items[run].of, query->resource, query->span,
                          (double)query->step_s, query->bins);

    ARRAY_EACH (row, chart->rows) {
        row->panels[run].levels = xcalloc(query->bins, sizeof(double));
        row->panels[run].line = xcalloc(query->bins, sizeof(double));
    }
    for (uint32_t user = 0; user < intern_count(&subject->workload->users); user++) {
        if (query->group_of_user[user] == ID_NONE)
            continue;

        struct timeline_panel *panel = &chart->rows.items[query->group_of_user[user]].panels[run];

        for (size_t bin = 0; bin < query->bins; bin++) {
            panel->levels[bin] += series.held[user * query->bins + bin];
            panel->line[bin] += series.entitled[user * query->bins + bin];
        }
    }
    ARRAY_EACH (row, chart->rows) {
        struct timeline_panel *panel = &row->panels[run];
        double held = series_total(query, panel->levels) / HOUR_S;
        double entitled = series_total(query, panel->line) / HOUR_S;
        char texts[2][NUMBER_TEXT_SIZE];

        panel->note =
            xasprintf("%s %s-hours, entitled to %s", text_grouped(held, held < 100, texts[0]),
                      query->resource == RESOURCE_GPUS ? "GPU" : "CPU",
                      text_grouped(entitled, entitled < 100, texts[1]));
    }
    free(series.held);
    free(series.entitled);
}

struct picture *plot_shares(const struct plot_subject *subject, enum picture_format format,
                            struct error *err)
{
    struct user_groups users = user_groups_make(subject, false);
    struct series_query query = coarse_query(subject);
    struct timeline_chart chart = plot_timeline(subject, "Share against entitlement", &query);

    chart.caption.remark = "All that is held is divided among users by the site's shares, and none "
                           "gets more than they "
                           "hold and wait for. With nothing waiting, a user is entitled to what "
                           "they hold. Each row has "
                           "its own scale.";
    chart.level_name = "held";
    chart.line_name = "entitled to";
    query.resource = plot_main_resource(subject);
    user_groups_apply(&users, &query);
    for (size_t group = 0; group < query.group_count; group++)
        timeline_add_row(&chart, (struct timeline_row){
                                     users.groups[group].name, plot_resource_name(query.resource),
                                     .is_count = true, .colour = &users.groups[group].colour});
    for (size_t run = 0; run < subject->runs.count; run++)
        fill_run(&chart, subject, run, &query);

    struct picture *picture = plot_timeline_finish(&chart, subject, format, err);

    user_groups_clear(&users);
    return picture;
}

const char *plot_lack_of_factor(const struct plot_subject *subject)
{
    ARRAY_EACH (run, subject->runs)
        if (series_standing_kind(run->of.site) != STANDING_NONE)
            return NULL;
    return "no policy here has a fair-share factor or karma; --policy fairshare has one";
}

static void fill_standings(struct timeline_chart *chart, const struct plot_subject *subject,
                           size_t index, const struct series_query *query, const id_list *users)
{
    const struct plotted_run *run = &subject->runs.items[index];
    bool is_karma = series_standing_kind(run->of.site) == STANDING_KARMA;
    struct case_file file = plot_case_file(subject, run);
    double *values = series_standings(&file, users, query, plot_notes(subject, run));

    for (size_t user = 0; user < users->count; user++) {
        struct timeline_panel *panel = &chart->rows.items[user].panels[index];

        panel->level_name = is_karma ? "karma" : "fair-share factor";
        panel->levels = xmemdup(values + user * query->bins, query->bins * sizeof *values);
        panel->note = xasprintf("mean %s %.2f; %s goes first", is_karma ? "karma" : "factor",
                                series_total(query, panel->levels) /
                                    (double)max64(1, query->span.until - query->span.from),
                                is_karma ? "lower" : "higher");
    }
    free(values);
}

/* A row for each named user. Karma has no bound, so without a factor each has its own scale. */
static void add_standings(struct timeline_chart *chart, const struct plot_subject *subject,
                          const struct series_query *query, const struct user_groups *users)
{
    size_t factors = 0;

    ARRAY_EACH (run, subject->runs)
        factors += series_standing_kind(run->of.site) == STANDING_FACTOR;

    bool is_mixed = factors > 0 && factors < subject->runs.count;
    const char *amount = is_mixed ? "Value" : factors ? "Factor" : "Karma";

    chart->level_name = is_mixed  ? "fair-share factor or karma"
                        : factors ? "fair-share factor"
                                  : "karma";
    for (size_t user = 0; user == 0 || user < users->named.count; user++)
        timeline_add_row(chart, (struct timeline_row){users->groups[user].name, amount,
                                                      .least_top = factors ? 1 : 0,
                                                      .colour = &users->groups[user].colour});
    for (size_t run = 0; users->named.count > 0 && run < subject->runs.count; run++)
        fill_standings(chart, subject, run, query, &users->named);
}

/* Borrows all from `subject` but the list of runs, which the caller frees. */
static struct plot_subject with_standings(const struct plot_subject *subject, char **remark)
{
    struct plot_subject kept = *subject;

    memset(&kept.runs, 0, sizeof kept.runs);
    ARRAY_EACH (run, subject->runs) {
        if (series_standing_kind(run->of.site) != STANDING_NONE)
            ARRAY_PUSH(kept.runs, *run);
        else
            say_more(remark, " \"%s\" is left out, since its policy ignores past use.", run->name);
    }
    return kept;
}

struct picture *plot_factor(const struct plot_subject *subject, enum picture_format format,
                            struct error *err)
{
    struct user_groups users = user_groups_make(subject, false);
    struct series_query query = coarse_query(subject);
    char *remark = xstrdup("Each value is the scheduler's own as of its last event, with the usage "
                           "that these jobs made.");
    struct plot_subject kept = with_standings(subject, &remark);
    struct timeline_chart chart = plot_timeline(&kept, "Standing with the scheduler", &query);

    if (users.others)
        say_more(&remark, " Not drawn: %s.", users.others);
    chart.caption.remark = remark;
    chart.are_samples = true;
    add_standings(&chart, &kept, &query, &users);

    struct picture *picture = plot_timeline_finish(&chart, &kept, format, err);

    ARRAY_FREE(kept.runs);
    free(remark);
    user_groups_clear(&users);
    return picture;
}
