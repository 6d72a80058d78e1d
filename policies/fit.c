#include "policies/fit.h"

#include "policies/probe.h"

void fitter_init(struct fitter *fitter, const struct cluster *cluster)
{
    *fitter = (struct fitter){0};
    plan_init(&fitter->plan, cluster);
    ARRAY_RESERVE(fitter->offers, (size_t)cluster->size.nodes);
}

void fitter_clear(struct fitter *fitter)
{
    plan_clear(&fitter->plan);
    free(fitter->utmost.items);
    free(fitter->offers.items);
    bounds_cache_clear(&fitter->bounds);
    free(fitter->slices.items);
}

/* A probe for one instant, in one view. */
struct search {
    struct probe probe;
    enum fit_view view;
    sched_time at;
    const struct candidate *candidates;
    uint32_t count;
    sched_time *bounds;          /* If the query has any. */
    const struct room *free_now; /* If the job needs GPUs out of this. */
};

static inline struct search search_of(struct fitter *fitter, const struct query *query,
                                      enum fit_view view, sched_time at)
{
    struct plan *plan = &fitter->plan;
    struct bounds *bounds = view == FIT_PLAN ? bounds_place(&fitter->bounds, plan, query) : NULL;
    bool is_present = view == FIT_FREE || (view == FIT_PLAN && at == plan->now);
    struct probe probe = probe_of(plan, query);

    return (struct search){
        .probe = probe,
        .view = view,
        .at = at,
        .candidates = query->alternative->candidates,
        .count = query->alternative->candidate_count,
        .bounds = bounds && bounds_are_for(bounds, plan, query) ? bounds->starts.items : NULL,
        .free_now = is_present && plan->lifted_count == 0 && probe.uniform.gpus > 0
                        ? plan->cluster->free[plan->hides_besteffort]
                        : NULL,
    };
}

/* Skips the candidates from `index` on that a glance rules out. Most are, on a busy cluster. */
static inline uint32_t next_candidate(const struct search *search, uint32_t index)
{
    const struct candidate *candidates = search->candidates;

    if (search->bounds) {
        while (index < search->count && search->bounds[index] > search->at)
            index++;
    } else if (search->free_now) {
        while (index < search->count &&
               !(search->free_now[candidates[index].node].gpus & candidates[index].gpus))
            index++;
    }
    return index;
}

#define EACH_CANDIDATE(index, search)                                                              \
    for (uint32_t index = next_candidate(search, 0); (index) < (search)->count;                    \
         (index) = next_candidate(search, (index) + 1))

/* Returns whether the node can take a part of the job, and if so all that it has free in `room`. */
__attribute__((always_inline)) static inline bool find_room(const struct search *search,
                                                            const struct threshold *threshold,
                                                            uint32_t node, struct room *room)
{
    struct plan *plan = search->probe.plan;
    bool is_later = search->view == FIT_PLAN && search->at > plan->now;

    if (search->free_now)
        *room = search->free_now[node];
    else if (search->view == FIT_SITE)
        *room = plan->cluster->nodes[node].size;
    else if (search->view == FIT_SERVICE || is_later)
        *room = plan->cluster->nodes[node].in_service;
    else
        *room = plan_free_now(plan, node);
    if (!threshold_is_met(threshold, *room))
        return false;
    /* The plan can only take away from that, and is dearer to ask. */
    if (search->view != FIT_PLAN || (!is_later && plan_is_bare(plan)))
        return true;
    *room = plan_free_during(plan, node, search->at, search->probe.query->length_s);
    return threshold_is_met(threshold, *room);
}

/* OAR's resource order hears of a job only once it is launched, which is after the pass. */
static uint32_t settled_besteffort_jobs(const struct cluster_node *node, sched_time now)
{
    uint32_t count = node->besteffort_jobs;

    if (node->last_besteffort_start == now) {
        ARRAY_EACH (hold, node->holds)
            count -= hold->job->runs_besteffort && hold->job->start == now;
    }
    return count;
}

/* Returns whether the node can take a part of the job, and if so fills in all but the scores. */
__attribute__((always_inline)) static inline bool make_offer(const struct search *search,
                                                             uint32_t index, struct offer *offer)
{
    const struct plan *plan = search->probe.plan;
    const struct site *site = plan->cluster->site;
    const struct candidate *candidate = &search->candidates[index];
    struct threshold threshold = threshold_on(&search->probe, candidate);
    uint32_t node = candidate->node;
    struct room room;

    if (!find_room(search, &threshold, node, &room))
        return false;
    offer->candidate = candidate;
    offer->room = (struct room){room.cpus, room.mem_mib, room.gpus & threshold.permitted};
    offer->free_gpus = room.gpus;
    offer->units = placement_units(site, &search->probe.query->alternative->shape, offer);
    offer->weight = plan->cluster->nodes[node].weight;
    offer->occupied_gpus = 0;
    offer->besteffort_jobs = 0;
    if (search->view >= FIT_FREE &&
        (plan->cluster->besteffort_jobs > 0 || plan->lifted_count > 0)) {
        offer->occupied_gpus =
            plan->cluster->nodes[node].besteffort.gpus | plan->nodes[node].lifted.gpus;
        offer->besteffort_jobs = settled_besteffort_jobs(&plan->cluster->nodes[node], plan->now);
    }
    offer->score = offer->run_cpus = offer->run = offer->taken = 0;
    return true;
}

static void list_offers(struct fitter *fitter, const struct query *query, enum fit_view view,
                        sched_time at)
{
    struct search search = search_of(fitter, query, view, at);
    struct offer *offers = fitter->offers.items;
    size_t count = 0;

    EACH_CANDIDATE (index, &search)
        count += make_offer(&search, index, &offers[count]);
    fitter->offers.count = count;
    if (count > 1)
        placement_score(fitter->plan.cluster->site->settings.placement.rule,
                        &query->alternative->shape, &fitter->offers);
}

/* For a job that is a single unit. */
static inline bool take_whole(struct fitter *fitter, const struct query *query, struct offer *offer)
{
    offer->taken = 1;
    fitter->slices.count = 0;
    ARRAY_PUSH(fitter->slices,
               placement_slice(fitter->plan.cluster->site, &query->alternative->shape, offer));
    return true;
}

/* Whether a later node of this weight and score is to be preferred. */
static inline bool beats(uint32_t weight, int64_t score, const struct offer *best)
{
    return weight != best->weight ? weight < best->weight : score < best->score;
}

static int64_t standing(uint32_t weight, int64_t score)
{
    return (int64_t)weight * (INT64_C(1) << 31) + score;
}

/* Within a round, starts can only make a node's standing worse. */
static const int64_t *utmost_standings(struct fitter *fitter)
{
    const struct plan *plan = &fitter->plan;
    const struct cluster *cluster = plan->cluster;

    if (fitter->utmost_round == plan->round)
        return fitter->utmost.items;
    fitter->utmost_round = plan->round;
    fitter->utmost.count = 0;
    for (const struct cluster_node *node = cluster->nodes;
         node < cluster->nodes + cluster->size.nodes; node++) {
        struct offer whole = {.room = node->size,
                              .occupied_gpus = node->besteffort.gpus,
                              .besteffort_jobs = settled_besteffort_jobs(node, plan->now)};

        ARRAY_PUSH(fitter->utmost,
                   standing(node->weight,
                            placement_score_one(cluster->site->settings.placement.rule, &whole)));
    }
    return fitter->utmost.items;
}

/* A job for one node takes the best offer, so only that is kept. Where many nodes have
 * room, as they do later on or without the besteffort jobs, one that could not beat it is not
 * asked.
 */
static bool place_on_best_node(struct fitter *fitter, const struct query *query, enum fit_view view,
                               sched_time at)
{
    enum placement_kind rule = fitter->plan.cluster->site->settings.placement.rule;
    struct search search = search_of(fitter, query, view, at);
    const int64_t *utmost = view == FIT_PLAN &&
                                    (at > fitter->plan.now || fitter->plan.hides_besteffort) &&
                                    placement_favours_more_gpus(rule, &query->alternative->shape)
                                ? utmost_standings(fitter)
                                : NULL;
    int64_t to_beat = INT64_MAX;
    struct offer *best = NULL;
    struct offer offers[2]; /* The best, and the next. */

    EACH_CANDIDATE (index, &search) {
        struct offer *offer = &offers[best == offers];

        while (utmost && index < search.count && utmost[search.candidates[index].node] >= to_beat)
            index++;
        if (index == search.count)
            break;
        if (!make_offer(&search, index, offer))
            continue;
        offer->score = placement_score_one(rule, offer);
        if (!best || beats(offer->weight, offer->score, best)) {
            best = offer;
            to_beat = utmost ? standing(best->weight, best->score) : INT64_MAX;
        }
    }
    return best && take_whole(fitter, query, best);
}

static bool place_on_only_node(struct fitter *fitter, const struct query *query, enum fit_view view,
                               sched_time at)
{
    struct search search = {.probe = probe_of(&fitter->plan, query),
                            .view = view,
                            .at = at,
                            .candidates = query->alternative->candidates,
                            .count = 1};
    struct offer offer;

    return make_offer(&search, 0, &offer) && take_whole(fitter, query, &offer);
}

bool fit_place(struct fitter *fitter, const struct query *query, enum fit_view view, sched_time at)
{
    const struct alternative *alternative = query->alternative;
    const struct site *site = fitter->plan.cluster->site;

    if (needs_one_node(alternative) && alternative->candidate_count == 1)
        return place_on_only_node(fitter, query, view, at);
    if (needs_one_node(alternative) && placement_scores_singly(site->settings.placement.rule))
        return place_on_best_node(fitter, query, view, at);
    list_offers(fitter, query, view, at);
    return fitter->offers.count > 0 &&
           placement_choose(site, alternative, &fitter->offers, &fitter->slices);
}

bool fit_exists(struct fitter *fitter, const struct query *query, enum fit_view view)
{
    const struct alternative *alternative = query->alternative;

    if (!needs_one_node(alternative))
        return fit_place(fitter, query, view, fitter->plan.now);

    struct search search = search_of(fitter, query, view, fitter->plan.now);

    EACH_CANDIDATE (index, &search) {
        struct threshold threshold = threshold_on(&search.probe, &search.candidates[index]);
        struct room room;

        if (find_room(&search, &threshold, search.candidates[index].node, &room))
            return true;
        if (search.bounds)
            search.bounds[index] = search.at + 1;
    }
    return false;
}

void fit_claim(struct fitter *fitter, struct time_range during, bool whole_nodes)
{
    ARRAY_EACH (slice, fitter->slices)
        plan_claim(&fitter->plan,
                   &(struct claim){slice->node, whole_nodes, slice_room(slice), during});
}
