#include "policies/reservations.h"

#include "policies/options.h"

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

/* A job with one way to run starts no sooner than the one before it in its class. */
static const struct query *find_in_class(const struct walker *walker, const struct job *job,
                                         const struct options *options, sched_time *start)
{
    struct job_class *class = job->class;
    sched_time from =
        class->reserved_in == walker->number ? class->reserved_from : walker->sched->now;
    const struct query *query =
        from == TIME_NEVER ? NULL : reservations_find(walker, job, options, from, start);

    class->reserved_in = walker->number;
    class->reserved_from = *start;
    return query;
}

/* A job need not wait for those that it may preempt, so it is planned without them. Returns its
 * start, or TIME_NEVER.
 */
static sched_time reserve(struct walker *walker, const struct job *job)
{
    struct sched *sched = walker->sched;
    const struct settings *settings = &sched->site->settings;
    struct options *options = &sched->deferred_options;
    sched_time start = TIME_NEVER;

    if (walker->deferred_options_of != job->class)
        options_find(sched, job, &walker->circumstances, options);
    walker->deferred_options_of = job->class;

    bool has_lifted = walker_may_preempt(walker, job) && preempt_lift_all(sched, job, options);
    const struct query *query =
        has_lifted || options->is_narrowed || job->spec.request->alternative_count > 1
            ? reservations_find(walker, job, options, sched->now, &start)
            : find_in_class(walker, job, options, &start);

    if (query && start > sched->now && settings->backfill.batch_s) {
        sched_time batch_end = fit_batch_end(&sched->fitter, query, start);

        if (batch_end > start)
            start = option_earliest(sched, job, options, query, batch_end, TIME_NEVER);
    }
    if (start != TIME_NEVER) {
        struct time_range during = {round_to_resolution(sched, start),
                                    round_to_resolution(sched, start + query->length_s)};

        INVARIANT(fit_place(&sched->fitter, query, FIT_PLAN, start));
        option_claim(sched, job, options, query, during, settings->backfill.whole_nodes);
        walker_note_start(walker, job, start);
        walker->has_sieve = false;
    }
    if (has_lifted)
        preempt_put_back(sched);
    return start;
}

void reservations_make_some(struct walker *walker, int64_t within_s)
{
    struct sched *sched = walker->sched;

    while (reservations_deferred(walker) > 0 &&
           reserve(walker, sched->deferred.items[walker->next_deferred++]) >= sched->now + within_s)
        continue;
}

void reservations_make_all(struct walker *walker)
{
    while (reservations_deferred(walker) > 0)
        reserve(walker, walker->sched->deferred.items[walker->next_deferred++]);
}

/* Until something comes free, room and quotas only shrink: a job that fitted then would fit now. A
 * narrowed job is the exception, since it may fit now and yet not start.
 */
bool reservations_may_begin_within(const struct walker *walker, int64_t length_s)
{
    const struct sched *sched = walker->sched;

    return length_s == TIME_NEVER || walker->has_narrowed ||
           round_to_resolution(sched, plan_first_release(&sched->fitter.plan)) <
               sched->now + length_s;
}
