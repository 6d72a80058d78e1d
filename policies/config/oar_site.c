/* oar.conf, and the queues as `oarnotify -l` lists them. */
#include "policies/config/oar_site.h"

#include <strings.h>

#include "base/sizes.h"
#include "base/textfile.h"
#include "policies/config/setting.h"
#include "policies/config/site_names.h"

#define STOCK_SCHEDULER "oar_sched_gantt_with_timesharing_and_fairsharing_and_quotas"

struct queue {
    const char *name;
    int64_t priority;
    const char *scheduler;
};

typedef ARRAY(struct queue) queue_list;

/* The values that evenq's rules stand for. Any other is noted. */
static const struct {
    const char *key;
    const char *value;
} modelled_values[] = {
    {"SCHEDULER_RESOURCE_ORDER", "scheduler_priority ASC, state_num ASC, available_upto DESC, "
                                 "suspended_jobs ASC, network_address ASC, resource_id ASC"},
    {"SCHEDULER_RESOURCE_ORDER_ADV_RESERVATIONS", "network_address ASC, resource_id ASC"},
    {"SCHEDULER_PRIORITY_HIERARCHY_ORDER", "network_address/resource_id"},
    {"SCHEDULER_AVAILABLE_SUSPENDED_RESOURCE_TYPE", "default"},
    {"SCHEDULER_GANTT_HOLE_MINIMUM_TIME", "0"},
    {"OARSUB_DEFAULT_RESOURCES", "/resource_id=1"},
    {"OARSUB_NODES_RESOURCES", "network_address"},
};

static bool read_setting(struct import *import, const char *key, const char *value)
{
    const struct setting *setting = setting_spelt(SCHEDULER_OAR, key);

    for (size_t i = 0; i < COUNT_OF(modelled_values); i++) {
        if (strcmp(key, modelled_values[i].key) != 0)
            continue;
        if (strcasecmp(value, modelled_values[i].value) != 0)
            import_skip(import, "%s=%s", key, value);
        return true;
    }
    if (setting && setting->type != SETTING_CHOICE)
        return setting_assign(import->site, setting->key, value, import->err);
    if (starts_with_any(key, ANY("SCHEDULER_", "QUOTAS", "ENERGY_SAVING_INTERNAL", "WALLTIME_")) &&
        !starts_with_any(key, ANY("SCHEDULER_TIMEOUT", "SCHEDULER_NB_PROCESSES")) &&
        !is_any_of(value, ANY("", "no")))
        import_skip(import, "%s", key);
    return true;
}

/* Drops the quotes of a shell value, and any comment after it. */
static char *unquote(char *value)
{
    bool is_quoted = *value == '"' || *value == '\'';
    char *end = strchr(value + is_quoted, is_quoted ? *value : '#');

    if (end)
        *end = '\0';
    return textfile_trim(value + is_quoted);
}

static bool read_conf(struct import *import, const struct site_file *file)
{
    char *rest = file->text;
    uint32_t number = 0;

    for (char *line; (line = textfile_next_line(&rest));) {
        const char *key = textfile_trim(strsep(&line, "="));

        number++;
        if (*key == '#' || (!*key && !line))
            continue;
        if (!line) {
            notes_add(import->notes, "%s:%u: not KEY=VALUE, so left out", file->path, number);
        } else if (!read_setting(import, key, unquote(textfile_trim(line)))) {
            error_locate(import->err, "%s:%u: %s", file->path, number, key);
            return false;
        }
    }
    import_end_file(import, file->path);
    return true;
}

static bool read_queue_line(struct import *import, char *line, queue_list *queues)
{
    const char *key = textfile_trim(strsep(&line, "="));

    if (!line) {
        if (*key && *key != '#')
            ARRAY_PUSH(*queues, (struct queue){key, -1, ""});
        return true;
    }
    if (queues->count == 0)
        return FAIL(import->err, "no queue is named before this line");

    struct queue *queue = &ARRAY_LAST(*queues);
    const char *value = textfile_trim(line);

    if (strcmp(key, "priority") == 0)
        return integer_parse(value, 0, UINT32_MAX, &queue->priority, import->err);
    if (strcmp(key, "scheduler") == 0)
        queue->scheduler = value;
    else if (strcmp(key, "state") != 0 || strcmp(value, "Active") != 0)
        import_skip(import, "%s = %s of queue %s", key, value, queue->name);
    return true;
}

static bool read_queues(struct import *import, const struct site_file *file, queue_list *queues)
{
    char *rest = file->text;
    uint32_t number = 0;

    for (char *line; (line = textfile_next_line(&rest));) {
        number++;
        if (!read_queue_line(import, line, queues)) {
            error_locate(import->err, "%s:%u", file->path, number);
            return false;
        }
    }
    ARRAY_EACH (queue, *queues) {
        if (queue->priority < 0 || !*queue->scheduler) {
            error_set(import->err, "%s: \"%s\" has no priority or no scheduler", file->path,
                      queue->name);
            error_hint(import->err, "give the whole output of `oarnotify -l`, and nothing else");
            return false;
        }
    }
    import_end_file(import, file->path);
    return true;
}

static int compare_queues(const void *a, const void *b)
{
    const struct queue *first = a;
    const struct queue *second = b;
    int order = COMPARE(second->priority, first->priority);

    return order ? order : strcmp(first->name, second->name);
}

/* Returns the default queue's scheduler. */
static const char *add_queues(struct import *import, queue_list *queues)
{
    struct site *site = import->site;
    const char *scheduler = STOCK_SCHEDULER;

    ARRAY_SORT(*queues, compare_queues);
    ARRAY_EACH (queue, *queues) {
        uint32_t index = site_renew_partition(site, queue->name);
        struct partition *partition = &site->partitions.items[index];

        partition->tier = queue->priority;
        partition->besteffort = strcmp(queue->name, "besteffort") == 0;
        for (uint32_t node = 0; node < site->nodes.count; node++)
            ARRAY_PUSH(partition->nodes, node);
        if (queue == queues->items || strcmp(queue->name, "default") == 0) {
            scheduler = queue->scheduler;
            site_choose_default_partition(site, index);
        }
    }
    ARRAY_EACH (queue, *queues) {
        if (strcmp(queue->scheduler, scheduler) != 0)
            notes_add_as(import->notes, NOTE_NOT_MODELLED,
                         "queue %s is ordered like the default queue, not by %s", queue->name,
                         queue->scheduler);
    }
    return scheduler;
}

static void assume_stock_queues(struct import *import, const char *path, queue_list *queues)
{
    notes_add_as(import->notes, NOTE_GUESSED,
                 "%s: no output of `oarnotify -l`, so OAR's stock queues are assumed", path);
    ARRAY_PUSH(*queues, (struct queue){"admin", 10, STOCK_SCHEDULER});
    ARRAY_PUSH(*queues, (struct queue){"default", 2, STOCK_SCHEDULER});
    ARRAY_PUSH(*queues, (struct queue){"besteffort", 0, STOCK_SCHEDULER});
}

static bool use_scheduler(struct import *import, const char *scheduler,
                          const struct site_file *quotas)
{
    struct settings *settings = &import->site->settings;

    settings->priority.order = strstr(scheduler, "fairsharing") ? ORDER_KARMA : ORDER_FIFO;
    settings->main.kills_delay_starts = settings->priority.order == ORDER_FIFO;
    if (settings->priority.order == ORDER_FIFO)
        settings->backfill.max_user_jobs = COUNT_ALL;
    if (!starts_with_any(scheduler, ANY("oar_sched_gantt_with_timesharing")))
        notes_add_as(import->notes, NOTE_NOT_MODELLED,
                     "the scheduler %s is not modelled: arrival order is assumed", scheduler);
    if (quotas && !strstr(scheduler, "quotas")) {
        notes_add(import->notes, "%s: not read: the scheduler %s has no quotas", quotas->path,
                  scheduler);
        return true;
    }
    return !quotas || oar_read_quotas(import, quotas);
}

static bool read_machines(struct import *import, const struct site_file *file)
{
    struct site *site = import->site;

    if (!import->keeps_machines)
        return oar_read_nodes(import, file);
    import->site = site_create("");

    bool ok = oar_read_nodes(import, file);

    site_compare_machines(site, import->site, file->path, import->notes);
    site_destroy(import->site);
    import->site = site;
    return ok;
}

/* As a policy, oar.conf alone leaves the site's queues, order and quotas as they are. */
static bool read_settings(struct import *import, const struct site_files *files)
{
    struct settings *settings = &import->site->settings;
    struct settings before = *settings;

    if (!files->of[FILE_OAR_CONF]) {
        if (!import->keeps_machines)
            notes_add_as(import->notes, NOTE_GUESSED,
                         "%s: no oar.conf, so OAR's defaults are assumed", files->path);
        return true;
    }
    import_reset_policy(import, SCHEDULER_OAR);
    settings->equalizer = before.equalizer; /* It is no part of OAR. */
    if (!read_conf(import, files->of[FILE_OAR_CONF]))
        return false;
    if (before.priority.order == ORDER_FIFO && !files->of[FILE_OAR_QUEUES]) {
        settings->priority.order = ORDER_FIFO;
        settings->main.kills_delay_starts = before.main.kills_delay_starts;
        settings->backfill.max_user_jobs = COUNT_ALL;
    }
    return true;
}

static void guess_accounting_period(struct import *import, const char *path)
{
    const struct settings *settings = &import->site->settings;
    char period[TIME_TEXT_SIZE];

    if (settings->priority.order == ORDER_KARMA)
        notes_add_as(import->notes, NOTE_GUESSED,
                     "%s: no file says how often cron runs oaraccounting, so karma moves every %s "
                     "unless you set karma.period",
                     path, duration_format(settings->karma.period_s, period));
}

bool oar_site_read(struct import *import, const struct site_files *files)
{
    const struct site_file *listed = files->of[FILE_OAR_QUEUES];
    const struct site_file *quotas = files->of[FILE_OAR_QUOTAS];
    queue_list queues = {0};
    bool ok = (!files->of[FILE_OARNODES] || read_machines(import, files->of[FILE_OARNODES])) &&
              read_settings(import, files) && (!listed || read_queues(import, listed, &queues));

    if (listed || quotas)
        site_remove_limits(import->site);
    if (ok && !listed && !import->keeps_machines)
        assume_stock_queues(import, files->path, &queues);
    if (ok && listed &&
        !site_check_entries(queues.count * import->site->nodes.count, "pairs of a queue and a node",
                            import->err)) {
        error_locate(import->err, "%s", listed->path);
        ok = false;
    }
    if (ok && queues.count)
        ok = use_scheduler(import, add_queues(import, &queues), quotas);
    else if (ok && quotas)
        ok = oar_read_quotas(import, quotas);
    if (ok && !import->keeps_machines)
        guess_accounting_period(import, files->path);
    free(queues.items);
    return ok;
}
