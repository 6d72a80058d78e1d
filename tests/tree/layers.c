/* Includes run one way, as docs/architecture.md draws them. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "base/array.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

/* A folder may include its own headers, and whatever the folders that it uses may. Those stand
 * above it in this table, so there is no cycle.
 */
static const struct layer {
    const char *folder;
    const char *uses[3];
} layers[] = {
    {"base", {0}},
    {"plots", {"base"}},
    {"policies", {"base"}},
    {"policies/config", {"policies"}},
    {"real/wire", {"base"}},
    {"real/net", {"real/wire"}},
    {"real/agent", {"real/wire"}},
    {"real/journal", {"real/wire", "policies/config"}},
    {"real/client", {"real/wire", "policies/config"}},
    {"real/controller", {"real/journal", "real/net", "real/agent"}},
    {"real/daemon", {"real/controller"}},
    {"workloads", {"policies/config"}},
    {"sim", {"workloads"}},
    {"sim/testbed", {"sim"}},
    {"replay", {"sim", "real/journal"}},
    {"cli", {"replay", "sim/testbed", "plots"}},
};

/* Looks for `folder` among the first `count` layers. */
static bool may_include(const char *folder, const char *header_folder, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct layer *layer = &layers[i];

        if (strcmp(layer->folder, folder) != 0)
            continue;
        for (size_t use = 0; use < COUNT_OF(layer->uses) && layer->uses[use]; use++) {
            if (may_include(layer->uses[use], header_folder, i))
                return true;
        }
        return strcmp(folder, header_folder) == 0;
    }
    return false;
}

static const char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    return kept(xstrndup(path, slash ? (size_t)(slash - path) : 0));
}

/* A line for each include under `root` that the table does not allow. */
static const char *wrong_includes(const char *root)
{
    struct outcome listing = run_shell("cd '%s' && grep -rs --include='*.[ch]' '^ *# *include *\"' "
                                       "base cli plots policies real replay sim workloads | sort",
                                       root);
    const char *wrong = "";
    char file[256];
    char header[256];

    cr_assert_str_not_empty(listing.out, "no includes under %s", root);
    for (const char *line = listing.out; *line; line = strchr(line, '\n') + 1) {
        cr_assert_eq(sscanf(line, "%255[^:]:%*[^\"]\"%255[^\"]", file, header), 2);
        if (!may_include(folder_of(file), folder_of(header), COUNT_OF(layers)))
            wrong = kept(xasprintf("%s%s includes %s\n", wrong, file, header));
    }
    return wrong;
}

Test(layers, no_include_runs_against_the_diagram)
{
    const char *wrong = wrong_includes(EVENQ_SOURCE_DIR);

    cr_expect_str_empty(wrong, "%s", wrong);
}

Test(layers, the_check_finds_planted_includes)
{
    run_shell("plant() { mkdir -p \"${1%%/*}\" && echo \"#include \\\"$2\\\"\" >\"$1\"; }\n"
              "plant cli/fine.c base/array.h\n"
              "plant plots/across.c policies/site.h\n"
              "plant policies/up.h policies/config/load.h\n"
              "plant replay/net.c real/net/link.h\n"
              "plant sim/new/unlisted.c base/array.h\n"
              "plant sim/relative.c ../cli/cli.h");
    cr_expect_str_eq(wrong_includes(scratch_path("")),
                     "plots/across.c includes policies/site.h\n"
                     "policies/up.h includes policies/config/load.h\n"
                     "replay/net.c includes real/net/link.h\n"
                     "sim/new/unlisted.c includes base/array.h\n"
                     "sim/relative.c includes ../cli/cli.h\n");
}
