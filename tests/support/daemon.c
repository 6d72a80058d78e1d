#include "tests/support/daemon.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "tests/support/files.h"

#define SERVERS_MAX 16
#define PATIENCE_S 60
#define POLL_US 50000

static struct server servers[SERVERS_MAX];
static size_t server_count;
static const struct server *serving;

int server_stop(struct server *server, int signal)
{
    int status = 0;

    if (server->pid == 0)
        return 0;
    kill(server->pid, signal);
    waitpid(server->pid, &status, 0);
    server->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* A daemon's sanitizer report is printed, where the test run's check for leaks finds it. */
static void stop_all(void)
{
    if (serving && serving->pid)
        (void)!system(SHELL_SETUP "export EVENQ_TIMEOUT=2; for try in $(seq 100); do "
                                  "ids=$(squeue -h -o %F | sort -u); [ -n \"$ids\" ] || break; "
                                  "scancel $ids 2>/dev/null; sleep 0.1; done");
    while (server_count > 0) {
        struct server *server = &servers[--server_count];

        if (server_stop(server, SIGTERM) == 99)
            fputs(file_text(server->log), stderr);
    }
}

void server_restart(struct server *server)
{
    cr_assert_eq(server->pid, 0);
    server->pid = fork();
    cr_assert_neq(server->pid, -1);
    if (server->pid > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl("/bin/sh", "sh", "-c", server->command, NULL);
    _exit(127);
}

/* Without these the shell would go on along PATH, to the squeue and scancel of a real Slurm. */
static void require_programs(void)
{
    static const char *const names[] = {"evenqd", "evenqctl", "compat/squeue"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = kept(xasprintf(EVENQ_BINARY_DIR "/%s", names[i]));

        cr_assert_eq(access(path, X_OK), 0, "%s is missing; build the target \"programs\"", path);
    }
}

struct server *server_start(const char *name, const char *command, ...)
{
    const char *log = scratch_path(kept(xasprintf("%s.log", name)));
    va_list values;

    va_start(values, command);
    const char *text = kept(xvasprintf(command, values));
    va_end(values);

    require_programs();
    cr_assert_lt(server_count, SERVERS_MAX);
    if (server_count == 0)
        atexit(stop_all);
    /* Other users' clients and jobs must get through. */
    chmod(scratch_path(""), 0755);

    struct server *server = &servers[server_count++];

    server->log = log;
    server->command = kept(xasprintf("cd '%s' && " SHELL_SETUP "exec %s </dev/null >>'%s' 2>&1",
                                     scratch_path(""), text, log));
    server_restart(server);
    return server;
}

void daemon_await(const struct server *controller)
{
    time_t until = time(NULL) + PATIENCE_S;

    serving = controller;
    setenv("EVENQ_SOCKET", scratch_path("state/evenq.sock"), 1);
    while (run_shell("test -S state/evenq.sock && EVENQ_TIMEOUT=5 evenqctl ping").status != 0) {
        siginfo_t ended = {0};

        waitid(P_PID, (id_t)controller->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
        cr_assert(ended.si_pid == 0 && time(NULL) < until, "evenqd does not serve:\n%s",
                  file_text(controller->log));
        usleep(POLL_US);
    }
}

struct server *daemon_start(const char *site_yaml, const char *arguments)
{
    scratch_file("site.yaml", site_yaml);

    struct server *daemon =
        server_start("evenqd", "evenqd --site site.yaml --state state --local %s", arguments);

    daemon_await(daemon);
    return daemon;
}

struct outcome await_shell(const char *command, ...)
{
    time_t until = time(NULL) + PATIENCE_S;
    va_list values;

    va_start(values, command);
    const char *text = kept(xvasprintf(command, values));
    va_end(values);

    for (;; usleep(POLL_US)) {
        struct outcome outcome = run_shell("%s", text);

        if (outcome.status == 0)
            return outcome;
        cr_assert(time(NULL) < until, "never true: %s\n%s%s\n%s", text, outcome.out, outcome.err,
                  serving ? file_text(serving->log) : "");
    }
}
