#include "base/memory.h"
#include "base/sentence.h"
#include "tests/cli/checks.h"

/* One GPU, no delays. Behind a first job of 100 s wait one of 1,000 s and then one of 10 s. */
static void write_queue(void)
{
    scratch_file("site.yaml", "scheduler: slurm\n"
                              "nodes: {n: {cpus: 4, gpus: 1}}\n"
                              "qos: {normal: {}, short: {priority: 1}}\n"
                              "main.submit_gap: 0\n"
                              "backfill.depth: none\n"
                              "dispatch.delay: 0\n");
    scratch_file("jobs.csv", "submit,user,run,request\n"
                             "0,ana,100,sbatch -G 1 -t 5\n"
                             "1,ana,1000,sbatch -G 1 -t 20\n"
                             "2,ben,10,sbatch -G 1 -t 1 -q short\n");
}

static json_t *simulation_of(const char *sets)
{
    write_queue();
    return json_object_get(
        json_of(run_evenq("export --to slurm jobs.csv --site site.yaml --json %s", sets)),
        "simulation");
}

Test(export, a_gain_from_what_slurm_has_survives)
{
    json_t *simulation =
        simulation_of("--set priority.order=multifactor --set priority.qos_weight=9");

    /* The short job waits 1,000 s less and the long one 10 s more; replicas shift a few seconds. */
    cr_expect_float_eq(number_at(json_object_get(simulation, "wanted"), "gain_s"), 330, 5);
    cr_expect_eq(number_at(simulation, "surviving_share"), 1);
}

Test(export, a_gain_from_a_formula_does_not)
{
    json_t *simulation = simulation_of("--set priority.formula=-limit");

    cr_expect_float_eq(number_at(json_object_get(simulation, "wanted"), "gain_s"), 330, 5);
    cr_expect_eq(number_at(simulation, "surviving_share"), 0);

    const char *table = output_of(
        run_evenq("export --to slurm jobs.csv --site site.yaml --set priority.formula=-limit"));

    EXPECT_HAS(table, "priority.order: wanted formula, gets fifo");
    EXPECT_HAS(table, "None of the gain in mean wait survives");
}

static void expect_same_wait(const json_t *exported, const json_t *compared)
{
    const json_t *wait = json_object_get(compared, "wait_mean_s");
    const json_t *change = json_object_get(wait, "change");

    cr_expect_eq(number_at(exported, "wait_mean_s"), number_at(wait, "mean"));
    if (!change)
        return;
    cr_expect_eq(number_at(exported, "gain_s"), -number_at(change, "mean"));
    cr_expect_float_eq(number_at(exported, "gain_noise_s"),
                       (number_at(change, "high") - number_at(change, "low")) / 2, 1e-6);
}

/* Returns how many periods the comparison had. */
static double expect_agreement(const char *flags)
{
    const json_t *comparison = json_of(run_evenq("compare %s --json", flags));
    const json_t *variants = json_object_get(comparison, "variants");
    const json_t *simulation =
        json_object_get(json_of(run_evenq("export --to slurm %s --json", flags)), "simulation");

    expect_same_wait(json_object_get(simulation, "own"), json_array_get(variants, 0));
    expect_same_wait(json_object_get(simulation, "wanted"), json_array_get(variants, 1));
    expect_same_wait(json_object_get(simulation, "exported"),
                     json_object_get(json_array_get(variants, 1), "scheduler_lacks"));
    return number_at(comparison, "periods");
}

Test(export, agrees_with_compare_on_the_demo)
{
    expect_agreement(RECORDING_ON_ITS_SITE " --policy fairshare");
    expect_agreement(RECORDING_ON_ITS_SITE " --policy fairshare --seed 0 --replicas 5 --threads 1");
}

Test(export, agrees_with_compare_on_the_choice_of_weeks)
{
    char *jobs = xstrdup("submit,user,run,request\n");

    write_queue();
    for (int day = 0; day <= 28; day++)
        say_more(&jobs,
                 "%dd,ana,100,sbatch -G 1 -t 5\n%d,ana,%d,sbatch -G 1 -t 30\n"
                 "%d,ben,10,sbatch -G 1 -t 1\n",
                 day, day * 86400 + 20, 1000 + 10 * day, day * 86400 + 40);
    scratch_file("jobs.csv", jobs);
    scratch_file("short.yaml", "priority.formula: -limit\n");
    cr_expect_eq(expect_agreement("jobs.csv --site site.yaml --policy short.yaml"), 4);
    free(jobs);
}

Test(export, lost_cpu_hours_are_no_gpu_hours)
{
    const char *flags = "jobs.csv --site site.yaml --policy fairshare --json";

    scratch_file("site.yaml", "scheduler: oar\nnodes: {n: {cpus: 1}}\n");
    scratch_file("jobs.csv", "submit,user,run,request\n"
                             "0,ana,90m,oarsub -l core=1 -t besteffort -t idempotent\n"
                             "1h,ben,60,oarsub -l core=1\n");

    const json_t *compared =
        json_array_get(json_object_get(json_of(run_evenq("compare %s", flags)), "variants"), 0);
    const json_t *simulation =
        json_object_get(json_of(run_evenq("export --to oar %s", flags)), "simulation");

    cr_expect_float_eq(number_at(json_object_get(compared, "lost_hours"), "mean"), 1, 0.1);
    cr_expect_eq(number_at(json_object_get(simulation, "own"), "lost_gpu_hours"), 0);
}

Test(export, no_gain_has_no_share)
{
    cr_expect(json_is_null(json_object_get(simulation_of(""), "surviving_share")));
}

Test(export, without_a_trace_it_prints_the_changes_alone)
{
    const char *table = output_of(run_evenq("export --to slurm --site '" RECORDING
                                            "/site' --set backfill.depth=none "
                                            "--set limits.user_gpus=20"));

    EXPECT_HAS(table, "  SchedulerType=sched/builtin  # was sched/backfill\n");
    EXPECT_HAS(table, "  sacctmgr -i modify qos normal set MaxTRESPerUser=gres/gpu=20\n");
    EXPECT_HAS(table, "Slurm can express all of this policy.");
    EXPECT_LACKS(table, "Simulated");
}

Test(export, wrong_usage_is_refused)
{
    expect_refusal(run_evenq("export --site sol"), 2, "--to is needed", "--to slurm");
    expect_refusal(run_evenq("export --to pbs --site sol"), 2, "pbs", "oar");
    expect_refusal(run_evenq("export --to oar"), 2, "--site is needed", "--site unibo");
    expect_refusal(run_evenq("export --to oar --site sol --replicas 4"), 2, "no jobs", "a trace");
    expect_refusal(run_evenq("export --to oar --site sol --threads 1"), 2, "--threads", "a trace");
}
