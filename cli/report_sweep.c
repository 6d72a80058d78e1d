/* The report on a sweep's file, which holds metrics but neither jobs nor a site. */
#include "cli/report.h"
#include "replay/validate_words.h"
#include "sim/testbed/variant.h"

#define POINT_ROWS_MAX 500

static const enum metric SHOWN[] = {METRIC_WAIT_MEAN,   METRIC_WAIT_P95,  METRIC_WORST_USER_WAIT,
                                    METRIC_UTILIZATION, METRIC_UNSTARTED, METRIC_KILLED,
                                    METRIC_LOST_HOURS};

/* Those that drop jobs come last, and before them those in which nothing started. */
static int best_first(const void *left, const void *right)
{
    const struct sweep_point *a = *(const struct sweep_point *const *)left;
    const struct sweep_point *b = *(const struct sweep_point *const *)right;
    double a_s = fmin(a->metrics[METRIC_WAIT_MEAN], INFINITY);
    double b_s = fmin(b->metrics[METRIC_WAIT_MEAN], INFINITY);

    if (a->drops_jobs != b->drops_jobs)
        return COMPARE(a->drops_jobs, b->drops_jobs);
    return a_s != b_s ? COMPARE(a_s, b_s) : COMPARE(a, b);
}

typedef ARRAY(const struct sweep_point *) ranking;

static void add_finding(struct writer *writer, const struct sweep_results *sweep,
                        const struct sweep_point *best)
{
    const struct sweep_point *first = sweep->points.items;
    size_t dropping = 0;
    char *text = xasprintf("Of %s, %s has the shortest mean wait: %s",
                           say_count((double)sweep->points.count, "point").text, best->name,
                           say_duration(best->metrics[METRIC_WAIT_MEAN]).text);

    if (best == first)
        say_more(&text, ". It is the first, the baseline.");
    else
        say_more(&text, ", against %s at the first, %s.",
                 say_duration(first->metrics[METRIC_WAIT_MEAN]).text, first->name);
    ARRAY_EACH (point, sweep->points)
        dropping += point->drops_jobs;
    if (dropping)
        say_more(&text, " That leaves out %s at which more jobs are killed or never start.",
                 say_count((double)dropping, "point").text);
    page_section(writer->page, "finding", "The finding");
    report_words(writer, PAGE_LEAD, text);
    page_say(writer->page, PAGE_CAUTION,
             "The best of many is partly luck. A sweep's file has no intervals, no users and no "
             "history: for those, make a report from the trace with the flags given below.");
}

static bool differs(const struct sweep_results *sweep, enum metric metric)
{
    struct extent extent = EXTENT_EMPTY;

    ARRAY_EACH (point, sweep->points)
        extent_add(&extent, point->metrics[metric]);
    return extent.low < extent.high;
}

static void add_plots(struct writer *writer, const struct sweep_results *sweep)
{
    static const enum metric traded[] = {METRIC_WORST_USER_WAIT, METRIC_UTILIZATION};
    struct sweep_axes axes;
    char *alike = NULL;

    sweep_axes_choose(sweep, NULL, &axes, writer->err);
    page_section(writer->page, "plots", "Plots");
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++) {
        enum metric metric = SHOWN[i];
        bool is_loss = metric >= METRIC_UNSTARTED && metric <= METRIC_LOST_HOURS;

        if (is_loss && !differs(sweep, metric))
            say_more(&alike, "%s%s (%s)",
                     alike ? ", " : "The same at every point: ", METRICS[metric].label,
                     metric_say(METRICS[metric].unit, sweep->points.items->metrics[metric]).text);
        else
            report_picture(writer,
                           picture_of_heatmap(sweep, axes, metric, PICTURE_SVG, writer->err));
    }
    if (alike)
        page_say(writer->page, PAGE_ASIDE, "%s.", alike);
    free(alike);
    for (size_t i = 0; i < COUNT_OF(traded); i++)
        report_picture(
            writer, picture_of_front(sweep, METRIC_WAIT_MEAN, traded[i], PICTURE_SVG, writer->err));
}

static void add_points(struct writer *writer, const ranking *ranked)
{
    struct page *page = writer->page;

    page_section(page, "points", "Points");
    if (ranked->count > POINT_ROWS_MAX)
        page_say(page, PAGE_PLAIN, "These are the %d best by mean wait; the file has all.",
                 POINT_ROWS_MAX);
    page_table(page, "point-table", "lrrrrrrr");
    page_cell(page, "Point");
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++)
        page_cell(page, metric_title(SHOWN[i]).text);
    for (size_t rank = 0; rank < ranked->count && rank < POINT_ROWS_MAX; rank++) {
        page_cell(page, ranked->items[rank]->name);
        for (size_t i = 0; i < COUNT_OF(SHOWN); i++)
            report_metric(writer, METRICS[SHOWN[i]].unit, ranked->items[rank]->metrics[SHOWN[i]]);
    }
}

/* The flags that set the first point against the best, or with `applies` those that apply the best.
 * The caller frees it.
 */
static char *flags_of(const struct sweep_results *sweep, size_t best, bool applies)
{
    char *flags = xstrdup("");

    ARRAY_EACH (dimension, sweep->dimensions) {
        const char *from = sweep_value(dimension, 0);
        const char *to = sweep_value(dimension, best);
        bool is_policy = dimension == &ARRAY_LAST(sweep->dimensions);
        bool shows_both = !applies && from != to;

        if ((applies && key_supposes(dimension->key)) || (is_policy && sweep->has_sites))
            continue;

        char *value = is_policy ? xstrdup(to)
                                : xasprintf("%s=%s%s%s", dimension->key, shows_both ? from : "",
                                            shows_both ? "," : "", to);
        char *word = text_shell_word(value);
        char *before = text_shell_word(from);

        if (is_policy && shows_both)
            say_more(&flags, " --policy %s", before);
        say_more(&flags, " %s %s", is_policy ? "--policy" : applies ? "--set" : "--vary", word);
        free(before);
        free(word);
        free(value);
    }
    return flags;
}

static void add_changes(struct writer *writer, const struct sweep_results *sweep, size_t best)
{
    char *check = flags_of(sweep, best, false);
    char *apply = flags_of(sweep, best, true);

    page_section(writer->page, "changes", "Configuration to apply");
    if (best == 0)
        page_say(writer->page, PAGE_PLAIN,
                 "None, if the sweep's first point is what runs today: no other beats it.");
    page_say(
        writer->page, PAGE_PLAIN,
        "The file does not hold the site, so it cannot give the lines itself. With the "
        "sweep's trace, site and --set, the first command %s, and the second prints its lines.",
        best ? "checks the best point against the first" : "reports on that point");
    if (sweep->has_sites)
        page_say(writer->page, PAGE_ASIDE, "Give each the site and policy of the best point: %s.",
                 sweep_value(&ARRAY_LAST(sweep->dimensions), best));
    page_say(writer->page, PAGE_CODE, "evenq report TRACE --site SITE%s -o check.html", check);
    page_say(writer->page, PAGE_CODE, "evenq export --to slurm --site SITE%s", apply);
    free(check);
    free(apply);
}

void report_sweep(struct writer *writer, const struct sweep_results *sweep)
{
    ranking ranked = {0};

    ARRAY_EACH (point, sweep->points)
        ARRAY_PUSH(ranked, point);
    INVARIANT(ranked.count > 0);
    ARRAY_SORT(ranked, best_first);
    add_finding(writer, sweep, ranked.items[0]);
    add_plots(writer, sweep);
    add_points(writer, &ranked);
    add_changes(writer, sweep, (size_t)(ranked.items[0] - sweep->points.items));
    page_section(writer->page, "assumed", "What was assumed");
    page_say(writer->page, PAGE_ITEM,
             "Jobs arrive when they did, however long the waits become. Real users react.");
    page_say(writer->page, PAGE_ITEM,
             "The model's own error is not in these figures; evenq validate measures it.");
    page_say(writer->page, PAGE_ITEM, "The sweep printed its own warnings when it ran.");

    char *word = text_shell_word(writer->options->operands.items[0]);
    char *maker = sweep->command ? xasprintf("%s -o %s", sweep->command, word) : NULL;

    report_close(writer, maker);
    free(maker);
    free(word);
    ARRAY_FREE(ranked);
}
