#include "cli/study.h"

#include "base/sizes.h"
#include "policies/config/load.h"
#include "replay/trace.h"
#include "sim/replicas.h"
#include "sim/testbed/variant.h"

static bool read_dimension(const struct options *options, const char *text, struct study *study,
                           struct error *err)
{
    ARRAY_EXTEND(study->dimensions, study->dimensions.count + 1);

    struct dimension *dimension = &ARRAY_LAST(study->dimensions);

    if (!dimension_parse(text, dimension, err))
        return false;
    for (const struct dimension *other = study->dimensions.items; other < dimension; other++) {
        if (strcmp(other->key, dimension->key) == 0)
            return FAIL(err, "%s is given twice; put all its values in one list", other->key);
    }
    if (strcmp(dimension->key, OVERLAY_KEY) == 0 && dimension->values.count == 0)
        return FAIL(err, "%s takes files, not a range", text);
    if (options_value(options, "--anonymize") &&
        (options_shown_set(options, text) != text || strcmp(dimension->key, OVERLAY_KEY) == 0))
        return FAIL(err, "an overlay or a named limit may hold names, so it does not go with "
                         "--anonymize");
    return true;
}

bool study_read_runs(const struct options *options, size_t usual_replicas, struct study *study,
                     struct error *err)
{
    int64_t replicas = (int64_t)usual_replicas;
    int64_t threads = 0;
    int64_t seed = 1;

    if (!options_number(options, "--replicas", 1, REPLICAS_MAX, &replicas, err) ||
        !options_number(options, "--threads", 1, THREADS_MAX, &threads, err) ||
        !options_number(options, "--seed", 0, INT64_MAX - REPLICAS_MAX, &seed, err))
        return false;
    *study = (struct study){.first_seed = (uint64_t)seed,
                            .replicas = (size_t)replicas,
                            .threads = (size_t)threads,
                            .progress = print_run_progress};
    return true;
}

static bool read_plan(const struct options *options, const struct study_rules *rules,
                      struct study *study, struct error *err)
{
    int64_t samples = 0;

    if (!study_read_runs(options, rules->replicas, study, err) ||
        !options_number(options, "--samples", 1, DIMENSION_STEPS_MAX, &samples, err))
        return false;
    study->samples = (size_t)samples;
    ARRAY_EACH (given, options->given) {
        if (strcmp(given->name, "--vary") == 0 &&
            !read_dimension(options, given->value, study, err)) {
            error_locate(err, "--vary");
            return false;
        }
    }
    ARRAY_EACH (dimension, study->dimensions) {
        if (dimension->steps == 0 && rules->points_most && !samples) {
            error_set(err, "--vary %s: the range does not say how many steps it has",
                      dimension->key);
            error_hint(err, "add them, as in 1d..28d:4");
            return false;
        }
    }
    return !samples || study->dimensions.count > 0 || FAIL(err, "--samples needs a --vary");
}

/* Takes over `site`. */
static void add_basis(struct study *study, struct site *site, const struct options *options,
                      bool names_site, bool names_policy)
{
    const char *policy = options->policy ? options->policy : "site";

    ARRAY_PUSH(study->bases,
               (struct basis){!names_site     ? xstrdup(policy)
                              : !names_policy ? xstrdup(options->site)
                                              : xasprintf("%s, %s", options->site, policy),
                              site_to_yaml(site)});
    site_destroy(site);
}

/* The first also reads the jobs, so that a synthetic workload is the first site's for all. */
static enum status load_basis(const struct options *options, struct study *study,
                              struct site **site, struct notes *notes, struct error *err)
{
    struct notes said = {0};
    struct inputs inputs;
    enum status status;

    if (study->workload) {
        *site = inputs_load_site(options, options->policy, study->workload, &said, err);
        status = *site ? STATUS_DONE : STATUS_FAILED;
    } else if ((status = inputs_load(options, &inputs, &said, err)) == STATUS_DONE) {
        *site = inputs.site;
        study->workload = inputs.workload;
        study->window = inputs.window;
    }
    notes_add_new(notes, &said);
    notes_clear(&said);
    return status;
}

static enum status load_bases(const struct options *options, const struct study_rules *rules,
                              struct study *study, struct notes *notes, struct error *err)
{
    text_list sites = options_values(options, "--site");
    text_list policies = options_values(options, "--policy");
    enum status status = STATUS_DONE;

    if (rules->needs_baseline && policies.count == 1 && sites.count <= 1 &&
        !study->dimensions.count && strcmp(options->policy, "site") != 0) {
        policies.items[0] = "site";
        ARRAY_PUSH(policies, options->policy);
    }
    ARRAY_EXTEND(sites, 1);
    ARRAY_EXTEND(policies, 1);
    for (size_t i = 0; status == STATUS_DONE && i < sites.count * policies.count; i++) {
        struct options one = *options;
        struct site *site = NULL;

        one.site = sites.items[i / policies.count];
        one.policy = policies.items[i % policies.count];
        status = load_basis(&one, study, &site, notes, err);
        if (status == STATUS_DONE)
            add_basis(study, site, &one, sites.count > 1, policies.count > 1);
    }
    free((void *)sites.items);
    free((void *)policies.items);
    return status;
}

static bool load_overlay(struct study *study, const char *path, struct notes *notes,
                         struct error *err)
{
    struct workload *overlay = trace_read(&path, 1, NULL, notes, err);

    if (!overlay)
        return false;
    print_row_counts(&overlay->rows);
    ARRAY_PUSH(study->overlays, (struct overlay){path, overlay});
    if (!overlay->has_dates ||
        (study->workload->has_dates && overlay->jobs.items[0].submit >= study_arrivals(study).from))
        return true;
    error_set(err, "%s: its dates lie before the other jobs, or those have none", path);
    error_hint(err, "give its times from zero, which is then --from or the first submission");
    return false;
}

static bool load_overlays(struct study *study, struct notes *notes, struct error *err)
{
    ARRAY_EACH (dimension, study->dimensions) {
        if (strcmp(dimension->key, OVERLAY_KEY) != 0)
            continue;
        ARRAY_EACH (path, dimension->values) {
            if (strcmp(*path, "none") != 0 && !load_overlay(study, *path, notes, err))
                return false;
        }
    }
    return true;
}

enum status study_load(const struct options *options, const struct study_rules *rules,
                       struct study *study, struct notes *notes, struct error *err)
{
    *study = (struct study){0};
    if (!read_plan(options, rules, study, err))
        return STATUS_USAGE;

    enum status status = load_bases(options, rules, study, notes, err);

    if (status != STATUS_DONE)
        return status;
    if (rules->points_most && study_point_count(study) > rules->points_most) {
        error_set(err, "these flags make over %zu variants", rules->points_most);
        error_hint(err, "give fewer values, or take some with evenq sweep --samples");
        return STATUS_USAGE;
    }
    if (!load_overlays(study, notes, err))
        return STATUS_FAILED;
    if (study_check(study, notes, err))
        return STATUS_DONE;
    error_locate(err, "--vary");
    return STATUS_FAILED;
}

bool study_load_own(const struct options *options, const struct study *study, struct site **own,
                    struct error *err)
{
    struct options bare = *options;
    struct notes said_before = {0};
    size_t sites = 0;

    ARRAY_EACH (flag, options->given)
        sites += strcmp(flag->name, "--site") == 0;
    bare.sets.count = 0;
    if (sites <= 1)
        *own = inputs_load_site(&bare, NULL, study->workload, &said_before, err);
    notes_clear(&said_before);
    return sites > 1 || *own;
}
