#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "real/client/commands.h"

const struct command *const compat_commands[] = {
    &sbatch_command,  &srun_command,      &salloc_command,
    &squeue_command,  &scancel_command,   &sinfo_command,
    &sacct_command,   &scontrol_command,  &sprio_command,
    &sshare_command,  &snodes_command,    &oarsub_command,
    &oarstat_command, &oardel_command,    &oarnodes_command,
    &oarhold_command, &oarresume_command, NULL,
};

const struct command *compat_command(const char *name)
{
    for (size_t i = 0; compat_commands[i]; i++) {
        if (is_same(name, compat_commands[i]->name))
            return compat_commands[i];
    }
    return NULL;
}

int command_run(const struct command *command, struct client *client, int argc, char **argv)
{
    client->program = command->name;
    client->help = command->help;
    return command->run(client, argc, argv);
}

/* Or the socket could become standard output. */
static bool open_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 1 || !open_standard_streams())
        return EXIT_FAILURE;

    const struct command *compat = compat_command(basename(argv[0]));
    const struct command *command = compat ? compat : &evenqctl_command;
    struct client client = {.program = command->name};

    tzset();

    int status = client_configure(&client) ? command_run(command, &client, argc, argv)
                                           : client_fail(&client);

    if (fflush(stdout) != 0 || ferror(stdout))
        status = client_refuse(&client, NULL, "cannot write the output: %s", strerror(errno));
    client_clear(&client);
    return status;
}
