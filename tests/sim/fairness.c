#include "sim/fairness.h"

#include <criterion/criterion.h>
#include <math.h>

#include "sim/fairness_shares.h"
#include "tests/sim/summary_fixture.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define H HOUR_S
#define NONE TIME_NONE
#define EXPECT_NEAR(actual, expected)                                                              \
    cr_expect(fabs((actual) - (expected)) < 1e-9, "%s is %.12g", #actual, actual)

/* The example of docs/metrics.md. */
static const struct typed_attempt EXAMPLE[] = {
    /* job, user, submit, eligible, start, end, state, CPUs, MiB, GPUs */
    {1, "ana", 0, 0, 0, 2 * H, STATE_COMPLETED, 1, 0, 3},
    {2, "ana", 0, 0, 2 * H, 4 * H, STATE_COMPLETED, 1, 0, 3},
    {3, "ben", 0, 0, 0, 4 * H, STATE_COMPLETED, 1, 0, 1},
    {4, "ben", 0, 0, 4 * H, 5 * H, STATE_COMPLETED, 1, 0, 2},
    {5, "cy", 3 * H, 3 * H, 4 * H, 5 * H, STATE_COMPLETED, 1, 0, 1},
};

static struct fixture fixture;

static void fill_example(void)
{
    fixture_fill(&fixture, EXAMPLE, COUNT_OF(EXAMPLE));
}

static void clear(void)
{
    fixture_clear(&fixture);
}

TestSuite(fairness, .init = fill_example, .fini = clear);
TestSuite(fairness_edges, .fini = clear);

static void expect_portion(struct portion portion, double held_hours, double entitled_hours)
{
    EXPECT_NEAR(portion.held_hours, held_hours);
    EXPECT_NEAR(portion.entitled_hours, entitled_hours);
    EXPECT_NEAR(portion.ratio, held_hours / entitled_hours);
}

Test(fairness, entitlements_count_only_while_work_waits)
{
    const struct summary *summary = fixture_recorded(&fixture);

    expect_portion(summary->users.items[0].portion, 6, 4);
    expect_portion(summary->users.items[1].portion, 4, 7.5);
    expect_portion(summary->users.items[2].portion, 0, 1);
    EXPECT_NEAR(summary->fairness.jain, 10 * 10 / (12.5 * (6 * 6 / 4.0 + 4 * 4 / 7.5)));
    EXPECT_NEAR(summary->fairness.shortfall, 4.5 / 19);
}

Test(fairness, light_users_and_the_worst)
{
    const struct summary *summary = fixture_simulated(&fixture);

    cr_expect(!summary->users.items[0].is_light);
    cr_expect(summary->users.items[1].is_light);
    cr_expect_eq(summary->fairness.light_users, 2);
    EXPECT_NEAR(summary->fairness.light_behind_heavy, 1 / 3.0);
    EXPECT_NEAR(summary->fairness.light_waits.mean_s, 100 * 60);
    EXPECT_NEAR(summary->fairness.light_waits.max_s, 4 * H);
    cr_expect_str_eq(summary->fairness.worst_user->name, "ben");
    EXPECT_NEAR(summary->fairness.worst_user_wait_s, 2 * H);
    cr_expect_eq(summary->fairness.starved_jobs, 0);
}

Test(fairness, a_policy_that_kills_a_heavy_users_jobs_does_not_make_them_light)
{
    fixture.run.history.attempts.items[0].end = 1;
    fixture.run.history.attempts.items[1].end = 2 * H + 1;

    const struct user_summary *last = &fixture_simulated(&fixture)->users.items[2];

    cr_expect_str_eq(last->name, "ana");
    cr_expect(!last->is_light);
}

Test(fairness, an_account_gets_its_shares_however_many_of_its_users_wait)
{
    uint32_t vision = site_add_account(fixture.site, ROOT_ASSOCIATION, "vision");
    uint32_t speech = site_add_account(fixture.site, ROOT_ASSOCIATION, "speech");

    fixture.site->associations.items[speech].shares = 3;
    site_add_user(fixture.site, vision, "ana");
    site_add_user(fixture.site, speech, "ben");
    site_add_user(fixture.site, speech, "cy");

    const struct summary *summary = fixture_recorded(&fixture);

    expect_portion(summary->users.items[0].portion, 6, 2);
    expect_portion(summary->users.items[1].portion, 4, 11);
    expect_portion(summary->users.items[2].portion, 0, 1);
    cr_assert_eq(summary->fairness.accounts.count, 2);
    cr_expect_str_eq(summary->fairness.accounts.items[1].name, "speech");
    EXPECT_NEAR(summary->fairness.accounts.items[1].hours, 7);
    expect_portion(summary->fairness.accounts.items[1].portion, 4, 12);
}

Test(fairness, a_window_leaves_out_what_came_before)
{
    fixture.summary = summary_create(&(struct results){
        .workload = fixture.workload, .history = &fixture.run.history, .window = {H, 3 * H}});
    expect_portion(fixture.summary->users.items[0].portion, 3, 2);
    expect_portion(fixture.summary->users.items[1].portion, 2, 4);
}

Test(fairness, over_time)
{
    const struct summary *summary = fixture_recorded(&fixture);
    struct fairness_series series =
        fairness_in_steps(&summary->of, summary->share_of, summary->span, H, 5);
    const double held[] = {3, 3, 3, 3, 0, 1, 1, 1, 1, 2, 0, 0, 0, 0, 1};
    const double entitled[] = {2, 2, 3, 3, 0, 2, 2, 2, 1.5, 2, 0, 0, 0, 1, 1};

    for (size_t i = 0; i < COUNT_OF(held); i++) {
        EXPECT_NEAR(series.held[i], held[i]);
        EXPECT_NEAR(series.entitled[i], entitled[i]);
    }
    free(series.held);
    free(series.entitled);
}

Test(fairness_edges, jobs_starve_whether_or_not_they_start)
{
    const struct typed_attempt rows[] = {
        {1, "ana", 0, 0, 24 * H, 25 * H, STATE_COMPLETED, 1},
        {2, "ana", 0, 0, 24 * H + 1, 25 * H, STATE_COMPLETED, 1},
        {3, "ana", 0, 0, NONE, 30 * H, STATE_CANCELLED, 1},
        {4, "ana", 0, NONE, NONE, NONE, STATE_PENDING, 1, .reason = REASON_HELD},
        {5, "ana", 29 * H, 29 * H, NONE, NONE, STATE_PENDING, 1},
    };

    fixture_fill(&fixture, rows, COUNT_OF(rows));
    cr_expect_eq(fixture_recorded(&fixture)->fairness.starved_jobs, 2);
    cr_expect_eq(fixture_simulated(&fixture)->fairness.starved_jobs, 3, "job 5 can never start");
}

Test(fairness_edges, without_gpus_cpus_are_divided)
{
    const struct typed_attempt rows[] = {
        {1, "ana", 0, 0, 0, H, STATE_COMPLETED, 8},
        {2, "ben", 0, 0, H, 2 * H, STATE_COMPLETED, 6},
    };

    fixture_fill(&fixture, rows, COUNT_OF(rows));
    expect_portion(fixture_recorded(&fixture)->users.items[1].portion, 0, 4);
    EXPECT_NEAR(fixture.summary->fairness.light_behind_heavy, 1);
}

Test(fairness_edges, nothing_is_made_up_where_none_waited)
{
    fixture_fill(&fixture, EXAMPLE, 1);

    const struct fairness *fairness = &fixture_recorded(&fixture)->fairness;

    cr_expect(isnan(fairness->jain));
    cr_expect(isnan(fairness->light_behind_heavy));
    cr_expect(isnan(fairness->light_waits.p95_s));
}

#define TREE_SIZE 24
#define TREE_ACCOUNTS 5

struct naive_claim {
    uint32_t parent;
    int64_t shares;
    int64_t held;
    int64_t asked;
    double part;
    double entitled_s;
};

/* Finds each account's level by bisection. */
static void divide_naively(struct naive_claim *tree, double seconds)
{
    tree[0].part = (double)tree[0].held;
    for (uint32_t account = 0; account < TREE_ACCOUNTS; account++) {
        double low = 0;
        double high = 1e4;

        for (int round = 0; round < 60; round++) {
            double level = (low + high) / 2;
            double sum = 0;

            for (struct naive_claim *each = tree + 1; each < tree + TREE_SIZE; each++) {
                if (each->parent != account)
                    continue;
                each->part = fmin((double)(each->held + each->asked), level * (double)each->shares);
                sum += each->part;
            }
            *(sum < tree[account].part ? &low : &high) = level;
        }
    }
    for (uint32_t id = 1; id < TREE_SIZE; id++)
        tree[id].entitled_s += tree[id].asked ? tree[id].part * seconds : 0;
}

static int64_t draw(uint64_t *state, int64_t count)
{
    return (int64_t)(mix64(++*state) % (uint64_t)count);
}

Test(division, agrees_with_bisection_on_random_trees)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t state = seed << 32;
        struct naive_claim tree[TREE_SIZE] = {{.parent = ID_NONE}};
        struct division *division = division_create(0);
        sched_time now = 0;

        for (uint32_t id = 1; id < TREE_SIZE; id++) {
            tree[id].parent = (uint32_t)draw(&state, min64(id, TREE_ACCOUNTS));
            tree[id].shares = 1 + draw(&state, 3);
            division_add(division, tree[id].parent, tree[id].shares);
        }
        for (int step = 0; step < 150; step++) {
            uint32_t user = TREE_ACCOUNTS + (uint32_t)draw(&state, TREE_SIZE - TREE_ACCOUNTS);
            int64_t held = draw(&state, 4) - tree[user].held;
            int64_t asked = max64(0, draw(&state, 8) - 4) - tree[user].asked;
            int64_t seconds = draw(&state, 3);

            division_change(division, user, held, asked);
            for (uint32_t id = user; id != ID_NONE; id = tree[id].parent) {
                tree[id].held += held;
                tree[id].asked += asked;
            }
            division_advance(division, now += seconds);
            divide_naively(tree, (double)seconds);
        }
        for (uint32_t id = 1; id < TREE_SIZE; id++)
            cr_expect(fabs(division_accrual(division, id).entitled_s - tree[id].entitled_s) < 1e-6,
                      "seed %d, claim %u", (int)seed, id);
        division_destroy(division);
    }
}

Test(division, one_without_shares_gets_what_no_other_wants)
{
    struct division *division = division_create(0);
    uint32_t guest = division_add(division, ROOT_ASSOCIATION, 0);
    uint32_t owner = division_add(division, ROOT_ASSOCIATION, 1);

    division_change(division, guest, 4, 4);
    division_change(division, owner, 0, 3);
    division_advance(division, 1);
    EXPECT_NEAR(division_accrual(division, owner).entitled_s, 3);
    EXPECT_NEAR(division_accrual(division, guest).entitled_s, 1);
    division_destroy(division);
}
