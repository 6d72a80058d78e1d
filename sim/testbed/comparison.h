/* A comparison: variants on the same seeds, each judged against the first. */
#pragma once

#include "sim/replicas.h"
#include "sim/testbed/score.h"

/* High, since a comparison judges many metrics and users at once. */
#define COMPARISON_CONFIDENCE 0.99

/* More jobs than this share, unstarted or killed beyond the baseline's, disqualify a variant. */
#define DROPPED_SHARE_MAX 0.001

enum verdict {
    VERDICT_UNCLEAR,
    VERDICT_BETTER,
    VERDICT_WORSE,
};

const char *verdict_name(enum verdict verdict);

/* NAN where undefined. With one replica there are no bounds. */
struct interval {
    double mean;
    double low;
    double high;
};

struct judgement {
    struct interval value;
    struct interval change; /* From the baseline. */
    enum verdict verdict;
};

/* What a variant needs that the site's scheduler lacks; see mechanics.h. Zeroed, nothing. */
struct unsupported {
    const char *scheduler; /* "Slurm" */
    struct intern keys;
    struct judgement
        wait; /* The mean, with it and the baseline as that scheduler would run them. */
};

struct comparison {
    const struct study *study;
    struct scoring scoring;
    struct intern
        users; /* The study's, under the same ids, and then those that only an overlay has. */
    const struct variant *variants;
    size_t variant_count;
    struct judgement *judgements; /* For each variant, a row of scoring_width. */
    struct unsupported *lacks;    /* By variant. */
    double *baseline_scores;      /* For each replica, without the figures by user. */
};

/* Is shown the baseline's runs and their notes, as by replicas_run, and so need not repeat them. */
struct onlooker {
    replica_visitor *visit;
    void *context;
    struct notes *notes;
};

/* Borrows the study and the variants. `onlooker` may be NULL. Memory grows by under 2 kB a replica.
 */
NEVER_NULL struct comparison *comparison_run(const struct study *study,
                                             const struct scoring *scoring,
                                             const struct variant *variants, size_t count,
                                             const struct onlooker *onlooker, struct notes *notes);

/* Compares other variants on the same seeds and periods, without figures by user. If the baseline
 * has the very site and workload of the earlier one, it is not simulated again.
 */
NEVER_NULL struct comparison *comparison_follow_up(const struct comparison *earlier,
                                                   const struct variant *variants, size_t count);
void comparison_destroy(struct comparison *comparison);

/* `column` is a metric, or a user_column. */
static inline const struct judgement *comparison_at(const struct comparison *comparison,
                                                    size_t variant, size_t column)
{
    return &comparison->judgements[variant * scoring_width(&comparison->scoring) + column];
}

static inline const char *comparison_user_name(const struct comparison *comparison, uint32_t user)
{
    return intern_text(&comparison->users, user);
}

/* The users whose mean wait has that verdict, by falling size of the change. Those with a wait on
 * only one side are the last of the unclear. The caller frees the items.
 */
id_list comparison_users_by_wait(const struct comparison *comparison, size_t variant,
                                 enum verdict verdict);

/* Whether clearly more of the user's jobs are killed or never start than under the baseline. */
bool comparison_loses_jobs(const struct comparison *comparison, size_t variant, uint32_t user);

/* The gainers, the losers or the rest. A wait is over the jobs that start, so it alone may call a
 * gain the loss of a user's jobs: whoever loses jobs is a loser, and comes first. The caller frees
 * the items.
 */
id_list comparison_users(const struct comparison *comparison, size_t variant, enum verdict verdict);

/* Whether fewer jobs start or finish than under the baseline, which may be what shortens the waits.
 */
bool comparison_drops_jobs(const struct comparison *comparison, size_t variant);

/* Of those whose mean wait is clearly better and that drop no jobs, the one with the lowest; or 0.
 */
size_t comparison_best(const struct comparison *comparison);
