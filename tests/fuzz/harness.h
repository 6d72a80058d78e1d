/* What the fuzz targets share. */
#pragma once

#include <stdio.h>

#include "sim/summary.h"
#include "tests/fuzz/targets.h"

/* Cuts off what comes before the next `separator`, or all that is left. */
struct bytes bytes_cut(struct bytes *rest, const char *separator);

/* The bytes up to any NUL, in a block of just that size so that overruns show. The caller frees. */
NEVER_NULL char *bytes_text(struct bytes bytes);

/* Gives each line to `read`. Returns whether it accepted all. */
bool each_line(struct bytes input, bool (*read)(const char *line));

/* This process's own folder, emptied. Returns its path. */
const char *folder_reset(void);

/* Writes a file there. The caller frees the path. */
NEVER_NULL char *folder_write(const char *name, struct bytes content);

/* Returns `ok`. Aborts on a failure that has no message, and clears the message. */
bool explained(bool ok, struct error *err);

/* Aborts with the error unless `ok`: for reading back what evenq wrote. */
void require(bool ok, const struct error *err);

/* Aborts, and shows both, unless the texts are equal. */
void require_same(const char *text, const char *other);

/* A small site with some of everything. The caller destroys it. */
NEVER_NULL struct site *sample_site(enum scheduler_kind scheduler);

/* A few jobs of each kind, within one hour. */
const struct workload *sample_workload(void);

/* Computes and writes all figures of the results, and discards them. */
void digest(const struct results *results);

/* Simulates, if the inputs are small, and digests the run. */
void play(struct site *site, const struct workload *workload, struct window window);

/* Aborts unless the site's YAML reads back the same. */
void require_site_reads_back(const struct site *site);

/* That, and plays the sample workload on it. */
void exercise_site(struct site *site);
