#include "tests/replay/traces.h"

#define TOO_LATE "job 2: its times come to over 250000000000 seconds"

Test(reach, refuses_a_job_whose_times_add_up_to_more_than_any_time)
{
    expect_trace_refused(data_path("fuzz/swf/bad-late-end"), TOO_LATE, "milliseconds");
    expect_trace_refused(data_path("fuzz/tables/bad-late-end"), TOO_LATE, "milliseconds");
    expect_trace_refused(data_path("fuzz/sacct/bad-late-end"), TOO_LATE, "milliseconds");
}

Test(reach, a_job_may_end_at_the_very_last_instant)
{
    const struct workload *workload =
        read_trace_text("2 249999999900 60 40 1 -1 -1 1 60 -1 1 1 1 -1 1 -1 -1 -1\n")->workload;

    cr_expect_eq(attempt_of(workload, "2", 1)->end, TIME_MAX);
}
