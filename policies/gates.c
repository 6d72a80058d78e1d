#include "policies/gates.h"

#include "policies/prospects.h"

static bool is_met(enum dependency_kind kind, enum job_fate fate)
{
    return kind == AFTER_OK       ? fate == FATE_COMPLETED
           : kind == AFTER_NOT_OK ? fate != FATE_COMPLETED
                                  : true;
}

void gates_depend(struct sched *sched, struct job *job, const struct dependency *dependencies)
{
    for (uint32_t i = 0; i < job->spec.dependency_count; i++) {
        enum dependency_kind kind = dependencies[i].kind;
        struct job *parent = sched_job(sched, dependencies[i].job);

        if (!parent) {
            job->dependency_failed |= !is_met(kind, sched->fates.items[dependencies[i].job]);
        } else if (kind != AFTER_START || !parent->has_started) {
            ARRAY_PUSH(parent->dependents, (struct dependency){kind, job->id});
            job->unmet_dependencies++;
        }
    }
}

static void settle_dependency(struct sched *sched, job_id id, bool was_met)
{
    struct job *dependent = sched_job(sched, id);

    if (!dependent)
        return;
    dependent->unmet_dependencies--;
    dependent->dependency_failed |= !was_met;
    if (dependent->phase == PHASE_GATED && (!was_met || !dependent->unmet_dependencies))
        timers_set(&sched->timers, dependent, sched->now);
}

void gates_job_started(struct sched *sched, struct job *job)
{
    size_t kept = 0;

    job->has_started = true;
    ARRAY_EACH (dependent, job->dependents) {
        if (dependent->kind == AFTER_START)
            settle_dependency(sched, dependent->job, true);
        else
            job->dependents.items[kept++] = *dependent;
    }
    job->dependents.count = kept;
}

static struct array_gate *array_of(struct sched *sched, const struct job *job)
{
    uint32_t index = intern_add(&sched->array_ids, &job->spec.array, sizeof job->spec.array);

    ARRAY_EXTEND(sched->arrays, (size_t)index + 1);
    return &sched->arrays.items[index];
}

/* A task keeps its slot until it is over, through holds and requeues. */
static void take_array_slot(struct sched *sched, struct job *job)
{
    struct array_gate *array = array_of(sched, job);

    if (array->active < job->spec.throttle) {
        array->active++;
        job->has_array_slot = true;
    } else if (!job->awaits_array_slot) {
        job->awaits_array_slot = true;
        ARRAY_PUSH(array->waiting, job->id);
    }
}

void gates_keep_array_slot(struct sched *sched, struct job *job)
{
    job->has_array_slot = job->spec.throttle > 0;
    if (job->has_array_slot)
        array_of(sched, job)->active++;
}

static void pass_array_slot_on(struct sched *sched, struct array_gate *array)
{
    while (array->next_waiting < array->waiting.count) {
        struct job *next = sched_job(sched, array->waiting.items[array->next_waiting++]);

        if (!next)
            continue;
        next->awaits_array_slot = false;
        if (next->phase == PHASE_GATED && !next->spec.held) {
            next->has_array_slot = true;
            timers_set(&sched->timers, next, sched->now);
            return;
        }
    }
    ARRAY_FREE(array->waiting);
    array->next_waiting = 0;
    array->active--;
}

void gates_job_over(struct sched *sched, struct job *job)
{
    ARRAY_EACH (dependent, job->dependents)
        settle_dependency(sched, dependent->job,
                          is_met(dependent->kind, sched->fates.items[job->id]));
    if (job->has_array_slot)
        pass_array_slot_on(sched, array_of(sched, job));
}

enum reason gates_reason(const struct sched *sched, const struct job *job)
{
    if (job->spec.held)
        return REASON_HELD;
    if (job->unmet_dependencies || job->dependency_failed)
        return REASON_DEPENDENCY;
    if (job->spec.begin > sched->now)
        return REASON_BEGIN_TIME;
    return job->spec.throttle && !job->has_array_slot ? REASON_ARRAY_LIMIT : REASON_NONE;
}

void gates_review(struct sched *sched, struct job *job)
{
    gates_review_since(sched, job, sched->now);
}

void gates_review_since(struct sched *sched, struct job *job, sched_time eligible)
{
    if (gates_reason(sched, job) == REASON_ARRAY_LIMIT)
        take_array_slot(sched, job);

    enum reason reason = gates_reason(sched, job);

    if (job->dependency_failed) {
        timers_set(&sched->timers, job, sched->now); /* Which rejects it. */
    } else if (reason == REASON_BEGIN_TIME) {
        timers_set(&sched->timers, job, job->spec.begin);
    } else if (reason == REASON_NONE) {
        job->phase = PHASE_QUEUED;
        job->eligible = eligible;
        gates_file(sched, job);
        sched->pass_asked_by_submit = sched->has_changed = true;
    }
}

static int64_t boost_of(const struct sched *sched, const struct job *job)
{
    int64_t points = job->own_boost_until > sched->now ? job->own_boost : 0;

    ARRAY_EACH (boost, sched->site->boosts) {
        if ((boost->user == ID_NONE || boost->user == job->user) &&
            (boost->job_number == ID_NONE || boost->job_number == job->spec.number) &&
            boost->during.from <= sched->now && sched->now < boost->during.until)
            points += boost->points;
    }
    return points;
}

int64_t gates_band(const struct sched *sched, const struct job *job)
{
    int64_t tier = sched->site->partitions.items[job->spec.request->partition].tier;

    return (job->id == sched->promoted ? INT64_C(1) << 62 : 0) +
           ((int64_t)sched->qos_levels.items[job->spec.qos] << 33) +
           max64(min64(tier, INT32_MAX), INT32_MIN);
}

void gates_file(struct sched *sched, struct job *job)
{
    const struct job_spec *spec = &job->spec;
    uint32_t era = 0;

    while (era < sched->boundaries.count && sched->boundaries.items[era] <= job->submitted)
        era++;
    job->boost = boost_of(sched, job);

    struct class_key key = {
        .band = gates_band(sched, job),
        .boost = job->boost,
        .default_limit_s = job->default_limit_s,
        .association = spec->association,
        .qos = spec->qos,
        .nice = spec->nice,
        .exempt_number =
            id_list_has(&sched->limits.exempt_jobs, spec->number) ? spec->number : ID_NONE,
        .era = era,
        .besteffort = spec->besteffort,
        .interactive = spec->interactive,
        .looks_far = spec->besteffort && prospects_look_far(sched, job),
        .is_limited = spec->besteffort && limits_may_bar_besteffort(&sched->limits, job),
    };

    queue_add(&sched->queue, job, &key);
    timers_set(&sched->timers, job,
               job->own_boost_until > sched->now ? job->own_boost_until : TIME_NEVER);
}

void gates_refile(struct sched *sched, struct job *job)
{
    queue_remove(&sched->queue, job);
    gates_file(sched, job);
}

static int compare_ranks(const void *a, const void *b)
{
    return COMPARE((*(struct job *const *)a)->rank, (*(struct job *const *)b)->rank);
}

job_pointers gates_unfile_all(struct sched *sched)
{
    job_pointers jobs = {0};

    for (size_t i = 0; i < queue_slot_count(&sched->queue); i++) {
        const struct job_class *class = queue_slot(&sched->queue, i);

        for (struct job *job = class ? class->jobs.first : NULL; job; job = job->next)
            ARRAY_PUSH(jobs, job);
    }
    queue_empty(&sched->queue);
    ARRAY_SORT(jobs, compare_ranks);
    return jobs;
}
