/* evenq's own command line, for two commands that between them take every kind of flag. */
#include "cli/options.h"
#include "policies/config/words.h"
#include "tests/fuzz/harness.h"

static const struct command simulate = {
    .name = "simulate",
    .operands = "[TRACE...]",
    .example = "evenq simulate",
    .shared = ~0U,
    .flags = (const struct flag[]){{"--policy", "POLICY", "one of several", true}, {0}},
};

static const struct command audit = {
    .name = "audit", .operands = "JOURNAL", .example = "evenq audit j"};

bool fuzz_flags(struct bytes input)
{
    char *line = bytes_text(input);
    struct words words = {0};
    struct invocation invocation = {0};
    struct error err = {0};
    bool ok = words_split(line, &words, &err) &&
              invocation_parse(&invocation, (const struct command *[]){&simulate, &audit, NULL},
                               words.list.items, words.list.count, &err);

    if (explained(ok, &err) && invocation.command)
        free(options_command_line(invocation.command, &invocation.options));
    invocation_clear(&invocation);
    words_clear(&words);
    free(line);
    return ok;
}
