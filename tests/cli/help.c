/* Each program's --help, and the man pages and the completion that are made from it. */
#include "base/memory.h"
#include "tests/cli/checks.h"

#define PACKAGING EVENQ_SOURCE_DIR "/packaging"
#define PAGES EVENQ_BINARY_DIR "/packaging/man1"

/* The names of the program's commands, a line each. */
static char *commands_of(const char *program)
{
    const char *names = output_of(
        run_shell("%s --help | awk -f '" PACKAGING "/help-to-man.awk' -v mode=commands", program));

    return (char *)kept(xstrdup(names));
}

static const char *example_of(const char *command)
{
    const char *help = output_of(run_shell("%s --help", command));
    const char *at = strstr(help, "\nExample:");

    cr_assert_not_null(at, "%s has no example", command);
    at += strlen("\nExample:");
    at += strspn(at, " \n");
    return kept(xstrndup(at, strcspn(at, "\n")));
}

/* Flags are read from left to right, so an unknown one at the end is reached only past good ones.
 */
static void expect_example_parses(const char *command)
{
    const char *example = example_of(command);
    struct outcome outcome = run_shell("%s --zzz", example);

    cr_expect_eq(strncmp(example, command, strlen(command)), 0, "%s: %s", command, example);
    cr_expect(outcome.status == 2 && strstr(outcome.err, "--zzz"), "%s: %s", example, outcome.err);
}

Test(help, each_command_of_evenq_has_an_example_that_parses_and_a_man_page)
{
    char *names = commands_of("evenq");

    EXPECT_HAS(names, "history\nsimulate\n");
    for (const char *name; *(name = strsep(&names, "\n"));) {
        expect_example_parses(kept(xasprintf("evenq %s", name)));
        EXPECT_HAS(file_text(kept(xasprintf(PAGES "/evenq-%s.1", name))), ".SH \"EXAMPLE\"");
    }
    expect_example_parses("evenqd");
}

Test(help, each_live_command_has_an_example_that_gets_as_far_as_the_controller)
{
    char *names = commands_of("evenqctl");
    const char *page = file_text(PAGES "/evenqctl.1");

    EXPECT_HAS(names, "ping\nsbatch\n");
    /* A socket cannot appear under a file, so no command waits for one. */
    scratch_file("train.sh", "#!/bin/sh\n");
    for (const char *name; *(name = strsep(&names, "\n"));) {
        const char *example = example_of(kept(xasprintf("evenqctl %s", name)));
        struct outcome outcome =
            run_shell("chmod +x train.sh; EVENQ_SOCKET=train.sh/sock %s 2>&1", example);

        EXPECT_HAS(example, name);
        EXPECT_HAS(outcome.out, "cannot reach the controller at train.sh/sock");
        EXPECT_HAS(page, kept(xasprintf(".SS \"evenqctl %s\"", name)));
    }
}

Test(help, a_man_page_has_the_summary_and_the_flags)
{
    const char *page = file_text(PAGES "/evenq-sweep.1");

    EXPECT_HAS(page, ".SH NAME\nevenq\\-sweep \\- run a grid");
    EXPECT_HAS(page, ".TP\n\\fB\\-\\-shard I/N\\fR\ndo only this part");
    EXPECT_HAS(file_text(PAGES "/evenqd.1"), ".TP\n\\fB\\-\\-controller ADDR:PORT\\fR\nwhere");
}

Test(help, bash_completes_commands_flags_and_choices)
{
    static const char *const cases[][2] = {
        {"evenq s", "simulate sweep site shadow"},
        {"evenq sweep --sh", "--shard --shards"},
        {"evenq history --pol", ""},
        {"evenq simulate --site th", "thoth-cpu thoth-gpu"},
        {"evenq compare --policy f", "fcfs fairshare fine.yaml"},
        {"evenq simulate --set fairshare.half", "fairshare.half_life="},
        {"evenq plot --policy e", "easy"},
        {"evenq compare --vary limits.user_",
         "limits.user_jobs= limits.user_gpus= limits.user_cpus="},
        {"evenq export --to \"\"", "slurm oar"},
        {"evenq site --how = o", "oar"},
        {"evenq plot waits-", "waits-by-size waits-by-hour"},
        {"evenqd --containment c", "cgroup2 cgroup1"},
        {"evenqctl sq", "squeue"},
        {"evenqctl queue --", "--json --user --all --help"},
    };

    scratch_file("fine.yaml", "");
    scratch_file("complete", ". '" PACKAGING "/completion.bash'\n"
                             "COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1))\n"
                             "_evenq \"$1\" \"${@: -1}\" \"${@: -2:1}\"\n"
                             "printf %s \"${COMPREPLY[*]}\"\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *offered = output_of(run_shell("bash complete %s", cases[i][0]));

        cr_expect_str_eq(offered, cases[i][1], "%s: %s", cases[i][0], offered);
    }
}

Test(help, evenqd_fails_on_a_full_standard_output)
{
    expect_refusal(run_shell("evenqd --help >/dev/full"), 1, "cannot write", "No space");
}
