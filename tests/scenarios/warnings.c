/* Sites that are valid, but do not do to a run what their author meant. */
#include "tests/scenarios/play.h"

#define NODES "nodes:\n  n[1-2]: {cpus: 4, gpus: t4:1}\n"
#define SITE NODES "priority.order: fifo\n"
#define UNDATED HEADER "0,ana,1h,sbatch -G 1 -t 60\n2h,benoit,1h,sbatch -G 1 -t 60\n"
#define DATED                                                                                      \
    HEADER "2025-05-01T08:00,ana,1h,sbatch -G 1 -t 60\n2025-05-01T10:00,benoit,1h,sbatch -t 60\n"

/* The run has just one warning, with this in it; or for NULL, none. */
static void expect_warning(struct play play, const char *part)
{
    const char *said = outcome_of(play).err;
    const char *first = strstr(said, "warning:");

    if (!part) {
        EXPECT_LACKS(said, "warning:");
        return;
    }
    cr_assert_not_null(first, "no warning has \"%s\"", part);
    EXPECT_HAS(first, part);
    EXPECT_LACKS(first + 1, "warning:");
}

Test(warnings, times_from_zero_beside_dated_jobs)
{
    expect_warning(
        (struct play){SITE "outages: [{kind: maintenance, nodes: all, from: 10m, for: 20m}]",
                      .jobs = DATED},
        "the outage from 10m until 30m counts from zero, but the jobs have dates, so it does "
        "nothing; give dates: jobs come from 2025-05-01T08:00:00Z to 2025-05-01T10:00:00Z");
    expect_warning((struct play){SITE "outages: [{nodes: n1, from: 10d}]", .jobs = DATED},
                   "so it holds from the run's start");
    expect_warning((struct play){SITE "boosts: [{user: ana, points: 1, for: 1d}]", .jobs = DATED},
                   "the boost from 0");
}

Test(warnings, dates_beside_jobs_that_count_from_zero)
{
    expect_warning((struct play){SITE "outages: [{nodes: all, from: 2025-05-01}]", .jobs = UNDATED},
                   "has a date, but the jobs count from zero, so it does nothing");
    expect_warning((struct play){SITE "limits: {user_gpus: {max: 1, exempt_times: 1h..2025-05-01}}",
                                 .jobs = UNDATED},
                   "so it holds to the run's end");
}

Test(warnings, a_boost_or_an_exemption_may_not_miss_the_run_but_an_outage_may)
{
    expect_warning(
        (struct play){SITE "boosts: [{user: ana, points: 1, until: 2025-04-01}]", .jobs = DATED},
        "misses the run, whose jobs come from 2025-05-01T08:00:00Z");
    expect_warning(
        (struct play){SITE "limits: {user_gpus: {max: 1, exempt_times: 1d..2d}}", .jobs = UNDATED},
        "the exemption of limits.user_gpus from 1d until 2d misses the run");
    expect_warning((struct play){SITE "outages: [{nodes: n1, from: 2024-01-01, for: 1d},"
                                      " {kind: drain, nodes: n2}]\n"
                                      "boosts: [{user: ana, points: 1, from: 2025-05-01}]",
                                 .jobs = DATED},
                   NULL);
}

Test(warnings, maintenance_holds_jobs_that_have_no_limit)
{
    struct play play = {SITE "outages: [{kind: maintenance, nodes: all, from: 30d, for: 1h}]",
                        .jobs = UNDATED "3h,ana,60,sbatch -G 1\n31d,ana,60,sbatch -G 1\n"};

    expect_warning(play, "no time limit that could not start before maintenance: 1;");
    EXPECT_HAS(outcome_of(play).err, "defaults.limit");
    play.flags = "--set defaults.limit=3d";
    expect_warning(play, NULL);
    play.flags = NULL;
    play.site = SITE "outages: [{kind: maintenance, nodes: n1, from: 30d, for: 1h}]";
    expect_warning(play, NULL);
}

Test(warnings, an_exempt_or_boosted_name_that_no_job_has)
{
    expect_warning((struct play){SITE "limits: {user_gpus: {max: 1, exempt_users: [ana, benoti]}}",
                                 .jobs = UNDATED},
                   "limits.user_gpus names user benoti, who has no job here; did you mean benoit?");
    expect_warning(
        (struct play){SITE "limits: {user_gpus: {max: 1, exempt_jobs: [1, 7]}}", .jobs = UNDATED},
        "names job 7, which is not here; the nearest is 2");
    expect_warning((struct play){SITE "boosts: [{user: zoe, points: 1}]", .jobs = UNDATED},
                   "a boost names user zoe, who has no job here\n");
    expect_warning(
        (struct play){SITE "boosts: [{job: 2, points: 1}, {job: 3, points: 1}]", .jobs = UNDATED},
        "a boost names job 3");
}

Test(warnings, only_a_site_with_members_can_lack_some)
{
    expect_warning((struct play){SITE "boosts: [{user: ana, points: 1}]", .jobs = UNDATED}, NULL);
    expect_warning((struct play){SITE "accounts: {nlp: {users: [ana]}}", .jobs = UNDATED},
                   "account tree lacks 1");
}

Test(warnings, preempts_lists_need_preemption_by_qos)
{
    struct play play = {SITE "qos: {normal: {preempts: [low]}, low: {}}", .jobs = UNDATED};

    expect_warning(play, "QOS normal has a preempts list");
    play.flags = "--set preempt.by=qos";
    expect_warning(play, NULL);
}

Test(warnings, weights_and_fair_share_need_each_other_and_the_multifactor_order)
{
    static const char *const cases[][2] = {
        {"--set fairshare.half_life=1d", "changing fairshare.half_life does nothing unless"},
        {"--set priority.qos_weight=5", "changing priority.qos_weight does nothing unless"},
        {"--set priority.tres.gpu=5", "changing priority.tres.gpu does nothing unless"},
        {"--set fairshare.half_life=1d --set priority.order=multifactor", NULL},
        {"--set priority.order=multifactor --set priority.fairshare_weight=0 "
         "--set fairshare.half_life=1d",
         "while priority.fairshare_weight is 0"},
        {"--set priority.order=multifactor --set priority.fairshare_weight=0 "
         "--set priority.age_weight=0",
         "every weight is 0"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_warning((struct play){SITE, .flags = cases[i][0], .jobs = UNDATED}, cases[i][1]);
}

Test(warnings, a_service_account_needs_a_rule_that_tells_users_apart)
{
    struct play play = {SITE "pains.service_account: true", .jobs = UNDATED};

    expect_warning(play, "pains.service_account has nothing to act on");
    play.flags = "--set limits.user_gpus=1";
    expect_warning(play, NULL);
    play.flags = "--set priority.order=multifactor";
    expect_warning(play, NULL);
}
