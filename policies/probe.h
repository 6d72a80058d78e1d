/* A query on its way over the nodes. For most, the threshold is the same on all of them. */
#pragma once

#include "policies/placement.h"
#include "policies/plan.h"

struct probe {
    struct plan *plan;
    const struct query *query;
    bool is_uniform;
    struct threshold uniform;
};

static inline struct probe probe_of(struct plan *plan, const struct query *query)
{
    const struct shape *shape = &query->alternative->shape;
    const struct settings *settings = &plan->cluster->site->settings;
    int64_t cpus = shape->each_node.cpus + shape->each_unit.cpus;
    int64_t mem_mib = shape->each_node.mem_mib + shape->each_unit.mem_mib;

    return (struct probe){
        .plan = plan,
        .query = query,
        .is_uniform =
            !shape->all_cpus && !shape->all_mem && !shape->all_gpus && !query->barred_types &&
            (!cpus || settings->placement.schedule_cpus) &&
            (!mem_mib || (settings->placement.schedule_memory && plan->cluster->knows_memory)),
        .uniform = {cpus ? cpus : ROOM_OPEN_CPUS, mem_mib ? mem_mib : ROOM_OPEN_CPUS,
                    shape->each_node.gpus + shape->each_unit.gpus, 0},
    };
}

static inline struct threshold threshold_on(const struct probe *probe,
                                            const struct candidate *candidate)
{
    if (!probe->is_uniform)
        return placement_threshold(probe->plan->cluster->site, probe->query, candidate);
    return (struct threshold){probe->uniform.cpus, probe->uniform.mem_mib, probe->uniform.gpus,
                              candidate->gpus};
}
