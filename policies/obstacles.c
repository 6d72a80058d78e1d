#include "policies/obstacles.h"

#include "policies/options.h"

#define EMPTY_SLOTS_MAX 256

/* The GPUs of one node that are yet to be dealt. */
struct spare {
    uint32_t node;
    uint64_t free;
    uint64_t down;
};

/* A class of waiting jobs. */
struct wanting {
    const struct job *first;
    int64_t gpus;           /* Yet to be dealt. */
    enum obstacle obstacle; /* On a node that has room for its part. */
    uint64_t types;         /* The GPU types that it has nothing against. */
    size_t pairings;        /* Where its row of them begins; SIZE_MAX until it is needed. */
};

/* What the classes of one request share. The stamps say for which survey or deal it holds. */
struct request_notes {
    uint64_t types; /* 0 until it is needed. */
    uint64_t lack_stamp;
    enum lack lack;
    uint64_t dry_stamp; /* A class with `dry_obstacle` was left wanting, so no more is to be had. */
    enum obstacle dry_obstacle;
};

/* One class on one node. */
struct pairing {
    uint64_t permitted;
    enum obstacle obstacle; /* Of those GPUs, where they are free. */
};

struct survey_scratch {
    ARRAY(struct spare) spares;
    ARRAY(struct wanting) wantings;
    ARRAY(struct pairing) pairings; /* In rows, with one for each spare. */
    ARRAY(struct request_notes) requests;
    uint64_t stamp;
};

int64_t sched_idle_gpus(const struct sched *sched)
{
    return sched->cluster.size.gpus - sched->cluster.taken.gpus;
}

bool sched_wants_gpus(const struct sched *sched)
{
    const struct queue *queue = &sched->queue;

    if (queue->job_count == 0)
        return false;
    /* Only a walk sweeps out the slots of empty classes, and a retold history has no walks. */
    if (queue_slot_count(queue) > 2 * queue->class_count + EMPTY_SLOTS_MAX)
        queue_begin_walk((struct queue *)queue, sched->now);
    for (size_t i = queue_slot_count(queue); i-- > 0;) {
        if (queue_slot(queue, i) && queue_slot(queue, i)->request->least.gpus > 0)
            return true;
    }
    return false;
}

void idle_survey_clear(struct idle_survey *survey)
{
    if (survey->scratch) {
        free(survey->scratch->spares.items);
        free(survey->scratch->wantings.items);
        free(survey->scratch->pairings.items);
        free(survey->scratch->requests.items);
    }
    free(survey->scratch);
    free(survey->found.items);
}

/* Does without one more kind of resource at a time, until the job fits. */
static enum lack lack_of_alternative(struct sched *sched, const struct alternative *alternative)
{
    struct alternative trial = *alternative;
    struct query query = query_of(&trial);
    int64_t free_gpus = 0;

    trial.shape.each_node.mem_mib = trial.shape.each_unit.mem_mib = 0;
    trial.shape.all_mem = false;
    if (fit_exists(&sched->fitter, &query, FIT_FREE))
        return LACK_MEMORY;
    trial.shape.each_node.cpus = trial.shape.each_unit.cpus = 0;
    trial.shape.all_cpus = false;
    if (fit_exists(&sched->fitter, &query, FIT_FREE) || alternative->least.gpus == 0)
        return LACK_CPUS;
    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        const struct candidate *candidate = &alternative->candidates[i];

        free_gpus +=
            bit_count(plan_free_now(&sched->fitter.plan, candidate->node).gpus & candidate->gpus);
    }
    return free_gpus >= alternative->least.gpus ? LACK_GPUS_TOGETHER : LACK_GPUS;
}

/* The plan has just been begun. */
static enum lack lack_of(struct sched *sched, const struct request *request)
{
    enum lack least = request_fits_free(sched, request) ? LACK_NOTHING : LACK_GPUS;

    for (uint32_t i = 0; i < request->alternative_count && least > LACK_MEMORY; i++) {
        enum lack lack = lack_of_alternative(sched, &request->alternatives[i]);

        least = lack < least ? lack : least;
    }
    return least;
}

enum lack sched_lack(const struct sched *sched, job_id id)
{
    const struct job *job = sched_job(sched, id);

    if (!job || job->phase != PHASE_QUEUED)
        return LACK_NOTHING;
    plan_begin(&((struct sched *)sched)->fitter.plan, sched->now, false);
    return lack_of((struct sched *)sched, job->spec.request);
}

static bool limits_let_start(struct sched *sched, const struct job *job)
{
    struct limit_case circumstances = {
        .now = sched->now, .as_besteffort = options_are_besteffort(sched, job, &sched->options)};

    options_find(sched, job, &circumstances, &sched->options);
    ARRAY_EACH (query, sched->options.queries) {
        if (option_place(sched, job, &sched->options, query, FIT_FREE))
            return true;
    }
    return false;
}

/* Leaves it to find_timers whether one that may start would. */
static enum obstacle obstacle_of(struct sched *sched, const struct job *job, enum lack lack)
{
    switch (lack) {
    case LACK_NOTHING:
        return limits_let_start(sched, job) ? OBSTACLE_RESERVATIONS : OBSTACLE_CAPS;
    case LACK_MEMORY:
        return OBSTACLE_MEMORY;
    case LACK_CPUS:
        return OBSTACLE_CPUS;
    default:
        return OBSTACLE_FRAGMENTATION;
    }
}

static uint64_t type_bit(uint32_t type)
{
    return bit((uint32_t)min64(type, 63));
}

/* A request may choose its types through features, properties or its partition. One that names its
 * nodes, or keeps to one of several nodes with its type, has chosen nodes and not types.
 */
static uint64_t types_of(const struct site *site, const struct alternative *alternative)
{
    uint64_t types = 0;
    uint32_t nodes = 0;
    uint32_t nodes_of_types = 0;

    if (alternative->gpu_type != ID_NONE)
        return type_bit(alternative->gpu_type);
    for (uint32_t i = 0; i < alternative->candidate_count; i++) {
        const struct candidate *candidate = &alternative->candidates[i];

        nodes += candidate->gpus != 0;
        for (uint64_t gpus = candidate->gpus; gpus; gpus &= gpus - 1)
            types |=
                type_bit(site->nodes.items[candidate->node].devices.items[lowest_bit(gpus)].type);
    }
    ARRAY_EACH (node, site->nodes) {
        bool has_one = false;

        ARRAY_EACH (device, node->devices)
            has_one |= (types & type_bit(device->type)) != 0;
        nodes_of_types += has_one;
    }
    return alternative->required_count > 0 || (nodes == 1 && nodes_of_types > 1) ? UINT64_MAX
                                                                                 : types;
}

static const struct request_notes *
study_request(struct sched *sched, struct survey_scratch *scratch, const struct request *request)
{
    ARRAY_EXTEND(scratch->requests, (size_t)request->id + 1);

    struct request_notes *notes = &scratch->requests.items[request->id];

    for (uint32_t i = notes->types ? request->alternative_count : 0; i < request->alternative_count;
         i++)
        notes->types |= types_of(sched->site, &request->alternatives[i]);
    if (notes->lack_stamp != scratch->stamp)
        notes->lack = lack_of(sched, request);
    notes->lack_stamp = scratch->stamp;
    return notes;
}

/* Returns their number. */
static int64_t list_spares(const struct sched *sched, struct survey_scratch *scratch)
{
    int64_t count = 0;

    scratch->spares.count = 0;
    for (uint32_t id = 0; id < sched->site->nodes.count; id++) {
        const struct cluster_node *node = &sched->cluster.nodes[id];
        uint64_t idle = node->size.gpus & ~node->taken.gpus;

        if (idle)
            ARRAY_PUSH(scratch->spares, (struct spare){id, idle & node->in_service.gpus,
                                                       idle & ~node->in_service.gpus});
        count += bit_count(idle);
    }
    return count;
}

/* In the order of their priority. */
static void list_wantings(struct sched *sched, struct survey_scratch *scratch, int64_t spare_count)
{
    scratch->wantings.count = 0;
    scratch->stamp++;
    queue_begin(&sched->queue, sched->now);
    plan_begin(&sched->fitter.plan, sched->now, false);
    queue_begin_walk(&sched->queue, sched->now);
    for (const struct job *first; (first = queue_next(&sched->queue, &QUEUE_WHOLE));) {
        int64_t gpus = first->spec.request->least.gpus;

        if (gpus == 0)
            continue;

        const struct request_notes *notes = study_request(sched, scratch, first->spec.request);
        struct wanting wanting = {first, 0, obstacle_of(sched, first, notes->lack), notes->types,
                                  SIZE_MAX};

        for (const struct job *job = first; job && wanting.gpus < spare_count; job = job->next)
            wanting.gpus += gpus;
        ARRAY_PUSH(scratch->wantings, wanting);
    }
}

/* Mostly no job at all would start, which one walk shows. */
static void find_timers(struct sched *sched, struct survey_scratch *scratch, bool is_stalled)
{
    bool some_would_start = is_stalled;
    uint32_t limit;

    ARRAY_EACH (wanting, scratch->wantings) {
        if (wanting->obstacle != OBSTACLE_RESERVATIONS)
            continue;
        if (!some_would_start && sched_next_start(sched, sched->now) == JOB_NONE)
            return;
        some_would_start = true;
        if (is_stalled || sched_reason(sched, wanting->first->id, &limit) == REASON_NEXT_PASS)
            wanting->obstacle = OBSTACLE_TIMERS;
    }
}

static struct pairing pair(const struct sched *sched, const struct wanting *wanting, uint32_t node)
{
    const struct request *request = wanting->first->spec.request;
    const struct cluster_node *state = &sched->cluster.nodes[node];
    struct room room = room_minus(state->in_service, state->taken);
    struct pairing pairing = {0, OBSTACLE_FRAGMENTATION};

    for (uint32_t i = 0; i < request->alternative_count; i++) {
        const struct candidate *candidate = alternative_candidate(&request->alternatives[i], node);

        if (!candidate)
            continue;

        struct query query = query_of(&request->alternatives[i]);
        struct threshold least = placement_threshold(sched->site, &query, candidate);
        enum obstacle obstacle = wanting->obstacle;

        if (bit_count(room.gpus & candidate->gpus) < least.gpus)
            obstacle = OBSTACLE_FRAGMENTATION;
        else if (room.cpus < least.cpus)
            obstacle = OBSTACLE_CPUS;
        else if (room.mem_mib < least.mem_mib)
            obstacle = OBSTACLE_MEMORY;
        pairing.permitted |= candidate->gpus;
        pairing.obstacle = obstacle < pairing.obstacle ? obstacle : pairing.obstacle;
    }
    return pairing;
}

/* The spare GPUs that this obstacle keeps from the class. */
static uint64_t kept_by(const struct site *site, enum obstacle obstacle, const struct spare *spare,
                        const struct wanting *wanting, const struct pairing *pairing)
{
    uint64_t barred = (spare->free | spare->down) & ~pairing->permitted;
    uint64_t kept = 0;

    if (obstacle == OBSTACLE_DRAINS)
        return spare->down & pairing->permitted;
    if (obstacle < OBSTACLE_PINNING)
        return obstacle == pairing->obstacle ? spare->free & pairing->permitted : 0;
    if (obstacle == OBSTACLE_TYPE)
        return barred;
    for (; barred; barred &= barred - 1) {
        uint32_t gpu = lowest_bit(barred);

        if (wanting->types & type_bit(site->nodes.items[spare->node].devices.items[gpu].type))
            kept |= bit(gpu);
    }
    return kept;
}

static const struct pairing *pairings_of(const struct sched *sched, struct survey_scratch *scratch,
                                         struct wanting *wanting)
{
    if (wanting->pairings == SIZE_MAX) {
        wanting->pairings = scratch->pairings.count;
        ARRAY_EACH (spare, scratch->spares)
            ARRAY_PUSH(scratch->pairings, spare->free | spare->down
                                              ? pair(sched, wanting, spare->node)
                                              : (struct pairing){0});
    }
    return scratch->pairings.items + wanting->pairings;
}

/* Returns how many GPUs it dealt. */
static int64_t deal_to(const struct sched *sched, enum obstacle obstacle, struct wanting *wanting,
                       struct idle_survey *survey)
{
    struct survey_scratch *scratch = survey->scratch;
    const struct pairing *pairings = pairings_of(sched, scratch, wanting);
    int64_t wanted = wanting->gpus;

    for (size_t i = 0; i < scratch->spares.count && wanting->gpus > 0; i++) {
        struct spare *spare = &scratch->spares.items[i];
        uint64_t dealt = 0;

        for (uint64_t gpus = kept_by(sched->site, obstacle, spare, wanting, &pairings[i]);
             gpus && wanting->gpus > 0; gpus &= gpus - 1, wanting->gpus--)
            dealt |= bit(lowest_bit(gpus));
        if (dealt)
            ARRAY_PUSH(survey->found, (struct idle_gpus){spare->node, obstacle, dealt});
        spare->free &= ~dealt;
        spare->down &= ~dealt;
    }
    return wanted - wanting->gpus;
}

/* Returns how many of the `left` GPUs remain. */
static int64_t deal(const struct sched *sched, enum obstacle obstacle, int64_t left,
                    struct idle_survey *survey)
{
    struct survey_scratch *scratch = survey->scratch;

    scratch->stamp++;
    ARRAY_EACH (wanting, scratch->wantings) {
        struct request_notes *notes = &scratch->requests.items[wanting->first->spec.request->id];

        /* A node adds obstacles of its own, but none of these first ones. */
        if (wanting->gpus == 0 || (obstacle < OBSTACLE_DRAINS && obstacle != wanting->obstacle) ||
            (notes->dry_stamp == scratch->stamp && notes->dry_obstacle == wanting->obstacle))
            continue;
        left -= deal_to(sched, obstacle, wanting, survey);
        if (left == 0)
            break;
        if (wanting->gpus > 0) {
            notes->dry_stamp = scratch->stamp;
            notes->dry_obstacle = wanting->obstacle;
        }
    }
    return left;
}

void sched_survey_idle(const struct sched *sched, bool is_stalled, struct idle_survey *survey)
{
    if (!survey->scratch)
        survey->scratch = xcalloc(1, sizeof *survey->scratch);

    struct survey_scratch *scratch = survey->scratch;
    int64_t left = list_spares(sched, scratch);

    survey->found.count = scratch->pairings.count = 0;
    if (left == 0)
        return;
    list_wantings((struct sched *)sched, scratch, left);
    find_timers((struct sched *)sched, scratch, is_stalled);
    for (enum obstacle obstacle = 0; obstacle < OBSTACLE_NO_DEMAND && left > 0; obstacle++)
        left = deal(sched, obstacle, left, survey);
    ARRAY_EACH (spare, scratch->spares) {
        if (spare->free | spare->down)
            ARRAY_PUSH(survey->found, (struct idle_gpus){spare->node, OBSTACLE_NO_DEMAND,
                                                         spare->free | spare->down});
    }
}
