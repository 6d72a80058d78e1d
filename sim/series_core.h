/* Series that only the core can tell, and that so take a second playing of the history. */
#pragma once

#include "sim/explain.h"
#include "sim/series.h"

enum standing_kind {
    STANDING_NONE, /* The order takes no account of past use. */
    STANDING_FACTOR,
    STANDING_KARMA,
};

enum standing_kind series_standing_kind(const struct site *site);

/* The factor or karma of each of these users of the workload, in the association to which most of
 * their jobs go, at the start of each of the query's steps: user i's step s is at [i * bins + s].
 * A value is as of the core's last event, or before any as of its first. The caller frees it.
 */
double *series_standings(const struct case_file *subject, const id_list *users,
                         const struct series_query *query, struct notes *notes);
