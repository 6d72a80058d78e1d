#include "sim/testbed/finding.h"

#include <math.h>

#include "base/sentence.h"
#include "base/text.h"
#include "sim/json.h"

#define USERS_NAMED 5
#define KEYS_NAMED 3

/* Returns whether there are any. */
static bool add_users(char **text, const struct comparison *comparison, size_t variant,
                      enum verdict verdict)
{
    id_list users = comparison_users(comparison, variant, verdict);

    if (users.count)
        say_more(text, " Who %s: ", verdict == VERDICT_BETTER ? "gains" : "loses");
    for (size_t i = 0; i < users.count && i < USERS_NAMED; i++)
        say_more(text, "%s%s", i ? ", " : "", comparison_user_name(comparison, users.items[i]));
    if (users.count > USERS_NAMED)
        say_more(text, " and %zu more", users.count - USERS_NAMED);
    if (users.count)
        say_more(text, ".");
    free(users.items);
    return users.count > 0;
}

static void add_costs(char **text, const struct comparison *comparison, size_t variant)
{
    bool is_first = true;

    for (enum metric metric = METRIC_UNSTARTED; metric <= METRIC_UTILIZATION; metric++) {
        const struct judgement *judgement = comparison_at(comparison, variant, metric);

        if (judgement->verdict != VERDICT_WORSE)
            continue;
        say_more(text, "%s%s %s", is_first ? " It costs: " : ", ", METRICS[metric].label,
                 metric_say_change(METRICS[metric].unit, judgement->change.mean).text);
        is_first = false;
    }
    if (!is_first)
        say_more(text, ".");
}

static void add_lack(char **text, const struct unsupported *lack)
{
    uint32_t count = intern_count(&lack->keys);

    if (count == 0)
        return;
    say_more(text, " It uses what %s lacks (", lack->scheduler);
    for (uint32_t id = 0; id < count && id < KEYS_NAMED; id++)
        say_more(text, "%s%s", id ? ", " : "", intern_text(&lack->keys, id));
    if (count > KEYS_NAMED)
        say_more(text, " and %u more", count - KEYS_NAMED);
    say_more(text, "). As %s would run it, the mean wait is %s: %s.", lack->scheduler,
             metric_say(METRIC_IN_SECONDS, lack->wait.value.mean).text,
             lack->wait.verdict == VERDICT_BETTER  ? "a clear gain"
             : lack->wait.verdict == VERDICT_WORSE ? "a clear loss"
                                                   : "no clear gain");
}

char *finding_of_whole(const struct comparison *comparison, size_t variant)
{
    const struct judgement *wait = comparison_at(comparison, variant, METRIC_WAIT_MEAN);
    struct metric_text before =
        metric_say(METRIC_IN_SECONDS, comparison_at(comparison, 0, METRIC_WAIT_MEAN)->value.mean);
    struct metric_text after = metric_say(METRIC_IN_SECONDS, wait->value.mean);
    char *text = NULL;

    say_more(&text, "%s ", comparison->variants[variant].name);
    if (isnan(wait->value.mean))
        say_more(&text, "starts no job.");
    else if (isnan(wait->change.mean))
        say_more(&text, "has a mean wait of %s, and the baseline starts no job.", after.text);
    else if (wait->verdict == VERDICT_UNCLEAR)
        say_more(&text, "makes no clear difference to the mean wait: %s, against %s.", after.text,
                 before.text);
    else
        say_more(&text, "%s the mean wait from %s to %s.",
                 wait->verdict == VERDICT_BETTER ? "shortens" : "lengthens", before.text,
                 after.text);

    bool has_winners = add_users(&text, comparison, variant, VERDICT_BETTER);

    if (!add_users(&text, comparison, variant, VERDICT_WORSE))
        say_more(&text, has_winners ? " Nobody clearly loses." : " Nobody clearly gains or loses.");
    add_costs(&text, comparison, variant);
    if (comparison_drops_jobs(comparison, variant) && !isnan(wait->value.mean))
        say_more(
            &text,
            " More jobs are killed or never start, which by itself shortens the others' waits.");
    return text;
}

char *finding_of(const struct comparison *comparison, size_t variant)
{
    char *text = finding_of_whole(comparison, variant);

    add_lack(&text, &comparison->lacks[variant]);
    return text;
}

char *finding_method(const struct comparison *comparison)
{
    size_t replicas = comparison->study->replicas;

    if (replicas == 1)
        return xstrdup("One replica gives no intervals, and so no verdicts.");

    char *text = xasprintf("The intervals are %.0f%%, from %zu paired replicas. ",
                           100 * COMPARISON_CONFIDENCE, replicas);
    double users = (double)comparison->scoring.users;
    double by_chance = round(users * (1 - COMPARISON_CONFIDENCE));
    char texts[2][NUMBER_TEXT_SIZE];

    if (comparison->scoring.periods)
        say_more(&text,
                 "They cover chance and the choice of weeks, but not the model's own error.");
    else
        say_more(&text, "They cover chance, but not the model's own error, nor the choice of "
                        "weeks, which takes four weeks of jobs.");
    if (by_chance >= 1)
        say_more(&text, " Of %s users, chance alone may give a verdict to about %s.",
                 text_grouped(users, 0, texts[0]), text_grouped(by_chance, 0, texts[1]));
    say_more(&text, " Jobs arrive when they did, however long the waits.");
    return text;
}

static json_t *interval_json(struct interval interval)
{
    return json_pack("{so so so}", "mean", json_figure(interval.mean), "low",
                     json_figure(interval.low), "high", json_figure(interval.high));
}

static json_t *figure_json(const struct judgement *judgement, bool is_judged)
{
    json_t *object = interval_json(judgement->value);

    if (is_judged) {
        json_object_set_new(object, "verdict", json_string(verdict_name(judgement->verdict)));
        json_object_set_new(object, "change", interval_json(judgement->change));
    }
    return object;
}

static json_t *judgement_json(const struct comparison *comparison, size_t variant, size_t column)
{
    return figure_json(comparison_at(comparison, variant, column), variant > 0);
}

static json_t *lack_json(const struct unsupported *lack)
{
    if (intern_count(&lack->keys) == 0)
        return json_null();

    json_t *keys = json_array();

    for (uint32_t id = 0; id < intern_count(&lack->keys); id++)
        json_array_append_new(keys, json_shown(intern_text(&lack->keys, id)));
    return json_pack("{so so}", "keys", keys, "wait_mean_s", figure_json(&lack->wait, true));
}

static json_t *users_json(const struct comparison *comparison, size_t variant)
{
    json_t *users = json_array();

    for (uint32_t user = 0; user < comparison->scoring.users; user++) {
        double jobs = comparison_at(comparison, variant, user_column(user, USER_JOBS))->value.mean;

        if (jobs == 0)
            continue;
        json_array_append_new(
            users, json_pack("{so so so so so}", "name",
                             json_shown(comparison_user_name(comparison, user)), "jobs",
                             json_integer((json_int_t)jobs), "wait_mean_s",
                             judgement_json(comparison, variant, user_column(user, USER_WAIT_MEAN)),
                             "jobs_unstarted",
                             judgement_json(comparison, variant, user_column(user, USER_UNSTARTED)),
                             "jobs_killed",
                             judgement_json(comparison, variant, user_column(user, USER_KILLED))));
    }
    return users;
}

static json_t *names_json(const struct comparison *comparison, size_t variant, enum verdict verdict)
{
    id_list users = comparison_users(comparison, variant, verdict);
    json_t *names = json_array();

    ARRAY_EACH (user, users)
        json_array_append_new(names, json_shown(comparison_user_name(comparison, *user)));
    free(users.items);
    return names;
}

static json_t *variant_json(const struct comparison *comparison, size_t variant)
{
    json_t *object = json_pack("{so}", "name", json_shown(comparison->variants[variant].name));

    if (variant > 0) {
        char *finding = finding_of(comparison, variant);

        json_object_update_new(
            object, json_pack("{so so so sb so}", "finding", json_shown(finding), "gainers",
                              names_json(comparison, variant, VERDICT_BETTER), "losers",
                              names_json(comparison, variant, VERDICT_WORSE), "drops_jobs",
                              comparison_drops_jobs(comparison, variant), "scheduler_lacks",
                              lack_json(&comparison->lacks[variant])));
        free(finding);
    }
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        json_object_set_new(object, METRICS[metric].key,
                            judgement_json(comparison, variant, metric));
    json_object_set_new(object, "users", users_json(comparison, variant));
    return object;
}

json_t *comparison_to_json(const struct comparison *comparison)
{
    json_t *variants = json_array();

    for (size_t variant = 0; variant < comparison->variant_count; variant++)
        json_array_append_new(variants, variant_json(comparison, variant));

    json_t *root = json_pack(
        "{sI sI sf so so}", "replicas", (json_int_t)comparison->study->replicas, "periods",
        (json_int_t)comparison->scoring.periods, "confidence", COMPARISON_CONFIDENCE, "best",
        json_shown(comparison->variants[comparison_best(comparison)].name), "variants", variants);

    INVARIANT(root);
    return root;
}
