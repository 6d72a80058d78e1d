#include "policies/request.h"

struct request_pool {
    const struct site *site;
    struct intern candidates;
    struct intern alternatives;
    struct intern refusals;
    struct intern footprints;
    struct intern requests;
    ARRAY(struct candidate) required;
    ARRAY(struct alternative) draft;
    ARRAY(struct request *) by_id;
};

struct request_pool *request_pool_create(const struct site *site)
{
    struct request_pool *pool = xcalloc(1, sizeof *pool);

    pool->site = site;
    return pool;
}

void request_pool_destroy(struct request_pool *pool)
{
    if (!pool)
        return;
    ARRAY_EACH (request, pool->by_id)
        free(*request);
    free(pool->by_id.items);
    free(pool->draft.items);
    free(pool->required.items);
    intern_clear(&pool->candidates);
    intern_clear(&pool->alternatives);
    intern_clear(&pool->refusals);
    intern_clear(&pool->footprints);
    intern_clear(&pool->requests);
    free(pool);
}

static const void *keep(struct intern *table, const void *bytes, size_t size)
{
    return intern_bytes(table, intern_add(table, bytes, size));
}

/* No site has this much of anything, and sums of such amounts stay in range. */
#define AMOUNT_MAX (INT64_C(1) << 50)

static int64_t product(int64_t amount, int64_t count)
{
    return count && amount > AMOUNT_MAX / count ? AMOUNT_MAX : amount * count;
}

static struct need need_of(const struct shape *shape, int64_t nodes, int64_t units)
{
    return (struct need){
        product(shape->each_node.cpus, nodes) + product(shape->each_unit.cpus, units),
        product(shape->each_node.mem_mib, nodes) + product(shape->each_unit.mem_mib, units),
        product(shape->each_node.gpus, nodes) + product(shape->each_unit.gpus, units),
    };
}

/* Tightens the node counts, and turns a job that must stay on one node into a single unit, which
 * is the planner's fast case. Writes field by field, since the bytes are compared.
 */
static void settle_shape(struct alternative *out, const struct shape *draft)
{
    struct shape *shape = &out->shape;
    int64_t most = min64(min64(draft->max_nodes, draft->units), out->candidate_count);

    shape->each_node = draft->each_node;
    shape->each_unit = draft->each_unit;
    shape->units = draft->units;
    shape->node_units = (uint32_t)min64(draft->node_units, draft->units);
    shape->min_nodes = draft->min_nodes;
    shape->max_nodes = (uint32_t)max64(most, draft->min_nodes);
    shape->all_cpus = draft->all_cpus;
    shape->all_mem = draft->all_mem;
    shape->all_gpus = draft->all_gpus;
    if (shape->max_nodes == 1 && shape->units == shape->node_units) {
        shape->each_node = need_of(draft, 1, draft->units);
        shape->each_unit = (struct need){0};
        shape->units = shape->node_units = 1;
    }
}

static struct totals least_of(const struct site *site, const struct alternative *alternative)
{
    const struct shape *shape = &alternative->shape;
    int64_t nodes = max64(shape->min_nodes, alternative->required_count);
    struct need need = need_of(shape, nodes, shape->units);
    struct need smallest = {AMOUNT_MAX, AMOUNT_MAX, AMOUNT_MAX};

    if (alternative->candidate_count == 0 ||
        !(shape->all_cpus || shape->all_mem || shape->all_gpus))
        return (struct totals){nodes, need.cpus, need.mem_mib, need.gpus};
    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        const struct candidate *candidate = &alternative->candidates[i];
        const struct node *node = &site->nodes.items[candidate->node];

        smallest.cpus = min64(smallest.cpus, node->cpus);
        smallest.mem_mib = min64(smallest.mem_mib, node->mem_mib);
        smallest.gpus = min64(smallest.gpus, bit_count(candidate->gpus));
    }
    return (struct totals){
        nodes,
        max64(need.cpus, shape->all_cpus ? product(smallest.cpus, nodes) : 0),
        max64(need.mem_mib, shape->all_mem ? product(smallest.mem_mib, nodes) : 0),
        max64(need.gpus, shape->all_gpus ? product(smallest.gpus, nodes) : 0),
    };
}

/* `out` is zeroed. */
static void settle_alternative(struct request_pool *pool, struct alternative *out,
                               const struct alternative *draft)
{
    const struct candidate *candidates = draft->candidates;

    INVARIANT(draft->shape.min_nodes >= 1 && draft->shape.node_units >= 1 && draft->limit_s >= 1);
    pool->required.count = 0;
    for (uint32_t i = 0; i < draft->candidate_count; i++) {
        if (candidates[i].is_required)
            ARRAY_PUSH(pool->required, candidates[i]);
    }
    out->required_count = (uint32_t)pool->required.count;
    out->candidate_count = draft->candidate_count;
    if (out->required_count >= max64(1, min64(draft->shape.max_nodes, draft->shape.units))) {
        candidates = pool->required.items;
        out->candidate_count = out->required_count;
    }
    out->candidates =
        keep(&pool->candidates, candidates, out->candidate_count * sizeof *candidates);
    out->limit_s = draft->limit_s;
    out->gpu_type = draft->gpu_type;
    settle_shape(out, &draft->shape);
    out->least = least_of(pool->site, out);
}

static bool is_cpus_only(const struct site *site, const struct request *request)
{
    const struct alternative *only = request->alternatives;

    return request->alternative_count == 1 && only->candidate_count == 1 &&
           only->shape.units == 1 && only->shape.min_nodes == 1 && !only->shape.all_cpus &&
           !only->shape.all_mem && !only->shape.all_gpus && !only->least.mem_mib &&
           !only->least.gpus && only->least.cpus > 0 &&
           only->least.cpus <= site->nodes.items[only->candidates[0].node].cpus;
}

const struct request *request_intern(struct request_pool *pool, const struct request *draft)
{
    struct request request;

    INVARIANT(draft->alternative_count <= ALTERNATIVES_MAX);
    INVARIANT(draft->alternative_count > 0 || draft->refusal);
    memset(&request, 0, sizeof request);
    pool->draft.count = 0;
    ARRAY_EXTEND(pool->draft, draft->alternative_count);
    for (uint32_t i = 0; i < draft->alternative_count; i++) {
        settle_alternative(pool, &pool->draft.items[i], &draft->alternatives[i]);

        struct totals least = pool->draft.items[i].least;
        struct totals so_far = i ? request.least : least;

        request.least =
            (struct totals){min64(so_far.nodes, least.nodes), min64(so_far.cpus, least.cpus),
                            min64(so_far.mem_mib, least.mem_mib), min64(so_far.gpus, least.gpus)};
    }
    request.partition = draft->partition;
    request.alternative_count = draft->alternative_count;
    request.alternatives =
        keep(&pool->alternatives, pool->draft.items, pool->draft.count * sizeof *pool->draft.items);
    request.refusal = intern_keep(&pool->refusals, draft->refusal);
    request.id = intern_add(&pool->requests, &request, sizeof request);
    if (request.id == pool->by_id.count) {
        request.is_cpus_only = is_cpus_only(pool->site, &request);
        ARRAY_EACH (alternative, pool->draft)
            alternative->limit_s = 0;
        request.footprint = intern_add(&pool->footprints, pool->draft.items,
                                       pool->draft.count * sizeof *pool->draft.items);
        ARRAY_PUSH(pool->by_id, xmemdup(&request, sizeof request));
    }
    return pool->by_id.items[request.id];
}

struct totals allocation_totals(struct allocation allocation)
{
    struct totals totals = {.nodes = (int64_t)allocation.count};

    for (size_t i = 0; i < allocation.count; i++) {
        totals.cpus += allocation.slices[i].cpus;
        totals.mem_mib += allocation.slices[i].mem_mib;
        totals.gpus += bit_count(allocation.slices[i].gpus);
    }
    return totals;
}

const struct candidate *alternative_candidate(const struct alternative *alternative, uint32_t node)
{
    const struct candidate *candidates = alternative->candidates;
    uint32_t low = 0;

    for (uint32_t high = alternative->candidate_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;

        if (candidates[middle].node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low < alternative->candidate_count && candidates[low].node == node ? &candidates[low]
                                                                              : NULL;
}
