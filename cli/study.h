/* From the command line to a study, for compare, sweep and tune. */
#pragma once

#include "cli/cli.h"
#include "sim/testbed/study.h"

#define THREADS_MAX 1024

#define STUDY_SHARED_FLAGS                                                                         \
    (FLAG_SITE | FLAG_POLICY | FLAG_SET | FLAG_SEED | FLAG_TZ | FLAG_JSON | FLAG_WORKLOAD |        \
     FLAG_FROM | FLAG_TO)

// clang-format off
#define STUDY_FLAGS(replicas_help)                                                                 \
    {"--seed", "N", "the first replica's seed (default 1)", false},                                \
    {"--replicas", "N", replicas_help, false},                                                     \
    {"--threads", "N", "use this many cores (default: all); no result depends on it", false}

#define STUDY_VARIANT_FLAGS                                                                        \
    {"--site", "SITE", "a preset, a YAML file, a slurm.conf or a folder; may be repeated", true},  \
    {"--policy", "POLICY", "site, fcfs, easy, conservative, fairshare or a file; may be repeated", \
     true},                                                                                        \
    {"--vary", "KEY=VALUES", "A,B,C or LOW..HIGH:STEPS[:log]; may be repeated", true}
// clang-format on

#define STUDY_KEYS_HELP                                                                            \
    "Beside the settings, --vary takes add.TYPE=0,8 (more GPUs), down=none,NODES,\n"               \
    "demand=1,1.3 (more jobs) and overlay=none,FILE (a scenario laid over the jobs).\n"

struct study_rules {
    size_t replicas;     /* Unless --replicas is given. */
    size_t points_most;  /* 0 where the points are searched for, so that ranges need no steps. */
    bool needs_baseline; /* A lone --policy without --vary is set against the site's own. */
};

/* Makes a study of just STUDY_FLAGS, which holds nothing to clear. */
bool study_read_runs(const struct options *options, size_t usual_replicas, struct study *study,
                     struct error *err);

/* Each --site under each --policy is a basis. Checks all that can be checked without a run. Call
 * study_clear whatever the result.
 */
enum status study_load(const struct options *options, const struct study_rules *rules,
                       struct study *study, struct notes *notes, struct error *err);

/* The site under its own policy. Where there are several sites, `own` is left alone. */
bool study_load_own(const struct options *options, const struct study *study, struct site **own,
                    struct error *err);
