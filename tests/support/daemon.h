/* Servers that a test starts: evenqd in its roles, and munged. All are stopped when the test ends,
 * and so are the jobs of the controller at EVENQ_SOCKET.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "tests/support/program.h"

struct server {
    const char *command;
    const char *log; /* The path of all that it has printed. */
    pid_t pid;       /* 0 while it does not run. */
};

/* Runs a simple command as run_shell would, in the background. `name` names its log. Fails the
 * test unless this build has evenqd and evenqctl.
 */
__attribute__((format(printf, 2, 3))) struct server *server_start(const char *name,
                                                                  const char *command, ...);

/* Sends the signal, or none for 0, and returns the exit status, or 128 plus the signal. */
int server_stop(struct server *server, int signal);
void server_restart(struct server *server);

/* Starts `evenqd --site site.yaml --state state --local ARGUMENTS` in the scratch folder, on a site
 * of this text, and returns once it serves. Sets EVENQ_SOCKET.
 */
struct server *daemon_start(const char *site_yaml, const char *arguments);

/* Sets EVENQ_SOCKET to state/evenq.sock, and returns once a controller answers there. */
void daemon_await(const struct server *controller);

/* Runs the command until it succeeds. Fails the test after a minute. */
__attribute__((format(printf, 1, 2))) struct outcome await_shell(const char *command, ...);
