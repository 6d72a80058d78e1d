/* Why a job waits, and when it may start. Both are worked out on request, by walks that decide
 * nothing. They reorder caches and overwrite scratch space, hence the casts from const; no later
 * decision depends on either.
 */
#include "policies/gates.h"
#include "policies/options.h"
#include "policies/walk.h"

/* The job's start in a walk that only claims, or TIME_NONE if it gets no place. */
static sched_time planned_start(struct sched *sched, const struct job *job, bool as_besteffort,
                                struct walk walk)
{
    walk.keeps_plan_s = TIME_NEVER;
    walk.target_start = TIME_NONE;
    walk.target = as_besteffort ? NULL : job;
    walk_regular(sched, &walk);
    walk.target = job;
    if (as_besteffort)
        walk_besteffort(sched, &walk);
    return walk.target_start;
}

/* Counts, up to `most`, the jobs that go before it and have a place in the plan: those of its
 * partition, or those `anywhere`.
 */
static uint32_t count_ahead(struct sched *sched, const struct job *job, uint32_t most,
                            bool anywhere)
{
    struct queue_filter all = QUEUE_WHOLE;
    bool is_besteffort = options_are_besteffort(sched, job, &sched->options);
    bool is_passed = false;
    uint32_t count = 0;

    queue_begin(&sched->queue, sched->now);
    for (struct job *other; count < most && (other = queue_next(&sched->queue, &all));) {
        struct limit_case circumstances = {
            .now = sched->now,
            .as_besteffort = options_are_besteffort(sched, other, &sched->options),
            .plans_totals = sched->site->settings.backfill.plans_limits};

        is_passed |= other == job;
        if (is_passed && !is_besteffort)
            break;
        /* All regular jobs go before all besteffort ones. */
        count += (anywhere || other->spec.request->partition == job->spec.request->partition) &&
                 (circumstances.as_besteffort == is_besteffort ? !is_passed : is_besteffort) &&
                 options_find(sched, other, &circumstances, &sched->options);
        queue_follow(&sched->queue, other->next);
    }
    return count;
}

static bool fits_now(struct sched *sched, const struct job *job, enum fit_view view)
{
    ARRAY_EACH (query, sched->options.queries) {
        if (option_place(sched, job, &sched->options, query, view))
            return true;
    }
    return false;
}

static enum reason queued_reason(struct sched *sched, const struct job *job, uint32_t *limit)
{
    struct limit_case circumstances = {
        .now = sched->now, .as_besteffort = options_are_besteffort(sched, job, &sched->options)};

    if (!options_find(sched, job, &circumstances, &sched->options)) {
        *limit = sched->options.limit;
        return REASON_LIMIT;
    }
    plan_begin(&sched->fitter.plan, sched->now, false);
    if (!fits_now(sched, job, FIT_SERVICE))
        return REASON_NODES_DOWN;
    if (!fits_now(sched, job, FIT_FREE))
        return count_ahead(sched, job, 1, false) ? REASON_PRIORITY : REASON_RESOURCES;
    if (!fits_now(sched, job, FIT_PLAN))
        return REASON_RESERVATION;

    struct walk walk = {.depth = sched->site->settings.backfill.depth};

    if (planned_start(sched, job, circumstances.as_besteffort, walk) == sched->now)
        return REASON_NEXT_PASS;
    if (count_ahead(sched, job, 1, true))
        return REASON_PRIORITY;
    /* It is moldable and waits for an alternative that finishes sooner, which a total may hold. */
    options_find(sched, job, &circumstances, &sched->options);
    if (!sched->site->settings.backfill.plans_limits || sched->options.limit == ID_NONE ||
        sched->site->limits.items[sched->options.limit].per == PER_JOB)
        return REASON_RESOURCES;
    *limit = sched->options.limit;
    return REASON_LIMIT;
}

enum reason sched_reason(const struct sched *sched, job_id id, uint32_t *limit)
{
    const struct job *job = sched_job(sched, id);

    *limit = ID_NONE;
    if (!job || job->phase >= PHASE_RUNNING)
        return REASON_NONE;
    if (job->phase == PHASE_QUEUED)
        return queued_reason((struct sched *)sched, job, limit);
    if (job->phase == PHASE_BOOKED && job->spec.begin <= sched->now)
        return REASON_RESOURCES;

    enum reason reason = gates_reason(sched, job);

    return reason == REASON_NONE ? REASON_NEXT_PASS : reason;
}

sched_time sched_eligible(const struct sched *sched, job_id id)
{
    const struct job *job = sched_job(sched, id);

    return job && job->phase == PHASE_QUEUED ? job->eligible : TIME_NONE;
}

bool sched_priority(const struct sched *sched, job_id id, double *priority,
                    struct priority_terms *terms)
{
    const struct order_stage *order = sched->queue.order;
    const struct job *job = sched_job(sched, id);
    void *state = sched->queue.order_state;

    if (!job || job->phase != PHASE_QUEUED)
        return false;
    queue_begin((struct queue *)&sched->queue, sched->now);
    *terms = (struct priority_terms){0};
    *priority =
        order->priority(state, job, order->fixed ? order->fixed(state, job, terms) : 0, terms);
    return true;
}

void sched_forecast(const struct sched *sched, int64_t most, forecast *out)
{
    struct walk walk = {
        .depth = most, .keeps_plan_s = TIME_NEVER, .is_unbounded = true, .forecast = out};

    out->count = 0;
    walk_regular((struct sched *)sched, &walk);
    if ((int64_t)out->count < most)
        walk_besteffort((struct sched *)sched, &walk);
}

void sched_standings(const struct sched *sched, struct standing *out)
{
    memset(out, 0, sched->site->associations.count * sizeof *out);
    queue_begin((struct queue *)&sched->queue, sched->now);
    if (sched->queue.order->standings)
        sched->queue.order->standings(sched->queue.order_state, out);
}

static void explain_queued(struct sched *sched, const struct job *job, struct explanation *out)
{
    out->eligible = job->eligible;
    out->jobs_ahead = count_ahead(sched, job, UINT32_MAX, false);
    sched_priority(sched, job->id, &out->priority, &out->terms);
    if (out->reason != REASON_LIMIT && out->reason != REASON_NODES_DOWN)
        out->expected_start =
            planned_start(sched, job, options_are_besteffort(sched, job, &sched->options),
                          (struct walk){.depth = COUNT_ALL, .is_unbounded = true});
}

void sched_explain(const struct sched *sched, job_id id, struct explanation *out)
{
    const struct job *job = sched_job(sched, id);

    *out = (struct explanation){.eligible = TIME_NONE, .expected_start = TIME_NONE};
    out->reason = sched_reason(sched, id, &out->limit);
    if (job && job->phase == PHASE_QUEUED)
        explain_queued((struct sched *)sched, job, out);
    else if (job && job->phase == PHASE_BOOKED)
        out->expected_start = max64(job->spec.begin, sched->now);
}
