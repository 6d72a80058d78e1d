/* A sweep's SQLite file. docs/sweeps.md gives its tables. */
#pragma once

#include <sqlite3.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

#define SWEEP_APPLICATION_ID 0x65766e73 /* "evns" */
#define SWEEP_VERSION 1
#define SWEEP_SHARDS_MAX 100000
#define SWEEP_DIGEST_SIZE 17

/* What says which sweep a file is of, and which part of it. */
struct sweep_label {
    char digest[SWEEP_DIGEST_SIZE];
    int64_t runs;  /* Of the whole sweep. */
    int64_t shard; /* From 1. Run r is in the shard 1 + r % shards. */
    int64_t shards;
};

static inline int64_t sweep_label_runs(const struct sweep_label *label)
{
    return label->runs / label->shards + (label->shard <= label->runs % label->shards);
}

static inline bool sweep_labels_match(const struct sweep_label *a, const struct sweep_label *b)
{
    return strcmp(a->digest, b->digest) == 0 && a->shard == b->shard && a->shards == b->shards;
}

/* After any failure, the functions below do nothing, until sweep_file_check tells of it. */
struct sweep_file {
    sqlite3 *db;
    char *path;
    bool has_failed;
    struct error failure;
};

/* For reading. Fails unless it is a sweep's file, of a format that this version reads. Call
 * sweep_file_close whatever the result.
 */
bool sweep_file_open(struct sweep_file *file, const char *path, struct sweep_label *label,
                     struct error *err);

/* Fails if a run, a point or a setting lacks the rows that it goes with. */
bool sweep_file_check_links(struct sweep_file *file, struct error *err);

enum sweep_found {
    SWEEP_NONE,
    SWEEP_SAME, /* And complete. */
    SWEEP_OTHER,
};

/* Which sweep's file is at `path`. Fails if it is of a newer format, and so is not ours to replace.
 */
bool sweep_file_look(const char *path, const struct sweep_label *label, enum sweep_found *found,
                     struct error *err);

/* For writing: a new file at `path`, or the unfinished one there if it has this label. NULL is a
 * file in memory. Holds it locked. Call sweep_file_close whatever the result.
 */
bool sweep_file_begin(struct sweep_file *file, const char *path, const struct sweep_label *label,
                      struct error *err);

/* For writing into an empty file that is thrown away on failure, or for NULL into memory. Messages
 * call it `name`. Call sweep_file_close afterwards.
 */
void sweep_file_begin_draft(struct sweep_file *file, const char *draft, const char *name,
                            const struct sweep_label *label);

/* Commits, and moves it to `path` unless that is NULL. It can still be read. */
bool sweep_file_finish(struct sweep_file *file, const char *path, struct error *err);

bool sweep_file_check(const struct sweep_file *file, struct error *err);
void sweep_file_close(struct sweep_file *file);

/* These take sqlite3_mprintf's formats. The second returns the first row's first column, or 0. */
void sweep_file_execute(struct sweep_file *file, const char *format, ...);
int64_t sweep_file_number(struct sweep_file *file, const char *format, ...);

/* NULL on failure. Step it with sweep_file_row, which finalizes it after the last row. */
sqlite3_stmt *sweep_file_query(struct sweep_file *file, const char *format, ...);
bool sweep_file_row(struct sweep_file *file, sqlite3_stmt *query);
