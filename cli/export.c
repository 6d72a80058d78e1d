/* evenq export: a policy as changes to Slurm's or OAR's configuration. */
#include "cli/export_print.h"
#include "cli/study.h"
#include "policies/config/settings_table.h"
#include "sim/replicas.h"

static bool read_scheduler(const struct options *options, enum scheduler_kind *to,
                           struct error *err)
{
    const char *name = options_value(options, "--to");
    int index;

    if (!name) {
        error_set(err, "--to is needed");
        error_hint(err, "give --to slurm or --to oar");
        return false;
    }
    if (!value_parse_choice(name, &scheduler_names[SCHEDULER_SLURM], &index, err)) {
        error_locate(err, "--to");
        return false;
    }
    *to = (enum scheduler_kind)(SCHEDULER_SLURM + index);
    return true;
}

static bool has_jobs(const struct options *options)
{
    return options->operands.count || options->workload;
}

static bool read_runs(const struct options *options, struct study *study, struct error *err)
{
    const char *flag = options_value(options, "--replicas") ? "--replicas" : "--threads";
    int64_t replicas = REPLICAS_DEFAULT;

    if (options_value(options, flag) && !has_jobs(options)) {
        error_set(err, "%s is given, but there are no jobs to simulate", flag);
        error_hint(err, "name a trace or a --workload, or leave the flag out");
        return false;
    }
    /* One replica has no interval, and so could never show a gain. */
    return options_number(options, "--replicas", 2, REPLICAS_MAX, &replicas, err) &&
           study_read_runs(options, (size_t)replicas, study, err);
}

/* The site under its own policy, and any jobs. */
static enum status load_own(const struct options *options, struct inputs *inputs,
                            struct notes *notes, struct error *err)
{
    /* To other commands, --to is the end of the window. */
    struct options plain = options_without(options, "--to");
    enum status status;

    plain.policy = NULL;
    plain.sets = (text_list){0};
    if (has_jobs(options) || !options->site) {
        status = inputs_load(&plain, inputs, notes, err);
    } else {
        *inputs = (struct inputs){.site = inputs_load_site(&plain, NULL, NULL, notes, err)};
        status = inputs->site ? STATUS_DONE : STATUS_FAILED;
    }
    free(plain.given.items);
    return status;
}

/* Leaves out the notes that loading the site has made already. */
static struct site *load_wanted(const struct options *options, const struct workload *workload,
                                struct notes *notes, struct error *err)
{
    struct notes said = {0};
    struct site *site = inputs_load_site(options, options->policy, workload, &said, err);

    notes_add_new(notes, &said);
    notes_clear(&said);
    return site;
}

static enum status run_export(const struct options *options, struct notes *notes, struct error *err)
{
    enum scheduler_kind to;
    struct study study;
    struct inputs own;

    if (!read_scheduler(options, &to, err) || !read_runs(options, &study, err))
        return STATUS_USAGE;

    enum status status = load_own(options, &own, notes, err);

    if (status != STATUS_DONE)
        return status;

    struct site *wanted = load_wanted(options, own.workload, notes, err);

    if (wanted) {
        struct export *export = export_create(own.site, wanted, to);
        struct site *const sites[] = {own.site, wanted, export->site};
        struct export_gain gain;

        study.workload = own.workload;
        study.window = own.window;
        if (own.workload)
            gain = export_gain_measure(&study, sites, notes);
        (options->json ? export_print_json : export_print_table)(export,
                                                                 own.workload ? &gain : NULL);
        export_destroy(export);
        site_destroy(wanted);
    }
    inputs_clear(&own);
    return wanted ? STATUS_DONE : STATUS_FAILED;
}

const struct command command_export = {
    .name = "export",
    .operands = "[TRACE...]",
    .summary = "print a policy as changes to Slurm's or OAR's configuration",
    .details = "Prints the lines and commands that turn the site's own policy into --policy and\n"
               "--set, and lists what the scheduler cannot express. It applies nothing. Given a\n"
               "trace or a --workload, it simulates the exported policy too, and says how much\n"
               "of the gain in mean wait is left.\n",
    .example = "evenq export --to slurm --site rutgers --policy fairshare",
    .shared = FLAG_SITE | FLAG_POLICY | FLAG_SET | FLAG_SEED | FLAG_TZ | FLAG_JSON | FLAG_WORKLOAD,
    .flags =
        (const struct flag[]){
            {"--to", "SCHEDULER", "slurm or oar", false},
            STUDY_FLAGS("simulate each policy this many times (default 8)"),
            {0},
        },
    .run = run_export,
};
