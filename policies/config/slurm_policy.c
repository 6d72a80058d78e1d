/* slurm.conf's general settings. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/sizes.h"
#include "policies/config/setting.h"
#include "policies/config/slurm_site.h"

#define MICROSECONDS 1000000

/* The beginnings of the keys that say nothing about when or where a job runs. */
static const char *const unrelated_keys[] = {"Accounting",
                                             "AcctGather",
                                             "Auth",
                                             "Backup",
                                             "BatchStart",
                                             "Bcast",
                                             "Certgen",
                                             "Certmgr",
                                             "Checkpoint",
                                             "CliFilter",
                                             "ClusterName",
                                             "Communication",
                                             "Control",
                                             "CoreSpec",
                                             "CpuFreq",
                                             "CredType",
                                             "CryptoType",
                                             "DataParser",
                                             "Debug",
                                             "DefaultStorage",
                                             "DisableRoot",
                                             "Eio",
                                             "Epilog",
                                             "ExtSensors",
                                             "FastSchedule",
                                             "FirstJobId",
                                             "GetEnv",
                                             "GpuFreq",
                                             "GresTypes",
                                             "GroupUpdate",
                                             "HashPlugin",
                                             "HealthCheck",
                                             "InactiveLimit",
                                             "InteractiveStep",
                                             "JobAcctGather",
                                             "JobComp",
                                             "JobContainer",
                                             "JobCredential",
                                             "JobFileAppend",
                                             "KeepAlive",
                                             "Kill",
                                             "Launch",
                                             "LogTime",
                                             "Mail",
                                             "MaxArraySize",
                                             "MaxDBDMsgs",
                                             "MaxJobId",
                                             "MaxNodeCount",
                                             "MaxStepCount",
                                             "MaxTasks",
                                             "MessageTimeout",
                                             "MinJobAge",
                                             "Mpi",
                                             "Plug",
                                             "PrEp",
                                             "Proctrack",
                                             "PrivateData",
                                             "Prolog",
                                             "Propagate",
                                             "Reboot",
                                             "Reconfig",
                                             "ResumeRate",
                                             "ResumeTimeout",
                                             "ReturnToService",
                                             "RoutePlugin",
                                             "Scron",
                                             "Slurm",
                                             "Srun",
                                             "StateSave",
                                             "SuspendRate",
                                             "SuspendTimeout",
                                             "SwitchType",
                                             "Task",
                                             "TCP",
                                             "TLS",
                                             "TmpFS",
                                             "TrackWCKey",
                                             "TreeWidth",
                                             "Unkillable",
                                             "UsePAM",
                                             "VSize",
                                             "WaitTime",
                                             "X11",
                                             NULL};

/* Read by the functions below, which need to see several at once. */
static const char *const combined_keys[] = {
    "PriorityType", "SchedulerType", "SelectType", "PreemptType",
    "PreemptMode",  "JobRequeue",    NULL};

static bool assign_number(struct import *import, const struct setting *setting, int64_t number)
{
    char text[VALUE_TEXT_SIZE];

    snprintf(text, sizeof text, "%" PRId64, number);
    return setting_assign(import->site, setting->key, text, import->err);
}

static bool assign_spelt(struct import *import, const struct setting *setting, const char *value)
{
    int64_t seconds;

    if (setting->type != SETTING_DURATION)
        return setting_assign(import->site, setting->key, value, import->err);
    if (!duration_parse_slurm(value, &seconds, import->err))
        return false;
    if (seconds == 0 && strcmp(setting->key, "priority.max_age") == 0) {
        import_skip(import, "PriorityMaxAge=0 (taken as a second)");
        seconds = 1;
    }
    return assign_number(import, setting, seconds);
}

/* One of SchedulerParameters' NAME=NUMBER. */
static bool assign_parameter(struct import *import, const struct setting *setting, const char *name,
                             const char *value)
{
    int64_t number;

    if (!integer_parse(value, -1, INT32_MAX, &number, import->err))
        return false;
    if (number == -1 && strcasecmp(name, "bf_interval") == 0)
        return setting_assign(import->site, "backfill.depth", "none", import->err);
    if (number == -1 && strcasecmp(name, "sched_interval") == 0) {
        import_skip(import, "sched_interval=-1");
        return true;
    }
    if (number == 0 && setting->type == SETTING_COUNT)
        return setting_assign(import->site, setting->key, "all", import->err);
    if (strcasecmp(name, "bf_window") == 0)
        number *= MINUTE_S;
    if (strcasecmp(name, "sched_min_interval") == 0)
        number /= MICROSECONDS;
    return assign_number(import, setting, number);
}

static bool read_parameter(struct import *import, const char *item)
{
    const char *equals = strchr(item, '=');
    char *name = xstrndup(item, strcspn(item, "="));
    char *spelling = xasprintf("SchedulerParameters=%s", name);
    const struct setting *setting = setting_spelt(SCHEDULER_SLURM, spelling);
    bool ok = true;

    if (setting && setting->type == SETTING_BOOL)
        ok = setting_assign(import->site, setting->key, "true", import->err);
    else if (setting)
        ok = assign_parameter(import, setting, name, equals ? equals + 1 : "");
    else if (!starts_with_any(name, ANY("bf_continue", "bf_yield", "max_script", "max_rpc")))
        import_skip(import, "%s", item);
    if (!ok)
        error_locate(import->err, "%s", name);
    free(name);
    free(spelling);
    return ok;
}

static bool read_priority_flag(struct import *import, const char *flag)
{
    struct settings *settings = &import->site->settings;

    if (strcasecmp(flag, "NO_FAIR_TREE") == 0)
        settings->fairshare.algorithm = FAIRSHARE_CLASSIC;
    else if (strcasecmp(flag, "MAX_TRES") == 0)
        settings->billing.max = true;
    else if (strcasecmp(flag, "FAIR_TREE") != 0)
        import_skip(import, "PriorityFlags=%s", flag);
    if (strcasecmp(flag, "DEPTH_OBLIVIOUS") == 0) /* It turns Fair Tree off. */
        settings->fairshare.algorithm = FAIRSHARE_CLASSIC;
    return true;
}

static bool read_select_parameter(struct import *import, const char *item)
{
    struct settings *settings = &import->site->settings;

    if (is_any_of(item, ANY("CR_Core", "CR_CPU", "CR_Socket")))
        settings->placement.schedule_memory = false;
    if (strcasecmp(item, "CR_LLN") == 0)
        settings->placement.rule = PLACEMENT_LEAST_LOADED;
    else if (!is_any_of(item, ANY("CR_Core", "CR_CPU", "CR_Memory", "CR_Core_Memory",
                                  "CR_CPU_Memory", "CR_CORE_DEFAULT_DIST_BLOCK")))
        import_skip(import, "SelectTypeParameters=%s", item);
    return true;
}

static bool read_preempt_parameter(struct import *import, const char *item)
{
    if (strcasecmp(item, "youngest_first") == 0)
        import->site->settings.preempt.youngest_first = true;
    else
        import_skip(import, "PreemptParameters=%s", item);
    return true;
}

static bool read_items(struct import *import, const char *list,
                       bool (*read)(struct import *, const char *))
{
    text_list items = {0};
    bool ok = true;

    value_split(list, &import->site->strings, &items);
    ARRAY_EACH (item, items)
        ok = ok && read(import, *item);
    free(items.items);
    return ok;
}

/* Where the weight of that resource goes, or NULL. */
static double *find_weight(const struct site *site, const char *name, struct tres_weights *weights)
{
    if (strcasecmp(name, "cpu") == 0)
        return &weights->cpu;
    if (strcasecmp(name, "mem") == 0)
        return &weights->mem_gib;
    if (strcasecmp(name, "node") == 0)
        return &weights->node;
    if (strcasecmp(name, "gres/gpu") == 0)
        return &weights->gpu;
    if (!starts_with_any(name, ANY("gres/gpu:")))
        return NULL;

    uint32_t type = site_find_gpu_type(site, strchr(name, ':') + 1);

    if (type == ID_NONE)
        return NULL;
    weights->typed |= bit(type);
    return &weights->by_type[type];
}

/* Cuts the unit off a memory weight, and returns how many of that unit make a GiB. */
static double cut_memory_unit(char *number)
{
    static const char units[] = "KMGTP";
    char *last = number + strlen(number) - (*number != '\0');
    const char *unit = *last ? strchr(units, toupper((unsigned char)*last)) : NULL;

    if (!unit)
        return 1024;
    *last = '\0';
    return ldexp(1, 20 - 10 * (int)(unit - units));
}

static bool parse_weight(struct import *import, const char *item, bool is_billing,
                         struct tres_weights *weights)
{
    char *name = xstrdup(item);
    char *number = strchr(name, '=');
    bool ok = number || FAIL(import->err, "\"%s\" is not RESOURCE=WEIGHT", item);

    if (number) {
        *number++ = '\0';

        double *weight = find_weight(import->site, name, weights);
        double scale = is_billing && weight == &weights->mem_gib ? cut_memory_unit(number) : 1;
        double most = (double)SETTING_NUMBER_MAX / scale;

        if (!weight)
            import_skip(import, "the weight of %s", name);
        else if ((ok = value_parse_real(number, is_billing ? 0 : -most, most, weight, import->err)))
            *weight *= scale;
    }
    free(name);
    return ok;
}

bool slurm_parse_weights(struct import *import, const char *list, bool is_billing,
                         struct tres_weights *weights)
{
    text_list items = {0};
    bool ok = true;

    *weights = (struct tres_weights){0};
    value_split(list, &import->site->strings, &items);
    ARRAY_EACH (item, items)
        ok = ok && parse_weight(import, *item, is_billing, weights);
    free(items.items);

    /* Slurm bills a typed GPU under both weights, whereas here the type's replaces the other. */
    for (uint64_t left = is_billing ? weights->typed : 0; left; left &= left - 1) {
        double *weight = &weights->by_type[lowest_bit(left)];

        *weight = import->site->settings.billing.max ? fmax(*weight, weights->gpu)
                                                     : *weight + weights->gpu;
    }
    return ok;
}

bool slurm_read_job_default(struct import *import, const struct conf_pair *pair,
                            struct job_defaults *defaults, bool *is_one)
{
    *is_one =
        is_any_of(pair->key, ANY("DefMemPerNode", "DefMemPerCPU", "DefMemPerGPU", "DefCpuPerGPU"));
    if (!*is_one)
        return true;

    const char *name = strchr(setting_spelt(SCHEDULER_SLURM, pair->key)->key, '.') + 1;

    return setting_assign_default(import->site, defaults, name,
                                  value_is_unlimited(pair->value) ? "0" : pair->value, import->err);
}

/* Whether leaving the pair out loses nothing: it turns its feature off, or is a default that
 * `scontrol show config` prints although nobody chose it.
 */
static bool is_idle(const struct conf_pair *pair)
{
    char *text = xasprintf("%s=%s", pair->key, pair->value);
    bool is_stock =
        is_any_of(text, ANY("MaxJobCount=10000", "SchedulerTimeSlice=30", "MaxBatchRequeue=5",
                            "TopologyPlugin=topology/default", "TopologyPlugin=topology/flat"));

    free(text);
    return is_stock || strcasestr(pair->value, "/none") ||
           is_any_of(pair->value,
                     ANY("", "0", "NO", "NONE", "OFF", "UNLIMITED", "INFINITE", "00:00:00"));
}

static bool read_setting(struct import *import, const struct conf_pair *pair)
{
    const struct setting *setting = setting_spelt(SCHEDULER_SLURM, pair->key);
    struct site *site = import->site;
    bool is_job_default;

    if (!slurm_read_job_default(import, pair, &site->defaults, &is_job_default))
        return false;
    if (is_job_default || is_any_of(pair->key, combined_keys))
        return true;
    if (setting && starts_with_any(pair->key, ANY("Priority", "FairShare")))
        return assign_spelt(import, setting, pair->value);
    if (strcasecmp(pair->key, "PriorityWeightTRES") == 0)
        return slurm_parse_weights(import, pair->value, false, &site->settings.priority.tres);
    if (strcasecmp(pair->key, "PriorityFlags") == 0)
        return read_items(import, pair->value, read_priority_flag);
    if (strcasecmp(pair->key, "SchedulerParameters") == 0)
        return read_items(import, pair->value, read_parameter);
    if (strcasecmp(pair->key, "SelectTypeParameters") == 0)
        return read_items(import, pair->value, read_select_parameter);
    if (strcasecmp(pair->key, "PreemptParameters") == 0)
        return read_items(import, pair->value, read_preempt_parameter);
    if (!starts_with_any(pair->key, unrelated_keys) && !is_idle(pair))
        import_skip(import, "%s", pair->key);
    return true;
}

/* The index among `plugins` of the one that the key names; `*index` stays where it is absent. */
static bool read_plugin(struct import *import, const struct conf *conf, const char *key,
                        const char *const *plugins, int *index)
{
    const struct conf_pair *pair = conf_find(conf, key);

    return !pair || value_parse_choice(pair->value, plugins, index, import->err) ||
           conf_locate(pair, import->err);
}

static bool read_order(struct import *import, const struct conf *conf)
{
    struct settings *settings = &import->site->settings;
    bool has_weights = settings->priority.age_weight + settings->priority.fairshare_weight +
                               settings->priority.size_weight +
                               settings->priority.partition_weight + settings->priority.qos_weight +
                               settings->priority.association_weight >
                           0 ||
                       conf_find(conf, "PriorityWeightTRES");
    int order = has_weights ? ORDER_MULTIFACTOR : ORDER_FIFO;
    int backfills = true;

    if (has_weights && !conf_find(conf, "PriorityType"))
        notes_add_as(import->notes, NOTE_GUESSED,
                     "slurm.conf has priority weights but no PriorityType, whose "
                     "default depends on the version: priority/multifactor is assumed");
    if (!read_plugin(import, conf, "PriorityType", ANY("priority/basic", "priority/multifactor"),
                     &order) ||
        !read_plugin(import, conf, "SchedulerType", ANY("sched/builtin", "sched/backfill"),
                     &backfills))
        return false;
    settings->priority.order = (enum order_kind)order;
    if (!backfills)
        settings->backfill.depth = 0;
    return true;
}

static bool read_preemption(struct import *import, const struct conf *conf)
{
    struct settings *settings = &import->site->settings;
    const struct conf_pair *mode = conf_find(conf, "PreemptMode");
    const struct conf_pair *requeue = conf_find(conf, "JobRequeue");
    int by = PREEMPT_BY_NONE;

    if (!read_plugin(import, conf, "PreemptType",
                     ANY("preempt/none", "preempt/qos", "preempt/partition_prio"), &by))
        return false;
    if (mode && !is_any_of(mode->value, ANY("OFF", "CANCEL", "REQUEUE")))
        import_skip(import, "PreemptMode=%s (victims are requeued or cancelled)", mode->value);
    if (mode && !conf_lists(mode, "OFF"))
        settings->preempt.by = (enum preempt_by)by;
    if (conf_lists(mode, "CANCEL"))
        settings->preempt.mode = PREEMPT_CANCEL;
    if (conf_lists(requeue, "0")) {
        settings->preempt.mode = PREEMPT_CANCEL;
        import_skip(import, "--requeue under JobRequeue=0 (every victim is cancelled)");
    }
    return true;
}

bool slurm_read_policy(struct import *import, const struct conf *conf)
{
    const struct conf_pair *select = conf_find(conf, "SelectType");

    ARRAY_EACH (line, conf->lines) {
        for (size_t i = 0; !conf_line_is_record(line) && i < line->count; i++) {
            const struct conf_pair *pair = &line->items[i];

            /* Of a key that is given twice, Slurm takes the last. */
            if (conf_find(conf, pair->key) == pair && !read_setting(import, pair))
                return conf_locate(pair, import->err);
        }
    }
    if (!select)
        notes_add_as(import->notes, NOTE_GUESSED,
                     "slurm.conf has no SelectType, whose default depends on the "
                     "version: select/cons_tres is assumed");
    else if (!is_any_of(select->value, ANY("select/cons_tres", "select/cons_res", "select/linear")))
        import_skip(import, "SelectType=%s", select->value);
    return read_order(import, conf) && read_preemption(import, conf);
}
