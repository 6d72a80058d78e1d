/* A policy as changes to Slurm's or OAR's configuration, with what that scheduler cannot express.
 *
 * `own` is the site under its own policy, and `wanted` the same site under another. If `own` runs
 * another scheduler than `to`, the changes are those to a fresh installation. Nothing here does
 * I/O.
 */
#pragma once

#include "policies/site.h"

/* One key of a configuration file. */
struct export_line {
    const char *file;      /* "slurm.conf", "oar.conf" or "scheduler_quotas.conf". */
    const char *partition; /* The one on whose line of slurm.conf the key stands, or NULL. */
    const char *key;
    const char *value; /* The whole new value; NULL if the key is to be removed. */
    const char *was;   /* NULL if the site has no such key. */
    const char *text;  /* Ready to show: "KEY=VALUE", or a comment that says what to remove. */
};

/* Something that is wanted, and that the scheduler cannot do. */
struct export_gap {
    const char *key;    /* "backfill.depth", "limits.user_gpus", "partitions.spare", "boosts" */
    const char *wanted; /* Its value in the wanted policy, */
    const char *gets;   /* and after the export. */
    const char *why;    /* In plain words. */
};

struct export
{
    enum scheduler_kind to;
    ARRAY(struct export_line) lines; /* File by file. */
    text_list commands;              /* For a shell, in order, once the lines are in force. */
    text_list notes;                 /* What else the admin must do or know. */
    ARRAY(struct export_gap) gaps;
    /* What the scheduler then runs: `wanted`, with each gap at its nearest value or back at the
     * scheduler's own behaviour. Users, accounts, QOS and partitions keep their indexes, so it is
     * ready for the runs that `wanted` is ready for.
     */
    struct site *site;
    struct intern strings; /* Owns every text above. */
};

/* `to` is SCHEDULER_SLURM or SCHEDULER_OAR. Keeps no pointer to either site. */
NEVER_NULL struct export *export_create(const struct site *own, const struct site *wanted,
                                        enum scheduler_kind to);
void export_destroy(struct export *export);

/* "Slurm" or "OAR". */
const char *export_scheduler_title(enum scheduler_kind to);
