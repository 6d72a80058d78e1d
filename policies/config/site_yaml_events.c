/* The boosts, outages and code homes of a site file. */
#include "policies/config/settings_table.h"
#include "policies/config/site_names.h"
#include "policies/config/site_yaml.h"

const char *const outage_kind_names[] = {"down", "drain", "maintenance", "bypass", "stall", NULL};

/* `from`, and `until` or `for`. Left out, they mean from the start and for ever. */
static bool read_range(const struct yaml *entry, struct time_range *range, struct error *err)
{
    const struct yaml *length = yaml_find(entry, "for");
    int64_t length_s = 0;

    *range = (struct time_range){0, TIME_NEVER};
    if (!yaml_instant(yaml_find(entry, "from"), &range->from, err) ||
        !yaml_instant(yaml_find(entry, "until"), &range->until, err) ||
        !yaml_duration(length, &length_s, err))
        return false;
    if (length && yaml_find(entry, "until"))
        return yaml_fail(length, err, "give \"until\" or \"for\", not both");
    if (length)
        range->until = range->from + length_s > TIME_MAX ? TIME_NEVER : range->from + length_s;
    return range->from < range->until || yaml_fail(entry, err, "it does not end after it begins");
}

static bool read_boost(struct site *site, const struct yaml *entry, struct error *err)
{
    struct boost boost = {.user = ID_NONE};
    const char *user = NULL;
    int64_t job = ID_NONE;

    if (!yaml_check_keys(entry, YAML_WORDS("user", "job", "points", "from", "until", "for"), err) ||
        !yaml_require(entry, "points", err) || !yaml_text(yaml_find(entry, "user"), &user, err) ||
        !yaml_integer(yaml_find(entry, "job"), 0, ID_NONE - 1, &job, err) ||
        !yaml_integer(yaml_find(entry, "points"), -SETTING_NUMBER_MAX, SETTING_NUMBER_MAX,
                      &boost.points, err) ||
        !read_range(entry, &boost.during, err))
        return false;
    if ((user != NULL) == (job != ID_NONE))
        return yaml_fail(entry, err, "a boost is for either a \"user\" or a \"job\"");
    if (user)
        boost.user = intern_add_text(&site->users, user);
    boost.job_number = (uint32_t)job;
    ARRAY_PUSH(site->boosts, boost);
    return true;
}

static bool add_node_outage(struct site *site, struct outage outage, const struct yaml *gpus,
                            struct error *err)
{
    const struct node *node = &site->nodes.items[outage.node];
    size_t count;
    const struct yaml *indices = yaml_entries(gpus, &count);

    for (size_t i = 0; i < count; i++) {
        int64_t index;

        if (!yaml_integer(&indices[i], 0, INT32_MAX, &index, err))
            return false;
        if (index >= (int64_t)node->devices.count)
            return yaml_fail(&indices[i], err, "%s has %zu GPUs, which count from 0", node->name,
                             node->devices.count);
        outage.gpus |= bit((uint32_t)index);
    }
    ARRAY_PUSH(site->conditions.outages, outage);
    return true;
}

static bool read_outage(struct site *site, const struct yaml *entry, struct error *err)
{
    struct time_range range;
    int kind = OUTAGE_DOWN;

    if (!yaml_check_keys(entry, YAML_WORDS("kind", "nodes", "gpus", "from", "until", "for"), err) ||
        !yaml_choice(yaml_find(entry, "kind"), outage_kind_names, &kind, err) ||
        !read_range(entry, &range, err))
        return false;

    struct outage outage = {(enum outage_kind)kind, ID_NONE, 0, range.from, range.until};

    if (kind == OUTAGE_STALL) {
        ARRAY_PUSH(site->conditions.outages, outage);
        return !(yaml_find(entry, "nodes") || yaml_find(entry, "gpus")) ||
               yaml_fail(entry, err, "a stall is the scheduler's, so it has no nodes or GPUs");
    }

    id_list nodes = {0};
    bool ok = yaml_require(entry, "nodes", err) &&
              site_yaml_node_list(site, yaml_find(entry, "nodes"), &nodes, err) &&
              (site_check_entries(site->conditions.outages.count + nodes.count, "outages of a node",
                                  err) ||
               yaml_locate(entry, err));

    ARRAY_EACH (node, nodes) {
        outage.node = *node;
        ok = ok && add_node_outage(site, outage, yaml_find(entry, "gpus"), err);
    }
    free(nodes.items);
    return ok;
}

static bool read_each(struct site *site, const struct yaml *section,
                      bool (*read)(struct site *, const struct yaml *, struct error *),
                      struct error *err)
{
    size_t count;
    const struct yaml *entries = yaml_entries(section, &count);

    for (size_t i = 0; i < count; i++) {
        if (!read(site, &entries[i], err))
            return false;
    }
    return true;
}

bool site_yaml_boosts(struct site *site, const struct yaml *section, struct error *err)
{
    return read_each(site, section, read_boost, err);
}

bool site_yaml_outages(struct site *site, const struct yaml *section, struct error *err)
{
    return read_each(site, section, read_outage, err);
}

static bool read_home(struct site *site, const struct yaml *name, const struct yaml *entry,
                      struct error *err)
{
    uint32_t user = intern_add_text(&site->users, name->text);
    struct code_home *home = NULL;

    ARRAY_EACH (each, site->conditions.code) {
        if (each->user == user)
            home = each;
    }
    if (!home) {
        ARRAY_PUSH(site->conditions.code, (struct code_home){.user = user});
        home = &ARRAY_LAST(site->conditions.code);
    }
    if (!site_check_entries(site->conditions.code.count * site->nodes.count,
                            "pairs of a user under \"code\" and a node", err))
        return yaml_locate(name, err);
    return site_yaml_node_list(site, entry, &home->nodes, err) &&
           (home->nodes.count || yaml_fail(name, err, "%s's code is on no node", name->text));
}

bool site_yaml_code(struct site *site, const struct yaml *section, struct error *err)
{
    return yaml_expect(section, YAML_MAP, err) &&
           site_yaml_each_named(site, section, read_home, err);
}
