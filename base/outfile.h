/* A file that appears whole or not at all: it is written under another name in the same folder,
 * and renamed into place. An earlier file of that name survives any failure.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct outfile {
    FILE *stream;
    char *path;
    /* The draft's name. NULL when `path` is "-", a pipe or a device, which are written directly. */
    const char *temporary;
};

/* "-" is standard output. On failure holds nothing. */
bool outfile_open(struct outfile *file, const char *path, struct error *err);

/* Flushes, checks for write errors, syncs, and finishes the draft: see base/drafts.h. Releases
 * `file` whatever the result.
 */
bool outfile_commit(struct outfile *file, struct error *err);

/* Removes what was written, and releases `file`. */
void outfile_abandon(struct outfile *file);
