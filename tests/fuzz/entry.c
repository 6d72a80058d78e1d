/* What libFuzzer calls. EVENQ_FUZZ_TARGET names the target. */
#include <stdint.h>

#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("EVENQ_FUZZ_TARGET");
    fuzz_target *target = name ? fuzz_target_named(name) : NULL;

    if (!target) {
        fputs("fuzzer: set EVENQ_FUZZ_TARGET to the name of a folder in tests/data/fuzz\n", stderr);
        exit(2);
    }
    target((struct bytes){(const char *)data, size});
    return 0;
}
