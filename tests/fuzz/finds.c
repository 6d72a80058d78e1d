/* Replays tests/data/fuzz/TARGET/. An input whose name begins with "good" must be accepted, and any
 * other refused.
 */
#include <criterion/criterion.h>
#include <glob.h>

#include "tests/fuzz/harness.h"
#include "tests/support/files.h"

static bool accepts(fuzz_target *target, const char *path)
{
    static char content[1 << 16];
    FILE *file = fopen(path, "re");

    cr_assert_not_null(file, "cannot read %s", path);

    size_t size = fread(content, 1, sizeof content, file);

    cr_assert(feof(file), "%s is too long", path);
    fclose(file);
    return target((struct bytes){content, size});
}

static void replay(const char *name)
{
    struct error err;
    glob_t found;

    cr_assert(time_zone_use("Europe/Rome", &err), "the zone that the script `run` sets");
    cr_assert_eq(glob(data_path(kept(xasprintf("fuzz/%s/*", name))), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        bool is_good = strncmp(basename(path), "good", 4) == 0;

        cr_expect_eq(accepts(fuzz_target_named(name), path), is_good, "%s", path);
    }
    globfree(&found);
}

#define REPLAYS(name)                                                                              \
    Test(name, accepts_the_good_inputs_and_refuses_the_bad, .timeout = 120)                        \
    {                                                                                              \
        replay(#name);                                                                             \
    }

REPLAYS(values)
REPLAYS(expressions)
REPLAYS(requests)
REPLAYS(settings)
REPLAYS(site_yaml)
REPLAYS(slurm_site)
REPLAYS(oar_site)
REPLAYS(description)
REPLAYS(sacct)
REPLAYS(sacct_json)
REPLAYS(oarstat)
REPLAYS(swf)
REPLAYS(scenario)
REPLAYS(tables)
REPLAYS(stored)
REPLAYS(protocol)
REPLAYS(commands)
REPLAYS(flags)
REPLAYS(extremes)
REPLAYS(outputs)
REPLAYS(agent)
REPLAYS(sweep)
