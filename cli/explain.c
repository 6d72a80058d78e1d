/* evenq explain: why one job waited, or why GPUs stood idle while jobs did. */
#include "cli/explain_tables.h"
#include "cli/json_print.h"
#include "sim/explain_json.h"

static bool answer_job(const struct case_file *subject, const struct options *options,
                       struct notes *notes, struct error *err)
{
    uint32_t job = explain_find_job(subject, options_value(options, "--job"), notes, err);

    if (job == ID_NONE)
        return false;

    struct job_story *story = explain_job(subject, job, notes);

    print_notes(notes);
    if (options->json)
        print_json(job_story_to_json(subject, story));
    else
        explain_print_job(subject, story, options);
    job_story_destroy(story);
    return true;
}

static bool answer_idle(const struct case_file *subject, const struct options *options,
                        struct notes *notes, struct error *err)
{
    if (subject->workload->gpus_unknown) {
        error_set(err, "--idle: the trace does not account for GPUs, so it cannot tell which were "
                       "idle");
        error_hint(err, "docs/traces.md says how to export a history with its GPUs");
        return false;
    }
    if (site_totals(subject->site).gpus == 0) {
        error_set(err, "--idle: the site has no GPUs");
        error_hint(err, "--job ID explains a wait for CPUs");
        return false;
    }

    struct idle_report *report = idle_explain(subject, (struct idle_options){0}, notes);

    print_notes(notes);
    if (options->json)
        print_json(idle_report_to_json(subject, report));
    else
        explain_print_idle(subject, report, options);
    idle_report_destroy(report);
    return true;
}

static enum status run_explanation(const struct options *options, struct notes *notes,
                                   struct error *err)
{
    bool is_of_idle = options_value(options, "--idle") != NULL;
    struct inputs inputs;

    if (is_of_idle == (options_value(options, "--job") != NULL)) {
        error_set(err, is_of_idle ? "--job and --idle are two questions; ask one at a time"
                                  : "explain needs a question");
        error_hint(err, "give --job ID for why a job waited, or --idle for why GPUs stood idle");
        return STATUS_USAGE;
    }

    enum status status = inputs_load(options, &inputs, notes, err);

    if (status != STATUS_DONE)
        return status;

    struct case_file subject = {
        .site = inputs.site,
        .workload = inputs.workload,
        .window = inputs.window,
        .is_simulated = inputs.workload->recorded.attempts.count == 0 || options->policy ||
                        options->sets.count > 0 || options_value(options, "--seed"),
        .seed = options->seed,
    };

    if (!(is_of_idle ? answer_idle : answer_job)(&subject, options, notes, err))
        status = STATUS_FAILED;
    inputs_clear(&inputs);
    return status;
}

const struct command command_explain = {
    .name = "explain",
    .operands = "[TRACE...]",
    .summary = "say why a job waited, or why GPUs stood idle while jobs did",
    .details = "Explains the recorded history, by the rules of the site. With --policy, --set or\n"
               "--seed, or where nothing was recorded, it explains a simulation instead.\n",
    .example = "evenq explain sacct.txt --site site/ --job 4711",
    .shared = FLAG_SITE | FLAG_POLICY | FLAG_SET | FLAG_SEED | FLAG_TZ | FLAG_JSON | FLAG_WORKLOAD |
              FLAG_FROM | FLAG_TO,
    .flags =
        (const struct flag[]){
            {"--job", "ID", "its reasons over time, who passed it, and who held its GPUs", false},
            {"--idle", NULL, "the GPU-hours that sat idle while jobs waited, by cause", false},
            {0}},
    .run = run_explanation,
};
