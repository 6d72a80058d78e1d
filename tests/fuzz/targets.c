#include "tests/fuzz/targets.h"

#include <string.h>

#include "base/memory.h"

/* Sites and traces are known by their content, so their readers differ only in the seeds that the
 * script `run` gives them.
 */
static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"values", fuzz_values},     {"expressions", fuzz_expressions},
    {"requests", fuzz_requests}, {"settings", fuzz_settings},
    {"site_yaml", fuzz_site},    {"slurm_site", fuzz_site},
    {"oar_site", fuzz_site},     {"description", fuzz_description},
    {"sacct", fuzz_trace},       {"sacct_json", fuzz_trace},
    {"oarstat", fuzz_trace},     {"swf", fuzz_trace},
    {"scenario", fuzz_trace},    {"tables", fuzz_trace},
    {"stored", fuzz_trace},      {"protocol", fuzz_protocol},
    {"commands", fuzz_commands}, {"flags", fuzz_flags},
    {"extremes", fuzz_extremes}, {"outputs", fuzz_outputs},
    {"agent", fuzz_agent},       {"sweep", fuzz_sweep},
};

fuzz_target *fuzz_target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, name) == 0)
            return targets[i].run;
    }
    return NULL;
}
