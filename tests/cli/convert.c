/* history -o, and reading what it wrote. */
#include <sqlite3.h>

#include "base/array.h"
#include "tests/cli/checks.h"

#define DATA EVENQ_SOURCE_DIR "/tests/data/"

#define EVERY_KIND_OF_REQUEST                                                                      \
    "submit,user,run,request,cancel,release,checkpoint,state\n"                                    \
    "0,ana,3600,sbatch --gpus=titan_xp:1 -t 2:00:00 --nice=-5,,,10m,failed\n"                      \
    "5,ben,600,sbatch -G 1 --array=0-3%2 -d afternotok:1,,,,\n"                                    \
    "6,ben,60,sbatch -c 4 --mem-per-cpu=1G -d afterok:2 -x faretra,,,,\n"                          \
    "7,eva,900,sbatch --hold --exclusive -w moro232,,+1h,,\n"                                      \
    "8,eva,900,sbatch -N 2 --ntasks-per-node=2 --begin=now+60,+5m,,,\n"                            \
    "9,max,500,\"oarsub -l host=1/gpuid=2,walltime=4:0:0 -t besteffort\",,,,\n"

static const char *jobs_of(const char *command, const char *trace, const char *site)
{
    return output_of(run_evenq("%s '%s' %s --jobs -", command, trace, site));
}

Test(convert, a_replay_of_the_csv_or_the_sqlite_file_is_that_of_the_source)
{
    const char *const sources[][2] = {
        {RECORDING "/sacct.txt", "--site '" RECORDING "/site'"},
        {DATA "sacct-mixed.txt", ""},
        {DATA "oarstat-mixed.json.gz", ""},
        {scratch_file("scenario.csv", EVERY_KIND_OF_REQUEST), "--site unibo"},
    };
    const char *const copies[] = {"copy.csv", "copy.db"};

    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *site = sources[i][1];
        const char *replay = jobs_of("simulate", sources[i][0], site);

        for (size_t copy = 0; copy < COUNT_OF(copies); copy++) {
            output_of(run_evenq("history '%s' %s -o %s", sources[i][0], site, copies[copy]));
            cr_expect(strcmp(jobs_of("simulate", copies[copy], site), replay) == 0, "%s as %s",
                      sources[i][0], copies[copy]);
        }
        output_of(run_evenq("history copy.db %s -o again.csv && cmp again.csv copy.csv", site));
    }
}

Test(convert, a_stored_run_brings_its_site_and_policy_also_through_gzip)
{
    const char *run = output_of(
        run_evenq("simulate " RECORDING_ON_ITS_SITE " --policy fairshare -o run.db --jobs -"));

    cr_expect(strcmp(output_of(run_evenq("--version >/dev/null && gzip <run.db | '" EVENQ_PROGRAM
                                         "' history - --jobs -")),
                     run) == 0);
    cr_expect(strcmp(jobs_of("simulate", "run.db", ""), run) == 0);
}

Test(convert, the_jobs_csv_is_a_trace_of_the_same_attempts)
{
    output_of(run_evenq("history '" DATA "sacct-mixed.txt' --jobs rows.csv"));
    cr_expect(strcmp(jobs_of("history", "rows.csv", ""), file_text(scratch_path("rows.csv"))) == 0);
}

Test(convert, swf_has_the_fields_worked_by_hand_and_says_what_it_loses)
{
    scratch_file("jobs.csv", "job,user,submit,start,end,limit,cpus,gpus,mem,state\n"
                             "4,ana,1700000000,1700000010,1700000110,600,2,1,2048,failed\n"
                             "9,ben,1700000005,,1700000050,60,1,0,1,cancelled\n");

    struct outcome outcome = run_evenq("history jobs.csv -o - --format swf");

    EXPECT_HAS(output_of(outcome), "; UnixStartTime: 1700000000\n");
    EXPECT_HAS(outcome.out, "\n4 0 10 100 2 -1 -1 2 600 1048576 0 1 -1 -1 -1 -1 -1 -1\n"
                            "9 5 -1 -1 -1 -1 -1 1 60 1024 5 2 -1 -1 -1 -1 -1 -1\n");
    EXPECT_HAS(outcome.err, "GPUs are left out");
}

Test(convert, a_file_that_was_edited_wrongly_is_refused)
{
    static const char *const edits[][3] = {
        {"UPDATE attempts SET end = start - 1 WHERE start > 0", "ends before it starts", "undo"},
        {"UPDATE attempts SET state = 'complete'", "state: \"complete\"", "did you mean completed"},
        {"UPDATE jobs SET dependencies = 'afterok:3'", "not submitted before it", "undo"},
        {"UPDATE jobs SET dependencies = 'after:1-4000000000'", "50000000 dependencies", "ranges"},
        {"DELETE FROM requests", "request_id", "undo"},
        {"DROP TABLE attempts", "cannot be read", "write it again"},
        {"PRAGMA user_version = 99", "a newer evenq", "upgrade"},
        {"PRAGMA application_id = 0", "not one that evenq's -o wrote", "--columns"},
    };

    write_small_swf();
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        sqlite3 *db = NULL;

        output_of(run_evenq("simulate jobs.swf -o run.db"));
        cr_assert_eq(sqlite3_open(scratch_path("run.db"), &db), SQLITE_OK);
        cr_assert_eq(sqlite3_exec(db, edits[i][0], NULL, NULL, NULL), SQLITE_OK, "%s", edits[i][0]);
        sqlite3_close(db);
        expect_refusal(run_evenq("history run.db"), 1, edits[i][1], edits[i][2]);
    }
}

Test(convert, a_format_that_cannot_be_written_is_wrong_usage)
{
    write_small_swf();
    expect_refusal(run_evenq("simulate jobs.swf -o a --format xlsx"), 2, "xlsx", "sqlite, csv");
    expect_refusal(run_evenq("simulate jobs.swf --format csv"), 2, "no -o", "add -o");
    expect_refusal(run_evenq("simulate jobs.swf -o a.csv.gz"), 2, "does not compress", "| gzip");
}

Test(convert, a_sweep_s_file_is_refused_as_what_it_is)
{
    expect_refusal(run_evenq("history '%s'", data_path("stored/sweep-1.db")), 1,
                   "is a sweep's file", "evenq report");
}
