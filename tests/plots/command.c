/* evenq plot, from the command line. */
#include <criterion/criterion.h>

#include "plots/waits.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

/* On 4 processors. As recorded, job 1 holds 3 during 0..20 s, job 2 holds 2 during 25..35 s, and
 * job 3 holds 1 during 25..30 s. EASY starts job 2 at 20 s, and fits job 3 in at 10 s.
 */
#define LOG                                                                                        \
    "; MaxProcs: 4\n"                                                                              \
    "1 0 0 20 3 -1 -1 3 20 -1 1 7 1 -1 -1 -1 -1 -1\n"                                              \
    "2 5 20 10 2 -1 -1 2 10 -1 1 8 1 -1 -1 -1 -1 -1\n"                                             \
    "3 10 15 5 1 -1 -1 1 5 -1 1 8 1 -1 -1 -1 -1 -1\n"

static void write_log(void)
{
    scratch_file("log.swf", LOG);
}

TestSuite(command, .init = write_log);

static const char *plotted(const char *arguments, const char *file)
{
    struct outcome outcome = run_evenq("plot %s", arguments);

    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    return file_text(scratch_path(file));
}

static void expect_same_and_destroy(const char *svg, struct picture *expected)
{
    cr_assert_not_null(expected);
    cr_assert_eq(strlen(svg), expected->bytes.count);
    cr_expect(memcmp(svg, expected->bytes.items, expected->bytes.count) == 0);
    picture_destroy(expected);
}

static void expect_rows(const char *file, const char *const *rows)
{
    const char *text = file_text(scratch_path(file));

    for (; *rows; rows++)
        cr_expect(strstr(text, kept(xasprintf("\n%s\n", *rows))), "no %s in %s", *rows, file);
}

#define EXPECT_ROWS(file, ...) expect_rows(file, (const char *[]){__VA_ARGS__, NULL})

Test(command, utilization_is_that_worked_by_hand)
{
    const char *csv = plotted("utilization log.swf --policy easy -o u.svg --csv", "u.csv");

    EXPECT_ROWS("u.csv", "Recorded,CPUs,in use,19,20,3", "Recorded,CPUs,in use,20,21,0",
                "Recorded,CPUs,in use,25,26,3", "Recorded,CPUs,in use,34,35,2",
                "Recorded,CPUs,available,0,1,4", "Simulated: easy,CPUs,in use,10,11,4",
                "Simulated: easy,CPUs,in use,20,21,2", "Simulated: easy,CPUs,in use,30,31,0");
    cr_expect_null(strstr(csv, "GPUs"), "the site has none");
    cr_expect(strstr(file_text(scratch_path("u.svg")), "<svg"));
}

/* n1 has two GPUs of type a, and n2 one of type b. Ana holds n1 for two hours, and Ben n2 for one.
 * Ben's second job comes at 30 min, and if n2 drains until 90 min, it runs from then to 150 min.
 */
static void write_den(const char *outage)
{
    scratch_file("den.yaml", kept(xasprintf("format: 1\nname: den\nscheduler: slurm\nnodes:\n"
                                            "  n1: {cpus: 8, mem: 8G, gpus: {type: a, count: 2}}\n"
                                            "  n2: {cpus: 8, mem: 8G, gpus: {type: b, count: 1}}\n"
                                            "outages:\n  - %s\n",
                                            outage)));
    scratch_file("jobs.csv", "submit,user,run,request\n"
                             "0,ana,2h,sbatch --gpus=a:2 --mem=2G -t 180\n"
                             "0,ben,1h,sbatch --gpus=b:1 --mem=1G -t 180\n"
                             "30m,ben,1h,sbatch --gpus=b:1 --mem=1G -t 180\n");
}

#define DRAIN "{kind: drain, nodes: n2, from: 30m, for: 1h}"
#define DEN "jobs.csv --site den.yaml --policy fcfs "
#define FCFS "Simulated: fcfs,"

Test(command, every_series_is_that_worked_by_hand)
{
    write_den(DRAIN);
    plotted(DEN "--at 1h -o all/ --format csv", "all/gantt.csv");
    EXPECT_ROWS("all/utilization.csv", FCFS "GPUs,in use,1800,1810,3",
                FCFS "GPUs,available,1800,1810,3", FCFS "GPUs,in use,3600,3610,2",
                FCFS "GPUs,available,3600,3610,2", FCFS "GPUs,available,5400,5410,3",
                FCFS "Memory (GiB),in use,0,10,3");
    EXPECT_ROWS("all/gpu-types.csv", FCFS "a,in use,3600,3610,2", FCFS "a,available,3600,3610,2",
                FCFS "b,available,3590,3600,1", FCFS "b,available,3600,3610,0",
                FCFS "b,in use,5400,5410,1");
    EXPECT_ROWS("all/users.csv", FCFS "GPUs,ana,0,30,2", FCFS "GPUs,ben,0,30,1",
                FCFS "GPUs,ana,7200,7230,0");
    EXPECT_ROWS("all/queue.csv", FCFS "Jobs,ben,1770,1800,0", FCFS "Jobs,ben,1800,1830,1",
                FCFS "GPUs asked for,ben,5370,5400,1", FCFS "Jobs,ana,1800,1830,0");
    EXPECT_ROWS("all/waits-by-size.csv", FCFS "1 GPU,2,1,1800,180,900,1800,2700,3420,3600,,,,,,,,",
                FCFS "2 GPUs,1,1,0,0,0,0,0,0,0,,,,,,,,",
                FCFS "all jobs,3,2,1200,0,0,0,1800,3240,3600,0,2,2,2,3,3,3,3");
    EXPECT_ROWS("all/waits-by-hour.csv", FCFS "day 1,0,3,2,1200,0,0,0,1800,3240,3600",
                FCFS "day 1,1,0,0,,,,,,,");
    /* Of three GPUs held, each user who wants two is entitled to half; of two, to one. */
    EXPECT_ROWS("all/shares.csv", FCFS "ben,held,1800,1830,1", FCFS "ben,entitled to,1800,1830,1.5",
                FCFS "ben,held,3600,3630,0", FCFS "ben,entitled to,3600,3630,1",
                FCFS "ana,entitled to,1800,1830,2");
    EXPECT_ROWS("all/gantt.csv", FCFS "n1,0,0,7200,ana,ana,1,1,0,completed",
                FCFS "n1,1,0,7200,ana,ana,1,1,0,completed",
                FCFS "n2,0,5400,9000,ben,ben,3,1,0,completed", FCFS "n2,0,1800,5400,drained,,,,,");
    cr_expect_str_eq(file_text(scratch_path("all/nodes.csv")),
                     "run,time,node,gpus,cpus,mem_mib,user,job,attempt,besteffort,state\n" FCFS
                     "3600,n1,0 1,1,2048,ana,1,1,0,running\n" FCFS
                     "3600,n2,0,8,8192,,,,,drained\n");
    cr_expect_str_eq(file_text(scratch_path("all/idle.csv")),
                     "run,section,item,value,unit\n" FCFS "By cause,drains,0.5,GPU-hours\n");
}

Test(command, a_user_and_a_window_narrow_the_numbers)
{
    write_den(DRAIN);
    cr_expect_null(strstr(
        plotted(DEN "--user ana --from 1h --to 2h -o ana/ --format csv", "ana/users.csv"), "ben"));
    EXPECT_ROWS("ana/utilization.csv", FCFS "GPUs,in use,5400,5405,2");
    EXPECT_ROWS("ana/gpu-types.csv", FCFS "b,in use,5400,5405,0");
    EXPECT_ROWS("ana/gantt.csv", FCFS "n1,0,3600,7200,ana,ana,1,1,0,running");
    cr_expect_null(strstr(file_text(scratch_path("ana/idle.csv")), "drains"), "she never waited");
    cr_expect(
        strstr(plotted("idle " DEN "--user ben --to 75m -o ben.csv", "ben.csv"), ",drains,0.25,"));
}

Test(command, a_stored_run_gives_its_losses_and_places)
{
    write_den("{nodes: n1, from: 30m, for: 10m}");
    cr_assert_eq(run_evenq("simulate " DEN "-o run.db").status, 0);
    plotted("lost run.db -o lost.csv", "lost.csv");
    EXPECT_ROWS("lost.csv", "Recorded,By cause,node failures,1,GPU-hours",
                "Recorded,By user,ana,1,GPU-hours");
    plotted("gantt run.db -o gantt.csv", "gantt.csv");
    EXPECT_ROWS("gantt.csv", "Recorded,n1,1,0,1800,ana,ana,1,1,0,node_fail",
                "Recorded,n1,1,1800,2400,down,,,,,",
                "Recorded,n2,0,0,3600,ben,ben,2,1,0,completed");
}

Test(command, fair_tree_ranks_the_lighter_user_first)
{
    write_den(DRAIN);
    plotted("factor jobs.csv --site den.yaml --policy fairshare --set "
            "fairshare.algorithm=fair_tree -o f.csv",
            "f.csv");
    EXPECT_ROWS("f.csv", "Simulated: fairshare,ana,fair-share factor,1800,1800,0.5",
                "Simulated: fairshare,ben,fair-share factor,1800,1800,1");
}

Test(command, a_factor_and_karma_share_a_row_and_a_policy_with_neither_is_left_out)
{
    write_den(DRAIN);
    scratch_file("karma.yaml", "priority: {order: karma}\n");

    const char *numbers =
        plotted("factor " DEN "--policy fairshare --policy karma.yaml -o f.csv", "f.csv");

    cr_expect(strstr(numbers, "fairshare,ana,fair-share factor,"));
    cr_expect(strstr(numbers, "karma.yaml,ana,karma,"));
    cr_expect_null(strstr(numbers, "fcfs"));
}

Test(command, a_window_without_jobs_gives_every_picture)
{
    write_den(DRAIN);
    plotted("jobs.csv --site den.yaml --policy fairshare --from 10d -o none/ --format svg --csv",
            "none/lost.svg");
    cr_expect_str_eq(file_text(scratch_path("none/factor.csv")),
                     "run,panel,series,from,until,value\n");
}

Test(command, a_header_alone_gives_every_picture)
{
    scratch_file("empty.txt", "JobID|User|Submit|Start|End|State|AllocTRES\n");
    plotted("empty.txt -o inferred/ --format svg", "inferred/lost.svg");
    plotted("empty.txt --site unibo -o none/ --format csv", "none/queue.csv");
    cr_expect_str_eq(file_text(scratch_path("none/queue.csv")),
                     "run,panel,series,from,until,value\n");
}

Test(command, waits_are_those_worked_by_hand)
{
    struct waits_run runs[] = {
        {"Recorded", {(struct wait_sample[]){{0, 0}, {20, 1}, {15, 1}}, 3, 3}, 0},
        {"Simulated: fcfs", {(struct wait_sample[]){{0, 0}, {15, 1}, {10, 1}}, 3, 3}, 0},
        {"Simulated: easy", {(struct wait_sample[]){{0, 0}, {15, 1}, {0, 1}}, 3, 3}, 0},
    };
    struct waits_chart chart = {
        .caption = {"How long jobs waited", "3 jobs from log.swf",
                    "A wait runs from when a job could first start to its first start. "
                    "Jobs that never started are in no curve or bar."},
        .classes = (const char *[]){"7", "8"},
        .jobs_of_class = (double[]){1, 2},
        .class_count = 2,
        .rows_title = "By user",
        .runs = runs,
        .run_count = 3,
    };
    struct error err;

    expect_same_and_destroy(plotted("waits log.swf --policy fcfs --policy easy -o w.svg", "w.svg"),
                            waits_draw(&chart, PICTURE_SVG, &err));
}

Test(command, a_folder_gets_every_kind_that_suits_and_names_the_rest)
{
    struct outcome outcome = run_evenq("plot log.swf -o out/ --format pdf");

    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    cr_expect_str_eq(outcome.out,
                     "out/utilization.pdf\nout/users.pdf\nout/queue.pdf\nout/waits.pdf\n"
                     "out/waits-by-size.pdf\nout/waits-by-hour.pdf\nout/shares.pdf\n"
                     "out/nodes.pdf\nout/lost.pdf\n");
    cr_expect(strstr(outcome.err, "gantt is not drawn: the site has no GPUs"), "%s", outcome.err);
    cr_expect(strncmp(file_text(scratch_path("out/utilization.pdf")), "%PDF", 4) == 0);
    cr_expect(strncmp(file_text(scratch_path("out/waits.pdf")), "%PDF", 4) == 0);
}

Test(command, the_kind_may_be_a_flag)
{
    cr_expect(strcmp(plotted("log.swf --kind waits -o a.svg", "a.svg"),
                     plotted("waits log.swf -o b.SVG", "b.SVG")) == 0);
}

Test(command, a_setting_brings_a_simulation_rather_than_being_ignored)
{
    cr_expect(strcmp(plotted("waits log.swf --set backfill.depth=0 -o a.svg", "a.svg"),
                     plotted("waits log.swf --set backfill.depth=0 --policy site -o b.svg",
                             "b.svg")) == 0);
}

Test(command, mistakes_are_named_and_leave_an_earlier_file_alone)
{
    static const struct {
        const char *arguments;
        int status;
        const char *said;
    } cases[] = {
        {"waits log.swf", 2, "add -o"},
        {"utilisation log.swf -o old.png", 2, "did you mean utilization?"},
        {"log.swf -o old.png", 2, "name a kind first"},
        {"waits log.swf -o old.jpg", 2, "end it in .png"},
        {"waits log.swf -o old.png --format svg", 2, "disagree"},
        {"waits log.swf -o out/ --format gif", 2, "use png, svg or pdf"},
        {"waits log.swf --user 9 -o old.png", 2, "no job is of that user"},
        {"waits log.swf --at 5 -o old.png", 2, "--at is for the plot of nodes"},
        {"nodes log.swf --at 35 -o old.png", 1, "--at is outside"},
        {"gantt log.swf -o old.png", 1, "the site has no GPUs"},
        {"waits absent.swf -o old.png", 1, "absent.swf"},
        {"waits log.swf --policy easy --policy eazy -o old.png", 1, "eazy"},
        {"waits log.swf -o no/such/w.png", 1, "no/such/w.png"},
        {"log.swf -o no/such/", 1, "cannot create the folder"},
    };
    const char *old = scratch_file("old.png", "old");

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = run_evenq("plot %s", cases[i].arguments);

        cr_expect_eq(outcome.status, cases[i].status, "%s: %s", cases[i].arguments, outcome.err);
        cr_expect(strstr(outcome.err, cases[i].said), "%s: %s", cases[i].arguments, outcome.err);
    }
    cr_expect_str_eq(file_text(old), "old");
}

static long height_of_nodes(const char *request)
{
    scratch_file("one.yaml", "format: 1\nname: one\nnodes:\n  n1: {cpus: 8, mem: 8G}\n");
    scratch_file("one.csv", kept(xasprintf("submit,user,run,request\n0,ana,1h,%s\n", request)));

    const char *svg = plotted("nodes one.csv --site one.yaml --policy fcfs -o one.svg", "one.svg");

    return strtol(strstr(svg, "height=\"") + strlen("height=\""), NULL, 10);
}

Test(command, nodes_have_no_meter_of_memory_if_no_job_holds_any)
{
    cr_expect_lt(height_of_nodes("sbatch -c 2"), height_of_nodes("sbatch -c 2 --mem=1G"));
}
