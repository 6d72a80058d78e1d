/* Limits: the totals that each one counts, and what it lets a job do.
 *
 * A limit on one job's time has two readings. The modes that act before the start (hold, reject,
 * demote) look at the time limit asked for; the others look at how long the job has run.
 */
#pragma once

#include "policies/placement.h"

/* A running job's part of a total. */
struct limit_holder {
    const struct job *job;
    int64_t amount;
    sched_time end; /* When it reaches its time limit. */
};

struct limit_totals {
    ARRAY(struct limit_holder) holders; /* Kept only where plans keep to the total. */
    int64_t running;
    int64_t submitted; /* Waiting or running. Kept for the mode `reject` only. */
    int64_t within;    /* Scratch for limits_mark_excess. */
};

struct limits {
    const struct site *site;
    id_list *by_association;      /* The limits that may cover its jobs. */
    struct limit_totals **totals; /* By limit, then by user, account or QOS. */
    size_t association_count;
    size_t limit_count;
    size_t *total_counts;  /* By limit. */
    uint64_t relief_epoch; /* Raised whenever a running total falls. */
    id_list exempt_jobs;
    bool any_total;     /* Some limit on a total can keep a job from starting. */
    bool any_unplanned; /* Plans may be unable to keep to one of those. */
    bool any_advises;
    bool any_demotes;
    bool any_kills; /* Contended, or outright. */
};

void limits_init(struct limits *limits, const struct site *site);
void limits_clear(struct limits *limits);

static inline const id_list *limits_of(const struct limits *limits, const struct job *job)
{
    return &limits->by_association[job->spec.association];
}

void limits_add_submitted(struct limits *limits, const struct job *job, int64_t sign);
void limits_add_running(struct limits *limits, const struct job *job, int64_t sign);

/* `sign` is 1 or -1. These two spare a site without limits the calls above. */
static inline void limits_count_submitted(struct limits *limits, const struct job *job,
                                          int64_t sign)
{
    if (limits->limit_count > 0)
        limits_add_submitted(limits, job, sign);
}

static inline void limits_count_running(struct limits *limits, const struct job *job, int64_t sign)
{
    if (limits->limit_count > 0)
        limits_add_running(limits, job, sign);
}

/* The longest time limit that the job would be accepted with; may be TIME_NEVER. */
int64_t limits_default_time(const struct limits *limits, const struct job *job);

/* The limit in the mode `reject` that the job would take a total beyond, or ID_NONE. */
uint32_t limits_refusal(const struct limits *limits, const struct job *job, sched_time now);

/* The circumstances in which a start is judged. */
struct limit_case {
    sched_time now;
    bool as_besteffort;
    bool ignores_demote;
    bool plans_totals; /* Totals that hold are left to quota.h. */
    bool alone;        /* As if nothing else ran. */
};

/* Returns the limit that forbids this alternative, or ID_NONE. In that case limits may still have
 * narrowed the query.
 */
uint32_t limits_narrow(const struct limits *limits, const struct job *job,
                       const struct limit_case *circumstances, struct query *query);

/* False if no limit can ever keep the job from starting as a besteffort job; or narrow its queries.
 */
bool limits_may_bar_besteffort(const struct limits *limits, const struct job *job);
bool limits_may_narrow_besteffort(const struct limits *limits, const struct job *job);

/* The first limit that a narrowed query's allocation would break, or ID_NONE. */
uint32_t limits_broken(const struct limits *limits, const struct job *job,
                       const struct limit_case *circumstances, const struct query *query,
                       struct allocation allocation);

/* The total that the job belongs to under one of its limits. */
const struct limit_totals *limits_total(const struct limits *limits, uint32_t limit,
                                        const struct job *job);

/* What an allocation adds to that total, if the limit is one that plans keep to; else nothing. */
struct limit_share {
    const struct limit_totals *total;
    int64_t amount;
};

struct limit_share limits_share(const struct limits *limits, uint32_t limit, const struct job *job,
                                bool as_besteffort, struct allocation allocation, int64_t limit_s);

/* The room that a start needs in such a total; 0 if the plan is not to see to it. */
int64_t limits_planned_amount(const struct limits *limits, uint32_t limit, const struct job *job,
                              const struct limit_case *circumstances, const struct query *query);

/* Whether a limit that advises is breached by a job that has just started, or just ended. */
bool limits_breached(const struct limits *limits, uint32_t limit, const struct job *job,
                     sched_time now);

/* Sets `over_limit` of each running job that has none yet and is beyond a limit of this mode. The
 * jobs that started first count first. Returns whether it found any.
 */
bool limits_mark_excess(struct limits *limits, const struct job_list *running, enum limit_mode mode,
                        sched_time now);

/* Whether `job` may take the place of `victim`, which is beyond a contended limit. */
bool limits_may_contend(const struct limits *limits, const struct job *job,
                        const struct job *victim);

static inline bool limit_is_on_age(const struct limit *limit)
{
    return limit->per == PER_JOB && limit->measure == MEASURE_TIME_S;
}
