/* The core's state, shared by its files and by nothing outside policies/. */
#pragma once

#include "policies/fit.h"
#include "policies/limits.h"
#include "policies/queue.h"
#include "policies/timers.h"

/* What is known of a request, whoever makes it. */
struct request_memo {
    bool is_judged;
    enum reason refusal;
    bool fits_service;
    uint64_t service_epoch; /* For which `fits_service` holds. */
};

/* Whether a footprint fits what is free, with besteffort jobs counted and hidden. */
struct footprint_memo {
    uint64_t blocked_in[2]; /* The cluster's free_epoch in which it did not, */
    uint64_t fits_in[2];    /* and its take_epoch in which it did. */
};

/* The alternatives of one job that its limits leave open. */
struct options {
    struct {
        struct query items[ALTERNATIVES_MAX];
        size_t count;
    } queries;
    struct limit_case circumstances;
    uint32_t limit;          /* One that ruled an alternative out, or ID_NONE. */
    uint32_t demoting_limit; /* One of those that demotes, or ID_NONE. */
    bool is_narrowed;        /* Some limit made the answer depend on placement. */
};

/* A running or planned job's part of a limit's total. */
struct quota_use {
    struct limit_share share;
    struct time_range during;
};

enum job_fate {
    FATE_UNKNOWN,
    FATE_LIVE,
    FATE_COMPLETED,
    FATE_OTHER,
};

/* The tasks of one throttled array. */
struct array_gate {
    uint32_t active;
    id_list waiting;
    size_t next_waiting;
};

enum trigger {
    TRIGGER_EVENTS, /* When an event asks for it. */
    TRIGGER_CHANGE, /* When anything has changed, and a period has gone by since it last ran. */
    TRIGGER_PERIOD, /* At multiples of its period, if it is wanted. */
};

struct pass {
    enum trigger trigger;
    int64_t period_s;
    bool (*is_wanted)(const struct sched *sched);
    void (*run)(struct sched *sched);
    sched_time not_before;
    bool was_wanted;
    bool has_phase; /* Its first turn is set. */
};

#define PASSES_MAX 5

/* A besteffort job, and how many of them its user runs. */
struct contender {
    uint32_t rank;
    uint32_t running;
    struct job *job;
};

typedef ARRAY(struct contender) contender_list;
typedef ARRAY(struct job *) job_pointers;
typedef ARRAY(struct decision) decision_list;

struct sched {
    const struct site *site;
    sched_time origin;
    sched_time now;
    struct cluster cluster;
    struct queue queue;
    struct limits limits;
    timer_heap timers;

    job_pointers jobs; /* By id; NULL unless live. */
    ARRAY(uint8_t) fates;
    struct job *spare_jobs;
    uint32_t next_rank;
    ARRAY(struct request_memo) memos;
    ARRAY(struct footprint_memo) footprints;
    struct intern array_ids;
    ARRAY(struct array_gate) arrays;

    /* Derived from the site. */
    id_list qos_levels; /* The length of the longest chain of QOS that each may preempt. */
    int64_t lowest_tier;
    int64_t dispatch_allowance_s;
    bool is_pool; /* See pool.h. */
    ARRAY(sched_time)
    boundaries; /* Where a boost or an exempt range begins or ends, then TIME_NEVER. */
    size_t next_boundary;

    struct pass passes[PASSES_MAX];
    size_t pass_count;
    bool pass_asked;
    bool pass_asked_by_submit;
    bool has_changed;
    sched_time submit_pass_not_before;
    sched_time retry_at;
    sched_time last_preemptible_start;
    sched_time next_reservation_end;
    id_list bookings_due; /* Advance reservations that are new, or should have begun. */
    job_id promoted;
    job_id equalized; /* The equalizer's victim, until it is released. */

    decision_list outbox;
    decision_list sent;
    bool owes_decision; /* sched_decide must be called again at this instant. */

    /* Scratch for passes. */
    struct fitter fitter;
    struct options options;
    struct options spare_options;    /* For another job than the one being tried. */
    struct options deferred_options; /* For the one that gets a reservation. */
    uint64_t walk_count;
    job_pointers deferred;
    ARRAY(struct follower) hopefuls;
    uint64_t hopeless_in; /* The cluster's free_epoch in which there were none. */
    job_pointers victims;
    ARRAY(int64_t) user_counts;
    ARRAY(int64_t) partition_counts;
    ARRAY(struct quota_use) quota_claims;
    ARRAY(struct quota_use) quota_uses;
    struct {
        contender_list victims;
        contender_list waiters;
        contender_list firsts; /* By footprint. */
        id_list seen;
    } equalizer;
};

static inline struct job *sched_job(const struct sched *sched, job_id id)
{
    return id < sched->jobs.count ? sched->jobs.items[id] : NULL;
}

/* Lengthens the tables by id, for many jobs at a time. */
static inline void sched_make_room_for(struct sched *sched, job_id id)
{
    if (id < sched->jobs.count)
        return;
    ARRAY_EXTEND(sched->jobs, (size_t)id + 256);
    ARRAY_EXTEND(sched->fates, sched->jobs.count);
}

static inline struct request_memo *sched_memo(const struct sched *sched,
                                              const struct request *request)
{
    return &sched->memos.items[request->id];
}

static inline void sched_ask_pass(struct sched *sched)
{
    sched->pass_asked = sched->has_changed = true;
}

/* What has started at this instant cannot be a victim yet, so whoever waits looks again. */
static inline void sched_plan_retry(struct sched *sched)
{
    if (sched->last_preemptible_start == sched->now &&
        (sched->queue.job_count > 0 || sched->bookings_due.count > 0))
        sched->retry_at = sched->now + 1;
}

/* Moves on to an event's instant. That instant's own tick comes after its releases, so it waits for
 * sched_decide.
 */
static inline void sched_advance(struct sched *sched, sched_time at)
{
    if (sched->queue.order->advance)
        sched->queue.order->advance(sched->queue.order_state, at - 1);
    sched->now = at;
}

/* Appends a decision about the job's current attempt, for the caller to fill in. */
static inline struct decision *sched_emit(struct sched *sched, enum decision_kind kind,
                                          const struct job *job)
{
    ARRAY_PUSH(
        sched->outbox,
        (struct decision){.kind = kind, .job = job->id, .attempt = job->attempt, .limit = ID_NONE});
    return &ARRAY_LAST(sched->outbox);
}

/* Takes over a site, the first one or a new one, and derives all that depends on it. */
void sched_configure(struct sched *sched, const struct site *site);

/* Takes the usage ticks, boosts and exemptions that are due by now. */
void sched_update_order(struct sched *sched);
