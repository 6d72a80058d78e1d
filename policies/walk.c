/* The walk decides as if it tried every job in turn against a complete plan. It saves work in four
 * ways, none of which changes a decision:
 *
 * - Reservations are made only for the sake of a job that could otherwise act (reservations.h).
 * - When no class can act any more (prospects.h), the walk is over.
 * - Once no reservations are left, a job that fails speaks for the rest of its class, and a class
 *   that is larger than all that is free is passed over.
 * - Besteffort jobs that are all planned for the same short time get no reservations if none could
 *   begin within that time, for then none is in another's way. Where a cap on each user's jobs is
 *   then all that the others count for, shortlist.h does the counting.
 */
#include "policies/hopefuls.h"
#include "policies/lifecycle.h"
#include "policies/options.h"
#include "policies/prospects.h"
#include "policies/reservations.h"

enum verdict {
    GO_ON,
    DROP_CLASS,
    END_WALK,
};

/* Whether a moldable job does better to wait for another alternative than to start as `now`. */
static bool prefers_waiting(const struct walker *walker, const struct job *job,
                            const struct options *options, const struct query *now)
{
    struct sched *sched = walker->sched;
    sched_time start = sched->now;

    if (options->queries.count == 1 || !reservations_admit(walker, job))
        return false;
    reservations_find(walker, job, options, sched->now, &start);
    fit_place(&sched->fitter, now, FIT_PLAN, sched->now);
    return start > sched->now;
}

/* The job fits the plan now. Its claim will evict any besteffort jobs that are in the way. */
static enum verdict start_or_claim(struct walker *walker, struct job *job,
                                   const struct query *query)
{
    struct sched *sched = walker->sched;
    struct allocation allocation = fit_allocation(&sched->fitter);

    if (walker->walk->seeks_start) {
        walker->walk->found = job;
        return END_WALK;
    }
    if (walker->walk->starts &&
        (!sched->fitter.plan.hides_besteffort || cluster_is_free(&sched->cluster, allocation))) {
        job_start(sched, job,
                  &(struct grant){.alternative = query->index,
                                  .allocation = allocation,
                                  .start = sched->now,
                                  .limit_s = query->limit_s,
                                  .besteffort = walker->circumstances.as_besteffort,
                                  .demoted_by = walker->demoted_by});
        plan_started(&sched->fitter.plan, job);
        walker->started++;
        walker->options_of = walker->deferred_options_of = NULL;
        walker->has_sieve = false;
        return GO_ON;
    }
    option_claim(sched, job, &sched->options, query,
                 (struct time_range){sched->now, sched->now + query->length_s}, false);
    walker_note_start(walker, job, sched->now);
    return GO_ON;
}

/* Closes the job's partition, or only the nodes that it names if they are all that it needs. */
static bool close_nodes(struct sched *sched, const struct request *request)
{
    const struct alternative *first = &request->alternatives[0];
    struct plan *plan = &sched->fitter.plan;

    if (first->required_count >= first->shape.max_nodes) {
        for (uint32_t i = 0; i < first->candidate_count; i++)
            plan_close(plan, first->candidates[i].node);
    } else {
        ARRAY_EACH (node, sched->site->partitions.items[request->partition].nodes)
            plan_close(plan, *node);
    }
    return plan->closed_count == sched->site->nodes.count;
}

/* Whether an alternative that limits leave to the job being tried fits what is up. */
static bool fits_service(struct sched *sched, const struct job *job)
{
    if (sched->options.limit == ID_NONE)
        return request_fits_service(sched, job->spec.request);
    ARRAY_EACH (query, sched->options.queries) {
        if (fit_exists(&sched->fitter, query, FIT_SERVICE))
            return true;
    }
    return false;
}

static enum verdict leave_waiting(struct walker *walker, struct job *job)
{
    struct sched *sched = walker->sched;
    bool blocks = walker->walk->depth == 0;
    enum verdict passed_over = walker->is_capped || sched->options.is_narrowed ? GO_ON : DROP_CLASS;

    /* One that needs nodes that are down would keep the others waiting for nothing. */
    if ((!blocks && (walker->skips_reservations || !reservations_admit(walker, job))) ||
        !fits_service(sched, job))
        return passed_over;
    if (blocks)
        return sched->site->settings.main.block == BLOCK_ALL ||
                       close_nodes(sched, job->spec.request)
                   ? END_WALK
                   : passed_over;
    reservations_defer(walker, job, &sched->options);
    return GO_ON;
}

/* Makes as many of the deferred reservations as it takes to tell whether they leave the job room.
 */
static bool may_start(struct walker *walker, const struct job *job)
{
    while (walker->deferred_count > 0) {
        if (!prospects_may_start(walker, job->class))
            return false;
        if (!reservations_make_some(walker, &walker->sched->options))
            break;
    }
    /* Placing tells the rest, and only a planned quota makes that dearer than asking. */
    if (walker->circumstances.plans_totals)
        return prospects_may_start(walker, job->class);
    return job->class->cannot_start_in != walker->number &&
           prospects_may_fit_free(walker->sched, job->spec.request);
}

static enum verdict act(struct walker *walker, struct job *job)
{
    struct sched *sched = walker->sched;
    const struct options *options = &sched->options;
    const struct query *query =
        may_start(walker, job) ? options_place_now(sched, job, options) : NULL;

    if (query)
        return prefers_waiting(walker, job, options, query) ? leave_waiting(walker, job)
                                                            : start_or_claim(walker, job, query);
    if (!options->is_narrowed)
        job->class->cannot_start_in = walker->number;
    if (walker_may_preempt(walker, job)) {
        reservations_make_all(walker);
        if (preempt_for(sched, job, options, walker->walk->stops)) {
            walker_note_start(walker, job, sched->now);
            return GO_ON;
        }
    }
    if (!options->is_narrowed)
        job->class->cannot_act_in = walker->number;
    return leave_waiting(walker, job);
}

/* A class's options stay the same until a start changes what limits count. */
static bool find_options(struct walker *walker, const struct job *job)
{
    struct sched *sched = walker->sched;

    if (walker->options_of != job->class)
        options_find(sched, job, &walker->circumstances, &sched->options);
    walker->options_of = job->class;
    return sched->options.queries.count > 0;
}

static enum verdict try_job(struct walker *walker, struct job *job)
{
    struct sched *sched = walker->sched;
    const struct settings *settings = &sched->site->settings;

    if (walker->is_capped &&
        sched->user_counts.items[job->user] >= settings->backfill.max_user_jobs) {
        job->class->cannot_act_in = walker->number;
        return DROP_CLASS;
    }
    if (walker->circumstances.as_besteffort && !job->spec.besteffort) {
        walker->demoted_by = options_demoted_by(sched, job, &sched->spare_options);
        if (walker->demoted_by == ID_NONE)
            return GO_ON;
    }
    if (!find_options(walker, job))
        return sched->options.is_narrowed ? GO_ON : DROP_CLASS;
    if (walker->is_capped) {
        sched->user_counts.items[job->user]++;
        if (sched->partition_counts.items[job->spec.request->partition]++ >=
            settings->backfill.max_partition_jobs)
            return GO_ON;
        if (walker->tried++ >= settings->backfill.max_jobs ||
            walker->started >= settings->backfill.max_starts)
            return END_WALK;
    }
    return job->class->cannot_act_in == walker->number ? leave_waiting(walker, job)
                                                       : act(walker, job);
}

static struct walker walker_of(struct sched *sched, struct walk *walk, bool as_besteffort)
{
    const struct settings *settings = &sched->site->settings;

    sched->deferred.count = 0;
    return (struct walker){
        .sched = sched,
        .walk = walk,
        .number = ++sched->walk_count,
        .circumstances = {.now = sched->now,
                          .as_besteffort = as_besteffort,
                          .plans_totals = settings->backfill.plans_limits && walk->depth > 0},
        .may_preempt = as_besteffort ? sched->equalized != JOB_NONE
                                     : walk->contends || settings->preempt.by != PREEMPT_BY_NONE ||
                                           (sched->cluster.besteffort_jobs > 0 &&
                                            !sched->fitter.plan.hides_besteffort),
        .is_capped = walk->depth > 0 && !walk->is_unbounded &&
                     backfill_cap(settings) < (int64_t)sched->queue.job_count,
        .reservations_left = walk->depth,
        .horizon = walk->is_unbounded ? TIME_NEVER : sched->now + settings->backfill.window_s,
    };
}

/* Whether the caller could see the reservations that are still to be made. */
static bool owes_plan(const struct walker *walker)
{
    int64_t length_s = walker->walk->keeps_plan_s;

    return length_s > 0 && reservations_may_begin_within(walker, length_s);
}

/* How far ahead the besteffort walk looks, if no reservation begins within that time. */
static int64_t besteffort_reach_s(const struct sched *sched)
{
    return sched->queue.far_looking_count > 0 || sched->limits.any_demotes ||
                   sched->site->settings.backfill.resolution_s > 1
               ? TIME_NEVER
               : besteffort_planned_s(sched->site);
}

static void begin(struct walker *walker)
{
    struct sched *sched = walker->sched;

    queue_begin_walk(&sched->queue, sched->now);
    memset(walker->first_hope, 0, sizeof walker->first_hope);
    if (walker->is_capped) {
        sched->user_counts.count = 0;
        ARRAY_EXTEND(sched->user_counts, intern_count(&sched->site->users));
        sched->partition_counts.count = 0;
        ARRAY_EXTEND(sched->partition_counts, sched->site->partitions.count);
    }
}

static bool has_full_forecast(const struct walker *walker)
{
    const struct walk *walk = walker->walk;

    return walk->forecast &&
           (int64_t)(walk->forecast->count + walker->deferred_count) >= walk->depth;
}

/* Whether a job that cannot act is of no consequence to later ones. */
static bool only_acts_count(const struct walker *walker)
{
    return walker->walk->depth > 0 && !walker->is_capped &&
           (walker->reservations_left == 0 || walker->skips_reservations);
}

static bool is_over(struct walker *walker)
{
    return !prospects_remain(walker) && !owes_plan(walker);
}

static void walk_queue(struct walker *walker)
{
    struct sched *sched = walker->sched;
    const struct walk *walk = walker->walk;

    if (is_over(walker))
        return;
    begin(walker);

    struct queue_filter filter = {
        .takes = {walker_takes(walker, LANE_REGULAR), walker_takes(walker, LANE_BESTEFFORT)},
        .sieve = only_acts_count(walker) ? prospects_sieve(walker) : SIEVE_OPEN,
    };

    for (struct job *job; (job = queue_next(&sched->queue, &filter));) {
        struct job *follower = job->next;
        bool was_hopeless = job->class->cannot_act_in == walker->number;
        enum verdict verdict = try_job(walker, job);

        if (verdict == END_WALK || sched->queue.job_count == 0 || job == walk->target ||
            has_full_forecast(walker))
            break;
        if (only_acts_count(walker))
            filter.sieve = prospects_sieve(walker);
        else if (!was_hopeless && walk->keeps_plan_s != TIME_NEVER && is_over(walker))
            return;
        if (verdict != DROP_CLASS)
            queue_follow(&sched->queue, follower);
    }
    if (walker->deferred_count > 0 && owes_plan(walker))
        reservations_make_all(walker);
}

/* Only a job that no limit can bar is sure to count towards its user's cap. */
static bool can_use_shortlists(const struct walker *walker)
{
    const struct sched *sched = walker->sched;
    const struct settings *settings = &sched->site->settings;

    return walker->skips_reservations && walker->is_capped && sched->queue.limited_count == 0 &&
           min64(min64(settings->backfill.max_jobs, settings->backfill.max_partition_jobs),
                 settings->backfill.max_starts) >= (int64_t)sched->queue.besteffort_count;
}

static void walk_shortlists(struct walker *walker)
{
    if (!hopefuls_list(walker))
        return;
    walker->is_capped = false;
    for (struct job *job; (job = hopefuls_take(walker));) {
        struct job *follower = job->next;
        enum verdict verdict = try_job(walker, job);

        if (verdict == END_WALK)
            return;
        if (verdict != DROP_CLASS && follower)
            hopefuls_follow(walker, follower);
    }
}

int64_t walk_besteffort_reach_s(struct sched *sched)
{
    if (sched->queue.besteffort_count == 0 && !sched->limits.any_demotes)
        return 0;
    plan_begin(&sched->fitter.plan, sched->now, false);

    struct walker walker = walker_of(sched, &(struct walk){0}, true);
    int64_t reach_s = besteffort_reach_s(sched);

    /* Only a plan that would cost anything is worth the search for a job that needs it. The regular
     * walk can only take away from what that finds.
     */
    return !reservations_may_begin_within(&walker, reach_s) || prospects_remain(&walker) ? reach_s
                                                                                         : 0;
}

void walk_regular(struct sched *sched, struct walk *walk)
{
    plan_begin(&sched->fitter.plan, sched->now,
               sched->site->settings.besteffort.rule == BESTEFFORT_PLANNED);
    sched->quota_claims.count = 0;

    struct walker walker = walker_of(sched, walk, false);

    walk_queue(&walker);
}

void walk_besteffort(struct sched *sched, struct walk *walk)
{
    plan_reveal(&sched->fitter.plan);

    struct walker walker = walker_of(sched, walk, true);

    walker.skips_reservations = walk->keeps_plan_s == 0 &&
                                !reservations_may_begin_within(&walker, besteffort_reach_s(sched));
    if (can_use_shortlists(&walker))
        walk_shortlists(&walker);
    else
        walk_queue(&walker);
}
