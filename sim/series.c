#include "sim/series.h"

#include <time.h>

#include "base/sort.h"
#include "sim/window.h"

/* When the attempt counts towards a series of this kind; may be empty. */
static struct time_range counted_during(const struct history *history,
                                        const struct attempt *attempt, enum series_kind kind)
{
    if (kind == SERIES_USED)
        return (struct time_range){attempt->start,
                                   attempt->start + attempt_run_s(history, attempt)};
    return attempt_waited(history, attempt);
}

/* Changes the level by `amount` from `position` on, counted in bins. The bin there gets its part of
 * the change in `means`, and later bins get it all through `steps`.
 */
static void add_step(double *means, double *steps, size_t bins, double position, double amount)
{
    size_t bin = (size_t)position;

    if (bin >= bins)
        return;
    means[bin] += amount * ((double)bin + 1 - position);
    steps[bin] += amount;
}

static void carry_steps(double *means, const double *steps, size_t bins)
{
    double level = 0;

    for (size_t bin = 0; bin < bins; bin++) {
        means[bin] += level;
        /* Rounding may leave a speck where steps cancel. */
        if (means[bin] < 1e-9)
            means[bin] = 0;
        level += steps[bin];
    }
}

static double bin_length_s(const struct series_query *query)
{
    if (query->step_s)
        return (double)query->step_s;
    return (double)(query->span.until - query->span.from) / (double)query->bins;
}

static double last_bin_length_s(const struct series_query *query)
{
    return (double)(query->span.until - query->span.from) -
           bin_length_s(query) * (double)(query->bins - 1);
}

struct series_sum series_sum_begin(const struct series_query *query, size_t groups)
{
    return (struct series_sum){query, groups, bin_length_s(query),
                               xcalloc(groups * query->bins, sizeof(double)),
                               xcalloc(groups * query->bins, sizeof(double))};
}

void series_sum_add(struct series_sum *sum, size_t group, struct time_range during, double amount)
{
    struct time_range span = sum->query->span;
    size_t bins = sum->query->bins;
    int64_t from_s = max64(during.from, span.from) - span.from;
    int64_t until_s = min64(during.until, span.until) - span.from;
    double *means = sum->means + group * bins, *steps = sum->steps + group * bins;

    if (from_s >= until_s)
        return;
    add_step(means, steps, bins, (double)from_s / sum->bin_s, amount);
    add_step(means, steps, bins, (double)until_s / sum->bin_s, -amount);
}

double *series_sum_finish(struct series_sum *sum)
{
    size_t bins = sum->query->bins;
    double last_s = last_bin_length_s(sum->query);

    for (size_t group = 0; group < sum->groups; group++) {
        carry_steps(sum->means + group * bins, sum->steps + group * bins, bins);
        if (sum->query->step_s && last_s > 0)
            sum->means[group * bins + bins - 1] *= sum->bin_s / last_s;
    }
    free(sum->steps);
    return sum->means;
}

double series_total(const struct series_query *query, const double *means)
{
    double total = means[query->bins - 1] * last_bin_length_s(query);

    for (size_t bin = 0; bin + 1 < query->bins; bin++)
        total += means[bin] * bin_length_s(query);
    return total;
}

static size_t group_count(const struct series_query *query)
{
    return query->group_of_user ? query->group_count : 1;
}

double *series_over_time(const struct workload *workload, const struct history *history,
                         const struct series_query *query)
{
    struct series_sum sum = series_sum_begin(query, group_count(query));

    ARRAY_EACH (attempt, history->attempts) {
        uint32_t group = series_group(query, workload->jobs.items[attempt->job].user);
        int64_t amount = query->counts_jobs
                             ? 1
                             : holding_amount(history_holding(history, attempt), query->resource);

        if (group != ID_NONE)
            series_sum_add(&sum, group, counted_during(history, attempt, query->kind),
                           (double)amount);
    }
    return series_sum_finish(&sum);
}

wait_list series_waits(const struct workload *workload, const struct history *history)
{
    wait_list waits = {0};

    ARRAY_EACH (attempt, history->attempts) {
        if (attempt->start == TIME_NONE || (waits.count && ARRAY_LAST(waits).job == attempt->job) ||
            history_carries(history, &workload->jobs.items[attempt->job]))
            continue;
        ARRAY_PUSH(waits, (struct job_wait){.job = attempt->job,
                                            .user = workload->jobs.items[attempt->job].user,
                                            .start = attempt->start,
                                            .wait_s = attempt_wait_s(attempt),
                                            .holding = history_holding(history, attempt)});
    }
    return waits;
}

uint8_t *series_week_hours(const wait_list *waits, bool has_dates)
{
    /* Zones are offset, and clocks change, by whole quarters of an hour. */
    const int64_t quarter_s = 15 * MINUTE_S;
    uint8_t *hours = xcalloc(waits->count, sizeof *hours);
    sched_time known = TIME_NONE;
    int64_t offset_s = 0;

    for (size_t i = 0; i < waits->count; i++) {
        sched_time began = waits->items[i].start - waits->items[i].wait_s;

        if (has_dates && began / quarter_s != known) {
            struct tm date = {0};

            localtime_r(&(time_t){began}, &date);
            known = began / quarter_s;
            offset_s = date.tm_gmtoff + 3 * DAY_S; /* The epoch was a Thursday. */
        }
        hours[i] = (uint8_t)((began + offset_s) % WEEK_S / HOUR_S);
    }
    return hours;
}

static enum loss loss_of(const struct attempt *attempt)
{
    if (attempt->reason == REASON_EQUALIZER)
        return LOSS_EQUALIZER;
    if (attempt->reason == REASON_LIMIT || attempt->reason == REASON_CONTENDED)
        return LOSS_LIMIT;
    switch (attempt->state) {
    case STATE_PREEMPTED:
        return LOSS_PREEMPTED;
    case STATE_NODE_FAIL:
        return LOSS_NODE_FAIL;
    case STATE_FAILED:
        return LOSS_FAILED;
    case STATE_TIMEOUT:
        return LOSS_TIMEOUT;
    case STATE_REQUEUED:
    case STATE_CANCELLED:
        return LOSS_REQUEUED;
    default:
        return LOSS_RESTART;
    }
}

double *series_lost_hours(const struct workload *workload, const struct history *history,
                          const struct series_query *query)
{
    double *hours = xcalloc(group_count(query) * LOSS_COUNT, sizeof *hours);

    ARRAY_EACH (attempt, history->attempts) {
        uint32_t group = series_group(query, workload->jobs.items[attempt->job].user);

        if (attempt->lost_s && group != ID_NONE)
            hours[group * LOSS_COUNT + loss_of(attempt)] +=
                (double)min64(attempt->lost_s, attempt_held_s(history, attempt)) *
                (double)holding_amount(history_holding(history, attempt), query->resource) / HOUR_S;
    }
    return hours;
}

void series_join_ranges(range_list *ranges)
{
    size_t kept = 0;

    ARRAY_SORT_BY_KEY(*ranges);
    ARRAY_EACH (range, *ranges) {
        if (kept > 0 && range->from <= ranges->items[kept - 1].until)
            ranges->items[kept - 1].until = max64(ranges->items[kept - 1].until, range->until);
        else
            ranges->items[kept++] = *range;
    }
    ranges->count = kept;
}

range_list series_gpu_waits(const struct workload *workload, const struct history *history,
                            const uint32_t *chosen)
{
    range_list waits = {0};

    ARRAY_EACH (attempt, history->attempts) {
        struct time_range waited = attempt_waited(history, attempt);

        if (waited.from < waited.until && history_holding(history, attempt)->gpus > 0 &&
            chosen[workload->jobs.items[attempt->job].user] != ID_NONE)
            ARRAY_PUSH(waits, waited);
    }
    series_join_ranges(&waits);
    return waits;
}
