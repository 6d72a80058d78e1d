/* Nodes from slurm.conf, with the order and types of their GPUs from gres.conf. */
#include <strings.h>

#include "base/hostlist.h"
#include "base/sizes.h"
#include "policies/config/site_names.h"
#include "policies/config/slurm_site.h"
#include "policies/config/values.h"

#define UNTYPED "gpu"

/* A node as the files describe it. */
struct draft {
    const char *name;
    size_t record; /* Its line, with the DEFAULT lines before it. */
    text_list aliases;
    text_list listed; /* The type of each GPU in gres.conf. */
    bool is_named; /* By a GPU's line there. One without NodeName is for whichever nodes have GPUs.
                    */
    bool is_down;
};

typedef ARRAY(struct draft *) draft_list;

struct drafts {
    struct intern names; /* Numbered like `nodes`, until those are sorted. */
    ARRAY(struct draft) nodes;
    ARRAY(conf_line) records;
    size_t pairs;    /* In all the records. */
    size_t features; /* Of the nodes added so far. */
};

static bool expand(struct import *import, const struct conf_pair *pair, text_list *names)
{
    return !pair || hostlist_expand(pair->value, &import->site->strings, names, import->err) ||
           conf_locate(pair, import->err);
}

static bool add_aliases(struct import *import, const conf_line *line, const char *key,
                        struct draft *nodes, size_t count)
{
    text_list aliases = {0};
    bool ok = expand(import, conf_line_find(line, key), &aliases);

    for (size_t i = 0; aliases.count == count && i < count; i++) {
        const char *alias = aliases.items[i];

        if (alias != nodes[i].name &&
            !(nodes[i].aliases.count && nodes[i].aliases.items[0] == alias))
            ARRAY_PUSH(nodes[i].aliases, alias);
    }
    free(aliases.items);
    return ok;
}

static bool draft_line(struct import *import, struct drafts *drafts, const conf_line *line,
                       const conf_line *defaults)
{
    size_t first = drafts->nodes.count;
    conf_line record = {0};
    text_list names = {0};
    bool ok = expand(import, &line->items[0], &names);

    ARRAY_EACH (pair, *defaults)
        ARRAY_PUSH(record, *pair);
    conf_line_extend(&record, line);
    ARRAY_PUSH(drafts->records, record);
    drafts->pairs += record.count;
    ok = ok && (site_check_entries(drafts->pairs, "values on NodeName lines, with their defaults",
                                   import->err) ||
                conf_locate(&line->items[0], import->err));
    for (size_t i = 0; ok && i < names.count; i++) {
        if (intern_add_text(&drafts->names, names.items[i]) < drafts->nodes.count)
            ok = FAIL(import->err, "%s is described twice", names.items[i]);
        else if (drafts->nodes.count == NODES_MAX)
            ok = FAIL(import->err, "the site has more than %d nodes", NODES_MAX);
        if (ok)
            ARRAY_PUSH(drafts->nodes,
                       (struct draft){.name = names.items[i], .record = drafts->records.count - 1});
        else
            conf_locate(&line->items[0], import->err);
    }
    if (ok && names.count)
        ok = add_aliases(import, line, "NodeHostname", &drafts->nodes.items[first], names.count) &&
             add_aliases(import, line, "NodeAddr", &drafts->nodes.items[first], names.count);
    free(names.items);
    return ok;
}

static bool draft_nodes(struct import *import, struct drafts *drafts, const struct conf *conf)
{
    conf_line defaults = {0};
    bool ok = true;

    ARRAY_EACH (line, conf->lines) {
        if (!ok || !conf_line_is(line, "NodeName"))
            continue;
        if (strcasecmp(line->items[0].value, "DEFAULT") == 0)
            conf_line_extend(&defaults, line);
        else
            ok = draft_line(import, drafts, line, &defaults);
    }
    free(defaults.items);
    return ok;
}

/* The drafts that a pair names; all of them for NULL. Files often outlive a node, so a name that no
 * node has is no error.
 */
static bool find_drafts(struct import *import, const struct drafts *drafts,
                        const struct conf_pair *pair, draft_list *found)
{
    text_list names = {0};
    bool ok = expand(import, pair, &names);

    for (uint32_t i = 0; !pair && i < drafts->nodes.count; i++)
        ARRAY_PUSH(*found, &drafts->nodes.items[i]);
    ARRAY_EACH (name, names) {
        uint32_t index = intern_find_text(&drafts->names, *name);

        if (index < drafts->nodes.count)
            ARRAY_PUSH(*found, &drafts->nodes.items[index]);
    }
    free(names.items);
    return ok;
}

static bool is_out_of_service(const struct conf_pair *state)
{
    return state && is_any_of(state->value, ANY("DOWN", "DRAIN", "FAIL", "FAILING", "FUTURE"));
}

static bool mark_down_nodes(struct import *import, struct drafts *drafts, const conf_line *line)
{
    const struct conf_pair *state = conf_line_find(line, "State");
    draft_list found = {0};
    bool ok = find_drafts(import, drafts, &line->items[0], &found);

    ARRAY_EACH (draft, found)
        (*draft)->is_down |= !state || is_out_of_service(state);
    free(found.items);
    return ok;
}

static bool list_gres_line(struct import *import, struct drafts *drafts, const conf_line *line)
{
    const struct conf_pair *name = conf_line_find(line, "Name");
    const struct conf_pair *type = conf_line_find(line, "Type");
    text_list files = {0};
    draft_list found = {0};

    if (!name || strcasecmp(name->value, "gpu") != 0)
        return true;

    bool ok = expand(import, conf_line_find(line, "File"), &files) &&
              find_drafts(import, drafts, conf_line_find(line, "NodeName"), &found);
    int64_t count = min64(max64((int64_t)files.count, 1), NODE_GPUS_MAX + 1);

    ok = ok && conf_integer(conf_line_find(line, "Count"), NODE_GPUS_MAX, &count, import->err);
    ARRAY_EACH (draft, found) {
        text_list *listed = &(*draft)->listed;

        (*draft)->is_named |= conf_line_find(line, "NodeName") != NULL;
        for (int64_t i = 0; i < count && listed->count <= NODE_GPUS_MAX; i++)
            ARRAY_PUSH(*listed, type ? type->value : UNTYPED);
    }
    free(files.items);
    free(found.items);
    return ok;
}

/* Appends the type of each GPU of "gpu[:TYPE][:no_consume][:COUNT]". */
static bool declare_gres(struct import *import, const char *item, text_list *types)
{
    char *copy = xstrdup(item);
    char *rest = copy;
    const char *name = strsep(&rest, ":");
    const char *type = UNTYPED;
    bool is_gpu = strcasecmp(name, "gpu") == 0;
    int64_t count = 1;
    bool ok = true;

    while (ok && is_gpu && rest) {
        const char *part = strsep(&rest, ":");

        if (!rest && (strspn(part, "-0123456789") == strlen(part) || strcmp(type, UNTYPED) != 0))
            ok = integer_parse(part, 0, NODE_GPUS_MAX, &count, import->err);
        else if (strcasecmp(part, "no_consume") == 0)
            import_skip(import, "Gres no_consume");
        else if (*part)
            type = intern_keep(&import->site->strings, part);
    }
    if (!is_gpu && strcmp(name, "") != 0)
        import_skip(import, "Gres=%s", name);
    for (; ok && is_gpu && count > 0; count--)
        ARRAY_PUSH(*types, type);
    free(copy);
    return ok;
}

static size_t count_type(const text_list *types, const char *type)
{
    size_t count = 0;

    ARRAY_EACH (each, *types)
        count += strcasecmp(*each, type) == 0;
    return count;
}

/* Whether gres.conf lists the GPUs that slurm.conf declares, where it may be vaguer. */
static bool lists_agree(const text_list *declared, const text_list *listed)
{
    bool agree = declared->count == listed->count;

    ARRAY_EACH (type, *declared)
        agree = agree && (strcmp(*type, UNTYPED) == 0 ||
                          count_type(declared, *type) == count_type(listed, *type));
    return agree;
}

/* Drops the sockets that commands print after a GRES, as in "(S:0,2)". The caller frees it. */
static char *without_sockets(const char *gres)
{
    char *bare = xstrdup(gres);
    char *out = bare;
    bool is_inside = false;

    for (const char *in = gres; *in; in++) {
        if (!is_inside && *in != '(')
            *out++ = *in;
        is_inside = *in == '(' || (is_inside && *in != ')');
    }
    *out = '\0';
    return bare;
}

static bool add_gpus(struct import *import, uint32_t node, const struct draft *draft,
                     const struct conf_pair *gres)
{
    text_list items = {0};
    text_list declared = {0};
    char *bare = without_sockets(gres->value);
    bool ok = true;

    value_split(bare, &import->site->strings, &items);
    free(bare);
    ARRAY_EACH (item, items)
        ok = ok && declare_gres(import, *item, &declared);

    bool agree = lists_agree(&declared, &draft->listed);

    if (ok && !agree && declared.count && count_type(&draft->listed, UNTYPED) < draft->listed.count)
        notes_add(import->notes, "%s:%u: gres.conf lists other GPUs than this line, which is used",
                  gres->path, gres->line);
    ARRAY_EACH (type, *(agree ? &draft->listed : &declared))
        ok = ok && site_add_gpus(import->site, node, *type, 1, import->err);
    free(items.items);
    free(declared.items);
    return ok || conf_locate(gres, import->err);
}

static bool read_sizes(struct import *import, const conf_line *record, struct node *node)
{
    const char *const *const factors[] = {ANY("Boards"), ANY("Sockets", "SocketsPerBoard"),
                                          ANY("CoresPerSocket"), ANY("ThreadsPerCore")};
    int64_t counts[] = {1, 1, 1, 1};
    int64_t spared_cores = 0;
    int64_t spared_mib = 0;
    struct error *err = import->err;
    bool ok = true;

    for (size_t i = 0; i < COUNT_OF(factors); i++)
        ok = ok && conf_integer(conf_line_find_last(record, factors[i]), 4096, &counts[i], err);
    node->cpus = min64(counts[0] * counts[1] * counts[2] * counts[3], CPUS_MAX);
    ok = ok &&
         conf_integer(conf_line_find_last(record, ANY("CPUs", "Procs")), CPUS_MAX, &node->cpus,
                      err) &&
         conf_integer(conf_line_find(record, "RealMemory"), MEM_MIB_MAX, &node->mem_mib, err) &&
         conf_integer(conf_line_find(record, "CoreSpecCount"), CPUS_MAX, &spared_cores, err) &&
         conf_integer(conf_line_find(record, "MemSpecLimit"), MEM_MIB_MAX, &spared_mib, err);
    node->cpus = max64(node->cpus - spared_cores * counts[3], 0);
    node->mem_mib = max64(node->mem_mib - spared_mib, 0);
    if (counts[3] > 1)
        import_skip(import, "rounding CPUs up to whole cores (ThreadsPerCore)");
    return ok;
}

static void skip_unknown_keys(struct import *import, const conf_line *record)
{
    ARRAY_EACH (pair, *record) {
        if (!is_any_of(pair->key,
                       ANY("CPUs", "Procs", "Boards", "Sockets", "SocketsPerBoard",
                           "CoresPerSocket", "ThreadsPerCore", "RealMemory", "CoreSpecCount",
                           "MemSpecLimit", "Weight", "Feature", "Features", "Gres", "State",
                           "Reason", "NodeAddr", "NodeHostname", "BcastAddr", "Port", "CpuBind",
                           "TmpDisk", "OutSince")))
            import_skip(import, "a node's %s", pair->key);
    }
}

/* A command shows one moment, which says nothing of the time before the node went out. */
static bool add_shown_outage(struct import *import, uint32_t node, const struct conf_pair *since)
{
    struct outage outage = {OUTAGE_DRAIN, node, 0, 0, TIME_NEVER};

    if (!*since->value) {
        import_guess(import, "nodes shown out of service, with no time, were in service");
        return true;
    }
    if (!time_parse(since->value, &outage.from, import->err))
        return conf_locate(since, import->err);
    ARRAY_PUSH(import->site->conditions.outages, outage);
    import_guess(import, "nodes that are shown out of service never return");
    return true;
}

static bool add_node(struct import *import, struct drafts *drafts, const struct draft *draft)
{
    const conf_line *record = &drafts->records.items[draft->record];
    struct site *site = import->site;
    uint32_t index = site_add_node(site, draft->name, 0, 0);
    struct node *node = &site->nodes.items[index];
    const struct conf_pair *features = conf_line_find_last(record, ANY("Features", "Feature"));
    const struct conf_pair *gres = conf_line_find(record, "Gres");
    const struct conf_pair *since = conf_line_find(record, "OutSince");
    int64_t weight = node->weight;

    if (!read_sizes(import, record, node) ||
        !conf_integer(conf_line_find(record, "Weight"), UINT32_MAX, &weight, import->err) ||
        (gres && !add_gpus(import, index, draft, gres)))
        return false;
    node->weight = (uint32_t)weight;
    if (features)
        value_split(features->value, &site->strings, &node->features);
    drafts->features += node->features.count;
    if (features && !site_check_entries(drafts->features, "features on its nodes", import->err))
        return conf_locate(features, import->err);
    if (draft->is_down || is_out_of_service(conf_line_find(record, "State"))) {
        ARRAY_PUSH(site->conditions.outages,
                   (struct outage){OUTAGE_DRAIN, index, 0, 0, TIME_NEVER});
        notes_add(import->notes, "slurm.conf puts %s out of service, so no job starts there",
                  draft->name);
    }
    skip_unknown_keys(import, record);
    return !since || add_shown_outage(import, index, since);
}

/* An address that several nodes share, as in a test cluster, names none of them. */
static void keep_unique_aliases(struct site *site, const struct drafts *drafts)
{
    struct notes uses = {0};

    ARRAY_EACH (draft, drafts->nodes) {
        notes_add(&uses, "%s", draft->name);
        ARRAY_EACH (alias, draft->aliases)
            notes_add(&uses, "%s", *alias);
    }
    for (size_t i = 0; i < drafts->nodes.count; i++) {
        ARRAY_EACH (alias, drafts->nodes.items[i].aliases) {
            if (uses.counts.items[intern_find_text(&uses.texts, *alias)] == 1)
                ARRAY_PUSH(site->nodes.items[i].aliases, *alias);
        }
    }
    notes_clear(&uses);
}

static void note_undeclared_gpus(struct import *import, const struct drafts *drafts)
{
    bool has_gpus = site_totals(import->site).gpus > 0;
    const char *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < drafts->nodes.count; i++) {
        const struct draft *draft = &drafts->nodes.items[i];

        if (draft->listed.count && (draft->is_named || !has_gpus) &&
            import->site->nodes.items[i].devices.count == 0 && count++ == 0)
            first = draft->name;
    }
    if (first)
        notes_add(import->notes,
                  "gres.conf lists GPUs for %s%s, which are left out, since no Gres=gpu of the "
                  "node declares them",
                  first, count > 1 ? " and others" : "");
}

static int compare_drafts(const void *a, const void *b)
{
    return natural_compare(((const struct draft *)a)->name, ((const struct draft *)b)->name);
}

bool slurm_read_nodes(struct import *import, const struct conf *conf, const struct conf *gres)
{
    struct drafts drafts = {0};
    bool ok = draft_nodes(import, &drafts, conf);

    ARRAY_EACH (line, conf->lines)
        ok = ok && (!conf_line_is(line, "DownNodes") || mark_down_nodes(import, &drafts, line));
    ARRAY_EACH (line, gres->lines)
        ok = ok && list_gres_line(import, &drafts, line);
    ARRAY_SORT(drafts.nodes, compare_drafts);
    ARRAY_EACH (draft, drafts.nodes)
        ok = ok && add_node(import, &drafts, draft);
    if (ok) {
        keep_unique_aliases(import->site, &drafts);
        note_undeclared_gpus(import, &drafts);
    }

    ARRAY_EACH (draft, drafts.nodes) {
        free(draft->aliases.items);
        free(draft->listed.items);
    }
    ARRAY_EACH (record, drafts.records)
        free(record->items);
    free(drafts.nodes.items);
    free(drafts.records.items);
    intern_clear(&drafts.names);
    return ok;
}
