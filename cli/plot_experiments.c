#include "cli/plot_experiments.h"

#include "cli/compare.h"
#include "cli/experiment_pictures.h"

/* What these kinds keep in a subject's `own`. Each fills its part. */
struct experiment {
    metric_list metrics;
    struct inputs inputs;
    struct validation *validation;
    struct compared compared;
    struct sweep_results sweep;
    struct sweep_axes axes;
};

static const struct {
    const char *flag;
    const char *kinds;
} OWN_FLAGS[] = {
    {"--vary", "comparison and winners"},
    {"--replicas", "validation, comparison and winners"},
    {"--threads", "validation, comparison and winners"},
    {"--metric", "comparison, heatmap and front"},
    {"--axes", "heatmap"},
};

static size_t times_given(const struct options *options, const char *name)
{
    size_t count = 0;

    ARRAY_EACH (flag, options->given)
        count += strcmp(flag->name, name) == 0;
    return count;
}

static bool check_counts(const struct options *options, const struct plot_kind *kind,
                         struct error *err)
{
    plotter *plot = kind ? kind->plot : NULL;
    size_t metrics = times_given(options, "--metric");

    if (times_given(options, "--site") > 1 && plot != plot_comparison && plot != plot_winners)
        return FAIL(err, "--site is given twice, which only comparison and winners allow");
    if (times_given(options, "--policy") > 1 && plot == plot_validation)
        return FAIL(err, "validation sets one --policy against the history; give just one");
    if (metrics > 1 && plot == plot_heatmap)
        return FAIL(err, "a heat map shows one --metric; draw one for each");
    return metrics <= 2 || plot != plot_front || FAIL(err, "a front has two --metric at most");
}

bool plot_check_experiment_flags(const struct options *options, const struct plot_kind *kind,
                                 struct error *err)
{
    static const char *const of_a_sweep[] = {"--kind", "--csv", "--metric", "--axes", NULL};

    for (size_t i = 0; i < COUNT_OF(OWN_FLAGS); i++) {
        if (options_value(options, OWN_FLAGS[i].flag) &&
            !(kind && kind->load && strstr(OWN_FLAGS[i].kinds, kind->name))) {
            error_set(err, "%s goes only with %s", OWN_FLAGS[i].flag, OWN_FLAGS[i].kinds);
            error_hint(err, "name such a kind first, or leave the flag out");
            return false;
        }
    }
    if (kind && kind->load && options_value(options, "--at"))
        return FAIL(err, "--at is for the plot of nodes, and %s is not of one instant", kind->name);
    if (kind && kind->load == plot_load_sweep && !sweep_results_check(options, of_a_sweep, err))
        return false;
    return check_counts(options, kind, err);
}

static void experiment_destroy(void *own)
{
    struct experiment *experiment = own;

    ARRAY_FREE(experiment->metrics);
    validation_destroy(experiment->validation);
    inputs_clear(&experiment->inputs);
    compared_clear(&experiment->compared);
    sweep_results_clear(&experiment->sweep);
    free(experiment);
}

/* Returns NULL on a usage error. */
static struct experiment *experiment_begin(const struct options *options,
                                           struct plot_subject *subject, struct error *err)
{
    struct experiment *experiment = xcalloc(1, sizeof *experiment);

    subject->own = experiment;
    subject->free_own = experiment_destroy;
    ARRAY_EACH (flag, options->given) {
        enum metric metric;

        if (strcmp(flag->name, "--metric") != 0)
            continue;
        if (!metric_find(flag->value, &metric, err)) {
            error_locate(err, "--metric");
            return NULL;
        }
        ARRAY_PUSH(experiment->metrics, metric);
    }
    return experiment;
}

enum status plot_load_validation(const struct options *options, struct plot_subject *subject,
                                 struct notes *notes, struct error *err)
{
    struct experiment *experiment = experiment_begin(options, subject, err);
    struct study study;

    if (!experiment || !study_read_runs(options, REPLICAS_DEFAULT, &study, err))
        return STATUS_USAGE;
    if (options->operands.count == 0) {
        error_set(err, "validation needs a recorded history");
        error_hint(err, "name a trace; evenq site --how slurm says how to export one");
        return STATUS_USAGE;
    }

    struct inputs *inputs = &experiment->inputs;
    enum status status = inputs_load(options, inputs, notes, err);

    if (status != STATUS_DONE)
        return status;
    if (!inputs_require_history(options, inputs->workload, err))
        return STATUS_FAILED;

    subject->workload = inputs->workload;
    if (!plot_read_users(options, subject, err))
        return STATUS_USAGE;
    study.workload = inputs->workload;
    study.window = inputs->window;

    struct ensemble ensemble = study_ensemble(&study, inputs->site);

    subject->source = plot_describe_source(options, inputs);
    experiment->validation = validation_create(&ensemble, notes);
    return STATUS_DONE;
}

enum status plot_load_comparison(const struct options *options, struct plot_subject *subject,
                                 struct notes *notes, struct error *err)
{
    struct experiment *experiment = experiment_begin(options, subject, err);

    if (!experiment)
        return STATUS_USAGE;

    struct compared *compared = &experiment->compared;
    enum status status = compared_load_several(options, compared, notes, err);

    if (status != STATUS_DONE)
        return status;

    struct inputs inputs = {compared->study.workload, compared->variants.items[0].site,
                            compared->study.window};

    subject->workload = inputs.workload;
    if (!plot_read_users(options, subject, err))
        return STATUS_USAGE;
    subject->source = plot_describe_source(options, &inputs);
    compared_run(compared, NULL, notes);
    return STATUS_DONE;
}

enum status plot_load_sweep(const struct options *options, struct plot_subject *subject,
                            struct notes *notes, struct error *err)
{
    struct experiment *experiment = experiment_begin(options, subject, err);

    (void)notes;
    if (!experiment)
        return STATUS_USAGE;
    if (!sweep_results_read(options, &experiment->sweep, err))
        return STATUS_FAILED;
    return sweep_axes_choose(&experiment->sweep, options_value(options, "--axes"),
                             &experiment->axes, err)
               ? STATUS_DONE
               : STATUS_USAGE;
}

struct picture *plot_validation(const struct plot_subject *subject, enum picture_format format,
                                struct error *err)
{
    const struct experiment *experiment = subject->own;

    return picture_of_validation(experiment->validation, subject, format, err);
}

struct picture *plot_comparison(const struct plot_subject *subject, enum picture_format format,
                                struct error *err)
{
    const struct experiment *experiment = subject->own;

    return picture_of_comparison(experiment->compared.comparison, experiment->metrics, subject,
                                 format, err);
}

struct picture *plot_winners(const struct plot_subject *subject, enum picture_format format,
                             struct error *err)
{
    const struct experiment *experiment = subject->own;

    return picture_of_winners(experiment->compared.comparison, 0, subject, format, err);
}

struct picture *plot_heatmap(const struct plot_subject *subject, enum picture_format format,
                             struct error *err)
{
    const struct experiment *experiment = subject->own;
    metric_list given = experiment->metrics;

    return picture_of_heatmap(&experiment->sweep, experiment->axes,
                              given.count ? given.items[0] : METRIC_WAIT_MEAN, format, err);
}

struct picture *plot_front(const struct plot_subject *subject, enum picture_format format,
                           struct error *err)
{
    const struct experiment *experiment = subject->own;
    metric_list given = experiment->metrics;
    enum metric across = given.count ? given.items[0] : METRIC_WAIT_MEAN;
    enum metric other =
        across == METRIC_WORST_USER_WAIT ? METRIC_WAIT_MEAN : METRIC_WORST_USER_WAIT;

    return picture_of_front(&experiment->sweep, across, given.count > 1 ? given.items[1] : other,
                            format, err);
}
