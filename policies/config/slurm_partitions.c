/* slurm.conf's partitions. */
#include <strings.h>

#include "base/hostlist.h"
#include "base/sizes.h"
#include "policies/config/limit_rules.h"
#include "policies/config/site_names.h"
#include "policies/config/slurm_site.h"

struct reader {
    struct import *import;
    const struct conf *conf;
    const struct site *described;
    struct intern node_names; /* Numbered like the site's nodes. */
    size_t read;              /* Partitions so far, */
    size_t oversubscribed;    /* and those of them that share CPUs between jobs. */
};

static const conf_line *find_node_set(const struct conf *conf, const char *name)
{
    ARRAY_EACH (line, conf->lines) {
        if (conf_line_is(line, "NodeSet") && strcmp(line->items[0].value, name) == 0)
            return line;
    }
    return NULL;
}

static bool add_listed(struct reader *reader, const char *list, bool may_name_sets, id_list *nodes);

static bool add_node_set(struct reader *reader, const conf_line *set, id_list *nodes)
{
    const struct site *site = reader->import->site;
    const struct conf_pair *listed = conf_line_find(set, "Nodes");
    const struct conf_pair *wanted = conf_line_find(set, "Feature");

    for (uint32_t node = 0; wanted && node < site->nodes.count; node++) {
        ARRAY_EACH (feature, site->nodes.items[node].features) {
            if (strcmp(*feature, wanted->value) == 0)
                ARRAY_PUSH(*nodes, node);
        }
    }
    return !listed || add_listed(reader, listed->value, false, nodes);
}

static bool add_named(struct reader *reader, const char *name, bool may_name_sets, id_list *nodes)
{
    struct import *import = reader->import;
    uint32_t node = intern_find_text(&reader->node_names, name);
    const conf_line *set =
        node == ID_NONE && may_name_sets ? find_node_set(reader->conf, name) : NULL;

    id_list_tidy_if_long(nodes, import->site->nodes.count);
    if (set)
        return add_node_set(reader, set, nodes);
    if (node == ID_NONE && strcasecmp(name, "ALL") == 0) {
        for (node = 0; node < import->site->nodes.count; node++)
            ARRAY_PUSH(*nodes, node);
        return true;
    }
    /* That a policy brought nodes of its own is noted once, for the whole file. */
    if (node == ID_NONE && import->keeps_machines &&
        site_find_node(reader->described, name) != ID_NONE)
        return true;
    if (node == ID_NONE && !site_lookup(import->site, NAMED_NODE, name, &node, import->err))
        return false;
    ARRAY_PUSH(*nodes, node);
    return true;
}

static bool add_listed(struct reader *reader, const char *list, bool may_name_sets, id_list *nodes)
{
    struct intern strings = {0};
    text_list names = {0};
    bool ok = hostlist_expand(list, &strings, &names, reader->import->err);

    ARRAY_EACH (name, names)
        ok = ok && add_named(reader, *name, may_name_sets, nodes);
    free(names.items);
    intern_clear(&strings);
    return ok;
}

static bool read_time(const char *text, int64_t *seconds, struct error *err)
{
    if (!duration_parse_slurm(text, seconds, err))
        return false;
    if (*seconds == 0)
        *seconds = TIME_NEVER;
    if (*seconds != TIME_NEVER)
        *seconds = round_up(*seconds, MINUTE_S);
    return true;
}

static bool read_max_nodes(struct import *import, uint32_t partition, const char *text)
{
    struct limit rule = limit_draft(PER_JOB, MEASURE_NODES);

    if (value_is_unlimited(text))
        return true;
    rule.partition = partition;
    if (!integer_parse(text, 0, INT32_MAX, &rule.max, import->err))
        return false;
    limit_import(import->site, &rule, import->site->partitions.items[partition].name);
    return true;
}

static void read_sharing(struct reader *reader, struct partition *partition, const char *value)
{
    if (strcasecmp(value, "EXCLUSIVE") == 0)
        partition->whole_nodes = true;
    else if (starts_with_any(value, ANY("FORCE")) && strcasecmp(value, "FORCE:1") != 0)
        reader->oversubscribed++;
    else if (!is_any_of(value, ANY("NO", "FORCE:1")))
        import_skip(reader->import, "OverSubscribe=%s", value);
}

static void read_qos(struct import *import, uint32_t partition, const char *name)
{
    uint32_t qos = site_find_qos(import->site, name);

    if (qos == ID_NONE)
        import_skip(import, "the partition QOS %s, which no QOS listing describes", name);
    else
        slurm_lend_qos_limits(import, qos, partition);
}

static bool read_grace(struct import *import, const char *text)
{
    int64_t *longest = &import->site->settings.preempt.grace_s;
    int64_t seconds;

    if (!integer_parse(text, 0, INT32_MAX, &seconds, import->err))
        return false;
    if (seconds)
        import_skip(import, "GraceTime by partition (the longest holds in all)");
    *longest = max64(*longest, seconds);
    return true;
}

static bool is_neutral(const struct conf *conf, const struct conf_pair *pair)
{
    /* scontrol repeats the cluster's mode for a partition that has none of its own. */
    if (strcasecmp(pair->key, "PreemptMode") == 0) {
        const struct conf_pair *mode = conf_find(conf, pair->key);

        return strcasecmp(pair->value, mode ? mode->value : "OFF") == 0;
    }
    return is_any_of(pair->key, ANY("Hidden", "AllocNodes", "CpuBind", "DisableRootJobs")) ||
           is_any_of(pair->value,
                     ANY("", "ALL", "NO", "NONE", "UP", "UNLIMITED", "INFINITE", "0")) ||
           (strcasecmp(pair->key, "MinNodes") == 0 && strcmp(pair->value, "1") == 0);
}

static bool read_pair(struct reader *reader, uint32_t index, const struct conf_pair *pair)
{
    struct import *import = reader->import;
    struct partition *partition = &import->site->partitions.items[index];
    const char *key = pair->key;
    const char *value = pair->value;
    struct error *err = import->err;
    bool is_job_default;

    if (strcasecmp(key, "Nodes") == 0)
        return add_listed(reader, value, true, &partition->nodes);
    if (strcasecmp(key, "Default") == 0)
        return value_parse_bool(value, &partition->is_default, err);
    if (strcasecmp(key, "MaxTime") == 0)
        return read_time(value, &partition->max_limit_s, err);
    if (strcasecmp(key, "DefaultTime") == 0)
        return strcasecmp(value, "NONE") == 0 ||
               read_time(value, &partition->defaults.limit_s, err);
    if (strcasecmp(key, "PriorityTier") == 0)
        return integer_parse(value, 0, UINT16_MAX, &partition->tier, err);
    if (strcasecmp(key, "PriorityJobFactor") == 0)
        return integer_parse(value, 0, UINT16_MAX, &partition->priority, err);
    if (strcasecmp(key, "Priority") == 0)
        return integer_parse(value, 0, UINT16_MAX, &partition->priority, err) &&
               integer_parse(value, 0, UINT16_MAX, &partition->tier, err);
    if (strcasecmp(key, "MaxNodes") == 0)
        return read_max_nodes(import, index, value);
    if (strcasecmp(key, "GraceTime") == 0)
        return read_grace(import, value);
    if (strcasecmp(key, "TRESBillingWeights") == 0) {
        partition->has_billing = *value != '\0';
        return slurm_parse_weights(import, value, true, &partition->billing);
    }
    if (!slurm_read_job_default(import, pair, &partition->defaults, &is_job_default))
        return false;
    if (is_any_of(key, ANY("OverSubscribe", "Shared")))
        read_sharing(reader, partition, value);
    else if (!is_job_default && strcasecmp(key, "QOS") != 0 && !is_neutral(reader->conf, pair))
        import_skip(import, "a partition's %s", key);
    return true;
}

static bool read_partition(struct reader *reader, const char *name, const conf_line *record)
{
    struct site *site = reader->import->site;
    const struct conf_pair *qos = conf_line_find(record, "QOS");
    uint32_t index = site_renew_partition(site, name);
    struct partition *partition = &site->partitions.items[index];

    for (uint32_t i = (uint32_t)site->limits.count; i-- > 0;) {
        if (site->limits.items[i].partition == index)
            site_remove_limit(site, i);
    }
    ARRAY_EACH (pair, *record) {
        if (conf_line_find(record, pair->key) == pair && !read_pair(reader, index, pair))
            return conf_locate(pair, reader->import->err);
    }
    /* Last, so that the order of the limits does not follow that of the keys. */
    if (qos)
        read_qos(reader->import, index, qos->value);
    id_list_tidy(&partition->nodes);
    if (partition->is_default)
        site_choose_default_partition(site, index);
    reader->read++;
    return true;
}

static bool read_line(struct reader *reader, const conf_line *line, const conf_line *defaults,
                      struct intern *seen)
{
    const struct conf_pair *name = &line->items[0];
    conf_line record = {0};

    if (!*name->value || intern_add_text(seen, name->value) < reader->read) {
        error_set(reader->import->err, "each partition needs a name of its own");
        return conf_locate(name, reader->import->err);
    }
    ARRAY_EACH (pair, *defaults)
        ARRAY_PUSH(record, *pair);
    conf_line_extend(&record, line);

    bool ok = read_partition(reader, name->value, &record) &&
              (site_check_partitions(reader->import->site, reader->import->err) ||
               conf_locate(name, reader->import->err));

    free(record.items);
    return ok;
}

static bool same_weights(const struct tres_weights *a, const struct tres_weights *b)
{
    bool same = a->cpu == b->cpu && a->mem_gib == b->mem_gib && a->node == b->node &&
                a->gpu == b->gpu && a->typed == b->typed;

    for (size_t type = 0; type < GPU_TYPES_MAX; type++)
        same = same && a->by_type[type] == b->by_type[type];
    return same;
}

/* Weights that all partitions share are the site's. */
static void hoist_billing(struct site *site)
{
    ARRAY_EACH (partition, site->partitions) {
        if (!partition->has_billing ||
            !same_weights(&partition->billing, &site->partitions.items[0].billing))
            return;
    }
    ARRAY_EACH (partition, site->partitions) {
        site->settings.billing.weights = partition->billing;
        partition->has_billing = false;
    }
}

/* DefMemPerGPU does not count, since it leaves out the jobs without GPUs. */
static bool has_default_memory(const struct job_defaults *defaults)
{
    return defaults->mem_per_node_mib || defaults->mem_per_cpu_mib;
}

/* With no default, Slurm gives a job that asks for no memory all of its nodes'. DefMemPerCPU=0 is a
 * default, of none.
 */
static void settle_unasked_memory(const struct reader *reader)
{
    struct site *site = reader->import->site;
    const struct conf_pair *select = conf_find(reader->conf, "SelectTypeParameters");
    bool lacks_default = false;

    if (!site->settings.placement.schedule_memory || site_totals(site).mem_mib == 0 ||
        conf_lists(conf_find(reader->conf, "DefMemPerCPU"), "0"))
        return;
    ARRAY_EACH (partition, site->partitions)
        lacks_default |= !partition->whole_nodes && !has_default_memory(&site->defaults) &&
                         !has_default_memory(&partition->defaults);
    if (lacks_default && select && strcasestr(select->value, "Memory"))
        site->settings.placement.all_memory_by_default = true;
    else if (lacks_default && !site->settings.placement.all_memory_by_default)
        import_guess(reader->import, "a job that asks for no memory takes none");
}

static void finish(const struct reader *reader)
{
    struct site *site = reader->import->site;
    bool takes_nodes = conf_lists(conf_find(reader->conf, "SelectType"), "select/linear");

    hoist_billing(site);
    if (reader->oversubscribed)
        site->settings.placement.schedule_cpus = false;
    if (reader->oversubscribed && reader->oversubscribed < reader->read)
        import_skip(reader->import, "OverSubscribe=FORCE by partition (no CPUs are scheduled)");
    if (reader->read == 0 && site->partitions.count == 0)
        import_guess(reader->import, "one partition of all nodes, with no time limit");
    site_complete(site);
    ARRAY_EACH (partition, site->partitions)
        partition->whole_nodes |= takes_nodes;
    settle_unasked_memory(reader);
}

bool slurm_read_partitions(struct import *import, const struct conf *conf,
                           const struct site *described)
{
    struct reader reader = {.import = import, .conf = conf, .described = described};
    struct intern seen = {0};
    conf_line defaults = {0};
    bool ok = true;

    ARRAY_EACH (node, import->site->nodes)
        intern_add_text(&reader.node_names, node->name);
    ARRAY_EACH (line, conf->lines) {
        if (!ok || !conf_line_is(line, "PartitionName"))
            continue;
        if (strcasecmp(line->items[0].value, "DEFAULT") == 0)
            conf_line_extend(&defaults, line);
        else
            ok = read_line(&reader, line, &defaults, &seen);
    }
    if (ok)
        finish(&reader);
    free(defaults.items);
    intern_clear(&seen);
    intern_clear(&reader.node_names);
    return ok;
}
