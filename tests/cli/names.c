/* --anonymize, --owner, and names that must stay text. */
#include "base/array.h"
#include "tests/cli/checks.h"

#define PORTAL_JOBS                                                                                \
    "job,user,account,name,submit,start,end,gpus\n"                                                \
    "1,portal,vision,zoe_P1,0,0,10,1\n"                                                            \
    "2_0,portal,speech,max_P2,1,1,10,1\n"                                                          \
    "3,portal,speech,cleanup,2,2,10,1\n"                                                           \
    "4,ana,vision,zoe_P1,3,3,10,1\n"

static const char *users_with(const char *flags)
{
    return output_of(run_evenq("history jobs.csv %s --jobs rows.csv >/dev/null &&"
                               " sed 1d rows.csv | cut -d, -f3 | xargs",
                               flags));
}

Test(names, owners_come_from_the_account_the_name_or_a_table)
{
    scratch_file("jobs.csv", PORTAL_JOBS);
    scratch_file("by-name.csv", "Owner;Name\r\neva;*_P1\r\nben;cleanup\r\n");
    scratch_file("by-job.csv", "job,owner\n2,eva\n4,ben\n");
    cr_expect_str_eq(users_with("--owner portal=account"), "vision speech speech ana\n");
    cr_expect_str_eq(users_with("--owner 'portal=name:^([a-z]+)_'"), "zoe max portal ana\n");
    cr_expect_str_eq(users_with("--owner portal=by-name.csv"), "eva portal ben ana\n");
    cr_expect_str_eq(users_with("--owner portal=by-job.csv"), "portal eva portal ana\n");
    cr_expect_str_eq(users_with("--owner portal=account --anonymize"), "user1 user2 user2 user3\n");
    EXPECT_HAS(run_evenq("history jobs.csv --owner portal=by-job.csv").err,
               "no owner for 2 of 3 jobs (first: 1)");
}

Test(names, a_rule_that_cannot_find_owners_is_refused)
{
    static const char *const cases[][3] = {
        {"protal=account", "no user \"protal\"", "did you mean portal"},
        {"portal", "does not say where", "USER=account"},
        {"portal=name:_P", "no group", "parentheses"},
        {"portal=name:(a{999}){999}", "too large", "in place of a large count"},
        {"portal=name:(|)(\\1\\1)*", "can match nothing", "at least one character"},
        {"portal=name:(a*).(.*)+\\1", "a repeated group", "do without one"},
        {"portal=name:^(x)", "none of the 3 jobs", "column name"},
        {"portal=jobs.csv", "no header of a table of owners", "job,owner"},
        {"portal=twice.csv", "twice.csv:3: an earlier row", "keep one"},
    };

    scratch_file("jobs.csv", PORTAL_JOBS);
    scratch_file("twice.csv", "job,owner\n1,eva\n1,ben\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(run_evenq("history jobs.csv --owner '%s'", cases[i][0]), 1, cases[i][1],
                       cases[i][2]);
}

/* Every name has "zq" in it. The limit makes job 2 wait, and the site's last user has no job. */
static void write_named_inputs(void)
{
    scratch_file("jobs.csv", "user,account,name,submit,start,end,gpus\n"
                             "zqana,zqlab,zqtrain,0,0,100,1\n"
                             "zqana,zqlab,zqtest,1,100,200,1\n"
                             "zqben,zqother,zqtrain,2,2,50,1\n");
    scratch_file("site.yaml", "nodes:\n  n1: {cpus: 8, gpus: 4}\n"
                              "accounts:\n  zqlab: {users: [zqana, zqidle]}\n"
                              "limits:\n  user_gpus@zqana: {max: 1, user: zqana}\n");
}

Test(names, anonymizing_leaves_no_name_in_any_output)
{
    static const char *const commands[] = {
        "history",
        "history --json",
        "history --jobs -",
        "history -o - --format csv",
        "history -o - --format swf",
        "simulate --set limits.user_gpus@zqana.max=2 -o run.db && tr -d '\\0' <run.db",
        "validate --set limits.user_gpus@zqana=2",
        "fit",
    };

    write_named_inputs();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        int verb = (int)strcspn(commands[i], " ");
        struct outcome outcome = run_evenq("%.*s jobs.csv --site site.yaml --anonymize %s", verb,
                                           commands[i], commands[i] + verb);

        cr_expect_null(strstr(output_of(outcome), "zq"), "%s", commands[i]);
        EXPECT_LACKS(outcome.err, "zq");
    }
    EXPECT_HAS(output_of(run_evenq("history jobs.csv --anonymize -o - --format csv")),
               "\n3,3,user2,account2,,job1,");
}

Test(names, anonymized_pictures_do_not_depend_on_the_names)
{
    write_named_inputs();
    output_of(run_evenq("plot waits jobs.csv -o named.svg"));
    output_of(
        run_evenq("plot waits jobs.csv --anonymize -o first.svg && sed -i s/zq/xy/g jobs.csv"));
    output_of(run_evenq("plot waits jobs.csv --anonymize -o second.svg &&"
                        " cmp first.svg second.svg && ! cmp first.svg named.svg"));
}

Test(names, a_personal_limit_follows_its_anonymized_user)
{
    write_named_inputs();

    const char *jobs =
        output_of(run_evenq("simulate jobs.csv --site site.yaml --anonymize --jobs -"));

    EXPECT_HAS(jobs, "\n2,1,user1,1,100,200,");
    EXPECT_HAS(jobs, "\n3,1,user2,2,2,50,");
}

Test(names, no_name_becomes_a_formula_an_escape_sql_or_markup)
{
    static const char *const outputs[] = {"", "--json", "--jobs -", "-o - --format csv",
                                          "-o - --format swf"};

    scratch_file("jobs.csv", "job,user,partition,name,submit,start,end,gpus\n"
                             "=1+1,@SUM(A1),+x\033]0;title\007,-2+3,0,0,10,1\n"
                             "2,'); DROP TABLE jobs; --,p,caf\xe9,1,1,10,1\n"
                             "3,</svg><script>x,p,\xc2\x9b,2,2,10,1\n");
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        struct outcome outcome = run_evenq(
            "simulate jobs.csv --site unibo %s >out && iconv -f UTF-8 -t UTF-8 out", outputs[i]);

        EXPECT_LACKS(output_of(outcome), "\033");
        EXPECT_LACKS(outcome.err, "\033");
        EXPECT_LACKS(outcome.out, "\xc2\x9b");
        for (const char *sign = "=+-@"; *sign; sign++)
            EXPECT_LACKS(outcome.out, ((char[]){',', *sign, '\0'}));
        EXPECT_LACKS(outcome.out, "\n=");
    }
    output_of(run_evenq("history jobs.csv -o run.db"));
    EXPECT_HAS(output_of(run_evenq("history run.db --json")), "\"'); DROP TABLE jobs; --\"");
    EXPECT_LACKS(output_of(run_evenq("plot waits jobs.csv -o a.svg >/dev/null && cat a.svg")),
                 "<script");
}
