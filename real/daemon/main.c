/* evenqd: the controller, a node's agent, or both. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/text.h"
#include "real/daemon/dialer.h"
#include "real/daemon/seed.h"
#include "real/wire/log.h"

#define EXIT_USAGE 2
#define OPEN_FILES_MAX 65536

static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};

struct daemon {
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(SIGNALS)];
    struct controller *controller;
    struct agent *agent;
    struct dialer *dialer;
};

static int complain(const struct error *err, int status)
{
    char *message = text_printable(err->message);
    char *hint = text_printable_lines(err->hint);

    fprintf(stderr, "evenqd: %s\n", message);
    if (*hint || status == EXIT_USAGE)
        fprintf(stderr, "  %s\n", *hint ? hint : "see evenqd --help");
    free(message);
    free(hint);
    return status;
}

static void stop(struct daemon *daemon)
{
    controller_destroy(daemon->controller);
    dialer_destroy(daemon->dialer);
    if (daemon->agent)
        agent_destroy(daemon->agent);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct daemon *daemon = (struct daemon *)handle->loop;

    if (number != SIGHUP) {
        log_line("stopping, and leaving the jobs to run");
        stop(daemon);
    } else if (daemon->controller) {
        controller_reload(daemon->controller);
    }
}

/* Returns the limit that was, which jobs get. */
static int64_t raise_open_files(void)
{
    struct rlimit files;

    INVARIANT(getrlimit(RLIMIT_NOFILE, &files) == 0);

    rlim_t was = files.rlim_cur;

    files.rlim_cur = files.rlim_max < OPEN_FILES_MAX ? files.rlim_max : OPEN_FILES_MAX;
    if (files.rlim_cur > was)
        setrlimit(RLIMIT_NOFILE, &files);
    return (int64_t)was;
}

/* Users must reach the socket and their jobs' folders, whatever our umask was. The caller frees the
 * absolute path.
 */
static char *make_folder(const char *path, struct error *err)
{
    char *partial = xstrdup(path);
    char *absolute;

    umask(022);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0755);
        *slash = '/';
    }
    absolute = mkdir(path, 0755) == 0 || errno == EEXIST ? realpath(path, NULL) : NULL;
    if (!absolute) {
        error_set(err, "%s: cannot make: %s", path, strerror(errno));
        error_hint(err, "give --state a folder that you may write");
    }
    free(partial);
    return absolute;
}

static bool start_agent(struct daemon *daemon, const struct daemon_options *options,
                        struct error *err)
{
    const struct trust *trust = &options->controller.trust;

    if (!credential_probe(trust, err) ||
        !(daemon->agent = agent_create(&daemon->loop, &options->agent, err)))
        return false;
    daemon->dialer =
        dialer_create(&daemon->loop, daemon->agent, options->controller_address, trust);
    return true;
}

/* `site_yaml` is NULL for an agent. */
static bool serve(const struct daemon_options *options, const char *site_yaml, struct error *err)
{
    struct daemon daemon = {0};

    INVARIANT(uv_loop_init(&daemon.loop) == 0);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_signal_init(&daemon.loop, &daemon.signals[i]);
        uv_signal_start(&daemon.signals[i], on_signal, SIGNALS[i]);
    }
    if (site_yaml)
        daemon.controller = controller_create(&daemon.loop, &options->controller, site_yaml, err);

    bool ok = site_yaml ? daemon.controller != NULL : start_agent(&daemon, options, err);

    if (!ok)
        stop(&daemon);
    uv_run(&daemon.loop, UV_RUN_DEFAULT);
    uv_loop_close(&daemon.loop);
    return ok;
}

static char *read_site(const struct daemon_options *options, struct error *err)
{
    struct notes notes = {0};
    char *site_yaml = controller_read_site(&options->controller, &notes, err);

    for (uint32_t id = 0; id < intern_count(&notes.texts); id++)
        log_line("warning: %s", intern_text(&notes.texts, id));
    notes_clear(&notes);
    return site_yaml;
}

static bool run(struct daemon_options *options, struct error *err)
{
    char *site_yaml = NULL;
    char *folder = NULL;
    json_t *past = NULL;
    bool ok = (options->is_agent || (site_yaml = read_site(options, err))) &&
              (!options->seed_traces.count || (past = seed_read(options, err))) &&
              (folder = make_folder(options->state, err));

    /* Both come as failed writes instead. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    options->agent.job_open_files = raise_open_files();
    options->agent.folder = options->controller.folder = folder;
    options->controller.past = past;
    options->controller.local = options->is_local ? &options->agent : NULL;
    ok = ok && serve(options, site_yaml, err);
    json_decref(past);
    free(folder);
    free(site_yaml);
    return ok;
}

int main(int argc, char **argv)
{
    struct daemon_options options;
    struct error err = {0};
    int status = EXIT_SUCCESS;

    if (argc > 1 && strcmp(argv[1], "--supervise") == 0)
        return supervisor_main(argc, argv);
    if (!daemon_options_parse(argc, argv, &options, &err))
        status = complain(&err, EXIT_USAGE);
    else if (options.wants_help)
        daemon_options_print_help();
    else if (options.wants_version)
        puts("evenqd " EVENQ_VERSION);
    else if (!run(&options, &err))
        status = complain(&err, EXIT_FAILURE);
    if (fflush(stdout) != 0) {
        error_set(&err, "standard output: cannot write: %s", strerror(errno));
        status = complain(&err, EXIT_FAILURE);
    }
    daemon_options_clear(&options);
    return status;
}
