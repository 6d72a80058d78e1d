#include "cli/export_gain.h"

#include <math.h>

static struct variant_figures figures_of(const struct comparison *comparison, size_t variant)
{
    const struct judgement *wait = comparison_at(comparison, variant, METRIC_WAIT_MEAN);
    double lost_hours = comparison_at(comparison, variant, METRIC_LOST_HOURS)->value.mean;

    return (struct variant_figures){
        .wait_s = wait->value.mean,
        .gain_s = 0 - wait->change.mean, /* Never -0. */
        .gain_noise_s = wait->change.high - wait->change.mean,
        .verdict = wait->verdict,
        .unstarted = comparison_at(comparison, variant, METRIC_UNSTARTED)->value.mean,
        .lost_gpu_hours =
            comparison->study->workload->gpus_unknown && lost_hours == 0 ? NAN : lost_hours,
    };
}

struct export_gain export_gain_measure(const struct study *study,
                                       struct site *const sites[VARIANT_COUNT], struct notes *notes)
{
    struct export_gain gain = {.replicas = study->replicas, .surviving_share = NAN};
    struct scoring scoring = scoring_of_study(study);
    struct variant variants[VARIANT_COUNT];

    scoring.counts_only_gpus = true;
    for (enum export_variant variant = 0; variant < VARIANT_COUNT; variant++)
        variants[variant] = (struct variant){.site = sites[variant], .workload = study->workload};

    struct comparison *comparison =
        comparison_run(study, &scoring, variants, VARIANT_COUNT, NULL, notes);

    for (enum export_variant variant = 0; variant < VARIANT_COUNT; variant++)
        gain.of[variant] = figures_of(comparison, variant);
    if (gain.of[VARIANT_WANTED].verdict == VERDICT_BETTER)
        gain.surviving_share = gain.of[VARIANT_EXPORTED].gain_s / gain.of[VARIANT_WANTED].gain_s;
    comparison_destroy(comparison);
    return gain;
}
