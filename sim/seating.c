#include "sim/seating.h"

#include "base/sort.h"
#include "sim/metrics.h"

/* Attempts on more nodes than this are equally wide. */
#define WIDTHS 256

struct node_seats {
    sched_time free_until[NODE_GPUS_MAX];
    struct need left; /* The CPUs and memory that are free at the present. */
};

/* The attempt being seated. */
struct guest {
    const struct holding *holding;
    const struct alternative *alternative;
    sched_time end;
    bool is_present;
};

void seating_init(struct seating *seating, const struct site *site, const struct history *history,
                  sched_time present)
{
    *seating = (struct seating){.site = site,
                                .history = history,
                                .present = present,
                                .whereabouts = whereabouts_find(history, site),
                                .nodes = xcalloc(site->nodes.count, sizeof *seating->nodes)};
    for (size_t i = 0; i < site->nodes.count; i++) {
        const struct node *node = &site->nodes.items[i];

        seating->nodes[i].left = (struct need){.cpus = node->cpus, .mem_mib = node->mem_mib};
        for (size_t gpu = 0; gpu < node->devices.count; gpu++)
            seating->nodes[i].free_until[gpu] = TIME_NEVER;
    }
}

void seating_clear(struct seating *seating)
{
    whereabouts_clear(&seating->whereabouts);
    free(seating->nodes);
    free(seating->slices.items);
    intern_clear(&seating->judged);
    free(seating->fits_site.items);
}

static int compare_attempts(const void *left, const void *right)
{
    return COMPARE(((const struct seating_turn *)left)->attempt,
                   ((const struct seating_turn *)right)->attempt);
}

seating_turns seating_order(const struct history *history)
{
    seating_turns turns = {0};

    ARRAY_RESERVE(turns, history->attempts.count);
    ARRAY_EACH (attempt, history->attempts) {
        int64_t run_s = attempt_run_s(history, attempt);
        int64_t width = min64(history_holding(history, attempt)->node_count, WIDTHS - 1);

        if (run_s > 0)
            ARRAY_PUSH(turns,
                       (struct seating_turn){WIDTHS * (history->end - attempt->start - run_s) +
                                                 max64(width, 0),
                                             attempt});
    }
    sort_by_key_then(turns.items, turns.count, sizeof *turns.items, compare_attempts);
    return turns;
}

static uint64_t free_gpus(const struct seating *seating, const struct guest *guest, uint32_t node)
{
    uint64_t gpus = 0;

    for (uint32_t gpu = 0; gpu < seating->site->nodes.items[node].devices.count; gpu++)
        gpus |= seating->nodes[node].free_until[gpu] >= guest->end ? bit(gpu) : 0;
    return gpus;
}

static uint64_t permitted_gpus(const struct alternative *alternative, uint32_t node)
{
    const struct candidate *candidate = alternative_candidate(alternative, node);

    return candidate ? candidate->gpus : 0;
}

/* Adds up to `count` GPUs of a type, or of any for ID_NONE, each to the slice that has the fewest.
 * Returns how many it added.
 */
static int64_t take_gpus(struct seating *seating, const struct guest *guest, uint32_t type,
                         int64_t count)
{
    for (int64_t taken = 0; taken < count; taken++) {
        struct slice *best = NULL;
        uint64_t choice = 0;

        ARRAY_EACH (slice, seating->slices) {
            uint64_t gpus = free_gpus(seating, guest, slice->node) & ~slice->gpus &
                            node_gpus(&seating->site->nodes.items[slice->node], type);

            if (gpus && (!best || bit_count(slice->gpus) < bit_count(best->gpus))) {
                best = slice;
                choice = gpus;
            }
        }
        if (!best)
            return taken;

        uint64_t permitted = choice & permitted_gpus(guest->alternative, best->node);

        best->gpus |= bit(lowest_bit(permitted ? permitted : choice));
    }
    return count;
}

/* First of the types in a text such as "a4000=2,a6000=1", then of any. */
static bool take_all_gpus(struct seating *seating, const struct guest *guest)
{
    uint32_t types = guest->holding->gpu_types;
    const char *at = types == ID_NONE ? "" : intern_text(&seating->history->texts, types);
    int64_t left = holding_amount(guest->holding, RESOURCE_GPUS);

    for (const char *equals; (equals = strchr(at, '='));) {
        char *name = xstrndup(at, (size_t)(equals - at));
        uint32_t type = site_find_gpu_type(seating->site, name);
        char *end;
        int64_t count = strtoll(equals + 1, &end, 10);

        if (type != ID_NONE)
            left -= take_gpus(seating, guest, type, min64(count, left));
        free(name);
        at = end + (*end == ',');
    }
    return take_gpus(seating, guest, ID_NONE, left) == left;
}

static bool seat_as_recorded(struct seating *seating, const struct guest *guest,
                             const id_list *nodes)
{
    seating->slices.count = 0;
    ARRAY_EACH (node, *nodes)
        ARRAY_PUSH(seating->slices, (struct slice){.node = *node});
    return nodes->count > 0 && take_all_gpus(seating, guest);
}

/* On the first nodes that have room for an equal part of it. */
static bool seat_anywhere(struct seating *seating, const struct guest *guest)
{
    const struct settings *settings = &seating->site->settings;
    const struct holding *holding = guest->holding;
    int64_t parts = max64(holding->node_count, 1);

    seating->slices.count = 0;
    for (uint32_t i = 0; i < guest->alternative->candidate_count; i++) {
        uint32_t node = guest->alternative->candidates[i].node;
        struct need left = seating->nodes[node].left;
        bool knows_memory = seating->site->nodes.items[node].mem_mib > 0;
        bool is_full = (settings->placement.schedule_cpus && left.cpus < holding->cpus / parts) ||
                       (settings->placement.schedule_memory && knows_memory &&
                        left.mem_mib < holding->mem_mib / parts);

        if ((guest->is_present && is_full) ||
            bit_count(free_gpus(seating, guest, node)) < holding->gpus / parts)
            continue;
        ARRAY_PUSH(seating->slices, (struct slice){.node = node});
        if ((int64_t)seating->slices.count == parts)
            return take_all_gpus(seating, guest);
    }
    return false;
}

/* A past attempt finds its nodes full where another, on several, lay otherwise than was guessed.
 * Its usage is what matters, so any GPUs will do.
 */
static bool seat_scattered(struct seating *seating, const struct guest *guest)
{
    size_t kept = 0;

    seating->slices.count = 0;
    for (uint32_t node = 0; node < seating->site->nodes.count; node++)
        ARRAY_PUSH(seating->slices, (struct slice){.node = node});
    if (guest->is_present || !take_all_gpus(seating, guest))
        return false;
    ARRAY_EACH (slice, seating->slices) {
        if (slice->gpus)
            seating->slices.items[kept++] = *slice;
    }
    seating->slices.count = kept;
    return kept > 0;
}

/* Equal parts of the CPUs, as far as the nodes have room, and memory in equal parts. */
static void share_out(struct seating *seating, const struct guest *guest)
{
    int64_t cpus = min64(holding_amount(guest->holding, RESOURCE_CPUS), INT32_MAX);
    int64_t mem_mib = holding_amount(guest->holding, RESOURCE_MEM_MIB);
    int64_t parts = (int64_t)seating->slices.count;

    ARRAY_EACH (slice, seating->slices) {
        slice->cpus = (int32_t)max64(min64(cpus / parts, seating->nodes[slice->node].left.cpus), 0);
        slice->mem_mib = mem_mib / parts--;
        cpus -= slice->cpus;
        mem_mib -= slice->mem_mib;
    }
    ARRAY_EACH (slice, seating->slices) {
        int64_t room = max64(seating->nodes[slice->node].left.cpus - slice->cpus, 0);
        int64_t more = slice == &ARRAY_LAST(seating->slices) ? cpus : min64(cpus, room);

        slice->cpus += (int32_t)more;
        cpus -= more;
    }
}

struct allocation seating_place(struct seating *seating, const struct attempt *attempt,
                                sched_time end, const struct alternative *alternative,
                                bool *has_moved)
{
    struct guest guest = {history_holding(seating->history, attempt), alternative, end,
                          end > seating->present};

    *has_moved = false;
    if (!seat_as_recorded(seating, &guest, &seating->whereabouts.by_holding[attempt->holding])) {
        if (!seat_anywhere(seating, &guest) && !seat_scattered(seating, &guest))
            return (struct allocation){0};
        *has_moved = guest.holding->nodes != ID_NONE;
    }
    share_out(seating, &guest);
    ARRAY_EACH (slice, seating->slices) {
        struct node_seats *seats = &seating->nodes[slice->node];

        for (uint64_t gpus = slice->gpus; gpus; gpus &= gpus - 1)
            seats->free_until[lowest_bit(gpus)] = attempt->start;
        if (guest.is_present) {
            seats->left.cpus -= slice->cpus;
            seats->left.mem_mib -= slice->mem_mib;
        }
    }
    return (struct allocation){seating->slices.items, seating->slices.count};
}

static bool fits_site(struct seating *seating, const struct alternative *alternative)
{
    uintptr_t address = (uintptr_t)alternative;
    uint32_t id = intern_add(&seating->judged, &address, sizeof address);

    if (id == seating->fits_site.count)
        ARRAY_PUSH(seating->fits_site, alternative_fits_site(seating->site, alternative));
    return seating->fits_site.items[id];
}

uint32_t seating_alternative(struct seating *seating, const struct attempt *attempt,
                             const struct request *request)
{
    const struct holding *held = history_holding(seating->history, attempt);
    uint32_t chosen = ID_NONE;

    for (uint32_t i = 0; !request->refusal && i < request->alternative_count; i++) {
        const struct alternative *each = &request->alternatives[i];

        if (!fits_site(seating, each))
            continue;
        if (held->gpus ? each->least.gpus == held->gpus : each->least.cpus == held->cpus)
            return i;
        chosen = chosen == ID_NONE ? i : chosen;
    }
    return chosen;
}
