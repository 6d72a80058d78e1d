/* A report's sections on the comparison, and on its winners and losers. */
#include "cli/report.h"
#include "replay/validate_words.h"
#include "sim/testbed/finding.h"

#define USERS_NAMED 10

static void add_overview(struct writer *writer, const struct comparison *comparison)
{
    struct page *page = writer->page;

    page_table(page, "variants", "lrrrrrrl");
    page_cell(page, "Variant");
    for (size_t i = 0; i < COUNT_OF(OVERVIEW_METRICS); i++)
        page_cell(page, metric_title(OVERVIEW_METRICS[i]).text);
    page_cell(page, "Mean wait is");
    for (size_t variant = 0; variant < comparison->variant_count; variant++) {
        page_cell(page, comparison->variants[variant].name);
        for (size_t i = 0; i < COUNT_OF(OVERVIEW_METRICS); i++)
            report_metric(writer, METRICS[OVERVIEW_METRICS[i]].unit,
                          comparison_at(comparison, variant, OVERVIEW_METRICS[i])->value.mean);
        if (variant)
            report_verdict(writer, comparison_at(comparison, variant, METRIC_WAIT_MEAN));
        else
            page_cell(page, "the baseline");
    }
}

static void add_metrics(struct writer *writer, const struct comparison *comparison, size_t variant)
{
    static const char *const headings[] = {"Figure", "Before",  "After",
                                           "Change", "Verdict", "Interval of the change"};
    struct page *page = writer->page;

    page_table(page, NULL, "lrrrlr");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        page_cell(page, headings[i]);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct judgement *after = comparison_at(comparison, variant, metric);
        double before = comparison_at(comparison, 0, metric)->value.mean;
        enum metric_unit unit = METRICS[metric].unit;

        if (isnan(before) && isnan(after->value.mean))
            continue;

        char *interval = xasprintf("%s to %s", metric_say_change(unit, after->change.low).text,
                                   metric_say_change(unit, after->change.high).text);

        page_cell(page, metric_title(metric).text);
        report_metric(writer, unit, before);
        report_metric(writer, unit, after->value.mean);
        page_cell(page, metric_say_change(unit, after->change.mean).text);
        report_verdict(writer, after);
        page_cell(page, after->change.low < after->change.high ? interval : "");
        free(interval);
    }
}

static void name_users(struct writer *writer, const struct comparison *comparison, size_t variant,
                       enum verdict verdict)
{
    bool gains = verdict == VERDICT_BETTER;
    id_list users =
        (gains ? comparison_users : comparison_users_by_wait)(comparison, variant, verdict);
    char *text = users.count ? xasprintf("Waits are clearly %s", gains ? "shorter" : "longer")
                             : xasprintf("Nobody clearly %s", gains ? "gains" : "waits longer");

    for (size_t i = 0; i < users.count && i < USERS_NAMED; i++) {
        size_t column = user_column(users.items[i], USER_WAIT_MEAN);

        say_more(&text, "%s%s (from %s to %s)", i ? ", " : " for ",
                 comparison_user_name(comparison, users.items[i]),
                 say_duration(comparison_at(comparison, 0, column)->value.mean).text,
                 say_duration(comparison_at(comparison, variant, column)->value.mean).text);
    }
    if (users.count > USERS_NAMED)
        say_more(&text, " and %s more", say_number((double)(users.count - USERS_NAMED)).text);
    say_more(&text, ".");
    report_words(writer, PAGE_ITEM, text);
    ARRAY_FREE(users);
}

/* A user whose jobs no longer start has no wait to show it. */
static void name_losses(struct writer *writer, const struct comparison *comparison, size_t variant,
                        enum user_figure figure, const char *opening)
{
    char *text = NULL;
    size_t count = 0;

    for (uint32_t user = 0; user < comparison->scoring.users; user++) {
        const struct judgement *jobs =
            comparison_at(comparison, variant, user_column(user, figure));
        double change = jobs->change.mean;

        if ((change >= 1 || jobs->verdict == VERDICT_WORSE) && count++ < USERS_NAMED)
            say_more(&text, "%s%s (%s%s)", text ? ", " : opening,
                     comparison_user_name(comparison, user),
                     metric_say_change(METRIC_IN_JOBS, change).text,
                     jobs->change.low <= 0 ? ", which may be chance" : "");
    }
    if (count > USERS_NAMED)
        say_more(&text, " and %s more", say_number((double)(count - USERS_NAMED)).text);
    if (text) {
        say_more(&text, ".");
        report_words(writer, PAGE_ITEM, text);
    }
}

static void add_winners(struct writer *writer, const struct dossier *dossier)
{
    const struct comparison *comparison = dossier->compared.comparison;
    size_t variant = dossier->featured;

    page_section(writer->page, "winners", "Winners and losers");
    page_say(writer->page, PAGE_PLAIN, "Under %s:", variant_title(comparison->variants + variant));
    name_users(writer, comparison, variant, VERDICT_BETTER);
    name_users(writer, comparison, variant, VERDICT_WORSE);
    name_losses(writer, comparison, variant, USER_UNSTARTED,
                "On average, more jobs never start for ");
    name_losses(writer, comparison, variant, USER_KILLED,
                "On average, more jobs are killed for good for ");
    report_picture(writer, picture_of_winners(comparison, variant, &dossier->subject, PICTURE_SVG,
                                              writer->err));
}

void report_comparison(struct writer *writer, const struct dossier *dossier)
{
    const struct comparison *comparison = dossier->compared.comparison;

    page_section(writer->page, "comparison", "The comparison");
    report_words(writer, PAGE_PLAIN, finding_method(comparison));
    if (comparison->variant_count > 2) {
        for (size_t variant = 1; variant < comparison->variant_count; variant++)
            report_words(writer, PAGE_ITEM, finding_of(comparison, variant));
        add_overview(writer, comparison);
    }
    page_say(writer->page, PAGE_HEADING, "From %s to %s", variant_title(comparison->variants),
             variant_title(comparison->variants + dossier->featured));
    add_metrics(writer, comparison, dossier->featured);
    page_say(writer->page, PAGE_ASIDE,
             "95%% of jobs start within the p95 wait. Light users ask for fewer hours than the "
             "mean user, and a light job is behind if a heavy user's job starts while it waits. A "
             "starved job waits for over a day. "
             "Slowdown is wait plus run time, over run time. Jain's index is 1 when all users get "
             "the same part of what they are due. "
             "Utilization is here of the time from the first submission to the last.");
    report_picture(writer, picture_of_comparison(comparison, (metric_list){0}, &dossier->subject,
                                                 PICTURE_SVG, writer->err));
    add_winners(writer, dossier);
}
