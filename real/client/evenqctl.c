#include <stdio.h>

#include "base/suggest.h"
#include "real/client/cell.h"
#include "real/client/commands.h"
#include "real/client/flags.h"
#include "real/client/sbatch.h"
#include "real/client/verbs.h"

#define MANY SIZE_MAX
#define NAMES_PER_LINE 11

struct verb {
    const char *name;
    const char *usage; /* It takes the options that this names, and --json. */
    size_t least;      /* Operands. */
    size_t most;
    verb_runner *run;
    const char *summary;
    const char *example;
};

static const struct verb verbs[] = {
    {"status", "", 0, 0, verb_status, "show the nodes, and who or what holds each GPU", ""},
    {"queue", "[--user NAMES] [--all]", 0, 0, verb_queue,
     "list jobs, why they wait, and when they should start", "--user ana"},
    {"job", "ID", 1, 1, verb_job, "show one job, or an array's tasks", "12"},
    {"submit", "[SBATCH OPTION...] SCRIPT", 0, MANY, NULL, "queue a script, and print its id",
     "-G 1 -t 2:00:00 train.sh"},
    {"cancel", "ID...", 1, MANY, verb_change_jobs, "cancel jobs", "12 13_4"},
    {"hold", "ID...", 1, MANY, verb_change_jobs, "keep waiting jobs from starting", "12"},
    {"release", "ID...", 1, MANY, verb_change_jobs, "lift a hold", "12"},
    {"requeue", "ID...", 1, MANY, verb_change_jobs, "stop running jobs and queue them again", "12"},
    {"boost", "ID POINTS [--until TIME]", 2, 2, verb_boost,
     "add to a waiting job's priority; 0 takes it back", "12 5000 --until 2d"},
    {"drain", "NODES [--reason TEXT]", 1, 1, verb_change_nodes, "start no more jobs on nodes",
     "'gpu[1-2]' --reason 'new driver'"},
    {"down", "NODES [--reason TEXT]", 1, 1, verb_change_nodes,
     "the same, and give up the jobs there", "gpu3 --reason 'power supply'"},
    {"resume", "NODES", 1, 1, verb_change_nodes, "put nodes back to work", "'gpu[1-3]'"},
    {"reserve", "NAME NODES [--from TIME] [--until TIME]", 2, 2, verb_reserve,
     "keep nodes from all jobs for a time", "upgrade gpu1 --from '2031-03-03 08:00' --until 4h"},
    {"unreserve", "NAME", 1, 1, verb_unreserve, "drop a reservation", "upgrade"},
    {"reload", "", 0, 0, verb_reload, "read the site and the policy again", ""},
    {"shares", "", 0, 0, verb_shares, "show fair-share usage", "--json"},
    {"ping", "", 0, 0, verb_ping, "fail unless the controller answers and takes jobs", ""},
};

static void print_overview(FILE *out)
{
    fputs("Usage: evenqctl COMMAND [--json] [--help] ...\n\n"
          "Submit, watch and manage the jobs and nodes of a running evenqd.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        fprintf(out, "  %-9s  %s\n", verbs[i].name, verbs[i].summary);
    fputs("\nSlurm's and OAR's, which also run under their own names from libexec/evenq/compat:",
          out);
    for (size_t i = 0; compat_commands[i]; i++)
        fprintf(out, "%s%s", i % NAMES_PER_LINE ? " " : "\n  ", compat_commands[i]->name);
    fputs(
        "\n\nEVENQ_SOCKET names the controller's socket. evenqctl --version gives the version.\n\n"
        "Example: evenqctl queue --user ana\n",
        out);
}

static const char *help_of(struct client *client, const struct verb *verb)
{
    bool takes_time = strstr(verb->usage, "TIME") != NULL;

    return client_keep(
        client,
        xasprintf("Usage: evenqctl %s [--json]%s%s\n%c%s.\n%s\nExample: evenqctl %s%s%s\n",
                  verb->name, *verb->usage ? " " : "", verb->usage, verb->summary[0] - 'a' + 'A',
                  verb->summary + 1,
                  takes_time ? "A TIME is a date, or a duration from now or from --from.\n" : "",
                  verb->name, *verb->example ? " " : "", verb->example));
}

static int submit(struct client *client, int argc, char **argv)
{
    bool wants_json = argc > 1 && is_same(argv[1], "--json");
    const char *program = client->program;
    struct draft draft = {0};
    int status;

    client->program = "sbatch";

    bool is_parsed = draft_parse(client, &draft, argc - wants_json, argv + wants_json);

    client->program = program;
    if (!is_parsed) {
        status = flags_exit(client, EXIT_USAGE);
    } else if (!sbatch_submit(client, &draft)) {
        status = client_fail(client);
    } else {
        if (wants_json)
            json_print(draft.receipt, 0);
        puts(wants_json ? "" : draft.id);
        status = draft_option(&draft, "wait") ? sbatch_await(client, &draft) : EXIT_SUCCESS;
    }
    draft_clear(&draft);
    return status;
}

static int run_verb(struct client *client, const struct verb *verb, int argc, char **argv)
{
    struct call call = {.verb = verb->name};
    const struct flag known[] = {
        {"user", 'u', .list = &call.users},   {"all", 'a', .on = &call.includes_finished},
        {"reason", 0, .value = &call.reason}, {"from", 0, .value = &call.from},
        {"until", 0, .value = &call.until},
    };
    struct flag flags[COUNT_OF(known) + 2] = {{"json", 0, .on = &call.wants_json}};
    size_t count = 1;
    int status;

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strstr(verb->usage, known[i].name))
            flags[count++] = known[i];
    }
    if (!flags_read(client, argc, argv, flags, &call.operands)) {
        status = flags_exit(client, EXIT_USAGE);
    } else if (call.operands.count < verb->least || call.operands.count > verb->most) {
        error_set(&client->err, "expected %s", *verb->usage ? verb->usage : "no arguments");
        status = flags_exit(client, EXIT_USAGE);
    } else {
        status = verb->run(client, &call);
    }
    ARRAY_FREE(call.operands);
    ARRAY_FREE(call.users);
    return status;
}

static int run(struct client *client, int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (is_same(argv[1], "--help") || is_same(argv[1], "-h") || is_same(argv[1], "help")) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (is_same(argv[1], "--version")) {
        fputs(VERSION_TEXT, stdout);
        return EXIT_SUCCESS;
    }
    if (is_same(argv[1], "--json") && argc > 2 && !compat_command(argv[2])) {
        char *flag = argv[1];

        argv[1] = argv[2];
        argv[2] = flag;
    }
    if (compat_command(argv[1]))
        return command_run(compat_command(argv[1]), client, argc - 1, argv + 1);

    struct suggestion suggestion = {.typed = argv[1]};

    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        suggestion_offer(&suggestion, verb->name);
        if (!is_same(argv[1], verb->name))
            continue;
        client->program = client_keep(client, xasprintf("evenqctl %s", verb->name));
        client->help = help_of(client, verb);
        return verb->run ? run_verb(client, verb, argc - 1, argv + 1)
                         : submit(client, argc - 1, argv + 1);
    }
    error_set(&client->err, "there is no command \"%.80s\"", argv[1]);
    suggestion_hint(&suggestion, "evenqctl --help lists them", &client->err);
    return flags_exit(client, EXIT_USAGE);
}

const struct command evenqctl_command = {"evenqctl", NULL, run};
