#include "tests/fuzz/rig.h"

#include "policies/config/load.h"
#include "real/controller/calls.h"
#include "real/controller/clients.h"
#include "real/controller/jobs.h"
#include "real/controller/mail.h"
#include "real/controller/nodes.h"
#include "real/controller/streams.h"
#include "real/controller/waits.h"
#include "tests/fuzz/harness.h"

#define USERS 3
#define AGENTS 4
#define FIRST_UID 61001
#define BEGINNING 1900000000

struct agent_end {
    struct peer peer;
    struct controller *controller;
};

struct rig {
    struct controller controller;
    struct controller_options options;
    uv_loop_t loop;
    struct patron patrons[USERS];
    struct agent_end agents[AGENTS];
    char *site_yaml;
    json_t *replies;
};

/* Whatever the controller says must be a line that can be read. */
static void check_message(const json_t *message)
{
    struct error err;
    size_t length;
    char *line = wire_line(message, &length);
    json_t *again = wire_parse(line, length - 1, &err);

    require(again, &err);
    json_decref(again);
    free(line);
}

static void send_to_agent(struct peer *peer, const json_t *message)
{
    (void)peer;
    check_message(message);
}

static void drop_agent(struct peer *peer, const char *why)
{
    (void)why;
    peer_leave(((struct agent_end *)peer)->controller, peer);
}

static void commit(struct controller *controller)
{
    struct error err;

    jobs_save(controller);
    require(journal_commit(controller->journal, &err), &err);
}

static void begin_epoch(struct controller *controller)
{
    struct error err;

    if (controller->state) {
        journal_flush_log(controller->journal);
        commit(controller);
    }
    require(take_over(controller, controller->site_yaml, NULL, &err), &err);
    commit(controller);
    peers_reconcile(controller);
    controller->wants_epoch = controller->wants_reload = false;
    waits_answer_reload(controller, &(struct notes){0}, NULL);
}

static void take_replies(struct rig *rig, struct client *client)
{
    for (size_t i = 0; i < json_array_size(client->replies); i++) {
        json_t *reply = json_array_get(client->replies, i);

        check_message(reply);
        if (json_is_false(json_object_get(reply, "ok")))
            INVARIANT(*wire_text(reply, "code", "") && *wire_text(reply, "message", ""));
        json_array_append(rig->replies, reply);
    }
    json_array_clear(client->replies);
}

static void turn(struct rig *rig)
{
    struct controller *controller = &rig->controller;

    if (controller->wants_epoch || controller->wants_reload)
        begin_epoch(controller);
    decide(controller);
    commit(controller);
    waits_review(controller);
    ARRAY_EACH (client, *clients_of(controller))
        take_replies(rig, *client);
    peers_flush(controller);
}

/* The user's connection that may speak, or else a new one. */
static struct client *client_of(struct rig *rig, struct patron *patron)
{
    client_list *clients = (client_list *)clients_of(&rig->controller);

    ARRAY_EACH (each, *clients) {
        if ((*each)->patron == patron &&
            ((*each)->mode == CLIENT_ASKING || (*each)->mode == CLIENT_STREAMING))
            return *each;
    }

    struct client *client = xcalloc(1, sizeof *client);

    *client = (struct client){.controller = &rig->controller,
                              .link = link_create(&rig->loop, false, NULL, NULL),
                              .patron = patron,
                              .replies = json_array()};
    ARRAY_PUSH(*clients, client);
    return client;
}

static void speak_as_agent(struct rig *rig, size_t number, const char *line, size_t length)
{
    struct error err = {0};
    json_t *message = wire_parse(line, length, &err);

    if (explained(message, &err))
        peer_receive(&rig->controller, &rig->agents[number].peer, message);
    json_decref(message);
}

static void speak(struct rig *rig, const char *line, size_t length)
{
    static const char users[USERS] = {'a', 'b', 'r'};
    struct controller *controller = &rig->controller;
    const char *user = memchr(users, line[0], USERS);

    if (user) {
        struct client *client = client_of(rig, &rig->patrons[user - users]);

        (client->mode == CLIENT_STREAMING ? streams_from_client : calls_answer)(client, line + 1,
                                                                                length - 1);
    } else if (line[0] >= '1' && line[0] < '1' + AGENTS) {
        speak_as_agent(rig, (size_t)(line[0] - '1'), line + 1, length - 1);
    } else if (line[0] == '+') {
        controller->now += (int64_t)(strtoul(line + 1, NULL, 10) % DAY_S);
        waits_cancel_untied(controller);
    } else if (line[0] == 'x') {
        drop_agent(&rig->agents[strtoul(line + 1, NULL, 10) % AGENTS].peer, NULL);
    } else if (line[0] == '!') {
        controller->wants_epoch = true;
    }
}

const json_t *rig_say(struct rig *rig, const char *line, size_t length)
{
    json_array_clear(rig->replies);
    if (length > 0)
        speak(rig, line, length);
    turn(rig);
    return rig->replies;
}

struct rig *rig_create(enum scheduler_kind scheduler)
{
    struct rig *rig = xcalloc(1, sizeof *rig);
    struct site *site = sample_site(scheduler);
    struct controller *controller = &rig->controller;
    struct error err;

    rig->site_yaml = site_to_yaml(site);
    rig->replies = json_array();
    site_destroy(site);
    *controller = (struct controller){.loop = &rig->loop,
                                      .options = &rig->options,
                                      .site_yaml = rig->site_yaml,
                                      .now = BEGINNING,
                                      .started_at = BEGINNING};
    INVARIANT(uv_loop_init(&rig->loop) == 0 && uv_idle_init(&rig->loop, &controller->spin) == 0);
    rig->options.folder = folder_reset();
    controller->clients = clients_create(controller);
    controller->mailer = mail_create(&rig->loop, NULL);
    controller->journal = journal_create(rig->options.folder, &err);
    require(controller->journal, &err);
    begin_epoch(controller);
    for (uint32_t i = 0; i < USERS; i++) {
        rig->patrons[i] = (struct patron){.uid = FIRST_UID + i,
                                          .is_admin = i == USERS - 1,
                                          .name = xstrdup((const char *[]){"ana", "ben", "cy"}[i]),
                                          .named_at = TIME_MAX};
    }
    for (size_t i = 0; i < AGENTS; i++) {
        char *hello = xasprintf("{\"v\":1,\"node\":\"n%zu\",\"life\":\"first\"}", i + 1);

        rig->agents[i] =
            (struct agent_end){{.send = send_to_agent, .drop = drop_agent}, controller};
        speak_as_agent(rig, i, hello, strlen(hello));
        free(hello);
    }
    return rig;
}

void rig_destroy(struct rig *rig)
{
    struct controller *controller = &rig->controller;

    /* Nothing that was accepted may keep the next controller from starting. */
    begin_epoch(controller);
    for (size_t i = 0; i < AGENTS; i++)
        drop_agent(&rig->agents[i].peer, NULL);
    uv_close((uv_handle_t *)&controller->spin, NULL);
    clients_destroy(controller->clients);
    mail_destroy(controller->mailer);
    state_destroy(controller->state);
    journal_close(controller->journal);
    free(controller->peers.items);
    for (size_t i = 0; i < USERS; i++)
        free(rig->patrons[i].name);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    INVARIANT(uv_loop_close(&rig->loop) == 0);
    json_decref(rig->replies);
    free(rig->site_yaml);
    free(rig);
}
