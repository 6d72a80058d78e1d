/* Waits by user, by size and by the hour of the week. */
#include <time.h>

#include "cli/plot_charts.h"
#include "cli/plot_users.h"
#include "plots/measure.h"
#include "plots/week.h"

#define REMARK                                                                                     \
    "A wait runs from when a job could first start to its first start. Jobs that never started "   \
    "are in no curve or bar."

/* None, 1, 2, 3 to 4, 5 to 8 and so on. The last has no end. */
#define SIZE_COUNT WAITS_ROWS_MAX

enum split {
    BY_USER,
    BY_SIZE,
    BY_HOUR,
};

static uint32_t size_class(int64_t amount)
{
    uint32_t class = amount > 0;

    while (class + 1 < SIZE_COUNT && amount > (int64_t)bit(class) / 2)
        class ++;
    return class;
}

static char *size_name(uint32_t class, enum resource resource)
{
    const char *unit = resource == RESOURCE_GPUS ? "GPU" : "CPU";
    unsigned most = (1U << class) / 2;

    if (class < 2)
        return xasprintf("%s %s", class ? "1" : "no", unit);
    if (class == 2)
        return xasprintf("2 %ss", unit);
    if (class + 1 == SIZE_COUNT)
        return xasprintf("over %u %ss", most / 2, unit);
    return xasprintf("%u to %u %ss", most / 2 + 1, most, unit);
}

/* By user, of the chosen ones. The caller frees it. */
static double *count_jobs(const struct plot_subject *subject, const uint32_t *chosen)
{
    double *jobs = xcalloc(intern_count(&subject->workload->users), sizeof *jobs);

    ARRAY_EACH (job, subject->workload->jobs)
        jobs[job->user] +=
            window_holds(subject->window, job->submit) && chosen[job->user] != ID_NONE;
    return jobs;
}

/* The runs and their samples, with `jobs_of_class` by user. Clear it with chart_clear. */
static struct waits_chart chart_make(const struct plot_subject *subject, const char *title,
                                     enum split split)
{
    const struct workload *workload = subject->workload;
    enum resource resource = plot_main_resource(subject);
    uint32_t *chosen = plot_chosen_users(subject);
    struct waits_chart chart = {.caption = {title, subject->source, REMARK},
                                .jobs_of_class = count_jobs(subject, chosen),
                                .runs = xcalloc(subject->runs.count, sizeof *chart.runs)};
    size_t jobs = 0;

    for (uint32_t user = 0; user < intern_count(&workload->users); user++)
        jobs += (size_t)chart.jobs_of_class[user];
    ARRAY_EACH (plotted, subject->runs) {
        struct waits_run *run = &chart.runs[chart.run_count++];
        wait_list waits = series_waits(workload, plotted->of.history);
        uint8_t *hours = split == BY_HOUR ? series_week_hours(&waits, workload->has_dates) : NULL;

        ARRAY_EACH (wait, waits) {
            uint32_t class = hours ? hours[wait - waits.items]
                             : split == BY_SIZE
                                 ? size_class(holding_amount(wait->holding, resource))
                                 : wait->user;

            if (chosen[wait->user] != ID_NONE)
                ARRAY_PUSH(run->samples, (struct wait_sample){wait->wait_s, class});
        }
        run->name = plotted->name;
        run->never_started = jobs - run->samples.count;
        ARRAY_FREE(waits);
        free(hours);
    }
    free(chosen);
    return chart;
}

static void chart_clear(struct waits_chart *chart)
{
    for (size_t run = 0; run < chart->run_count; run++)
        ARRAY_FREE(chart->runs[run].samples);
    free(chart->runs);
    free(chart->jobs_of_class);
    free(chart->classes);
}

struct picture *plot_waits(const struct plot_subject *subject, enum picture_format format,
                           struct error *err)
{
    struct waits_chart chart = chart_make(subject, "How long jobs waited", BY_USER);

    chart.rows_title = "By user";
    chart.class_count = intern_count(&subject->workload->users);
    chart.classes = xcalloc(chart.class_count, sizeof *chart.classes);
    for (uint32_t user = 0; user < chart.class_count; user++)
        chart.classes[user] = intern_text(&subject->workload->users, user);

    struct picture *picture = waits_draw(&chart, format, err);

    chart_clear(&chart);
    return picture;
}

struct picture *plot_waits_by_size(const struct plot_subject *subject, enum picture_format format,
                                   struct error *err)
{
    struct waits_chart chart = chart_make(subject, "How long jobs waited, by size", BY_SIZE);
    enum resource resource = plot_main_resource(subject);

    chart.rows_title = "By size";
    chart.keeps_order = true;
    chart.class_count = SIZE_COUNT;
    chart.classes = xcalloc(SIZE_COUNT, sizeof *chart.classes);
    free(chart.jobs_of_class);
    chart.jobs_of_class = xcalloc(SIZE_COUNT, sizeof *chart.jobs_of_class);
    for (uint32_t class = 0; class < SIZE_COUNT; class ++)
        chart.classes[class] = size_name(class, resource);
    for (size_t run = 0; run < chart.run_count; run++)
        ARRAY_EACH (sample, chart.runs[run].samples)
            chart.jobs_of_class[sample->class]++;

    struct picture *picture = waits_draw(&chart, format, err);

    for (size_t class = 0; class < SIZE_COUNT; class ++)
        free((char *)chart.classes[class]);
    chart_clear(&chart);
    return picture;
}

/* The caller frees it. */
static char *week_title(bool has_dates)
{
    if (!has_dates)
        return xstrdup("When the wait began, in weeks that are counted from time zero");
    tzset();
    if (!daylight)
        return xasprintf("When the wait began (%s)", tzname[0]);
    return xasprintf("When the wait began (%s or %s, as the clocks stood)", tzname[0], tzname[1]);
}

const char *plot_lack_of_days(const struct plot_subject *subject)
{
    struct extent submits = EXTENT_EMPTY;

    ARRAY_EACH (job, subject->workload->jobs) {
        if (window_holds(subject->window, job->submit))
            extent_add(&submits, (double)job->submit);
    }
    return submits.high - submits.low >= DAY_S ? NULL : "all jobs came within a day";
}

struct picture *plot_waits_by_hour(const struct plot_subject *subject, enum picture_format format,
                                   struct error *err)
{
    struct waits_chart waits =
        chart_make(subject, "How long jobs waited, by the hour of the week", BY_HOUR);
    char *axis_title = week_title(subject->workload->has_dates);
    struct week_chart chart = {waits.caption, subject->workload->has_dates, axis_title, waits.runs,
                               waits.run_count};

    chart.caption.remark = "A wait runs from when a job could first start to its first start. "
                           "Only jobs that started are counted.";

    struct picture *picture = week_draw(&chart, format, err);

    free(axis_title);
    chart_clear(&waits);
    return picture;
}
