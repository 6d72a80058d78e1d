#include "tests/core/bench.h"

TestSuite(explain, .init = bench_set_up, .fini = bench_tear_down);

Test(explain, a_blocked_queue_has_one_job_short_of_resources_and_the_rest_behind_it)
{
    submit(0, ANA, request_gpus(2, 100));
    submit(0, ANA, request_gpus(1, 300));
    submit(0, BEN, request_gpus(2, 50));
    submit(0, BEN, request_gpus(2, 50));
    submit(0, BEN, request_gpus(1, 50));
    cr_assert_str_eq(decide(0), "start 0 n0:3; start 1 n1:1");

    cr_expect_eq(explain(0).reason, REASON_NONE);
    cr_expect_eq(explain(2).reason, REASON_RESOURCES);
    cr_expect_eq(explain(2).expected_start, 100);
    cr_expect_eq(explain(3).reason, REASON_PRIORITY);
    cr_expect_eq(explain(3).expected_start, 150);
    cr_expect_eq(explain(4).reason, REASON_PRIORITY, "it fits, but there is no backfill");
    cr_expect_eq(explain(4).jobs_ahead, 2);
    cr_expect_str_eq(decide(1), "");
}

Test(explain, each_gate_has_its_reason)
{
    const struct request *request = request_gpus(1, 100);
    const struct dependency on_first = {AFTER_ANY, 0};

    submit_spec(0, (struct job_spec){request, .association = ANA, .held = true});
    submit_spec(0, (struct job_spec){request, .association = ANA, .begin = 60});
    submit_spec(0, (struct job_spec){request, .association = ANA, .dependency_count = 1,
                                     .dependencies = &on_first});
    submit_spec(0, (struct job_spec){request, .association = ANA, .array = 3, .throttle = 1});
    submit_spec(0, (struct job_spec){request, .association = ANA, .array = 3, .throttle = 1});
    cr_expect_eq(explain(0).reason, REASON_HELD);
    cr_expect_eq(explain(1).reason, REASON_BEGIN_TIME);
    cr_expect_eq(explain(2).reason, REASON_DEPENDENCY);
    cr_expect_eq(explain(3).reason, REASON_NEXT_PASS);
    cr_expect_eq(explain(4).reason, REASON_ARRAY_LIMIT);
}

Test(explain, outages_and_reservations_have_theirs)
{
    tell((struct event){EVENT_NODE, 0, .node = {0, 0, NODE_DRAINED}});
    tell((struct event){EVENT_NODE, 0, .node = {1, 1, NODE_DOWN}});
    tell((struct event){EVENT_RESERVE, 0, .reserve = {1, 0, {99, 200}}});
    submit(0, ANA, request_gpus(2, 10));
    submit(0, ANA, request_gpus(1, 100));
    cr_assert_str_eq(decide(0), "");
    cr_expect_eq(explain(0).reason, REASON_NODES_DOWN);
    cr_expect_eq(explain(1).reason, REASON_RESERVATION);
    cr_expect_eq(explain(1).expected_start, 200);
}

/* It could run for 1,000 s on one GPU now, and finishes sooner on two once its user's job is over.
 */
Test(explain, a_moldable_job_that_waits_for_a_planned_total_names_the_limit)
{
    struct alternative ways[] = {request_gpus(2, 10)->alternatives[0],
                                 request_gpus(1, 1000)->alternatives[0]};

    site_add_limit(bench.site, "two GPUs");

    struct limit *limit = &ARRAY_LAST(bench.site->limits);

    limit->per = PER_USER;
    limit->measure = MEASURE_GPUS;
    limit->max = 2;
    limit->mode = LIMIT_HOLD;
    bench.site->settings.backfill.depth = COUNT_ALL;
    bench.site->settings.backfill.plans_limits = true;
    submit(0, ANA, request_gpus(1, 20));
    submit(0, ANA,
           request_intern(bench.pool,
                          &(struct request){.alternative_count = 2, .alternatives = ways}));
    cr_assert_str_eq(decide(0), "start 0 n0:1");
    cr_expect_eq(explain(1).reason, REASON_LIMIT);
    cr_expect_eq(explain(1).limit, 0);
}
