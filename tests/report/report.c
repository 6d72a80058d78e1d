/* What evenq report says, from each kind of input. */
#include "base/memory.h"
#include "tests/report/inputs.h"

TestSuite(report, .init = write_inputs);

/* The page without its pictures, which would swamp a failure's message. */
static const char *report_of(const char *arguments)
{
    output_of(run_evenq("report %s -o report.html", arguments));
    return output_of(run_shell("sed '/^<svg/,/^<\\/svg>/d' report.html"));
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;

    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

static void expect_in_order(const char *text, const char *const *parts)
{
    for (const char *at = text; *parts; parts++) {
        at = strstr(at, *parts);
        cr_assert_not_null(at, "\"%s\" is missing or out of place in:\n%s", *parts, text);
    }
}

Test(report, one_trace_and_one_policy_give_a_finding_and_six_plots)
{
    const char *page = report_of("log.swf " EXACTLY);

    EXPECT_HAS(page, "<p class=\"lead\">In the recorded history, 2 users submitted 3 jobs. They "
                     "used 61% of 4 CPUs over 35s. A job waited 12s on average;");
    EXPECT_HAS(page, "The user who waited longest was 8");
    EXPECT_HAS(page, "<pre>evenq report log.swf --seed 0 --replicas 1 -o report.html\n</pre>");
    EXPECT_LACKS(page, "id=\"winners\"");
    EXPECT_HAS(page, "waits-by-hour&quot; is left out: all jobs came within a day.");
    cr_expect_geq(count_of(page, "<figure>"), 6);
}

Test(report, a_comparison_tells_its_story_in_order_and_ends_in_slurms_lines)
{
    const char *const parts[] = {"<p class=\"lead\">Against the site's policy, fairshare shortens",
                                 "As Slurm would run it",
                                 "id=\"model\"",
                                 "Its match is rated good",
                                 "id=\"comparison\"",
                                 "id=\"winners\"",
                                 "Waits are clearly shorter for ",
                                 "id=\"plots\"",
                                 "id=\"user-table\"",
                                 "<h3>In slurm.conf</h3>\n<pre>PriorityType=priority/multifactor",
                                 "940 read, 470 used, 470 skipped (job steps)",
                                 "--policy fairshare --replicas 4 -o report.html",
                                 NULL};

    expect_in_order(report_of(RECORDING_ON_ITS_SITE " --policy fairshare --replicas 4"), parts);
}

static const char *model_section_of(const char *inputs, const char *variants)
{
    output_of(run_evenq("report %s %s --replicas 3 -o report.html", inputs, variants));
    return output_of(run_shell("sed -n '/id=\"model\"/,/<figure>/p' report.html"));
}

/* Only in the first do the baseline's runs serve for the validation too. */
Test(report, the_validation_is_the_same_whatever_is_compared)
{
    const char *const variants[] = {"--policy fairshare", "--policy easy --policy site",
                                    "--vary demand=0.7,1", "--vary limits.user_gpus=8,unlimited"};
    const char *alone = model_section_of(RECORDING_ON_ITS_SITE, "");

    EXPECT_HAS(alone, "Range of the replicas");
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        cr_expect_str_eq(model_section_of(RECORDING_ON_ITS_SITE, variants[i]), alone, "%s",
                         variants[i]);
}

/* A comparison plays on, into an outage that the history never saw. */
Test(report, the_validation_stops_where_the_export_did_whatever_is_compared)
{
    const char *inputs = "caught.txt --site site.yaml";

    scratch_file("site.yaml",
                 "nodes:\n  n1: {cpus: 8, gpus: a100:4}\n  n2: {cpus: 1, gpus: a100:1}\n"
                 "outages: [{nodes: n2, from: 2023-11-14T22:18, for: 1m}]\n");
    scratch_file("caught.txt",
                 "JobID|User|Submit|Start|End|Timelimit|State|ReqTRES\n"
                 "1|ana|1700000000|1700000000|1700000100|10:00|COMPLETED|cpu=1,gres/gpu=4\n"
                 "2|ana|1700000010|1700000100|Unknown|10:00|RUNNING|cpu=1,gres/gpu=4\n"
                 "3|ben|1700000200|Unknown|Unknown|10:00|PENDING|cpu=1,gres/gpu=4\n");

    const char *alone = model_section_of(inputs, "");

    EXPECT_HAS(alone, "Range of the replicas");
    cr_expect_str_eq(model_section_of(inputs, "--policy fairshare"), alone);
}

Test(report, a_variant_that_drops_jobs_is_not_featured_and_no_gain_is_no_advice)
{
    const char *page =
        report_of("jobs.csv --site site.yaml --policy fcfs --vary limits.user_gpus=4,1,2");

    EXPECT_HAS(page, "none of 2 alternatives clearly shortens the mean wait");
    EXPECT_HAS(page, "The nearest: limits.user_gpus=2 lengthens the mean wait");
    EXPECT_HAS(page, "Waits are clearly shorter for ben (from 1m");
    EXPECT_HAS(page, "Waits are clearly longer for ana (from 0s to ");
    EXPECT_HAS(page, "The trace does not tell when its jobs ran");
    EXPECT_HAS(page, "no clear reason for this change");
    EXPECT_HAS(page, "<pre>--policy fcfs --set limits.user_gpus=2\n</pre>");
}

Test(report, a_user_whose_jobs_no_longer_start_is_named)
{
    EXPECT_HAS(report_of("jobs.csv --site site.yaml --vary limits.user_gpus=4,1 " EXACTLY),
               "more jobs never start for ben (+1).");
}

/* Under a cap of 1, cy's first job starts at once instead of after 100 s, and the second never. */
Test(report, whoever_loses_jobs_is_a_loser_everywhere)
{
    const char *flags = "more.csv --site site.yaml --policy fcfs --vary limits.user_gpus=4,1";

    output_of(run_shell("{ head -5 jobs.csv; echo '0,cy,100,sbatch --gpus=1 -t 2';"
                        " echo '0,cy,100,sbatch --gpus=2 -t 2'; } >more.csv"));

    const char *page = report_of(flags);

    EXPECT_HAS(page, "Who loses: cy, ana.");
    EXPECT_HAS(page, "Nobody clearly gains.");
    EXPECT_HAS(page, ">loses jobs<");

    const char *numbers = output_of(run_evenq("plot winners %s --format csv -o -", flags));

    EXPECT_HAS(numbers, "=1,cy,-");
    cr_expect_eq(count_of(numbers, ",worse\n"), 2, "%s", numbers);
}

/* An overlay's job starts at 100 s, when ana's four end. */
Test(report, users_of_an_overlay_alone_have_their_own_rows)
{
    const char *flags =
        "jobs.csv --site site.yaml --policy fcfs --vary overlay=none,a.csv,b.csv " EXACTLY;

    scratch_file("a.csv", "submit,user,run,request\n10,cy,5,sbatch --gpus=1 -t 2\n");
    scratch_file("b.csv", "submit,user,run,request\n30,di,5,sbatch --gpus=1 -t 2\n");

    json_t *variants = json_object_get(json_of(run_evenq("compare %s --json", flags)), "variants");

    for (size_t variant = 1; variant <= 2; variant++) {
        json_t *users = json_object_get(json_array_get(variants, variant), "users");
        json_t *newcomer = json_array_get(users, 2);

        cr_assert_eq(json_array_size(users), 3);
        cr_expect_str_eq(json_string_value(json_object_get(newcomer, "name")),
                         variant == 1 ? "cy" : "di");
        cr_expect_eq(number_at(json_object_get(newcomer, "wait_mean_s"), "mean"),
                     variant == 1 ? 90 : 70);
    }
    EXPECT_HAS(output_of(run_evenq("compare %s", flags)), "\ndi ");
    EXPECT_HAS(report_of(flags), ">di</th>"); /* The featured variant has the shorter waits. */
}

Test(report, a_trace_without_jobs_gives_a_page_that_says_so)
{
    scratch_file("empty.txt", "JobID|User|Submit|Start|End|State|AllocTRES\n");

    const char *page = report_of("empty.txt --site site.yaml --policy fairshare");

    EXPECT_HAS(page, "<p class=\"lead\">The trace holds no jobs");
    EXPECT_LACKS(page, "id=\"changes\"");
    EXPECT_LACKS(page, "<figure>");
    output_of(run_evenq("plot validation empty.txt -o a.svg"));
    output_of(run_evenq("plot winners empty.txt --policy fairshare -o b.svg"));
}

Test(report, more_gpus_are_no_setting)
{
    const char *page = report_of("jobs.csv --site site.yaml --vary add.a100=0,4 " EXACTLY);

    EXPECT_HAS(page, "None: add.a100=4 keeps its site's own policy.");
    EXPECT_HAS(page, "add.a100=4 has other nodes or other jobs");
}

Test(report, anonymize_leaves_no_name_and_threads_change_no_byte)
{
    const char *page = report_of("jobs.csv --site site.yaml --vary limits.user_gpus=4,2 "
                                 "--replicas 3 --anonymize --threads 1");

    EXPECT_HAS(page, "shorter for user2");
    cr_expect_eq(run_shell("grep -qwE 'ana|ben' report.html").status, 1);
    /* Pictures hold outlines, so only the same bytes under other names show that they hold none. */
    output_of(run_shell("sed -i 's/ana/zoe/; s/ben/abe/' jobs.csv && evenq report jobs.csv --site "
                        "site.yaml --vary limits.user_gpus=4,2 --replicas 3 --anonymize --threads "
                        "3 -o - | cmp - report.html"));
}

Test(report, a_stored_run_is_not_taken_for_a_history)
{
    output_of(run_evenq("simulate jobs.csv --site site.yaml --policy fcfs -o run.db"));

    const char *page = report_of("run.db");

    EXPECT_HAS(page, "In the stored run, 2 users submitted 5 jobs. They used 75% of 4 GPUs");
    EXPECT_HAS(page, "These jobs come from a stored simulation");
}

Test(report, a_daemons_journal_is_a_history_with_its_own_site)
{
    output_of(
        run_shell("mkdir state && cp '%s' state/journal.db", data_path("stored/journal-1.db")));

    const char *page = report_of("state --replicas 2");

    EXPECT_HAS(page, "<p class=\"lead\">In the recorded history, ");
    EXPECT_HAS(page, "Range of the replicas");
    EXPECT_LACKS(page, "only inferred");
}

Test(report, a_sweep_names_its_best_point_and_how_to_check_it)
{
    make_sweep("--vary limits.user_gpus=2,1,4");

    const char *page = report_of("sweep.db");

    EXPECT_HAS(page,
               "Of 3 points, limits.user_gpus=4 has the shortest mean wait: 20s, against 40s");
    EXPECT_HAS(page, "That leaves out 1 point");
    EXPECT_HAS(page, "--vary limits.user_gpus=2,4 --policy fcfs -o check.html");
    EXPECT_HAS(page, "<pre>evenq sweep jobs.csv ");
    cr_expect_geq(count_of(page, "<figure>"), 6);
    expect_refusal(run_evenq("report sweep.db --policy easy -o a.html"), 2, "--policy", "again");
}

Test(report, it_needs_a_place_that_is_no_input)
{
    expect_refusal(run_evenq("report log.swf"), 2, "where to write", "-o report.html");
    expect_refusal(run_evenq("report log.swf -o log.swf"), 2, "overwrite", "another file");
}
