/* Regular jobs were planned as if besteffort jobs did not exist. Those on a claimed GPU must go. Of
 * the rest, as many stay as fit beside the node's peak of CPUs and memory, the oldest first.
 */
#include "policies/lifecycle.h"
#include "policies/victims.h"

/* What claims, and the regular jobs that are not on their way out, need of the node at one time. */
static struct room load_at(const struct plan *plan, uint32_t node, sched_time at)
{
    struct room load = {0};

    ARRAY_EACH (claim, plan->nodes[node].claims) {
        if (claim->during.from <= at && at < claim->during.until)
            load = room_plus(load,
                             claim->is_whole_node ? plan->cluster->nodes[node].size : claim->room);
    }
    ARRAY_EACH (hold, plan->cluster->nodes[node].holds) {
        if (!hold->job->runs_besteffort && hold->job->phase == PHASE_RUNNING &&
            plan_hold_end(plan, hold) > at)
            load = room_plus(load, hold->room);
    }
    return load;
}

/* Returns false if no claim is near. The load only rises where a claim begins. */
static bool find_peak(const struct plan *plan, uint32_t node, int64_t horizon_s, struct room *peak)
{
    bool is_claimed = false;

    *peak = (struct room){0};
    ARRAY_EACH (claim, plan->nodes[node].claims) {
        sched_time from = max64(claim->during.from, plan->now);

        if (from > plan->now + horizon_s || from >= claim->during.until)
            continue;

        struct room load = load_at(plan, node, from);

        *peak = (struct room){max64(peak->cpus, load.cpus), max64(peak->mem_mib, load.mem_mib),
                              peak->gpus | load.gpus};
        is_claimed = true;
    }
    return is_claimed;
}

/* Returns whether any of the node's besteffort jobs that run, or else of those on their way out,
 * finds no room in what is `left`.
 */
static bool evict_from(struct sched *sched, uint32_t node, bool are_running, struct room *left)
{
    bool any_in_the_way = false;

    for (struct job *job = sched->cluster.running.first; job; job = job->next) {
        if (!job->runs_besteffort || (job->phase == PHASE_RUNNING) != are_running)
            continue;
        ARRAY_EACH (slice, job->slices) {
            if (slice->node != node)
                continue;
            if (cluster_has_room(&sched->cluster, node, *left, slice_room(slice))) {
                *left = room_minus(*left, slice_room(slice));
                continue;
            }
            any_in_the_way = true;
            if (is_stoppable(sched, job))
                job_stop(sched, job, REASON_PREEMPTED, ID_NONE);
        }
    }
    return any_in_the_way;
}

bool evict_claimed(struct sched *sched, int64_t horizon_s)
{
    bool any_in_the_way = false;
    struct room peak;

    if (sched->fitter.plan.claimed.count == 0)
        return false;
    for (uint32_t node = 0; node < sched->site->nodes.count; node++) {
        if (sched->cluster.nodes[node].besteffort_jobs == 0 ||
            !find_peak(&sched->fitter.plan, node, horizon_s, &peak))
            continue;

        struct room left = room_minus(sched->cluster.nodes[node].size, peak);

        any_in_the_way |=
            evict_from(sched, node, true, &left) || evict_from(sched, node, false, &left);
    }
    return any_in_the_way;
}
