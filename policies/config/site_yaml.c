#include "policies/config/site_yaml.h"

#include <inttypes.h>

#include "base/suggest.h"
#include "policies/config/load.h"
#include "policies/config/named_policies.h"
#include "policies/config/setting.h"
#include "policies/config/site_names.h"

static const char *const sections[] = {"format", "name",       "scheduler", "base",
                                       "nodes",  "partitions", "qos",       "accounts",
                                       "boosts", "outages",    "code",      "settings"};

static bool is_section(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (strcmp(key, sections[i]) == 0)
            return true;
    }
    return false;
}

static bool is_settings_group(const char *word)
{
    size_t length = strlen(word);

    for (const struct setting *each = settings_table; each->key; each++) {
        if (strcspn(each->key, ".") == length && strncmp(each->key, word, length) == 0)
            return true;
    }
    return false;
}

/* Beside the sections, a document's top level may hold settings. */
static bool check_top_key(const struct yaml *key, struct error *err)
{
    struct suggestion suggestion = {.typed = key->text};
    struct intern groups = {0};

    if (is_section(key->text) || strchr(key->text, '.') || is_settings_group(key->text))
        return true;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        suggestion_offer(&suggestion, sections[i]);
    for (const struct setting *each = settings_table; each->key; each++) {
        uint32_t group = intern_add(&groups, each->key, strcspn(each->key, "."));

        suggestion_offer(&suggestion, intern_text(&groups, group));
        suggestion_offer(&suggestion, each->key);
    }
    yaml_fail(key, err, "unknown key \"%s\"", key->text);
    suggestion_hint(&suggestion, "`evenq site --site unibo` shows a site file", err);
    intern_clear(&groups);
    return false;
}

static bool check_document(const struct yaml *root, struct error *err)
{
    const struct yaml *version = yaml_find(root, "format");
    int64_t format = SITE_FORMAT;

    if (root->kind != YAML_MAP) {
        yaml_fail(root, err, "not a site or a policy");
        error_hint(err, "give YAML like that of `evenq site --site unibo`, a slurm.conf, or a "
                        "folder of Slurm's or OAR's files");
        return false;
    }
    if (!yaml_integer(version, 1, INT32_MAX, &format, err))
        return false;
    if (format > SITE_FORMAT) {
        yaml_fail(version, err, "the file has format %" PRId64 ", but this evenq reads up to %d",
                  format, SITE_FORMAT);
        error_hint(err, "use a newer evenq");
        return false;
    }
    ARRAY_EACH (value, root->items) {
        if (!check_top_key(value->key, err))
            return false;
    }
    return true;
}

const struct yaml *site_yaml_name_of(const struct yaml *entry, struct error *err)
{
    const struct yaml *name = entry->kind == YAML_TEXT ? entry : yaml_find(entry, "name");
    const char *text;

    if (entry->key)
        name = entry->key;
    if (!name)
        yaml_require(entry, "name", err);
    return name && yaml_text(name, &text, err) ? name : NULL;
}

bool site_yaml_each_named(struct site *site, const struct yaml *section, named_entry_reader *read,
                          struct error *err)
{
    if (!section)
        return true;
    if (section->kind != YAML_LIST && !yaml_expect(section, YAML_MAP, err))
        return false;
    ARRAY_EACH (entry, section->items) {
        const struct yaml *name = site_yaml_name_of(entry, err);

        if (!name || !read(site, name, name == entry ? NULL : entry, err))
            return false;
    }
    return true;
}

static bool read_settings(struct site *site, const struct yaml *root, bool rules, struct error *err)
{
    const struct yaml *section = yaml_find(root, "settings");

    if (!yaml_expect(section, YAML_MAP, err))
        return false;
    for (size_t i = 0; section && i < section->items.count; i++) {
        const struct yaml *value = &section->items.items[i];

        if (!site_yaml_settings(site, value->key->text, value, rules, err))
            return false;
    }
    ARRAY_EACH (value, root->items) {
        if (!is_section(value->key->text) &&
            !site_yaml_settings(site, value->key->text, value, rules, err))
            return false;
    }
    return true;
}

/* All but the machines, in an order in which each part finds what it refers to. */
static bool read_policy(struct site *site, const struct yaml *root, struct error *err)
{
    int base = 0;

    if (!yaml_choice(yaml_find(root, "base"), policy_names, &base, err))
        return false;
    named_policy_apply(site, policy_names[base]);
    if (!read_settings(site, root, false, err) ||
        !site_yaml_partitions(site, yaml_find(root, "partitions"), err) ||
        !site_yaml_qos(site, yaml_find(root, "qos"), err))
        return false;
    site_complete(site);
    return site_yaml_accounts(site, yaml_find(root, "accounts"), err) &&
           read_settings(site, root, true, err) &&
           site_yaml_boosts(site, yaml_find(root, "boosts"), err) &&
           site_yaml_outages(site, yaml_find(root, "outages"), err) &&
           site_yaml_code(site, yaml_find(root, "code"), err);
}

struct site *site_from_yaml(const struct yaml *root, const char *name, struct error *err)
{
    int scheduler = SCHEDULER_NATIVE;

    if (!check_document(root, err) || !yaml_text(yaml_find(root, "name"), &name, err) ||
        !yaml_choice(yaml_find(root, "scheduler"), scheduler_names, &scheduler, err))
        return NULL;

    struct site *site = site_create_for(name, (enum scheduler_kind)scheduler);
    bool ok = site_yaml_nodes(site, yaml_find(root, "nodes"), err);

    if (ok && site->nodes.count == 0) {
        ok = yaml_fail(root, err, "the site has no nodes");
        error_hint(err, "under \"nodes:\", add lines such as \"gpu[1-4]: {cpus: 32, gpus: 4}\"; a "
                        "file of changes goes to --policy");
    }
    if (ok && read_policy(site, root, err))
        return site;
    site_destroy(site);
    return NULL;
}

/* Forgets what a whole site's file will say again. Partitions and QOS that it does not name stay,
 * since a trace may use them.
 */
static void clear_policy(struct site *site, const struct site *other)
{
    settings_reset(site, other->scheduler, "");
    site_remove_limits(site);
    site_remove_accounts(site);
    ARRAY_EACH (partition, other->partitions) {
        uint32_t index = site_find_partition(site, partition->name);

        if (index == ID_NONE)
            continue;

        id_list nodes = {0};

        for (uint32_t node = 0; node < site->nodes.count; node++)
            ARRAY_PUSH(nodes, node);
        site_renew_partition(site, partition->name);
        site->partitions.items[index].nodes = nodes;
    }
    ARRAY_EACH (qos, other->qos)
        site_renew_qos(site, qos->name);
    ARRAY_EACH (home, site->conditions.code)
        free(home->nodes.items);
    site->conditions.code.count = 0;
    site->conditions.outages.count = 0;
    site->boosts.count = 0;
}

bool site_apply_yaml(struct site *site, const struct yaml *root, struct notes *notes,
                     struct error *err)
{
    const struct yaml *scheduler = yaml_find(root, "scheduler");

    if (!check_document(root, err))
        return false;
    if (yaml_find(root, "nodes")) {
        struct site *other = site_from_yaml(root, site->name, err);

        if (!other)
            return false;
        site_compare_machines(site, other, root->path, notes);
        clear_policy(site, other);
        site_destroy(other);
    } else if (scheduler) {
        yaml_fail(scheduler->key, err, "a file of changes cannot change the scheduler");
        error_hint(err, "start from a named policy, as in \"base: fairshare\"");
        return false;
    } else if (root->items.count == 0) {
        notes_add(notes, "%s: the file is empty, so the policy is the site's own", root->path);
    }
    return read_policy(site, root, err);
}
