/* A report's first section: what was found, and how far to believe it. */
#include "cli/report.h"
#include "replay/validate_words.h"
#include "sim/testbed/finding.h"

/* What the first run was like. The caller frees it. */
static char *describe_run(const struct dossier *dossier)
{
    const struct summary *summary = dossier->summary;
    const struct resource_use *use = &summary->use[summary->share_of];
    const struct user_summary *worst = summary->fairness.worst_user;
    struct phrase median = say_duration(summary->waits.median_s);
    size_t submitters = 0;

    ARRAY_EACH (user, summary->users)
        submitters += user->jobs > 0;

    char *text = xasprintf("%s, %s submitted %s.",
                           summary->of.run                      ? "In one simulated run"
                           : summary->of.workload->is_simulated ? "In the stored run"
                                                                : "In the recorded history",
                           say_count((double)submitters, "user").text,
                           say_count((double)summary->jobs, "job").text);

    if (use->capacity > 0 && !isnan(use->utilization))
        say_more(&text, " They used %s of %s over %s.", say_percent(use->utilization).text,
                 say_count(use->capacity, summary->share_of == RESOURCE_GPUS ? "GPU" : "CPU").text,
                 say_duration((double)(summary->span.until - summary->span.from)).text);
    if (summary->waits.max_s == 0)
        say_more(&text, " No job %shad to wait.",
                 summary->jobs > summary->jobs_started ? "that started " : "");
    else if (summary->jobs_started == 1)
        say_more(&text, " One job started, after %s.", say_duration(summary->waits.mean_s).text);
    else if (summary->jobs_started)
        say_more(&text, " A job waited %s on average; half started %s%s, and 95%% within %s.",
                 say_duration(summary->waits.mean_s).text,
                 summary->waits.median_s > 0 ? "within " : "at once",
                 summary->waits.median_s > 0 ? median.text : "",
                 say_duration(summary->waits.p95_s).text);
    if (worst && submitters > 1 && summary->waits.max_s > 0)
        say_more(&text, " The user who waited longest was %s, with %s on average.", worst->name,
                 say_duration(summary->fairness.worst_user_wait_s).text);
    if (summary->jobs > summary->jobs_started)
        say_more(&text, " %s never started.",
                 say_count((double)(summary->jobs - summary->jobs_started), "job").text);
    return text;
}

/* A kind of job may lose though no user does. */
static void add_worse_waits(struct writer *writer, const struct comparison *comparison,
                            size_t variant)
{
    char *text = NULL;

    if (comparison_at(comparison, variant, METRIC_WAIT_MEAN)->verdict == VERDICT_WORSE)
        return;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct judgement *judgement = comparison_at(comparison, variant, metric);

        if (METRICS[metric].unit == METRIC_IN_SECONDS && judgement->verdict == VERDICT_WORSE)
            say_more(&text, "%s%s (%s)",
                     text ? ", " : "Some waits get clearly longer: ", METRICS[metric].label,
                     metric_say_change(METRIC_IN_SECONDS, judgement->change.mean).text);
    }
    if (text)
        page_say(writer->page, PAGE_CAUTION, "%s.", text);
    free(text);
}

/* The section of the changes lists the settings. */
static void add_lack(struct writer *writer, const struct unsupported *lack)
{
    static const char *const outcomes[] = {[VERDICT_UNCLEAR] = "no clear gain",
                                           [VERDICT_BETTER] = "a clear gain",
                                           [VERDICT_WORSE] = "a clear loss"};

    if (intern_count(&lack->keys) == 0)
        return;
    page_say(writer->page, PAGE_CAUTION,
             "%s can run only part of this policy. As %s would run it, the mean wait goes from %s "
             "to %s: %s. The other figures here are of the whole policy.",
             lack->scheduler, lack->scheduler,
             say_duration(lack->wait.value.mean - lack->wait.change.mean).text,
             say_duration(lack->wait.value.mean).text, outcomes[lack->wait.verdict]);
}

/* The caller frees it. */
static char *describe_comparison(const struct dossier *dossier)
{
    const struct comparison *comparison = dossier->compared.comparison;

    size_t others = comparison->variant_count - 1;
    char *finding = finding_of_whole(comparison, dossier->featured);
    char *text = xasprintf("Against %s, ", variant_title(comparison->variants));

    if (others > 1 && comparison_best(comparison))
        say_more(&text, "the best of %zu alternatives is %s. ", others,
                 comparison->variants[dossier->featured].name);
    else if (others > 1)
        say_more(&text,
                 "none of %zu alternatives clearly shortens the mean wait while it starts and "
                 "finishes as many jobs. The nearest: ",
                 others);
    say_more(&text, "%s", finding);
    free(finding);
    return text;
}

void report_finding(struct writer *writer, const struct dossier *dossier)
{
    const struct validation *validation = dossier->validation;

    page_section(writer->page, "finding", "The finding");
    if (dossier->subject.workload->jobs.count == 0) {
        page_say(writer->page, PAGE_LEAD, "The trace holds no jobs, so there is nothing to judge.");
        page_say(writer->page, PAGE_PLAIN,
                 "Check the dates and the users that it was exported for. evenq site --how slurm "
                 "(or oar) prints commands that export everyone's jobs.");
        return;
    }
    if (dossier->summary->jobs == 0) {
        page_say(writer->page, PAGE_LEAD,
                 "No job was submitted in this time, so there is nothing to judge. Widen --from "
                 "and --to.");
        return;
    }
    if (dossier->featured) {
        report_words(writer, PAGE_LEAD, describe_comparison(dossier));
        add_lack(writer, &dossier->compared.comparison->lacks[dossier->featured]);
        add_worse_waits(writer, dossier->compared.comparison, dossier->featured);
    }
    report_words(writer, dossier->featured ? PAGE_PLAIN : PAGE_LEAD, describe_run(dossier));
    if (validation)
        page_say(writer->page, validation->trust == TRUST_GOOD ? PAGE_PLAIN : PAGE_CAUTION, "%s",
                 validation->verdict);
    else
        page_say(writer->page, PAGE_CAUTION,
                 "%s, so the model has not been checked against this cluster.",
                 writer->options->operands.count == 0 ? "These jobs are synthetic"
                 : dossier->compared.study.workload->is_simulated
                     ? "These jobs come from a stored simulation"
                     : "The trace does not tell when its jobs ran");
    if (!dossier->featured)
        page_say(writer->page, PAGE_ASIDE,
                 "No other policy was tried. To compare one, add --policy fairshare or --vary "
                 "KEY=A,B.");
}
