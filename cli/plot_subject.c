#include "cli/plot_subject.h"

#include "plots/ticks.h"

void plot_subject_add_recorded(struct plot_subject *subject)
{
    const struct workload *workload = subject->workload;
    struct plotted_run run = {
        .name = xstrdup("Recorded"),
        .of = {workload, &workload->recorded, subject->site, .window = subject->window},
    };

    if (window_is_set(subject->window)) {
        run.cut = xcalloc(1, sizeof *run.cut);
        *run.cut = history_in_window(workload, &workload->recorded, subject->window);
        run.of.history = run.cut;
    }
    ARRAY_PUSH(subject->runs, run);
}

void plot_subject_simulate(struct plot_subject *subject, const char *policy,
                           const struct site *site, struct notes *notes)
{
    struct run_options how = {subject->seed, .window = subject->window};
    struct plotted_run made = {.name = xasprintf("Simulated: %s", policy)};
    struct watcher watcher;

    /* When some users waited is known only afterwards. */
    if (subject->draws_idle && subject->users.count == 0 &&
        site_capacity(site, RESOURCE_GPUS) > 0) {
        watcher =
            idle_watch_begin(site, (struct idle_options){.exact_surveys = PLOT_EXACT_SURVEYS});
        how.watcher = &watcher;
    }
    made.run = run_simulate(site, subject->workload, &how, notes);
    made.of =
        (struct results){subject->workload, &made.run->history, site, made.run, subject->window};
    made.idle = how.watcher ? idle_watch_finish(watcher) : NULL;
    ARRAY_PUSH(subject->runs, made);
}

void plot_subject_clear(struct plot_subject *subject)
{
    ARRAY_EACH (run, subject->runs) {
        if (run->cut)
            history_clear(run->cut);
        free(run->cut);
        free(run->name);
        run_destroy(run->run);
        idle_report_destroy(run->idle);
    }
    if (subject->free_own)
        subject->free_own(subject->own);
    ARRAY_FREE(subject->runs);
    ARRAY_FREE(subject->users);
    free(subject->source);
    *subject = (struct plot_subject){0};
}

struct time_range plot_span(const struct plot_subject *subject)
{
    struct time_range common = {TIME_NEVER, 0};

    ARRAY_EACH (run, subject->runs) {
        struct time_range span = history_span(run->of.history);

        if (span.from < span.until)
            common =
                (struct time_range){min64(common.from, span.from), max64(common.until, span.until)};
    }
    return common.from < common.until ? common : (struct time_range){0};
}

struct period plot_period(const struct plot_subject *subject, struct time_range span)
{
    return (struct period){(double)span.from, (double)span.until, subject->workload->has_dates};
}

/* Round steps are easier to read, and do not beat against the daily cycle. */
struct series_query plot_query(const struct plot_subject *subject, size_t most_bins)
{
    struct time_range span = plot_span(subject);
    int64_t length_s = span.until - span.from;
    int64_t step_s = (int64_t)ticks_round_duration((double)length_s / (double)most_bins);

    return (struct series_query){.kind = SERIES_USED,
                                 .span = span,
                                 .bins = (size_t)max64(1, round_up(length_s, step_s) / step_s),
                                 .step_s = step_s};
}

bool plot_ever_holds(const struct plot_subject *subject, enum resource resource)
{
    ARRAY_EACH (run, subject->runs)
        ARRAY_EACH (attempt, run->of.history->attempts)
            if (attempt->start != TIME_NONE &&
                holding_amount(history_holding(run->of.history, attempt), resource) > 0)
                return true;
    return false;
}

enum resource plot_main_resource(const struct plot_subject *subject)
{
    bool has_gpus = site_capacity(subject->site, RESOURCE_GPUS) > 0;

    if (subject->workload->gpus_unknown)
        return RESOURCE_CPUS;
    if (plot_ever_holds(subject, RESOURCE_GPUS))
        return RESOURCE_GPUS;
    return has_gpus && !plot_ever_holds(subject, RESOURCE_CPUS) ? RESOURCE_GPUS : RESOURCE_CPUS;
}

const char *plot_resource_name(enum resource resource)
{
    return resource == RESOURCE_GPUS ? "GPUs" : resource == RESOURCE_CPUS ? "CPUs" : "Memory (GiB)";
}

text_list plot_run_names(const struct plot_subject *subject)
{
    text_list names = {0};

    ARRAY_EACH (run, subject->runs)
        ARRAY_PUSH(names, run->name);
    return names;
}

struct case_file plot_case_file(const struct plot_subject *subject, const struct plotted_run *run)
{
    return (struct case_file){run->of.site, subject->workload, subject->window,
                              .is_simulated = run->of.run != NULL, .seed = subject->seed};
}
