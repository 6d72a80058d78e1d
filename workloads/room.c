#include "workloads/room.h"
#include "policies/config/site_names.h"

static bool covers_kind(const struct limit *limit, bool besteffort, bool interactive)
{
    return limit->jobs == COVERS_ALL || (limit->jobs == COVERS_REGULAR && !besteffort) ||
           (limit->jobs == COVERS_BESTEFFORT && besteffort) ||
           (limit->jobs == COVERS_INTERACTIVE && interactive);
}

/* Whether a job that alone exceeds the limit could never run to its end. Synthetic users are new to
 * the site, so a limit on one named user is not theirs.
 */
static bool binds(const struct limit *limit, const struct site *site,
                  const struct submission *submission, const struct request *request)
{
    uint32_t account = submission->account ? site_find_account(site, submission->account) : ID_NONE;
    uint32_t association = account == ID_NONE ? ROOT_ASSOCIATION : account;
    uint32_t qos = submission->qos ? site_find_qos(site, submission->qos)
                                   : site_default_qos(site, association);
    bool besteffort = submission->besteffort ||
                      site->partitions.items[request->partition].besteffort ||
                      (qos != ID_NONE && site->qos.items[qos].besteffort);

    return (limit->mode == LIMIT_HOLD || limit->mode == LIMIT_REJECT ||
            limit->mode == LIMIT_KILL) &&
           covers_kind(limit, besteffort, submission->interactive) && limit->user == ID_NONE &&
           (limit->association == ID_NONE ||
            site_is_within(site, association, limit->association)) &&
           (limit->qos == ID_NONE || limit->qos == qos) &&
           (limit->partition == ID_NONE || limit->partition == request->partition) &&
           (limit->gpu_type == ID_NONE || limit->gpu_type == request->alternatives[0].gpu_type);
}

struct room room_for(const struct site *site, const struct submission *submission,
                     const struct request *request)
{
    struct room room = {
        .site = site,
        .alternative = &request->alternatives[0],
        .most = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX},
        .most_s = site->partitions.items[request->partition].max_limit_s,
        .most_gpu_s = TIME_NEVER,
        .most_cpu_s = TIME_NEVER,
    };
    int64_t *const bounds[] = {
        [MEASURE_GPUS] = &room.most.gpus,        [MEASURE_CPUS] = &room.most.cpus,
        [MEASURE_MEM_MIB] = &room.most.mem_mib,  [MEASURE_NODES] = &room.most.nodes,
        [MEASURE_TIME_S] = &room.most_s,         [MEASURE_GPU_TIME_S] = &room.most_gpu_s,
        [MEASURE_CPU_TIME_S] = &room.most_cpu_s,
    };

    ARRAY_EACH (limit, site->limits) {
        int64_t *bound = bounds[limit->measure];

        if (!binds(limit, site, submission, request))
            continue;
        room.is_barred |= limit->measure == MEASURE_JOBS && limit->max == 0;
        if (bound)
            *bound = min64(*bound, max64(limit->max, 1));
    }
    return room;
}

int64_t room_longest_s(const struct room *room, struct totals size)
{
    int64_t longest_s = room->most_s;

    if (room->most_gpu_s != TIME_NEVER && size.gpus)
        longest_s = min64(longest_s, room->most_gpu_s / size.gpus);
    if (room->most_cpu_s != TIME_NEVER && size.cpus)
        longest_s = min64(longest_s, room->most_cpu_s / size.cpus);
    return max64(longest_s, 1);
}

/* What the candidate offers. Where some nodes are required, the others offer nothing. */
static struct need offer_of(const struct room *room, const struct candidate *candidate)
{
    const struct node *node = &room->site->nodes.items[candidate->node];

    if (room->alternative->required_count && !candidate->is_required)
        return (struct need){0};
    return (struct need){.cpus = node->cpus,
                         .mem_mib = node->mem_mib ? node->mem_mib : INT64_MAX,
                         .gpus = bit_count(candidate->gpus)};
}

static int64_t nodes_offering(const struct room *room, const struct need *need)
{
    int64_t count = 0;

    for (uint32_t i = 0; i < room->alternative->candidate_count; i++) {
        struct need offer = offer_of(room, &room->alternative->candidates[i]);

        count +=
            offer.gpus >= need->gpus && offer.cpus >= need->cpus && offer.mem_mib >= need->mem_mib;
    }
    return count;
}

/* Raises `*part`, which is within `need`, as far towards `wanted` as this many nodes allow. */
static void raise_need(const struct room *room, int64_t nodes, struct need *need, int64_t *part,
                       int64_t wanted)
{
    int64_t low = min64(wanted, 1);
    int64_t high = wanted;

    while (low < high) {
        *part = low + (high - low + 1) / 2;
        if (nodes_offering(room, need) >= nodes)
            low = *part;
        else
            high = *part - 1;
    }
    *part = low;
}

/* Spreads `wanted` of `*part` evenly over the fewest nodes, and returns how many. */
static int64_t spread(const struct room *room, int64_t most_nodes, struct need *need, int64_t *part,
                      int64_t wanted)
{
    raise_need(room, 1, need, part, wanted);

    int64_t nodes = min64((wanted + *part - 1) / *part, most_nodes);

    *part = min64(*part, wanted / nodes);
    return max64(1, min64(nodes, nodes_offering(room, need)));
}

static int64_t cpus_on_offer(const struct room *room)
{
    int64_t cpus = 0;

    for (uint32_t i = 0; i < room->alternative->candidate_count; i++)
        cpus += offer_of(room, &room->alternative->candidates[i]).cpus;
    return cpus;
}

bool room_fit(const struct room *room, const struct wish *wish, struct order *order)
{
    int64_t most_nodes = min64(wish->max_nodes, room->most.nodes);
    int64_t all_nodes = room->alternative->candidate_count;
    int64_t cpus = min64(wish->cpus, room->most.cpus);
    struct need need = {0};
    int64_t nodes;

    if (wish->gpus) {
        nodes = spread(room, most_nodes, &need, &need.gpus, min64(wish->gpus, room->most.gpus));
        raise_need(room, nodes, &need, &need.cpus,
                   min64(wish->cpus * need.gpus, room->most.cpus / nodes));
    } else {
        nodes = spread(room, most_nodes, &need, &need.cpus, cpus);
    }

    /* CPUs that need several nodes are best asked for as loose tasks, which may land on any. */
    bool loose = !wish->gpus && need.cpus < cpus && most_nodes >= all_nodes;

    if (loose) {
        nodes = max64(1, nodes_offering(room, &(struct need){.cpus = 1}));
        need.cpus = 1;
    }
    raise_need(room, nodes, &need, &need.mem_mib, min64(wish->mem_mib, room->most.mem_mib / nodes));
    order->nodes = loose ? 0 : nodes;
    order->gpus = need.gpus;
    order->cpus = loose ? min64(cpus, cpus_on_offer(room)) : need.cpus;
    order->mem_mib = need.mem_mib;
    return need.mem_mib < wish->mem_mib || nodes * need.gpus < wish->gpus ||
           max64(order->nodes, 1) * order->cpus < wish->cpus * max64(wish->gpus, 1);
}
