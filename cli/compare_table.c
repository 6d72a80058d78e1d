#include "cli/compare_table.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/table.h"

#define NAME_COLUMNS_MAX 24
#define USER_ROWS_EACH 8

static void add_name(struct table *table, const char *name)
{
    char *clipped = text_clipped(name, NAME_COLUMNS_MAX);

    table_add(table, "%s", clipped);
    free(clipped);
}

static void add_heading(struct table *table, const struct comparison *comparison, size_t variant,
                        const char *title)
{
    const char *baseline = comparison->variants[0].name;
    const char *other = comparison->variants[variant].name;

    table_add_all(table, title, strlen(baseline) <= NAME_COLUMNS_MAX ? baseline : "baseline",
                  strlen(other) <= NAME_COLUMNS_MAX ? other : "variant", "change", "interval",
                  "verdict", NULL);
}

static void add_row(struct table *table, const struct comparison *comparison, size_t variant,
                    size_t column, enum metric_unit unit)
{
    const struct judgement *judgement = comparison_at(comparison, variant, column);

    table_add_all(table, metric_say(unit, comparison_at(comparison, 0, column)->value.mean).text,
                  metric_say(unit, judgement->value.mean).text,
                  metric_say_change(unit, judgement->change.mean).text, NULL);
    if (isnan(judgement->change.low) || judgement->change.low == judgement->change.high)
        table_skip(table);
    else
        table_add(table, "%s to %s", metric_say_change(unit, judgement->change.low).text,
                  metric_say_change(unit, judgement->change.high).text);
    table_add(table, "%s",
              judgement->change.low == 0 && judgement->change.high == 0
                  ? "same"
                  : verdict_name(judgement->verdict));
}

static void print_metrics(const struct comparison *comparison, size_t variant)
{
    struct table table = {.alignment = "lrrrrl"};

    add_heading(&table, comparison, variant, "");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (isnan(comparison_at(comparison, 0, metric)->value.mean) &&
            isnan(comparison_at(comparison, variant, metric)->value.mean))
            continue;
        table_add(&table, "%s", METRICS[metric].label);
        add_row(&table, comparison, variant, metric, METRICS[metric].unit);
    }
    table_flush(&table);
}

/* Returns how many were left out. */
static size_t add_users(struct table *table, const struct comparison *comparison, size_t variant,
                        enum verdict verdict)
{
    id_list users = comparison_users_by_wait(comparison, variant, verdict);
    size_t shown = users.count < USER_ROWS_EACH ? users.count : USER_ROWS_EACH;

    for (size_t i = 0; i < shown; i++) {
        add_name(table, comparison_user_name(comparison, users.items[i]));
        add_row(table, comparison, variant, user_column(users.items[i], USER_WAIT_MEAN),
                METRIC_IN_SECONDS);
    }
    free(users.items);
    return users.count - shown;
}

static void print_user_losses(const struct comparison *comparison, size_t variant,
                              enum user_figure figure, const char *title)
{
    struct table table = {.alignment = "lrrrrl"};
    size_t count = 0;

    add_heading(&table, comparison, variant, title);
    for (uint32_t user = 0; user < comparison->scoring.users; user++) {
        if (fabs(comparison_at(comparison, variant, user_column(user, figure))->change.mean) <
                0.5 ||
            count++ >= 2 * USER_ROWS_EACH)
            continue;
        add_name(&table, comparison_user_name(comparison, user));
        add_row(&table, comparison, variant, user_column(user, figure), METRIC_IN_JOBS);
    }
    if (count) {
        putchar('\n');
        table_flush(&table);
    }
    if (count > 2 * USER_ROWS_EACH)
        printf("and %zu more users; --json has all\n", count - 2 * USER_ROWS_EACH);
    table_clear(&table);
}

static void print_user_waits(const struct comparison *comparison, size_t variant)
{
    struct table table = {.alignment = "lrrrrl"};
    size_t hidden;

    putchar('\n');
    add_heading(&table, comparison, variant, "mean wait of");
    hidden = add_users(&table, comparison, variant, VERDICT_BETTER);
    hidden += add_users(&table, comparison, variant, VERDICT_WORSE);
    hidden += add_users(&table, comparison, variant, VERDICT_UNCLEAR);
    table_flush(&table);
    if (hidden)
        printf("and %zu more users; --json has all\n", hidden);
}

void compare_table_print(const struct comparison *comparison, size_t variant)
{
    print_metrics(comparison, variant);
    if (!isnan(comparison_at(comparison, variant, METRIC_WAIT_MEAN)->change.mean))
        print_user_waits(comparison, variant);
    print_user_losses(comparison, variant, USER_UNSTARTED, "jobs never started of");
    print_user_losses(comparison, variant, USER_KILLED, "jobs killed for good of");
}

void compare_table_print_overview(const struct comparison *comparison)
{
    struct table table = {.alignment = "lrrrrrrl"};

    table_add_all(&table, "", "mean wait", "p95 wait", "utilization", "unstarted", "killed",
                  "hours lost", "mean wait is", NULL);
    for (size_t variant = 0; variant < comparison->variant_count; variant++) {
        table_add(&table, "%s", comparison->variants[variant].name);
        for (size_t i = 0; i < COUNT_OF(OVERVIEW_METRICS); i++)
            table_add(
                &table, "%s",
                metric_say(METRICS[OVERVIEW_METRICS[i]].unit,
                           comparison_at(comparison, variant, OVERVIEW_METRICS[i])->value.mean)
                    .text);
        table_add(&table, "%s",
                  variant
                      ? verdict_name(comparison_at(comparison, variant, METRIC_WAIT_MEAN)->verdict)
                      : "the baseline");
    }
    table_flush(&table);
}
