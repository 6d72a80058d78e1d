/* The limits that act before a job starts: reject, hold and demote. */
#include "policies/limits_counting.h"

/* Whether an allocation of this alternative can be larger than its least. */
static bool size_varies(const struct alternative *alternative)
{
    const struct shape *shape = &alternative->shape;

    return shape->all_cpus || shape->all_mem || shape->all_gpus ||
           shape->max_nodes > shape->min_nodes;
}

/* A start can be planned against a total only if what it adds does not hang on where it lands. */
static bool is_planned(const struct limit *limit, const struct limit_case *circumstances,
                       const struct alternative *alternative)
{
    return circumstances->plans_totals && is_plannable(limit) &&
           (limit->measure == MEASURE_JOBS || !size_varies(alternative));
}

int64_t limits_default_time(const struct limits *limits, const struct job *job)
{
    int64_t longest_s = TIME_NEVER;

    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);

        if (limit_is_on_age(limit) && (limit->mode == LIMIT_HOLD || limit->mode == LIMIT_REJECT) &&
            limit->gpu_type == ID_NONE && covers(limit, job, job->spec.besteffort) &&
            !is_suspended(limit, job->submitted))
            longest_s = min64(longest_s, max64(limit->max, 1));
    }
    return longest_s;
}

uint32_t limits_refusal(const struct limits *limits, const struct job *job, sched_time now)
{
    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);

        if (!counts_submitted(limit, job) || is_suspended(limit, now))
            continue;

        int64_t amount = asked_amount(limit, job);

        if (amount > max64(limit->max - totals_of(limits, *index, job)->submitted, 0))
            return *index;
    }
    return ID_NONE;
}

/* How much more the limit lets start, or -1 if it has no say over this start. A limit per job is
 * judged as of the submission, so that a job once accepted stays so.
 */
static int64_t headroom(const struct limits *limits, uint32_t index, const struct job *job,
                        const struct limit_case *circumstances,
                        const struct alternative *alternative)
{
    const struct limit *limit = limit_at(limits, index);

    if (!acts_before_start(limit) || !covers(limit, job, circumstances->as_besteffort) ||
        (circumstances->ignores_demote && limit->mode == LIMIT_DEMOTE) ||
        (limit->untyped_evades && !names_type(limit, alternative)) ||
        is_suspended(limit, limit->per == PER_JOB ? job->submitted : circumstances->now))
        return -1;
    if (circumstances->alone || is_planned(limit, circumstances, alternative))
        return limit->max;
    return max64(limit->max - totals_of(limits, index, job)->running, 0);
}

struct limit_share limits_share(const struct limits *limits, uint32_t limit, const struct job *job,
                                bool as_besteffort, struct allocation allocation, int64_t limit_s)
{
    const struct limit *rule = limit_at(limits, limit);
    bool counts = is_plannable(rule) && covers(rule, job, as_besteffort);

    return (struct limit_share){totals_of(limits, limit, job),
                                counts ? held_amount(limits->site, rule, allocation, limit_s) : 0};
}

int64_t limits_planned_amount(const struct limits *limits, uint32_t limit, const struct job *job,
                              const struct limit_case *circumstances, const struct query *query)
{
    const struct limit *rule = limit_at(limits, limit);

    if (!is_planned(rule, circumstances, query->alternative) ||
        headroom(limits, limit, job, circumstances, query->alternative) < 0)
        return 0;
    return amount_of(rule, query->alternative->least, query->limit_s);
}

uint32_t limits_narrow(const struct limits *limits, const struct job *job,
                       const struct limit_case *circumstances, struct query *query)
{
    const struct alternative *alternative = query->alternative;

    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);
        int64_t room = headroom(limits, *index, job, circumstances, alternative);

        if (room < 0)
            continue;
        if (amount_of(limit, alternative->least, query->limit_s) > room) {
            if (names_type(limit, alternative))
                return *index;
            query->barred_types |= bit(limit->gpu_type);
        } else if (!size_varies(alternative) ||
                   (limit->measure == MEASURE_JOBS && limit->gpu_type == ID_NONE)) {
            continue;
        } else if (limit->gpu_type != ID_NONE) {
            /* Only the allocation can tell. */
        } else if (limit->measure == MEASURE_CPUS) {
            query->node_most.cpus = min64(query->node_most.cpus, room);
        } else if (limit->measure == MEASURE_MEM_MIB) {
            query->node_most.mem_mib = min64(query->node_most.mem_mib, room);
        } else if (limit->measure == MEASURE_GPUS) {
            query->node_most.gpus = min64(query->node_most.gpus, room);
        }
        query->is_narrowed = true;
    }
    return ID_NONE;
}

bool limits_may_bar_besteffort(const struct limits *limits, const struct job *job)
{
    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);

        if (acts_before_start(limit) && covers(limit, job, true))
            return true;
    }
    return false;
}

bool limits_may_narrow_besteffort(const struct limits *limits, const struct job *job)
{
    const struct request *request = job->spec.request;
    bool any_varies = false;

    for (uint32_t i = 0; i < request->alternative_count; i++)
        any_varies |= size_varies(&request->alternatives[i]);
    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);

        if (acts_before_start(limit) && covers(limit, job, true) &&
            (limit->gpu_type != ID_NONE || (any_varies && limit->measure != MEASURE_JOBS)))
            return true;
    }
    return false;
}

uint32_t limits_broken(const struct limits *limits, const struct job *job,
                       const struct limit_case *circumstances, const struct query *query,
                       struct allocation allocation)
{
    ARRAY_EACH (index, *limits_of(limits, job)) {
        int64_t room = headroom(limits, *index, job, circumstances, query->alternative);

        if (room >= 0 &&
            held_amount(limits->site, limit_at(limits, *index), allocation, query->limit_s) > room)
            return *index;
    }
    return ID_NONE;
}
