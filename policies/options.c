#include "policies/options.h"

#include "policies/quota.h"

static uint32_t limit_on_allocation(const struct sched *sched, const struct job *job,
                                    const struct options *options, const struct query *query)
{
    return limits_broken(&sched->limits, job, &options->circumstances, query,
                         fit_allocation(&sched->fitter));
}

bool option_place(struct sched *sched, const struct job *job, const struct options *options,
                  const struct query *query, enum fit_view view)
{
    return fit_place(&sched->fitter, query, view, sched->now) &&
           (!query->is_narrowed || limit_on_allocation(sched, job, options, query) == ID_NONE) &&
           (view != FIT_PLAN || !options->circumstances.plans_totals ||
            quota_earliest(sched, job, options, query, sched->now) == sched->now);
}

sched_time option_earliest(struct sched *sched, const struct job *job,
                           const struct options *options, const struct query *query,
                           sched_time from, sched_time latest)
{
    if (!options->circumstances.plans_totals)
        return fit_earliest(&sched->fitter, query, from, latest);
    for (;;) {
        sched_time allowed = quota_earliest(sched, job, options, query, from);

        from = allowed <= latest && allowed < TIME_NEVER
                   ? fit_earliest(&sched->fitter, query, allowed, latest)
                   : TIME_NEVER;
        if (from == allowed || from == TIME_NEVER)
            return from;
    }
}

void option_claim(struct sched *sched, const struct job *job, const struct options *options,
                  const struct query *query, struct time_range during, bool whole_nodes)
{
    fit_claim(&sched->fitter, during, whole_nodes);
    quota_claim(sched, job, options, query, during);
}

/* The limit that leaves a narrowed query no place on the idle cluster, or ID_NONE. If the job keeps
 * to its limits there without the narrowing, as on a node of two types, the narrowing is undone.
 */
static uint32_t narrowed_out_by(struct sched *sched, const struct job *job,
                                const struct options *options, struct query *query)
{
    enum fit_view view = options->circumstances.alone ? FIT_SITE : FIT_SERVICE;
    struct query wide = *query;

    wide.barred_types = 0;
    wide.node_most = NEED_ANY;
    if (option_place(sched, job, options, query, view) ||
        !fit_place(&sched->fitter, &wide, view, sched->now))
        return ID_NONE;
    *query = wide;
    return limit_on_allocation(sched, job, options, query);
}

/* Drops the queries that limits rule out. Kept out of line, since most jobs have no limits. */
__attribute__((noinline)) static void apply_limits(struct sched *sched, const struct job *job,
                                                   struct options *options)
{
    bool is_moldable = options->queries.count > 1;
    size_t kept = 0;

    ARRAY_EACH (query, options->queries) {
        /* One that can never run must not pass for a way round the limits. */
        if (is_moldable && !fit_exists(&sched->fitter, query, FIT_SITE))
            continue;

        uint32_t limit = limits_narrow(&sched->limits, job, &options->circumstances, query);

        if (limit == ID_NONE && query->is_narrowed) {
            options->is_narrowed = true;
            limit = narrowed_out_by(sched, job, options, query);
        }
        if (limit == ID_NONE) {
            options->queries.items[kept++] = *query;
            continue;
        }
        if (options->limit == ID_NONE)
            options->limit = limit;
        if (options->demoting_limit == ID_NONE &&
            sched->site->limits.items[limit].mode == LIMIT_DEMOTE)
            options->demoting_limit = limit;
    }
    options->queries.count = kept;
}

bool options_find(struct sched *sched, const struct job *job,
                  const struct limit_case *circumstances, struct options *options)
{
    const struct request *request = job->spec.request;
    int64_t fixed_s = circumstances->as_besteffort ? sched->site->settings.besteffort.plan_s : 0;

    options->circumstances = *circumstances;
    options->limit = options->demoting_limit = ID_NONE;
    options->is_narrowed = false;
    options->queries.count = request->alternative_count;
    for (uint32_t i = 0; i < request->alternative_count; i++) {
        struct query *query = &options->queries.items[i];

        query->alternative = &request->alternatives[i];
        query->index = i;
        query->limit_s = job_limit_s(job, query->alternative);
        query->length_s =
            (fixed_s ? fixed_s : planned_length(query->limit_s)) + plan_padding_s(sched->site);
        query->barred_types = 0;
        query->node_most = NEED_ANY;
        query->is_narrowed = false;
    }
    if (options_may_be_limited(sched, job, circumstances->as_besteffort))
        apply_limits(sched, job, options);
    return options->queries.count > 0;
}

uint32_t options_demoted_by(struct sched *sched, const struct job *job, struct options *scratch)
{
    struct limit_case regular = {.now = sched->now};
    struct limit_case undemoted = {.now = sched->now, .ignores_demote = true};

    if (!sched->limits.any_demotes || options_find(sched, job, &regular, scratch))
        return ID_NONE;

    uint32_t first = scratch->limit;
    uint32_t limit = scratch->demoting_limit;

    if (!options_find(sched, job, &undemoted, scratch))
        return ID_NONE;
    /* It may only have steered the job into another limit. Then the way round that one shows it. */
    if (limit == ID_NONE &&
        fit_place(&sched->fitter, scratch->queries.items, FIT_SERVICE, sched->now))
        limit = limits_broken(&sched->limits, job, &regular, scratch->queries.items,
                              fit_allocation(&sched->fitter));
    return limit != ID_NONE ? limit : first;
}

const struct query *options_place_now(struct sched *sched, const struct job *job,
                                      const struct options *options)
{
    const struct query *best = NULL;
    const struct query *last_tried = NULL;

    ARRAY_EACH (query, options->queries) {
        if (best && planned_length(query->limit_s) >= planned_length(best->limit_s))
            continue;
        last_tried = query;
        if (option_place(sched, job, options, query, FIT_PLAN))
            best = query;
    }
    if (best && best != last_tried)
        fit_place(&sched->fitter, best, FIT_PLAN, sched->now);
    return best;
}

static bool request_fits(struct sched *sched, const struct request *request, enum fit_view view)
{
    for (uint32_t i = 0; i < request->alternative_count; i++) {
        struct query query = query_of(&request->alternatives[i]);

        if (fit_exists(&sched->fitter, &query, view))
            return true;
    }
    return false;
}

/* What did not fit still does not until something comes free, and the reverse. */
bool request_fits_free(struct sched *sched, const struct request *request)
{
    const struct cluster *cluster = &sched->cluster;
    bool hides = sched->fitter.plan.hides_besteffort;

    if (request->least.gpus > cluster_free_gpus(cluster, hides))
        return false;
    ARRAY_EXTEND(sched->footprints, (size_t)request->footprint + 1);

    struct footprint_memo *memo = &sched->footprints.items[request->footprint];

    if (memo->blocked_in[hides] == cluster->free_epoch)
        return false;
    if (memo->fits_in[hides] != cluster->take_epoch && !request_fits(sched, request, FIT_FREE)) {
        memo->blocked_in[hides] = cluster->free_epoch;
        return false;
    }
    memo->fits_in[hides] = cluster->take_epoch;
    return true;
}

bool request_fits_service(struct sched *sched, const struct request *request)
{
    struct request_memo *memo = sched_memo(sched, request);

    if (memo->service_epoch != sched->cluster.service_epoch) {
        memo->service_epoch = sched->cluster.service_epoch;
        memo->fits_service = request_fits(sched, request, FIT_SERVICE);
    }
    return memo->fits_service;
}
