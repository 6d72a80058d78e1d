/* The commands that the program can be. */
#pragma once

#include "real/client/client.h"

struct command {
    const char *name;
    const char *help;
    int (*run)(struct client *client, int argc, char **argv); /* Returns the exit status. */
};

extern const struct command sbatch_command, srun_command, salloc_command, squeue_command,
    scancel_command, sinfo_command, sacct_command, scontrol_command, sprio_command, sshare_command,
    snodes_command;
extern const struct command oarsub_command, oarstat_command, oardel_command, oarnodes_command,
    oarhold_command, oarresume_command;
extern const struct command evenqctl_command;

/* Those that stand in for Slurm's and OAR's, ended by NULL. */
extern const struct command *const compat_commands[];

/* The one of this name among them, or NULL. */
const struct command *compat_command(const char *name);

/* Runs it under its own name. argv[0] is not read. */
int command_run(const struct command *command, struct client *client, int argc, char **argv);
