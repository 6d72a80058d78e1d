/* The partitions, QOS and accounts of a site file. An entry changes the one of its name, if the
 * site has one.
 */
#include "policies/config/setting.h"
#include "policies/config/site_names.h"
#include "policies/config/site_yaml.h"

static bool read_rank(const struct yaml *entry, const char *key, int64_t *rank, struct error *err)
{
    return yaml_integer(yaml_find(entry, key), 0, UINT32_MAX, rank, err);
}

static bool read_reference(const struct site *site, enum named_kind kind, const struct yaml *value,
                           uint32_t *index, struct error *err)
{
    const char *name;

    return !value || (yaml_text(value, &name, err) &&
                      (site_lookup(site, kind, name, index, err) || yaml_locate(value, err)));
}

static bool read_own_settings(const struct site *site, struct partition *partition,
                              const struct yaml *map, bool is_billing, struct error *err)
{
    if (!map || !yaml_expect(map, YAML_MAP, err))
        return !map;
    if (is_billing) {
        partition->has_billing = map->items.count > 0;
        partition->billing = (struct tres_weights){0};
    }
    ARRAY_EACH (value, map->items) {
        const char *name = value->key->text;
        const char *text;

        if (!yaml_text(value, &text, err))
            return false;
        if (is_billing ? !setting_assign_billing(site, &partition->billing, name, text, err)
                       : !setting_assign_default(site, &partition->defaults, name, text, err))
            return yaml_locate(value->key, err);
    }
    return true;
}

static bool read_partition(struct site *site, const struct yaml *name, const struct yaml *entry,
                           struct error *err)
{
    bool is_new = site_find_partition(site, name->text) == ID_NONE;
    uint32_t index = site_ensure_partition(site, name->text);
    struct partition *partition = &site->partitions.items[index];

    if (!site_check_partitions(site, err))
        return yaml_locate(name, err);
    for (uint32_t node = 0; is_new && node < site->nodes.count; node++)
        ARRAY_PUSH(partition->nodes, node);
    if (!yaml_check_keys(entry,
                         YAML_WORDS("name", "nodes", "default", "besteffort", "whole_nodes", "tier",
                                    "priority", "max_time", "defaults", "billing"),
                         err) ||
        !site_yaml_node_list(site, yaml_find(entry, "nodes"), &partition->nodes, err) ||
        !yaml_bool(yaml_find(entry, "default"), &partition->is_default, err) ||
        !yaml_bool(yaml_find(entry, "besteffort"), &partition->besteffort, err) ||
        !yaml_bool(yaml_find(entry, "whole_nodes"), &partition->whole_nodes, err) ||
        !read_rank(entry, "tier", &partition->tier, err) ||
        !read_rank(entry, "priority", &partition->priority, err) ||
        !yaml_duration(yaml_find(entry, "max_time"), &partition->max_limit_s, err) ||
        !read_own_settings(site, partition, yaml_find(entry, "defaults"), false, err) ||
        !read_own_settings(site, partition, yaml_find(entry, "billing"), true, err))
        return false;
    if (partition->is_default)
        site_choose_default_partition(site, index);
    return partition->max_limit_s > 0 ||
           yaml_fail(name, err, "%s: max_time must be at least 1s, or unlimited", name->text);
}

bool site_yaml_partitions(struct site *site, const struct yaml *section, struct error *err)
{
    return site_yaml_each_named(site, section, read_partition, err);
}

static bool declare_qos(struct site *site, const struct yaml *name, const struct yaml *entry,
                        struct error *err)
{
    site_ensure_qos(site, name->text);
    return yaml_check_keys(entry,
                           YAML_WORDS("name", "priority", "usage_factor", "grace", "besteffort",
                                      "cancels", "preempts"),
                           err);
}

static bool read_qos(struct site *site, const struct yaml *name, const struct yaml *entry,
                     struct error *err)
{
    struct qos *qos = &site->qos.items[site_find_qos(site, name->text)];
    size_t count;
    const struct yaml *victims = yaml_entries(yaml_find(entry, "preempts"), &count);

    if (yaml_find(entry, "preempts"))
        qos->preempts.count = 0;
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(qos->preempts, 0);
        if (!read_reference(site, NAMED_QOS, &victims[i], &ARRAY_LAST(qos->preempts), err))
            return false;
    }
    return read_rank(entry, "priority", &qos->priority, err) &&
           yaml_real(yaml_find(entry, "usage_factor"), 0, 1e6, &qos->usage_factor, err) &&
           yaml_duration(yaml_find(entry, "grace"), &qos->grace_s, err) &&
           yaml_bool(yaml_find(entry, "besteffort"), &qos->besteffort, err) &&
           yaml_bool(yaml_find(entry, "cancels"), &qos->cancels, err) &&
           (qos->grace_s != TIME_NEVER || yaml_fail(name, err, "grace cannot be unlimited"));
}

bool site_yaml_qos(struct site *site, const struct yaml *section, struct error *err)
{
    if (!site_yaml_each_named(site, section, declare_qos, err) ||
        !site_yaml_each_named(site, section, read_qos, err))
        return false;

    uint32_t circular = site_find_preemption_cycle(site);

    return !section || circular == ID_NONE ||
           yaml_fail(section->key, err, "QOS %s preempts itself, directly or through others",
                     site->qos.items[circular].name);
}

/* The entry is a map of these keys, or just the shares. */
static bool read_association(struct site *site, uint32_t index, const struct yaml *entry,
                             const char *const *keys, struct error *err)
{
    struct association *association = &site->associations.items[index];

    if (entry && entry->text[0])
        return yaml_integer(entry, 0, UINT32_MAX, &association->shares, err);
    return yaml_check_keys(entry, keys, err) &&
           read_rank(entry, "shares", &association->shares, err) &&
           read_rank(entry, "priority", &association->priority, err) &&
           read_reference(site, NAMED_QOS, yaml_find(entry, "qos"), &association->default_qos, err);
}

static bool read_user(struct site *site, uint32_t account, const struct yaml *entry,
                      struct error *err)
{
    const struct yaml *details = entry->key ? entry : NULL;
    bool is_default = false;
    const char *name;

    if (!yaml_text(entry->key ? entry->key : entry, &name, err))
        return false;

    uint32_t index = site_ensure_user(site, account, name);

    if (!read_association(site, index, details, YAML_WORDS("shares", "priority", "qos", "default"),
                          err) ||
        !yaml_bool(yaml_find(details, "default"), &is_default, err))
        return false;
    if (is_default)
        site_choose_default_association(site, index);
    return true;
}

static bool read_account(struct site *site, const struct yaml *name, const struct yaml *entry,
                         struct error *err)
{
    const struct yaml *given_parent = yaml_find(entry, "parent");
    const struct yaml *users = yaml_find(entry, "users");
    uint32_t index = site_find_account(site, name->text);
    uint32_t parent = ROOT_ASSOCIATION;

    if (!read_reference(site, NAMED_ACCOUNT, given_parent, &parent, err)) {
        error_hint(err, "list each account after its parent");
        return false;
    }
    if (index == ID_NONE)
        index = site_add_account(site, parent, name->text);
    else if (given_parent && parent != site->associations.items[index].parent)
        return yaml_fail(given_parent, err, "account %s cannot be moved", name->text);
    if (!read_association(site, index, entry,
                          YAML_WORDS("name", "parent", "shares", "priority", "qos", "users"), err))
        return false;
    if (users && users->text[0] && !yaml_expect(users, YAML_LIST, err))
        return false;
    for (size_t i = 0; users && i < users->items.count; i++) {
        if (!read_user(site, index, &users->items.items[i], err))
            return false;
    }
    return true;
}

bool site_yaml_accounts(struct site *site, const struct yaml *section, struct error *err)
{
    return site_yaml_each_named(site, section, read_account, err);
}
