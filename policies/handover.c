#include "policies/handover.h"

#include "policies/bookings.h"
#include "policies/checks.h"
#include "policies/gates.h"
#include "policies/lifecycle.h"
#include "policies/usage.h"

/* After this many half-lives, usage is a billionth of what it was. */
#define HALF_LIVES_KEPT 30

bool sched_progress(const struct sched *sched, job_id id, struct job_progress *out)
{
    const struct job *job = sched_job(sched, id);

    if (!job)
        return false;
    *out = (struct job_progress){
        .stage = job->phase >= PHASE_RUNNING  ? STAGE_RUNNING
                 : job->phase == PHASE_BOOKED ? STAGE_BOOKED
                                              : STAGE_WAITING,
        .attempt = job->attempt,
        .rank = job->rank,
        .submitted = job->submitted,
        .eligible = job->phase == PHASE_GATED ? TIME_NONE : job->eligible,
        .begin = job->spec.begin,
        .boost = job->own_boost,
        .boost_until = job->own_boost_until,
        .has_started = job->has_started,
        .is_cancelled = job->is_cancelled,
    };
    if (out->stage != STAGE_WAITING) {
        out->alternative = job->alternative;
        out->allocation = job_allocation(job);
    }
    if (out->stage == STAGE_RUNNING) {
        out->start = job->start;
        out->limit_s = job->limit_s;
        out->besteffort = job->runs_besteffort;
        out->stop_reason = job->stop_reason;
    }
    return true;
}

static bool check_resume(const struct sched *sched, sched_time now, job_id id,
                         const struct job_spec *spec, const struct job_progress *progress,
                         struct error *err)
{
    if (!check_time(sched, now, err) || !check_spec(sched, id, spec, err))
        return false;
    if (progress->alternative >= spec->request->alternative_count || progress->attempt == 0 ||
        (progress->stage == STAGE_RUNNING && (progress->start > now || progress->limit_s < 1)))
        return FAIL(err, "job %u cannot have come so far", id);
    return progress->stage == STAGE_WAITING ||
           check_allocation(sched, id, progress->allocation, progress->stage == STAGE_RUNNING, err);
}

static void resume_running(struct sched *sched, struct job *job,
                           const struct job_progress *progress)
{
    const struct order_stage *order = sched->queue.order;
    struct past_use so_far =
        past_use_of(sched->site, job->spec.association, job->spec.qos, job->spec.request->partition,
                    progress->allocation, (struct time_range){progress->start, sched->now}, 0);

    gates_keep_array_slot(sched, job);
    job->eligible = progress->eligible;
    job_occupy(sched, job,
               &(struct grant){.alternative = progress->alternative,
                               .allocation = progress->allocation,
                               .start = progress->start,
                               .limit_s = progress->limit_s,
                               .besteffort = progress->besteffort,
                               .is_charged_so_far = true});
    if (order->seeded)
        order->seeded(sched->queue.order_state, so_far.association, so_far.billed);
    if (progress->stop_reason != REASON_NONE) {
        job->phase = PHASE_STOPPING;
        job->stop_reason = progress->stop_reason;
        timers_set(&sched->timers, job, TIME_NEVER);
    }
}

bool sched_resume(struct sched *sched, sched_time now, job_id id, const struct job_spec *spec,
                  const struct job_progress *progress, struct error *err)
{
    if (!check_resume(sched, now, id, spec, progress, err))
        return false;
    sched_advance(sched, now);
    ARRAY_EXTEND(sched->memos, (size_t)spec->request->id + 1);

    struct job *job = job_create(sched, id, spec);

    job->attempt = progress->attempt;
    job->rank = progress->rank;
    job->submitted = min64(progress->submitted, now);
    job->own_boost = progress->boost;
    job->own_boost_until = progress->boost_until;
    job->has_started = progress->has_started;
    job->is_cancelled = progress->is_cancelled;
    sched->next_rank = (uint32_t)max64(sched->next_rank - 1, (int64_t)progress->rank + 1);
    limits_count_submitted(&sched->limits, job, 1);
    if (progress->stage == STAGE_RUNNING) {
        resume_running(sched, job, progress);
    } else if (spec->reserves) {
        if (progress->stage == STAGE_BOOKED)
            bookings_resume(sched, job, progress->alternative, progress->allocation);
        ARRAY_PUSH(sched->bookings_due, id);
        sched->owes_decision = true;
    } else {
        gates_depend(sched, job, spec->dependencies);
        gates_review_since(sched, job, min64(progress->eligible, now));
    }
    sched_ask_pass(sched);
    return true;
}

void sched_recall_job(struct sched *sched, job_id id, bool has_completed)
{
    sched_make_room_for(sched, id);
    INVARIANT(sched->fates.items[id] == FATE_UNKNOWN);
    sched->fates.items[id] = has_completed ? FATE_COMPLETED : FATE_OTHER;
}

struct past_use past_use_of(const struct site *site, uint32_t association, uint32_t qos,
                            uint32_t partition, struct allocation allocation,
                            struct time_range during, int64_t limit_s)
{
    double rate = usage_billing(site, partition, allocation) * site->qos.items[qos].usage_factor;
    double resources = karma_resources(allocation_totals(allocation));
    int64_t run_s = during.until - during.from;

    return (struct past_use){
        .association = association,
        .partition = partition,
        .until = during.until,
        .billed = rate * usage_decayed_run_s(site, run_s),
        .used = resources * (double)run_s,
        .asked = resources * (double)planned_length(limit_s),
    };
}

void past_use_add(const struct site *site, struct past_use *sum, const struct past_use *more)
{
    sched_time until = max64(sum->until, more->until);

    sum->billed = sum->billed * usage_decay(site, until - sum->until) +
                  more->billed * usage_decay(site, until - more->until);
    sum->until = until;
    sum->used += more->used;
    sum->asked += more->asked;
}

int64_t past_use_memory_s(const struct site *site)
{
    const struct settings *settings = &site->settings;

    if (settings->priority.order == ORDER_KARMA)
        return settings->karma.window_s + DAY_S;
    return settings->fairshare.half_life_s && settings->fairshare.half_life_s < TIME_MAX
               ? HALF_LIVES_KEPT * settings->fairshare.half_life_s
               : TIME_NEVER;
}

void sched_recall_use(struct sched *sched, sched_time now, const struct past_use *use)
{
    const struct order_stage *order = sched->queue.order;

    INVARIANT(now >= sched->now && use->partition < sched->site->partitions.count &&
              sched->site->associations.items[use->association].user != ID_NONE);
    sched_advance(sched, now);
    if (order->seeded)
        order->seeded(sched->queue.order_state, use->association,
                      use->billed * usage_decay(sched->site, max64(now - use->until, 0)));
    if (order->recalled)
        order->recalled(sched->queue.order_state, use);
}
