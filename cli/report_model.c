/* A report's section on how well the model matches the history. */
#include "cli/report.h"
#include "replay/validate_words.h"

static void add_figure(struct page *page, const char *name, const struct figure *figure,
                       enum metric_unit unit)
{
    const struct spread *replicas = &figure->replicas;
    struct metric_text low = metric_say(unit, replicas->low);
    struct metric_text high = metric_say(unit, replicas->high);
    char *range = xasprintf("%s to %s", low.text, high.text);

    page_cell(page, name);
    page_cell(page, metric_say(unit, figure->recorded).text);
    page_cell(page, metric_say(unit, replicas->mean).text);
    page_cell(page, metric_say_change(unit, figure_error(figure)).text);
    page_cell(page, strcmp(low.text, high.text) != 0 ? range : "");
    free(range);
}

static void add_figures(struct page *page, const struct validation *validation)
{
    static const char *const headings[] = {"Figure", "Recorded", "Model", "Error",
                                           "Range of the replicas"};

    page_table(page, NULL, "lrrrr");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        page_cell(page, headings[i]);
    add_figure(page, "Mean wait", &validation->all.mean_s, METRIC_IN_SECONDS);
    add_figure(page, "Median wait", &validation->all.median_s, METRIC_IN_SECONDS);
    add_figure(page, "P95 wait", &validation->all.p95_s, METRIC_IN_SECONDS);
    add_figure(page, validation->resource == RESOURCE_GPUS ? "GPU utilization" : "CPU utilization",
               &validation->utilization, METRIC_AS_SHARE);
    add_figure(page, "Preemptions", &validation->preemptions, METRIC_IN_JOBS);
    add_figure(page, "Jobs never started", &validation->unstarted, METRIC_IN_JOBS);
}

/* Causes in a row that call for the same advice share it. */
static void add_causes(struct page *page, const struct validation *validation)
{
    const struct cause *causes = validation->causes.items;
    size_t count = validation->causes.count;

    if (count)
        page_say(page, PAGE_HEADING, "Likely cause%s of error", count > 1 ? "s" : "");
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && strcmp(causes[next].advice, causes[first].advice) == 0)
            page_say(page, PAGE_ITEM, "%s", causes[next++].evidence);
        page_say(page, PAGE_PLAIN, "%s", causes[first].advice);
        for (size_t i = first; i < next && causes[i].example; i++)
            page_say(page, PAGE_CODE, "%s", causes[i].example);
    }
}

void report_model(struct writer *writer, const struct dossier *dossier)
{
    const struct validation *validation = dossier->validation;
    struct page *page = writer->page;

    page_section(page, "model", "How well the model matches the history");
    if (!validation) {
        page_say(page, PAGE_PLAIN,
                 "There is no recorded history here to hold the model to. For figures that hold "
                 "for your cluster, make the report from its own export: evenq site --how slurm "
                 "(or oar) prints the commands.");
        return;
    }
    page_say(page, PAGE_PLAIN,
             "The model played the same jobs under the site's own policy, in %s with slightly "
             "different timing. Its match is rated %s.%s%s",
             say_count((double)validation->replicas, "replica").text, trust_name(validation->trust),
             validation->worst_miss ? " " : "",
             validation->worst_miss ? validation->worst_miss : "");
    if (!inputs_have_site(writer->options, validation->workload))
        page_say(page, PAGE_CAUTION,
                 "The site was only inferred from the trace. Give the real one with --site.");
    add_figures(page, validation);
    add_causes(page, validation);
    report_picture(writer,
                   picture_of_validation(validation, &dossier->subject, PICTURE_SVG, writer->err));
}
