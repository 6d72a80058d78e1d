/* The machines of a site file. */
#include <ctype.h>
#include <strings.h>

#include "base/hostlist.h"
#include "base/sizes.h"
#include "base/textfile.h"
#include "policies/config/site_names.h"
#include "policies/config/site_yaml.h"
#include "policies/config/values.h"

#define DETAILS "features, aliases and properties on its nodes and GPUs"

static bool read_properties(struct site *site, const struct yaml *map, property_list *properties,
                            struct error *err)
{
    if (!map || !yaml_expect(map, YAML_MAP, err))
        return !map;
    ARRAY_EACH (value, map->items) {
        struct error not_a_number;
        double number;

        if (!yaml_expect(value, YAML_TEXT, err))
            return false;

        char *name = xstrdup(value->key->text);

        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);

        struct property property = {
            .name = intern_keep(&site->strings, name),
            .value = intern_keep(&site->strings, value->text),
            .is_number = !value->is_quoted && real_parse(value->text, &number, &not_a_number),
        };

        ARRAY_PUSH(*properties, property);
        free(name);
    }
    return true;
}

/* A list of words, or words with commas between them. */
static bool read_words(struct site *site, const struct yaml *value, text_list *words,
                       struct error *err)
{
    size_t count;
    const struct yaml *entries = yaml_entries(value, &count);

    for (size_t i = 0; i < count; i++) {
        const char *text;

        if (!yaml_text(&entries[i], &text, err))
            return false;
        value_split(text, &site->strings, words);
    }
    return true;
}

/* "4", "a100", "a100:4", or with "gpu:" first, as Slurm writes it. */
static bool add_gpu_word(struct site *site, uint32_t node, const char *word, struct error *err)
{
    char *copy = xstrdup(strncmp(word, "gpu:", 4) == 0 ? word + 4 : word);
    char *colon = strrchr(copy, ':');
    bool is_count = strspn(copy, "+-.0123456789") == strlen(copy);
    int64_t count = 1;
    bool ok = true;

    if (colon)
        *colon = '\0';
    if (colon || is_count)
        ok = integer_parse(colon ? textfile_trim(colon + 1) : copy, 0, INT32_MAX, &count, err);
    if (ok && (!*copy || strpbrk(copy, " \t"))) {
        ok = FAIL(err, "\"%s\" is not a GPU type and count", word);
        error_hint(err, "write it like a100:4");
    }
    ok = ok && site_add_gpus(site, node, is_count ? "gpu" : copy, count, err);
    free(copy);
    return ok;
}

static bool read_gpu_words(struct site *site, uint32_t node, const struct yaml *entry,
                           struct error *err)
{
    text_list words = {0};
    bool ok = read_words(site, entry, &words, err);

    ARRAY_EACH (word, words)
        ok = ok && (add_gpu_word(site, node, *word, err) || yaml_locate(entry, err));
    free(words.items);
    return ok;
}

static bool read_gpu_map(struct site *site, uint32_t index, const struct yaml *entry,
                         size_t *details, struct error *err)
{
    struct node *node = &site->nodes.items[index];
    size_t first = node->devices.count;
    const char *type = "gpu";
    int64_t count = 1;

    if (!yaml_check_keys(entry, YAML_WORDS("type", "count", "properties"), err) ||
        !yaml_text(yaml_find(entry, "type"), &type, err) ||
        !yaml_integer(yaml_find(entry, "count"), 0, INT32_MAX, &count, err))
        return false;
    if (!site_add_gpus(site, index, type, count, err))
        return yaml_locate(entry, err);
    for (size_t i = first; i < node->devices.count; i++) {
        property_list *properties = &node->devices.items[i].properties;

        if (!read_properties(site, yaml_find(entry, "properties"), properties, err))
            return false;
        *details += properties->count;
        if (!site_check_entries(*details, DETAILS, err))
            return yaml_locate(entry, err);
    }
    return true;
}

/* Adds to `details`, the count of DETAILS so far. */
static bool read_node(struct site *site, const char *name, const struct yaml *entry,
                      size_t *details, struct error *err)
{
    uint32_t index = site_add_node(site, name, 0, 0);
    struct node *node = &site->nodes.items[index];
    int64_t weight = node->weight;
    size_t count;
    const struct yaml *gpus = yaml_entries(yaml_find(entry, "gpus"), &count);
    bool ok = yaml_integer(yaml_find(entry, "cpus"), 0, CPUS_MAX, &node->cpus, err) &&
              yaml_size_mib(yaml_find(entry, "mem"), &node->mem_mib, err) &&
              yaml_integer(yaml_find(entry, "weight"), 0, UINT32_MAX, &weight, err) &&
              read_words(site, yaml_find(entry, "aliases"), &node->aliases, err) &&
              read_words(site, yaml_find(entry, "features"), &node->features, err) &&
              read_properties(site, yaml_find(entry, "properties"), &node->properties, err);

    node->weight = (uint32_t)weight;
    *details += node->aliases.count + node->features.count + node->properties.count;
    ok = ok && (site_check_entries(*details, DETAILS, err) || yaml_locate(entry, err));
    for (size_t i = 0; ok && i < count; i++)
        ok = gpus[i].kind == YAML_MAP ? read_gpu_map(site, index, &gpus[i], details, err)
                                      : read_gpu_words(site, index, &gpus[i], err);
    return ok;
}

static bool read_nodes(struct site *site, const struct yaml *name, const struct yaml *entry,
                       size_t *details, struct error *err)
{
    text_list names = {0};
    bool ok = yaml_check_keys(entry,
                              YAML_WORDS("name", "cpus", "mem", "gpus", "features", "weight",
                                         "aliases", "properties"),
                              err) &&
              (hostlist_expand(name->text, &site->strings, &names, err) || yaml_locate(name, err));

    /* OAR may know a GPU host by its GPUs alone. */
    if (ok && !yaml_find(entry, "cpus") &&
        (site->scheduler != SCHEDULER_OAR || !yaml_find(entry, "gpus"))) {
        ok = yaml_fail(name, err, "%s: \"cpus\" is missing", name->text);
        error_hint(err, "write it like \"%s: {cpus: 32, mem: 256G, gpus: 4}\"", name->text);
    }
    if (ok && site->nodes.count + names.count > NODES_MAX)
        ok = yaml_fail(name, err, "the site has more than %d nodes", NODES_MAX);
    ARRAY_EACH (each, names)
        ok = ok && read_node(site, *each, entry, details, err);
    free(names.items);
    return ok;
}

static bool is_new_name(struct intern *seen, const char *name, const struct yaml *section,
                        struct error *err)
{
    uint32_t before = intern_count(seen);

    return intern_add_text(seen, name) == before ||
           yaml_fail(section->key, err, "two nodes have the name or alias \"%s\"", name);
}

bool site_yaml_nodes(struct site *site, const struct yaml *section, struct error *err)
{
    if (!section)
        return true;

    struct intern seen = {0};
    size_t details = 0;
    bool ok = section->kind == YAML_LIST || yaml_expect(section, YAML_MAP, err);

    for (size_t i = 0; ok && i < section->items.count; i++) {
        const struct yaml *entry = &section->items.items[i];
        const struct yaml *name = site_yaml_name_of(entry, err);

        ok = name && read_nodes(site, name, name == entry ? NULL : entry, &details, err);
    }
    ARRAY_EACH (node, site->nodes) {
        ok = ok && is_new_name(&seen, node->name, section, err);
        ARRAY_EACH (alias, node->aliases)
            ok = ok && is_new_name(&seen, *alias, section, err);
    }
    intern_clear(&seen);
    return ok;
}

static bool add_listed_nodes(const struct site *site, const char *list, id_list *nodes,
                             struct error *err)
{
    struct intern strings = {0};
    text_list names = {0};
    bool ok = hostlist_expand(list, &strings, &names, err);

    ARRAY_EACH (name, names) {
        uint32_t node;

        id_list_tidy_if_long(nodes, site->nodes.count);
        if (strcasecmp(*name, "all") == 0 && site_find_node(site, *name) == ID_NONE) {
            for (node = 0; node < site->nodes.count; node++)
                ARRAY_PUSH(*nodes, node);
        } else if (ok && site_lookup(site, NAMED_NODE, *name, &node, err)) {
            ARRAY_PUSH(*nodes, node);
        } else {
            ok = false;
        }
    }
    free(names.items);
    intern_clear(&strings);
    return ok;
}

bool site_yaml_node_list(const struct site *site, const struct yaml *value, id_list *nodes,
                         struct error *err)
{
    size_t count;
    const struct yaml *entries = yaml_entries(value, &count);

    if (value)
        nodes->count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *list;

        if (!yaml_text(&entries[i], &list, err))
            return false;
        if (!add_listed_nodes(site, list, nodes, err))
            return yaml_locate(&entries[i], err);
    }
    id_list_tidy(nodes);
    return true;
}
