/* Outages from Slurm's node events and reservations. */
#include <strings.h>

#include "base/hostlist.h"
#include "base/sizes.h"
#include "policies/config/sacctmgr_listing.h"
#include "policies/config/site_names.h"
#include "policies/config/slurm_site.h"

struct reader {
    struct import *import;
    struct intern node_names; /* Numbered like the site's nodes. */
    struct intern known;      /* The site's outages, since two listings may have the same. */
    struct intern strangers;  /* Nodes that the site lacks. */
};

static bool is_new(struct reader *reader, const struct outage *outage)
{
    const int64_t key[] = {outage->kind, outage->node, (int64_t)outage->gpus, outage->from,
                           outage->until};
    uint32_t count = intern_count(&reader->known);

    return intern_add(&reader->known, key, sizeof key) == count;
}

static bool add_outages(struct reader *reader, const conf_line *row, struct outage outage,
                        const id_list *nodes)
{
    struct import *import = reader->import;

    ARRAY_EACH (node, *nodes) {
        outage.node = *node;
        if (is_new(reader, &outage))
            ARRAY_PUSH(import->site->conditions.outages, outage);
    }
    return site_check_entries(import->site->conditions.outages.count, "outages of a node",
                              import->err) ||
           conf_locate(row->items, import->err);
}

/* Listings outlive nodes, so one that the site lacks is no error. */
static bool find_nodes(struct reader *reader, const struct conf_pair *pair, id_list *nodes)
{
    struct intern strings = {0};
    text_list names = {0};
    bool ok = !pair || hostlist_expand(pair->value, &strings, &names, reader->import->err) ||
              conf_locate(pair, reader->import->err);

    ARRAY_EACH (name, names) {
        uint32_t node = intern_find_text(&reader->node_names, *name);

        if (node == ID_NONE && intern_find_text(&reader->strangers, *name) == ID_NONE)
            node = site_find_node(reader->import->site, *name);
        if (node == ID_NONE)
            intern_add_text(&reader->strangers, *name);
        else
            ARRAY_PUSH(*nodes, node);
    }
    free(names.items);
    intern_clear(&strings);
    return ok;
}

static bool read_span(const conf_line *row, struct outage *outage, struct error *err)
{
    const struct conf_pair *start = conf_line_find_either(row, "TimeStart", "StartTime");
    const struct conf_pair *end = conf_line_find_either(row, "TimeEnd", "EndTime");

    if (!start || !end) {
        error_set(err, "%s:%u: no start or no end is given", row->items[0].path,
                  row->items[0].line);
        error_hint(err, "`evenq site --how slurm` prints the commands that export them");
        return false;
    }
    outage->until = TIME_NEVER;
    if (!time_parse(start->value, &outage->from, err))
        return conf_locate(start, err);
    if (!is_any_of(end->value, ANY("Unknown", "None")) &&
        !time_parse(end->value, &outage->until, err))
        return conf_locate(end, err);
    if (outage->until < outage->from) {
        error_set(err, "it ends before it starts");
        error_hint(err, "if the clocks went back, export it again with SLURM_TIME_FORMAT=%%s");
        return conf_locate(end, err);
    }
    /* A node that was down for less than a second still lost its jobs. */
    outage->until = max64(outage->until, outage->from + 1);
    return true;
}

static bool read_event(struct reader *reader, const conf_line *row)
{
    struct import *import = reader->import;
    const char *state = listing_cell(row, "State");
    struct outage outage = {.kind = OUTAGE_DRAIN};
    id_list nodes = {0};

    /* The cluster's own events only count its resources. */
    if (!*listing_cell(row, "NodeName"))
        return true;
    if (starts_with_any(state, ANY("DOWN"))) {
        outage.kind = OUTAGE_DOWN;
    } else if (starts_with_any(state, ANY("MAINT"))) {
        outage.kind = OUTAGE_MAINTENANCE;
    } else if (!starts_with_any(state, ANY("DR", "FAIL", "FUT", "INVAL", "BOOT", "REBOOT"))) {
        import_skip(import, "events of the state \"%s\"", state);
        return true;
    }

    bool ok = read_span(row, &outage, import->err) &&
              find_nodes(reader, conf_line_find(row, "NodeName"), &nodes) &&
              add_outages(reader, row, outage, &nodes);

    free(nodes.items);
    return ok;
}

/* 0 if the row does not say. */
static int64_t reserved_cpus(const conf_line *row)
{
    const char *tres = listing_cell(row, "TRES");

    return starts_with_any(tres, ANY("cpu=")) ? strtoll(tres + strlen("cpu="), NULL, 10) : 0;
}

static int64_t count_cpus(const struct site *site, const id_list *nodes)
{
    int64_t cpus = 0;

    ARRAY_EACH (node, *nodes)
        cpus += site->nodes.items[*node].cpus;
    return cpus;
}

static void note_terms(struct import *import, const conf_line *row, const char *name)
{
    const char *flags = listing_cell(row, "Flags");
    bool says_who = conf_line_is(row, "ReservationName");
    bool is_for_some = !says_who && conf_line_find(row, "Flags") && !strstr(flags, "MAINT");

    ARRAY_EACH (pair, *row)
        is_for_some |= is_any_of(pair->key, ANY("Users", "Groups", "Accounts")) &&
                       strcmp(pair->value, "root") != 0;
    if (is_for_some)
        import_skip(import, "that the reservation %s is for some users (it keeps all out)", name);
    else if (!says_who && !conf_line_find(row, "Flags"))
        import_guess(import, "the reservation %s is for maintenance, not for some users", name);
    if (reserved_cpus(row) == 0)
        import_guess(import, "reservations take whole nodes");
    if (says_who && (strstr(flags, "HOURLY") || strstr(flags, "DAILY") || strstr(flags, "WEEK")))
        import_skip(import, "the repeats of the reservation %s", name);
}

/* Why the reservation gives no outage, or NULL. */
static const char *find_obstacle(const struct site *site, const conf_line *row,
                                 const id_list *nodes)
{
    int64_t cpus = reserved_cpus(row);

    if (strstr(listing_cell(row, "Flags"), "TIME_FLOAT"))
        return "whose start floats";
    if (nodes->count == 0)
        return "which names no node of the site (sacctmgr needs NodeName in its format)";
    if (cpus > 0 && cpus < count_cpus(site, nodes))
        return "which takes only some cores of its nodes";
    return NULL;
}

static bool read_reservation(struct reader *reader, const conf_line *row)
{
    struct import *import = reader->import;
    const struct site *site = import->site;
    const struct conf_pair *listed = conf_line_find_either(row, "NodeName", "Nodes");
    const char *name = conf_line_find_either(row, "ReservationName", "Name")->value;
    struct outage outage = {.kind = OUTAGE_MAINTENANCE};
    id_list nodes = {0};
    bool ok = read_span(row, &outage, import->err) && find_nodes(reader, listed, &nodes);

    /* sacctmgr's usual columns do not name the nodes, but may count the CPUs of them all. */
    if (!listed && reserved_cpus(row) >= max64(site_totals(site).cpus, 1)) {
        for (uint32_t node = 0; node < site->nodes.count; node++)
            ARRAY_PUSH(nodes, node);
    }

    const char *obstacle = find_obstacle(site, row, &nodes);

    if (obstacle) {
        import_skip(import, "the reservation %s, %s", name, obstacle);
    } else if (ok) {
        note_terms(import, row, name);
        ok = add_outages(reader, row, outage, &nodes);
    }
    free(nodes.items);
    return ok;
}

static void end_file(struct reader *reader, const char *path)
{
    uint32_t count = intern_count(&reader->strangers);

    if (count)
        import_skip(reader->import, "the outages of %u %s that the site lacks, such as %s", count,
                    count == 1 ? "node" : "nodes", intern_text(&reader->strangers, 0));
    intern_clear(&reader->strangers);
    import_end_file(reader->import, path);
}

static bool read_listing(struct reader *reader, const struct site_file *file, const char *cluster)
{
    struct conf rows = {0};
    bool ok = listing_read(
        reader->import, file,
        ANY("Cluster", "Name", "Reason", "User", "Flags", "TRES", "State", "Assocs"), &rows);

    listing_keep_cluster(reader->import, &rows, cluster);
    ARRAY_EACH (row, rows.lines) {
        if (ok && file->kind == FILE_RESERVATION_LISTING && !conf_line_find(row, "Name"))
            ok = FAIL(reader->import->err, "%s: there is no Name column", file->path);
        ok = ok && (file->kind == FILE_EVENT_LISTING ? read_event : read_reservation)(reader, row);
    }
    if (ok)
        end_file(reader, file->path);
    conf_clear(&rows);
    return ok;
}

bool slurm_read_outages(struct import *import, const struct site_files *files,
                        const struct conf *reservations, const char *cluster)
{
    struct reader reader = {.import = import};
    bool ok = true;

    ARRAY_EACH (node, import->site->nodes)
        intern_add_text(&reader.node_names, node->name);
    ARRAY_EACH (outage, import->site->conditions.outages)
        is_new(&reader, outage);
    ARRAY_EACH (file, files->all) {
        if (file->kind == FILE_EVENT_LISTING || file->kind == FILE_RESERVATION_LISTING)
            ok = ok && read_listing(&reader, file, cluster);
    }
    ARRAY_EACH (row, reservations->lines)
        ok = ok && read_reservation(&reader, row);
    if (ok && reservations->lines.count)
        end_file(&reader, reservations->lines.items[0].items[0].path);
    intern_clear(&reader.node_names);
    intern_clear(&reader.known);
    intern_clear(&reader.strangers);
    return ok;
}
