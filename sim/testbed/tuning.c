#include "sim/testbed/tuning.h"

#include <math.h>

#include "sim/crew.h"

#define ROUNDS 3
/* A list's few values are soon used up, so many draws may give nothing new. */
#define DRAWS_EACH 50

struct search {
    struct tuning *tuning;
    struct scoring scoring;
    struct intern tried; /* The candidates' names. */
    size_t first;        /* The first candidate that is not scored. */
    size_t draws;
    size_t runs; /* That it expects in all. */
    double began_s;
    double jobs;
    bool has_failed;
    struct error *err;
};

struct attempt_at_point {
    double *score; /* NULL on failure. */
    struct error err;
};

static void *play(void *context, size_t task)
{
    const struct search *search = context;
    const struct tuning *tuning = search->tuning;
    const struct point *point =
        &tuning->candidates.items[search->first + task / SEARCH_REPLICAS].point;
    struct attempt_at_point *result = xcalloc(1, sizeof *result);
    struct variant variant;

    if (variant_init(&variant, tuning->study, point, tuning->searched.until, &result->err))
        result->score = score_run(&variant, &search->scoring,
                                  tuning->study->first_seed + task % SEARCH_REPLICAS, NULL);
    variant_clear(&variant);
    return result;
}

static bool take(void *context, size_t task, void *taken)
{
    struct search *search = context;
    const struct study *study = search->tuning->study;
    double *means =
        search->tuning->candidates.items[search->first + task / SEARCH_REPLICAS].metrics;
    struct attempt_at_point *result = taken;

    for (enum metric metric = 0; result->score && metric < METRIC_COUNT; metric++)
        means[metric] += result->score[metric] / SEARCH_REPLICAS;
    if (!result->score && !search->has_failed) {
        *search->err = result->err;
        search->has_failed = true;
    }
    study_report(study, search->first * SEARCH_REPLICAS + task + 1, search->runs, search->began_s);
    free(result->score);
    free(result);
    return !search->has_failed;
}

/* A bound of the user's own on either count replaces this one. */
static bool drops_jobs(const struct goal *goal, const double *metrics, const double *baseline,
                       double jobs)
{
    double dropped = 0;

    for (enum metric metric = METRIC_UNSTARTED; metric <= METRIC_KILLED; metric++)
        dropped += goal_bounds(goal, metric) ? 0 : metrics[metric] - baseline[metric];
    return dropped >= fmax(1, jobs * DROPPED_SHARE_MAX);
}

static double cost_of(const struct tuning *tuning, size_t index)
{
    enum metric objective = tuning->goal->objective;

    return metric_cost(objective, tuning->candidates.items[index].metrics[objective]);
}

/* Of all but the baseline, the allowed one of least cost; 0 for none. */
static size_t best_allowed(const struct tuning *tuning)
{
    size_t best = 0;

    for (size_t i = 1; i < tuning->candidates.count; i++) {
        if (candidate_is_allowed(&tuning->candidates.items[i]) && !isnan(cost_of(tuning, i)) &&
            (best == 0 || cost_of(tuning, i) < cost_of(tuning, best)))
            best = i;
    }
    return best;
}

static void score_new(struct search *search)
{
    struct tuning *tuning = search->tuning;
    const double *baseline = tuning->candidates.items[0].metrics;

    crew_run(&(struct crew){(tuning->candidates.count - search->first) * SEARCH_REPLICAS,
                            tuning->study->threads, CREW_SLACK, play, take, search});
    for (; search->first < tuning->candidates.count; search->first++) {
        struct candidate_policy *each = &tuning->candidates.items[search->first];

        each->broken = goal_broken(tuning->goal, each->metrics, baseline);
        each->drops_jobs = drops_jobs(tuning->goal, each->metrics, baseline, search->jobs);
    }
}

/* Adds up to `count` new candidates within `reach` of the centre, or anywhere for NULL. */
static void draw(struct search *search, size_t count, const double *centre, double reach)
{
    struct tuning *tuning = search->tuning;
    const struct study *study = tuning->study;
    size_t size = study->dimensions.count;

    for (size_t tries = count * DRAWS_EACH; count > 0 && tries > 0; tries--, search->draws++) {
        struct candidate_policy next = {.point = {.basis = &ARRAY_LAST(study->bases)},
                                        .places = xcalloc(size, sizeof *next.places)};
        uint32_t known = intern_count(&search->tried);

        for (size_t i = 0; i < size; i++) {
            double place = sample_place(search->draws, i, size);

            next.places[i] = centre ? fmin(fmax(centre[i] + (2 * place - 1) * reach, 0), 1) : place;
            ARRAY_PUSH(next.point.changes,
                       dimension_at(&study->dimensions.items[i], next.places[i]));
        }

        char *name = point_title(study, &next.point);

        if (intern_add_text(&search->tried, name) == known) {
            ARRAY_PUSH(tuning->candidates, next);
            count--;
        } else {
            point_clear(&next.point);
            free(next.places);
        }
        free(name);
    }
}

static bool check_defined(const struct tuning *tuning, enum metric metric, const char *hint,
                          struct error *err)
{
    if (!isnan(tuning->candidates.items[0].metrics[metric]))
        return true;
    error_set(err, "%s is not defined for these jobs", METRICS[metric].key);
    error_hint(err, "%s", hint);
    return false;
}

/* Alone and first, so that a goal that these jobs cannot measure costs no search. */
static bool score_baseline(struct search *search)
{
    struct tuning *tuning = search->tuning;

    ARRAY_PUSH(tuning->candidates,
               (struct candidate_policy){.point = {.basis = tuning->study->bases.items}});
    score_new(search);
    if (search->has_failed)
        return false;
    ARRAY_EACH (bound, tuning->goal->bounds) {
        if (!check_defined(tuning, bound->metric, "leave out its --require", search->err))
            return false;
    }
    return check_defined(tuning, tuning->goal->objective, "choose another --objective",
                         search->err);
}

/* Half of the budget covers the space evenly. The rest closes in on the best so far. */
static bool run_search(struct tuning *tuning, size_t budget, struct error *err)
{
    const struct study *study = tuning->study;
    struct search search = {
        .tuning = tuning,
        .scoring = {.window = {study->window.from, 0}, .arrivals = tuning->searched},
        .runs = (budget + 1) * SEARCH_REPLICAS,
        .began_s = study_clock_s(),
        .err = err};

    ARRAY_EACH (job, study->workload->jobs)
        search.jobs += job->submit >= tuning->searched.from && job->submit < tuning->searched.until;
    if (!score_baseline(&search)) {
        study_report(study, search.runs, search.runs, search.began_s);
        return false;
    }
    draw(&search, (budget + 1) / 2, NULL, 0);
    score_new(&search);
    tuning_find_effects(tuning, tuning->candidates.count);
    for (size_t round = 0; round < ROUNDS && !search.has_failed; round++) {
        size_t count = (budget + 1 - tuning->candidates.count) / (ROUNDS - round);

        draw(&search, count, tuning->candidates.items[best_allowed(tuning)].places,
             0.3 / (double)(1U << round));
        score_new(&search);
    }
    study_report(study, search.runs, search.runs, search.began_s);
    intern_clear(&search.tried);
    return !search.has_failed;
}

/* The whole demand is played, so the later weeks begin with the queue and the usage that the policy
 * itself has left.
 */
static void recheck(struct tuning *tuning, struct notes *notes)
{
    const struct study *study = tuning->study;
    struct scoring scoring = {.window = study->window,
                              .arrivals = tuning->rechecked,
                              .leaves_out_earlier = true,
                              .users = intern_count(&study->workload->users)};
    double means[2][METRIC_COUNT];
    double jobs = 0;

    scoring_divide(&scoring);
    tuning->recheck = comparison_run(study, &scoring, tuning->variants, 2, NULL, notes);
    for (size_t i = 0; i < 2 * (size_t)METRIC_COUNT; i++)
        means[i / METRIC_COUNT][i % METRIC_COUNT] =
            comparison_at(tuning->recheck, i / METRIC_COUNT, i % METRIC_COUNT)->value.mean;
    for (uint32_t user = 0; user < scoring.users; user++)
        jobs += comparison_at(tuning->recheck, 0, user_column(user, USER_JOBS))->value.mean;
    tuning->broken = goal_broken(tuning->goal, means[1], means[0]);
    tuning->recheck_drops_jobs = drops_jobs(tuning->goal, means[1], means[0], jobs);

    enum verdict verdict = comparison_at(tuning->recheck, 1, tuning->goal->objective)->verdict;

    /* Where the baseline breaks a bound, keeping to them is gain enough. */
    tuning->is_recommended =
        !tuning->broken && !tuning->recheck_drops_jobs &&
        (verdict == VERDICT_BETTER || goal_broken(tuning->goal, means[0], means[0]));
}

/* Two thirds of the jobs are searched on. A longer history is cut after a whole week. */
static bool split(struct tuning *tuning, struct error *err)
{
    const struct workload *workload = tuning->study->workload;
    struct time_range all = study_arrivals(tuning->study);
    size_t before = 0;
    size_t within = 0;

    ARRAY_EACH (job, workload->jobs) {
        before += job->submit < all.from;
        within += job->submit >= all.from && job->submit < all.until;
    }

    sched_time cut = within ? workload->jobs.items[before + within * 2 / 3].submit : all.from;

    if (cut - all.from >= 2 * WEEK_S)
        cut = all.from + round_down(cut - all.from, WEEK_S);
    tuning->searched = (struct time_range){all.from, cut};
    tuning->rechecked = (struct time_range){cut, all.until};
    if (within && cut > workload->jobs.items[before].submit)
        return true;
    error_set(err, "the jobs come too nearly at once to keep the later ones for a recheck");
    error_hint(err, "give a longer history, or use evenq sweep");
    return false;
}

struct tuning *tuning_run(const struct study *study, const struct goal *goal, size_t budget,
                          struct notes *notes, struct error *err)
{
    struct tuning *tuning = xcalloc(1, sizeof *tuning);

    *tuning = (struct tuning){.study = study, .goal = goal};
    if (!split(tuning, err) || !run_search(tuning, budget, err))
        goto fail;
    tuning_find_front(tuning);
    tuning->winner = best_allowed(tuning);
    if (!tuning->candidates.items[0].broken &&
        cost_of(tuning, tuning->winner) >= cost_of(tuning, 0))
        tuning->winner = 0;
    if (!variant_init(&tuning->variants[0], study, &tuning->candidates.items[0].point, TIME_NEVER,
                      err))
        goto fail;
    if (tuning->winner == 0)
        return tuning;
    if (!variant_init(&tuning->variants[1], study, &tuning->candidates.items[tuning->winner].point,
                      TIME_NEVER, err))
        goto fail;
    recheck(tuning, notes);
    return tuning;

fail:
    tuning_destroy(tuning);
    return NULL;
}

void tuning_destroy(struct tuning *tuning)
{
    if (!tuning)
        return;
    ARRAY_EACH (each, tuning->candidates) {
        point_clear(&each->point);
        free(each->places);
    }
    comparison_destroy(tuning->recheck);
    variant_clear(&tuning->variants[0]);
    variant_clear(&tuning->variants[1]);
    free(tuning->candidates.items);
    free(tuning->effects);
    free(tuning);
}
