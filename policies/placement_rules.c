/* The placement rules. Each ranks the nodes that fit; the first node wins a tie. */
#include "policies/placement.h"

/* Leaves whole nodes for large jobs, and keeps jobs without GPUs off the nodes with free ones. */
static int64_t pack(const struct offer *offer)
{
    return bit_count(offer->free_gpus) * (INT64_C(1) << 48) + offer->room.cpus;
}

static bool continues_run(const struct offer *offer)
{
    return offer[-1].candidate->node + 1 == offer->candidate->node &&
           offer[-1].weight == offer->weight;
}

/* For a job with GPUs, Slurm counts only the CPUs that make whole tasks. */
static void count_whole_tasks(const struct shape *shape, offer_list *offers)
{
    int64_t task_cpus = shape->each_unit.cpus ? shape->each_unit.cpus : shape->each_node.cpus;

    if (task_cpus < 2 || (!shape->each_node.gpus && !shape->each_unit.gpus))
        return;
    ARRAY_EACH (offer, *offers)
        offer->score -= offer->score % task_cpus;
}

/* Slurm first picks, of the runs of adjacent nodes that fit, the one with the fewest free CPUs. */
static void find_runs(offer_list *offers)
{
    for (size_t first = 0, end; first < offers->count; first = end) {
        int64_t cpus = offers->items[first].score;

        for (end = first + 1; end < offers->count && continues_run(&offers->items[end]); end++)
            cpus += offers->items[end].score;
        for (size_t i = first; i < end; i++) {
            offers->items[i].run_cpus = cpus;
            offers->items[i].run = (uint32_t)first;
        }
    }
}

/* OAR's scheduler_priority of the node's best GPU: each besteffort job adds 2 to every GPU of its
 * hosts, and 4 more to those that it holds.
 */
static int64_t resource_order(const struct offer *offer)
{
    bool all_occupied = offer->room.gpus && !(offer->room.gpus & ~offer->occupied_gpus);

    return 2 * (int64_t)offer->besteffort_jobs + (all_occupied ? 4 : 0);
}

int64_t placement_score_one(enum placement_kind rule, const struct offer *offer)
{
    switch (rule) {
    case PLACEMENT_PACK:
        return pack(offer);
    case PLACEMENT_BEST_FIT:
        return offer->room.cpus;
    case PLACEMENT_LEAST_LOADED:
        return -offer->room.cpus;
    case PLACEMENT_RESOURCE_ORDER:
        return resource_order(offer);
    case PLACEMENT_FIRST_FIT:
        break;
    }
    return 0;
}

void placement_score(enum placement_kind rule, const struct shape *shape, offer_list *offers)
{
    ARRAY_EACH (offer, *offers)
        offer->score = placement_score_one(rule, offer);
    if (rule == PLACEMENT_BEST_FIT) {
        count_whole_tasks(shape, offers);
        find_runs(offers);
    }
}
