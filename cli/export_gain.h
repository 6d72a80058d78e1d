/* How much of a policy's gain in mean wait is left once it is exported. The runs, the intervals and
 * the verdicts are a comparison's, so evenq compare says the same.
 */
#pragma once

#include "sim/testbed/comparison.h"

enum export_variant {
    VARIANT_OWN,
    VARIANT_WANTED,
    VARIANT_EXPORTED,
    VARIANT_COUNT,
};

/* Each the mean over the replicas. */
struct variant_figures {
    double wait_s;
    double gain_s;       /* The own policy's mean wait less this one's. */
    double gain_noise_s; /* Half the width of its interval. */
    enum verdict verdict;
    double unstarted; /* Jobs that were rejected or never started. */
    double lost_gpu_hours;
};

struct export_gain {
    size_t replicas;
    struct variant_figures of[VARIANT_COUNT];
    double surviving_share; /* NAN unless the wanted policy is clearly better. */
};

/* Plays the study's jobs on each of the sites. The study needs no bases. */
struct export_gain export_gain_measure(const struct study *study,
                                       struct site *const sites[VARIANT_COUNT],
                                       struct notes *notes);
