/* evenq simulate: one run of a trace, or of a synthetic workload, under one policy. */
#include "cli/outputs.h"

static enum status run_simulation(const struct options *options, struct notes *notes,
                                  struct error *err)
{
    struct inputs inputs;
    enum status status = outputs_check(options, err);

    if (status == STATUS_DONE)
        status = inputs_load(options, &inputs, notes, err);
    if (status != STATUS_DONE)
        return status;

    struct run_options how = {
        .seed = options->seed, .window = inputs.window, .measures_added_waits = true};
    struct run *run = run_simulate(inputs.site, inputs.workload, &how, notes);
    struct results results = {inputs.workload, &run->history, inputs.site, run, inputs.window};

    status = outputs_write(&command_simulate, options, &results, NULL, notes, err);
    run_destroy(run);
    inputs_clear(&inputs);
    return status;
}

const struct command command_simulate = {
    .name = "simulate",
    .operands = "[TRACE...]",
    .summary = "run a trace, or a site's synthetic workload, under a policy",
    .details = "Without --site, the site is inferred from the trace. Without a trace, the jobs\n"
               "are the site's synthetic workload, the same under every policy and seed.\n"
               "Without --to, the run lasts until every job has ended or can never start. With\n"
               "--from, the history before it gives the usage, the running jobs and the queue.\n",
    .example = "evenq simulate --site unibo --policy fairshare",
    .shared = FLAG_SITE | FLAG_POLICY | FLAG_SET | FLAG_SEED | FLAG_TZ | FLAG_JSON | FLAG_JOBS |
              FLAG_WORKLOAD | FLAG_OUTPUT | FLAG_FROM | FLAG_TO,
    .flags = (const struct flag[]){OUTPUTS_FORMAT_FLAG, {0}},
    .run = run_simulation,
};
