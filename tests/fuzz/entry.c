/* What libFuzzer calls. EVENQ_FUZZ_TARGET names the target. */
#include <ctype.h>

#include "base/numbers.h"
#include "tests/fuzz/harness.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* At the edges of what readers take. */
static const char *const NUMBERS[] = {"",
                                      "0",
                                      "1",
                                      "2",
                                      "-1",
                                      "0.5",
                                      "63",
                                      "64",
                                      "65",
                                      "256",
                                      "9999",
                                      "65536",
                                      "1000000",
                                      "100000000",
                                      "2147483647",
                                      "4294967294",
                                      "4294967295",
                                      "4294967296",
                                      "68719476736",
                                      "249999999999",
                                      "250000000000",
                                      "9223372036854775807",
                                      "-9223372036854775808",
                                      "1e18",
                                      "1e308",
                                      "1e-320"};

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

static int is_in_word(int letter)
{
    return isalnum(letter) || letter == '_';
}

static int is_in_line(int letter)
{
    return letter != '\n';
}

/* The run of such letters at a random place, or else the next. */
static struct bytes pick(struct bytes input, uint64_t dice, int (*is_in)(int letter))
{
    const unsigned char *data = (const unsigned char *)input.data;
    size_t from = dice % (input.size + 1);

    while (from < input.size && !is_in(data[from]))
        from++;
    while (from > 0 && is_in(data[from - 1]))
        from--;

    size_t to = from;

    while (to < input.size && is_in(data[to]))
        to++;
    return (struct bytes){input.data + from, to - from};
}

/* Changes to bytes seldom leave a file that gets past its syntax. So half of the changes replace a
 * whole number with an extreme one, or a whole number, word or line with another of the input's.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    int (*const kinds[])(int) = {isdigit, isdigit, isdigit, is_in_word, is_in_line};
    size_t kind = seed % (2 * COUNT_OF(kinds));

    if (kind >= COUNT_OF(kinds))
        return LLVMFuzzerMutate(data, size, room);

    struct bytes input = {(const char *)data, size};
    struct bytes old = pick(input, mix64(seed), kinds[kind]);
    uint64_t dice = mix64(~(uint64_t)seed);
    const char *number = NUMBERS[dice % COUNT_OF(NUMBERS)];
    struct bytes new =
        kind < 2 ? (struct bytes){number, strlen(number)} : pick(input, dice, kinds[kind]);
    size_t at = (size_t)(old.data - input.data);

    if (size - old.size + new.size > room)
        return LLVMFuzzerMutate(data, size, room);

    char *copy = xmemdup(new.data, new.size);

    memmove(data + at + new.size, data + at + old.size, size - at - old.size);
    memcpy(data + at, copy, new.size);
    free(copy);
    return size - old.size + new.size;
}
