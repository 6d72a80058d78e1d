#include "policies/config/slurm_traps.h"

#include <inttypes.h>

/* Whether every GPU of the partition has a weight. */
static bool bills_gpus(const struct site *site, const struct partition *partition)
{
    const struct tres_weights *weights =
        partition->has_billing ? &partition->billing : &site->settings.billing.weights;
    bool bills = true;

    ARRAY_EACH (node, partition->nodes) {
        ARRAY_EACH (device, site->nodes.items[*node].devices)
            bills &= (weights->typed & bit(device->type) ? weights->by_type[device->type]
                                                         : weights->gpu) > 0;
    }
    return bills;
}

static void note_fair_share(const struct site *site, const char *path, struct notes *notes)
{
    const struct partition *first = NULL;
    size_t unbilled = 0;

    if (site->settings.priority.order != ORDER_MULTIFACTOR)
        return;
    if (site->settings.priority.fairshare_weight == 0)
        notes_add_as(notes, NOTE_TRAP,
                     "%s: the fair-share weight is 0, so shares and past use count for nothing; "
                     "set PriorityWeightFairshare, such as to 10000",
                     path);
    ARRAY_EACH (partition, site->partitions) {
        if (!bills_gpus(site, partition) && unbilled++ == 0)
            first = partition;
    }
    if (first)
        notes_add_as(notes, NOTE_TRAP,
                     "%s: GPUs are not billed in partition %s%s, so fair-share ignores them; give "
                     "it TRESBillingWeights, such as \"CPU=1,GRES/gpu=16\"",
                     path, first->name, unbilled > 1 ? " and others" : "");
}

/* The longest limit that a job of that QOS can have in the partition. */
static int64_t longest_limit_s(const struct site *site, uint32_t partition, uint32_t qos)
{
    int64_t longest_s = site->partitions.items[partition].max_limit_s;

    ARRAY_EACH (limit, site->limits) {
        if (limit->per == PER_JOB && limit->measure == MEASURE_TIME_S && limit->user == ID_NONE &&
            (limit->mode == LIMIT_HOLD || limit->mode == LIMIT_REJECT) &&
            limit->exempt_users.count == 0 &&
            (limit->association == ID_NONE || limit->association == ROOT_ASSOCIATION) &&
            (limit->qos == ID_NONE || limit->qos == qos) &&
            (limit->partition == ID_NONE || limit->partition == partition))
            longest_s = min64(longest_s, limit->max);
    }
    return longest_s;
}

static void note_window(const struct site *site, const char *path, struct notes *notes)
{
    int64_t longest_s = site->settings.backfill.window_s;
    const char *name = NULL;
    char window[TIME_TEXT_SIZE];
    char longest[TIME_TEXT_SIZE];

    for (uint32_t partition = 0; partition < site->partitions.count; partition++) {
        for (uint32_t qos = 0; qos < site->qos.count; qos++) {
            int64_t limit_s = longest_limit_s(site, partition, qos);

            name = limit_s > longest_s ? site->partitions.items[partition].name : name;
            longest_s = max64(longest_s, limit_s);
        }
    }
    if (!name || site->settings.backfill.depth == 0)
        return;

    char *change = longest_s == TIME_NEVER
                       ? xstrdup("give it a MaxTime, and make bf_window as long")
                       : xasprintf("set bf_window=%" PRId64 " in SchedulerParameters",
                                   round_up(longest_s, MINUTE_S) / MINUTE_S);

    notes_add_as(notes, NOTE_TRAP,
                 "%s: bf_window (%s) is shorter than the longest limit (%s, in partition %s), so "
                 "large jobs can starve; %s",
                 path, duration_format(site->settings.backfill.window_s, window),
                 duration_format(longest_s, longest), name, change);
    free(change);
}

/* Whether a cap on all GPUs holds the same jobs to as few, so that naming no type gains nothing. */
static bool is_backed_up(const struct site *site, const struct limit *typed)
{
    ARRAY_EACH (limit, site->limits) {
        if (limit->gpu_type == ID_NONE && limit->per == typed->per &&
            limit->measure == typed->measure && limit->max <= typed->max &&
            limit->qos == typed->qos && limit->association == typed->association &&
            limit->partition == typed->partition && limit->exempt_users.count == 0)
            return true;
    }
    return false;
}

static void note_typed_cap(const struct site *site, const char *path, struct notes *notes)
{
    const struct limit *first = NULL;
    size_t count = 0;

    ARRAY_EACH (limit, site->limits) {
        if (limit->gpu_type != ID_NONE && limit->untyped_evades && !is_backed_up(site, limit) &&
            count++ == 0)
            first = limit;
    }
    if (first)
        notes_add_as(notes, NOTE_TRAP,
                     "%s: an untyped request, such as --gpus=2, evades the cap on gres/gpu:%s%s; "
                     "cap gres/gpu too, as low, or have a job_submit plugin require a type",
                     path, site->gpu_types.items[first->gpu_type].name,
                     count > 1 ? " and other typed caps" : "");
}

static void note_order(const struct site *site, const struct conf *conf, const char *path,
                       struct notes *notes)
{
    bool is_fifo = site->settings.priority.order == ORDER_FIFO;
    bool has_weight = site->settings.priority.fairshare_weight > 0;

    if (is_fifo && has_weight)
        notes_add_as(notes, NOTE_TRAP,
                     "%s: priority/basic ignores the fair-share weight; set "
                     "PriorityType=priority/multifactor",
                     path);
    else if (is_fifo && !conf_find(conf, "PriorityType"))
        notes_add_as(notes, NOTE_TRAP,
                     "%s: the fair-share weight is 0, so jobs go by arrival; set "
                     "PriorityType=priority/multifactor and PriorityWeightFairshare, or "
                     "priority/basic if that is meant",
                     path);
}

void slurm_note_traps(const struct site *site, const struct conf *conf, const char *path,
                      struct notes *notes)
{
    note_order(site, conf, path, notes);
    note_fair_share(site, path, notes);
    note_window(site, path, notes);
    note_typed_cap(site, path, notes);
    if (site->settings.placement.all_memory_by_default)
        notes_add_as(notes, NOTE_TRAP,
                     "%s: a job that asks for no memory takes all of its nodes', and so keeps "
                     "others off them; set DefMemPerCPU",
                     path);
    if (site_totals(site).gpus > 0 &&
        !conf_lists(conf_find(conf, "AccountingStorageTRES"), "gres/gpu"))
        notes_add_as(notes, NOTE_TRAP,
                     "%s: GPUs are not accounted, so histories, limits and billing cannot count "
                     "them; add gres/gpu to AccountingStorageTRES",
                     path);
}
