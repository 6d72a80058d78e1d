/* A job that asks for all CPUs of a node, on a site that does not schedule them. */
#include "tests/core/bench.h"

TestSuite(exclusive, .init = bench_set_up, .fini = bench_tear_down);

/* For n0. */
static const struct request *exclusive_request(void)
{
    struct alternative way = request_for((struct need){.cpus = 1}, 100)->alternatives[0];

    bench.site->settings.placement.schedule_cpus = false;
    way.candidate_count = 1;
    way.shape.all_cpus = true;
    return request_intern(bench.pool,
                          &(struct request){.alternative_count = 1, .alternatives = &way});
}

Test(exclusive, its_reservation_keeps_longer_jobs_off_the_node)
{
    const struct request *exclusive = exclusive_request();

    bench.site->settings.backfill.depth = 1;
    bench.site->settings.placement.rule = PLACEMENT_FIRST_FIT;
    submit(0, ANA, request_for((struct need){.cpus = 1}, 50));
    submit(0, BEN, exclusive);
    submit(0, ANA, request_for((struct need){.cpus = 1}, 51));
    submit(0, ANA, request_for((struct need){.cpus = 1}, 50));
    cr_expect_str_eq(decide(0), "start 0 n0:0; start 2 n1:0; start 3 n0:0");
}

Test(exclusive, no_victim_returns_to_the_node_that_it_is_clearing)
{
    const struct request *exclusive = exclusive_request();
    struct job_spec victim = {request_for((struct need){.cpus = 1}, 1000), .association = ANA,
                              .besteffort = true, .requeues = true};

    bench.site->settings.placement.rule = PLACEMENT_FIRST_FIT;
    submit_spec(0, victim);
    submit_spec(0, victim);
    cr_assert_str_eq(decide(0), "start 0 n0:0; start 1 n0:0");
    submit(1, BEN, exclusive);
    cr_assert_str_eq(decide(1), "stop 1 preempted; stop 0 preempted");

    tell((struct event){EVENT_ENDED, .at = 2, .job = 0, .attempt = 1, .ended = {STATE_PREEMPTED}});
    tell((struct event){EVENT_RELEASED, .at = 2, .job = 0, .attempt = 1});
    cr_expect_str_eq(decide(2), "requeue 0; start 0 n1:0");
}
