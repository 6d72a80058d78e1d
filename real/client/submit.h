/* What sbatch, srun, salloc and oarsub share. */
#pragma once

#include "policies/config/submission.h"
#include "real/client/client.h"

/* Zeroed is empty. */
struct draft {
    text_list argv;
    struct submission submission;
    char *script;
    const char *joined_job; /* srun's --jobid. */
    text_list env;

    json_t *receipt; /* The controller's reply. */
    const char *id;  /* Of the job, or of an array's first. */
};

/* Parses the command line, after the options that the environment gives. On false the command ends
 * with flags_exit.
 */
bool draft_parse(struct client *client, struct draft *draft, int argc, char **argv);

/* Reads the script, from standard input if `path` is NULL. */
bool draft_read_script(struct client *client, struct draft *draft, const char *path);

/* Adds the script's directives, refuses each option that would have no effect, and makes `env`. */
bool draft_settle(struct client *client, struct draft *draft);

bool draft_submit(struct client *client, struct draft *draft);

/* The value of an option that has no bearing on scheduling, or NULL. */
const char *draft_option(const struct draft *draft, const char *name);

void draft_clear(struct draft *draft);

/* `path` as seen from the current directory, which it is if NULL. */
const char *absolute_directory(struct client *client, const char *path);
