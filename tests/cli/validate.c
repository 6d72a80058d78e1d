/* evenq validate: its figures, its verdicts and its refusals. */

#include "base/memory.h"
#include "tests/cli/validate_plant.h"

static double figure_at(const json_t *object, const char *key, const char *part)
{
    return number_at(json_object_get(object, key), part);
}

static const json_t *group_at(const json_t *validation, const char *key, size_t index)
{
    const json_t *group = json_array_get(json_object_get(validation, key), index);

    cr_assert_not_null(group, "%s has no entry %zu", key, index);
    return group;
}

/* Jobs of 10,000 s, a day apart on a machine of their size, that each waited `wait_s` although
 * nothing was in their way. The floor under waits is then 1,000 s, and the model's waits are 0.
 */
static json_t *validate_lone_jobs(int count, int wait_s)
{
    const char *text = "; MaxProcs: 2\n";

    for (int job = 1; job <= count; job++)
        text = kept(xasprintf("%s%d %d %d 10000 2 -1 -1 2 20000 -1 1 1 1 -1 -1 -1 -1 -1\n", text,
                              job, 86400 * job, wait_s));
    scratch_file("lone.swf", text);
    return json_of(run_evenq("validate lone.swf --json --replicas 2"));
}

Test(validate, near_zero_waits_are_judged_against_the_floor)
{
    const json_t *validation = validate_lone_jobs(40, 90);
    const json_t *errors = json_object_get(validation, "wait_errors");

    cr_expect_eq(number_at(errors, "scale_s"), 1000);
    cr_expect_float_eq(figure_at(errors, "all", "error"), 0.09, 1e-9);
    cr_expect_eq(figure_at(validation, "wait_mean_s", "error"), -90);
    cr_expect_str_eq(text_at(validation, "trust"), "good");
    EXPECT_HAS(text_at(validation, "verdict"), "near zero");
}

Test(validate, the_verdict_falls_at_a_tenth_and_at_a_quarter)
{
    cr_expect_str_eq(text_at(validate_lone_jobs(40, 110), "trust"), "fair");
    cr_expect_str_eq(text_at(validate_lone_jobs(40, 240), "trust"), "fair");
    cr_expect_str_eq(text_at(validate_lone_jobs(40, 260), "trust"), "poor");
}

Test(validate, fewer_than_thirty_jobs_support_no_verdict)
{
    const json_t *validation = validate_lone_jobs(29, 0);

    cr_expect_str_eq(text_at(validation, "trust"), "unclear");
    EXPECT_HAS(text_at(validation, "verdict"), "29 jobs started");
    cr_expect_str_eq(text_at(validate_lone_jobs(30, 0), "trust"), "good");
}

Test(validate, a_miss_without_a_cause_is_said_to_have_none)
{
    validate_lone_jobs(40, 5000);

    const char *out = output_of(run_evenq("validate lone.swf"));

    cr_expect_eq(strncmp(out, "The model does not reproduce", 28), 0, "%s", out);
    EXPECT_HAS(out, "100% too low");
    EXPECT_HAS(out, "No cause of error was found");
    EXPECT_HAS(out, "give the real one with --site");
}

Test(validate, groups_have_the_waits_worked_by_hand)
{
    scratch_file("jobs.swf", "; MaxProcs: 64\n"
                             "1 0 10 100 1 -1 -1 1 100 -1 1 10 1 -1 -1 -1 -1 -1\n"
                             "2 30 20 100 3 -1 -1 3 100 -1 1 2 1 -1 -1 -1 -1 -1\n"
                             "3 59 90 100 4 -1 -1 4 100 -1 1 2 1 -1 -1 -1 -1 -1\n"
                             "4 120 40 100 5 -1 -1 5 100 -1 1 2 1 -1 -1 -1 -1 -1\n");

    const json_t *validation = json_of(run_evenq("validate jobs.swf --json"));
    const json_t *user = group_at(validation, "users", 0);
    const json_t *size = group_at(validation, "sizes", 1);
    const json_t *period = group_at(validation, "periods", 0);

    cr_expect_eq(number_at(user, "jobs"), 3);
    cr_expect_eq(figure_at(user, "wait_mean_s", "history"), 50);
    cr_expect_eq(figure_at(user, "wait_median_s", "history"), 40);
    cr_expect_float_eq(figure_at(user, "wait_p95_s", "history"), 85, 1e-9);
    cr_expect_eq(figure_at(user, "wait_mean_s", "high"), 0);
    cr_expect_str_eq(text_at(size, "name"), "3-4 CPUs");
    cr_expect_eq(figure_at(size, "wait_mean_s", "history"), 55);
    cr_expect_eq(number_at(validation, "period_s"), 60);
    cr_expect_eq(figure_at(period, "wait_mean_s", "history"), 40);
    cr_expect_str_eq(text_at(group_at(validation, "periods", 1), "name"), "2m");
}

static void expect_figures_of_history_and_simulate(const char *window)
{
    const char *const keys[][2] = {{"wait_mean_s", "wait_mean_s"},
                                   {"wait_p95_s", "wait_p95_s"},
                                   {"utilization", "gpu_utilization"}};
    const char *inputs = kept(xasprintf("%s --json %s", RECORDING_ON_ITS_SITE, window));
    const json_t *validation = json_of(run_evenq("validate %s --replicas 2", inputs));
    const json_t *history = json_of(run_evenq("history %s", inputs));
    const json_t *one = json_of(run_evenq("simulate %s --seed 1", inputs));
    const json_t *two = json_of(run_evenq("simulate %s --seed 2", inputs));

    cr_expect_eq(number_at(validation, "jobs"), number_at(history, "jobs"));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *figure = json_object_get(validation, keys[i][0]);
        double a = number_at(one, keys[i][1]);
        double b = number_at(two, keys[i][1]);

        cr_expect_eq(number_at(figure, "history"), number_at(history, keys[i][1]));
        cr_expect_float_eq(number_at(figure, "mean"), (a + b) / 2, 1e-9);
        cr_expect_eq(number_at(figure, "low"), a < b ? a : b);
        cr_expect_eq(number_at(figure, "high"), a < b ? b : a);
    }
}

Test(validate, its_figures_are_those_of_history_and_of_the_seeds_from_one)
{
    expect_figures_of_history_and_simulate("");
}

Test(validate, and_so_they_are_in_a_window)
{
    double start =
        number_at(json_of(run_evenq("history " RECORDING_ON_ITS_SITE " --json")), "span_start");

    expect_figures_of_history_and_simulate(
        kept(xasprintf("--from %.0f --to %.0f", start + 900, start + 2100)));
}

Test(validate, replicas_stop_where_the_export_caught_jobs_waiting)
{
    scratch_file("site.yaml", "nodes:\n  n1: {cpus: 1}\n");
    scratch_file("sacct.txt", "JobID|User|Submit|Eligible|Start|End|ElapsedRaw|State|NCPUS\n"
                              "1|ana|1740960000|1740960000|1740960000|1740960600|600|COMPLETED|1\n"
                              "2|ben|1740960010|1740960010|Unknown|Unknown|0|PENDING|1\n"
                              "3|ben|1740960020|1740960020|Unknown|Unknown|0|PENDING|1\n"
                              "4|ben|1740960800|1740960800|Unknown|Unknown|0|PENDING|1\n");

    const json_t *validation = json_of(run_evenq("validate " PLANTED " --json"));

    /* Job 2 starts when job 1 ends, and is taken to be as long. The export came at 800 s. */
    cr_expect_eq(figure_at(validation, "jobs_unstarted", "history"), 3);
    cr_expect_eq(figure_at(validation, "jobs_unstarted", "low"), 2);
    cr_expect_eq(figure_at(validation, "jobs_unstarted", "high"), 2);
    cr_expect_eq(figure_at(validation, "assumptions", "jobs_started_only_in_replicas"), 1);
}

Test(validate, a_month_goes_by_weeks_from_monday_and_fits_two_screens)
{
    plant(1, "");

    const json_t *validation =
        json_of(run_evenq("validate " PLANTED " --json --replicas 1 --from 2025-03-05"));
    const char *out = output_of(run_evenq("validate " PLANTED " --replicas 1"));
    size_t lines = 0;

    cr_expect_str_eq(text_at(group_at(validation, "periods", 0), "name"), "2025-03-03");
    cr_expect_str_eq(text_at(group_at(validation, "periods", 3), "name"), "2025-03-24");
    cr_expect(json_is_null(json_object_get(json_object_get(validation, "wait_mean_s"), "noise")));
    EXPECT_HAS(out, "by week");
    EXPECT_HAS(out, "One replica cannot show the noise");
    for (const char *line = out; *line; line = strchr(line, '\n') + 1, lines++)
        cr_expect_leq(strcspn(line, "\n"), 100);
    cr_expect_leq(lines, 50);
}

Test(validate, a_source_without_a_history_is_refused)
{
    scratch_file("jobs.csv", "submit,user,run,request\n0,ana,60,sbatch --gpus=1\n");
    expect_refusal(run_evenq("validate jobs.csv --site unibo"), 1, "holds no history",
                   "evenq simulate jobs.csv --site unibo");
}

Test(validate, a_wrong_number_of_replicas_is_a_usage_error)
{
    write_small_swf();
    expect_refusal(run_evenq("validate jobs.swf --replicas 0"), 2, "--replicas", "8 replicas");
    expect_refusal(run_evenq("validate jobs.swf --replicas many"), 2, "many", "8 replicas");
}

Test(validate, a_stored_simulation_is_not_passed_off_as_a_history)
{
    output_of(run_evenq("simulate " RECORDING_ON_ITS_SITE " -o run.db"));
    output_of(run_evenq("history " RECORDING_ON_ITS_SITE " -o real.db"));
    EXPECT_HAS(run_evenq("validate run.db --replicas 1").err, "is a stored simulation");
    EXPECT_HAS(run_evenq("plot validation run.db --replicas 2 -o v.svg").err,
               "is a stored simulation");
    EXPECT_LACKS(run_evenq("validate real.db --replicas 1").err, "simulation");
}
