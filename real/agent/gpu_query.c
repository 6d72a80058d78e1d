#include "real/agent/gpu_query.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/sizes.h"
#include "base/textfile.h"
#include "real/agent/files.h"
#include "real/agent/helpers.h"
#include "real/agent/processes.h"

static char *read_back(int fd)
{
    char *text = lseek(fd, 0, SEEK_SET) == 0 ? file_read_rest(fd) : NULL;

    return text ? text : xstrdup("");
}

static char *ask(const char *program, const char *query, struct error *err)
{
    const char *argv[] = {program, query, "--format=csv,noheader", NULL};
    int out = memfd_create("output", MFD_CLOEXEC);
    int errors = memfd_create("errors", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    int cause = out < 0 || errors < 0 ? errno : 0;
    int status = 0;
    pid_t pid = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (!cause)
        cause = posix_spawnp(&pid, program, &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!cause && waitpid(pid, &status, 0) < 0)
        cause = errno;

    char *text = read_back(out);
    char *complaint = read_back(errors);

    if (cause) {
        error_set(err, "cannot run %s: %s", program, strerror(cause));
    } else if (status != 0) {
        char how[ENDING_TEXT_SIZE];
        const char *said = textfile_trim(*complaint ? complaint : text);

        error_set(err, "%s %s%s%.*s", program, process_ending(status, how), *said ? ": " : "",
                  (int)strcspn(said, "\n"), said);
    }
    file_close(&out);
    file_close(&errors);
    free(complaint);
    if (!cause && status == 0)
        return text;
    free(text);
    return NULL;
}

/* The N of /dev/nvidiaN, which need not follow PCI order. */
static int64_t read_minor(const char *driver, uint64_t address)
{
    static const char label[] = "Device Minor:";
    char *path = xasprintf("%s/gpus/%04x:%02x:%02x.%x/information", driver,
                           (unsigned)(address >> 24), (unsigned)(address >> 16 & 0xff),
                           (unsigned)(address >> 8 & 0xff), (unsigned)(address & 0xff));
    char *text = file_read(AT_FDCWD, path);
    char *at = text ? strstr(text, label) : NULL;
    struct error err;
    int64_t minor;

    if (at)
        at[strcspn(at, "\n")] = '\0';
    if (!at || !integer_parse(textfile_trim(at + strlen(label)), 0, GPUS_MAX - 1, &minor, &err))
        minor = -1;
    free(text);
    free(path);
    return minor;
}

static char *owner_name(const char *pid)
{
    struct error err;
    int64_t number;
    uid_t uid;

    if (!integer_parse(pid, 1, INT32_MAX, &number, &err) || !process_owner((pid_t)number, &uid))
        return xstrdup("an unknown user");

    const struct passwd *entry = getpwuid(uid);

    return entry ? xstrdup(entry->pw_name) : xasprintf("uid %u", uid);
}

static void on_alarm(int signal)
{
    (void)signal;
    kill(-getpid(), SIGKILL);
}

int gpu_query_main(const char *nvidia_smi, const char *driver, unsigned limit_s)
{
    json_t *answer = json_object();
    json_t *list = json_array();
    card_list cards = {0};
    struct error err;
    sigset_t none;
    size_t length;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    alarm(limit_s);

    char *inventory = ask(nvidia_smi, "--query-gpu=uuid,pci.bus_id,name", &err);
    char *processes = inventory && gpu_listing_read_cards(inventory, &cards, &err)
                          ? ask(nvidia_smi, "--query-compute-apps=gpu_uuid,pid,process_name", &err)
                          : NULL;

    if (processes && gpu_listing_read_processes(processes, &cards, owner_name, &err))
        json_object_set(answer, "gpus", list);
    else
        wire_set_text(answer, "problem", err.message);
    ARRAY_EACH (card, cards) {
        wire_set_number(card->gpu, "minor", read_minor(driver, card->address), -1);
        json_array_append_new(list, card->gpu);
    }

    char *line = wire_line(answer, &length);
    bool ok = file_write_all(HELPER_SOCKET, line, length);

    free(line);
    free(processes);
    free(inventory);
    ARRAY_FREE(cards);
    json_decref(list);
    json_decref(answer);
    return ok ? 0 : 1;
}
