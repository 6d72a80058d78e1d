/* Where a walk's shortcuts must not be taken. Random scenarios come upon these too seldom. */
#include "tests/core/bench.h"

static void set_up(void)
{
    bench_set_up();
    bench.site->settings.backfill.depth = COUNT_ALL;
    bench.site->settings.besteffort.plan_s = 10;
}

TestSuite(shortcuts, .init = set_up, .fini = bench_tear_down);

static job_id submit_besteffort(sched_time at, uint32_t association, struct need need, int32_t nice)
{
    return submit_spec(at, (struct job_spec){request_for(need, 100), .association = association,
                                             .nice = nice, .besteffort = true});
}

Test(shortcuts, a_job_that_joins_a_waiting_class_is_among_its_users_first)
{
    bench.site->settings.backfill.max_user_jobs = 2;
    submit(0, BEN, request_for((struct need){.cpus = 8}, 1000));
    submit(0, BEN, request_for((struct need){.cpus = 8}, 1000));
    submit_besteffort(0, BEN, (struct need){.cpus = 8}, 100);
    submit_besteffort(0, BEN, (struct need){.cpus = 8}, 100);
    submit_besteffort(0, ANA, (struct need){.cpus = 1}, 0);
    cr_assert_str_eq(decide(0), "start 0 n0:0; start 1 n1:0");

    submit_besteffort(1, ANA, (struct need){.cpus = 1}, 0);
    finish(1, 0);
    cr_expect_str_eq(decide(1), "start 4 n0:0; start 5 n0:0");
}

Test(shortcuts, a_job_that_a_limit_holds_does_not_count_towards_its_users_cap)
{
    site_add_limit(bench.site, "one GPU");

    struct limit *limit = &ARRAY_LAST(bench.site->limits);

    limit->per = PER_USER;
    limit->measure = MEASURE_GPUS;
    limit->max = 1;
    limit->mode = LIMIT_HOLD;
    limit->jobs = COVERS_ALL;
    bench.site->settings.backfill.max_user_jobs = 1;
    submit_besteffort(0, ANA, (struct need){.cpus = 1, .gpus = 1}, 0);
    cr_assert_str_eq(decide(0), "start 0 n0:1");

    submit_besteffort(1, ANA, (struct need){.cpus = 1, .gpus = 1}, 0);
    submit_besteffort(1, ANA, (struct need){.cpus = 1}, 0);
    cr_expect_str_eq(decide(1), "start 2 n0:0");
}

/* It could run for 1,000 s on n1 now, but finishes sooner by waiting for all of n0. That is planned
 * without the besteffort job there, and so for now, which keeps the next one off n0.
 */
Test(shortcuts, a_moldable_job_that_waits_may_hold_a_reservation_for_now)
{
    struct alternative ways[] = {request_gpus(1, 1000)->alternatives[0],
                                 request_gpus(2, 10)->alternatives[0]};

    ways[0].candidates++;
    ways[0].candidate_count = ways[1].candidate_count = 1;
    submit_besteffort(0, ANA, (struct need){.cpus = 1, .gpus = 1}, 0);
    cr_assert_str_eq(decide(0), "start 0 n0:1");

    submit(1, BEN,
           request_intern(bench.pool,
                          &(struct request){.alternative_count = 2, .alternatives = ways}));
    submit_besteffort(1, ANA, (struct need){.cpus = 1, .gpus = 1}, 0);
    cr_expect_str_eq(decide(1), "start 2 n1:1");
}

/* Each job is a class of its own, and outranks those before it, so that sorting reverses them. */
Test(shortcuts, the_jobs_that_are_left_after_many_cancels_start_in_their_order)
{
    const job_id count = 100;

    submit(0, BEN, request_gpus(2, 1000));
    submit(0, BEN, request_gpus(2, 1000));
    cr_assert_str_eq(decide(0), "start 0 n0:3; start 1 n1:3");
    for (job_id id = 2; id < count; id++)
        submit_spec(1, (struct job_spec){request_gpus(1, 100), .association = ANA,
                                         .nice = -2 * (int32_t)id});
    cr_assert_eq(explain(2).jobs_ahead, 97);

    for (job_id id = 2; id < count; id++) {
        if (id % 30 != 0)
            tell((struct event){.kind = EVENT_CANCEL, .at = 2, .job = id});
    }
    finish(2, 0);
    finish(2, 1);
    cr_expect_str_eq(decide(2), "start 90 n0:1; start 60 n0:2; start 30 n1:1");
}
