/* A sweep: every point of a study under every seed, into one file or into shards that are merged.
 */
#pragma once

#include "sim/testbed/study.h"
#include "sim/testbed/sweep_file.h"

#define SWEEP_RUNS_MAX 100000000
/* After the name of a file that is not complete yet. */
#define SWEEP_PARTIAL ".partial"

struct sweep_order {
    const char *path; /* NULL for memory alone. */
    const char *command;
    int64_t shard; /* From 1. */
    int64_t shards;
    /* Called before the first run, if another sweep's file is at `path`. */
    void (*warn_of_replacing)(const char *path);
};

/* Leaves the complete file open. Runs that it, or its unfinished form, already has are not made
 * again, and `kept` counts them. Call sweep_file_close whatever the result.
 */
bool sweep_run(const struct study *study, const struct sweep_order *order, struct sweep_file *file,
               int64_t *kept, struct notes *notes, struct error *err);

/* sweep_merge.c: the same, from the shards' files in any order. Fails unless all are there. */
bool sweep_merge(const text_list *shards, const char *path, struct sweep_file *file,
                 struct notes *notes, struct error *err);
