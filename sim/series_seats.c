#include "sim/series_seats.h"

#include "sim/downtime.h"
#include "sim/seating.h"

static struct time_range time_run(const struct history *history, const struct attempt *attempt)
{
    return (struct time_range){attempt->start, attempt->start + attempt_run_s(history, attempt)};
}

static struct time_range overlap(struct time_range a, struct time_range b)
{
    return (struct time_range){max64(a.from, b.from), min64(a.until, b.until)};
}

static void visit_simulated(const struct history *history, seat_visitor *visit, void *context)
{
    ARRAY_EACH (attempt, history->attempts) {
        if (attempt_run_s(history, attempt) == 0)
            continue;

        const struct interned *slices =
            &history->slices.entries.items[history_holding(history, attempt)->slices];

        visit(context, attempt,
              (struct allocation){slices->bytes, slices->size / sizeof(struct slice)});
    }
}

static bool knows_devices(const struct history *history)
{
    ARRAY_EACH (attempt, history->attempts)
        if (attempt_run_s(history, attempt) > 0 &&
            history_holding(history, attempt)->slices == ID_NONE)
            return false;
    return true;
}

struct seat_doubts series_seats(const struct results *results, seat_visitor *visit, void *context)
{
    const struct site *site = results->site;
    const struct history *history = results->history;
    struct seat_doubts doubts = {.is_guessed = !knows_devices(history)};

    if (!doubts.is_guessed) {
        visit_simulated(history, visit, context);
        return doubts;
    }

    struct candidate *candidates = xcalloc(site->nodes.count, sizeof *candidates);
    struct alternative anywhere = {.candidate_count = (uint32_t)site->nodes.count,
                                   .candidates = candidates};
    seating_turns turns = seating_order(history);
    struct seating seating;

    for (uint32_t node = 0; node < site->nodes.count; node++)
        candidates[node] =
            (struct candidate){.node = node, .gpus = node_gpus(&site->nodes.items[node], ID_NONE)};
    seating_init(&seating, site, history, TIME_NEVER);
    ARRAY_EACH (turn, turns) {
        bool has_moved;
        struct allocation allocation = seating_place(
            &seating, turn->attempt, time_run(history, turn->attempt).until, &anywhere, &has_moved);

        doubts.unseated += allocation.count == 0;
        if (allocation.count == 0)
            continue;
        doubts.moved += has_moved || (site->nodes.count > 1 &&
                                      history_holding(history, turn->attempt)->nodes == ID_NONE);
        visit(context, turn->attempt, allocation);
    }
    seating_clear(&seating);
    ARRAY_FREE(turns);
    free(candidates);
    return doubts;
}

struct outage_view series_outages(const struct results *results)
{
    if (results->run)
        return (struct outage_view){results->run->outages.items, results->run->outages.count};
    return (struct outage_view){results->site->conditions.outages.items,
                                results->site->conditions.outages.count};
}

double *series_down(const struct results *results, const struct series_query *query)
{
    struct outage_view outages = series_outages(results);
    struct time_range span = history_span(results->history);
    struct series_sum sum = series_sum_begin(query, 1);
    struct site site = *results->site;

    site.conditions.outages.items = (struct outage *)outages.items;
    site.conditions.outages.count = outages.count;

    down_steps steps = downtime_steps(results->history, &site);

    for (size_t i = 0; i + 1 < steps.count; i++)
        series_sum_add(&sum, 0,
                       overlap(span, (struct time_range){steps.items[i].at, steps.items[i + 1].at}),
                       (double)steps.items[i].amounts[query->resource]);
    ARRAY_FREE(steps);
    return series_sum_finish(&sum);
}

/* The one type that these nodes have, or ID_NONE. No nodes stand for all of the site's. */
static uint32_t only_type(const struct site *site, const id_list *nodes)
{
    uint32_t type = ID_NONE;

    if (nodes->count == 0)
        return site->gpu_types.count == 1 ? 0 : ID_NONE;
    ARRAY_EACH (node, *nodes)
        ARRAY_EACH (device, site->nodes.items[*node].devices) {
            if (type != ID_NONE && type != device->type)
                return ID_NONE;
            type = device->type;
        }
    return type;
}

/* By the holding's text such as "a4000=2,a6000=1", and the rest by its nodes. */
static void count_types(const struct results *results, const struct holding *holding,
                        const id_list *nodes, int32_t *counts)
{
    const struct site *site = results->site;
    const char *at = holding->gpu_types == ID_NONE
                         ? ""
                         : intern_text(&results->history->texts, holding->gpu_types);
    int64_t left = holding_amount(holding, RESOURCE_GPUS);

    for (const char *equals; (equals = strchr(at, '='));) {
        char *name = xstrndup(at, (size_t)(equals - at));
        uint32_t type = site_find_gpu_type(site, name);
        char *end;
        int64_t count = min64(strtoll(equals + 1, &end, 10), left);

        if (type != ID_NONE) {
            counts[type] += (int32_t)count;
            left -= count;
        }
        free(name);
        at = end + (*end == ',');
    }

    uint32_t type = left > 0 ? only_type(site, nodes) : ID_NONE;

    counts[type == ID_NONE ? site->gpu_types.count : type] += (int32_t)left;
}

double *series_used_by_type(const struct results *results, const struct series_query *query)
{
    const struct history *history = results->history;
    size_t groups = results->site->gpu_types.count + 1;
    struct whereabouts whereabouts = whereabouts_find(history, results->site);
    int32_t *counts = xcalloc(whereabouts.count * groups, sizeof *counts);
    struct series_sum sum = series_sum_begin(query, groups);

    for (uint32_t id = 0; id < whereabouts.count; id++)
        count_types(results, intern_bytes(&history->holdings, id), &whereabouts.by_holding[id],
                    counts + id * groups);
    ARRAY_EACH (attempt, history->attempts) {
        const int32_t *own = counts + attempt->holding * groups;

        if (series_group(query, results->workload->jobs.items[attempt->job].user) == ID_NONE)
            continue;
        for (size_t type = 0; type < groups; type++)
            if (own[type])
                series_sum_add(&sum, type, time_run(history, attempt), own[type]);
    }
    whereabouts_clear(&whereabouts);
    free(counts);
    return series_sum_finish(&sum);
}

struct gpu_downtime {
    const struct results *results;
    range_list (*ranges)[NODE_GPUS_MAX]; /* By node and GPU: ascending, and apart. */
    struct series_sum sum;
};

static void add_overlaps(struct gpu_downtime *down, uint32_t node, uint32_t gpu,
                         struct time_range during, double amount)
{
    uint32_t type = down->results->site->nodes.items[node].devices.items[gpu].type;

    ARRAY_EACH (range, down->ranges[node][gpu]) {
        if (range->from >= during.until)
            break;
        if (range->until > during.from)
            series_sum_add(&down->sum, type, overlap(*range, during), amount);
    }
}

/* A job that runs on a draining node is still using it. */
static void take_off_held(void *context, const struct attempt *attempt,
                          struct allocation allocation)
{
    struct gpu_downtime *down = context;

    for (size_t i = 0; i < allocation.count; i++)
        for (uint64_t gpus = allocation.slices[i].gpus; gpus; gpus &= gpus - 1)
            add_overlaps(down, allocation.slices[i].node, lowest_bit(gpus),
                         time_run(down->results->history, attempt), -1);
}

double *series_down_by_type(const struct results *results, const struct series_query *query)
{
    const struct site *site = results->site;
    struct outage_view outages = series_outages(results);
    struct time_range span = history_span(results->history);
    struct gpu_downtime down = {results, xcalloc(site->nodes.count, sizeof *down.ranges),
                                series_sum_begin(query, site->gpu_types.count)};

    for (size_t i = 0; i < outages.count; i++) {
        const struct outage *outage = &outages.items[i];

        if (!outage_stops_service(outage))
            continue;
        for (uint32_t gpu = 0; gpu < site->nodes.items[outage->node].devices.count; gpu++)
            if (!outage->gpus || outage->gpus & bit(gpu))
                ARRAY_PUSH(down.ranges[outage->node][gpu],
                           (struct time_range){outage->from, outage->until});
    }
    for (uint32_t node = 0; node < site->nodes.count; node++)
        for (uint32_t gpu = 0; gpu < site->nodes.items[node].devices.count; gpu++) {
            series_join_ranges(&down.ranges[node][gpu]);
            add_overlaps(&down, node, gpu, span, 1);
        }
    if (outages.count > 0)
        series_seats(results, take_off_held, &down);
    for (size_t node = 0; node < site->nodes.count; node++)
        for (size_t gpu = 0; gpu < site->nodes.items[node].devices.count; gpu++)
            ARRAY_FREE(down.ranges[node][gpu]);
    free(down.ranges);
    return series_sum_finish(&down.sum);
}
