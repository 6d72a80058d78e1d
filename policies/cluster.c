#include "policies/cluster.h"

static void sum_up(struct cluster *cluster, uint32_t index)
{
    const struct cluster_node *node = &cluster->nodes[index];
    bool was_first = cluster->first_ends[index] == cluster->first_end;

    cluster->free[false][index] = room_minus(node->in_service, node->taken);
    cluster->free[true][index] =
        room_minus(node->in_service, room_minus(node->taken, node->besteffort));
    cluster->first_ends[index] = node->holds.count ? ARRAY_LAST(node->holds).end : TIME_NEVER;
    if (cluster->first_ends[index] <= cluster->first_end) {
        cluster->first_end = cluster->first_ends[index];
    } else if (was_first) {
        cluster->first_end = TIME_NEVER;
        for (int64_t i = 0; i < cluster->size.nodes; i++)
            cluster->first_end = min64(cluster->first_end, cluster->first_ends[i]);
    }
}

void cluster_init(struct cluster *cluster, const struct site *site)
{
    *cluster = (struct cluster){
        .site = site,
        .nodes = xcalloc(site->nodes.count, sizeof *cluster->nodes),
        .free = {xcalloc(site->nodes.count, sizeof(struct room)),
                 xcalloc(site->nodes.count, sizeof(struct room))},
        .first_ends = xcalloc(site->nodes.count, sizeof *cluster->first_ends),
        .first_end = TIME_NEVER,
        .size = site_totals(site),
        .knows_memory = true,
        .free_epoch = 1,
        .take_epoch = 1,
        .service_epoch = 1,
    };
    for (uint32_t i = 0; i < site->nodes.count; i++) {
        const struct node *node = &site->nodes.items[i];
        struct room size = {node->cpus, node->mem_mib, node_gpus(node, ID_NONE)};

        cluster->knows_memory &= node->mem_mib > 0;
        cluster->nodes[i] = (struct cluster_node){.size = size,
                                                  .in_service = size,
                                                  .last_besteffort_start = INT64_MIN,
                                                  .is_up = true,
                                                  .gpus_up = size.gpus};
        sum_up(cluster, i);
    }
}

void cluster_configure(struct cluster *cluster, const struct site *site)
{
    cluster->site = site;
    for (size_t i = 0; i < site->nodes.count; i++)
        cluster->nodes[i].weight = site->nodes.items[i].weight;
}

void cluster_clear(struct cluster *cluster)
{
    for (int64_t i = 0; i < cluster->size.nodes; i++)
        free(cluster->nodes[i].holds.items);
    free(cluster->nodes);
    free(cluster->free[false]);
    free(cluster->free[true]);
    free(cluster->first_ends);
    free(cluster->bookings.items);
}

static void count(struct totals *sum, const struct totals *totals, int64_t sign)
{
    sum->cpus += sign * totals->cpus;
    sum->gpus += sign * totals->gpus;
}

static void add_hold(struct cluster_node *node, struct hold hold)
{
    size_t at = node->holds.count;

    ARRAY_PUSH(node->holds, hold);
    for (; at > 0 && node->holds.items[at - 1].end < hold.end; at--)
        node->holds.items[at] = node->holds.items[at - 1];
    node->holds.items[at] = hold;
}

void cluster_take(struct cluster *cluster, struct job *job)
{
    ARRAY_EACH (slice, job->slices) {
        struct cluster_node *node = &cluster->nodes[slice->node];
        struct room room = slice_room(slice);

        INVARIANT(!(node->taken.gpus & room.gpus));
        add_hold(node, (struct hold){job->start + planned_length(job->limit_s), room, job});
        node->taken = room_plus(node->taken, room);
        if (node->taken.cpus > node->size.cpus)
            cluster->was_overbooked = true;
        if (job->runs_besteffort) {
            node->besteffort = room_plus(node->besteffort, room);
            node->besteffort_jobs++;
            node->last_besteffort_start = max64(node->last_besteffort_start, job->start);
        }
        sum_up(cluster, slice->node);
    }
    count(&cluster->taken, &job->totals, 1);
    if (job->runs_besteffort) {
        count(&cluster->besteffort, &job->totals, 1);
        cluster->besteffort_jobs++;
    }
    job_list_append(&cluster->running, job);
    cluster->take_epoch++;
}

void cluster_release(struct cluster *cluster, struct job *job)
{
    ARRAY_EACH (slice, job->slices) {
        struct cluster_node *node = &cluster->nodes[slice->node];
        size_t at = node->holds.count - 1;

        while (node->holds.items[at].job != job)
            at--;
        ARRAY_REMOVE(node->holds, at);
        node->taken = room_minus(node->taken, slice_room(slice));
        if (job->runs_besteffort) {
            node->besteffort = room_minus(node->besteffort, slice_room(slice));
            node->besteffort_jobs--;
        }
        sum_up(cluster, slice->node);
    }
    count(&cluster->taken, &job->totals, -1);
    if (job->runs_besteffort) {
        count(&cluster->besteffort, &job->totals, -1);
        cluster->besteffort_jobs--;
    }
    job_list_remove(&cluster->running, job);
    cluster->free_epoch++;
}

void cluster_set_up(struct cluster *cluster, uint32_t node, uint64_t gpus, bool is_up)
{
    struct cluster_node *state = &cluster->nodes[node];

    if (gpus == 0)
        state->is_up = is_up;
    else
        state->gpus_up = is_up ? state->gpus_up | gpus : state->gpus_up & ~gpus;
    state->in_service = state->is_up
                            ? (struct room){state->size.cpus, state->size.mem_mib, state->gpus_up}
                            : ROOM_CLOSED;
    sum_up(cluster, node);
    cluster->free_epoch++;
    cluster->take_epoch++;
    cluster->service_epoch++;
}

bool cluster_has_room(const struct cluster *cluster, uint32_t node, struct room room,
                      struct room load)
{
    const struct settings *settings = &cluster->site->settings;
    bool counts_memory = settings->placement.schedule_memory && cluster->nodes[node].size.mem_mib;

    return !room_is_closed(room) && !(load.gpus & ~room.gpus) &&
           (!settings->placement.schedule_cpus || load.cpus <= max64(room.cpus, 0)) &&
           (!counts_memory || load.mem_mib <= max64(room.mem_mib, 0));
}

bool cluster_is_free(const struct cluster *cluster, struct allocation allocation)
{
    for (size_t i = 0; i < allocation.count; i++) {
        const struct slice *slice = &allocation.slices[i];

        if (!cluster_has_room(cluster, slice->node, cluster->free[false][slice->node],
                              slice_room(slice)))
            return false;
    }
    return true;
}
