/* --from and --to, and the warm-up. */
#include "base/memory.h"
#include "tests/cli/replays.h"

#define ONE_GPU "nodes:\n  a: {cpus: 8, gpus: t4:1}\n"
#define TWO_NODES "nodes:\n  a: {cpus: 8, gpus: t4:1}\n  b: {cpus: 8, gpus: t4:1}\n"

/* ana has the GPU for long; then, while cy has it, she and ben ask for it in that order. */
static void write_heavy_past(const char *site)
{
    WRITE_HISTORY(site, {JOB(1, 1000, 1000, 30000)}, {JOB(2, 40000, 40000, 41000), .user = "cy"},
                  {JOB(3, 40100, 41000, 41100)}, {JOB(4, 40200, 41100, 41200), .user = "ben"});
}

Test(window, usage_before_it_orders_the_queue)
{
    write_heavy_past(ONE_GPU);
    expect_attempts("simulate " ON_SITE " --policy fairshare --from 35000",
                    "2/1 40000-41000 a completed; 3/1 41100-41200 a completed; "
                    "4/1 41000-41100 a completed;");
    expect_attempts("simulate " ON_SITE " --policy fcfs --from 35000",
                    "2/1 40000-41000 a completed; 3/1 41000-41100 a completed; "
                    "4/1 41100-41200 a completed;");
}

Test(window, karma_before_it_orders_the_queue)
{
    write_heavy_past(ONE_GPU "priority.order: karma\nkarma.period: 1m\n");
    expect_attempts("simulate " ON_SITE " --from 35000",
                    "2/1 40000-41000 a completed; 3/1 41100-41200 a completed; "
                    "4/1 41000-41100 a completed;");
}

/* The limit would refuse job 1, so a simulation from the start gives ana no usage. */
Test(window, the_past_counts_even_where_the_policy_would_have_refused_it)
{
    WRITE_HISTORY(ONE_GPU "limits:\n  user_cpus: 4\n",
                  {JOB(1, 1000, 1000, 30000), .tres = "cpu=8,gres/gpu=1"},
                  {JOB(2, 40000, 40000, 41000), .user = "cy"}, {JOB(3, 40100, 41000, 41100)},
                  {JOB(4, 40200, 41100, 41200), .user = "ben"});
    expect_attempts("simulate " ON_SITE " --policy fairshare --from 35000",
                    "2/1 40000-41000 a completed; 3/1 41100-41200 a completed; "
                    "4/1 41000-41100 a completed;");
    expect_attempts("simulate " ON_SITE " --policy fairshare",
                    "1/1 - rejected; 2/1 40000-41000 a completed; 3/1 41000-41100 a completed; "
                    "4/1 41100-41200 a completed;");
}

/* Left to itself, the simulation would have started job 1 on a at 1000. */
Test(window, running_jobs_keep_their_nodes_for_their_remaining_time)
{
    WRITE_HISTORY(TWO_NODES, {JOB(1, 1000, 1500, 3000), .nodes = "b"}, {JOB(2, 2100, 2100, 4000)},
                  {JOB(3, 2200, 3500, 3600), .nodes = "b"});
    expect_attempts("simulate " ON_SITE " --from 2000",
                    "1/1 1500-3000 b completed; 2/1 2100-4000 a completed; "
                    "3/1 3000-3100 b completed;");
}

Test(window, running_jobs_hold_gpus_of_their_recorded_types)
{
    const char *t4 = "cpu=1,gres/gpu=1,gres/gpu:t4=1";
    const char *v100 = "cpu=1,gres/gpu=1,gres/gpu:v100=1";

    WRITE_HISTORY("nodes:\n  a: {cpus: 8, gpus: [t4:1, v100:1]}\n",
                  {JOB(1, 1000, 1000, 3000), .tres = v100},
                  {JOB(2, 2100, 3000, 3100), .tres = v100}, {JOB(3, 2200, 2200, 2300), .tres = t4});
    expect_attempts("simulate " ON_SITE " --from 2000 --policy easy",
                    "1/1 1000-3000 a completed; 2/1 3000-3100 a completed; "
                    "3/1 2200-2300 a completed;");
}

/* Job 1 can only have had one GPU of a and two of b, since job 2 has a's other. */
Test(window, a_job_on_several_nodes_lies_as_the_others_leave_room)
{
    WRITE_HISTORY("nodes:\n  a: {cpus: 8, gpus: t4:2}\n  b: {cpus: 8, gpus: t4:2}\n",
                  {JOB(1, 1000, 1000, 3000), .tres = "cpu=2,gres/gpu=3,node=2", .nodes = "a,b"},
                  {JOB(2, 1100, 1100, 4000)}, {JOB(3, 2100, 3500, 3600)});
    expect_attempts("simulate " ON_SITE " --from 2000",
                    "1/1 1000-3000 a b completed; 2/1 1100-4000 a completed; "
                    "3/1 3000-3100 a completed;");
}

/* Job 2 had one GPU of a and three of b, which only job 1 shows. */
Test(window, no_usage_is_lost_to_a_wrong_guess_at_how_a_job_lay)
{
    WRITE_HISTORY("nodes:\n  a: {cpus: 8, gpus: t4:4}\n  b: {cpus: 8, gpus: t4:3}\n",
                  {JOB(1, 1000, 1000, 1500), .tres = "cpu=1,gres/gpu=3"},
                  {JOB(2, 1000, 1000, 3000), .tres = "cpu=2,gres/gpu=4,node=2", .nodes = "a,b"});

    struct outcome outcome = run_evenq("simulate " ON_SITE " --from 2000 --json");

    EXPECT_LACKS(outcome.err, "do not fit");
    EXPECT_NUMBER(json_of(outcome), "gpu_hours", 4 * 1000 / 3600.0);
}

/* By age alone the order is 3 (eligible at 1200), 2 (at 1800) and 4; by arrival it is 2, 3, 4. */
Test(window, waiting_jobs_keep_their_age_and_place)
{
    WRITE_HISTORY(ONE_GPU, {JOB(1, 1000, 1000, 3000)}, {JOB(2, 1100, 3200, 3300), .eligible = 1800},
                  {JOB(3, 1200, 3100, 3200)}, {JOB(4, 2100, 3000, 3100)});
    expect_attempts("simulate " ON_SITE " --from 2000 --policy fairshare",
                    "1/1 1000-3000 a completed; 2/1 3100-3200 a completed; "
                    "3/1 3000-3100 a completed; 4/1 3200-3300 a completed;");
    expect_attempts("simulate " ON_SITE " --from 2000 --policy fcfs",
                    "1/1 1000-3000 a completed; 2/1 3000-3100 a completed; "
                    "3/1 3100-3200 a completed; 4/1 3200-3300 a completed;");
}

Test(window, a_requeued_job_goes_on_with_its_attempt_and_its_saved_work)
{
    WRITE_HISTORY(ONE_GPU, {JOB(1, 1000, 1000, 1600), .state = "REQUEUED"},
                  {JOB(1, 1600, 2500, 2900)});
    expect_attempts("simulate " ON_SITE " --from 2000", "1/2 2000-2400 a completed;");
    expect_attempts("simulate " ON_SITE " --from 2000 --set checkpoint.interval=60 "
                    "--set checkpoint.restart=0",
                    "1/2 2000-2400 a completed;");
    /* Its first attempt lasts as long as it did, though its last was shorter. */
    expect_attempts("simulate " ON_SITE " --from 1500", "1/1 1000-1600 a completed;");
}

Test(window, dependencies_reach_across_its_start)
{
    WRITE_HISTORY(TWO_NODES, {JOB(1, 1000, 1000, 1100)}, {JOB(2, 1200, 1200, 3000)},
                  {JOB(3, 2100, 3000, 3100), .line = "sbatch -d afterok:1:2 x.sh"});
    expect_attempts("simulate " ON_SITE " --from 2000",
                    "2/1 1200-3000 a completed; 3/1 3000-3100 a completed;");
}

Test(window, what_does_not_fit_the_site_is_reported)
{
    WRITE_HISTORY(ONE_GPU "limits:\n  user_cpus: 4\n",
                  {JOB(1, 1000, 1000, 1100), .tres = "cpu=1,gres/gpu:v100=1"},
                  {JOB(2, 1200, 1200, 3000), .nodes = "z"},
                  {JOB(3, 1300, 1300, 2300), .nodes = "y"},
                  {JOB(4, 1400, 3000, 3100), .tres = "cpu=8"},
                  {JOB(5, 1500, 3100, 3200), .tres = "cpu=1,gres/gpu:v100=1"});

    const char *said = run_evenq("simulate " ON_SITE " --from 2000").err;

    EXPECT_HAS(said, "attempts before --from that do not fit the site: 1;");
    EXPECT_HAS(said, "jobs running at --from that do not fit the site: 1;");
    EXPECT_HAS(said, "the site lacks or has no room on: 1;");
    EXPECT_HAS(said, "jobs from before --from that the site rejects: 2");
    expect_attempts("simulate " ON_SITE " --from 2000",
                    "2/1 1200-3000 a completed; 3/1 3000-4000 a completed; "
                    "4/1 - rejected; 5/1 - rejected;");
}

/* In 2000..5600 the GPU goes to job 2 for 1000 s, to 3 for 600 s and to 4 for 2000 s. */
Test(window, history_and_simulation_count_the_same_jobs_and_those_still_waiting)
{
    WRITE_HISTORY(ONE_GPU, {JOB(1, 1000, 1000, 1100)}, {JOB(2, 1200, 1200, 3000), .user = "cy"},
                  {JOB(3, 1300, 3000, 3600)}, {JOB(4, 2600, 3600, 9000)},
                  {JOB(5, 4000, 9000, 9100)}, {JOB(6, 5000, 9100, 9200)},
                  {JOB(7, 5600, 9200, 9300)});
    for (int simulates = 0; simulates <= 1; simulates++) {
        const char *command = kept(
            xasprintf("%s " ON_SITE " --from 2000 --to 5600", simulates ? "simulate" : "history"));
        json_t *root = json_of(run_evenq("%s --json", command));

        expect_attempts(command, "2/1 1200-3000 a completed; 3/1 3000-3600 a completed; "
                                 "4/1 3600- a running; 5/1 - pending; 6/1 - pending;");
        EXPECT_NUMBER(root, "jobs", 3);
        EXPECT_NUMBER(root, "jobs_started", 1);
        EXPECT_NUMBER(root, "jobs_carried_running", 1);
        EXPECT_NUMBER(root, "jobs_carried_waiting", 1);
        EXPECT_NUMBER(root, "wait_mean_s", 1000);
        EXPECT_NUMBER(root, "jobs_queued", 2);
        EXPECT_NUMBER(root, "queued_wait_mean_s", (1600 + 600) / 2.0);
        EXPECT_NUMBER(root, "queued_wait_max_s", 1600);
        EXPECT_NUMBER(root, "gpu_hours", 1);
        EXPECT_NUMBER(root, "gpu_utilization", 1);
        EXPECT_NUMBER(root, "from", 2000);
        EXPECT_NUMBER(root, "span_end", 5600);
        EXPECT_NUMBER(json_array_get(json_object_get(root, "users"), 1), "gpu_hours",
                      1000 / 3600.0);
        EXPECT_HAS(output_of(run_evenq("%s", command)), "So far, of 2 still waiting  18m20s");
    }
}

Test(window, a_source_without_history_is_simulated_from_its_beginning)
{
    scratch_file("site.yaml", ONE_GPU "outages:\n  - {kind: drain, nodes: a, from: 3h, for: 9h}\n");
    scratch_file("jobs.csv", "submit,user,run,request\n0,ana,2h,sbatch -G 1\n"
                             "0,ana,1h,sbatch -G 9\n90m,ben,30m,sbatch -G 1\n"
                             "210m,ben,1h,sbatch -G 1\n");

    json_t *root =
        json_of(run_evenq("simulate jobs.csv --site site.yaml --from 1h --to 4h --json"));

    EXPECT_NUMBER(root, "jobs", 2);
    EXPECT_NUMBER(root, "jobs_rejected", 0);
    cr_expect_eq(json_array_size(json_object_get(root, "rejections")), 0);
    EXPECT_NUMBER(root, "wait_mean_s", 1800);
    EXPECT_NUMBER(root, "queued_wait_max_s", 1800);
    EXPECT_NUMBER(root, "gpu_hours", 1.5);
    EXPECT_NUMBER(root, "down_gpu_hours", 1);
    EXPECT_NUMBER(root, "gpu_utilization", 0.75);
    root = json_of(run_evenq("simulate jobs.csv --site site.yaml --from 10h --json"));
    EXPECT_NUMBER(root, "down_gpu_hours", 2);
    EXPECT_NUMBER(root, "gpu_utilization", 1);
}

Test(window, times_are_dates_or_durations_as_the_trace_has_them)
{
    write_heavy_past(ONE_GPU);
    write_small_swf();
    EXPECT_NUMBER(json_of(run_evenq("history " ON_SITE " --json --tz Etc/GMT-1 "
                                    "--from 1970-01-01T11:00")),
                  "from", 36000);
    expect_refusal(run_evenq("history " ON_SITE " --from 2h"), 2, "--from: '2h' is a duration",
                   "give a date");
    expect_refusal(run_evenq("simulate jobs.swf --to 2025-03-03"), 2,
                   "--to: '2025-03-03' is a date", "since zero");
    expect_refusal(run_evenq("simulate jobs.swf --from 50 --to 50"), 2,
                   "--to 50 is not after --from 50", "just before --to");
    expect_refusal(run_evenq("simulate " ON_SITE " --from 2025-03-03"), 2,
                   "--from is after the end", "to 1970-01-01 11:26:40");
    expect_refusal(run_evenq("history " ON_SITE " --to 1000"), 2, "--to is not after the first",
                   "from 1970-01-01 00:16:40");
}

Test(window, a_plot_shows_only_its_jobs)
{
    write_heavy_past(ONE_GPU);
    output_of(run_evenq("plot " ON_SITE " --policy fcfs --format svg -o all/"));
    output_of(run_evenq("plot " ON_SITE " --policy fcfs --format svg -o part/ --from 40150"));
    cr_expect_str_neq(file_text(scratch_path("all/waits.svg")),
                      file_text(scratch_path("part/waits.svg")));

    /* The wait of a job from before the window is in no curve. */
    WRITE_HISTORY(ONE_GPU, {JOB(1, 1000, 1000, 30000)}, {JOB(2, 39000, 40000, 41000), .user = "cy"},
                  {JOB(3, 40100, 41000, 41100)}, {JOB(4, 40200, 41100, 41200), .user = "ben"});
    output_of(run_evenq("plot " ON_SITE " --policy fcfs --format svg -o same/ --from 40150"));
    cr_expect(strcmp(file_text(scratch_path("same/waits.svg")),
                     file_text(scratch_path("part/waits.svg"))) == 0);
}

Test(window, a_recording_is_split_the_same_way_by_history_and_simulation)
{
    static const char *const keys[] = {"jobs", "jobs_carried_running", "jobs_carried_waiting",
                                       "span_start", "span_end"};
    json_t *whole = json_of(run_evenq("history " RECORDING_ON_ITS_SITE " --json"));
    double start = number_at(whole, "span_start");
    const char *flags = kept(xasprintf("--from %.0f --to %.0f --json", start + 300, start + 600));
    json_t *real = json_of(run_evenq("history " RECORDING_ON_ITS_SITE " %s", flags));
    json_t *simulated = json_of(run_evenq("simulate " RECORDING_ON_ITS_SITE " %s", flags));

    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        cr_expect_gt(number_at(real, keys[i]), 0, "%s", keys[i]);
        EXPECT_NUMBER(simulated, keys[i], number_at(real, keys[i]));
    }
}

Test(window, a_date_without_dashes_is_pointed_out)
{
    EXPECT_HAS(run_evenq("history " RECORDING_ON_ITS_SITE " --tz UTC --from 20261225").err,
               "--from 20261225 is read as epoch seconds, 1970-08-23");
    EXPECT_HAS(run_evenq("simulate " RECORDING_ON_ITS_SITE " --from 2026").err, "epoch seconds");
    EXPECT_LACKS(run_evenq("history " RECORDING_ON_ITS_SITE " --from 0").err, "warning");
    EXPECT_LACKS(run_evenq("history " RECORDING_ON_ITS_SITE " --from 1700000000").err, "warning");
}
