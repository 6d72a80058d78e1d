#include <signal.h>
#include <sqlite3.h>

#include "base/memory.h"
#include "tests/cli/checks.h"
#include "tests/support/daemon.h"

#define GRID                                                                                       \
    "sweep jobs.csv --site unibo --policy fairshare --replicas 2 "                                 \
    "--vary backfill.depth=0,1,10 --vary demand=1,1.5"

static void write_jobs(void)
{
    output_of(run_evenq("generate --site unibo --count 60 --load 2 -o jobs.csv"));
}

static int add_row(void *text, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        sqlite3_str_appendf(text, "%s%c", values[i], i + 1 < count ? '|' : '\n');
    return 0;
}

static const char *rows_of(const char *name, const char *sql)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3 *db;

    cr_assert_eq(sqlite3_open_v2(scratch_path(name), &db, SQLITE_OPEN_READWRITE, NULL), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(db, sql, add_row, text, NULL), SQLITE_OK, "%s", sqlite3_errmsg(db));

    const char *rows = kept(xstrdup(sqlite3_str_length(text) ? sqlite3_str_value(text) : ""));

    sqlite3_free(sqlite3_str_finish(text));
    sqlite3_close(db);
    return rows;
}

static const char *contents(const char *name)
{
    return rows_of(name, "SELECT * FROM runs; SELECT * FROM points; SELECT * FROM settings;"
                         "SELECT * FROM meta WHERE key != 'command'");
}

Test(sweep, a_run_is_the_simulation_of_its_point_and_seed)
{
    write_jobs();
    output_of(run_evenq(GRID " -o all.db"));
    cr_expect_str_eq(rows_of("all.db", "SELECT count(*), count(DISTINCT id) FROM runs"), "12|12\n");

    double stored =
        strtod(rows_of("all.db", "SELECT wait_mean_s FROM runs JOIN points USING (point)"
                                 " WHERE name = 'backfill.depth=1, demand=1' AND seed = 2"),
               NULL);
    const json_t *run = json_of(run_evenq("simulate jobs.csv --site unibo --policy fairshare --set "
                                          "backfill.depth=1 --seed 2 --json"));

    cr_expect_gt(stored, 0);
    cr_expect_float_eq(stored, number_at(run, "wait_mean_s"), 1e-6);
}

Test(sweep, shards_merge_in_any_order_to_the_local_result)
{
    write_jobs();

    const char *table = output_of(run_evenq(GRID " --threads 1 -o all.db"));

    for (int shard = 1; shard <= 5; shard++)
        output_of(run_evenq(GRID " --threads 3 --shard %d/5 -o part.%d", shard, shard));
    expect_refusal(run_evenq("sweep --merge part.1 part.4 part.3 -o merged.db"), 1, "missing: 2, 5",
                   "--shard I/5");
    cr_expect_str_eq(output_of(run_evenq("sweep --merge part.5 part.[1-4] part.2 -o merged.db")),
                     table);
    cr_expect_str_eq(contents("merged.db"), contents("all.db"));
    output_of(run_evenq("sweep --merge part.[1-5] -o again.db"));
    cr_expect_eq(run_shell("cmp merged.db again.db").status, 0);
    cr_expect_str_eq(run_shell("ls merged* all*").out, "all.db\nmerged.db\n");

    output_of(run_evenq(GRID " --set priority.age_weight=5 --shard 2/5 -o other.2"));
    expect_refusal(run_evenq("sweep --merge part.1 other.2"), 1, "not parts of one sweep", "same");
    rows_of("part.3", "DELETE FROM runs WHERE run = 7");
    expect_refusal(run_evenq("sweep --merge part.[1-5]"), 1, "has 1 of its 2 runs", "again");
    rows_of("part.1", "PRAGMA user_version = 9");
    expect_refusal(run_evenq("sweep --merge part.1"), 1, "newer evenq", "later");
}

Test(sweep, an_unfinished_file_is_resumed_and_another_sweeps_is_left_alone)
{
    write_jobs();
    output_of(run_evenq(GRID " -o all.db"));
    run_shell("cp all.db cut.db.partial");
    rows_of("cut.db.partial", "DELETE FROM runs WHERE run >= 5; DELETE FROM points WHERE point > 2;"
                              "DELETE FROM settings WHERE point > 2");
    expect_refusal(run_evenq(GRID " --seed 3 -o cut.db"), 1, "another sweep", "remove");
    EXPECT_HAS(run_evenq(GRID " -o cut.db").err, "earlier start: 5");
    cr_expect_str_eq(contents("cut.db"), contents("all.db"));
    EXPECT_HAS(run_evenq(GRID " -o cut.db").err, "earlier start: 12");
}

Test(sweep, replacing_another_sweep_is_announced_and_waits_for_the_last_run)
{
    write_jobs();
    output_of(run_evenq(GRID " -o all.db && cp all.db before.db"));

    struct server *endless =
        server_start("sweep", "evenq sweep jobs.csv --site unibo --threads 2 -o all.db "
                              "--vary fairshare.half_life=1h..9d --samples 1000000");

    await_shell("grep -q 'all.db holds another sweep' '%s'", endless->log);
    cr_expect_eq(server_stop(endless, SIGTERM), 128 + SIGTERM);
    output_of(run_shell("cmp all.db before.db && rm all.db.partial"));
    EXPECT_HAS(run_evenq(GRID " --seed 3 -o all.db").err, "holds another sweep");
    cr_expect_str_eq(rows_of("all.db", "SELECT min(seed), count(*) FROM runs"), "3|12\n");
    EXPECT_HAS(run_evenq("sweep --merge before.db -o all.db").err, "held another sweep");
    cr_expect_str_eq(contents("all.db"), contents("before.db"));
}

Test(sweep, a_full_disk_costs_no_more_than_running_it_again)
{
    write_jobs();
    output_of(run_evenq(GRID " -o all.db"));
    expect_refusal(run_shell("prlimit --fsize=10000 evenq " GRID " -o cut.db"), 1, "cut.db.partial",
                   "run the same command again");
    cr_expect_neq(run_shell("test -e cut.db").status, 0);
    output_of(run_evenq(GRID " -o cut.db"));
    cr_expect_str_eq(contents("cut.db"), contents("all.db"));
    cr_expect_str_eq(run_shell("ls cut*").out, "cut.db\n");
}

Test(sweep, a_kill_leaves_whole_runs_in_order_and_no_result_file)
{
    write_jobs();

    const char *command = "evenq sweep jobs.csv --site unibo --policy fairshare --threads 2 "
                          "--vary fairshare.half_life=1h..9d --samples 1000000 -o big.db";
    struct server *sweep = server_start("sweep", "%s", command);

    /* The file grows only by commits, until it outgrows SQLite's cache. */
    await_shell("test $(stat -c %%s big.db.partial) -gt 32768");
    expect_refusal(run_shell("%s", command), 1, "another sweep is writing", "big.db.partial");
    server_stop(sweep, SIGKILL);
    cr_expect_neq(run_shell("test -e big.db").status, 0);
    cr_expect_str_eq(rows_of("big.db.partial",
                             "SELECT count(*) > 0, count(*) = max(run) + 1 FROM runs;"
                             "PRAGMA integrity_check"),
                     "1|1\nok\n");
}

Test(sweep, the_script_for_gnu_parallel_gives_the_local_result)
{
    write_jobs();
    output_of(run_evenq(GRID " -o all.db"));
    output_of(run_evenq(GRID " -o \"it's here.db\" --script parallel --shards 3 >'the script'"));
    output_of(run_shell("PARALLEL_HOME=$PWD sh 'the script' --will-cite -j2"));
    cr_expect_str_eq(contents("it's here.db"), contents("all.db"));
}

Test(sweep, the_script_for_slurm_gives_the_local_result_under_evenqd)
{
    write_jobs();
    output_of(run_evenq(GRID " -o all.db"));
    output_of(run_evenq(GRID " -o array.db --script slurm --shards 3 >script"));
    daemon_start("nodes:\n  n1: {cpus: 2, mem: 32G}\n", "");
    output_of(run_shell("sh script"));
    await_shell("test -e array.db");
    cr_expect_str_eq(contents("array.db"), contents("all.db"));
}

Test(sweep, slips_are_refused_before_any_run)
{
    write_jobs();
    expect_refusal(run_evenq(GRID " --shard 0/4 -o x"), 2, "0/4", "from 1/N");
    expect_refusal(run_evenq(GRID " --shard 1/4"), 2, "need -o", "");
    expect_refusal(run_evenq(GRID " --script pbs -o x"), 2, "slurm or parallel", "");
    expect_refusal(run_evenq(GRID " --vary priority.max_age=0..1d:5 -o x"), 1, "priority.max_age=0",
                   "");
    expect_refusal(run_evenq(GRID " -o jobs.csv"), 2, "overwrite", "another");
    expect_refusal(run_evenq("sweep --merge jobs.csv -o x"), 1, "jobs.csv", "");
    cr_expect_neq(run_shell("ls x x.*").status, 0);
}

Test(sweep, fractions_of_a_whole_setting_are_refused_before_any_run)
{
    expect_refusal(
        run_evenq("sweep --site unibo --to 1d --vary backfill.depth=1.0..3.0 --samples 9 "
                  "-o bad.db"),
        1, "not a whole number", "--vary");
    cr_expect_neq(run_shell("test -e bad.db.partial").status, 0);
}
