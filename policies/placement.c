#include "policies/placement.h"

static uint64_t barred_gpus(const struct node *node, uint64_t types)
{
    uint64_t gpus = 0;

    for (; types; types &= types - 1)
        gpus |= node_gpus(node, lowest_bit(types));
    return gpus;
}

/* The least count of a resource that lets a node give `wanted` of it. What is only observed is
 * always there, but a job still gets no more than the node has.
 */
static int64_t least_count(int64_t wanted, int64_t size, bool is_scheduled, bool takes_all,
                           int64_t most)
{
    if (wanted > size || (takes_all && size > most))
        return INT64_MAX;
    if (takes_all)
        return size;
    return is_scheduled && wanted > 0 ? wanted : ROOM_OPEN_CPUS;
}

struct threshold placement_threshold(const struct site *site, const struct query *query,
                                     const struct candidate *candidate)
{
    const struct shape *shape = &query->alternative->shape;
    const struct node *node = &site->nodes.items[candidate->node];
    int64_t mem_mib = node->mem_mib ? shape->each_node.mem_mib + shape->each_unit.mem_mib : 0;
    struct threshold threshold = {
        .cpus = least_count(shape->each_node.cpus + shape->each_unit.cpus, node->cpus,
                            site->settings.placement.schedule_cpus, shape->all_cpus,
                            query->node_most.cpus),
        .mem_mib = least_count(mem_mib, node->mem_mib, site->settings.placement.schedule_memory,
                               shape->all_mem, query->node_most.mem_mib),
        .gpus = shape->each_node.gpus + shape->each_unit.gpus,
        .permitted = candidate->gpus,
    };

    if (shape->all_gpus)
        threshold.gpus = bit_count(candidate->gpus) > query->node_most.gpus
                             ? INT64_MAX
                             : max64(threshold.gpus, bit_count(candidate->gpus));
    if (query->barred_types)
        threshold.permitted &= ~barred_gpus(node, query->barred_types);
    return threshold;
}

static int64_t units_within(int64_t units, int64_t left, int64_t each)
{
    return each ? min64(units, left / each) : units;
}

uint32_t placement_units(const struct site *site, const struct shape *shape,
                         const struct offer *offer)
{
    const struct node *node = &site->nodes.items[offer->candidate->node];
    int64_t cpus = site->settings.placement.schedule_cpus ? offer->room.cpus : node->cpus;
    int64_t mem_mib =
        site->settings.placement.schedule_memory ? offer->room.mem_mib : node->mem_mib;
    int64_t units = shape->node_units;

    if (units == 1)
        return 1;
    units = units_within(units, cpus - shape->each_node.cpus, shape->each_unit.cpus);
    if (node->mem_mib)
        units = units_within(units, mem_mib - shape->each_node.mem_mib, shape->each_unit.mem_mib);
    return (uint32_t)units_within(units, bit_count(offer->room.gpus) - shape->each_node.gpus,
                                  shape->each_unit.gpus);
}

static bool is_better(const struct offer *a, const struct offer *b)
{
    if (a->weight != b->weight)
        return a->weight < b->weight;
    if (a->run != b->run)
        return a->run_cpus != b->run_cpus ? a->run_cpus < b->run_cpus : a->run < b->run;
    return a->score != b->score ? a->score < b->score : a->candidate->node < b->candidate->node;
}

static void swap(struct offer *a, struct offer *b)
{
    struct offer held = *a;

    *a = *b;
    *b = held;
}

/* The offer from `first` on, no heavier than `weight`, that comes closest to `wanted` units. */
static struct offer *best_offer(offer_list *offers, size_t first, uint32_t weight, int64_t wanted)
{
    struct offer *best = NULL;

    for (size_t i = first; i < offers->count; i++) {
        struct offer *offer = &offers->items[i];

        if (offer->weight > weight)
            continue;

        int64_t gain = best ? min64(offer->units, wanted) - min64(best->units, wanted) : 1;

        if (gain > 0 || (gain == 0 && is_better(offer, best)))
            best = offer;
    }
    return best;
}

/* Takes the required nodes, then each time the best node that can hold its share of what is
 * missing, or else the one that holds most. That needs no more nodes than any other choice.
 */
static bool take_fewest_nodes(const struct alternative *alternative, offer_list *offers,
                              uint32_t weight)
{
    const struct shape *shape = &alternative->shape;
    int64_t missing = shape->units;
    size_t chosen = 0;

    for (; chosen < alternative->required_count; chosen++)
        missing -= offers->items[chosen].units;
    for (; missing > 0 || chosen < shape->min_nodes; chosen++) {
        int64_t sharers = max64((int64_t)shape->min_nodes - (int64_t)chosen, 1);
        struct offer *best =
            best_offer(offers, chosen, weight, max64((missing - 1) / sharers + 1, 1));

        if (!best || chosen >= shape->max_nodes)
            return false;
        missing -= best->units;
        swap(best, &offers->items[chosen]);
    }
    if (chosen > shape->max_nodes || chosen > shape->units)
        return false;

    int64_t left = shape->units;

    for (size_t i = 0; i < chosen; i++) {
        offers->items[i].taken =
            (uint32_t)min64(offers->items[i].units, left - (int64_t)(chosen - 1 - i));
        left -= offers->items[i].taken;
    }
    offers->count = chosen;
    return true;
}

/* Heavier nodes come into play only when the lighter ones do not suffice. */
static bool take_by_weight(const struct alternative *alternative, offer_list *offers)
{
    size_t required = 0;

    for (size_t i = 0; alternative->required_count && i < offers->count; i++) {
        if (offers->items[i].candidate->is_required)
            swap(&offers->items[i], &offers->items[required++]);
    }
    if (required < alternative->required_count)
        return false;
    for (int64_t tried = -1;;) {
        int64_t weight = INT64_MAX;

        ARRAY_EACH (offer, *offers) {
            if (offer->weight > tried)
                weight = min64(weight, offer->weight);
        }
        if (weight == INT64_MAX)
            return false;
        if (take_fewest_nodes(alternative, offers, (uint32_t)weight))
            return true;
        tried = weight;
    }
}

/* Whether the job only wants so many resources, wherever they are. */
static bool is_loose(const struct alternative *alternative)
{
    const struct shape *shape = &alternative->shape;
    const struct need *base = &shape->each_node;

    return !base->cpus && !base->mem_mib && !base->gpus && !alternative->required_count &&
           shape->min_nodes == 1 && shape->node_units == shape->units &&
           shape->max_nodes >= min64(shape->units, alternative->candidate_count);
}

/* OAR's way: single resources in their order, however many nodes that takes. A node's occupied
 * GPUs rank 4 worse than its others, so it may be drawn on twice.
 */
static void take_in_order(const struct shape *shape, offer_list *offers)
{
    for (int64_t left = shape->units; left > 0;) {
        struct offer *best = NULL;

        ARRAY_EACH (offer, *offers) {
            if (offer->taken < offer->units && (!best || is_better(offer, best)))
                best = offer;
        }
        INVARIANT(best);

        int64_t unoccupied = units_within(
            best->units, bit_count(best->room.gpus & ~best->occupied_gpus), shape->each_unit.gpus);
        int64_t reach = best->taken < unoccupied ? unoccupied : best->units;
        int64_t units = min64(reach - best->taken, left);

        best->taken += (uint32_t)units;
        best->score += 4;
        left -= units;
    }
}

static uint64_t lowest_gpus(uint64_t gpus, int64_t count)
{
    uint64_t rest = gpus;

    for (; rest && count > 0; count--)
        rest &= rest - 1;
    return gpus & ~rest;
}

struct slice placement_slice(const struct site *site, const struct shape *shape,
                             const struct offer *offer)
{
    const struct node *node = &site->nodes.items[offer->candidate->node];
    int64_t cpus = shape->each_node.cpus + shape->each_unit.cpus * offer->taken;
    int64_t mem_mib = shape->each_node.mem_mib + shape->each_unit.mem_mib * offer->taken;
    int64_t count = shape->each_node.gpus + shape->each_unit.gpus * offer->taken;
    uint64_t gpus = shape->all_gpus ? offer->room.gpus : 0;

    if (count && !gpus) {
        gpus = lowest_gpus(offer->room.gpus & ~offer->occupied_gpus, count);
        gpus |= lowest_gpus(offer->room.gpus & offer->occupied_gpus, count - bit_count(gpus));
    }
    return (struct slice){
        .node = offer->candidate->node,
        .cpus = (int32_t)(shape->all_cpus ? node->cpus : cpus),
        .mem_mib = shape->all_mem ? max64(node->mem_mib, mem_mib) : mem_mib,
        .gpus = gpus,
    };
}

bool placement_choose(const struct site *site, const struct alternative *alternative,
                      offer_list *offers, slice_list *out)
{
    const struct shape *shape = &alternative->shape;
    int64_t units = 0;

    ARRAY_EACH (offer, *offers)
        units += offer->units;
    if (units < shape->units || offers->count < shape->min_nodes)
        return false;

    if (needs_one_node(alternative)) {
        struct offer *best = best_offer(offers, 0, UINT32_MAX, 1);

        best->taken = 1;
        out->count = 0;
        ARRAY_PUSH(*out, placement_slice(site, shape, best));
        return true;
    }
    if (site->settings.placement.rule == PLACEMENT_RESOURCE_ORDER && is_loose(alternative))
        take_in_order(shape, offers);
    else if (!take_by_weight(alternative, offers))
        return false;

    out->count = 0;
    ARRAY_EACH (offer, *offers) {
        if (offer->taken)
            ARRAY_PUSH(*out, placement_slice(site, shape, offer));
    }
    ARRAY_SORT(*out, slice_compare);
    return true;
}
