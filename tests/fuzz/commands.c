/* The flags and output formats of squeue, sacct, oarstat and their like. This file takes the place
 * of real/client/connection.c, so that they talk to the rig and can reach no socket.
 */
#include <getopt.h>

#include "policies/config/words.h"
#include "real/client/commands.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/rig.h"

#define SUBMIT "{\"v\":1,\"op\":\"submit\",\"cwd\":\"/\",\"script\":\"#!/bin/sh\",\"argv\":"
#define REPORT "{\"op\":\"report\",\"attempt\":1,\"job\":"

/* Those that submit are left to the target `requests`, since they read files and run programs. */
static const struct command *const commands[] = {
    &squeue_command,   &scancel_command,  &sinfo_command,  &sacct_command,
    &scontrol_command, &sprio_command,    &sshare_command, &snodes_command,
    &oarstat_command,  &oarnodes_command, &oardel_command, &oarhold_command,
};

static const char *const PAST[] = {
    "a" SUBMIT "[\"sbatch\",\"-w\",\"n1\",\"-G\",\"1\",\"-J\",\"caf\\u00e9\"]}",
    "b" SUBMIT "[\"oarsub\",\"-l\",\"gpuid=1\",\"-p\",\"host='n2'\",\"true\"]}",
    "a" SUBMIT "[\"sbatch\",\"--array=1-3%2\",\"-d\",\"afterok:2\"]}",
    "1" REPORT "1,\"phase\":\"running\"}",
    "2" REPORT "2,\"phase\":\"running\"}",
    "+90",
    "1" REPORT "1,\"phase\":\"released\",\"exit_code\":3}",
    "r{\"v\":1,\"op\":\"reserve\",\"name\":\"m\",\"nodes\":\"n4\"}",
    "r{\"v\":1,\"op\":\"node\",\"nodes\":\"n3\",\"state\":\"drain\",\"reason\":\"fan\"}",
};

static struct rig *rig;
static json_t *reply;

int64_t clock_ms(void)
{
    return 0;
}

bool connection_open(struct connection *connection, const char *path, int64_t deadline_ms)
{
    (void)connection, (void)path, (void)deadline_ms;
    return true;
}

void connection_close(struct connection *connection)
{
    (void)connection;
}

/* A change is only said to be made, so that every input meets the same jobs. */
bool connection_send(struct connection *connection, const json_t *message, int64_t deadline_ms)
{
    size_t length;
    char *text = wire_line(message, &length);
    char *line = xasprintf("r%s", text);
    bool only_asks = member_is(message, "op", "jobs") || member_is(message, "op", "nodes") ||
                     member_is(message, "op", "shares") || member_is(message, "op", "ping") ||
                     member_is(message, "op", "script");

    (void)connection, (void)deadline_ms;
    reply = only_asks ? json_deep_copy(json_array_get(rig_say(rig, line, length), 0))
                      : json_pack("{sb si}", "ok", true, "count", 1);
    INVARIANT(reply);
    free(line);
    free(text);
    return true;
}

json_t *connection_receive(struct connection *connection, int64_t deadline_ms)
{
    json_t *taken = reply;

    (void)connection, (void)deadline_ms;
    reply = NULL;
    return taken;
}

static bool run(const struct command *command, struct words *words)
{
    struct client client = {.program = command->name, .help = command->help};
    int count = (int)words->list.count;

    optind = 0; /* Makes getopt forget the last command. */
    ARRAY_PUSH(words->list, NULL);
    INVARIANT(client_configure(&client));

    int status = command->run(&client, count, (char **)words->list.items);

    client_clear(&client);
    return status == EXIT_SUCCESS;
}

static bool run_line(const char *line)
{
    struct words words = {0};
    struct error err = {0};
    bool has_words = explained(words_split(line, &words, &err), &err) && words.list.count > 0;
    bool ok = false;

    for (size_t i = 0; has_words && i < COUNT_OF(commands); i++) {
        if (is_same(words.list.items[0], commands[i]->name))
            ok = run(commands[i], &words);
    }
    words_clear(&words);
    return ok;
}

bool fuzz_commands(struct bytes input)
{
    if (!rig) {
        rig = rig_create(SCHEDULER_NATIVE);
        for (size_t i = 0; i < COUNT_OF(PAST); i++)
            INVARIANT(!json_object_get(json_array_get(rig_say(rig, PAST[i], strlen(PAST[i])), 0),
                                       "code"));
    }
    return each_line(input, run_line);
}
