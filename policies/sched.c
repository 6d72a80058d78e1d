/* The core's life, and what happens at one decision. */
#include "policies/bookings.h"
#include "policies/gates.h"
#include "policies/lifecycle.h"
#include "policies/passes.h"

struct sched *sched_create(const struct site *site, sched_time origin)
{
    struct sched *sched = xcalloc(1, sizeof *sched);

    INVARIANT(site->partitions.count > 0 && site->qos.count > 0);
    sched->origin = sched->now = origin;
    sched->queue.shuffle = mix64((uint64_t)origin);
    sched->retry_at = sched->next_reservation_end = sched->last_preemptible_start = TIME_NEVER;
    sched->promoted = sched->equalized = JOB_NONE;
    cluster_init(&sched->cluster, site);
    sched->queue.counts_gpus = sched->cluster.size.gpus > 0;
    fitter_init(&sched->fitter, &sched->cluster);
    sched_configure(sched, site);
    return sched;
}

void sched_destroy(struct sched *sched)
{
    if (!sched)
        return;
    ARRAY_EACH (job, sched->jobs)
        job_free(*job);
    while (sched->spare_jobs) {
        struct job *job = sched->spare_jobs;

        sched->spare_jobs = job->next;
        job_free(job);
    }
    ARRAY_EACH (array, sched->arrays)
        free(array->waiting.items);
    if (sched->queue.order->destroy)
        sched->queue.order->destroy(sched->queue.order_state);
    queue_clear(&sched->queue);
    limits_clear(&sched->limits);
    fitter_clear(&sched->fitter);
    cluster_clear(&sched->cluster);
    intern_clear(&sched->array_ids);

    void *arrays[] = {
        sched->timers.items,
        sched->jobs.items,
        sched->fates.items,
        sched->memos.items,
        sched->arrays.items,
        sched->qos_levels.items,
        sched->boundaries.items,
        sched->bookings_due.items,
        sched->outbox.items,
        sched->sent.items,
        sched->deferred.items,
        sched->hopefuls.items,
        sched->victims.items,
        sched->user_counts.items,
        sched->partition_counts.items,
        sched->quota_claims.items,
        sched->quota_uses.items,
        sched->footprints.items,
        sched->equalizer.victims.items,
        sched->equalizer.waiters.items,
        sched->equalizer.firsts.items,
        sched->equalizer.seen.items,
    };

    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(sched);
}

/* Returns whether the job was stopped. */
static bool ring_timer(struct sched *sched, struct job *job)
{
    switch (job->phase) {
    case PHASE_RUNNING:
        job_stop(sched, job, REASON_WALLTIME, ID_NONE);
        return true;
    case PHASE_QUEUED: /* Its boost has expired. */
        gates_refile(sched, job);
        sched_ask_pass(sched);
        break;
    case PHASE_BOOKED:
        if (!id_list_has(&sched->bookings_due, job->id))
            ARRAY_PUSH(sched->bookings_due, job->id);
        break;
    default:
        if (job->dependency_failed)
            job_reject(sched, job, REASON_DEPENDENCY_FAILED);
        else
            gates_review(sched, job);
    }
    return false;
}

static void cross_boundaries(struct sched *sched)
{
    job_pointers queued = gates_unfile_all(sched);

    while (sched->boundaries.items[sched->next_boundary] <= sched->now)
        sched->next_boundary++;
    ARRAY_EACH (job, queued)
        gates_file(sched, *job);
    free(queued.items);
    sched_ask_pass(sched);
}

void sched_update_order(struct sched *sched)
{
    if (sched->queue.order->advance)
        sched->queue.order->advance(sched->queue.order_state, sched->now);
    if (sched->boundaries.items[sched->next_boundary] <= sched->now)
        cross_boundaries(sched);
}

static void decide(struct sched *sched)
{
    bool has_stopped = false;

    for (struct job *job; (job = timers_take_due(&sched->timers, sched->now));)
        has_stopped |= ring_timer(sched, job);
    /* The passes wait for one more call, so that a job cut at its limit can be released first, like
     * any other that ends at this instant.
     */
    sched->owes_decision = has_stopped;
    if (has_stopped)
        return;

    sched_update_order(sched);
    if (sched->retry_at <= sched->now) {
        sched->retry_at = TIME_NEVER;
        sched_ask_pass(sched);
    }
    sched_plan_retry(sched);
    if (sched->bookings_due.count > 0 || sched->next_reservation_end <= sched->now)
        bookings_decide(sched);
    passes_run(sched);
}

void sched_decide(struct sched *sched, sched_time now, struct decisions *out)
{
    INVARIANT(now >= sched->now && now < TIME_NEVER);
    sched->now = now;
    decide(sched);

    /* Events that the driver applies while it reads these decisions fill the other list. */
    decision_list made = sched->outbox;

    sched->outbox = sched->sent;
    sched->outbox.count = 0;
    sched->sent = made;
    *out = (struct decisions){made.items, made.count};
}

sched_time sched_next_wakeup(const struct sched *sched)
{
    if (sched->owes_decision || sched->outbox.count > 0)
        return sched->now;

    sched_time next = min64(timers_next(&sched->timers), passes_next_due(sched));

    next = min64(next, min64(sched->retry_at, sched->next_reservation_end));
    return max64(min64(next, sched->boundaries.items[sched->next_boundary]), sched->now);
}
