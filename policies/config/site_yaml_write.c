/* Writes a site as YAML, leaving out whatever the reader would assume anyway. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/hostlist.h"
#include "base/sizes.h"
#include "base/text.h"
#include "policies/config/limit_rules.h"
#include "policies/config/load.h"
#include "policies/config/site_yaml.h"

/* YAML wants a "?" before a key of over 1,024 characters. */
#define SHORT_KEY_MAX 200

/* Where the members of a "{key: value, ...}" or the entries of a "[...]" go. */
struct flow {
    FILE *out;
    size_t count;
};

/* A JSON string is one in YAML too, and is valid whatever bytes the text has. */
static void put_quoted(FILE *out, const char *text)
{
    char *quoted = text_json(text);

    fputs(quoted, out);
    free(quoted);
}

/* `also` has the further characters that need no quotes at this place. */
static void put_scalar(FILE *out, const char *text, const char *also)
{
    bool is_plain = (isalnum((unsigned char)text[0]) || (text[0] == '-' && text[1])) &&
                    strcmp(text, "null") != 0;

    for (const char *at = text; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-.@/+", *at) || strchr(also, *at);
    if (is_plain)
        fputs(text, out);
    else
        put_quoted(out, text);
}

static void put_text(FILE *out, const char *text)
{
    put_scalar(out, text, "");
}

static void put_heading(FILE *out, const char *name)
{
    fputs("  ", out);
    put_text(out, name);
    fputs(": ", out);
}

static struct flow flow_open(FILE *out, char bracket)
{
    fputc(bracket, out);
    return (struct flow){out, 0};
}

/* Begins the next member, or with a NULL key the next entry. Returns the stream for its value. */
static FILE *flow_next(struct flow *flow, const char *key)
{
    if (flow->count++)
        fputs(", ", flow->out);
    if (key) {
        put_text(flow->out, key);
        fputs(": ", flow->out);
    }
    return flow->out;
}

static void flow_text(void *flow, const char *key, const char *value)
{
    put_text(flow_next(flow, key), value);
}

static void flow_number(struct flow *flow, const char *key, int64_t value, int64_t usual)
{
    if (value != usual)
        fprintf(flow_next(flow, key), "%" PRId64, value);
}

static void flow_flag(struct flow *flow, const char *key, bool value)
{
    if (value)
        flow_text(flow, key, "true");
}

static void flow_words(struct flow *flow, const char *key, const text_list *words)
{
    if (words->count == 0)
        return;

    struct flow list = flow_open(flow_next(flow, key), '[');

    ARRAY_EACH (word, *words)
        flow_text(&list, NULL, *word);
    fputc(']', list.out);
}

static void flow_range(struct flow *flow, sched_time from, sched_time until)
{
    char text[VALUE_TEXT_SIZE];

    if (from != 0)
        flow_text(flow, "from", value_format_instant(from, text));
    if (until != TIME_NEVER)
        flow_text(flow, "until", value_format_instant(until, text));
}

static void flow_properties(struct flow *flow, const property_list *properties)
{
    if (properties->count == 0)
        return;

    struct flow map = flow_open(flow_next(flow, "properties"), '{');

    ARRAY_EACH (property, *properties) {
        struct error not_a_number;
        double number;

        if (!property->is_number && real_parse(property->value, &number, &not_a_number))
            put_quoted(flow_next(&map, property->name), property->value);
        else
            flow_text(&map, property->name, property->value);
    }
    fputc('}', map.out);
}

static bool same_properties(const property_list *a, const property_list *b)
{
    bool same = a->count == b->count;

    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->items[i].name, b->items[i].name) == 0 &&
               strcmp(a->items[i].value, b->items[i].value) == 0 &&
               a->items[i].is_number == b->items[i].is_number;
    return same;
}

/* How many devices from `first` on are alike. */
static size_t device_run(const struct node *node, size_t first)
{
    const struct device *devices = node->devices.items;
    size_t end = first + 1;

    while (end < node->devices.count && devices[end].type == devices[first].type &&
           same_properties(&devices[end].properties, &devices[first].properties))
        end++;
    return end - first;
}

static void put_gpus(FILE *out, const struct site *site, const struct node *node)
{
    bool is_list = device_run(node, 0) < node->devices.count;

    fputs(is_list ? "    gpus:" : "    gpus: ", out);
    for (size_t i = 0, run; i < node->devices.count; i += run) {
        const struct device *device = &node->devices.items[i];

        fputs(is_list ? "\n      - " : "", out);

        struct flow map = flow_open(out, '{');

        run = device_run(node, i);
        flow_text(&map, "type", site->gpu_types.items[device->type].name);
        flow_number(&map, "count", (int64_t)run, 1);
        flow_properties(&map, &device->properties);
        fputc('}', out);
    }
    fputc('\n', out);
}

static void put_words_line(FILE *out, const char *key, const text_list *words)
{
    if (words->count) {
        fputs("    ", out);
        flow_words(&(struct flow){out, 0}, key, words);
        fputc('\n', out);
    }
}

/* All of a node but its name. The caller frees it. */
static char *describe_node(const struct site *site, const struct node *node)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    char mem[VALUE_TEXT_SIZE];

    INVARIANT(out);
    fprintf(out, "    cpus: %" PRId64 "\n", node->cpus);
    if (node->mem_mib)
        fprintf(out, "    mem: %s\n", value_format_size(node->mem_mib, mem));
    if (node->devices.count)
        put_gpus(out, site, node);
    if (node->weight != 1)
        fprintf(out, "    weight: %u\n", node->weight);
    put_words_line(out, "features", &node->features);
    put_words_line(out, "aliases", &node->aliases);
    if (node->properties.count) {
        fputs("    ", out);
        flow_properties(&(struct flow){out, 0}, &node->properties);
        fputc('\n', out);
    }
    fclose(out);
    return text;
}

static void put_nodes(FILE *out, const struct site *site)
{
    text_list alike = {0};
    char *description = NULL;

    fputs("\nnodes:\n", out);
    for (size_t i = 0; i <= site->nodes.count; i++) {
        char *next = i < site->nodes.count ? describe_node(site, &site->nodes.items[i]) : NULL;

        if (description && (!next || strcmp(next, description) != 0)) {
            char *names = hostlist_compress(alike.items, alike.count);

            fputs(strlen(names) > SHORT_KEY_MAX ? "  ? " : "  ", out);
            put_scalar(out, names, "[],");
            fprintf(out, "%s:\n%s", strlen(names) > SHORT_KEY_MAX ? "\n  " : "", description);
            free(names);
            alike.count = 0;
        }
        if (next)
            ARRAY_PUSH(alike, site->nodes.items[i].name);
        free(description);
        description = next;
    }
    free(alike.items);
}

static void put_node_list(FILE *out, const struct site *site, const id_list *nodes)
{
    text_list names = {0};

    ARRAY_EACH (node, *nodes)
        ARRAY_PUSH(names, site->nodes.items[*node].name);

    char *list = hostlist_compress(names.items, names.count);

    put_text(out, list);
    free(list);
    free(names.items);
}

/* Nests a partition's "GROUP.NAME" settings under their groups. */
struct nesting {
    struct flow *outer;
    struct flow inner;
    char group[16];
};

static void flow_nested(void *context, const char *key, const char *value)
{
    struct nesting *nesting = context;
    size_t length = strcspn(key, ".");

    if (strncmp(nesting->group, key, length) != 0) {
        if (nesting->group[0])
            fputc('}', nesting->inner.out);
        snprintf(nesting->group, sizeof nesting->group, "%.*s", (int)length, key);
        nesting->inner = flow_open(flow_next(nesting->outer, nesting->group), '{');
    }
    flow_text(&nesting->inner, key + length + 1, value);
}

static void put_partition(FILE *out, const struct site *site, const struct partition *partition)
{
    char text[VALUE_TEXT_SIZE];

    put_heading(out, partition->name);

    struct flow map = flow_open(out, '{');
    struct nesting nesting = {.outer = &map};

    if (partition->nodes.count == site->nodes.count)
        flow_text(&map, "nodes", "all");
    else
        put_node_list(flow_next(&map, "nodes"), site, &partition->nodes);
    flow_flag(&map, "default", partition->is_default);
    flow_flag(&map, "besteffort", partition->besteffort);
    flow_flag(&map, "whole_nodes", partition->whole_nodes);
    flow_number(&map, "tier", partition->tier, 1);
    flow_number(&map, "priority", partition->priority, 1);
    if (partition->max_limit_s != TIME_NEVER)
        flow_text(&map, "max_time", duration_format(partition->max_limit_s, text));
    settings_each_of_partition(site, partition, flow_nested, &nesting);
    fputs(nesting.group[0] ? "}}\n" : "}\n", out);
}

static void put_qos(FILE *out, const struct site *site, const struct qos *qos)
{
    char text[VALUE_TEXT_SIZE];
    text_list victims = {0};

    put_heading(out, qos->name);

    struct flow map = flow_open(out, '{');

    flow_number(&map, "priority", qos->priority, 0);
    if (qos->usage_factor != 1)
        flow_text(&map, "usage_factor", value_format_real(qos->usage_factor, text));
    if (qos->grace_s)
        flow_text(&map, "grace", duration_format(qos->grace_s, text));
    flow_flag(&map, "besteffort", qos->besteffort);
    flow_flag(&map, "cancels", qos->cancels);
    ARRAY_EACH (victim, qos->preempts)
        ARRAY_PUSH(victims, site->qos.items[*victim].name);
    flow_words(&map, "preempts", &victims);
    free(victims.items);
    fputs("}\n", out);
}

static void flow_association(struct flow *map, const struct site *site,
                             const struct association *association)
{
    flow_number(map, "shares", association->shares, 1);
    flow_number(map, "priority", association->priority, 0);
    if (association->default_qos != ID_NONE)
        flow_text(map, "qos", site->qos.items[association->default_qos].name);
}

/* `has_several` is for a user in more than one account, for whom the default matters. */
static void put_user(FILE *out, const struct site *site, uint32_t index, bool has_several)
{
    const struct association *user = &site->associations.items[index];
    bool is_default = has_several && site_find_association(site, user->user, ID_NONE) == index;

    if (!is_default && user->priority == 0 && user->default_qos == ID_NONE) {
        fprintf(out, "%" PRId64, user->shares);
        return;
    }

    struct flow map = flow_open(out, '{');

    flow_association(&map, site, user);
    flow_flag(&map, "default", is_default);
    fputc('}', out);
}

static void put_account(FILE *out, const struct site *site, uint32_t index,
                        const uint32_t *memberships)
{
    const struct association *account = &site->associations.items[index];
    struct flow users = {out, 0};

    put_heading(out, account->name);

    struct flow map = flow_open(out, '{');

    if (index != ROOT_ASSOCIATION && account->parent != ROOT_ASSOCIATION)
        flow_text(&map, "parent", site->associations.items[account->parent].name);
    flow_association(&map, site, account);
    for (uint32_t i = index; i < site->associations.count; i++) {
        const struct association *user = &site->associations.items[i];

        if (user->parent != index || user->user == ID_NONE)
            continue;
        if (users.count == 0)
            users = flow_open(flow_next(&map, "users"), '{');
        put_user(flow_next(&users, user->name), site, i, memberships[user->user] > 1);
    }
    fputs(users.count ? "}}\n" : "}\n", out);
}

static void put_accounts(FILE *out, const struct site *site)
{
    const struct association *root = &site->associations.items[ROOT_ASSOCIATION];

    if (site->associations.count == 1 && root->default_qos == ID_NONE && root->priority == 0)
        return;

    uint32_t *memberships = xcalloc(intern_count(&site->users), sizeof *memberships);

    ARRAY_EACH (association, site->associations) {
        if (association->user != ID_NONE)
            memberships[association->user]++;
    }
    fputs("\naccounts:\n", out);
    for (uint32_t i = 0; i < site->associations.count; i++) {
        if (site->associations.items[i].user == ID_NONE)
            put_account(out, site, i, memberships);
    }
    free(memberships);
}

static void put_limit(FILE *out, const struct site *site, const struct limit *limit)
{
    if (limit->max == COUNT_ALL)
        return;
    put_heading(out, limit->name);

    struct flow map = flow_open(out, '{');

    limit_each_field(site, limit, flow_text, &map);
    fputs("}\n", out);
}

static struct flow open_entry(FILE *out)
{
    fputs("  - ", out);
    return flow_open(out, '{');
}

static void put_boost(FILE *out, const struct site *site, const struct boost *boost)
{
    struct flow map = open_entry(out);

    if (boost->user != ID_NONE)
        flow_text(&map, "user", intern_text(&site->users, boost->user));
    flow_number(&map, "job", boost->job_number, ID_NONE);
    fprintf(flow_next(&map, "points"), "%" PRId64, boost->points);
    flow_range(&map, boost->during.from, boost->during.until);
    fputs("}\n", out);
}

static void put_outage(FILE *out, const struct site *site, const struct outage *outage)
{
    struct flow map = open_entry(out);

    flow_text(&map, "kind", outage_kind_names[outage->kind]);
    if (outage->kind != OUTAGE_STALL)
        flow_text(&map, "nodes", site->nodes.items[outage->node].name);
    if (outage->gpus) {
        struct flow list = flow_open(flow_next(&map, "gpus"), '[');

        for (uint64_t left = outage->gpus; left; left &= left - 1)
            fprintf(flow_next(&list, NULL), "%u", lowest_bit(left));
        fputc(']', out);
    }
    flow_range(&map, outage->from, outage->until);
    fputs("}\n", out);
}

static void put_home(FILE *out, const struct site *site, const struct code_home *home)
{
    put_heading(out, intern_text(&site->users, home->user));
    put_node_list(out, site, &home->nodes);
    fputc('\n', out);
}

static void put_setting(void *out, const char *key, const char *value)
{
    put_heading(out, key);
    put_text(out, value);
    fputc('\n', out);
}

/* Writes a section with `put` for each element, unless there are none. */
#define PUT_SECTION(out, site, heading, array, put)                                                \
    for (size_t i = 0; i < (array).count; i++) {                                                   \
        fputs(i ? "" : "\n" heading ":\n", out);                                                   \
        put(out, site, &(array).items[i]);                                                         \
    }

char *site_to_yaml(const struct site *site)
{
    const char *scheduler = scheduler_names[site->scheduler];
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    INVARIANT(out);
    fprintf(out, "format: %d\nname: ", SITE_FORMAT);
    put_text(out, site->name);
    fprintf(out, "\nscheduler: %s\n", scheduler);
    put_nodes(out, site);
    PUT_SECTION(out, site, "partitions", site->partitions, put_partition)
    PUT_SECTION(out, site, "qos", site->qos, put_qos)
    put_accounts(out, site);
    PUT_SECTION(out, site, "limits", site->limits, put_limit)
    PUT_SECTION(out, site, "boosts", site->boosts, put_boost)
    PUT_SECTION(out, site, "outages", site->conditions.outages, put_outage)
    PUT_SECTION(out, site, "code", site->conditions.code, put_home)
    fprintf(out, "\n# Those that differ from the %s defaults.\nsettings:\n", scheduler);
    settings_each(site, true, put_setting, out);
    fclose(out);
    return text;
}
