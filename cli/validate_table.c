#include "cli/validate_table.h"

#include <stdio.h>

#include "cli/table.h"
#include "replay/validate_words.h"

#define NAME_COLUMNS_MAX 24

/* A quarter has up to 14 weeks. */
static const size_t GROUP_ROWS_MAX[BREAKDOWN_COUNT] = {10, 10, 14};

typedef struct phrase sayer(double value);

/* Causes in a row that call for the same advice share it. */
static void print_causes(const struct validation *validation)
{
    const struct cause *causes = validation->causes.items;
    size_t count = validation->causes.count;

    printf("Likely cause%s of error:\n", count > 1 ? "s" : "");
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && strcmp(causes[next].advice, causes[first].advice) == 0)
            print_paragraph("- ", causes[next++].evidence);
        print_paragraph("  ", causes[first].advice);
        for (size_t i = first; i < next && causes[i].example; i++) {
            char *example = text_printable(causes[i].example);

            printf("      %s\n", example);
            free(example);
        }
    }
}

static void print_next_step(const struct validation *validation, const struct site *site,
                            const struct options *options)
{
    enum scheduler_kind scheduler = validation->workload->scheduler;

    if (!options->site) {
        puts("The site was only inferred from the trace, so give the real one with --site first.");
        if (scheduler != SCHEDULER_NATIVE)
            printf("`evenq site --how %s` says what to export.\n",
                   scheduler == SCHEDULER_OAR ? "oar" : "slurm");
    } else if (validation->causes.count == 0 && validation->trust == TRUST_UNCLEAR) {
        puts("A longer history would say more.");
    } else if (validation->causes.count == 0 && site->settings.main.kills_delay_starts &&
               validation->preemptions.recorded > 0 && figure_error(&validation->all.mean_s) < 0) {
        print_paragraph("",
                        "The model has a known gap here, though: this scheduler starts nothing in "
                        "a pass that kills, and real kills can follow one another for longer than "
                        "simulated ones. Try a span with few preemptions, with --from and --to.");
    } else if (validation->causes.count == 0) {
        print_paragraph("", "Next, read what `evenq site --site SITE` says that it guessed or does "
                            "not model, and narrow the miss down with --from and --to.");
    }
}

static void print_opening(const struct validation *validation, const struct site *site,
                          const struct options *options)
{
    print_paragraph("", validation->verdict);
    if (validation->worst_miss)
        print_paragraph("", validation->worst_miss);
    putchar('\n');
    if (validation->causes.count)
        print_causes(validation);
    else
        print_paragraph("",
                        "No cause of error was found: no sign of a drain, a stall, a wrong cap, a "
                        "change of configuration, wrongly rejected jobs or unexplained kills.");
    if (validation->trust != TRUST_GOOD)
        print_next_step(validation, site, options);
}

static void print_heading(const struct validation *validation, const struct site *site,
                          const struct options *options)
{
    struct table table = {.alignment = "ll"};

    table_add_all(&table, "Site", options->site ? site->name : "from the trace", "Policy",
                  options->policy ? options->policy : "the site's own", NULL);
    ARRAY_EACH (assignment, options->sets) {
        table_skip(&table);
        table_add(&table, "with %s", options_shown_set(options, *assignment));
    }
    table_add(&table, "History");
    table_add(&table, "%s in %s, from %s to %s",
              say_count((double)validation->all.jobs, "job").text,
              say_duration((double)(validation->span.until - validation->span.from)).text,
              say_instant(validation->workload, validation->span.from).text,
              say_instant(validation->workload, validation->span.until).text);
    table_add(&table, "Model");
    table_add(&table, "the mean of %s", say_count((double)validation->replicas, "replica").text);
    putchar('\n');
    table_flush(&table);
}

static void add_error(struct table *table, double error, sayer *say)
{
    struct phrase size = say(fabs(error));
    bool is_none = isnan(error) || strcmp(size.text, say(0).text) == 0;

    table_add(table, "%s%s", is_none ? "" : error < 0 ? "-" : "+", size.text);
}

/* Adds three cells: the history, the replicas' mean and their range. */
static void add_figure(struct table *table, const struct figure *figure, sayer *say)
{
    const struct spread *replicas = &figure->replicas;

    table_add_all(table, say(figure->recorded).text, say(replicas->mean).text, NULL);
    if (replicas->count)
        table_add(table, "%s to %s", say(replicas->low).text, say(replicas->high).text);
    else
        table_add(table, "-");
}

/* A share of nearly nothing would mislead, so there the error is a duration. */
static void add_wait(struct table *table, const struct validation *validation,
                     const struct figure *wait)
{
    add_figure(table, wait, say_duration);
    if (wait->recorded < validation->floor_s)
        add_error(table, figure_error(wait), say_duration);
    else
        add_error(table, validation_wait_error(validation, wait), say_percent);
}

static struct phrase say_points(double share)
{
    return isnan(share) ? say_number(share) : say_count(100 * share, "point");
}

static void print_totals(const struct validation *validation)
{
    struct table table = {.alignment = "lrrrr"};

    table_add_all(&table, "", "history", "model", "range", "error", "Wait, mean", NULL);
    add_wait(&table, validation, &validation->all.mean_s);
    table_add(&table, "Wait, median");
    add_wait(&table, validation, &validation->all.median_s);
    table_add(&table, "Wait, p95");
    add_wait(&table, validation, &validation->all.p95_s);
    table_add(&table, "%s utilization", validation->resource == RESOURCE_GPUS ? "GPU" : "CPU");
    add_figure(&table, &validation->utilization, say_percent);
    add_error(&table, figure_error(&validation->utilization), say_points);
    table_add(&table, "Preemptions");
    add_figure(&table, &validation->preemptions, say_number);
    add_error(&table, figure_error(&validation->preemptions), say_number);
    table_add(&table, "Unstarted jobs");
    add_figure(&table, &validation->unstarted, say_number);
    add_error(&table, figure_error(&validation->unstarted), say_number);
    putchar('\n');
    table_flush(&table);
}

/* Whether the group is among the `rows` that the model misses most. */
static bool is_shown(const struct breakdown *breakdown, const struct wait_group *group, size_t rows)
{
    double miss = wait_group_miss(group);
    size_t ahead = 0;

    ARRAY_EACH (other, breakdown->groups) {
        ahead += wait_group_miss(other) > miss || (wait_group_miss(other) == miss && other < group);
        if (ahead == rows)
            return false;
    }
    return true;
}

static void add_group(struct table *table, const struct validation *validation,
                      const struct wait_group *group)
{
    char *name = text_clipped(group->name, NAME_COLUMNS_MAX);

    table_add(table, "  %s", name);
    table_add(table, "%s", say_number((double)group->jobs).text);
    add_wait(table, validation, &group->mean_s);
    table_add_all(table, say_duration(group->p95_s.recorded).text,
                  say_duration(group->p95_s.replicas.mean).text, NULL);
    free(name);
}

static void print_groups(const struct validation *validation)
{
    struct table table = {.alignment = "lrrrrrrr"};
    struct phrase period = say_period(validation->period_s);
    const char *const titles[BREAKDOWN_COUNT] = {"user", "size", period.text};
    bool is_cut = false;

    table_add_all(&table, "Mean wait", "jobs", "history", "model", "range", "error", "p95: history",
                  "model", NULL);
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_COUNT; kind++) {
        const struct breakdown *breakdown = &validation->by[kind];
        size_t rows = GROUP_ROWS_MAX[kind];

        if (breakdown->groups.count > rows)
            table_add(&table, "by %s (%zu of %zu)", titles[kind], rows, breakdown->groups.count);
        else
            table_add(&table, "by %s", titles[kind]);
        is_cut |= breakdown->groups.count > rows;
        while (table.cells.count % strlen(table.alignment))
            table_skip(&table);
        ARRAY_EACH (group, breakdown->groups) {
            if (is_shown(breakdown, group, rows))
                add_group(&table, validation, group);
        }
    }
    putchar('\n');
    table_flush(&table);
    if (is_cut)
        puts("These are the groups that the model misses most; --json has all.");
}

static void add_misfit(struct table *table, const char *label, const struct misfit *misfit)
{
    table_add_all(table, label, say_percent(misfit->error).text, say_percent(misfit->noise).text,
                  say_percent(misfit->model_error).text, NULL);
}

static void print_misfits(const struct validation *validation)
{
    struct table table = {.alignment = "lrrr"};

    table_add(&table, "Error, as a share of %s", say_duration(validation->scale_s).text);
    table_add_all(&table, "in all", "noise", "beyond noise", NULL);
    add_misfit(&table, "  mean wait", &validation->misfit);
    add_misfit(&table, "  by user", &validation->by[BY_USER].misfit);
    add_misfit(&table, "  by size", &validation->by[BY_SIZE].misfit);
    add_misfit(&table, "  by period", &validation->by[BY_PERIOD].misfit);
    putchar('\n');
    table_flush(&table);
    puts(
        validation->replicas > 1
            ? "Noise is how far replicas stray by chance; what lies beyond it is the model's error."
            : "One replica cannot show the noise, so all of the error is laid to the model.");
}

static void print_assumptions(const struct validation *validation)
{
    char *text = xstrdup("Jobs arrive as recorded, whatever their users' waits.");

    if (validation->jobs_assumed.mean >= 0.5)
        say_more(&text, " The true run time of %s (%s of the hours held) is not known.",
                 say_count(validation->jobs_assumed.mean, "job").text,
                 say_percent(validation->assumed_share.mean).text);
    if (validation->jobs_revived.mean >= 0.5)
        say_more(&text, " The model starts %s that never started in the history.",
                 say_count(validation->jobs_revived.mean, "job").text);
    putchar('\n');
    print_paragraph("Assumed: ", text);
    free(text);
}

void validate_table_print(const struct validation *validation, const struct site *site,
                          const struct options *options)
{
    print_opening(validation, site, options);
    print_heading(validation, site, options);
    print_totals(validation);
    if (validation->all.jobs)
        print_groups(validation);
    if (!isnan(validation->misfit.error))
        print_misfits(validation);
    print_assumptions(validation);
}
