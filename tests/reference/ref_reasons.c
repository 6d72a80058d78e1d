/* Whether what the core says of a job is true. Several reasons can be true of one job. */
#include "tests/reference/ref_rules.h"

/* Regular jobs go before besteffort ones, and else the queue's order holds. */
static uint32_t count_ahead(const struct reference *ref, const struct ref_job *job,
                            bool in_its_partition)
{
    bool is_besteffort = ref_would_run_besteffort(ref, job);
    ref_jobs queue = ref_queue(ref);
    bool is_passed = false;
    uint32_t count = 0;

    ARRAY_EACH (other, queue) {
        struct ref_case its = {.as_besteffort = ref_would_run_besteffort(ref, *other),
                               .plans_totals = ref->site->settings.backfill.plans_limits};

        is_passed |= *other == job;
        count += (its.as_besteffort == is_besteffort ? !is_passed : is_besteffort) &&
                 ref_options(ref, *other, its).count > 0 &&
                 (!in_its_partition || ref_partition(ref, *other) == ref_partition(ref, job));
    }
    free(queue.items);
    return count;
}

static bool fits(const struct ref_options *options, const struct reference *ref, enum ref_view view)
{
    struct ref_plan plan = ref_plan_begin(ref, false);
    struct ref_place place;
    bool does = ref_best_now(&plan, options, view, &place) != NULL;

    ref_plan_end(&plan);
    return does;
}

/* Whether some alternative, which a moldable job may prefer to wait for, cannot start now. */
static bool lacks_a_choice(const struct ref_options *options, const struct reference *ref)
{
    struct ref_options one = *options;
    bool lacks = false;

    one.count = 1;
    for (size_t i = 0; i < options->count; i++) {
        one.items[0] = options->items[i];
        lacks |= !fits(&one, ref, VIEW_PLAN);
    }
    return lacks && options->count > 1;
}

/* Every release brings one. */
static bool is_pass_to_come(const struct reference *ref)
{
    return ref->running.count > 0 || reference_next_wakeup(ref) < TIME_NEVER;
}

static bool is_true_of_queued(const struct reference *ref, const struct ref_job *job,
                              const struct explanation *explanation)
{
    struct ref_case circumstances = {.as_besteffort = ref_would_run_besteffort(ref, job)};
    struct ref_options options = ref_options(ref, job, circumstances);

    if (options.count == 0)
        return explanation->reason == REASON_LIMIT && explanation->limit == options.limit;
    switch (explanation->reason) {
    case REASON_LIMIT:
        return ref->site->settings.backfill.plans_limits && options.limit != ID_NONE &&
               explanation->limit == options.limit;
    case REASON_NODES_DOWN:
        return !fits(&options, ref, VIEW_SERVICE);
    case REASON_RESOURCES:
        return fits(&options, ref, VIEW_SERVICE) &&
               (!fits(&options, ref, VIEW_FREE) || lacks_a_choice(&options, ref));
    case REASON_PRIORITY:
        return count_ahead(ref, job, false) > 0;
    case REASON_RESERVATION:
        return fits(&options, ref, VIEW_FREE) && !fits(&options, ref, VIEW_PLAN);
    case REASON_NEXT_PASS:
        return fits(&options, ref, VIEW_PLAN) && is_pass_to_come(ref);
    default:
        return false;
    }
}

static bool is_true(const struct reference *ref, const struct ref_job *job,
                    const struct explanation *explanation)
{
    enum reason reason = explanation->reason;

    if (!ref_is_waiting(job))
        return reason == REASON_NONE;
    if (job->phase == REF_QUEUED)
        return is_true_of_queued(ref, job, explanation);
    if (ref_shut_gate(ref, job) != REASON_NONE)
        return reason == ref_shut_gate(ref, job);
    if (job->phase == REF_BOOKED)
        return reason == REASON_RESOURCES && !ref_is_free(ref, &job->place);
    return reason == REASON_NEXT_PASS && reference_next_wakeup(ref) == ref->now;
}

const char *reference_refute(const struct reference *ref, job_id id,
                             const struct explanation *explanation)
{
    const struct ref_job *job = &ref->jobs.items[id];

    if (!is_true(ref, job, explanation))
        return "the reason";
    if (explanation->expected_start != TIME_NONE && explanation->expected_start < ref->now)
        return "the expected start";
    if (job->phase != REF_QUEUED)
        return NULL;
    if (explanation->eligible != job->eligible)
        return "the time since when it is eligible";
    if (explanation->priority != ref_priority(ref, job))
        return "the priority";
    return explanation->jobs_ahead == count_ahead(ref, job, true) ? NULL : "the jobs ahead";
}
