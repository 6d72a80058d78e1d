/* Which node best_fit takes. */
#include "tests/core/bench.h"

/* Leaves 8 CPUs free on n0, and 7 on n1. */
static void set_up(void)
{
    bench_set_up();
    bench.site->settings.placement.rule = PLACEMENT_BEST_FIT;

    job_id filler = submit(0, ANA, request_for((struct need){.cpus = 8}, 100));

    submit(0, ANA, request_for((struct need){.cpus = 1}, 100));
    cr_assert_str_eq(decide(0), "start 0 n0:0; start 1 n1:0");
    finish(1, filler);
}

TestSuite(best_fit, .init = set_up, .fini = bench_tear_down);

Test(best_fit, a_job_without_gpus_counts_every_free_cpu)
{
    submit(1, BEN, request_for((struct need){.cpus = 3}, 100));
    cr_expect_str_eq(decide(1), "start 2 n1:0");
}

Test(best_fit, a_job_with_gpus_finds_nodes_equal_that_hold_as_many_of_its_tasks)
{
    submit(1, BEN, request_for((struct need){.cpus = 3, .gpus = 1}, 100));
    cr_expect_str_eq(decide(1), "start 2 n0:1");
}

Test(best_fit, a_job_with_gpus_takes_the_node_that_holds_fewer_of_its_tasks)
{
    submit(1, BEN, request_for((struct need){.cpus = 4, .gpus = 1}, 100));
    cr_expect_str_eq(decide(1), "start 2 n1:1");
}
