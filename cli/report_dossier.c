/* The runs that a report rests on. */
#include "cli/plot_kinds.h"
#include "cli/report.h"
#include "policies/config/load.h"
#include "replay/validate_words.h"
#include "sim/caveats.h"

/* The best variant, or failing that the one with the shortest waits that drops no jobs. */
static size_t choose_featured(const struct comparison *comparison)
{
    size_t featured = 1;

    if (comparison_best(comparison))
        return comparison_best(comparison);
    for (size_t variant = 2; variant < comparison->variant_count; variant++) {
        int order = COMPARE(comparison_drops_jobs(comparison, variant),
                            comparison_drops_jobs(comparison, featured));

        if (order ? order < 0
                  : comparison_at(comparison, variant, METRIC_WAIT_MEAN)->value.mean <
                        comparison_at(comparison, featured, METRIC_WAIT_MEAN)->value.mean)
            featured = variant;
    }
    return featured;
}

/* The options with just the --site and --policy of that basis; see study_load. */
static struct options options_of_basis(const struct options *options, const struct study *study,
                                       size_t basis)
{
    struct options one = *options;
    text_list sites = options_values(options, "--site");
    text_list policies = options_values(options, "--policy");
    size_t each = study->bases.count / (sites.count ? sites.count : 1);

    INVARIANT(each > 0);
    if (sites.count)
        one.site = sites.items[basis / each];
    if (policies.count == each)
        one.policy = policies.items[basis % each];
    else if (basis % each == 0)
        one.policy = NULL;
    if (one.policy && strcmp(one.policy, "site") == 0)
        one.policy = NULL;
    ARRAY_FREE(sites);
    ARRAY_FREE(policies);
    return one;
}

static void add_flag(char **flags, const char *flag, const char *value)
{
    char *word = text_shell_word(value);

    say_more(flags, " %s %s", flag, word);
    free(word);
}

/* The study has said all that loading a site says. */
static struct site *load_quietly(const struct options *options, const char *policy,
                                 const struct study *study, struct error *err)
{
    struct notes repeated = {0};
    struct site *site = inputs_load_site(options, policy, study->workload, &repeated, err);

    notes_clear(&repeated);
    return site;
}

static bool load_change(const struct options *options, struct dossier *dossier, struct error *err)
{
    const struct study *study = &dossier->compared.study;
    struct point point = study_point(study, dossier->featured);
    struct options one =
        options_of_basis(options, study, (size_t)(point.basis - study->bases.items));

    one.sets = (text_list){0};
    dossier->own = load_quietly(&one, NULL, study, err);
    ARRAY_EACH (set, options->sets)
        ARRAY_PUSH(one.sets, *set);
    ARRAY_EACH (change, point.changes) {
        char *key = xstrndup(*change, strcspn(*change, "="));

        if (!key_supposes(key))
            ARRAY_PUSH(one.sets, *change);
        free(key);
    }
    dossier->wanted = dossier->own ? load_quietly(&one, one.policy, study, err) : NULL;
    dossier->wanted_flags = xstrdup("");
    if (one.policy)
        add_flag(&dossier->wanted_flags, "--policy", one.policy);
    ARRAY_EACH (set, one.sets)
        add_flag(&dossier->wanted_flags, "--set", options_shown_set(options, *set));
    ARRAY_FREE(one.sets);
    point_clear(&point);
    return dossier->wanted;
}

static void compare(struct dossier *dossier, const struct onlooker *onlooker, struct notes *notes)
{
    if (dossier->compared.variants.count < 2)
        return;
    compared_run(&dossier->compared, onlooker, notes);
    compared_find_lacks(&dossier->compared);
    dossier->featured = choose_featured(dossier->compared.comparison);
}

/* Whether the comparison makes these very runs, as its baseline's. */
static bool is_baseline(const struct ensemble *ensemble, const struct compared *compared)
{
    const struct variant *baseline = compared->variants.items;
    char *texts[] = {site_to_yaml(ensemble->site), site_to_yaml(baseline->site)};
    bool is_same = compared->variants.count > 1 && ensemble->workload == baseline->workload &&
                   ensemble->first.window.until == compared->study.window.until &&
                   strcmp(texts[0], texts[1]) == 0;

    free(texts[0]);
    free(texts[1]);
    return is_same;
}

/* The history was made under the site's own policy, whatever the baseline is. */
static bool compare_and_validate(const struct options *options, struct dossier *dossier,
                                 struct notes *notes, struct error *err)
{
    const struct study *study = &dossier->compared.study;
    struct options first = options_of_basis(options, study, 0);
    struct site *site = load_quietly(&first, NULL, study, err);
    struct ensemble ensemble = study_ensemble(study, site);
    struct notes said = {0};

    if (!site)
        return false;

    struct proceedings *proceedings = validation_begin(&ensemble);

    if (is_baseline(&ensemble, &dossier->compared)) {
        compare(dossier, &(struct onlooker){validation_watch, proceedings, &said}, notes);
    } else {
        compare(dossier, NULL, notes);
        replicas_run(&ensemble, validation_watch, proceedings, &said);
    }
    dossier->validation = validation_finish(proceedings);
    caveats_of_history(site, study->workload, &said);
    notes_add_new(notes, &said);
    notes_clear(&said);
    site_destroy(site);
    return true;
}

static void simulate(struct dossier *dossier, const struct variant *variant, struct notes *notes)
{
    struct notes said = {0};

    plot_subject_simulate(&dossier->subject, variant_title(variant), variant->site, &said);
    notes_add_new(notes, &said);
    notes_clear(&said);
}

/* One plot shows one set of jobs on one set of nodes. */
static bool shares_plots(const struct variant *variant, const struct plot_subject *subject)
{
    const struct site *a = variant->site;
    const struct site *b = subject->site;

    if (variant->workload != subject->workload || a->nodes.count != b->nodes.count)
        return false;
    for (size_t node = 0; node < a->nodes.count; node++) {
        if (strcmp(a->nodes.items[node].name, b->nodes.items[node].name) != 0)
            return false;
    }
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (site_capacity(a, resource) != site_capacity(b, resource))
            return false;
    }
    return true;
}

static void gather_runs(const struct options *options, struct dossier *dossier, struct notes *notes)
{
    const struct study *study = &dossier->compared.study;
    const struct variant *baseline = dossier->compared.variants.items;
    bool is_recorded = study->workload->recorded.attempts.count > 0;
    struct plot_subject *subject = &dossier->subject;

    *subject = (struct plot_subject){
        .workload = is_recorded ? study->workload : baseline->workload,
        .site = baseline->site,
        .window = study->window,
        .source = plot_describe_source(
            options, &(struct inputs){study->workload, baseline->site, study->window}),
        .seed = study->first_seed,
        .notes = notes,
        .draws_idle = true,
    };
    if (is_recorded)
        plot_subject_add_recorded(subject);
    if (is_recorded && study->workload->is_simulated) {
        free(subject->runs.items[0].name);
        subject->runs.items[0].name = xstrdup("The stored run");
    }
    if (shares_plots(baseline, subject) &&
        (!is_recorded || !study->workload->is_simulated || *dossier->wanted_flags))
        simulate(dossier, baseline, notes);
    if (dossier->featured && shares_plots(baseline + dossier->featured, subject))
        simulate(dossier, baseline + dossier->featured, notes);
    else if (dossier->featured)
        notes_add(notes,
                  "%s has other nodes or other jobs, so the report's plots of single runs "
                  "leave it out",
                  baseline[dossier->featured].name);
    dossier->summary = summary_create(&subject->runs.items[0].of);
}

enum status dossier_load(const struct options *options, struct dossier *dossier,
                         struct notes *notes, struct error *err)
{
    struct compared *compared = &dossier->compared;

    *dossier = (struct dossier){0};

    enum status status = compared_load(options, compared, notes, err);

    if (status != STATUS_DONE)
        return status;

    const struct workload *workload = compared->study.workload;
    bool has_history = workload->recorded.attempts.count > 0 && !workload->is_simulated;

    if (!has_history)
        compare(dossier, NULL, notes);
    else if (!compare_and_validate(options, dossier, notes, err))
        return STATUS_FAILED;
    if (!load_change(options, dossier, err))
        return STATUS_FAILED;
    gather_runs(options, dossier, notes);
    return STATUS_DONE;
}

void dossier_clear(struct dossier *dossier)
{
    summary_destroy(dossier->summary);
    plot_subject_clear(&dossier->subject);
    validation_destroy(dossier->validation);
    site_destroy(dossier->own);
    site_destroy(dossier->wanted);
    free(dossier->wanted_flags);
    compared_clear(&dossier->compared);
}
