#include "sim/series_core.h"

#include "policies/outlook.h"
#include "sim/binding.h"

enum standing_kind series_standing_kind(const struct site *site)
{
    if (site->settings.priority.order == ORDER_KARMA)
        return STANDING_KARMA;
    if (site->settings.priority.order == ORDER_MULTIFACTOR &&
        site->settings.priority.fairshare_weight > 0)
        return STANDING_FACTOR;
    return STANDING_NONE;
}

/* For each of `users`. The caller frees it. */
static uint32_t *usual_associations(const struct case_file *subject, const id_list *users)
{
    size_t count = subject->site->associations.count;
    uint32_t *usual = xcalloc(users->count, sizeof *usual);
    size_t *jobs = xcalloc(users->count * count, sizeof *jobs);
    struct binding binding;

    binding_init(&binding, subject->site, subject->workload, NULL);
    ARRAY_EACH (job, subject->workload->jobs)
        for (size_t i = 0; i < users->count; i++) {
            if (users->items[i] != job->user)
                continue;

            uint32_t association = binding_association(&binding, job);

            if (++jobs[i * count + association] > jobs[i * count + usual[i]])
                usual[i] = association;
        }
    binding_clear(&binding);
    free(jobs);
    return usual;
}

struct sampler {
    const struct series_query *query;
    const uint32_t *associations;
    size_t users;
    struct standing *standings;
    size_t next; /* The first step that has no value yet. */
    double *values;
};

static void take_sample(struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->users; i++)
        sampler->values[i * sampler->query->bins + sampler->next] =
            sampler->standings[sampler->associations[i]].factor;
    sampler->next++;
}

static bool is_due_before(const struct sampler *sampler, sched_time instant)
{
    const struct series_query *query = sampler->query;

    return sampler->next < query->bins &&
           query->span.from + (int64_t)sampler->next * query->step_s < instant;
}

static void see_standings(void *context, const struct moment *moment)
{
    struct sampler *sampler = context;

    if (is_due_before(sampler, moment->during.until))
        sched_standings(moment->sched, sampler->standings);
    while (is_due_before(sampler, moment->during.until))
        take_sample(sampler);
}

double *series_standings(const struct case_file *subject, const id_list *users,
                         const struct series_query *query, struct notes *notes)
{
    uint32_t *associations = usual_associations(subject, users);
    struct sampler sampler = {
        query, associations, users->count,
        .standings = xcalloc(subject->site->associations.count, sizeof *sampler.standings),
        .values = xcalloc(users->count * query->bins, sizeof *sampler.values)};

    run_destroy(explain_watch(subject, &(struct watcher){see_standings, &sampler}, notes));
    while (sampler.next < query->bins)
        take_sample(&sampler);
    free(sampler.standings);
    free(associations);
    return sampler.values;
}
