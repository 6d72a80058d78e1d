/* Dimensions, bounds and the crew, each by itself. */
#include <math.h>
#include <unistd.h>

#include "sim/crew.h"
#include "sim/testbed/dimension.h"
#include "sim/testbed/goal.h"
#include "sim/testbed/metric.h"
#include "tests/cli/checks.h"

static const char *steps_of(const char *text)
{
    struct dimension dimension;
    struct error err;
    const char *steps = dimension_parse(text, &dimension, &err) ? "" : NULL;

    for (size_t step = 0; steps && step < dimension.steps; step++)
        steps = kept(xasprintf("%s%s%s", steps, step ? " " : "",
                               strchr(kept(dimension_step(&dimension, step)), '=') + 1));
    dimension_clear(&dimension);
    return steps ? steps : kept(xstrdup(err.message));
}

Test(dimension, lists_and_ranges_give_values_as_one_would_type_them)
{
    cr_expect_str_eq(steps_of("down=none,n[1,3],../x"), "none n[1,3] ../x");
    cr_expect_str_eq(steps_of("k=min(a,max(b,c)),age"), "min(a,max(b,c)) age");
    cr_expect_str_eq(steps_of("k=1d..28d:4"), "1d 10d 19d 28d");
    cr_expect_str_eq(steps_of("k=1h..16h:log:5"), "1h 2h 4h 8h 16h");
    cr_expect_str_eq(steps_of("k=1..1000:4:log"), "1 10 100 1000");
    cr_expect_str_eq(steps_of("k=-2..2:5"), "-2 -1 0 1 2");
    cr_expect_str_eq(steps_of("k=0..1.0:5"), "0 0.25 0.5 0.75 1");
}

Test(dimension, bad_ranges_say_why)
{
    EXPECT_HAS(steps_of("k"), "no key, or no values");
    EXPECT_HAS(steps_of("k=1,,2"), "empty");
    EXPECT_HAS(steps_of("k=1,2,1"), "twice");
    EXPECT_HAS(steps_of("k=7d..1d:3"), "7d is not below 1d");
    EXPECT_HAS(steps_of("k=0..9:3:log"), "above 0");
    EXPECT_HAS(steps_of("k=1..9:1"), "from 2 on");
    EXPECT_HAS(steps_of("k=1..3:9"), "no 9 different values");
    EXPECT_HAS(steps_of("k=a..b:2"), "neither a number nor a duration");
}

Test(dimension, samples_reach_every_part_of_the_space)
{
    int counts[4][4] = {0};

    for (size_t sample = 0; sample < 64; sample++)
        counts[(int)(4 * sample_place(sample, 0, 2))][(int)(4 * sample_place(sample, 1, 2))]++;
    for (int cell = 0; cell < 16; cell++)
        cr_expect(abs(counts[cell / 4][cell % 4] - 4) <= 2, "cell %d", cell);
}

Test(goal, a_signed_percentage_is_relative_to_the_baseline)
{
    double baseline[METRIC_COUNT] = {[METRIC_UTILIZATION] = 0.5, [METRIC_WAIT_P95] = 100};
    double row[METRIC_COUNT] = {[METRIC_UTILIZATION] = 0.495, [METRIC_WAIT_P95] = 7200};
    struct goal goal = {0};
    struct error err;

    cr_assert(goal_add_bound(&goal, "utilization >= -1%", &err));
    cr_assert(goal_add_bound(&goal, "wait_p95_s<=2h", &err));
    cr_expect_null(goal_broken(&goal, row, baseline));
    row[METRIC_WAIT_P95] = 7201;
    cr_expect_eq(goal_broken(&goal, row, baseline), &goal.bounds.items[1]);
    row[METRIC_UTILIZATION] = 0.494;
    cr_expect_eq(goal_broken(&goal, row, baseline), &goal.bounds.items[0]);
    free(goal.bounds.items);
}

Test(goal, a_bound_is_not_met_by_starting_none_of_its_jobs)
{
    double some[METRIC_COUNT] = {[METRIC_WIDE_WAIT] = 100};
    double none[METRIC_COUNT] = {[METRIC_WIDE_WAIT] = NAN};
    struct goal goal = {0};
    struct error err;

    cr_assert(goal_add_bound(&goal, "wide_wait_mean_s<=1h", &err));
    cr_expect_not_null(goal_broken(&goal, none, some));
    cr_expect_null(goal_broken(&goal, none, none), "there are no such jobs");
    free(goal.bounds.items);
}

struct order {
    size_t taken;
    size_t stop_at;
};

static void *dawdle(void *context, size_t task)
{
    (void)context;
    usleep(task % 7 == 0 ? 2000 : 0);
    return xmemdup(&task, sizeof task);
}

static bool take_in_order(void *context, size_t task, void *result)
{
    struct order *order = context;

    cr_expect(task == order->taken++ && *(size_t *)result == task);
    free(result);
    return task < order->stop_at;
}

Test(crew, results_come_in_order_and_a_stop_leaves_none_behind)
{
    struct order whole = {.stop_at = SIZE_MAX};
    struct order stopped = {.stop_at = 10};

    crew_run(&(struct crew){200, 5, 1, dawdle, take_in_order, &whole});
    cr_expect_eq(whole.taken, 200);
    crew_run(&(struct crew){200, 5, 1, dawdle, take_in_order, &stopped});
    cr_expect(stopped.taken > 10 && stopped.taken <= 10 + 5 * 2, "%zu", stopped.taken);
}

Test(metric, minutes_of_lost_work_do_not_read_as_none)
{
    const struct {
        double hours;
        const char *text;
    } cases[] = {{0.025, "+0.025"}, {-0.004, "-0.004"}, {0, "0"}, {1.26, "+1.3"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct metric_text said = metric_say_change(METRIC_IN_HOURS, cases[i].hours);

        cr_expect_str_eq(said.text, cases[i].text);
    }
}
