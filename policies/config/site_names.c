#include "policies/config/site_names.h"

#include "base/hostlist.h"
#include "policies/config/values.h"

static void list_names(const struct site *site, enum named_kind kind, text_list *names)
{
    switch (kind) {
    case NAMED_NODE:
        ARRAY_EACH (node, site->nodes)
            ARRAY_PUSH(*names, node->name);
        break;
    case NAMED_GPU_TYPE:
        ARRAY_EACH (type, site->gpu_types)
            ARRAY_PUSH(*names, type->name);
        break;
    case NAMED_PARTITION:
        ARRAY_EACH (partition, site->partitions)
            ARRAY_PUSH(*names, partition->name);
        break;
    case NAMED_QOS:
        ARRAY_EACH (qos, site->qos)
            ARRAY_PUSH(*names, qos->name);
        break;
    case NAMED_ACCOUNT:
        ARRAY_EACH (association, site->associations) {
            if (association->user == ID_NONE)
                ARRAY_PUSH(*names, association->name);
        }
    }
}

bool site_lookup(const struct site *site, enum named_kind kind, const char *name, uint32_t *index,
                 struct error *err)
{
    static const struct {
        const char *noun;
        uint32_t (*find)(const struct site *, const char *);
    } kinds[] = {
        [NAMED_NODE] = {"node", site_find_node},
        [NAMED_GPU_TYPE] = {"GPU type", site_find_gpu_type},
        [NAMED_PARTITION] = {"partition", site_find_partition},
        [NAMED_QOS] = {"QOS", site_find_qos},
        [NAMED_ACCOUNT] = {"account", site_find_account},
    };
    uint32_t found = kinds[kind].find(site, name);
    text_list names = {0};

    if (found != ID_NONE) {
        *index = found;
        return true;
    }
    error_set(err, "the site has no %s \"%s\"", kinds[kind].noun, name);
    list_names(site, kind, &names);
    ARRAY_PUSH(names, NULL);
    if (names.count > 1)
        value_hint_words(name, names.items, err);
    free(names.items);
    return false;
}

uint32_t site_ensure_partition(struct site *site, const char *name)
{
    uint32_t found = site_find_partition(site, name);

    return found == ID_NONE ? site_add_partition(site, name) : found;
}

uint32_t site_ensure_qos(struct site *site, const char *name)
{
    uint32_t found = site_find_qos(site, name);

    return found == ID_NONE ? site_add_qos(site, name) : found;
}

uint32_t site_ensure_account(struct site *site, uint32_t parent, const char *name)
{
    uint32_t found = site_find_account(site, name);

    return found == ID_NONE ? site_add_account(site, parent, name) : found;
}

uint32_t site_ensure_user(struct site *site, uint32_t account, const char *name)
{
    uint32_t found = site_find_association(site, intern_find_text(&site->users, name), account);

    return found == ID_NONE ? site_add_user(site, account, name) : found;
}

uint32_t site_renew_partition(struct site *site, const char *name)
{
    uint32_t found = site_find_partition(site, name);
    uint32_t added = site_add_partition(site, name);

    if (found == ID_NONE)
        return added;
    free(site->partitions.items[found].nodes.items);
    site->partitions.items[found] = site->partitions.items[--site->partitions.count];
    return found;
}

uint32_t site_renew_qos(struct site *site, const char *name)
{
    uint32_t found = site_find_qos(site, name);
    uint32_t added = site_add_qos(site, name);

    if (found == ID_NONE)
        return added;
    free(site->qos.items[found].preempts.items);
    site->qos.items[found] = site->qos.items[--site->qos.count];
    return found;
}

void site_choose_default_partition(struct site *site, uint32_t partition)
{
    for (uint32_t i = 0; i < site->partitions.count; i++)
        site->partitions.items[i].is_default = i == partition;
}

void site_choose_default_association(struct site *site, uint32_t association)
{
    const struct association *chosen = &site->associations.items[association];

    ARRAY_EACH (each, site->associations) {
        if (each->user == chosen->user)
            each->is_default = each == chosen;
    }
}

uint32_t site_find_preemption_cycle(const struct site *site)
{
    id_list reached = {0};
    uint32_t found = ID_NONE;

    for (uint32_t start = 0; found == ID_NONE && start < site->qos.count; start++) {
        reached.count = 0;
        ARRAY_PUSH(reached, start);
        for (size_t i = 0; i < reached.count; i++) {
            const struct qos *qos = &site->qos.items[reached.items[i]];

            ARRAY_EACH (victim, qos->preempts) {
                if (*victim == start)
                    found = start;
                else if (!id_list_has(&reached, *victim))
                    ARRAY_PUSH(reached, *victim);
            }
        }
    }
    free(reached.items);
    return found;
}

void site_remove_limit(struct site *site, uint32_t limit)
{
    limit_clear(&site->limits.items[limit]);
    ARRAY_REMOVE(site->limits, limit);
}

void site_remove_limits(struct site *site)
{
    while (site->limits.count)
        site_remove_limit(site, (uint32_t)site->limits.count - 1);
}

void site_remove_accounts(struct site *site)
{
    for (uint32_t i = (uint32_t)site->limits.count; i-- > 0;) {
        if (site->limits.items[i].association != ID_NONE)
            site_remove_limit(site, i);
    }
    site->associations.count = 0;
    site_add_account(site, ID_NONE, "root");
}

void site_compare_machines(const struct site *site, const struct site *other, const char *path,
                           struct notes *notes)
{
    bool differ = other->nodes.count && other->nodes.count != site->nodes.count;

    ARRAY_EACH (theirs, other->nodes) {
        uint32_t index = site_find_node(site, theirs->name);
        const struct node *ours = index == ID_NONE ? NULL : &site->nodes.items[index];

        differ |= !ours || ours->cpus != theirs->cpus || ours->mem_mib != theirs->mem_mib ||
                  ours->devices.count != theirs->devices.count || ours->weight != theirs->weight;
    }
    if (differ)
        notes_add(notes,
                  "%s: its nodes differ from the site's, which stay; give it as --site to use them",
                  path);
}

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void id_list_tidy(id_list *list)
{
    size_t kept = 0;

    ARRAY_SORT(*list, compare_ids);
    ARRAY_EACH (id, *list) {
        if (kept == 0 || list->items[kept - 1] != *id)
            list->items[kept++] = *id;
    }
    list->count = kept;
}

void id_list_tidy_if_long(id_list *list, size_t id_count)
{
    if (list->count > 2 * id_count)
        id_list_tidy(list);
}

bool site_check_new_node(const struct site *site, const char *name, struct error *err)
{
    if (site->nodes.count == NODES_MAX)
        return FAIL(err, "a site may have %d nodes", NODES_MAX);
    return hostlist_check_name(name, err);
}

bool site_check_entries(size_t count, const char *what, struct error *err)
{
    if (count <= NODE_ENTRIES_MAX)
        return true;
    error_set(err, "the site has more than %d %s", NODE_ENTRIES_MAX, what);
    error_hint(err, "check the host ranges, or leave out what no job needs");
    return false;
}

bool site_check_partitions(const struct site *site, struct error *err)
{
    return site_check_entries(site->partitions.count * site->nodes.count,
                              "pairs of a partition and a node", err);
}
