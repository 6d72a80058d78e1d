/* What the files of the reference offer each other. */
#pragma once

#include "tests/reference/ref_state.h"

/* ref_life.c: the steps of a job's life. */

struct ref_grant {
    uint32_t alternative;
    struct ref_place place;
    sched_time start;
    int64_t limit_s;
    bool besteffort;
};

void ref_withdraw(struct reference *ref, struct ref_job *job);
void ref_occupy(struct reference *ref, struct ref_job *job, struct ref_grant grant);
/* Also makes it a decision, which names the limit that demoted the job, if one did. */
void ref_start(struct reference *ref, struct ref_job *job, struct ref_grant grant);
void ref_stop(struct reference *ref, struct ref_job *job, enum reason reason, uint32_t limit);
void ref_end(struct reference *ref, struct ref_job *job, enum job_state state, sched_time again_at);
void ref_release(struct reference *ref, struct ref_job *job);
void ref_finish(struct reference *ref, struct ref_job *job);
void ref_reject(struct reference *ref, struct ref_job *job, enum reason reason, uint32_t limit);

/* ref_gates.c: holds, dependencies, begin times and array throttles. */

enum reason ref_shut_gate(const struct reference *ref, const struct ref_job *job);
bool ref_dependency_failed(const struct reference *ref, const struct ref_job *job);
void ref_review_gates(struct reference *ref, struct ref_job *job);
void ref_watch_boost(const struct reference *ref, struct ref_job *job);
/* `parent` is over, or has just started for the first time. */
void ref_wake_dependents(struct reference *ref, const struct ref_job *parent);
void ref_pass_slot_on(struct reference *ref, const struct ref_job *job);

/* ref_usage.c, ref_shares.c, ref_karma.c and ref_order.c: who goes first. */

void ref_usage_advance(struct reference *ref, sched_time until);
void ref_usage_settle(struct reference *ref, struct ref_job *job);
double ref_usage(const struct reference *ref, uint32_t association);
void ref_fairshare_factors(const struct reference *ref, double *factors);
void ref_karma_advance(struct reference *ref, sched_time until);
void ref_karma_record(struct reference *ref, const struct ref_job *job);
double ref_karma(const struct reference *ref, const struct ref_job *job);
uint32_t ref_qos_level(const struct reference *ref, uint32_t qos);
double ref_priority(const struct reference *ref, const struct ref_job *job);
/* The queued jobs in order. The caller frees the list. */
ref_jobs ref_queue(const struct reference *ref);

/* ref_room.c: what is free, and when. */

struct ref_room {
    bool is_closed;
    int64_t cpus; /* Below zero on an oversubscribed node, like the memory. */
    int64_t mem_mib;
    uint64_t gpus;
};

/* A waiting job's place in a plan, as its limits count it. */
struct ref_promise {
    const struct ref_job *job;
    bool as_besteffort;
    struct ref_place place;
    int64_t limit_s;
    struct time_range during;
};

struct ref_plan {
    const struct reference *ref;
    bool hides_besteffort;
    ref_claims claims;
    ARRAY(struct ref_promise) promises;
    id_list lifted; /* Running jobs that are thought away. */
    bool is_closed[REF_NODES_MAX];
};

enum ref_view {
    VIEW_SITE,    /* Every node, empty. */
    VIEW_SERVICE, /* What is up, empty. */
    VIEW_FREE,    /* What is up and free now. */
    VIEW_PLAN,    /* What stays free and unclaimed for a span of time. */
};

/* A plan of the bookings alone. */
struct ref_plan ref_plan_begin(const struct reference *ref, bool hides_besteffort);
/* Keeps the claims, reopens the nodes, and counts besteffort jobs as present. */
void ref_plan_reveal(struct ref_plan *plan);
void ref_plan_end(struct ref_plan *plan);
void ref_plan_claim(struct ref_plan *plan, const struct ref_place *place, struct time_range during,
                    bool whole_nodes);
int64_t ref_padding(const struct reference *ref);
sched_time ref_planned_end(const struct reference *ref, const struct ref_job *job);
const struct slice *ref_slice_on(const struct ref_job *job, uint32_t node);
struct ref_room ref_room(const struct ref_plan *plan, uint32_t node, enum ref_view view,
                         struct time_range during);
void ref_room_take(struct ref_room *room, const struct slice *slice);
bool ref_room_holds(const struct reference *ref, struct ref_room room, const struct slice *slice);
bool ref_is_free(const struct reference *ref, const struct ref_place *place);

/* ref_place.c: where and when one alternative fits. */

struct ref_option {
    const struct alternative *alternative;
    uint32_t index;
    int64_t limit_s;
    int64_t length_s; /* In a plan. */
    uint64_t barred_types;
    struct need node_most; /* The largest node that it may take whole. */
};

/* Whether it wants all CPUs or all memory where the site does not schedule them. */
static inline bool ref_wants_all_observed(const struct reference *ref,
                                          const struct ref_option *option)
{
    const struct shape *shape = &option->alternative->shape;

    if (shape->all_cpus && !ref->site->settings.placement.schedule_cpus)
        return true;
    return shape->all_mem && !ref->site->settings.placement.schedule_memory;
}

struct ref_option ref_plain_option(const struct alternative *alternative);
/* `out` may be NULL. */
bool ref_place(const struct ref_plan *plan, const struct ref_option *option, enum ref_view view,
               sched_time at, struct ref_place *out);
/* The first instant after that one at which something comes free in the plan. */
sched_time ref_next_release(const struct ref_plan *plan, sched_time after);

/* ref_limits.c */

struct ref_case {
    bool as_besteffort;
    bool ignores_demote;
    bool plans_totals; /* Totals that hold are judged over the plan, not as they are now. */
    bool alone;        /* As if nothing else ran. */
};

bool ref_limit_is_on_age(const struct limit *limit);
int64_t ref_default_limit(const struct reference *ref, const struct ref_job *job);
/* These three return the first limit that is in the way, or ID_NONE. */
uint32_t ref_limit_on_submission(const struct reference *ref, const struct ref_job *job);
uint32_t ref_limit_on_option(const struct reference *ref, const struct ref_job *job,
                             struct ref_case circumstances, struct ref_option *narrowed);
uint32_t ref_limit_on_place(const struct reference *ref, const struct ref_job *job,
                            struct ref_case circumstances, const struct ref_option *option,
                            const struct ref_place *place);
/* Whether a start at `at` keeps the planned totals. */
bool ref_keeps_totals(const struct ref_plan *plan, const struct ref_job *job,
                      struct ref_case circumstances, const struct ref_option *option,
                      sched_time at);
bool ref_limit_is_breached(const struct reference *ref, const struct limit *limit,
                           const struct ref_job *job);
/* Sets `beyond` of every running job, and returns whether any is beyond a limit of this mode. */
bool ref_mark_excess(struct reference *ref, enum limit_mode mode);
bool ref_may_contend(const struct reference *ref, const struct ref_job *job,
                     const struct ref_job *victim);

/* ref_options.c: the alternatives that a job's limits leave it. */

struct ref_options {
    const struct ref_job *job;
    struct ref_case circumstances;
    struct ref_option items[REF_ALTERNATIVES_MAX];
    size_t count;
    uint32_t limit;          /* The first that ruled an alternative out, or ID_NONE. */
    uint32_t demoting_limit; /* The first of those that demotes. */
};

struct ref_options ref_options(const struct reference *ref, const struct ref_job *job,
                               struct ref_case circumstances);
bool ref_would_run_besteffort(const struct reference *ref, const struct ref_job *job);
/* The limit to blame, for a job that is demoted. */
uint32_t ref_demoted_by(const struct reference *ref, const struct ref_job *job);
/* Whether the option fits now and keeps to the limits. */
bool ref_option_fits(const struct ref_plan *plan, const struct ref_options *options,
                     const struct ref_option *option, enum ref_view view, struct ref_place *out);
sched_time ref_earliest(const struct ref_plan *plan, const struct ref_options *options,
                        const struct ref_option *option, sched_time from);
void ref_claim(struct ref_plan *plan, const struct ref_options *options,
               const struct ref_option *option, const struct ref_place *place,
               struct time_range during, bool whole_nodes);
/* Of the options that do, the shortest, and the first on a tie; or NULL. */
const struct ref_option *ref_best_now(const struct ref_plan *plan,
                                      const struct ref_options *options, enum ref_view view,
                                      struct ref_place *out);
/* Whether any option has a place in that view, whatever it would add to the limits' totals. */
bool ref_any_has_place(const struct ref_plan *plan, const struct ref_options *options,
                       enum ref_view view);

/* ref_admission.c */

bool ref_fits_site(const struct reference *ref, const struct alternative *alternative);
enum reason ref_admit(const struct reference *ref, const struct ref_job *job, uint32_t *limit);

/* ref_walk.c: one walk through the queue. */

struct ref_walk {
    int64_t depth;
    bool as_besteffort;
    bool starts; /* Else a job that could start only claims its place. */
    bool stops;  /* Else a job that could preempt only claims its place. */
};

void ref_walk(struct reference *ref, struct ref_plan *plan, struct ref_walk walk);

/* ref_victims.c and ref_equalizer.c: who is stopped for the sake of others. */

void ref_lift_victims(struct ref_plan *plan, const struct ref_options *options);
bool ref_preempt(struct reference *ref, struct ref_plan *plan, const struct ref_options *options,
                 bool stops);
/* Returns whether any besteffort job stands on a claim, even one that was stopped before. */
bool ref_evict(struct reference *ref, const struct ref_plan *plan, int64_t horizon_s);
void ref_equalize(struct reference *ref);

/* ref_bookings.c */

void ref_drop_bookings(struct reference *ref, job_id job);
sched_time ref_next_reservation_end(const struct reference *ref);
void ref_attend_bookings(struct reference *ref);

/* ref_passes.c: which pass runs when. */

void ref_reset_passes(struct reference *ref);
void ref_plan_retry(struct reference *ref);
void ref_run_passes(struct reference *ref);
sched_time ref_next_pass(const struct reference *ref);
