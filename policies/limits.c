#include "policies/limits.h"

/* No job counts for more, so that totals cannot overflow. */
#define AMOUNT_MAX (INT64_C(1) << 40)

static size_t total_count(const struct site *site, const struct limit *limit)
{
    switch (limit->per) {
    case PER_USER:
        return intern_count(&site->users);
    case PER_ACCOUNT:
        return site->associations.count;
    case PER_QOS:
        return site->qos.count;
    default:
        return 1;
    }
}

static bool acts_before_start(const struct limit *limit)
{
    return limit->mode == LIMIT_HOLD || limit->mode == LIMIT_REJECT || limit->mode == LIMIT_DEMOTE;
}

static bool is_plannable(const struct limit *limit)
{
    return limit->mode == LIMIT_HOLD && limit->per != PER_JOB && limit->gpu_type == ID_NONE;
}

void limits_init(struct limits *limits, const struct site *site)
{
    *limits = (struct limits){
        .site = site,
        .by_association = xcalloc(site->associations.count, sizeof *limits->by_association),
        .totals = xcalloc(site->limits.count, sizeof *limits->totals),
        .total_counts = xcalloc(site->limits.count, sizeof *limits->total_counts),
        .relief_epoch = 1,
        .association_count = site->associations.count,
        .limit_count = site->limits.count,
    };
    for (uint32_t index = 0; index < site->limits.count; index++) {
        const struct limit *limit = &site->limits.items[index];

        limits->total_counts[index] = total_count(site, limit);
        limits->totals[index] = xcalloc(limits->total_counts[index], sizeof **limits->totals);
        if (limit->max == COUNT_ALL)
            continue;
        /* A limit on one job judges it alike whatever else runs. */
        if (acts_before_start(limit) && limit->per != PER_JOB) {
            limits->any_total = true;
            limits->any_unplanned |= !is_plannable(limit) || limit->measure != MEASURE_JOBS;
        }
        limits->any_demotes |= limit->mode == LIMIT_DEMOTE;
        limits->any_kills |= limit->mode == LIMIT_CONTENDED || limit->mode == LIMIT_KILL;
        ARRAY_EACH (number, limit->exempt_jobs)
            ARRAY_PUSH(limits->exempt_jobs, *number);
        for (uint32_t i = 0; i < site->associations.count; i++) {
            uint32_t user = site->associations.items[i].user;

            if (user != ID_NONE && (limit->user == ID_NONE || limit->user == user) &&
                (limit->association == ID_NONE || site_is_within(site, i, limit->association)) &&
                !id_list_has(&limit->exempt_users, user))
                ARRAY_PUSH(limits->by_association[i], index);
        }
    }
}

void limits_clear(struct limits *limits)
{
    for (size_t i = 0; i < limits->association_count; i++)
        free(limits->by_association[i].items);
    for (size_t i = 0; i < limits->limit_count; i++) {
        for (size_t total = 0; total < limits->total_counts[i]; total++)
            free(limits->totals[i][total].holders.items);
        free(limits->totals[i]);
    }
    free(limits->total_counts);
    free(limits->by_association);
    free(limits->totals);
    free(limits->exempt_jobs.items);
}

static const struct limit *limit_at(const struct limits *limits, uint32_t index)
{
    return &limits->site->limits.items[index];
}

/* For one of the limits of the job's association. */
static bool covers(const struct limit *limit, const struct job *job, bool as_besteffort)
{
    bool is_of_kind = limit->jobs == COVERS_ALL ||
                      (limit->jobs == COVERS_INTERACTIVE && job->spec.interactive) ||
                      limit->jobs == (as_besteffort ? COVERS_BESTEFFORT : COVERS_REGULAR);

    return is_of_kind && !(as_besteffort && limit->mode == LIMIT_DEMOTE) &&
           (limit->qos == ID_NONE || limit->qos == job->spec.qos) &&
           (limit->partition == ID_NONE || limit->partition == job->spec.request->partition) &&
           !id_list_has(&limit->exempt_jobs, job->spec.number);
}

static bool is_suspended(const struct limit *limit, sched_time at)
{
    ARRAY_EACH (range, limit->exempt_times) {
        if (range->from <= at && at < range->until)
            return true;
    }
    return false;
}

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

static struct limit_totals *totals_of(const struct limits *limits, uint32_t index,
                                      const struct job *job)
{
    struct limit_totals *totals = limits->totals[index];

    switch (limit_at(limits, index)->per) {
    case PER_USER:
        return &totals[job->user];
    case PER_ACCOUNT:
        return &totals[limits->site->associations.items[job->spec.association].parent];
    case PER_QOS:
        return &totals[job->spec.qos];
    default:
        return totals; /* A limit per job adds nothing to it. */
    }
}

static int64_t times_length(int64_t count, int64_t limit_s)
{
    int64_t length_s = planned_length(limit_s);

    return count > AMOUNT_MAX / max64(length_s, 1) ? AMOUNT_MAX : count * length_s;
}

/* What a job of this size counts for. Under a limit on one type, `size.gpus` is of that type, and
 * a job without any counts for nothing.
 */
static int64_t amount_of(const struct limit *limit, struct totals size, int64_t limit_s)
{
    if (limit->gpu_type != ID_NONE && size.gpus == 0)
        return 0;
    switch (limit->measure) {
    case MEASURE_JOBS:
        return 1;
    case MEASURE_GPUS:
        return min64(size.gpus, AMOUNT_MAX);
    case MEASURE_CPUS:
        return min64(size.cpus, AMOUNT_MAX);
    case MEASURE_MEM_MIB:
        return min64(size.mem_mib, AMOUNT_MAX);
    case MEASURE_NODES:
        return size.nodes;
    case MEASURE_TIME_S:
        return limit->per == PER_JOB ? limit_s : planned_length(limit_s);
    case MEASURE_GPU_TIME_S:
        return times_length(size.gpus, limit_s);
    case MEASURE_CPU_TIME_S:
        break;
    }
    return times_length(size.cpus, limit_s);
}

static int64_t held_amount(const struct site *site, const struct limit *limit,
                           struct allocation allocation, int64_t limit_s)
{
    struct totals size = allocation_totals(allocation);

    if (limit->gpu_type != ID_NONE) {
        size.gpus = 0;
        for (size_t i = 0; i < allocation.count; i++) {
            const struct slice *slice = &allocation.slices[i];

            size.gpus += bit_count(slice->gpus &
                                   node_gpus(&site->nodes.items[slice->node], limit->gpu_type));
        }
    }
    return amount_of(limit, size, limit_s);
}

static bool names_type(const struct limit *limit, const struct alternative *alternative)
{
    return limit->gpu_type == ID_NONE || limit->gpu_type == alternative->gpu_type;
}

/* The least that the job is sure to count for, whichever alternative runs. */
static int64_t asked_amount(const struct limit *limit, const struct job *job)
{
    int64_t least = INT64_MAX;

    for (uint32_t i = 0; i < job->spec.request->alternative_count; i++) {
        const struct alternative *alternative = &job->spec.request->alternatives[i];

        least =
            min64(least, names_type(limit, alternative)
                             ? amount_of(limit, alternative->least, job_limit_s(job, alternative))
                             : 0);
    }
    return least;
}

static bool counts_submitted(const struct limit *limit, const struct job *job)
{
    return limit->mode == LIMIT_REJECT && limit->per != PER_JOB &&
           covers(limit, job, job->spec.besteffort);
}

void limits_count_submitted(struct limits *limits, const struct job *job, int64_t sign)
{
    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);

        if (counts_submitted(limit, job))
            totals_of(limits, *index, job)->submitted += sign * asked_amount(limit, job);
    }
}

static void count_holder(struct limit_totals *totals, const struct job *job, int64_t amount,
                         int64_t sign)
{
    if (sign > 0) {
        ARRAY_PUSH(totals->holders,
                   (struct limit_holder){job, amount, job->start + planned_length(job->limit_s)});
        return;
    }

    struct limit_holder *holder = totals->holders.items;

    while (holder->job != job)
        holder++;
    *holder = totals->holders.items[--totals->holders.count];
}

void limits_count_running(struct limits *limits, const struct job *job, int64_t sign)
{
    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);

        if (limit->per == PER_JOB || !covers(limit, job, job->runs_besteffort))
            continue;

        struct limit_totals *totals = totals_of(limits, *index, job);
        int64_t amount = held_amount(limits->site, limit, job_allocation(job), job->limit_s);

        totals->running += sign * amount;
        limits->relief_epoch += sign < 0;
        if (limits->site->settings.backfill.plans_limits && is_plannable(limit) && amount > 0)
            count_holder(totals, job, amount, sign);
    }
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

const struct limit_totals *limits_total(const struct limits *limits, uint32_t limit,
                                        const struct job *job)
{
    return totals_of(limits, limit, job);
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

/* What a running job counts for under a limit that acts after the start. */
static int64_t running_amount(const struct limits *limits, const struct limit *limit,
                              const struct job *job, sched_time now)
{
    return held_amount(limits->site, limit, job_allocation(job),
                       limit_is_on_age(limit) ? now - job->start : job->limit_s);
}

static bool watches(const struct limit *limit, enum limit_mode mode, const struct job *job,
                    sched_time now)
{
    return limit->mode == mode && covers(limit, job, job->runs_besteffort) &&
           !is_suspended(limit, now);
}

bool limits_breached(const struct limits *limits, uint32_t limit, const struct job *job,
                     sched_time now)
{
    const struct limit *rule = limit_at(limits, limit);

    if (!watches(rule, LIMIT_ADVISE, job, now) ||
        limit_is_on_age(rule) != (job->phase == PHASE_ENDED))
        return false;

    int64_t amount = running_amount(limits, rule, job, now);

    return amount > 0 &&
           (rule->per == PER_JOB ? amount : totals_of(limits, limit, job)->running) > rule->max;
}

/* The first limit of this mode that the job is beyond, given the jobs counted before it. */
static uint32_t first_exceeded(const struct limits *limits, const struct job *job,
                               enum limit_mode mode, sched_time now)
{
    ARRAY_EACH (index, *limits_of(limits, job)) {
        const struct limit *limit = limit_at(limits, *index);

        if (!watches(limit, mode, job, now))
            continue;

        /* A job that has run exactly as long as allowed is about to run longer. */
        int64_t amount = running_amount(limits, limit, job, now + 1);

        if (amount > limit->max - totals_of(limits, *index, job)->within)
            return *index;
    }
    return ID_NONE;
}

bool limits_mark_excess(struct limits *limits, const struct job_list *running, enum limit_mode mode,
                        sched_time now)
{
    bool found = false;

    for (struct job *job = running->first; job; job = job->next) {
        ARRAY_EACH (index, *limits_of(limits, job))
            totals_of(limits, *index, job)->within = 0;
    }
    for (struct job *job = running->first; job; job = job->next) {
        if (job->phase != PHASE_RUNNING || job->over_limit != ID_NONE)
            continue;
        job->over_limit = first_exceeded(limits, job, mode, now);
        if (job->over_limit != ID_NONE) {
            found = true;
            continue;
        }
        ARRAY_EACH (index, *limits_of(limits, job)) {
            const struct limit *limit = limit_at(limits, *index);

            if (limit->per != PER_JOB && watches(limit, mode, job, now))
                totals_of(limits, *index, job)->within += running_amount(limits, limit, job, now);
        }
    }
    return found;
}

bool limits_may_contend(const struct limits *limits, const struct job *job,
                        const struct job *victim)
{
    uint32_t index = victim->over_limit;
    const struct limit *limit = limit_at(limits, index);

    if (job->user == victim->user)
        return false;
    if (limit_is_on_age(limit) || !id_list_has(limits_of(limits, job), index) ||
        !covers(limit, job, false))
        return true;
    /* Else two users beyond the limit would kill each other's jobs in turn. */
    return asked_amount(limit, job) <= limit->max - totals_of(limits, index, job)->running;
}
