/* Placement: which nodes and GPUs one alternative of a job gets. */
#include "tests/reference/ref_rules.h"

/* What one candidate node has for the job. */
struct offer {
    const struct candidate *candidate;
    const struct node *node;
    struct ref_room room;
    uint64_t usable_gpus;
    uint64_t occupied_gpus; /* By besteffort jobs and those thought away. */
    int64_t besteffort_jobs;
    int64_t units;    /* 0 if the job cannot use the node. */
    int64_t run_cpus; /* Usable in its run of adjacent nodes that fit, under best_fit. */
    size_t run;
    int64_t score; /* Lower is better. */
    int64_t taken;
};

struct offers {
    struct offer items[REF_NODES_MAX];
    size_t count;
};

struct ref_option ref_plain_option(const struct alternative *alternative)
{
    return (struct ref_option){.alternative = alternative,
                               .node_most = {INT64_MAX, INT64_MAX, INT64_MAX}};
}

static struct need need_for(const struct shape *shape, int64_t units)
{
    return (struct need){shape->each_node.cpus + units * shape->each_unit.cpus,
                         shape->each_node.mem_mib + units * shape->each_unit.mem_mib,
                         shape->each_node.gpus + units * shape->each_unit.gpus};
}

static bool has_whole_parts(const struct ref_option *option, const struct offer *offer)
{
    const struct shape *shape = &option->alternative->shape;
    const struct node *node = offer->node;

    if (shape->all_cpus && (offer->room.cpus < node->cpus || node->cpus > option->node_most.cpus))
        return false;
    if (shape->all_mem &&
        (offer->room.mem_mib < node->mem_mib || node->mem_mib > option->node_most.mem_mib))
        return false;
    return !shape->all_gpus || (offer->usable_gpus == offer->candidate->gpus &&
                                bit_count(offer->usable_gpus) <= option->node_most.gpus);
}

/* What is not scheduled is always there, up to the size of the node. Unknown memory has no end. */
static bool takes(const struct settings *settings, const struct ref_option *option,
                  const struct offer *offer, int64_t units)
{
    struct need need = need_for(&option->alternative->shape, units);
    const struct node *node = offer->node;
    int64_t cpus = settings->placement.schedule_cpus ? max64(offer->room.cpus, 0) : node->cpus;
    int64_t mem_mib =
        settings->placement.schedule_memory ? max64(offer->room.mem_mib, 0) : node->mem_mib;

    return !offer->room.is_closed && units <= option->alternative->shape.node_units &&
           need.cpus <= cpus && (need.mem_mib <= mem_mib || node->mem_mib == 0) &&
           need.gpus <= bit_count(offer->usable_gpus) && has_whole_parts(option, offer);
}

/* A job with GPUs has no use for the CPUs that are left over from whole tasks. */
static int64_t usable_cpus(const struct shape *shape, const struct offer *offer)
{
    int64_t task_cpus = shape->each_unit.cpus > 0 ? shape->each_unit.cpus : shape->each_node.cpus;

    return need_for(shape, 1).gpus > 0 && task_cpus > 0 ? offer->room.cpus / task_cpus * task_cpus
                                                        : offer->room.cpus;
}

static int64_t score(enum placement_kind rule, const struct shape *shape, const struct offer *offer)
{
    bool has_only_occupied = offer->usable_gpus && !(offer->usable_gpus & ~offer->occupied_gpus);

    switch (rule) {
    case PLACEMENT_PACK:
        return bit_count(offer->room.gpus) * INT64_C(1000000) + offer->room.cpus;
    case PLACEMENT_BEST_FIT:
        return usable_cpus(shape, offer);
    case PLACEMENT_LEAST_LOADED:
        return -offer->room.cpus;
    case PLACEMENT_RESOURCE_ORDER:
        return 2 * offer->besteffort_jobs + (has_only_occupied ? 4 : 0);
    case PLACEMENT_FIRST_FIT:
        break;
    }
    return 0;
}

static void note_occupants(const struct ref_plan *plan, struct offer *offer)
{
    ARRAY_EACH (job, plan->ref->running) {
        const struct slice *slice = ref_slice_on(*job, offer->candidate->node);

        if (slice && ((*job)->runs_besteffort || id_list_has(&plan->lifted, (*job)->id)))
            offer->occupied_gpus |= slice->gpus;
        offer->besteffort_jobs +=
            slice && (*job)->runs_besteffort && (*job)->start < plan->ref->now;
    }
}

static struct offer offer_of(const struct ref_plan *plan, const struct ref_option *option,
                             const struct candidate *candidate, enum ref_view view, sched_time at)
{
    const struct site *site = plan->ref->site;
    struct time_range during = {at, at + option->length_s};
    struct offer offer = {.candidate = candidate,
                          .node = &site->nodes.items[candidate->node],
                          .room = ref_room(plan, candidate->node, view, during)};

    offer.usable_gpus = offer.room.gpus & candidate->gpus;
    for (uint32_t gpu = 0; gpu < offer.node->devices.count; gpu++) {
        if (option->barred_types & bit(offer.node->devices.items[gpu].type))
            offer.usable_gpus &= ~bit(gpu);
    }
    if (view == VIEW_FREE || view == VIEW_PLAN)
        note_occupants(plan, &offer);
    while (takes(&site->settings, option, &offer, offer.units + 1))
        offer.units++;
    offer.score = score(site->settings.placement.rule, &option->alternative->shape, &offer);
    return offer;
}

/* Offers are looked at in the site's order, so the first wins a tie. */
static bool is_better(const struct offer *a, const struct offer *b)
{
    if (a->node->weight != b->node->weight)
        return a->node->weight < b->node->weight;
    if (a->run_cpus != b->run_cpus)
        return a->run_cpus < b->run_cpus;
    return a->run != b->run ? a->run < b->run : a->score < b->score;
}

static void find_runs(struct offers *offers)
{
    for (size_t i = 1; i < offers->count; i++) {
        const struct offer *before = &offers->items[i - 1];
        struct offer *offer = &offers->items[i];
        bool continues = before->units && offer->units &&
                         before->candidate->node + 1 == offer->candidate->node &&
                         before->node->weight == offer->node->weight;

        offer->run = continues ? before->run : i;
    }
    for (size_t i = 0; i < offers->count; i++) {
        for (size_t k = 0; k < offers->count; k++) {
            if (offers->items[k].run == offers->items[i].run)
                offers->items[i].run_cpus += offers->items[k].score;
        }
    }
}

/* The best unused node that can hold `share` units, or else the one that holds most. */
static struct offer *next_node(struct offers *offers, uint32_t max_weight, int64_t share)
{
    struct offer *best = NULL;

    for (struct offer *offer = offers->items; offer < offers->items + offers->count; offer++) {
        if (offer->taken || !offer->units || offer->node->weight > max_weight)
            continue;
        if (!best || min64(offer->units, share) > min64(best->units, share) ||
            (min64(offer->units, share) == min64(best->units, share) && is_better(offer, best)))
            best = offer;
    }
    return best;
}

/* Takes the required nodes and then others, until they can hold the job. Each gets one unit, and
 * the rest fill them up in the order in which they were chosen.
 */
static bool take_nodes(const struct shape *shape, struct offers *offers, uint32_t max_weight)
{
    struct offer *chosen[REF_NODES_MAX];
    int64_t count = 0;
    int64_t missing = shape->units;

    for (struct offer *offer = offers->items; offer < offers->items + offers->count; offer++) {
        offer->taken = offer->candidate->is_required ? 1 : 0;
        if (offer->taken > offer->units)
            return false;
        if (offer->taken) {
            chosen[count++] = offer;
            missing -= offer->units;
        }
    }
    while (missing > 0 || count < shape->min_nodes) {
        int64_t sharers = max64(shape->min_nodes - count, 1);
        struct offer *next =
            next_node(offers, max_weight, max64((missing + sharers - 1) / sharers, 1));

        if (!next)
            return false;
        next->taken = 1;
        chosen[count++] = next;
        missing -= next->units;
    }
    if (count > shape->max_nodes || count > shape->units)
        return false;
    for (int64_t i = 0, left = shape->units - count; i < count; i++) {
        for (; left > 0 && chosen[i]->taken < chosen[i]->units; left--)
            chosen[i]->taken++;
    }
    return true;
}

/* Uses no heavier a node than it must. */
static bool take_lightest_nodes(const struct shape *shape, struct offers *offers)
{
    uint32_t heaviest = 0;

    for (size_t i = 0; i < offers->count; i++)
        heaviest = (uint32_t)max64(heaviest, offers->items[i].node->weight);
    for (uint32_t weight = 0; weight <= heaviest; weight++) {
        if (take_nodes(shape, offers, weight))
            return true;
    }
    return false;
}

static bool wants_units_anywhere(const struct alternative *alternative)
{
    const struct shape *shape = &alternative->shape;

    return shape->each_node.cpus + shape->each_node.mem_mib + shape->each_node.gpus == 0 &&
           alternative->required_count == 0 && shape->min_nodes == 1 &&
           shape->node_units == shape->units &&
           shape->max_nodes >= min64(shape->units, alternative->candidate_count);
}

/* OAR's way: one unit at a time. A node ranks 4 worse once its unoccupied GPUs are used up. */
static bool take_single_units(const struct shape *shape, struct offers *offers)
{
    for (uint32_t unit = 0; unit < shape->units; unit++) {
        struct offer *best = NULL;

        for (struct offer *offer = offers->items; offer < offers->items + offers->count; offer++) {
            if (offer->taken < offer->units && (!best || is_better(offer, best)))
                best = offer;
        }
        if (!best)
            return false;
        best->taken++;
        if (shape->each_unit.gpus &&
            best->taken ==
                bit_count(best->usable_gpus & ~best->occupied_gpus) / shape->each_unit.gpus)
            best->score += 4;
    }
    return true;
}

/* The lowest GPUs, but occupied ones last. */
static uint64_t pick_gpus(const struct offer *offer, int64_t count)
{
    uint64_t by_preference[] = {offer->usable_gpus & ~offer->occupied_gpus, offer->usable_gpus};
    uint64_t picked = 0;

    for (size_t i = 0; i < COUNT_OF(by_preference); i++) {
        for (uint32_t gpu = 0; gpu < offer->node->devices.count; gpu++) {
            if (bit_count(picked) < count)
                picked |= by_preference[i] & bit(gpu);
        }
    }
    return picked;
}

static struct slice slice_of(const struct shape *shape, const struct offer *offer)
{
    struct need need = need_for(shape, offer->taken);

    return (struct slice){
        .node = offer->candidate->node,
        .cpus = (int32_t)(shape->all_cpus ? offer->node->cpus : need.cpus),
        .mem_mib = max64(shape->all_mem ? offer->node->mem_mib : 0, need.mem_mib),
        .gpus = shape->all_gpus ? offer->usable_gpus : pick_gpus(offer, need.gpus),
    };
}

bool ref_place(const struct ref_plan *plan, const struct ref_option *option, enum ref_view view,
               sched_time at, struct ref_place *out)
{
    const struct alternative *alternative = option->alternative;
    bool goes_by_unit = plan->ref->site->settings.placement.rule == PLACEMENT_RESOURCE_ORDER &&
                        wants_units_anywhere(alternative);
    struct offers offers;

    offers.count = alternative->candidate_count;
    for (size_t i = 0; i < offers.count; i++)
        offers.items[i] = offer_of(plan, option, &alternative->candidates[i], view, at);
    if (plan->ref->site->settings.placement.rule == PLACEMENT_BEST_FIT)
        find_runs(&offers);
    if (!(goes_by_unit ? take_single_units : take_lightest_nodes)(&alternative->shape, &offers))
        return false;
    if (!out)
        return true;
    out->count = 0;
    for (size_t i = 0; i < offers.count; i++) {
        if (offers.items[i].taken)
            out->slices[out->count++] = slice_of(&alternative->shape, &offers.items[i]);
    }
    return true;
}

sched_time ref_next_release(const struct ref_plan *plan, sched_time after)
{
    sched_time next = TIME_NEVER;

    ARRAY_EACH (job, plan->ref->running) {
        if (ref_planned_end(plan->ref, *job) > after)
            next = min64(next, ref_planned_end(plan->ref, *job));
    }
    ARRAY_EACH (claim, plan->claims) {
        if (claim->during.until > after)
            next = min64(next, claim->during.until);
    }
    return next;
}
