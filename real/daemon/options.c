#include "real/daemon/options.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/suggest.h"
#include "base/times.h"
#include "real/net/link.h"

#define HELP_COLUMN 26

enum kind {
    FLAG,
    TEXT,
    TEXTS,
    USERS,
    DURATION,
    JOB_NUMBER
};

enum role {
    CONTROLLER = 1,
    AGENT = 2,
    LOCAL = 4,
    RUNS_JOBS = AGENT | LOCAL,
    DECIDES = CONTROLLER | LOCAL,
    ANY = CONTROLLER | AGENT | LOCAL,
};

#define AT(member) offsetof(struct daemon_options, member)

static const struct flag {
    const char *name;
    enum kind kind;
    enum role roles;
    size_t offset;
    const char *value; /* For the help, as are the rest. */
    const char *help;
    const char *heading; /* Of this flag and those after it. */
} flags[] = {
    {"--local", FLAG, LOCAL, AT(is_local), "",
     "be the controller, and an agent for each of the site's nodes", "Flags"},
    {"--listen", TEXT, CONTROLLER, AT(controller.listen), "ADDR:PORT",
     "be the controller, and await the agents there", NULL},
    {"--agent", FLAG, AGENT, AT(is_agent), "", "be one node's agent", NULL},
    {"--state", TEXT, ANY, AT(state), "DIR",
     "the folder of the journal, the socket and the jobs' records", NULL},
    {"--help", FLAG, ANY, AT(wants_help), "", "print this help", NULL},
    {"-h", FLAG, ANY, AT(wants_help), "", "the same", NULL},
    {"--version", FLAG, ANY, AT(wants_version), "", "print the version", NULL},

    {"--site", TEXT, DECIDES, AT(controller.site), "SITE",
     "a preset, a YAML file, a slurm.conf or a folder", "The controller"},
    {"--policy", TEXT, DECIDES, AT(controller.policy), "POLICY",
     "site (default), fcfs, easy, conservative, fairshare or a file", NULL},
    {"--set", TEXTS, DECIDES, AT(controller.sets), "KEY=VALUE", "change one setting; repeatable",
     NULL},
    {"--admin", USERS, DECIDES, AT(controller.admins), "USER",
     "an admin beside root and evenqd's own user; repeatable", NULL},
    {"--mail-command", TEXT, DECIDES, AT(controller.mail_command), "PROGRAM",
     "run as PROGRAM -s SUBJECT ADDRESS", NULL},
    {"--seed-usage", TEXTS, DECIDES, AT(seed_traces), "TRACE",
     "begin with the fair-share usage of this history; repeatable", NULL},
    {"--first-job-id", JOB_NUMBER, DECIDES, AT(controller.first_job), "N",
     "begin the job numbers here", NULL},

    {"--prolog", TEXT, RUNS_JOBS, AT(agent.prolog), "PROGRAM", "run before each job",
     "An agent, or those of --local"},
    {"--epilog", TEXT, RUNS_JOBS, AT(agent.epilog), "PROGRAM", "run after each job", NULL},
    {"--hook-timeout", DURATION, RUNS_JOBS, AT(agent.hook_timeout_s), "TIME",
     "for each of those (5m)", NULL},
    {"--nvidia-smi", TEXT, RUNS_JOBS, AT(agent.nvidia_smi), "PROGRAM",
     "checks the GPUs, unless none (nvidia-smi for an --agent with its driver)", NULL},
    {"--gpu-check", DURATION, RUNS_JOBS, AT(agent.gpu_check_s), "TIME",
     "between two looks for foreign work (30s)", NULL},
    {"--containment", TEXT, RUNS_JOBS, AT(agent.containment), "KIND",
     "auto (default), cgroup2, cgroup1 or weak", NULL},
    {"--cgroup", TEXT, RUNS_JOBS, AT(agent.cgroup), "PATH",
     "under which the jobs' cgroups are made", NULL},
    {"--kill-wait", DURATION, RUNS_JOBS, AT(agent.kill_wait_s), "TIME",
     "the least time from TERM to force (5s)", NULL},

    {"--controller", TEXT, AGENT, AT(controller_address), "ADDR:PORT",
     "where an agent finds the controller", "Across hosts"},
    {"--node", TEXT, AGENT, AT(agent.node), "NAME", "the agent's node in the site", NULL},
    {"--munge-socket", TEXT, CONTROLLER | AGENT, AT(controller.trust.munge_socket), "PATH",
     "where munged listens, if not in its usual place", NULL},
    {"--trust", USERS, CONTROLLER | AGENT, AT(controller.trust.uids), "USER",
     "whom the other side may run as, beside root and us; repeatable", NULL},
};

void daemon_options_print_help(void)
{
    printf("Usage: evenqd --site SITE --state DIR --local\n"
           "       evenqd --site SITE --state DIR --listen ADDR:PORT\n"
           "       evenqd --agent --controller ADDR:PORT --node NAME --state DIR\n\n"
           "Run a site's policy live: all on this machine, as the controller, or as a node's "
           "agent.\n\n"
           "SIGTERM stops it and leaves the jobs running. SIGHUP reads the site and the policy "
           "again.\n");
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (flag->heading)
            printf("\n%s:\n", flag->heading);

        int width = printf("  %s %s", flag->name, flag->value);

        printf("%*s%s\n", HELP_COLUMN - width, "", flag->help);
    }
    printf("\nExample:\n  evenqd --site unibo --policy fairshare --state /tmp/evenq --local\n");
}

static bool add_user(id_list *uids, const char *name, struct error *err)
{
    const struct passwd *entry = getpwnam(name);
    int64_t uid = entry ? entry->pw_uid : 0;

    if (!entry && !integer_parse(name, 0, ID_NONE - 1, &uid, err))
        return FAIL(err, "there is no user \"%.80s\"", name);
    ARRAY_PUSH(*uids, (uint32_t)uid);
    return true;
}

static bool assign(const struct flag *flag, const char *value, void *member, struct error *err)
{
    int64_t number;

    switch (flag->kind) {
    case FLAG:
        *(bool *)member = true;
        return !value || FAIL(err, "takes no value");
    case TEXT:
        *(const char **)member = value;
        return *value || FAIL(err, "the value is empty");
    case TEXTS:
        ARRAY_PUSH(*(text_list *)member, value);
        return true;
    case USERS:
        return add_user(member, value, err);
    case DURATION:
        return duration_parse(value, member, err) &&
               ((*(int64_t *)member >= 1 && *(int64_t *)member <= DAY_S) ||
                FAIL(err, "must be from 1s to 1d"));
    case JOB_NUMBER:
        break;
    }
    if (!integer_parse(value, 1, INT32_MAX, &number, err))
        return false;
    *(uint32_t *)member = (uint32_t)number;
    return true;
}

static const struct flag *find_flag(const char *word, struct error *err)
{
    char *name = xstrndup(word, strcspn(word, "="));
    struct suggestion nearest = {.typed = name};
    const struct flag *found = NULL;

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        suggestion_offer(&nearest, flags[i].name);
        if (strcmp(flags[i].name, name) == 0)
            found = &flags[i];
    }
    if (!found) {
        error_set(err, "there is no option %.80s", name);
        suggestion_hint(&nearest, "see evenqd --help", err);
    }
    free(name);
    return found;
}

static bool check(struct daemon_options *options, const bool *is_given, struct error *err)
{
    enum role role = options->is_agent ? AGENT : options->is_local ? LOCAL : CONTROLLER;
    const char *address = role == AGENT ? options->controller_address : options->controller.listen;

    if (!options->state)
        return FAIL(err, "--state DIR is missing");
    if (role == CONTROLLER && !address)
        return FAIL(err, "give one of --local, --listen ADDR:PORT and --agent");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (is_given[i] && !(flags[i].roles & role))
            return FAIL(err, "%s does not go with %s", flags[i].name,
                        role == AGENT   ? "--agent"
                        : role == LOCAL ? "--local"
                                        : "--listen");
    }
    if (role == AGENT && (!address || !options->agent.node))
        return FAIL(err, "an agent needs --controller ADDR:PORT and --node NAME");
    if (role != AGENT && !options->controller.site)
        return FAIL(err, "--site S is missing");
    return !address || address_check(address, err);
}

bool daemon_options_parse(int argc, char **argv, struct daemon_options *options, struct error *err)
{
    bool is_given[COUNT_OF(flags)] = {0};

    *options = (struct daemon_options){
        .agent = {.gpu_check_s = 30, .containment = "auto", .kill_wait_s = 5}};
    for (int i = 1; i < argc; i++) {
        const struct flag *flag = find_flag(argv[i], err);
        const char *value = strchr(argv[i], '=') ? strchr(argv[i], '=') + 1 : NULL;

        if (!flag)
            return false;
        if (flag->kind != FLAG && !value && !(value = argv[++i]))
            return FAIL(err, "%s needs a value", flag->name);
        if (!assign(flag, value, (char *)options + flag->offset, err)) {
            error_locate(err, "%s", flag->name);
            return false;
        }
        is_given[flag - flags] = true;
    }
    if (options->agent.nvidia_smi && strcmp(options->agent.nvidia_smi, "none") == 0)
        options->agent.nvidia_smi = NULL;
    else if (!options->agent.nvidia_smi && options->is_agent && access("/dev/nvidiactl", F_OK) == 0)
        options->agent.nvidia_smi = "nvidia-smi";
    return options->wants_help || options->wants_version || check(options, is_given, err);
}

void daemon_options_clear(struct daemon_options *options)
{
    free(options->seed_traces.items);
    free(options->controller.sets.items);
    free(options->controller.admins.items);
    free(options->controller.trust.uids.items);
}
