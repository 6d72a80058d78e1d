/* The totals that limits count. */
#include "policies/limits_counting.h"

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
        limits->any_advises |= limit->mode == LIMIT_ADVISE;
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

void limits_add_submitted(struct limits *limits, const struct job *job, int64_t sign)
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

void limits_add_running(struct limits *limits, const struct job *job, int64_t sign)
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

const struct limit_totals *limits_total(const struct limits *limits, uint32_t limit,
                                        const struct job *job)
{
    return totals_of(limits, limit, job);
}
