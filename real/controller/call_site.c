/* Showing the controller, the nodes and the shares. */
#include "policies/config/load.h"
#include "real/controller/attempts.h"
#include "real/controller/calls.h"
#include "real/controller/jobs.h"
#include "real/controller/nodes.h"
#include "real/controller/reservations.h"

bool call_ping(struct call *call)
{
    static const char *const schedulers[] = {"native", "slurm", "oar"};
    const struct controller *controller = call->controller;
    const struct state *state = controller->state;
    struct error problem;

    wire_set_text(call->reply, "version", EVENQ_VERSION);
    wire_set_number(call->reply, "time", controller->now, TIME_NONE);
    wire_set_text(call->reply, "site", site_of(controller)->name);
    wire_set_text(call->reply, "scheduler", schedulers[site_of(controller)->scheduler]);
    wire_set_flag(call->reply, "is_admin", call->client->patron->is_admin);
    wire_set_number(call->reply, "running", (int64_t)state->running_count, -1);
    wire_set_number(call->reply, "waiting", (int64_t)(state->live_count - state->running_count),
                    -1);
    if (submissions_are_refused(controller, &problem))
        wire_set_text(call->reply, "problem", problem.message);
    return true;
}

/* Returns the new list, which the object owns. */
static json_t *add_list(json_t *object, const char *key)
{
    json_t *list = json_array();

    json_object_set_new(object, key, list);
    return list;
}

static json_t *add_object(json_t *list)
{
    json_t *object = json_object();

    json_array_append_new(list, object);
    return object;
}

static void put_texts(json_t *object, const char *key, const text_list *texts)
{
    json_t *list = add_list(object, key);

    ARRAY_EACH (text, *texts)
        wire_add_text(list, *text);
}

static void put_properties(json_t *view, const property_list *properties)
{
    json_t *object = json_object();

    ARRAY_EACH (property, *properties)
        wire_set_text(object, property->name, property->value);
    json_object_set_new(view, "properties", object);
}

static void put_gpus(json_t *view, const struct site *site, const struct node *node,
                     const struct live_node *live)
{
    json_t *gpus = add_list(view, "gpus");

    for (size_t i = 0; i < node->devices.count; i++) {
        json_t *gpu = add_object(gpus);

        wire_set_number(gpu, "index", (int64_t)i, -1);
        wire_set_text(gpu, "type", site->gpu_types.items[node->devices.items[i].type].name);
        put_properties(gpu, &node->devices.items[i].properties);
        wire_set_text(gpu, "uuid", wire_text(node_gpu(live, i), "uuid", NULL));
        wire_set_text(gpu, "model", wire_text(node_gpu(live, i), "model", NULL));
        wire_set_text(gpu, "quarantine", node_gpu_quarantine(live, i));
    }
}

static void put_use(json_t *view, const struct state *state, const struct node *node,
                    const struct live_node *live)
{
    json_t *jobs = add_list(view, "jobs");
    struct totals used = {0};

    ARRAY_EACH (number, live->jobs) {
        const struct part *part = attempt_part(jobs_find(state, *number), node->name);

        json_array_append_new(jobs, json_integer(*number));
        used.cpus += part->cpus;
        used.mem_mib += part->mem_mib;
        for (uint64_t left = part->gpus; left; left &= left - 1)
            wire_set_number(json_array_get(json_object_get(view, "gpus"), lowest_bit(left)), "job",
                            *number, -1);
    }
    wire_set_number(view, "cpus_used", used.cpus, -1);
    wire_set_number(view, "mem_used_mib", used.mem_mib, -1);
}

static void put_node(json_t *view, const struct controller *controller, uint32_t index)
{
    const struct site *site = site_of(controller);
    const struct node *node = &site->nodes.items[index];
    const struct live_node *live = &controller->state->nodes[index];

    wire_set_text(view, "name", node->name);
    put_texts(view, "aliases", &node->aliases);
    wire_set_number(view, "cpus", node->cpus, -1);
    wire_set_number(view, "mem_mib", node->mem_mib, -1);
    wire_set_number(view, "weight", node->weight, -1);
    put_texts(view, "features", &node->features);
    put_properties(view, &node->properties);
    add_list(view, "partitions");
    put_gpus(view, site, node, live);
    put_use(view, controller->state, node, live);
    wire_set_text(view, "state", !live->peer ? "silent" : live->trouble ? "drained" : "up");
    wire_set_text(view, "reason", live->trouble);
    wire_set_text(view, "reason_by", live->trouble ? "evenqd" : NULL);
    if (live->mark)
        json_object_update(view, live->mark);
    wire_set_flag(view, "is_responding", live->peer);
    wire_set_text(view, "containment", live->peer ? live->peer->containment : NULL);
}

static void put_partition(json_t *view, const struct site *site, const struct partition *partition,
                          const json_t *node_views)
{
    json_t *nodes = add_list(view, "nodes");
    int64_t default_s = partition->defaults.limit_s;

    wire_set_text(view, "name", partition->name);
    ARRAY_EACH (node, partition->nodes) {
        wire_add_text(nodes, site->nodes.items[*node].name);
        wire_add_text(json_object_get(json_array_get(node_views, *node), "partitions"),
                      partition->name);
    }
    wire_set_flag(view, "is_default", partition->is_default);
    wire_set_flag(view, "besteffort", partition->besteffort);
    wire_set_number(view, "tier", partition->tier, INT64_MIN);
    wire_set_number(view, "max_limit_s", partition->max_limit_s, TIME_NEVER);
    default_s = default_s ? default_s : site->defaults.limit_s;
    wire_set_number(view, "default_limit_s", default_s == TIME_NEVER ? 0 : default_s, 0);
}

bool call_nodes(struct call *call)
{
    const struct controller *controller = call->controller;
    const struct site *site = site_of(controller);
    json_t *nodes = add_list(call->reply, "nodes");
    json_t *partitions = add_list(call->reply, "partitions");
    json_t *reservations = add_list(call->reply, "reservations");
    const char *name;
    json_t *reservation;

    wire_set_number(call->reply, "time", controller->now, TIME_NONE);
    for (uint32_t i = 0; i < site->nodes.count; i++)
        put_node(add_object(nodes), controller, i);
    ARRAY_EACH (partition, site->partitions)
        put_partition(add_object(partitions), site, partition, nodes);
    json_object_foreach (controller->state->reservations, name, reservation) {
        if (reservation_named(controller, name))
            json_array_append(reservations, reservation);
    }
    return true;
}

static void take_order(void *reply, const char *key, const char *value)
{
    if (strcmp(key, "priority.order") == 0)
        wire_set_text(reply, "order", value);
}

bool call_shares(struct call *call)
{
    const struct site *site = site_of(call->controller);
    struct standing *standings = xcalloc(site->associations.count, sizeof *standings);
    json_t *associations = add_list(call->reply, "associations");

    site_each_setting(site, take_order, call->reply);
    sched_standings(core_of(call->controller), standings);
    for (size_t i = 0; i < site->associations.count; i++) {
        const struct association *association = &site->associations.items[i];
        bool is_user = association->user != ID_NONE;
        json_t *view = add_object(associations);

        wire_set_text(
            view, "account",
            (is_user ? &site->associations.items[association->parent] : association)->name);
        wire_set_text(view, "user", is_user ? association->name : NULL);
        wire_set_number(view, "parent", association->parent, ID_NONE);
        wire_set_number(view, "shares", association->shares, INT64_MIN);
        json_object_set_new(view, "usage", json_real(standings[i].usage));
        if (is_user)
            json_object_set_new(view, "factor", json_real(standings[i].factor));
    }
    free(standings);
    return true;
}
