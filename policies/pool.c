#include "policies/pool.h"

#include "policies/lifecycle.h"

bool pool_suits_site(const struct site *site)
{
    const struct settings *settings = &site->settings;

    return site->nodes.count == 1 && site->nodes.items[0].devices.count == 0 &&
           site->limits.count == 0 && settings->placement.schedule_cpus &&
           settings->preempt.by == PREEMPT_BY_NONE && backfill_cap(settings) == COUNT_ALL &&
           settings->backfill.window_s == TIME_NEVER && settings->backfill.resolution_s == 1 &&
           !settings->backfill.min_age_s && !settings->backfill.batch_s &&
           !settings->backfill.whole_nodes && !settings->backfill.security_time_s;
}

struct reservation {
    int64_t in_s;
    int64_t spare_cpus;
};

static int64_t free_cpus(const struct sched *sched)
{
    return sched->cluster.free[false][0].cpus;
}

static int64_t cpus_of(const struct job *job)
{
    return job->spec.request->least.cpus;
}

static int64_t limit_of(const struct job *job)
{
    return job_limit_s(job, job->spec.request->alternatives);
}

/* A running job that is overdue is taken to leave in a second. */
static struct reservation reserve(const struct sched *sched, const struct job *job)
{
    const struct cluster_node *node = sched->cluster.nodes;
    struct reservation reservation = {1, free_cpus(sched) - cpus_of(job)};

    for (size_t i = node->holds.count; i-- > 0;) {
        const struct hold *hold = &node->holds.items[i];

        if (reservation.spare_cpus >= 0 && hold->end - sched->now > reservation.in_s)
            break;
        reservation.in_s = max64(reservation.in_s, hold->end - sched->now);
        reservation.spare_cpus += hold->room.cpus;
    }
    INVARIANT(reservation.spare_cpus >= 0);
    return reservation;
}

static void start(struct sched *sched, struct job *job)
{
    struct job *follower = job->next;
    struct slice slice = {.cpus = (int32_t)cpus_of(job)};

    job_start(
        sched, job,
        &(struct grant){.allocation = {&slice, 1}, .start = sched->now, .limit_s = limit_of(job)});
    queue_follow(&sched->queue, follower);
}

static struct sieve sieve_of(const struct sched *sched, struct reservation reservation)
{
    return (struct sieve){lane_width(min64(free_cpus(sched), reservation.spare_cpus)),
                          lane_width(free_cpus(sched)), lane_length(reservation.in_s)};
}

/* A job that cannot start speaks for the rest of its class, which is therefore not followed. */
static void backfill(struct sched *sched, struct reservation reservation)
{
    struct queue_filter filter = {{[LANE_REGULAR] = true}, sieve_of(sched, reservation)};

    for (struct job *job; (job = queue_next(&sched->queue, &filter));) {
        int64_t lasting_cpus = planned_length(limit_of(job)) > reservation.in_s ? cpus_of(job) : 0;

        if (cpus_of(job) > free_cpus(sched) || lasting_cpus > reservation.spare_cpus)
            continue;
        start(sched, job);
        reservation.spare_cpus -= lasting_cpus;
        filter.sieve = sieve_of(sched, reservation);
    }
}

void pool_walk(struct sched *sched)
{
    static const struct queue_filter all = {{[LANE_REGULAR] = true},
                                            {LANE_SIZE_MAX, LANE_SIZE_MAX, LANE_SIZE_MAX}};
    struct queue *queue = &sched->queue;
    const struct lane *lane = &queue->lanes[LANE_REGULAR];
    int16_t width = lane_width(free_cpus(sched));
    struct job *job;

    if (free_cpus(sched) <= 0 ||
        lane_find(lane, 0, (struct sieve){width, width, 0}) == lane->classes.count)
        return;
    queue_begin_walk(queue, sched->now);
    while ((job = queue_next(queue, &all)) && cpus_of(job) <= free_cpus(sched))
        start(sched, job);
    if (job && free_cpus(sched) > 0)
        backfill(sched, reserve(sched, job));
}
