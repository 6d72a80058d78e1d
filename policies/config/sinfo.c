#include "policies/config/sinfo.h"

#include <strings.h>

#include "base/hostlist.h"
#include "policies/config/sinfo_table.h"
#include "policies/config/site_names.h"
#include "policies/config/slurm_roster.h"

/* Enough that GPUs and memory, which such listings do give, run out first. */
#define GUESSED_CPUS "64"
#define IPV6_ADDRESS "^[0-9a-f]*(:[0-9a-f]*){2,}$"
#define HOST_LIST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-,[]"

struct column {
    const char *const *headings;
    const char *key; /* In slurm.conf. */
};

/* A narrow column cuts its heading too. The first heading that a row has is used. */
static const struct column node_columns[] = {
    {ANY("CPUS(A/I/O/T)", "CPUS"), "CPUs"},
    {ANY("MEMORY"), "RealMemory"},
    {ANY("GRES"), "Gres"},
    {ANY("AVAIL_FEATURES", "AVAIL_FEAT", "AVAIL_FE", "FEATURES"), "Features"},
    {ANY("WEIGHT"), "Weight"},
    {ANY("NODE_ADDR"), "NodeAddr"},
    {ANY("HOSTNAMES"), "NodeHostname"},
};

static const struct column partition_columns[] = {
    {ANY("TIMELIMIT"), "MaxTime"},           {ANY("DEFAULTTIME"), "DefaultTime"},
    {ANY("PRIO_TIER"), "PriorityTier"},      {ANY("PRIO_JOB_FACTOR"), "PriorityJobFactor"},
    {ANY("OVERSUBSCRIBE"), "OverSubscribe"}, {ANY("AVAIL"), "State"},
};

static const struct conf_pair *find_cell(const conf_line *row, const char *const *headings)
{
    for (; *headings; headings++) {
        ARRAY_EACH (pair, *row) {
            if (strcasecmp(pair->key, *headings) == 0)
                return pair;
        }
    }
    return NULL;
}

static const struct conf_pair *find_names(const conf_line *row)
{
    return find_cell(row, ANY("NODELIST", "HOSTNAMES", "NODE_ADDR"));
}

/* Whether `value` is a list that a narrow column cut short, and `whole` the same list in full. */
static bool is_cut_from(const char *key, const char *value, const char *whole)
{
    return is_any_of(key, ANY("Gres", "Features")) && starts_with_any(whole, ANY(value));
}

static void put_value(struct import *import, struct roster *roster, conf_line *line,
                      const struct conf_pair *cell, const char *key, const char *value)
{
    const struct conf_pair *had = conf_line_find(line, key);

    if (had && (strcmp(had->value, value) == 0 || is_cut_from(key, value, had->value)))
        return;
    if (!had || is_cut_from(key, had->value, value))
        conf_put(roster->conf, line, conf_pair_at(cell, key, value));
    else
        import_guess(import, "where rows disagree on %s, the first is right", cell->key);
}

static void put_node_cell(struct import *import, struct roster *roster, conf_line *line,
                          const struct conf_pair *cell, const char *key)
{
    bool is_count = is_any_of(key, ANY("CPUs", "RealMemory", "Weight"));
    const char *total = is_count ? strrchr(cell->value, '/') : NULL;
    char *value = xstrdup(total ? total + 1 : strcmp(cell->value, "(null)") ? cell->value : "");
    char *plus = is_count ? strchr(value, '+') : NULL;

    if (plus) {
        *plus = '\0';
        import_guess(import, "the least %s for all the nodes of a row that says \"+\"", cell->key);
    }
    put_value(import, roster, line, cell, key, value);
    free(value);
}

static void put_node(struct import *import, struct roster *roster, const conf_line *row,
                     const char *name, bool is_alone)
{
    conf_line *line = &roster_entry(roster, conf_pair_at(find_names(row), "NodeName", name))->line;
    const struct conf_pair *state = find_cell(row, ANY("STATE"));

    for (size_t i = 0; i < COUNT_OF(node_columns); i++) {
        const struct conf_pair *cell = find_cell(row, node_columns[i].headings);

        /* On a row of several nodes, the states count the CPUs of them all. */
        if (cell && !is_alone && strchr(cell->key, '/'))
            cell = find_cell(row, ANY("CPUS"));
        if (cell)
            put_node_cell(import, roster, line, cell, node_columns[i].key);
    }
    if (state && sinfo_is_out_of_service(state->value))
        put_value(import, roster, line, state, "OutSince", "");
}

static void put_partition(struct import *import, struct roster *roster, const conf_line *row,
                          const text_list *nodes)
{
    const struct conf_pair *cell = find_cell(row, ANY("PARTITION"));

    if (!cell || is_any_of(cell->value, ANY("", "n/a")))
        return;

    char *name = xstrndup(cell->value, strcspn(cell->value, "*"));
    struct roster_entry *entry = roster_entry(roster, conf_pair_at(cell, "PartitionName", name));

    free(name);
    if (strchr(cell->value, '*'))
        put_value(import, roster, &entry->line, cell, "Default", "YES");
    ARRAY_EACH (node, *nodes)
        ARRAY_PUSH(entry->members, *node);
    for (size_t i = 0; i < COUNT_OF(partition_columns); i++) {
        cell = find_cell(row, partition_columns[i].headings);
        if (cell && !is_any_of(cell->value, ANY("", "n/a")))
            put_value(import, roster, &entry->line, cell, partition_columns[i].key, cell->value);
    }
}

static bool read_row(struct import *import, struct roster *roster, const conf_line *row)
{
    const struct conf_pair *cell = find_names(row);
    text_list names = {0};
    bool ok = hostlist_expand(cell->value, &roster->conf->strings, &names, import->err);

    if (ok && names.count + roster->entries.count > NODES_MAX)
        ok = FAIL(import->err, "the site has more than %d nodes", NODES_MAX);
    roster->mentions += names.count;
    ok = ok &&
         site_check_entries(roster->mentions, "nodes in the rows of its listings", import->err);
    if (ok && names.count == 0 && !find_cell(row, ANY("PARTITION")))
        ok = FAIL(import->err, "the row names no node");
    if (ok && cell->value[strspn(cell->value, HOST_LIST_LETTERS)] &&
        !site_text_matches(cell->value, IPV6_ADDRESS))
        ok = FAIL(import->err, "\"%s\" is not a list of nodes", cell->value);
    for (size_t i = 0; ok && i < names.count; i++)
        put_node(import, roster, row, names.items[i], names.count == 1);
    if (ok)
        put_partition(import, roster, row, &names);
    free(names.items);
    return ok || conf_locate(cell, import->err);
}

static bool has_only_addresses(const struct conf *rows)
{
    return rows->lines.count && find_names(rows->lines.items) &&
           strcasecmp(find_names(rows->lines.items)->key, "NODE_ADDR") == 0;
}

static bool read_rows(struct import *import, struct roster *roster, const struct conf *rows)
{
    if (rows->lines.count == 0)
        return true;

    const struct conf_pair *first = rows->lines.items[0].items;
    bool is_matched = !has_only_addresses(rows) || roster->entries.count == 0;
    bool ok = true;

    if (!find_names(rows->lines.items)) {
        error_set(import->err, "%s: no column names the nodes", first->path);
        error_hint(import->err, "export it again with: %s", SINFO_COMMAND);
        return false;
    }
    ARRAY_EACH (row, rows->lines)
        is_matched = is_matched || roster_has(roster, "NodeName", find_names(row)->value);
    if (!is_matched) {
        notes_add(import->notes, "%s: not read: its addresses match no node of the other listings",
                  first->path);
        return true;
    }
    ARRAY_EACH (row, rows->lines)
        ok = ok && read_row(import, roster, row);
    return ok;
}

static void guess_the_rest(struct import *import, struct roster *roster)
{
    ARRAY_EACH (entry, roster->entries) {
        conf_line *line = &entry->line;

        if (conf_line_is(line, "PartitionName"))
            continue;
        if (!conf_line_find(line, "CPUs")) {
            conf_put(roster->conf, line, conf_pair_at(line->items, "CPUs", GUESSED_CPUS));
            import_guess(import, GUESSED_CPUS " CPUs a node");
        }
        if (!conf_line_find(line, "RealMemory"))
            import_guess(import, "memory never runs out");
        if (!conf_line_find(line, "Gres"))
            import_guess(import, "no GPUs");
        if (!conf_line_find(line, "Features"))
            import_guess(import, "no features");
        if (!conf_line_find(line, "Weight"))
            import_guess(import, "equal node weights");
    }
}

bool sinfo_read(struct import *import, const struct site_files *files, struct conf *listed)
{
    struct roster roster = {.conf = listed};
    ARRAY(struct conf) tables = {0};
    bool ok = true;

    ARRAY_EACH (file, files->all) {
        if (!ok || file->kind != FILE_SINFO)
            continue;
        ARRAY_EXTEND(tables, tables.count + 1);
        ok = sinfo_table_read(import, file, &ARRAY_LAST(tables));
        import_end_file(import, file->path);
    }
    /* Names come first, since addresses may only be matched to them. */
    for (int addresses = false; addresses <= true; addresses++) {
        ARRAY_EACH (rows, tables)
            ok = ok && (has_only_addresses(rows) != addresses || read_rows(import, &roster, rows));
    }
    if (ok)
        guess_the_rest(import, &roster);
    roster_finish(&roster);
    ARRAY_EACH (rows, tables)
        conf_clear(rows);
    free(tables.items);
    return ok;
}
