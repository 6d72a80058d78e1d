/* A scenario's requests. A few of them can never run. */
#include "tests/reference/reference.h"
#include "tests/reference/scenario.h"

static struct need draw_need(struct dice *dice)
{
    struct need need;

    need.cpus = chance(dice, 2) ? 20 : PICK(dice, 0, 1, 1, 1, 2, 2, 4);
    need.mem_mib = chance(dice, 2) ? 10000 : PICK(dice, 0, 0, 1024, 1024, 2048, 4096);
    need.gpus = PICK(dice, 0, 1, 1, 1, 1, 1, 2, 2, 3);
    return need;
}

/* Like -G, -n or resource_id: so many units, on as many nodes as it takes. */
static void spread(struct dice *dice, struct shape *shape)
{
    shape->each_node.gpus = 0;
    if (chance(dice, 50))
        shape->each_node = (struct need){0};
    if (chance(dice, 70))
        shape->each_unit.gpus = PICK(dice, 1, 1, 1, 2);
    shape->each_unit.cpus = shape->each_unit.gpus ? PICK(dice, 0, 0, 1) : PICK(dice, 1, 2, 3);
    shape->each_unit.mem_mib = PICK(dice, 0, 0, 0, 1024);
    shape->units = shape->node_units = shape->max_nodes = 2 + roll(dice, 4);
    if (chance(dice, 35)) {
        shape->min_nodes = 1 + roll(dice, 2);
        shape->max_nodes = shape->min_nodes + roll(dice, 2);
        shape->node_units = 2 + roll(dice, 3);
    }
}

static struct shape draw_shape(struct dice *dice)
{
    struct shape shape = {
        .each_node = draw_need(dice), .units = 1, .node_units = 1, .min_nodes = 1, .max_nodes = 1};

    if (chance(dice, 25))
        spread(dice, &shape);
    else if (chance(dice, 12))
        shape.units = shape.min_nodes = shape.max_nodes = (uint32_t)PICK(dice, 2, 2, 3);
    if (chance(dice, 12)) {
        shape.all_cpus = chance(dice, 65);
        shape.all_mem = chance(dice, 50);
        shape.all_gpus = chance(dice, 65);
    }
    return shape;
}

static struct alternative draw_alternative(struct dice *dice, const struct site *site,
                                           const struct partition *partition,
                                           struct candidate *candidates)
{
    struct alternative alternative = {.shape = draw_shape(dice), .candidates = candidates};
    bool uses_gpus = alternative.shape.each_node.gpus || alternative.shape.each_unit.gpus;
    uint32_t excluded_percent = chance(dice, 15) ? 30 : 0;
    uint32_t required_percent = chance(dice, 15) ? 35 : 0;
    uint64_t barred_gpus = chance(dice, 8) ? roll(dice, 16) : 0;

    alternative.limit_s = PICK(dice, 1, 10, 20, 20, 30, 30, 45, 60, 60, 100, 200, TIME_NEVER);
    alternative.gpu_type =
        uses_gpus && chance(dice, 25) ? roll(dice, site->gpu_types.count) : ID_NONE;
    ARRAY_EACH (node, partition->nodes) {
        uint64_t gpus = node_gpus(&site->nodes.items[*node], alternative.gpu_type) & ~barred_gpus;

        if (!chance(dice, excluded_percent))
            candidates[alternative.candidate_count++] =
                (struct candidate){*node, chance(dice, required_percent), gpus};
    }
    return alternative;
}

const struct request *scenario_request(struct dice *dice, const struct site *site,
                                       struct request_pool *pool, bool is_plain)
{
    struct candidate candidates[REF_ALTERNATIVES_MAX][REF_NODES_MAX];
    struct alternative alternatives[REF_ALTERNATIVES_MAX];
    struct request draft = {.partition = roll(dice, site->partitions.count),
                            .alternatives = alternatives};

    if (chance(dice, 1)) {
        draft.refusal = "no node has that feature";
        return request_intern(pool, &draft);
    }
    draft.alternative_count = (uint32_t)PICK(dice, 1, 1, 1, 1, 1, 1, 2, 2, REF_ALTERNATIVES_MAX);
    for (uint32_t i = 0; i < draft.alternative_count; i++)
        alternatives[i] =
            draw_alternative(dice, site, &site->partitions.items[draft.partition], candidates[i]);
    if (is_plain) {
        draft.alternative_count = 1;
        alternatives[0].limit_s = PICK(dice, 10, 20, 32, 40, 64, 64, 100, 200);
    }
    return request_intern(pool, &draft);
}

/* Eighths of the node, which often fill it exactly. Now and then it asks for something else. */
const struct request *scenario_pool_request(struct dice *dice, const struct site *site,
                                            struct request_pool *pool)
{
    struct alternative ways[2];
    struct request draft = {.partition = roll(dice, site->partitions.count),
                            .alternative_count = chance(dice, 1) ? 2 : 1,
                            .alternatives = ways};
    struct candidate candidate = {0};

    for (uint32_t i = 0; i < draft.alternative_count; i++) {
        struct shape shape = {.units = 1, .node_units = 1, .min_nodes = 1, .max_nodes = 1};

        shape.each_node.cpus = site->nodes.items[0].cpus / 8 * PICK(dice, 1, 1, 2, 2, 3, 4, 6, 8);
        shape.each_node.cpus *= !chance(dice, 1);
        shape.each_node.mem_mib = chance(dice, 1) ? 3000 : 0;
        shape.all_cpus = chance(dice, 1);
        shape.all_mem = chance(dice, 1);
        ways[i] = (struct alternative){
            .shape = shape,
            .limit_s = PICK(dice, 1, 10, 20, 30, 32, 40, 60, 64, 100, 200, TIME_NEVER),
            .gpu_type = ID_NONE,
            .candidate_count = 1,
            .candidates = &candidate};
    }
    return request_intern(pool, &draft);
}
