/* evenq tune: searches settings for an objective under bounds. */
#include "base/outfile.h"
#include "cli/json_print.h"
#include "cli/outputs.h"
#include "cli/places.h"
#include "cli/study.h"
#include "cli/tune_report.h"
#include "sim/replicas.h"
#include "sim/testbed/mechanics.h"

#define BUDGET_DEFAULT 48
#define BUDGET_MAX 10000

static bool read_goal(const struct options *options, struct goal *goal, struct error *err)
{
    const char *objective = options_value(options, "--objective");

    if (objective && !metric_find(objective, &goal->objective, err)) {
        error_locate(err, "--objective");
        return false;
    }
    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, "--require") == 0 && !goal_add_bound(goal, flag->value, err)) {
            error_locate(err, "--require");
            return false;
        }
    }
    if (options_value(options, "--vary"))
        return true;
    error_set(err, "tune needs settings to search");
    error_hint(err, "name each with its range, as in --vary fairshare.half_life=1d..28d:log");
    return false;
}

static bool check_study(const struct study *study, struct error *err)
{
    if (study->bases.count > 2)
        return FAIL(err, "tune takes at most two --policy: the baseline, and the one to change");
    if (study->replicas < 2)
        return FAIL(err, "--replicas: the recheck needs at least 2");
    ARRAY_EACH (dimension, study->dimensions) {
        if (key_supposes(dimension->key)) {
            error_set(err, "--vary %s is no setting of a policy", dimension->key);
            error_hint(err, "evenq compare and evenq sweep take it");
            return false;
        }
    }
    return true;
}

static bool write_policy(const struct options *options, const struct tuning *tuning,
                         struct error *err)
{
    const char *policies[] = {NULL, options->policy ? options->policy : "site"};
    struct outfile file;

    ARRAY_EACH (flag, options->given) {
        if (!policies[0] && strcmp(flag->name, "--policy") == 0)
            policies[0] = flag->value;
    }
    policies[0] = policies[0] ? policies[0] : policies[1];
    if (!outfile_open(&file, options->output, err))
        return false;

    char *yaml = tune_report_policy(tuning, policies, &options->sets);

    fputs(yaml, file.stream);
    free(yaml);
    return outfile_commit(&file, err) && places_fill(options, err);
}

static enum status tune(const struct options *options, const struct study *study,
                        const struct goal *goal, size_t budget, struct notes *notes,
                        struct error *err)
{
    struct tuning *tuning = tuning_run(study, goal, budget, notes, err);
    struct site *own = NULL;
    bool ok = tuning && study_load_own(options, study, &own, err) &&
              (!options->output || write_policy(options, tuning, err));

    if (ok && own && tuning->recheck)
        mechanics_check(tuning->recheck, own);
    site_destroy(own);
    print_notes(notes);
    if (ok && !(options->output && strcmp(options->output, "-") == 0)) {
        if (options->json)
            print_json(tune_report_json(tuning));
        else
            tune_report_print(tuning);
    }
    tuning_destroy(tuning);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

static enum status run_tune(const struct options *options, struct notes *notes, struct error *err)
{
    static const struct study_rules rules = {.replicas = REPLICAS_DEFAULT};
    struct goal goal = {.objective = METRIC_WAIT_MEAN};
    struct study study = {0};
    int64_t budget = BUDGET_DEFAULT;
    enum status status = STATUS_USAGE;

    if (read_goal(options, &goal, err) &&
        options_number(options, "--budget", 2, BUDGET_MAX, &budget, err))
        status = outputs_check_place(options, "-o", err);
    if (status == STATUS_DONE)
        status = study_load(options, &rules, &study, notes, err);
    if (status == STATUS_DONE)
        status = check_study(&study, err) ? tune(options, &study, &goal, (size_t)budget, notes, err)
                                          : STATUS_USAGE;
    study_clear(&study);
    free(goal.bounds.items);
    return status;
}

const struct command command_tune = {
    .name = "tune",
    .operands = "[TRACE...]",
    .summary = "search settings for an objective, and recheck the winner on later jobs",
    .details =
        "It searches on the first two thirds of the jobs. Candidates that kill or strand more\n"
        "jobs than the baseline are ruled out, unless --require bounds those counts. The\n"
        "metrics are those of evenq compare --json.\n",
    .example = "evenq tune sacct.txt --site site/ --vary fairshare.half_life=1d..28d:log "
               "--objective light_wait_p95_s --require 'utilization>=-1%' -o best.yaml",
    .shared = STUDY_SHARED_FLAGS | FLAG_OUTPUT,
    .flags =
        (const struct flag[]){
            {"--policy", "POLICY", "the policy to change; of two, the first is the baseline", true},
            {"--vary", "KEY=VALUES",
             "a setting to search: A,B,C or LOW..HIGH[:log]; may be repeated", true},
            {"--objective", "METRIC", "what to improve (default wait_mean_s)", false},
            {"--require", "BOUND", "'wait_p95_s<=2h', or with a sign relative to the baseline",
             true},
            {"--budget", "N", "the most candidates to try (default 48)", false},
            STUDY_FLAGS("for the recheck (default 8)"),
            {"-o", "FILE", "write the policy to use, as YAML", false},
            {0},
        },
    .run = run_tune,
};
