/* Nodes from oarnodes. OAR lists resources, each a core, a GPU, or a core with its GPU. */
#include <ctype.h>

#include "base/sizes.h"
#include "base/text.h"
#include "policies/config/oar_site.h"
#include "policies/config/oarnodes_forms.h"
#include "policies/config/site_names.h"

struct resource {
    const char *host;
    int64_t id;
    property_list columns; /* By name. */
};

typedef ARRAY(struct resource) resource_list;

/* One host's resources, by ascending id. */
struct host {
    const struct resource *resources;
    size_t count;
    uint32_t node;
};

static const struct property *find_column(const struct resource *resource, const char *name)
{
    ARRAY_EACH (column, resource->columns) {
        if (strcmp(column->name, name) == 0)
            return column;
    }
    return NULL;
}

static const char *column_text(const struct resource *resource, const char *name)
{
    const struct property *column = find_column(resource, name);

    return column ? column->value : "";
}

/* OAR's notes to itself, which change from minute to minute and which its text form leaves out. */
static bool is_bookkeeping(const char *name)
{
    return is_any_of(name, ANY("state_num", "next_state", "finaud_decision", "next_finaud_decision",
                               "last_job_date", "suspended_jobs", "expiry_date",
                               "scheduler_priority", "jobs"));
}

static void add_column(struct site *site, struct resource *resource, const char *key,
                       const json_t *value)
{
    char number[NUMBER_TEXT_SIZE];
    const char *text = json_is_number(value) ? text_exact(json_number_value(value), number)
                                             : json_string_value(value);
    char *name = xstrdup(strcmp(key, "id") == 0 ? "resource_id" : key); /* OAR 3 says "id". */

    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (text && *name && !is_bookkeeping(name) && !find_column(resource, name))
        ARRAY_PUSH(resource->columns,
                   (struct property){intern_keep(&site->strings, name),
                                     intern_keep(&site->strings, text), json_is_number(value)});
    free(name);
}

static int compare_columns(const void *a, const void *b)
{
    return strcmp(((const struct property *)a)->name, ((const struct property *)b)->name);
}

/* Some database drivers make text of every value, even of resource_id. */
static void restore_numbers(struct import *import, struct resource *resource)
{
    const struct property *id = find_column(resource, "resource_id");

    if (!id || id->is_number)
        return;
    notes_add_as(import->notes, NOTE_GUESSED,
                 "oarnodes gives every value as text, so those that look like whole "
                 "numbers are taken to compare as numbers");
    ARRAY_EACH (column, resource->columns)
        column->is_number = *column->value && !column->value[strspn(column->value, "0123456789")];
}

static bool read_resource(struct import *import, json_t *object, resource_list *resources)
{
    struct resource resource = {0};
    const char *key;
    json_t *value;

    json_object_foreach (object, key, value)
        add_column(import->site, &resource, key, value);
    ARRAY_SORT(resource.columns, compare_columns);
    restore_numbers(import, &resource);
    resource.host = column_text(&resource, "network_address");

    const char *type = column_text(&resource, "type");

    if (!is_any_of(type, ANY("", "default"))) {
        import_skip(import, "resources of type %s", type);
        free(resource.columns.items);
        return true;
    }
    ARRAY_PUSH(*resources, resource);
    if (!find_column(&resource, "resource_id") || !*resource.host)
        return FAIL(import->err, "a resource has no resource_id or no network_address");
    return integer_parse(column_text(&resource, "resource_id"), 0, INT64_MAX,
                         &ARRAY_LAST(*resources).id, import->err);
}

static bool read_resources(struct import *import, const struct site_file *file,
                           resource_list *resources)
{
    json_t *root = oarnodes_parse(import, file);
    const char *key;
    size_t index;
    json_t *value;
    bool ok = true;

    if (!root)
        return false;
    json_object_foreach (root, key, value)
        ok = ok && read_resource(import, value, resources);
    json_array_foreach(root, index, value) ok = ok && read_resource(import, value, resources);
    json_decref(root);
    if (!ok)
        error_locate(import->err, "%s", file->path);
    return ok;
}

static int compare_resources(const void *a, const void *b)
{
    const struct resource *first = a;
    const struct resource *second = b;
    int order = strcmp(first->host, second->host);

    return order ? order : COMPARE(first->id, second->id);
}

/* What tells the resource's GPU from the host's others, or NULL if it has none. */
static const char *gpu_key(const struct resource *resource)
{
    static const char *const names[] = {"gpuid", "gpudevice", "gpu"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = column_text(resource, names[i]);
        /* Some sites put gpu=0 on the cores of hosts that have no GPU. */
        bool means_none = strcmp(names[i], "gpu") == 0 && strcmp(value, "0") == 0 &&
                          find_column(resource, "core") && !*column_text(resource, "gpumodel");

        if (isdigit((unsigned char)*value) && !means_none)
            return value;
    }
    return NULL;
}

/* Whether all of the host's resources have that value; with `gpu`, all those of that GPU. */
static bool is_shared(const struct host *host, const char *gpu, const struct property *column)
{
    for (size_t i = 0; i < host->count; i++) {
        const struct property *other = find_column(&host->resources[i], column->name);

        if ((!gpu || gpu_key(&host->resources[i]) == gpu) &&
            (!other || other->value != column->value))
            return false;
    }
    return true;
}

static bool is_in_service(const struct resource *resource)
{
    const char *state = column_text(resource, "state");
    /* OAR wakes an absent host that is only asleep to save energy. */
    bool is_asleep =
        strcmp(state, "Absent") == 0 &&
        !is_any_of(column_text(resource, "available_upto"), ANY("", "0", "1", "2147483647"));

    return (is_any_of(state, ANY("", "Alive")) || is_asleep) &&
           strcmp(column_text(resource, "drain"), "YES") != 0;
}

static bool add_device(struct import *import, const struct host *host,
                       const struct resource *resource)
{
    struct node *node = &import->site->nodes.items[host->node];
    const char *model =
        column_text(resource, find_column(resource, "gpumodel") ? "gpumodel" : "gpu_model");

    if (!site_add_gpus(import->site, host->node, *model ? model : "gpu", 1, import->err))
        return false;
    ARRAY_EACH (column, resource->columns) {
        if (!is_shared(host, NULL, column) && is_shared(host, gpu_key(resource), column))
            ARRAY_PUSH(ARRAY_LAST(node->devices).properties, *column);
    }
    return true;
}

static void skip_varying_columns(struct import *import, const struct host *host,
                                 const struct resource *resource)
{
    ARRAY_EACH (column, resource->columns) {
        if (!is_any_of(column->name, ANY("resource_id", "core", "cpuset", "state", "drain")) &&
            !is_shared(host, gpu_key(resource), column))
            import_skip(import, "%s, which differs between a host's cores", column->name);
    }
}

static void add_outage(struct import *import, uint32_t node, uint64_t gpus, size_t resources)
{
    struct site *site = import->site;

    ARRAY_PUSH(site->conditions.outages, (struct outage){OUTAGE_DRAIN, node, gpus, 0, TIME_NEVER});
    notes_add(
        import->notes,
        "oarnodes shows %zu of %s's resources dead, absent or drained, so no job starts on them",
        resources, site->nodes.items[node].name);
}

/* Counts the cores and adds the GPUs. */
static bool add_resources(struct import *import, const struct host *host)
{
    struct node *node = &import->site->nodes.items[host->node];
    struct intern gpus = {0};
    uint64_t gpus_out = 0;
    size_t out = 0;
    int64_t cores_out = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < host->count; i++) {
        const struct resource *resource = &host->resources[i];
        const char *gpu = gpu_key(resource);
        bool is_core = !gpu || find_column(resource, "core");

        if (gpu && intern_add_text(&gpus, gpu) == node->devices.count)
            ok = add_device(import, host, resource);
        node->cpus += is_core;
        skip_varying_columns(import, host, resource);
        if (ok && !is_in_service(resource)) {
            out++;
            cores_out += is_core;
            gpus_out |= gpu ? bit(intern_find_text(&gpus, gpu)) : 0;
        }
    }
    intern_clear(&gpus);
    if (out == host->count || gpus_out)
        add_outage(import, host->node, out == host->count ? 0 : gpus_out, out);
    if (out < host->count && cores_out) {
        node->cpus -= cores_out;
        notes_add(import->notes,
                  "oarnodes shows some of %s's cores out of service: they are left out",
                  node->name);
    }
    return ok;
}

static bool add_host(struct import *import, const struct resource *resources, size_t count)
{
    struct site *site = import->site;
    struct host host = {resources, count, site_add_node(site, resources->host, 0, 0)};
    struct node *node = &site->nodes.items[host.node];
    const char *mem = column_text(resources, "mem");
    char *size = xasprintf("%sG", *mem ? mem : "0");
    struct error not_a_size;

    if (!size_parse_mib(size, &node->mem_mib, &not_a_size))
        import_skip(import, "mem=%s, which is not a number of GB", mem);
    free(size);
    ARRAY_EACH (column, resources->columns) {
        if (is_shared(&host, NULL, column))
            ARRAY_PUSH(node->properties, *column);
    }
    return add_resources(import, &host);
}

bool oar_read_nodes(struct import *import, const struct site_file *file)
{
    resource_list resources = {0};
    bool ok = read_resources(import, file, &resources);

    if (!ok)
        error_hint(import->err, "give the whole output of `oarnodes -J`");
    ARRAY_SORT(resources, compare_resources);
    for (size_t first = 0, end = 0; ok && first < resources.count; first = end) {
        while (end < resources.count && resources.items[end].host == resources.items[first].host)
            end++;
        ok = site_check_new_node(import->site, resources.items[first].host, import->err) &&
             add_host(import, &resources.items[first], end - first);
        if (!ok)
            error_locate(import->err, "%s", file->path);
    }
    ARRAY_EACH (resource, resources)
        free(resource->columns.items);
    free(resources.items);
    import_end_file(import, file->path);
    return ok;
}
