/* The fuzz targets. Each takes any bytes, and aborts where a reader breaks a promise. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct bytes {
    const char *data;
    size_t size;
};

/* Returns whether the readers accepted the input. */
typedef bool fuzz_target(struct bytes input);

fuzz_target fuzz_values, fuzz_expressions, fuzz_requests, fuzz_settings, fuzz_site,
    fuzz_description, fuzz_trace, fuzz_protocol, fuzz_commands, fuzz_flags, fuzz_extremes,
    fuzz_outputs, fuzz_agent, fuzz_sweep;

/* NULL if there is none of that name. */
fuzz_target *fuzz_target_named(const char *name);
