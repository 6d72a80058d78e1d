/* The controller's messages to an agent, one a line. Each is decoded as far as the words that a
 * process would be started with. Nothing is acted on: no process, signal, socket or cgroup.
 */
#include "real/agent/link.h"
#include "real/agent/node.h"
#include "real/agent/plan.h"
#include "real/agent/stream.h"
#include "tests/fuzz/harness.h"

/* As the supervisor gets it: through its text. */
static json_t *plan_of(const json_t *launch)
{
    struct agent agent = {
        .options.node = "n1", .spool = {.id = "id", .boot = "boot"}, .cgroups = json_object()};
    json_t *plan = plan_create(&agent, launch);
    struct error err;
    size_t length;
    char *line = wire_line(plan, &length);
    json_t *copy = wire_parse(line, length, &err);

    /* The launch may have been nested as deeply as JSON allows. */
    INVARIANT(!explained(copy, &err) || json_equal(plan, copy));
    json_decref(agent.cgroups);
    json_decref(plan);
    free(line);
    return copy;
}

/* Takes over `environment`, which must have exactly one tag: `tag`, unless that is NULL. */
static void check_variables(json_t *environment, const char *tag)
{
    word_list words = environment_words(environment);
    size_t tags = 0;

    for (char **word = words.items; *word; word++) {
        const char *equals = strchr(*word, '=');

        INVARIANT(equals);
        if (strncmp(*word, TAG_VARIABLE "=", sizeof TAG_VARIABLE) == 0) {
            require_same(tag ? tag : equals + 1, equals + 1);
            tags++;
        }
    }
    INVARIANT(tags == 1);
    words_free(&words);
}

static void decode_command(const json_t *plan, const json_t *open)
{
    static const struct account account = {.name = "ana", .home = "/", .shell = "/bin/sh"};
    const json_t *launch = json_object_get(plan, "launch");
    const json_t *list =
        open ? json_object_get(open, "argv") : json_object_get(launch, "arguments");
    const char *tag = wire_text(plan, "tag", "");
    word_list arguments = {0};

    words_add_all(&arguments, list);
    words_free(&arguments);
    free(plan_bytes(launch, "script"));
    free(plan_bytes(launch, "shell_command"));
    check_variables(environment_of_hook(plan), tag);
    check_variables(environment_of_job(plan, &account, json_object_get(launch, "files"), open),
                    json_object_get(open, "task_env") ? NULL : tag);
}

static bool decode_input(const json_t *input)
{
    size_t size;
    unsigned char *data = wire_data_bytes(input, &size);

    if (!data)
        return false;

    json_t *again = wire_data(data, size);

    INVARIANT(json_equal(input, again));
    json_decref(again);
    free(data);
    return true;
}

/* `plan` is that of the last launch. */
static bool decode(const json_t *message, json_t **plan)
{
    const json_t *input = json_object_get(json_object_get(message, "data"), "input");
    struct error err = {0};

    if (link_op_is(message, "launch")) {
        if (!explained(plan_check_launch(message, &err), &err))
            return false;
        json_decref(*plan);
        *plan = plan_of(message);
        decode_command(*plan, NULL);
    } else if (link_op_is(message, "open")) {
        if (!explained(stream_check_request(message, &err), &err))
            return false;
        decode_command(*plan, message);
    }
    return !input || decode_input(input);
}

bool fuzz_agent(struct bytes input)
{
    json_t *plan = NULL;
    bool ok = true;

    while (input.size) {
        struct bytes line = bytes_cut(&input, "\n");
        struct error err = {0};
        json_t *message = wire_parse(line.data, line.size, &err);

        ok &= explained(message, &err) && decode(message, &plan);
        json_decref(message);
    }
    json_decref(plan);
    return ok;
}
