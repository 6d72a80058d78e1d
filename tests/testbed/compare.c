#include <math.h>

#include "base/memory.h"
#include "tests/cli/checks.h"

#define ONE_GPU "nodes:\n  n1: {cpus: 8, mem: 32G, gpus: 'a100:1'}\n"
/* Seed 0 alone, so that times are exact. */
#define EXACT "jobs.csv --site site.yaml --policy fcfs --seed 0 --replicas 1 --json"

static const json_t *variant_at(const json_t *comparison, size_t index)
{
    return json_array_get(json_object_get(comparison, "variants"), index);
}

static double mean_of(const json_t *owner, const char *key)
{
    return number_at(json_object_get(owner, key), "mean");
}

static const char *verdict_of(const json_t *owner, const char *key)
{
    const char *verdict =
        json_string_value(json_object_get(json_object_get(owner, key), "verdict"));

    return verdict ? verdict : "none";
}

static const json_t *user_named(const json_t *variant, const char *name)
{
    const json_t *users = json_object_get(variant, "users");

    for (size_t i = 0; i < json_array_size(users); i++) {
        if (strcmp(json_string_value(json_object_get(json_array_get(users, i), "name")), name) == 0)
            return json_array_get(users, i);
    }
    return NULL;
}

/* On one GPU, ana's job runs from 0 to 1,000 and ben's from then to 1,100. */
static void write_two_jobs(void)
{
    scratch_file("site.yaml", ONE_GPU "  n2: {cpus: 8, mem: 32G}\n");
    scratch_file("jobs.csv", "submit,user,run,request\n0,ana,1000,sbatch -G1 -t 60\n"
                             "400,ben,100,sbatch -G1 -t 5\n");
}

Test(compare, one_unperturbed_replica_is_the_simulation)
{
    const char *const sources[] = {RECORDING_ON_ITS_SITE, "--site thoth-gpu --to 3d",
                                   RECORDING_ON_ITS_SITE " --from 2026-12-25T08:10"};

    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const json_t *run = json_of(run_evenq("simulate %s --json", sources[i]));
        const json_t *own = variant_at(
            json_of(run_evenq("compare %s --policy easy --seed 0 --replicas 1 --json", sources[i])),
            0);

        for (const char *const *key =
                 (const char *[]){"wait_mean_s", "wait_p95_s", "bounded_slowdown_mean", NULL};
             *key; key++)
            cr_expect_float_eq(mean_of(own, *key), number_at(run, *key), 1e-6, "%s", *key);
    }
}

Test(compare, other_inventories_and_demands_give_hand_worked_waits)
{
    write_two_jobs();
    scratch_file("more.csv", "submit,user,run,request\n200,cy,500,sbatch -G1 -t 60\n");

    const json_t *gpus = json_of(run_evenq("compare " EXACT " --vary add.a100=0,1"));
    const json_t *demand = json_of(run_evenq("compare " EXACT " --vary demand=1,2"));
    const json_t *overlay = json_of(run_evenq("compare " EXACT " --vary overlay=none,more.csv"));
    const json_t *down = json_of(run_evenq("compare " EXACT " --vary down=n2,n1"));

    cr_expect_eq(mean_of(variant_at(gpus, 0), "wait_mean_s"), 300);
    cr_expect_eq(mean_of(variant_at(gpus, 0), "utilization"), 1);
    cr_expect_eq(mean_of(variant_at(gpus, 1), "wait_mean_s"), 0);
    /* They start at 0, 1,000, 2,000 and 2,100. */
    cr_expect_eq(mean_of(variant_at(demand, 1), "wait_mean_s"), (1000 + 1600 + 1700) / 4.0);
    cr_expect_eq(mean_of(user_named(variant_at(overlay, 1), "ben"), "wait_mean_s"), 1100);
    cr_expect_eq(mean_of(variant_at(down, 0), "jobs_unstarted"), 0);
    cr_expect_eq(mean_of(variant_at(down, 1), "jobs_unstarted"), 2);
}

Test(compare, more_demand_leaves_the_history_before_the_window_alone)
{
    const json_t *all =
        json_of(run_evenq("compare " RECORDING_ON_ITS_SITE " --from 2026-12-25T08:20 "
                          "--vary demand=1,0.5,2 --replicas 2 --json"));
    double jobs[3];

    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        jobs[i] = number_at(user_named(variant_at(all, i), "alice"), "jobs");
    cr_expect(jobs[1] < jobs[0] && jobs[2] == 2 * jobs[0]);
    cr_expect_gt(mean_of(variant_at(all, 2), "wait_mean_s"),
                 mean_of(variant_at(all, 0), "wait_mean_s"));
}

Test(compare, a_variant_does_not_win_by_refusing_jobs)
{
    write_two_jobs();

    const json_t *all =
        json_of(run_evenq("compare jobs.csv --site site.yaml --json "
                          "--set limits.job_time=1d --set limits.job_time.mode=reject "
                          "--vary limits.job_time=1d,10m"));
    const json_t *strict = variant_at(all, 1);

    cr_expect_str_eq(verdict_of(strict, "wait_mean_s"), "better");
    cr_expect_str_eq(verdict_of(strict, "jobs_unstarted"), "worse");
    cr_expect_str_eq(verdict_of(user_named(strict, "ana"), "jobs_unstarted"), "worse");
    cr_expect(json_is_true(json_object_get(strict, "drops_jobs")));
    cr_expect_str_eq(json_string_value(json_object_get(all, "best")), "limits.job_time=1d");
}

/* In each week, ana's job keeps ben's waiting for that many seconds. Both run to their limits,
 * which no replica perturbs.
 */
static const json_t *wait_with_a_second_gpu(const int *waits_s, int weeks)
{
    const char *jobs = "submit,user,run,request\n";

    for (int week = 0; week < weeks; week++)
        jobs = kept(xasprintf("%s%d,ana,6000,sbatch -G1 -t 100\n%d,ben,60,sbatch -G1 -t 1\n", jobs,
                              week * 604800, week * 604800 + 6000 - waits_s[week]));
    scratch_file("site.yaml", ONE_GPU);
    scratch_file("jobs.csv", kept(xasprintf("%s%d,cy,60,sbatch -t 1\n", jobs, weeks * 604800 - 1)));
    return json_of(run_evenq(
        "compare jobs.csv --site site.yaml --policy fcfs --vary add.a100=0,1 --replicas 2 --json"));
}

Test(compare, the_interval_covers_the_choice_of_weeks)
{
    const json_t *steady = wait_with_a_second_gpu((int[]){900, 1000, 1000, 1100}, 4);
    const json_t *lucky = wait_with_a_second_gpu((int[]){0, 4000, 0, 0}, 4);
    const json_t *wait = json_object_get(user_named(variant_at(steady, 0), "ben"), "wait_mean_s");

    /* The weeks' standard error is 40.82 s, and Student's t for 99% and 3 degrees is 5.841. */
    cr_expect_float_eq(number_at(wait, "mean"), 1000, 1e-9);
    cr_expect_float_eq(number_at(wait, "high"), 1000 + 238.5, 0.1);
    cr_expect_str_eq(verdict_of(user_named(variant_at(steady, 1), "ben"), "wait_mean_s"), "better");
    cr_expect_str_eq(verdict_of(user_named(variant_at(lucky, 1), "ben"), "wait_mean_s"), "unclear",
                     "the same gain, all from one week");
}

Test(compare, no_result_depends_on_the_threads)
{
    const char *command =
        "compare " RECORDING_ON_ITS_SITE " --policy fairshare --replicas 3 --json";
    const char *alone = output_of(run_evenq("%s --threads 1", command));

    cr_expect_str_eq(output_of(run_evenq("%s --threads 5", command)), alone);
}

Test(compare, a_change_of_no_consequence_is_unclear)
{
    EXPECT_HAS(output_of(run_evenq("compare " RECORDING_ON_ITS_SITE " --policy fairshare "
                                   "--vary fairshare.half_life=604800,604860")),
               "makes no clear difference");
}

static double recorded_wait_s(const char *run, const char *user)
{
    return number_at(user_named(json_of(run_evenq("history '%s/%s/sacct.txt' --json",
                                                  shared_path("slurm/runs"), run)),
                                user),
                     "wait_mean_s");
}

Test(compare, users_move_the_way_that_real_slurm_moved_them)
{
    const char *const runs[] = {"whatif-fairtree", "whatif-cap"};
    const char *const users[] = {"alice", "bob", "carol", "dave", "erin", "frank"};
    const char *folder = shared_path("slurm/runs");
    const json_t *all =
        json_of(run_evenq("compare " RECORDING_ON_ITS_SITE " --policy site --policy "
                          "'%s/%s/site' --policy '%s/%s/site' --json",
                          folder, runs[0], folder, runs[1]));
    int moved = 0;

    for (size_t i = 0; i < COUNT_OF(runs) * COUNT_OF(users); i++) {
        const char *user = users[i / 2];
        double ratio = recorded_wait_s(runs[i % 2], user) / recorded_wait_s("whatif-fifo", user);

        if (fabs(ratio - 1) < 0.3)
            continue;
        moved++;
        cr_expect_str_eq(verdict_of(user_named(variant_at(all, 1 + i % 2), user), "wait_mean_s"),
                         ratio < 1 ? "better" : "worse", "%s in %s", user, runs[i % 2]);
    }
    cr_expect_eq(moved, 6);
}

Test(compare, slips_are_refused_before_any_run)
{
    expect_refusal(run_evenq("compare --site unibo"), 2, "nothing to compare", "--vary");
    expect_refusal(run_evenq("compare --site unibo --vary backfill.dept=1,2"), 1, "backfill.dept",
                   "backfill.depth");
    expect_refusal(run_evenq("compare --site unibo --vary backfill.depth=1,-2"), 1,
                   "backfill.depth=-2", "--vary");
    expect_refusal(run_evenq("compare --site unibo --vary backfill.depth=1..9"), 2, "steps", ":4");
    expect_refusal(run_evenq("compare --site unibo --vary demand=1,2 --vary demand=3,4"), 2,
                   "twice", "one list");
    expect_refusal(run_evenq("compare --site unibo --vary add.titan=0,1"), 1, "titan", "titan_xp");
    expect_refusal(run_evenq("compare --site unibo --vary demand=1,30%%"), 1, "30%", "1.3");
    expect_refusal(run_evenq("compare --site unibo --vary backfill.depth=1..100:100"), 2, "over 64",
                   "sweep");
}

Test(compare, says_when_a_gain_needs_what_the_scheduler_lacks)
{
    const json_t *all =
        json_of(run_evenq("compare " RECORDING_ON_ITS_SITE " --json --replicas 4 "
                          "--vary backfill.whole_nodes=true,false --vary demand=1,0.7"));
    const json_t *lacks = json_object_get(variant_at(all, 3), "scheduler_lacks");

    cr_expect(json_is_null(json_object_get(variant_at(all, 1), "scheduler_lacks")));
    cr_expect_str_eq(json_string_value(json_array_get(json_object_get(lacks, "keys"), 0)),
                     "backfill.whole_nodes");
    cr_expect_eq(mean_of(lacks, "wait_mean_s"), mean_of(variant_at(all, 1), "wait_mean_s"));
}

/* The figure of the wait that a variant is left with. */
static const json_t *wait_as_exported(const json_t *comparison, size_t variant)
{
    const json_t *lacks = json_object_get(variant_at(comparison, variant), "scheduler_lacks");

    cr_assert(json_is_object(lacks), "variant %zu lacks nothing", variant);
    return json_object_get(lacks, "wait_mean_s");
}

Test(compare, what_is_left_of_a_gain_does_not_depend_on_the_other_variants)
{
    const char *start = "compare " RECORDING_ON_ITS_SITE " --json --replicas 4 --policy site";
    const json_t *all =
        json_of(run_evenq("%s --policy fairshare --policy site --policy easy", start));

    cr_expect(json_is_null(json_object_get(variant_at(all, 2), "scheduler_lacks")));
    cr_expect(json_equal(wait_as_exported(all, 1),
                         wait_as_exported(json_of(run_evenq("%s --policy fairshare", start)), 1)));
    cr_expect(json_equal(wait_as_exported(all, 3),
                         wait_as_exported(json_of(run_evenq("%s --policy easy", start)), 1)));
    cr_expect_not(json_equal(wait_as_exported(all, 1), wait_as_exported(all, 3)));
}

Test(compare, a_baseline_that_the_scheduler_cannot_run_is_exported_too)
{
    const char *inputs = RECORDING_ON_ITS_SITE " --json --replicas 4 --policy fcfs";
    const json_t *wait =
        wait_as_exported(json_of(run_evenq("compare %s --policy fairshare", inputs)), 1);
    const json_t *baseline =
        json_object_get(json_of(run_evenq("export --to slurm %s", inputs)), "simulation");
    double exported_s = number_at(json_object_get(baseline, "exported"), "wait_mean_s");

    cr_expect_neq(exported_s, number_at(json_object_get(baseline, "wanted"), "wait_mean_s"));
    cr_expect_float_eq(number_at(wait, "mean") - mean_of(wait, "change"), exported_s, 1e-6);
}

Test(compare, a_user_whose_jobs_are_refused_loses_however_short_the_rest_wait)
{
    scratch_file("site.yaml", ONE_GPU);
    scratch_file("jobs.csv", "submit,user,run,request\n0,ana,3600,sbatch -G1 -t 60\n"
                             "100,ana,60,sbatch -G1 -t 1\n200,ben,60,sbatch -G1 -t 1\n");
    EXPECT_HAS(
        output_of(run_evenq("compare jobs.csv --site site.yaml --policy fcfs --json "
                            "--vary limits.job_time=1d,10m --vary limits.job_time.mode=reject")),
        "Who gains: ben. Who loses: ana.");
}

Test(compare, says_so_when_no_job_starts)
{
    const char *command = "compare jobs.csv --site site.yaml --vary limits.user_gpus=";

    write_two_jobs();

    const char *said = output_of(run_evenq("%s1,0", command));

    EXPECT_HAS(said, "limits.user_gpus=0 starts no job. Who loses: ana, ben.");
    EXPECT_LACKS(said, "mean wait of");
    EXPECT_HAS(output_of(run_evenq("%s0,1", command)), "the baseline starts no job");
}

Test(compare, a_setting_does_something_if_an_earlier_one_turns_it_on)
{
    write_two_jobs();
    EXPECT_LACKS(
        run_evenq("compare " EXACT
                  " --vary priority.formula=age,fairshare --vary fairshare.half_life=1d,2d")
            .err,
        "half_life does nothing");
    EXPECT_HAS(run_evenq("compare " EXACT
                         " --vary priority.formula=age,gpus --vary fairshare.half_life=1d,2d")
                   .err,
               "half_life does nothing");
}

Test(compare, says_what_the_scheduler_lacks_with_added_gpus_too)
{
    const json_t *all =
        json_of(run_evenq("compare " RECORDING_ON_ITS_SITE " --json --replicas 4 "
                          "--vary backfill.whole_nodes=true,false --vary add.a6000=0,8"));
    const json_t *lacks = json_object_get(variant_at(all, 3), "scheduler_lacks");

    cr_expect(json_is_null(json_object_get(variant_at(all, 1), "scheduler_lacks")));
    cr_assert(json_is_object(lacks));
    cr_expect_eq(mean_of(lacks, "wait_mean_s"), mean_of(variant_at(all, 1), "wait_mean_s"));
}

Test(compare, a_gain_in_every_week_is_clear_however_the_weeks_differ)
{
    const json_t *more = variant_at(wait_with_a_second_gpu((int[]){900, 5900, 800, 3000}, 4), 1);

    cr_expect_str_eq(verdict_of(more, "wait_mean_s"), "better");
    cr_expect_str_eq(verdict_of(more, "bounded_slowdown_mean"), "better");
}
