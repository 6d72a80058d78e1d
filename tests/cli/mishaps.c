/* A full disk and an interrupt, for every command that writes files. */
#include <signal.h>

#include "base/memory.h"
#include "tests/cli/checks.h"
#include "tests/support/daemon.h"

static void write_earlier(const char *name)
{
    output_of(run_shell("rm -rf out && mkdir out && echo earlier >out/%s", name));
}

static void expect_only_earlier(const char *name, const char *command)
{
    cr_expect_str_eq(output_of(run_shell("find out -type f")), kept(xasprintf("out/%s\n", name)),
                     "%s left other files", command);
    cr_expect_str_eq(file_text(scratch_path(kept(xasprintf("out/%s", name)))), "earlier\n",
                     "%s changed %s", command, name);
}

/* Standard error goes through a pipe, which the limit spares. */
static void expect_survival(int room, const char *name, const char *command)
{
    write_earlier(name);

    const char *said =
        run_shell("{ prlimit --fsize=%d evenq %s; echo status $?; } 2>&1 | cat", room, command).out;

    cr_expect(strstr(said, "error: out/") && strstr(said, "status 1\n"), "%s: %s", command, said);
    expect_only_earlier(name, command);
}

Test(mishaps, a_full_disk_leaves_the_earlier_file_and_no_other)
{
    static const char *const writers[][2] = {
        {"x.db", "simulate jobs.swf -o"},
        {"x.csv", "simulate jobs.swf -o"},
        {"x.swf", "simulate jobs.swf -o"},
        {"x.csv", "simulate jobs.swf --jobs"},
        {"x.db", "history jobs.swf -o"},
        {"x.yaml", "site --site unibo -o"},
        {"x.csv", "generate --site unibo --count 5 -o"},
        {"x.yaml", "fit " RECORDING_ON_ITS_SITE " -o"},
        {"x.yaml", "tune jobs.swf --vary backfill.depth=0,1 --replicas 2 -o"},
        {"x.db", "sweep --merge '" EVENQ_SOURCE_DIR "/tests/data/stored/sweep-1.db' -o"},
        {"x.svg", "plot queue jobs.swf --policy fcfs -o"},
        {"x.csv", "plot queue jobs.swf --policy fcfs -o"},
        {"x.html", "report '" EVENQ_SOURCE_DIR "/tests/data/stored/sweep-1.db' -o"},
    };

    write_small_swf();
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        expect_survival(20, writers[i][0],
                        kept(xasprintf("%s out/%s", writers[i][1], writers[i][0])));
}

Test(mishaps, a_file_that_fits_is_not_replaced_when_its_companion_does_not)
{
    write_small_swf();
    expect_survival(4000, "x.csv", "simulate jobs.swf --jobs out/x.csv -o out/x.db");
    write_earlier("queue.svg");
    expect_refusal(run_shell("ln -s /dev/full out/queue.csv && "
                             "evenq plot queue jobs.swf --policy fcfs --format svg --csv -o out/"),
                   1, "queue.csv: cannot write: No space", "earlier ones are unchanged");
    expect_only_earlier("queue.svg", "plot");
}

/* Nobody reads the pipe, so the command waits there with its first file written. */
Test(mishaps, an_interrupt_leaves_the_earlier_file_and_no_other)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    static const char *const writers[][2] = {
        {"x.csv", "simulate jobs.swf --jobs out/x.csv -o out/pipe.csv"},
        {"x.csv", "history " RECORDING_ON_ITS_SITE " --jobs out/x.csv -o out/pipe.csv"},
        {"pipe.svg", "plot queue jobs.swf --policy fcfs --csv -o out/pipe.svg"},
    };

    write_small_swf();
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        write_earlier(writers[i][0]);
        output_of(run_shell("mkfifo out/pipe.csv"));

        struct server *writer = server_start(kept(xasprintf("writer%zu", i)),
                                             "env --default-signal evenq %s", writers[i][1]);

        await_shell("test -s out/.evenq-*");
        cr_expect_eq(server_stop(writer, signals[i]), 128 + signals[i]);
        expect_only_earlier(writers[i][0], writers[i][1]);
    }
}

Test(mishaps, a_hangup_under_nohup_is_no_interrupt)
{
    write_small_swf();
    output_of(run_shell("mkfifo pipe.csv"));

    struct server *writer =
        server_start("writer", "nohup evenq simulate jobs.swf --jobs x.csv -o pipe.csv");

    await_shell("test -s .evenq-*");
    kill(writer->pid, SIGHUP);
    output_of(run_shell("timeout 60 cat pipe.csv"));
    cr_expect_eq(server_stop(writer, 0), 0);
    EXPECT_HAS(file_text(scratch_path("x.csv")), "completed");
}

Test(mishaps, a_full_standard_output_does_not_cost_the_files)
{
    write_small_swf();
    expect_refusal(run_evenq("simulate jobs.swf -o x.db --jobs - >/dev/full"), 1, "standard output",
                   "No space");
    expect_refusal(run_evenq("simulate jobs.swf -o - --format csv --jobs x.csv >/dev/full"), 1,
                   "standard output", "No space");
    output_of(run_shell("test -s x.db -a -s x.csv"));
}

Test(mishaps, no_input_is_overwritten_under_whatever_name)
{
    static const char *const commands[] = {
        "plot queue jobs.csv --site unibo --csv -o jobs.svg",
        "history state -o state/journal.db",
        "sweep jobs.csv --site unibo --policy p.yaml --policy fcfs -o p.yaml",
        "sweep --site unibo --to 1d --vary overlay=none,jobs.csv -o jobs.csv",
    };

    scratch_file("jobs.csv", "submit,user,run,request\n0,ana,60,sbatch -t 5\n");
    scratch_file("p.yaml", "format: 1\n");
    output_of(run_shell("mkdir state && cp '%s' state/journal.db && cksum *.* state/* >before",
                        data_path("stored/journal-1.db")));
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        EXPECT_HAS(run_evenq("%s", commands[i]).err, "would overwrite");
    output_of(run_shell("cksum *.* state/* | cmp - before"));
    output_of(run_evenq("site --site unibo -o mine.yaml"));
    output_of(run_evenq("site --site mine.yaml --set backfill.depth=77 -o mine.yaml"));
    EXPECT_HAS(file_text(scratch_path("mine.yaml")), "depth: 77");
}
