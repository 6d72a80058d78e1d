/* Taking over a site: everything that the core derives from it is made here. */
#include "policies/gates.h"
#include "policies/passes.h"
#include "policies/pool.h"

static void find_qos_levels(struct sched *sched)
{
    const struct site *site = sched->site;
    uint32_t count = (uint32_t)site->qos.count;
    bool has_risen = site->settings.preempt.by == PREEMPT_BY_QOS;

    sched->qos_levels.count = 0;
    ARRAY_EXTEND(sched->qos_levels, count);

    uint32_t *levels = sched->qos_levels.items;

    /* No chain is as long as `count`, so only a cycle takes its members up there. */
    while (has_risen) {
        has_risen = false;
        for (uint32_t qos = 0; qos < count; qos++) {
            ARRAY_EACH (victim, site->qos.items[qos].preempts) {
                if (*victim != qos && levels[qos] <= levels[*victim] && levels[qos] < count) {
                    levels[qos]++;
                    has_risen = true;
                }
            }
        }
    }
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const sched_time *)a, *(const sched_time *)b);
}

static void add_boundaries(struct sched *sched, struct time_range range)
{
    ARRAY_PUSH(sched->boundaries, range.from);
    ARRAY_PUSH(sched->boundaries, range.until);
}

static void find_boundaries(struct sched *sched)
{
    sched->boundaries.count = 0;
    ARRAY_EACH (boost, sched->site->boosts)
        add_boundaries(sched, boost->during);
    ARRAY_EACH (limit, sched->site->limits) {
        ARRAY_EACH (range, limit->exempt_times)
            add_boundaries(sched, *range);
    }
    ARRAY_PUSH(sched->boundaries, TIME_NEVER);
    ARRAY_SORT(sched->boundaries, compare_times);
    sched->next_boundary = 0;
    while (sched->boundaries.items[sched->next_boundary] <= sched->now)
        sched->next_boundary++;
}

static bool is_charged(const struct job *job)
{
    return job->phase == PHASE_RUNNING || job->phase == PHASE_STOPPING;
}

/* What users have used is kept for as long as the kind of order stays the same. */
static void change_order(struct sched *sched)
{
    struct queue *queue = &sched->queue;
    const struct order_stage *old = queue->order;
    const struct order_stage *order = order_stage_of(sched->site->settings.priority.order);

    for (struct job *job = sched->cluster.running.first; job; job = job->next) {
        if (is_charged(job) && old->paused)
            old->paused(queue->order_state, job, sched->now);
    }
    if (order != old) {
        if (old && old->destroy)
            old->destroy(queue->order_state);
        queue->order = order;
        queue->order_state =
            order->create ? order->create(sched->site, sched->origin, sched->now) : NULL;
    } else if (order->configure) {
        order->configure(queue->order_state, sched->site, sched->now);
    }
    queue->splits_classes = order->splits_classes && order->splits_classes(sched->site);
    for (struct job *job = sched->cluster.running.first; job; job = job->next) {
        if (is_charged(job) && order->started)
            order->started(queue->order_state, job, sched->now);
    }
}

static void recount_limits(struct sched *sched)
{
    limits_clear(&sched->limits);
    limits_init(&sched->limits, sched->site);
    ARRAY_EACH (job, sched->jobs) {
        if (*job)
            limits_count_submitted(&sched->limits, *job, 1);
    }
    for (const struct job *job = sched->cluster.running.first; job; job = job->next)
        limits_count_running(&sched->limits, job, 1);
}

void sched_configure(struct sched *sched, const struct site *site)
{
    job_pointers queued = gates_unfile_all(sched);

    sched->site = site;
    cluster_configure(&sched->cluster, site);
    ARRAY_EACH (memo, sched->memos)
        *memo = (struct request_memo){0};
    sched->footprints.count = 0;
    sched->lowest_tier = INT64_MAX;
    ARRAY_EACH (partition, site->partitions)
        sched->lowest_tier = min64(sched->lowest_tier, partition->tier);
    sched->dispatch_allowance_s = dispatch_allowance_s(&site->settings);
    sched->is_pool = pool_suits_site(site);
    find_qos_levels(sched);
    find_boundaries(sched);
    change_order(sched);
    recount_limits(sched);
    passes_configure(sched);
    ARRAY_EACH (job, queued)
        gates_file(sched, *job);
    free(queued.items);
}
