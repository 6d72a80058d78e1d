/* A study: one demand, and the variants that it is played under. `compare`, `sweep` and `tune`
 * differ only in which variants they choose, and in what they make of them.
 */
#pragma once

#include "sim/replicas.h"
#include "sim/testbed/dimension.h"

/* A site under a policy. As YAML, so that each variant gets a copy of its own. */
struct basis {
    char *name;
    char *site_yaml;
};

struct overlay {
    const char *name;
    struct workload *workload;
};

struct study {
    struct workload *workload;
    struct window window;
    ARRAY(struct basis) bases;
    ARRAY(struct dimension) dimensions;
    ARRAY(struct overlay) overlays; /* For each value of `overlay=`. */
    size_t samples;                 /* For each basis; 0 for the whole grid. */

    uint64_t first_seed;
    size_t replicas;
    size_t threads;                                               /* 0 for all cores. */
    void (*progress)(size_t done, size_t runs, double elapsed_s); /* May be NULL. */
};

/* A clock for the next. */
double study_clock_s(void);

/* Tells of the runs done since `began_s`. */
void study_report(const struct study *study, size_t done, size_t runs, double began_s);

void study_clear(struct study *study);

/* The study's jobs, window and seeds, on a site that need not be one of its own. */
struct ensemble study_ensemble(const struct study *study, const struct site *site);

/* A basis, and a value for some keys. */
struct point {
    const struct basis *basis;
    ARRAY(char *) changes; /* KEY=VALUE */
};

/* SIZE_MAX where there are too many to count. */
size_t study_point_count(const struct study *study);

/* Bases change most slowly, and the last dimension fastest. */
struct point study_point(const struct study *study, size_t index);

/* "fairshare, backfill.depth=1". Leaves out the basis if the study has no other. The caller frees
 * it.
 */
NEVER_NULL char *point_title(const struct study *study, const struct point *point);
void point_clear(struct point *point);

/* Tries each listed value, and some of each range with its ends, on each basis. Notes settings that
 * do nothing on the last, since the first may be a mere baseline.
 */
bool study_check(const struct study *study, struct notes *notes, struct error *err);

/* When jobs are submitted, within the window. Never empty. */
struct time_range study_arrivals(const struct study *study);
