/* What only admins do. */
#include "base/hostlist.h"
#include "real/controller/calls.h"
#include "real/controller/nodes.h"
#include "real/controller/reservations.h"

#define RESERVATION_NAME_MAX 200

/* The caller frees `nodes` whatever the result. */
static bool find_nodes(struct call *call, id_list *nodes)
{
    struct intern strings = {0};
    text_list names = {0};
    bool ok =
        hostlist_expand(wire_text(call->request, "nodes", ""), &strings, &names, &call->err) &&
        (names.count > 0 || FAIL(&call->err, "no node is named"));

    for (size_t i = 0; ok && i < names.count; i++) {
        uint32_t node = site_find_node(site_of(call->controller), names.items[i]);

        if (node == ID_NONE)
            ok = REFUSE(call, "unknown", "the site has no node %.80s", names.items[i]);
        else if (!id_list_has(nodes, node))
            ARRAY_PUSH(*nodes, node);
    }
    intern_clear(&strings);
    free(names.items);
    return ok;
}

bool call_node(struct call *call)
{
    const char *wish = wire_text(call->request, "state", "");
    const char *state = strcmp(wish, "drain") == 0  ? "drained"
                        : strcmp(wish, "down") == 0 ? "down"
                                                    : NULL;
    id_list nodes = {0};
    bool ok = (state || strcmp(wish, "resume") == 0 ||
               FAIL(&call->err, "\"state\" is drain, down or resume")) &&
              find_nodes(call, &nodes);

    for (size_t i = 0; ok && i < nodes.count; i++)
        node_mark(call->controller, nodes.items[i], state, wire_text(call->request, "reason", NULL),
                  patron_name(call->client->patron, call->controller->now));
    free(nodes.items);
    return ok;
}

static bool check_reservation(struct call *call, const char *name, struct time_range *during)
{
    if (!*name || strlen(name) > RESERVATION_NAME_MAX)
        return FAIL(&call->err, "a reservation's name has 1 to %d bytes", RESERVATION_NAME_MAX);
    if (reservation_named(call->controller, name))
        return REFUSE(call, "state", "there is a reservation named %s already", name);
    if (!call_number(call, "from", 0, TIME_MAX, &during->from) ||
        !call_number(call, "until", 0, TIME_MAX, &during->until))
        return false;
    return during->until > max64(during->from, call->controller->now) ||
           FAIL(&call->err, "a reservation must end after it begins, and in the future");
}

bool call_reserve(struct call *call)
{
    const char *name = wire_text(call->request, "name", "");
    struct time_range during = {call->controller->now, TIME_NEVER};
    id_list nodes = {0};
    bool ok = check_reservation(call, name, &during) && find_nodes(call, &nodes);

    if (ok) {
        json_t *names = json_array();
        json_t *reservation = json_pack("{ss so}", "name", name, "nodes", names);

        ARRAY_EACH (node, nodes)
            wire_add_text(names, site_of(call->controller)->nodes.items[*node].name);
        wire_set_number(reservation, "from", during.from, TIME_NONE);
        wire_set_number(reservation, "until", during.until, TIME_NEVER);
        reservations_add(call->controller, reservation);
    }
    free(nodes.items);
    return ok;
}

bool call_unreserve(struct call *call)
{
    const char *name = wire_text(call->request, "name", "");

    if (!reservation_named(call->controller, name))
        return REFUSE(call, "unknown", "there is no reservation named %.80s", name);
    reservations_remove(call->controller, name);
    return true;
}

bool call_reload(struct call *call)
{
    call->is_deferred = true;
    call->client->mode = CLIENT_RELOADING;
    controller_reload(call->controller);
    return true;
}
