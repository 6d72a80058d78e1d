/* Follows each node's load through a simulation, for the resources that nothing kept in bounds. */
#include <math.h>

#include "sim/summary.h"

#define DIGIT_BITS 11
#define DIGIT_VALUES (1 << DIGIT_BITS)

/* A start or an end. */
struct change {
    int64_t at_s; /* From the start of the span. */
    uint32_t holding;
    int32_t sign;
};

typedef ARRAY(struct change) change_list;

struct node_load {
    int64_t held;
    int64_t since_s;
};

/* Radix sort by time, lowest digit first. */
static void sort_changes(change_list *changes, int64_t latest_s)
{
    struct change *spare = xcalloc(changes->count, sizeof *spare);

    for (int shift = 0; latest_s >> shift; shift += DIGIT_BITS) {
        size_t next[DIGIT_VALUES + 1] = {0};
        struct change *sorted = spare;

        ARRAY_EACH (change, *changes)
            next[(change->at_s >> shift) % DIGIT_VALUES + 1]++;
        for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
            next[digit] += next[digit - 1];
        ARRAY_EACH (change, *changes)
            sorted[next[(change->at_s >> shift) % DIGIT_VALUES]++] = *change;
        spare = changes->items;
        changes->items = sorted;
        changes->capacity = changes->count;
    }
    free(spare);
}

static change_list list_changes(const struct history *history, struct time_range span)
{
    change_list changes = {0};

    ARRAY_EACH (attempt, history->attempts) {
        int64_t run_s = attempt_held_s(history, attempt);
        int64_t start_s = max64(attempt->start - span.from, 0);

        if (run_s == 0 || history_holding(history, attempt)->slices == ID_NONE)
            continue;
        ARRAY_PUSH(changes, (struct change){start_s, attempt->holding, 1});
        ARRAY_PUSH(changes, (struct change){start_s + run_s, attempt->holding, -1});
    }
    sort_changes(&changes, span.until - span.from);
    return changes;
}

static int64_t node_capacity(const struct node *node, enum resource resource)
{
    return resource_pick(resource, (int64_t)node->devices.count, node->cpus, node->mem_mib);
}

/* A load counts only once it has lasted, so the order of changes within an instant has no effect.
 */
static struct oversubscription measure(const struct results *results, const change_list *changes,
                                       enum resource resource)
{
    const struct history *history = results->history;
    struct node_load *loads = xcalloc(results->site->nodes.count, sizeof *loads);
    struct oversubscription found = {.resource = resource, .worst_node = ID_NONE};
    double over_s = 0;

    ARRAY_EACH (change, *changes) {
        const struct holding *holding = intern_bytes(&history->holdings, change->holding);
        const struct slice *slices = intern_bytes(&history->slices, holding->slices);

        for (const struct slice *slice = slices; slice < slices + holding->node_count; slice++) {
            struct node_load *load = &loads[slice->node];
            int64_t capacity = node_capacity(&results->site->nodes.items[slice->node], resource);
            int64_t lasted_s = capacity > 0 ? change->at_s - load->since_s : 0;

            if (load->held > capacity)
                over_s += (double)lasted_s;
            if (lasted_s > 0 && (double)load->held / (double)capacity > found.peak_ratio) {
                found.peak_ratio = (double)load->held / (double)capacity;
                found.worst_node = slice->node;
            }
            load->held += change->sign * resource_pick(resource, 0, slice->cpus, slice->mem_mib);
            load->since_s = change->at_s;
        }
    }
    free(loads);
    found.node_hours = over_s / HOUR_S;
    if (found.worst_node == ID_NONE)
        found.node_hours = found.peak_ratio = NAN;
    return found;
}

static bool is_ever_held(const struct history *history, enum resource resource)
{
    for (uint32_t id = 0; id < intern_count(&history->holdings); id++) {
        const struct holding *holding = intern_bytes(&history->holdings, id);

        if (resource_pick(resource, 0, holding->cpus, holding->mem_mib) > 0)
            return true;
    }
    return false;
}

void summary_find_oversubscriptions(struct summary *summary)
{
    const struct settings *settings = &summary->of.site->settings;
    const struct history *history = summary->of.history;
    change_list changes = {0};

    if ((!settings->placement.schedule_cpus && is_ever_held(history, RESOURCE_CPUS)) ||
        (!settings->placement.schedule_memory && is_ever_held(history, RESOURCE_MEM_MIB)))
        changes = list_changes(history, summary->span);
    if (!settings->placement.schedule_cpus)
        ARRAY_PUSH(summary->oversubscriptions, measure(&summary->of, &changes, RESOURCE_CPUS));
    if (!settings->placement.schedule_memory)
        ARRAY_PUSH(summary->oversubscriptions, measure(&summary->of, &changes, RESOURCE_MEM_MIB));
    free(changes.items);
}
