/* A file of each stored format, as the version that brought it wrote it. Every later version must
 * open them, so a new format adds a file here, and none is ever changed.
 */
#include "tests/live/rig.h"

#define TWO_JOBS "job,start,end,nodes\n1,0,1000,n1 n2\n2,1000,1100,n1\n"

Test(stored, a_run_opens_with_its_attempts_and_its_site)
{
    const char *columns = "--jobs - | cut -d, -f1,5-7";

    cr_expect_str_eq(run_evenq("history '%s' %s", data_path("stored/run-2.db"), columns).out,
                     TWO_JOBS);
    cr_expect_str_eq(run_evenq("simulate '%s' %s", data_path("stored/run-2.db"), columns).out,
                     TWO_JOBS);
    cr_expect_str_eq(run_evenq("simulate '%s' --site '%s' %s", data_path("stored/run-2.csv"),
                               data_path("stored/site-1.yaml"), columns)
                         .out,
                     TWO_JOBS);
}

Test(stored, a_sweep_opens)
{
    const char *points = run_evenq("sweep --merge '%s' --json", data_path("stored/sweep-1.db")).out;

    cr_expect(strstr(points, "\"add.a100=0\", \"replicas\": 1, \"wait_mean_s\": 300.0"), "%s",
              points);
    cr_expect(strstr(points, "\"add.a100=1\", \"replicas\": 1, \"wait_mean_s\": 0.0"), "%s",
              points);
}

/* SQLite keeps user_version in the bytes 60 to 63, the lowest last. */
static void copy_as_format_99(const char *fixture, const char *name)
{
    struct outcome copied =
        run_shell("cp '%s' %s && printf '\\143' | dd of=%s bs=1 seek=63 conv=notrunc",
                  data_path(fixture), name, name);

    cr_assert_eq(copied.status, 0, "%s", copied.err);
}

Test(stored, a_file_of_a_newer_format_is_refused_and_left_as_it_is)
{
    static const char *const uses[][2] = {
        {"run.db", "evenq history run.db"},
        {"run.csv", "evenq history run.csv"},
        {"site.yaml", "evenq site --site site.yaml"},
        {"sweep.db", "evenq plot heatmap sweep.db -o heat.png"},
        {"sweep.db", "evenq report sweep.db -o report.html"},
        {"sweep.db", "evenq sweep --site unibo --to 1d --vary demand=1,2 -o sweep.db"},
        {"journal.db", "evenq audit state"},
        {"journal.db", "evenqd --site unibo --state state --local"},
    };

    run_shell("mkdir state && sed 's/,2$/,99/' '%s' >run.csv", data_path("stored/run-2.csv"));
    run_shell("sed 's/^format: 1$/format: 99/' '%s' >site.yaml", data_path("stored/site-1.yaml"));
    copy_as_format_99("stored/run-2.db", "run.db");
    copy_as_format_99("stored/sweep-1.db", "sweep.db");
    copy_as_format_99("stored/journal-1.db", "state/journal.db");
    run_shell("cksum *.db state/journal.db >before");
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        struct outcome outcome = run_shell("%s", uses[i][1]);

        cr_expect_eq(outcome.status, 1, "%s", uses[i][1]);
        cr_expect(strstr(outcome.err, uses[i][0]) && strstr(outcome.err, "format 99") &&
                      strstr(outcome.err, "newer evenq"),
                  "%s: %s", uses[i][1], outcome.err);
    }
    cr_expect_eq(run_shell("cksum *.db state/journal.db | cmp - before").status, 0);
}

Test(stored, a_journal_opens_and_a_daemon_goes_on_from_it)
{
    run_shell("mkdir state && cp '%s' state/journal.db", data_path("stored/journal-1.db"));
    cr_expect_str_eq(run_evenq("history state --jobs - | cut -d, -f1,10,11").out,
                     "job,gpus,state\n1_1,2,completed\n1_2,2,completed\n3,0,failed\n4,0,pending\n");
    daemon_start(file_text(data_path("stored/site-1.yaml")), "");
    cr_expect_str_eq(wire_text(job_now(4), "reason", ""), "held");
    cr_expect_eq(submit("-H", "true"), 5);
}
