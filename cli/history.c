/* evenq history: what really happened, without simulating. */
#include "cli/outputs.h"
#include "sim/caveats.h"

static void note_overuse(const struct summary *summary, struct notes *notes)
{
    static const char *const names[RESOURCE_COUNT] = {"GPUs", "CPUs", "memory"};

    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const struct resource_use *use = &summary->use[resource];

        if (use->utilization > 1 || (use->hours > 0 && use->capacity == 0))
            notes_add(notes, "the jobs held more %s than the site has; is it this trace's site?",
                      names[resource]);
    }
}

/* A replay on an inferred site must do without OAR's conditions, but a file that is written here
 * keeps them.
 */
static void settle_keeping_requests(const struct options *options, struct inputs *inputs,
                                    struct notes *notes)
{
    struct workload *workload = inputs->workload;
    bool had_lost = workload->lost_conditions;
    id_list asks = {0};

    for (size_t job = 0; options->output && job < workload->jobs.count; job++)
        ARRAY_PUSH(asks, workload->jobs.items[job].ask);
    inputs_settle(options, inputs, notes);
    for (size_t job = 0; job < asks.count; job++)
        workload->jobs.items[job].ask = asks.items[job];
    workload->lost_conditions = had_lost;
    free(asks.items);
}

static bool load(const struct options *options, struct inputs *inputs, struct notes *notes,
                 struct error *err)
{
    inputs->workload = inputs_read_traces(options, notes, err);
    if (!inputs->workload)
        return false;

    /* Any trace can be converted, but only a history can be summarized. */
    bool only_converts = options->output && !options->json && !options->jobs &&
                         !options_value(options, "--from") && !options_value(options, "--to");

    if (!only_converts && !inputs_require_history(options, inputs->workload, err))
        return false;
    inputs->site = inputs_find_site(options, inputs->workload, notes, err);
    if (inputs->site) {
        settle_keeping_requests(options, inputs, notes);
        caveats_of_history(inputs->site, inputs->workload, notes);
    } else if (inputs_have_site(options, inputs->workload)) {
        return false;
    } else {
        /* Waits and hours need no site. */
        notes_add(notes, "utilization is unknown without --site: %s", err->message);
    }
    return true;
}

static enum status run_history(const struct options *options, struct notes *notes,
                               struct error *err)
{
    struct inputs inputs = {0};
    enum status status = outputs_check(options, err);

    if (status == STATUS_DONE && !load(options, &inputs, notes, err))
        status = STATUS_FAILED;
    if (status == STATUS_DONE &&
        !inputs_read_window(options, inputs.workload, &inputs.window, notes, err))
        status = STATUS_USAGE;
    if (status == STATUS_DONE) {
        struct summary *summary = summary_create(&(struct results){
            .workload = inputs.workload,
            .history = &inputs.workload->recorded,
            .site = inputs.site,
            .window = inputs.window,
        });

        note_overuse(summary, notes);
        status = outputs_write(&command_history, options, &summary->of, summary, notes, err);
        summary_destroy(summary);
    }
    inputs_clear(&inputs);
    return status;
}

const struct command command_history = {
    .name = "history",
    .operands = "TRACE...",
    .summary = "summarize what really happened, without simulating",
    .details =
        "The site gives the capacity that utilization is measured against, less its outages.\n"
        "Without --site, the capacity is inferred from the trace.\n"
        "-o converts the trace: to SQLite, to a CSV that loses nothing, or to SWF. Each of\n"
        "these is a TRACE in turn.\n",
    .example = "evenq history sacct.txt --site /etc/slurm",
    .shared = FLAG_SITE | FLAG_TZ | FLAG_JSON | FLAG_JOBS | FLAG_OUTPUT | FLAG_FROM | FLAG_TO,
    .flags = (const struct flag[]){OUTPUTS_FORMAT_FLAG, {0}},
    .run = run_history,
};
