#include "policies/site.h"

#include <strings.h>

struct site *site_create(const char *name)
{
    struct site *site = xcalloc(1, sizeof *site);

    site->name = intern_keep(&site->strings, name);
    site->settings = (struct settings){
        .priority = {.period_s = 5 * MINUTE_S, .max_age_s = WEEK_S},
        .fairshare = {.dampening = 1},
        .billing = {.weights = {.cpu = 1}},
        .karma = {.window_s = 30 * DAY_S, .period_s = HOUR_S},
        .backfill = {.window_s = TIME_NEVER,
                     .resolution_s = 1,
                     .max_jobs = COUNT_ALL,
                     .max_user_jobs = COUNT_ALL,
                     .max_partition_jobs = COUNT_ALL,
                     .max_starts = COUNT_ALL},
        .placement = {.schedule_cpus = true, .schedule_memory = true},
        .equalizer = {.period_s = 5 * MINUTE_S, .min_gap = 2},
        .limits = {.check_period_s = 5 * MINUTE_S},
    };
    site_add_account(site, ID_NONE, "root");
    return site;
}

static void node_clear(struct node *node)
{
    ARRAY_EACH (device, node->devices)
        free(device->properties.items);
    free(node->devices.items);
    free(node->properties.items);
    free(node->features.items);
    free(node->aliases.items);
}

void limit_clear(struct limit *limit)
{
    ARRAY_FREE(limit->exempt_users);
    ARRAY_FREE(limit->exempt_jobs);
    ARRAY_FREE(limit->exempt_times);
}

void site_destroy(struct site *site)
{
    if (!site)
        return;
    ARRAY_EACH (node, site->nodes)
        node_clear(node);
    ARRAY_EACH (partition, site->partitions)
        free(partition->nodes.items);
    ARRAY_EACH (qos, site->qos)
        free(qos->preempts.items);
    ARRAY_EACH (limit, site->limits)
        limit_clear(limit);
    ARRAY_EACH (home, site->conditions.code)
        free(home->nodes.items);
    free(site->conditions.code.items);
    free(site->conditions.outages.items);
    free(site->gpu_types.items);
    free(site->nodes.items);
    free(site->partitions.items);
    free(site->qos.items);
    free(site->associations.items);
    free(site->limits.items);
    free(site->boosts.items);
    free(site->written.items);
    intern_clear(&site->users);
    intern_clear(&site->strings);
    free(site);
}

uint32_t site_add_node(struct site *site, const char *name, int64_t cpus, int64_t mem_mib)
{
    struct node node = {
        .name = intern_keep(&site->strings, name), .cpus = cpus, .mem_mib = mem_mib, .weight = 1};

    ARRAY_PUSH(site->nodes, node);
    return (uint32_t)site->nodes.count - 1;
}

uint32_t site_add_partition(struct site *site, const char *name)
{
    struct partition partition = {.name = intern_keep(&site->strings, name),
                                  .tier = 1,
                                  .priority = 1,
                                  .max_limit_s = TIME_NEVER};

    ARRAY_PUSH(site->partitions, partition);
    return (uint32_t)site->partitions.count - 1;
}

uint32_t site_add_qos(struct site *site, const char *name)
{
    ARRAY_PUSH(site->qos,
               (struct qos){.name = intern_keep(&site->strings, name), .usage_factor = 1});
    return (uint32_t)site->qos.count - 1;
}

uint32_t site_add_account(struct site *site, uint32_t parent, const char *name)
{
    struct association account = {.name = intern_keep(&site->strings, name),
                                  .parent = parent,
                                  .user = ID_NONE,
                                  .shares = 1,
                                  .default_qos = ID_NONE};

    ARRAY_PUSH(site->associations, account);
    return (uint32_t)site->associations.count - 1;
}

uint32_t site_add_user(struct site *site, uint32_t account, const char *name)
{
    uint32_t association = site_add_account(site, account, name);

    site->associations.items[association].user = intern_add_text(&site->users, name);
    return association;
}

uint32_t site_add_limit(struct site *site, const char *name)
{
    struct limit limit = {.name = intern_keep(&site->strings, name),
                          .max = COUNT_ALL,
                          .gpu_type = ID_NONE,
                          .user = ID_NONE,
                          .association = ID_NONE,
                          .qos = ID_NONE,
                          .partition = ID_NONE};

    ARRAY_PUSH(site->limits, limit);
    return (uint32_t)site->limits.count - 1;
}

bool site_add_gpus(struct site *site, uint32_t node, const char *type, int64_t count,
                   struct error *err)
{
    struct node *owner = &site->nodes.items[node];
    uint32_t index = site_find_gpu_type(site, type);

    if (count > NODE_GPUS_MAX - (int64_t)owner->devices.count) {
        error_set(err, "node %s has more than %d GPUs", owner->name, NODE_GPUS_MAX);
        error_hint(err, "describe it as several nodes");
        return false;
    }
    if (index == ID_NONE && count > 0) {
        if (site->gpu_types.count == GPU_TYPES_MAX) {
            error_set(err, "GPU type %s is one more than the %d allowed", type, GPU_TYPES_MAX);
            error_hint(err, "give similar cards one type");
            return false;
        }
        index = (uint32_t)site->gpu_types.count;
        ARRAY_PUSH(site->gpu_types,
                   (struct gpu_type){.name = intern_keep(&site->strings, type), .speed = 1});
    }
    for (; count > 0; count--)
        ARRAY_PUSH(owner->devices, (struct device){.type = index});
    return true;
}

/* Searches an array of structs that each begin with their name. */
static uint32_t find_named(const void *items, size_t count, size_t size, const char *name,
                           int (*compare)(const char *, const char *))
{
    for (uint32_t i = 0; i < count; i++) {
        if (compare(*(const char *const *)((const char *)items + i * size), name) == 0)
            return i;
    }
    return ID_NONE;
}

#define FIND_NAMED(array, name, compare)                                                           \
    find_named((array).items, (array).count, sizeof *(array).items, name, compare)

uint32_t site_find_node(const struct site *site, const char *name_or_alias)
{
    uint32_t found = FIND_NAMED(site->nodes, name_or_alias, strcmp);

    for (uint32_t i = 0; found == ID_NONE && i < site->nodes.count; i++) {
        if (FIND_NAMED(site->nodes.items[i].aliases, name_or_alias, strcmp) != ID_NONE)
            found = i;
    }
    return found;
}

uint32_t site_find_gpu_type(const struct site *site, const char *name)
{
    return FIND_NAMED(site->gpu_types, name, strcasecmp);
}

uint32_t site_find_partition(const struct site *site, const char *name)
{
    return FIND_NAMED(site->partitions, name, strcmp);
}

uint32_t site_find_qos(const struct site *site, const char *name)
{
    return FIND_NAMED(site->qos, name, strcmp);
}

uint32_t site_find_limit(const struct site *site, const char *name)
{
    return FIND_NAMED(site->limits, name, strcmp);
}

uint32_t site_find_account(const struct site *site, const char *name)
{
    for (uint32_t i = 0; i < site->associations.count; i++) {
        const struct association *each = &site->associations.items[i];

        if (each->user == ID_NONE && strcmp(each->name, name) == 0)
            return i;
    }
    return ID_NONE;
}

uint32_t site_find_association(const struct site *site, uint32_t user, uint32_t account)
{
    uint32_t first = ID_NONE;

    for (uint32_t i = 0; user != ID_NONE && i < site->associations.count; i++) {
        const struct association *each = &site->associations.items[i];

        if (each->user != user)
            continue;
        if (account == ID_NONE ? each->is_default : each->parent == account)
            return i;
        if (account == ID_NONE && first == ID_NONE)
            first = i;
    }
    return first;
}

void site_complete(struct site *site)
{
    if (site->partitions.count == 0) {
        site_add_partition(site, "main");
        for (uint32_t node = 0; node < site->nodes.count; node++)
            ARRAY_PUSH(ARRAY_LAST(site->partitions).nodes, node);
    }
    site->partitions.items[site_default_partition(site)].is_default = true;
    if (site->qos.count == 0)
        site_add_qos(site, "normal");
}

uint32_t site_default_partition(const struct site *site)
{
    for (uint32_t i = 0; i < site->partitions.count; i++) {
        if (site->partitions.items[i].is_default)
            return i;
    }
    return 0;
}

uint32_t site_default_qos(const struct site *site, uint32_t association)
{
    for (; association != ID_NONE; association = site->associations.items[association].parent) {
        if (site->associations.items[association].default_qos != ID_NONE)
            return site->associations.items[association].default_qos;
    }
    return 0;
}

struct totals site_totals(const struct site *site)
{
    struct totals totals = {.nodes = (int64_t)site->nodes.count};

    ARRAY_EACH (node, site->nodes) {
        totals.cpus += node->cpus;
        totals.mem_mib += node->mem_mib;
        totals.gpus += (int64_t)node->devices.count;
    }
    return totals;
}

uint64_t node_gpus(const struct node *node, uint32_t type)
{
    uint64_t gpus = 0;

    for (uint32_t i = 0; i < node->devices.count; i++) {
        if (type == ID_NONE || node->devices.items[i].type == type)
            gpus |= bit(i);
    }
    return gpus;
}

bool site_is_within(const struct site *site, uint32_t association, uint32_t ancestor)
{
    while (association != ID_NONE && association != ancestor)
        association = site->associations.items[association].parent;
    return association != ID_NONE;
}
