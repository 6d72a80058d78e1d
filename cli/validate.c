/* evenq validate: the recorded history beside replicas of it. */
#include "cli/json_print.h"
#include "cli/validate_table.h"
#include "replay/validate_json.h"

static bool read_replicas(const struct options *options, int64_t *count, struct error *err)
{
    *count = REPLICAS_DEFAULT;
    if (options_number(options, "--replicas", 1, REPLICAS_MAX, count, err))
        return true;
    error_hint(err, "leave it out for %d replicas", REPLICAS_DEFAULT);
    return false;
}

static void print_validation(const struct options *options, const struct inputs *inputs,
                             size_t replicas, struct notes *notes)
{
    struct ensemble ensemble = {.site = inputs->site,
                                .workload = inputs->workload,
                                .first = {.seed = 1, .window = inputs->window},
                                .count = replicas};
    struct validation *validation = validation_create(&ensemble, notes);

    print_notes(notes);
    if (options->json)
        print_json(validation_to_json(validation));
    else
        validate_table_print(validation, inputs->site, options);
    validation_destroy(validation);
}

static enum status run_validation(const struct options *options, struct notes *notes,
                                  struct error *err)
{
    struct inputs inputs;
    int64_t replicas;

    if (!read_replicas(options, &replicas, err))
        return STATUS_USAGE;

    enum status status = inputs_load(options, &inputs, notes, err);

    if (status != STATUS_DONE)
        return status;
    if (inputs_require_history(options, inputs.workload, err))
        print_validation(options, &inputs, (size_t)replicas, notes);
    else
        status = STATUS_FAILED;
    inputs_clear(&inputs);
    return status;
}

const struct command command_validate = {
    .name = "validate",
    .operands = "TRACE...",
    .summary = "set the simulation beside the history, and say how far to trust it",
    .details = "Replays the history several times under the site's own policy, each time with\n"
               "slightly different timers and run times. Says where the replicas miss what\n"
               "really happened, the likely cause, and what to export or set next.\n",
    .example = "evenq validate sacct.txt --site site/",
    .shared = FLAG_SITE | FLAG_POLICY | FLAG_SET | FLAG_TZ | FLAG_JSON | FLAG_FROM | FLAG_TO,
    .flags =
        (const struct flag[]){{"--replicas", "N", "run the seeds 1 to N (default 8)", false}, {0}},
    .run = run_validation,
};
