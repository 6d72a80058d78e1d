#include "policies/reservations.h"

#include "policies/options.h"

/* Out of order, the search is quadratic in the deferred jobs, and recurses as deep as they are
 * many. */
#define OUT_OF_ORDER_MAX 256

const struct query *reservations_find(const struct walker *walker, const struct job *job,
                                      const struct options *options, sched_time from,
                                      sched_time *start)
{
    const struct query *best = NULL;
    sched_time finish = TIME_NEVER;

    ARRAY_EACH (query, options->queries) {
        int64_t length_s = planned_length(query->limit_s);
        sched_time at = option_earliest(walker->sched, job, options, query, from,
                                        min64(walker->horizon, finish - length_s - 1));

        if (at != TIME_NEVER) {
            best = query;
            *start = at;
            finish = at + length_s;
        }
    }
    return best;
}

static sched_time round_to_resolution(const struct sched *sched, sched_time at)
{
    int64_t resolution_s = sched->site->settings.backfill.resolution_s;

    return resolution_s > 1 ? round_down(at, resolution_s) : at;
}

static const struct options *options_of(struct walker *walker, const struct job *job)
{
    struct options *options = &walker->sched->deferred_options;

    if (walker->deferred_options_of != job->class)
        options_find(walker->sched, job, &walker->circumstances, options);
    walker->deferred_options_of = job->class;
    return options;
}

/* A job with one way to run starts no sooner than was found for it, or for one before it in its
 * class, since the plan only fills up. The bound never stems from a later job of the class: while
 * one stays deferred, that same bound keeps those after it from being asked.
 */
static sched_time class_bound(const struct walker *walker, const struct job_class *class)
{
    return class->reserved_in == walker->number ? class->reserved_from : walker->sched->now;
}

static const struct query *find_in_class(struct walker *walker, const struct job *job,
                                         sched_time *start)
{
    struct job_class *class = job->class;
    sched_time from = class_bound(walker, class);
    const struct query *query = NULL;

    *start = TIME_NEVER;
    if (from != TIME_NEVER)
        query = reservations_find(walker, job, options_of(walker, job), from, start);
    class->reserved_in = walker->number;
    class->reserved_from = *start;
    return query;
}

static void claim(struct walker *walker, const struct job *job, const struct query *query,
                  sched_time start)
{
    struct sched *sched = walker->sched;
    struct time_range during = {round_to_resolution(sched, start),
                                round_to_resolution(sched, start + query->length_s)};

    INVARIANT(fit_place(&sched->fitter, query, FIT_PLAN, start));
    option_claim(sched, job, options_of(walker, job), query, during,
                 sched->site->settings.backfill.whole_nodes ||
                     needs_nodes_closed(sched->site, query->alternative));
    walker_note_start(walker, job, start);
    walker->has_sieve = false;
}

/* For a job with none deferred before it. It need not wait for those that it may preempt, so it is
 * planned without them. Returns its start, or TIME_NEVER.
 */
static sched_time reserve(struct walker *walker, const struct job *job)
{
    struct sched *sched = walker->sched;
    const struct options *options = options_of(walker, job);
    sched_time start = TIME_NEVER;
    bool has_lifted = walker_may_preempt(walker, job) && preempt_lift_all(sched, job, options);
    const struct query *query =
        has_lifted || options->is_narrowed || job->spec.request->alternative_count > 1
            ? reservations_find(walker, job, options, sched->now, &start)
            : find_in_class(walker, job, &start);

    if (query && start > sched->now && sched->site->settings.backfill.batch_s) {
        sched_time batch_end = fit_batch_end(&sched->fitter, query, start);

        if (batch_end > start)
            start = option_earliest(sched, job, options, query, batch_end, TIME_NEVER);
    }
    if (query && start != TIME_NEVER)
        claim(walker, job, query, start);
    if (has_lifted)
        preempt_put_back(sched);
    return start;
}

/* Made ones leave a NULL. */
static const struct job *take_deferred(struct walker *walker, size_t index)
{
    job_pointers *deferred = &walker->sched->deferred;
    const struct job *job = deferred->items[index];

    deferred->items[index] = NULL;
    walker->deferred_count--;
    while (walker->next_deferred < deferred->count && !deferred->items[walker->next_deferred])
        walker->next_deferred++;
    return job;
}

static bool make_before(struct walker *walker, size_t end, sched_time until);

/* Returns whether the reservation begins before `until`, and so was made. */
static bool make_if_before(struct walker *walker, size_t index, sched_time until)
{
    const struct job *job = walker->sched->deferred.items[index];
    const struct query *query;
    sched_time start;

    do {
        query = find_in_class(walker, job, &start);
        if (start >= until)
            return false;
    } while (make_before(walker, index, start + query->length_s));
    /* Asking about the others has overwritten the query. */
    claim(walker, job, options_of(walker, job)->queries.items, start);
    take_deferred(walker, index);
    return true;
}

/* Of those deferred before index `end`. Returns whether there were any. */
static bool make_before(struct walker *walker, size_t end, sched_time until)
{
    bool has_made = false;

    for (size_t i = walker->next_deferred; i < end; i++) {
        const struct job *job = walker->sched->deferred.items[i];

        if (job && class_bound(walker, job->class) < until)
            has_made |= make_if_before(walker, i, until);
    }
    return has_made;
}

/* Whether a reservation depends on nothing but the plan for its own time. Batches and preemption
 * look at the running jobs, and limits at their totals unless those are planned. A besteffort job
 * runs for longer than it is planned.
 */
static bool are_independent(const struct walker *walker)
{
    const struct sched *sched = walker->sched;
    const struct settings *settings = &sched->site->settings;

    return !walker->may_preempt && !walker->has_irregular && !walker->circumstances.as_besteffort &&
           walker->walk->keeps_plan_s != TIME_NEVER && !settings->backfill.batch_s &&
           settings->backfill.resolution_s == 1 &&
           (walker->circumstances.plans_totals ? !sched->limits.any_unplanned
                                               : !sched->limits.any_total);
}

bool reservations_make_some(struct walker *walker, const struct options *options)
{
    struct sched *sched = walker->sched;
    sched_time until = sched->now + options->queries.items[0].length_s;

    if (options->queries.count == 1 && are_independent(walker) &&
        sched->deferred.count - walker->next_deferred <= OUT_OF_ORDER_MAX) {
        make_before(walker, sched->deferred.count, until);
        return false;
    }
    while (walker->deferred_count > 0) {
        if (reserve(walker, take_deferred(walker, walker->next_deferred)) < until)
            return true;
    }
    return false;
}

void reservations_make_all(struct walker *walker)
{
    while (walker->deferred_count > 0)
        reserve(walker, take_deferred(walker, walker->next_deferred));
}

/* Until something comes free, room and quotas only shrink: a job that fitted then would fit now.
 * The exceptions may be planned for now and yet not start: a narrowed job, and a moldable one that
 * chose to wait for a place that it can preempt.
 */
bool reservations_may_begin_within(const struct walker *walker, int64_t length_s)
{
    const struct sched *sched = walker->sched;

    return length_s == TIME_NEVER || walker->has_irregular ||
           round_to_resolution(sched, plan_first_release(&sched->fitter.plan)) <
               sched->now + length_s;
}
