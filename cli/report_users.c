/* A report's table of users. */
#include "cli/cells.h"
#include "cli/report.h"

static void add_run_cells(struct writer *writer, const struct summary *summary,
                          const struct user_summary *user)
{
    double hours = summary->share_of == RESOURCE_GPUS ? user->gpu_hours : user->cpu_hours;

    page_cell(writer->page, user->name);
    report_metric(writer, METRIC_IN_JOBS, (double)user->jobs);
    page_value(writer->page, cell_hours(hours).text, hours, PAGE_NEUTRAL);
    report_metric(writer, METRIC_AS_SHARE, user->share);
    report_metric(writer, METRIC_IN_SECONDS, user->waits.mean_s);
}

static void add_own_cells(struct writer *writer, const struct user_summary *user)
{
    report_metric(writer, METRIC_IN_SECONDS, user->waits.p95_s);
    report_metric(writer, METRIC_IN_JOBS, (double)(user->jobs - user->jobs_started));
    report_metric(writer, METRIC_IN_JOBS, (double)user->preemptions);
    report_metric(writer, METRIC_AS_SHARE, user->portion.ratio);
}

static void add_compared_cells(struct writer *writer, const struct dossier *dossier,
                               const char *name)
{
    const struct comparison *comparison = dossier->compared.comparison;
    uint32_t user = intern_find_text(&comparison->users, name);
    size_t column = user_column(user, USER_WAIT_MEAN);
    const struct judgement *before = comparison_at(comparison, 0, column);
    const struct judgement *after = comparison_at(comparison, dossier->featured, column);

    report_metric(writer, METRIC_IN_SECONDS, before->value.mean);
    report_metric(writer, METRIC_IN_SECONDS, after->value.mean);
    page_value(writer->page, metric_say_change(METRIC_IN_SECONDS, after->change.mean).text,
               after->change.mean, PAGE_NEUTRAL);
    if (comparison_loses_jobs(comparison, dossier->featured, user))
        page_value(writer->page, "loses jobs", 2, PAGE_BAD);
    else
        report_verdict(writer, after);
}

/* Those whom only an overlay brings are not in the first run. */
static void add_newcomers(struct writer *writer, const struct dossier *dossier)
{
    const struct comparison *comparison = dossier->compared.comparison;

    for (uint32_t user = 0; user < comparison->scoring.users; user++) {
        const char *name = comparison_user_name(comparison, user);
        size_t jobs = user_column(user, USER_JOBS);

        if (intern_find_text(&dossier->subject.workload->users, name) != ID_NONE ||
            comparison_at(comparison, 0, jobs)->value.mean +
                    comparison_at(comparison, dossier->featured, jobs)->value.mean ==
                0)
            continue;
        add_run_cells(writer, dossier->summary,
                      &(struct user_summary){.name = name, .waits.mean_s = NAN});
        add_compared_cells(writer, dossier, name);
    }
}

void report_users(struct writer *writer, const struct dossier *dossier)
{
    static const char *const own[] = {"P95 wait", "Never started", "Preempted", "Held of due"};
    static const char *const compared[] = {"Before", "After", "Change", "Verdict"};
    const struct summary *summary = dossier->summary;
    const struct variant *variants = dossier->compared.variants.items;
    const char *run = summary->of.run                      ? "one simulated run"
                      : summary->of.workload->is_simulated ? "the stored run"
                                                           : "the recorded history";
    const char *const headings[] = {"User", "Jobs",
                                    summary->share_of == RESOURCE_GPUS ? "GPU-hours" : "CPU-hours",
                                    "Share", "Mean wait"};
    struct page *page = writer->page;

    page_section(page, "users", "Users");
    if (summary->users.count == 0) {
        page_say(page, PAGE_PLAIN, "Nobody has a job here.");
        return;
    }
    if (dossier->featured)
        page_say(page, PAGE_PLAIN,
                 "The first four figures are those of %s. Before and after are the mean waits over "
                 "all replicas, under %s and under %s.",
                 run, variant_title(variants), variant_title(variants + dossier->featured));
    else
        page_say(page, PAGE_PLAIN,
                 "The figures are those of %s. The last is what a user held while they had work "
                 "waiting, as a share of what was due to them.",
                 run);
    page_table(page, "user-table", dossier->featured ? "lrrrrrrrl" : "lrrrrrrrr");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        page_cell(page, headings[i]);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        page_cell(page, dossier->featured ? compared[i] : own[i]);
    ARRAY_EACH (user, summary->users) {
        add_run_cells(writer, summary, user);
        if (dossier->featured)
            add_compared_cells(writer, dossier, user->name);
        else
            add_own_cells(writer, user);
    }
    if (dossier->featured)
        add_newcomers(writer, dossier);
}
