#include "tests/fuzz/uses.h"

#include "replay/validate_json.h"
#include "sim/explain_json.h"
#include "tests/fuzz/harness.h"
#include "workloads/fit.h"

#define USED_JOBS_MAX 30
#define USED_NODES_MAX 30

static void validate(const struct case_file *subject, struct notes *notes)
{
    struct ensemble ensemble = {
        subject->site, subject->workload, {.seed = 1, .window = subject->window}, 2, 1};
    struct validation *validation = validation_create(&ensemble, notes);

    json_decref(validation_to_json(validation));
    validation_destroy(validation);
}

static void explain(const struct case_file *subject, struct notes *notes)
{
    const struct workload *workload = subject->workload;
    char label[JOB_LABEL_SIZE];
    struct error err = {0};
    uint32_t job = explain_find_job(
        subject, workload_job_label(workload, &ARRAY_LAST(workload->jobs), label), notes, &err);

    if (explained(job != ID_NONE, &err)) {
        struct job_story *story = explain_job(subject, job, notes);

        json_decref(job_story_to_json(subject, story));
        job_story_destroy(story);
    }
    if (!workload->gpus_unknown && site_totals(subject->site).gpus > 0) {
        struct idle_report *report = idle_explain(subject, (struct idle_options){0}, notes);

        json_decref(idle_report_to_json(subject, report));
        idle_report_destroy(report);
    }
}

static void fit(const struct case_file *subject, struct notes *notes)
{
    struct sample sample = sample_of(subject->workload, subject->site, notes);

    if (sample.demand.gpu_s + sample.demand.cpu_s > 0) {
        struct description *description = fit_description(&sample, true);
        char *text = description_to_yaml(description);
        struct error err;
        struct description *copy = description_parse(text, "fitted", &err);

        require(copy, &err);
        description_destroy(copy);
        description_destroy(description);
        free(text);
    }
    sample_clear(&sample);
}

void put_to_use(struct site *site, const struct workload *workload, sched_time until,
                struct notes *notes)
{
    bool has_history = workload->recorded.attempts.count > 0;
    struct case_file subject = {site, workload, {.until = until}, .is_simulated = !has_history};
    struct window late = {ARRAY_LAST(workload->jobs).submit, until};

    play(site, workload, subject.window);
    if (workload->jobs.count > USED_JOBS_MAX || site->nodes.count > USED_NODES_MAX)
        return;
    if (late.from < window_end(late))
        play(site, workload, late);
    if (has_history)
        validate(&subject, notes);
    explain(&subject, notes);
    fit(&subject, notes);
}
