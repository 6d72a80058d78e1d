/* From the command line to a workload and a site. */
#include "base/text.h"
#include "cli/cli.h"
#include "cli/sweep_results.h"
#include "policies/config/load.h"
#include "policies/config/site_yaml.h"
#include "replay/anonymize.h"
#include "replay/owners.h"
#include "replay/trace.h"
#include "sim/inert.h"
#include "workloads/generate.h"

struct workload *inputs_read_traces(const struct options *options, struct notes *notes,
                                    struct error *err)
{
    struct trace_options reading = {.columns = options_value(options, "--columns"),
                                    .watcher = print_progress,
                                    .allows_no_rows = options->allows_no_jobs};
    struct workload *workload =
        trace_read(options->operands.items, options->operands.count, &reading, notes, err);

    if (!workload && sweep_results_are_named(options)) {
        error_set(err, "%s: is a sweep's file, which holds figures but no jobs",
                  options->operands.count == 1 ? options->operands.items[0] : "one of the traces");
        error_hint(err,
                   "give the trace that was swept; this file goes to evenq report, plot heatmap "
                   "or plot front");
    }
    if (!workload)
        return NULL;
    print_row_counts(&workload->rows);
    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, "--owner") == 0 &&
            !owners_apply(workload, flag->value, notes, err)) {
            workload_destroy(workload);
            return NULL;
        }
    }
    if (options_value(options, "--anonymize"))
        anonymize_workload(workload);
    return workload;
}

bool inputs_have_site(const struct options *options, const struct workload *workload)
{
    return options->site || workload->stored_site;
}

static struct site *load_stored_site(const struct workload *workload, struct notes *notes,
                                     struct error *err)
{
    struct yaml *root = yaml_parse(workload->stored_site, "the trace's site_yaml", err);
    struct site *site = root ? site_from_yaml(root, "stored", err) : NULL;

    yaml_destroy(root);
    if (site)
        notes_add(notes, "no --site, so the site stored in the trace is used, with its policy");
    return site;
}

static struct site *find_site(const struct options *options, const struct workload *workload,
                              struct notes *notes, struct error *err)
{
    if (options->site)
        return site_load(options->site, notes, err);
    return workload->stored_site ? load_stored_site(workload, notes, err)
                                 : trace_infer_site(workload, notes, err);
}

static bool configure(struct site *site, const struct options *options, const char *policy,
                      struct notes *notes, struct error *err)
{
    if (policy && !site_apply_policy(site, policy, notes, err))
        return false;
    ARRAY_EACH (assignment, options->sets) {
        if (!site_set(site, *assignment, err)) {
            error_locate(err, "--set");
            return false;
        }
    }
    ARRAY_EACH (assignment, options->sets)
        inert_note_assignment(site, *assignment, notes);
    return true;
}

static void pass_on(const struct notes *said, struct notes *notes)
{
    for (uint32_t id = 0; id < intern_count(&said->texts); id++) {
        for (size_t time = 0; time < said->counts.items[id]; time++)
            notes_add_as(notes, said->kinds.items[id], "%s", intern_text(&said->texts, id));
    }
}

/* The site under the policy and --set, with the names that the workload has. Takes over `site`,
 * which may be NULL, and `said`, the notes of loading it.
 */
static struct site *configured(struct site *site, const struct options *options, const char *policy,
                               const struct workload *workload, struct notes *said,
                               struct notes *notes, struct error *err)
{
    if (site && !configure(site, options, policy, said, err)) {
        site_destroy(site);
        site = NULL;
    }
    if (site && workload && workload->is_anonymized)
        anonymize_site(site, workload, said, notes);
    else if (!options_value(options, "--anonymize"))
        pass_on(said, notes);
    notes_clear(said);
    return site;
}

struct site *inputs_find_site(const struct options *options, const struct workload *workload,
                              struct notes *notes, struct error *err)
{
    struct notes said = {0};

    return configured(find_site(options, workload, &said, err), options, NULL, workload, &said,
                      notes, err);
}

static struct site *prepared(struct site *site, const struct options *options,
                             const struct workload *workload, struct notes *notes)
{
    if (!site || !workload)
        return site;

    /* An inferred site is meant to take its accounts and QOS from the trace, unless a policy gave
     * it some. */
    bool has_names =
        inputs_have_site(options, workload) || site->associations.count > 1 || site->qos.count > 1;

    run_prepare_site(site, workload, has_names ? notes : NULL);
    return site;
}

struct site *inputs_load_site(const struct options *options, const char *policy,
                              const struct workload *workload, struct notes *notes,
                              struct error *err)
{
    struct notes said = {0};
    struct site *site = find_site(options, workload, &said, err);

    site = configured(site, options, policy, workload, &said, notes, err);
    return prepared(site, options, workload, notes);
}

void inputs_settle(const struct options *options, struct inputs *inputs, struct notes *notes)
{
    bool has_site = inputs_have_site(options, inputs->workload);

    if (!inputs->workload->is_simulated || (!has_site && !inputs->workload->lost_conditions))
        trace_settle(inputs->workload, has_site ? inputs->site : NULL, notes);
}

static struct workload *generate_workload(const char *described_in, const struct site *site,
                                          struct notes *notes, struct error *err)
{
    if (!described_in)
        return generate_for_site(site, notes, err);

    struct description *description = description_load(described_in, err);
    struct workload *workload = description ? generate(description, site, 0, notes, err) : NULL;

    description_destroy(description);
    return workload;
}

/* The jobs are made for the site as it was loaded, so that no policy changes the demand. */
static void load_synthetic(const struct options *options, struct inputs *inputs,
                           struct notes *notes, struct error *err)
{
    struct notes said = {0};
    struct site *site = site_load(options->site, &said, err);

    inputs->workload = site ? generate_workload(options->workload, site, &said, err) : NULL;
    if (!inputs->workload) {
        site_destroy(site);
        site = NULL;
    } else if (options_value(options, "--anonymize")) {
        anonymize_workload(inputs->workload);
    }
    site = configured(site, options, options->policy, inputs->workload, &said, notes, err);
    inputs->site = prepared(site, options, inputs->workload, notes);
}

enum status inputs_load(const struct options *options, struct inputs *inputs, struct notes *notes,
                        struct error *err)
{
    *inputs = (struct inputs){0};
    if (options->operands.count > 0 && options->workload) {
        error_set(err, "the jobs come either from a trace or from --workload, not from both");
        error_hint(err, "leave out --workload to replay %s", options->operands.items[0]);
        return STATUS_USAGE;
    }
    if (options->operands.count == 0 &&
        (options_value(options, "--owner") || options_value(options, "--columns"))) {
        error_set(err, "--owner and --columns say how to read a trace, but none is given");
        error_hint(err, "name the trace, or leave the flag out");
        return STATUS_USAGE;
    }
    if (options->operands.count == 0 && !options->site) {
        error_set(err, "without a trace, --site is needed");
        error_hint(err, "name a trace, or try --site unibo; evenq site lists the presets");
        return STATUS_USAGE;
    }
    if (options->operands.count == 0)
        load_synthetic(options, inputs, notes, err);
    else if ((inputs->workload = inputs_read_traces(options, notes, err)))
        inputs->site = inputs_load_site(options, options->policy, inputs->workload, notes, err);
    if (!inputs->workload || !inputs->site) {
        inputs_clear(inputs);
        return STATUS_FAILED;
    }
    inputs_settle(options, inputs, notes);
    if (inputs_read_window(options, inputs->workload, &inputs->window, notes, err))
        return STATUS_DONE;
    inputs_clear(inputs);
    return STATUS_USAGE;
}

void inputs_clear(struct inputs *inputs)
{
    site_destroy(inputs->site);
    workload_destroy(inputs->workload);
    *inputs = (struct inputs){0};
}

bool inputs_require_history(const struct options *options, const struct workload *workload,
                            struct error *err)
{
    if (workload->recorded.attempts.count > 0 || workload->jobs.count == 0)
        return true;

    const char *path = options->operands.count ? options->operands.items[0] : "TRACE";
    char *word = text_shell_word(path);

    error_set(err, "%s: tells what was submitted, but not when it ran, so it holds no history",
              strcmp(path, "-") == 0 ? "standard input" : path);
    error_hint(err, "to schedule these jobs, run: evenq simulate %s%s%s", word,
               options->site ? " --site " : "", options->site ? options->site : "");
    free(word);
    return false;
}
