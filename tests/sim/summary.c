#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>

#include "sim/jobs_csv.h"
#include "sim/series.h"
#include "sim/summary_json.h"
#include "tests/sim/summary_fixture.h"
#include "tests/support/files.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define NONE TIME_NONE
#define EXPECT_NEAR(actual, expected)                                                              \
    cr_expect(fabs((actual) - (expected)) < 1e-9, "%s is %.12g", #actual, actual)

/* Waits: 0, 600 (from when job 2 became eligible), 1800 and 100. The span is 0 to 7200. */
static const struct typed_attempt DAY[] = {
    /* job, user, submit, eligible, start, end, state, CPUs, MiB, GPUs, node */
    {1, "ana", 0, 0, 0, 3600, STATE_COMPLETED, 2, 4096, 1, 0},
    {2, "ben", 0, 1200, 1800, 3600, STATE_PREEMPTED, 4, 2048, 1, 1, .lost_s = 900},
    {2, "ben", 3600, 3600, 5400, 7200, STATE_COMPLETED, 4, 2048, 1, 1},
    {3, "ana", 1800, 1800, 3600, 7200, STATE_TIMEOUT, 1, 1024, 1, 0, .flags = JOB_RUN_IS_BOUND},
    {4, "cy", 1900, 1900, 2000, 2000, STATE_FAILED, 1, 1024, 0, 0},
    {5, "cy", 2000, NONE, NONE, 2000, STATE_REJECTED, 1, 0, 9, .reason = REASON_TOO_MANY_GPUS},
    {6, "dee", 3600, 3600, NONE, 5400, STATE_CANCELLED, 1, 0, 2},
    {7, "dee", 9000, NONE, NONE, NONE, STATE_PENDING, 1, 0, 1, .reason = REASON_HELD},
};

static struct fixture fixture;

static void fill_day(void)
{
    fixture_fill(&fixture, DAY, COUNT_OF(DAY));
}

static void clear(void)
{
    fixture_clear(&fixture);
}

TestSuite(summary, .init = fill_day, .fini = clear);
TestSuite(summary_edges, .fini = clear);

Test(summary, every_job_has_one_fate)
{
    const struct summary *summary = fixture_recorded(&fixture);

    cr_expect_eq(summary->jobs, 7);
    cr_expect_eq(summary->jobs_started, 4);
    cr_expect_eq(summary->jobs_rejected, 1);
    cr_expect_eq(summary->jobs_never_started, 2);
    cr_expect_eq(summary->jobs_left_queue, 1);
    cr_expect_eq(summary->jobs_waiting[REASON_HELD], 1);
    cr_expect_eq(summary->attempts, 8);
    cr_expect_eq(summary->ends[STATE_COMPLETED], 2);
    cr_expect_eq(summary->ends[STATE_PREEMPTED], 1);
    cr_assert_eq(summary->rejections.count, 1);
    cr_expect_str_eq(summary->rejections.items[0].cause, reason_text(REASON_TOO_MANY_GPUS));
    cr_expect_eq(summary->rejections.items[0].first_job, 4);
}

Test(summary, a_wait_runs_from_eligibility_to_the_first_start)
{
    const struct summary *summary = fixture_simulated(&fixture);

    EXPECT_NEAR(summary->waits.mean_s, 625);
    EXPECT_NEAR(summary->waits.median_s, 350);
    EXPECT_NEAR(summary->waits.p95_s, 600 + 0.85 * 1200);
    EXPECT_NEAR(summary->waits.max_s, 1800);
}

Test(summary, slowdown_is_bounded_at_ten_seconds)
{
    EXPECT_NEAR(fixture_simulated(&fixture)->bounded_slowdown_mean,
                (1 + 2400.0 / 1800 + 5400.0 / 3600 + 100.0 / 10) / 4);
}

Test(summary, utilization_is_over_the_span_to_the_last_end_of_a_run)
{
    const struct summary *summary = fixture_simulated(&fixture);

    cr_expect_eq(summary->span.until, 7200, "job 7 comes later, but never runs");
    EXPECT_NEAR(summary->use[RESOURCE_GPUS].hours, 3);
    EXPECT_NEAR(summary->use[RESOURCE_GPUS].utilization, 3.0 / 4);
    EXPECT_NEAR(summary->use[RESOURCE_CPUS].hours, 7);
    EXPECT_NEAR(summary->use[RESOURCE_CPUS].utilization, 7.0 / 16);
    EXPECT_NEAR(summary->use[RESOURCE_MEM_MIB].hours, 7);
    EXPECT_NEAR(summary->use[RESOURCE_MEM_MIB].utilization, 7.0 / 32);
}

Test(summary, capacity_that_was_down_does_not_count)
{
    fixture.run.down_gpu_s = 1800;
    fixture.run.down_cpu_s = 2 * 3600;
    fixture.run.down_mem_mib_s = 4096 * 3600;

    const struct summary *summary = fixture_simulated(&fixture);

    EXPECT_NEAR(summary->use[RESOURCE_GPUS].utilization, 3 / 3.5);
    EXPECT_NEAR(summary->use[RESOURCE_CPUS].utilization, 7.0 / 14);
    EXPECT_NEAR(summary->use[RESOURCE_MEM_MIB].utilization, 7.0 / 28);
}

Test(summary, one_node_of_unknown_memory_makes_its_utilization_unknown)
{
    fixture.site->nodes.items[1].mem_mib = 0;

    const struct resource_use *use = &fixture_simulated(&fixture)->use[RESOURCE_MEM_MIB];

    cr_expect(isnan(use->utilization) && isnan(use->capacity));
    EXPECT_NEAR(use->hours, 7);
}

Test(summary, lost_and_assumed_work_are_weighted_by_what_was_held)
{
    const struct summary *summary = fixture_simulated(&fixture);

    EXPECT_NEAR(summary->use[RESOURCE_GPUS].lost_hours, 0.25);
    EXPECT_NEAR(summary->use[RESOURCE_CPUS].lost_hours, 1);
    EXPECT_NEAR(summary->use[RESOURCE_GPUS].assumed_hours, 1);
    cr_expect_eq(summary->jobs_assumed, 1);
    cr_expect_eq(fixture_recorded(&fixture)->jobs_assumed, 0, "what was recorded is no assumption");
}

Test(summary, a_recorded_preemption_without_its_loss_makes_lost_work_unknown)
{
    fixture.run.history.attempts.items[1].lost_s = 0;
    cr_expect(isnan(fixture_recorded(&fixture)->use[RESOURCE_GPUS].lost_hours));
    EXPECT_NEAR(fixture_simulated(&fixture)->use[RESOURCE_GPUS].lost_hours, 0);
}

Test(summary, users_go_by_their_share_of_gpu_time)
{
    const struct summary *summary = fixture_simulated(&fixture);
    const struct user_summary *users = summary->users.items;

    cr_assert_eq(summary->users.count, 4);
    cr_expect_str_eq(users[0].name, "ana");
    cr_expect_eq(users[0].jobs, 2);
    EXPECT_NEAR(users[0].share, 2.0 / 3);
    EXPECT_NEAR(users[0].waits.median_s, 900);
    EXPECT_NEAR(users[0].waits.p95_s, 1710);
    cr_expect_str_eq(users[1].name, "ben");
    cr_expect_eq(users[1].preemptions, 1);
    EXPECT_NEAR(users[1].cpu_hours, 4);
    EXPECT_NEAR(users[1].waits.max_s, 600);
    cr_expect_str_eq(users[2].name, "cy");
    EXPECT_NEAR(users[2].waits.mean_s, 100);
    cr_expect(isnan(users[3].waits.mean_s), "none of dee's jobs started");
}

Test(summary, json_has_null_for_what_is_undefined)
{
    json_t *root = summary_to_json(fixture_recorded(&fixture));
    const json_t *dee = json_array_get(json_object_get(root, "users"), 3);

    cr_expect_eq(json_real_value(json_object_get(root, "gpu_utilization")), 0.75);
    cr_expect_eq(json_real_value(json_object_get(root, "lost_cpu_hours")), 1);
    cr_expect_eq(
        json_integer_value(json_object_get(json_object_get(root, "still_waiting"), "held")), 1);
    cr_expect(json_is_null(json_object_get(dee, "wait_mean_s")));
    json_decref(root);
}

static const char *csv_of_fixture(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);

    jobs_csv_write(stream, fixture.workload, &fixture.run.history);
    fclose(stream);
    return kept(text);
}

Test(summary, csv_has_a_row_for_each_attempt_and_no_time_that_never_came)
{
    cr_expect_str_eq(csv_of_fixture(),
                     "job,attempt,user,submit,start,end,nodes,cpus,mem_mib,gpus,state\n"
                     "1,1,ana,0,0,3600,n0,2,4096,1,completed\n"
                     "2,1,ben,0,1800,3600,n1,4,2048,1,preempted\n"
                     "2,2,ben,3600,5400,7200,n1,4,2048,1,completed\n"
                     "3,1,ana,1800,3600,7200,n0,1,1024,1,timeout\n"
                     "4,1,cy,1900,2000,2000,n0,1,1024,0,failed\n"
                     "5,1,cy,2000,,2000,,1,0,9,rejected\n"
                     "6,1,dee,3600,,5400,,1,0,2,cancelled\n"
                     "7,1,dee,9000,,,,1,0,1,pending\n");
}

Test(summary, csv_writes_a_number_of_any_length)
{
    struct attempt *attempt = &ARRAY_LAST(fixture.run.history.attempts);

    for (int64_t power = 1;; power *= 10) {
        attempt->submit = power - 1;
        attempt->start = power;
        attempt->end = INT64_C(9087654321012345678) / power;

        char *row = xasprintf("\n7,1,dee,%" PRId64 ",%" PRId64 ",%" PRId64 ",,", attempt->submit,
                              attempt->start, attempt->end);

        cr_expect(strstr(csv_of_fixture(), row), "no row begins with %s", row);
        free(row);
        if (power > INT64_MAX / 10)
            break;
    }
}

static void expect_series(struct series_query query, const double *expected, size_t count)
{
    double *values = series_over_time(fixture.workload, &fixture.run.history, &query);

    for (size_t i = 0; i < count; i++)
        EXPECT_NEAR(values[i], expected[i]);
    free(values);
}

Test(summary, a_series_holds_the_mean_of_each_bin)
{
    struct series_query query = {.resource = RESOURCE_GPUS, .span = {0, 7200}, .bins = 3};

    expect_series(query, (double[]){1.25, 1.5, 1.75}, 3);
    query.group_of_user = (uint32_t[]){0, 1, 1, 1};
    query.group_count = 2;
    expect_series(query, (double[]){1, 1, 1, 0.25, 0.5, 0.75}, 6);
}

Test(summary, a_series_of_waiting_work_leaves_out_held_and_rejected_jobs)
{
    fixture.run.history.end = 10800;
    expect_series((struct series_query){.kind = SERIES_WAITING, .span = {0, 10800}, .bins = 3},
                  (double[]){2400.0 / 3600, 1.5, 0}, 3);
}

Test(summary, a_series_of_waits_has_each_started_job_once)
{
    wait_list waits = series_waits(fixture.workload, &fixture.run.history);

    cr_assert_eq(waits.count, 4);
    cr_expect_eq(waits.items[1].wait_s, 600);
    cr_expect_eq(waits.items[2].job, 2);
    free(waits.items);
}

Test(summary_edges, slowdown_takes_the_last_run_and_a_running_job_counts_to_the_end)
{
    const struct typed_attempt rows[] = {
        {1, "ana", 0, 0, 100, 150, STATE_REQUEUED, 1},
        {1, "ana", 150, 150, 200, NONE, STATE_RUNNING, 1},
    };

    fixture_fill(&fixture, rows, COUNT_OF(rows));
    fixture.run.history.end = 600;

    const struct summary *summary = fixture_recorded(&fixture);

    EXPECT_NEAR(summary->bounded_slowdown_mean, 500.0 / 400);
    EXPECT_NEAR(summary->use[RESOURCE_CPUS].hours, 450.0 / 3600);
    cr_expect_eq(summary->span.until, 600);
}

Test(summary_edges, gpus_that_are_not_accounted_are_unknown_and_not_zero)
{
    const struct typed_attempt rows[] = {
        {1, "ana", 0, 0, 0, 3600, STATE_COMPLETED, 1},
        {2, "ben", 0, 0, 0, 3600, STATE_COMPLETED, 3},
    };

    fixture_fill(&fixture, rows, COUNT_OF(rows));
    EXPECT_NEAR(fixture_recorded(&fixture)->use[RESOURCE_GPUS].utilization, 0);
    fixture.workload->gpus_unknown = true;

    const struct summary *summary = fixture_recorded(&fixture);

    cr_expect(isnan(summary->use[RESOURCE_GPUS].hours));
    cr_expect(isnan(summary->use[RESOURCE_GPUS].utilization));
    cr_expect(isnan(summary->use[RESOURCE_MEM_MIB].utilization), "no job tells its memory");
    cr_expect(isnan(summary->users.items[0].gpu_hours));
    cr_expect_eq(summary->share_of, RESOURCE_CPUS);
    EXPECT_NEAR(summary->users.items[0].share, 0.75);
    cr_expect_not_null(strstr(csv_of_fixture(), "n0,3,0,,completed"));
}

Test(summary_edges, a_history_without_jobs_has_no_means)
{
    fixture_fill(&fixture, NULL, 0);
    fixture.site->settings.placement.schedule_cpus = false;

    const struct summary *summary = fixture_simulated(&fixture);

    cr_expect_eq(summary->jobs, 0);
    cr_expect(isnan(summary->waits.p95_s) && isnan(summary->bounded_slowdown_mean));
    cr_expect(isnan(summary->use[RESOURCE_CPUS].utilization));
}

Test(summary_edges, oversubscription_counts_the_time_over_capacity)
{
    /* n0 holds 12 of 8 GiB for 1800 s. n1 holds 16 for 900 s; job 5 only takes job 3's place. */
    const struct typed_attempt rows[] = {
        {1, "ana", 0, 0, 0, 3600, STATE_COMPLETED, 1, 6144, 0, 0},
        {2, "ana", 0, 0, 1800, 9000, STATE_COMPLETED, 1, 6144, 0, 0},
        {3, "ben", 0, 0, 4500, 5000, STATE_COMPLETED, 1, 8192, 0, 1},
        {4, "ben", 0, 0, 0, 7200, STATE_COMPLETED, 1, 8192, 0, 1},
        {5, "ben", 0, 0, 5000, 5400, STATE_COMPLETED, 1, 8192, 0, 1},
    };

    fixture_fill(&fixture, rows, COUNT_OF(rows));
    cr_expect_eq(fixture_simulated(&fixture)->oversubscriptions.count, 0, "all is scheduled");
    fixture.site->settings.placement.schedule_memory = false;
    fixture.site->settings.placement.schedule_cpus = false;

    const struct summary *summary = fixture_simulated(&fixture);
    const struct oversubscription *found = summary->oversubscriptions.items;

    cr_assert_eq(summary->oversubscriptions.count, 2);
    EXPECT_NEAR(found[0].node_hours, 0);
    EXPECT_NEAR(found[0].peak_ratio, 0.5);
    cr_expect_eq(found[1].resource, RESOURCE_MEM_MIB);
    EXPECT_NEAR(found[1].node_hours, 0.75);
    EXPECT_NEAR(found[1].peak_ratio, 2);
    cr_expect_eq(found[1].worst_node, 1);
}

Test(summary_edges, csv_numbers_of_every_length_match_printf_across_buffers)
{
    ARRAY(struct typed_attempt) rows = {0};
    char *expected = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&expected, &size);
    long power = 1;

    for (uint32_t job = 1; job <= 12000; job++) {
        power = power > TIME_MAX ? 1 : power * 10;
        ARRAY_PUSH(rows, (struct typed_attempt){job, "=a,b", power - 1, 0, power, power + job});
        fprintf(stream, "%u,1,\"'=a,b\",%ld,%ld,%ld,n0,0,0,0,completed\n", job, power - 1, power,
                power + job);
    }
    fclose(stream);
    fixture_fill(&fixture, rows.items, rows.count);
    cr_expect_eq(strcmp(strchr(csv_of_fixture(), '\n') + 1, kept(expected)), 0);
    free(rows.items);
}

static int compare_values(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

Test(quantiles, agree_with_sorting_on_values_rich_in_ties)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        int64_t values[200];
        size_t count = 1 + mix64(seed) % COUNT_OF(values);
        const double shares[] = {(double)(seed % 21) / 40, (double)(seed % 21) / 20};
        double found[COUNT_OF(shares)];

        for (size_t i = 0; i < count; i++)
            values[i] = (int64_t)(mix64(seed << 16 | i) % (1 + seed % 50));

        quantiles(values, count, shares, found, COUNT_OF(shares));
        qsort(values, count, sizeof *values, compare_values);
        for (size_t i = 0; i < COUNT_OF(shares); i++) {
            double position = shares[i] * (double)(count - 1);
            double fraction = position - floor(position);

            EXPECT_NEAR(found[i], (1 - fraction) * (double)values[(size_t)floor(position)] +
                                      fraction * (double)values[(size_t)ceil(position)]);
        }
    }
}
