/* evenq generate: writes a synthetic workload as a scenario. */
#include "base/outfile.h"
#include "base/sizes.h"
#include "base/text.h"
#include "cli/outputs.h"
#include "policies/config/load.h"
#include "policies/config/values.h"
#include "workloads/synthetic.h"

/* Reads --count and --load into the amount's fields, which are 0 without them. */
static enum status read_flags(const struct options *options, struct amount *amount,
                              struct error *err)
{
    const char *load = options_value(options, "--load");

    if (options->operands.count > 1) {
        error_set(err, "one description is enough, and \"%s\" is a second",
                  options->operands.items[1]);
        error_hint(err, "to write to a file, put -o before its name");
        return STATUS_USAGE;
    }
    if (!options_number(options, "--count", 1, SYNTHETIC_JOBS_MAX, &amount->jobs, err))
        return STATUS_USAGE;
    if (load && !value_parse_real(load, LOAD_LEAST, LOAD_MOST, &amount->load, err)) {
        error_locate(err, "--load");
        error_hint(err, "0.8 offers 80%% of the work that the site can do");
        return STATUS_USAGE;
    }
    return outputs_check_place(options, "-o", err);
}

static void report(const struct synthetic *synthetic)
{
    char jobs[NUMBER_TEXT_SIZE];
    char span[TIME_TEXT_SIZE];

    fprintf(stderr, "%s job%s over %s, at a load of %.2f on the %s\n",
            text_grouped((double)synthetic->jobs.count, 0, jobs),
            synthetic->jobs.count == 1 ? "" : "s",
            duration_format_short((double)synthetic->span_s, span), synthetic->load,
            synthetic->gpus_busier ? "GPUs" : "CPUs");
}

static bool write_scenario(const struct description *description, const struct site *site,
                           const struct options *options, struct notes *notes, struct error *err)
{
    struct synthetic synthetic = {0};
    struct outfile file;
    bool written = synthetic_make(&synthetic, description, site, options->seed, notes, err) &&
                   outfile_open(&file, options->output ? options->output : "-", err);

    if (written) {
        print_notes(notes);
        synthetic_write_csv(&synthetic, file.stream);
        written = outfile_commit(&file, err);
    }
    if (written)
        report(&synthetic);
    synthetic_clear(&synthetic);
    return written;
}

static struct description *choose_description(const struct options *options,
                                              const struct site *site, struct notes *notes,
                                              struct error *err)
{
    if (options->operands.count)
        return description_load(options->operands.items[0], err);
    return site ? description_for_site(site, notes) : description_defaults();
}

static enum status run_generate(const struct options *options, struct notes *notes,
                                struct error *err)
{
    struct amount given = {0};
    enum status status = read_flags(options, &given, err);
    struct site *site = NULL;

    if (status != STATUS_DONE)
        return status;
    if (options->site && !(site = site_load(options->site, notes, err)))
        return STATUS_FAILED;

    struct description *description = choose_description(options, site, notes, err);

    if (description && !site)
        site = description->is_built_in ? site_load(description->source, notes, err)
                                        : site_for_description(description, notes);
    if (description)
        amount_override(&description->amount, given.jobs, given.load);
    if (!description || !site || !write_scenario(description, site, options, notes, err))
        status = STATUS_FAILED;
    description_destroy(description);
    site_destroy(site);
    return status;
}

static const struct flag flags[] = {
    {.name = "--seed", .value = "N", .help = "which of the possible workloads; default 0"},
    {.name = "--count", .value = "N", .help = "this many jobs, whatever span they take"},
    {.name = "--load",
     .value = "X",
     .help = "the work offered, as a share of what the site can do"},
    {.name = "-o", .value = "FILE", .help = "write the scenario there, not to standard output"},
    {0},
};

const struct command command_generate = {
    .name = "generate",
    .operands = "[DESCRIPTION]",
    .summary = "write a synthetic workload as a scenario",
    .details = "DESCRIPTION is a YAML file, such as evenq fit writes, or a preset's name.\n"
               "Without one, the site's own workload is used, or else the defaults.\n"
               "Jobs are cut to fit the site, and worded as its users would.\n",
    .example = "evenq generate --site rutgers --count 10000 --load 0.9 -o jobs.csv",
    .shared = FLAG_SITE | FLAG_SEED | FLAG_OUTPUT,
    .flags = flags,
    .run = run_generate,
};
