#include "real/client/submit.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "real/client/job_environment.h"

#define BY_SBATCH (1U << PROGRAM_SBATCH)
#define BY_SRUN (1U << PROGRAM_SRUN)
#define BY_SALLOC (1U << PROGRAM_SALLOC)
#define BY_OARSUB (1U << PROGRAM_OARSUB)
#define BY_SLURM (BY_SBATCH | BY_SRUN | BY_SALLOC)

/* Of the options that the parser merely keeps, those that the client or the controller acts on. */
static const struct {
    const char *name;
    unsigned programs;
    const char *only; /* How the one value that works begins, or NULL. */
} honoured[] = {
    {"output", BY_SBATCH | BY_SRUN, NULL},
    {"error", BY_SBATCH | BY_SRUN, NULL},
    {"input", BY_SBATCH | BY_SRUN, NULL},
    {"open-mode", BY_SBATCH | BY_SRUN, NULL},
    {"export", BY_SBATCH | BY_SRUN, NULL},
    {"chdir", BY_SLURM, NULL},
    {"comment", BY_SLURM, NULL},
    {"mail-type", BY_SLURM, NULL},
    {"mail-user", BY_SLURM, NULL},
    {"quiet", BY_SLURM, NULL},
    {"cpu-bind", BY_SLURM, "none"},
    {"gpu-bind", BY_SLURM, "none"},
    {"wrap", BY_SBATCH, NULL},
    {"parsable", BY_SBATCH, NULL},
    {"wait", BY_SBATCH, NULL},
    {"kill-on-invalid-dep", BY_SBATCH, "yes"},
    {"pty", BY_SRUN, NULL},
    {"label", BY_SRUN, NULL},
    {"unbuffered", BY_SRUN, NULL},
    {"mpi", BY_SRUN, "none"},
    {"scanscript", BY_OARSUB, NULL},
    {"connect", BY_OARSUB, NULL},
    {"directory", BY_OARSUB, NULL},
    {"stdout", BY_OARSUB, NULL},
    {"stderr", BY_OARSUB, NULL},
    {"json", BY_OARSUB, NULL},
    {"notify", BY_OARSUB, "mail:"},
};

static bool parse(struct client *client, struct draft *draft)
{
    submission_clear(&draft->submission);
    return submission_parse(&draft->submission, draft->argv.count, draft->argv.items, draft->script,
                            NULL, &client->err);
}

/* After the parser has failed: takes out the first option that is the client's alone. Looking only
 * then leaves alone the same words among a command's arguments.
 */
static bool take_own_option(struct client *client, struct draft *draft)
{
    bool is_srun = is_same(client->program, "srun");

    for (size_t i = 1; i < draft->argv.count; i++) {
        const char *word = draft->argv.items[i];

        if (is_same(word, "--help") || is_same(word, "-h") || is_same(word, "--usage")) {
            client->asked_for = client->help;
        } else if (is_same(word, "--version") || is_same(word, "-V")) {
            client->asked_for = VERSION_TEXT;
        } else if (is_srun && strncmp(word, "--jobid=", strlen("--jobid=")) == 0) {
            draft->joined_job = strchr(word, '=') + 1;
        } else if (is_srun && is_same(word, "--jobid") && i + 1 < draft->argv.count) {
            draft->joined_job = draft->argv.items[i + 1];
            ARRAY_REMOVE(draft->argv, i);
        } else if (!is_srun || !is_same(word, "--overlap")) {
            continue;
        }
        ARRAY_REMOVE(draft->argv, i);
        return !client->asked_for;
    }
    return false;
}

bool draft_parse(struct client *client, struct draft *draft, int argc, char **argv)
{
    ARRAY_PUSH(draft->argv, client->program);
    if (is_same(client->program, "sbatch"))
        environment_sbatch_options(client, &draft->argv);
    for (int i = 1; i < argc; i++)
        ARRAY_PUSH(draft->argv, argv[i]);
    while (!parse(client, draft)) {
        if (!take_own_option(client, draft))
            return false;
    }
    return true;
}

bool draft_read_script(struct client *client, struct draft *draft, const char *path)
{
    FILE *file = path ? fopen(path, "re") : stdin;

    if (!file)
        return FAIL(&client->err, "Unable to open file %s: %s", path, strerror(errno));

    char *text = xcalloc(WIRE_LINE_MAX + 1, 1);
    size_t size = fread(text, 1, WIRE_LINE_MAX, file);
    int cause = ferror(file) ? errno : 0;

    if (path)
        fclose(file);
    draft->script = text;
    if (cause)
        return FAIL(&client->err, "Unable to read file %s: %s", path ? path : "-", strerror(cause));
    if (strlen(text) == size && size < WIRE_LINE_MAX)
        return true;
    error_set(&client->err, "the script %s",
              strlen(text) < size ? "holds NUL characters" : "is 4 MiB or more");
    error_hint(&client->err, "submit a short text script that runs it");
    return false;
}

static bool check_option(const struct kept_option *option, unsigned program, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(honoured); i++) {
        const char *only = honoured[i].only;

        if (!is_same(option->name, honoured[i].name) || !(honoured[i].programs & program))
            continue;
        if (!only || strncmp(option->value, only, strlen(only)) == 0)
            return true;
        error_set(err, "--%s=%.80s is not supported", option->name, option->value);
        error_hint(err, "only --%s=%s works", option->name, only);
        return false;
    }
    error_set(err, "--%s is not supported", option->name);
    error_hint(err, "remove it; docs/live-commands.md lists what works");
    return false;
}

bool draft_settle(struct client *client, struct draft *draft)
{
    if (draft->script && !parse(client, draft))
        return false;
    ARRAY_EACH (option, draft->submission.kept) {
        if (!check_option(option, 1U << draft->submission.program, &client->err))
            return false;
    }
    return environment_export(client, draft_option(draft, "export"), &draft->env);
}

/* As the shell knows it, with its symbolic links; or NULL. */
static const char *current_directory(struct client *client)
{
    char *path = get_current_dir_name();

    if (path)
        return client_keep(client, path);
    error_set(&client->err, "cannot find the current directory: %s", strerror(errno));
    error_hint(&client->err, "change to one that exists");
    return NULL;
}

const char *absolute_directory(struct client *client, const char *path)
{
    const char *here = path && *path == '/' ? path : current_directory(client);

    return here && path && *path != '/' ? client_keep(client, xasprintf("%s/%s", here, path))
                                        : here;
}

bool draft_submit(struct client *client, struct draft *draft)
{
    const char *cwd = current_directory(client);
    char host[HOST_NAME_MAX + 1] = "";
    uint64_t random[2];
    mode_t mask = umask(0);

    umask(mask);
    if (!cwd)
        return false;
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return FAIL(&client->err, "cannot make a random token: %s", strerror(errno));

    json_t *request = request_create("submit");

    request_set_list(request, "argv", draft->argv.items, draft->argv.count);
    request_set(request, "script", draft->script);
    request_set(request, "cwd", cwd);
    request_set_list(request, "env", draft->env.items, draft->env.count);
    wire_set_number(request, "umask", mask, -1);
    request_set(request, "host", gethostname(host, sizeof host - 1) == 0 ? host : NULL);
    request_set(request, "token",
                client_keep(client, xasprintf("%016" PRIx64 "%016" PRIx64, random[0], random[1])));
    if (json_dumpb(request, NULL, 0, JSON_COMPACT) >= WIRE_LINE_MAX) {
        json_decref(request);
        error_set(&client->err, "the script and the environment come to 4 MiB or more");
        error_hint(&client->err, "keep data in files of its own");
        return false;
    }
    draft->receipt = client_ask(client, request);
    if (!draft->receipt)
        return false;
    client_warn(client, draft->receipt);
    draft->id = client_keep(client, xasprintf("%" PRId64, wire_number(draft->receipt, "job", 0)));
    return true;
}

const char *draft_option(const struct draft *draft, const char *name)
{
    return submission_option(&draft->submission, name);
}

void draft_clear(struct draft *draft)
{
    ARRAY_FREE(draft->argv);
    ARRAY_FREE(draft->env);
    submission_clear(&draft->submission);
    free(draft->script);
    json_decref(draft->receipt);
}
