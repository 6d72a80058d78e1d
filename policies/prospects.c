#include "policies/prospects.h"

#include "policies/options.h"

/* On a single node, as in an SWF log, the free CPUs say nearly all. Leaving the GPUs to the sieve
 * and the placement can only give a false yes.
 */
bool prospects_may_fit_free(struct sched *sched, const struct request *request)
{
    if (sched->cluster.size.nodes > 1 || request->least.mem_mib > 0)
        return request_fits_free(sched, request);

    struct room room = plan_free_now(&sched->fitter.plan, 0);

    return !sched->site->settings.placement.schedule_cpus ||
           request->least.cpus <= max64(room.cpus, 0);
}

static bool may_fit_plan(const struct walker *walker, struct job_class *class)
{
    const struct job *job = class->jobs.first;
    struct sched *sched = walker->sched;
    struct options *options = &sched->spare_options;
    bool is_bare = plan_is_bare(&sched->fitter.plan);
    /* A total that is full now bars a start now, whatever is planned for it. */
    struct limit_case present = {.now = sched->now,
                                 .as_besteffort = walker->circumstances.as_besteffort};

    if (is_bare && !options_may_be_limited(sched, job, present.as_besteffort))
        return true;
    options_find(sched, job, &present, options);
    /* Tighter limits can undo a narrowing, so it proves nothing. */
    if (options->is_narrowed)
        return true;
    /* Limits bar it until a total falls, unless an exempt range begins. */
    if (options->queries.count == 0 && !present.as_besteffort && sched->boundaries.count == 1)
        class->barred_in = sched->limits.relief_epoch;
    ARRAY_EACH (query, options->queries) {
        if (is_bare || fit_exists(&sched->fitter, query, FIT_PLAN))
            return true;
    }
    return false;
}

bool prospects_may_start(const struct walker *walker, struct job_class *class)
{
    if (class->cannot_start_in == walker->number ||
        (class->barred_in == walker->sched->limits.relief_epoch &&
         !walker->circumstances.as_besteffort))
        return false;
    if (prospects_may_fit_free(walker->sched, class->request) && may_fit_plan(walker, class))
        return true;
    class->cannot_start_in = walker->number;
    return false;
}

bool prospects_may_act(const struct walker *walker, struct job_class *class)
{
    return class->cannot_act_in != walker->number &&
           (walker_may_preempt(walker, class->jobs.first) || prospects_may_start(walker, class));
}

/* The most that a job can get now, in all of the cluster. */
static int16_t free_width(const struct sched *sched)
{
    const struct cluster *cluster = &sched->cluster;
    bool hides = sched->fitter.plan.hides_besteffort;

    if (sched->queue.counts_gpus)
        return lane_width(cluster_free_gpus(cluster, hides));
    if (!sched->site->settings.placement.schedule_cpus || cluster->was_overbooked)
        return LANE_SIZE_MAX;
    return lane_width(cluster->size.cpus - cluster->taken.cpus +
                      (hides ? cluster->besteffort.cpus : 0));
}

/* A job that lasts into the first step with less room must fit that step too. Only on a single node
 * does one timeline tell where that is.
 */
static void sift_by_length(struct sched *sched, struct sieve *sieve)
{
    struct plan *plan = &sched->fitter.plan;
    const timeline *steps = plan_timeline(plan, 0);

    ARRAY_EACH (step, *steps) {
        int16_t width =
            lane_width(sched->queue.counts_gpus ? bit_count(step->room.gpus) : step->room.cpus);

        if (width < sieve->brief_width) {
            sieve->lasting_width = width;
            sieve->brief_length = lane_length(step->at - plan->now - plan->padding_s);
            return;
        }
    }
}

void prospects_make_sieve(struct walker *walker)
{
    struct sched *sched = walker->sched;
    struct sieve *sieve = &walker->sieve;

    walker->has_sieve = true;
    *sieve = SIEVE_OPEN;
    if (walker->may_preempt)
        return;
    sieve->lasting_width = sieve->brief_width = free_width(sched);
    if (sched->cluster.size.nodes == 1 && sched->fitter.plan.claimed.count > 0 &&
        !walker->circumstances.as_besteffort && sieve->brief_width < LANE_SIZE_MAX)
        sift_by_length(sched, sieve);
}

bool prospects_remain(struct walker *walker)
{
    struct sieve sieve = prospects_sieve(walker);

    for (enum lane_kind i = 0; i < LANE_COUNT; i++) {
        const struct lane *lane = &walker->sched->queue.lanes[i];
        size_t *hope = &walker->first_hope[i];

        for (; walker_takes(walker, i); ++*hope) {
            *hope = lane_find(lane, *hope, sieve);
            if (*hope == lane->classes.count)
                break;
            if (prospects_may_act(walker, lane->classes.items[*hope]))
                return true;
        }
    }
    return false;
}

bool prospects_look_far(const struct sched *sched, const struct job *job)
{
    const struct request *request = job->spec.request;

    return request->alternative_count != 1 ||
           planned_length(job_limit_s(job, request->alternatives)) <
               sched->site->settings.besteffort.plan_s ||
           limits_may_narrow_besteffort(&sched->limits, job);
}
