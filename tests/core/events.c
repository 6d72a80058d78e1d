#include "tests/core/bench.h"

TestSuite(events, .init = bench_set_up, .fini = bench_tear_down);

static void fill_cluster(int64_t limit_s)
{
    submit(0, ANA, request_gpus(2, limit_s));
    submit(0, ANA, request_gpus(2, limit_s));
    cr_assert_str_eq(decide(0), "start 0 n0:3; start 1 n1:3");
}

Test(events, resources_return_only_when_released)
{
    fill_cluster(1000);
    submit(5, BEN, request_gpus(1, 1000));
    tell((struct event){.kind = EVENT_CANCEL, .at = 10, .job = 0});
    cr_expect_str_eq(decide(10), "stop 0 cancelled");
    tell((struct event){EVENT_ENDED, 20, 0, 1, .ended = {.state = STATE_CANCELLED}});
    cr_expect_str_eq(decide(20), "");
    tell((struct event){.kind = EVENT_RELEASED, .at = 30, .job = 0, .attempt = 1});
    cr_expect_str_eq(decide(30), "start 2 n0:1");
}

Test(events, a_job_at_its_limit_is_released_before_the_pass_of_that_instant)
{
    fill_cluster(100);
    cr_expect_eq(sched_next_wakeup(bench.sched), 100);
    submit(100, BEN, request_for((struct need){.cpus = 1}, 10));
    cr_expect_str_eq(decide(100), "stop 0 walltime; stop 1 walltime");
    cr_expect_eq(sched_next_wakeup(bench.sched), 100);
    cr_expect_str_eq(decide(100), "start 2 n0:0");
}

Test(events, a_late_event_of_an_earlier_attempt_is_harmless)
{
    submit(0, ANA, request_gpus(2, 1000));
    decide(0);
    tell((struct event){EVENT_ENDED, 10, 0, 1, .ended = {.state = STATE_REQUEUED}});
    tell((struct event){.kind = EVENT_RELEASED, .at = 10, .job = 0, .attempt = 1});
    cr_expect_str_eq(decide(10), "requeue 0; start 0 n0:3");
    finish(20, 0);
    submit(20, BEN, request_gpus(2, 1000));
    cr_expect_str_eq(decide(20), "start 1 n1:3", "the second attempt still holds n0");
}

Test(events, a_start_that_the_core_did_not_choose_counts_from_when_it_began)
{
    const struct slice slice = {.node = 1, .cpus = 1, .gpus = 2};
    struct event started = {EVENT_STARTED, 50, 0, 1, .started = {20, 0, {&slice, 1}}};
    struct error err;

    submit(50, ANA, request_gpus(1, 100));
    submit(50, BEN, request_gpus(1, 100));
    tell(started);
    started.job = 1;
    cr_expect_not(try_event(started, &err), "that GPU is taken");
    cr_expect_str_eq(decide(50), "start 1 n1:1");
    cr_expect_eq(sched_next_wakeup(bench.sched), 120);
}

Test(events, a_refused_event_changes_nothing)
{
    struct job_spec spec = {.request = request_gpus(1, 100), .association = ANA};
    struct job_spec of_an_account = {.request = spec.request, .association = ROOT_ASSOCIATION};
    const struct event refused[] = {
        {EVENT_SUBMIT, 99, 0, .submit = &spec},
        {EVENT_SUBMIT, 9, 1, .submit = &spec},
        {EVENT_SUBMIT, 99, 1, .submit = &of_an_account},
        {.kind = EVENT_CANCEL, .at = 99, .job = 7},
        {EVENT_NODE, 99, .node = {2, 0, NODE_DOWN}},
        {EVENT_NODE, 99, .node = {0, 4, NODE_DOWN}},
        {EVENT_USAGE, 99, .usage = {ANA, -1}},
        {EVENT_MODIFY, 99, 0, .modify = {.request = request_gpus(3, 100)}},
    };
    struct error err;

    submit_spec(10, spec);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        cr_expect_not(try_event(refused[i], &err), "event %zu", i);
    cr_expect_str_eq(decide(10), "start 0 n0:1");
}

Test(events, a_job_that_can_never_run_is_rejected_with_its_cause_and_blocks_nobody)
{
    bench.site->partitions.items[0].max_limit_s = 500;
    submit(0, ANA, request_for((struct need){.gpus = 3}, 100));
    submit(0, ANA, request_for((struct need){.cpus = 9, .gpus = 2}, 100));
    submit(0, ANA, request_for((struct need){.cpus = 8, .mem_mib = 65537}, 100));
    submit(0, ANA, request_gpus(1, 501));
    submit(0, ANA, request_gpus(1, 500));
    cr_expect_str_eq(decide(0), "reject 0 too_many_gpus; reject 1 too_many_cpus; "
                                "reject 2 too_much_memory; reject 3 partition_time; start 4 n0:1");
}

Test(events, a_jobs_own_boost_lasts_until_it_expires)
{
    fill_cluster(1000);
    submit(0, ANA, request_gpus(2, 1000));
    submit(0, BEN, request_gpus(2, 1000));
    submit(0, BEN, request_gpus(2, 1000));
    tell((struct event){EVENT_MODIFY, 0, 3, .modify = {.boost = 10, .boost_until = 50}});
    tell((struct event){EVENT_MODIFY, 0, 4, .modify = {.boost = 10, .boost_until = 50}});
    finish(49, 0);
    cr_expect_str_eq(decide(49), "start 3 n0:3");
    finish(50, 1);
    cr_expect_str_eq(decide(50), "start 2 n1:3");
}

Test(events, a_new_configuration_counts_the_jobs_that_already_run)
{
    struct site *capped = bench_site();

    site_add_limit(capped, "user_gpus");

    struct limit *limit = &ARRAY_LAST(capped->limits);

    limit->per = PER_USER;
    limit->measure = MEASURE_GPUS;
    limit->max = 2;
    submit(0, ANA, request_gpus(2, 1000));
    decide(0);
    submit(10, ANA, request_gpus(1, 1000));
    submit(10, BEN, request_gpus(1, 1000));
    tell((struct event){EVENT_CONFIGURE, 10, .configure = capped});
    cr_expect_str_eq(decide(10), "start 2 n1:1");
    cr_expect_eq(explain(1).reason, REASON_LIMIT);
    tell((struct event){EVENT_CONFIGURE, 20, .configure = bench.site});
    cr_expect_str_eq(decide(20), "start 1 n1:2");
    site_destroy(capped);
}

Test(events, slurms_main_pass_waits_its_turn_and_only_the_timer_backfills)
{
    struct settings *settings = &bench.site->settings;

    settings->main.submit_gap_s = 3;
    settings->main.block = BLOCK_PARTITION;
    settings->backfill.depth = COUNT_ALL;
    settings->backfill.interval_s = 30;
    fill_cluster(1000);
    submit(1, BEN, request_for((struct need){.cpus = 1}, 10));
    cr_expect_str_eq(decide(1), "");
    cr_expect_eq(sched_next_wakeup(bench.sched), 3);
    cr_expect_str_eq(decide(3), "start 2 n0:0");
    finish(5, 2);
    submit(5, ANA, request_gpus(1, 10));
    submit(5, BEN, request_for((struct need){.cpus = 1}, 10));
    cr_expect_str_eq(decide(5), "");
    cr_expect_eq(sched_next_wakeup(bench.sched), 6, "a job's own end waits its turn too");
    cr_expect_str_eq(decide(6), "", "a waiting GPU job closes the partition");
    cr_expect_eq(sched_next_wakeup(bench.sched), 30);
    cr_expect_str_eq(decide(30), "start 4 n0:0");
}

/* Job 0 overstays on the GPUs that job 1 has booked, and the main pass then starts job 2. */
Test(events, a_booking_that_is_kept_waiting_looks_again_after_a_besteffort_start)
{
    bench.site->settings.backfill.depth = 1;
    bench.site->settings.backfill.interval_s = 10;
    bench.site->settings.walltime.check_period_s = 1000;
    submit(0, ANA, request_gpus(2, 10));
    cr_assert_str_eq(decide(0), "start 0 n0:3");
    submit_spec(0, (struct job_spec){request_gpus(2, 100), .association = BEN, .reserves = true,
                                     .begin = 20});
    cr_assert_str_eq(decide(0), "");
    submit_spec(20, (struct job_spec){request_gpus(1, 50), .association = ANA, .besteffort = true});
    cr_assert_str_eq(decide(20), "start 2 n1:1");
    cr_expect_eq(sched_next_wakeup(bench.sched), 21);
}
