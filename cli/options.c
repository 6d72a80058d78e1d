#include "cli/options.h"

#include "base/sizes.h"
#include "base/suggest.h"
#include "base/text.h"

/* In the order of enum shared_flag. */
static const struct flag SHARED_FLAGS[] = {
    {"--site", "SITE", "a preset, a YAML file, a slurm.conf or a folder", false},
    {"--policy", "POLICY", "site (default), fcfs, easy, conservative, fairshare or a file", false},
    {"--set", "KEY=VALUE", "change one setting; may be repeated", true},
    {"--seed", "N", "0 (default) is the unperturbed run, any other a replica", false},
    {"--tz", "ZONE", "the zone of times that carry none, such as Europe/Rome", false},
    {"--json", NULL, "print the summary as JSON", false},
    {"--jobs", "FILE", "write a CSV row for each attempt; - is standard output", false},
    {"--workload", "FILE", "describes the synthetic workload to use without a trace", false},
    {"-o", "FILE", "write the results to a SQLite file, or to FILE.csv or FILE.swf", false},
    {"--from", "TIME", "start here: a date, or without dates a time such as 7d", false},
    {"--to", "TIME", "stop just before this time", false},
};

/* Every command whose operands are traces takes these. */
static const struct flag TRACE_FLAGS[] = {
    {"--columns", "LIST",
     "any CSV's columns, as submit=COLUMN,...; or sacct's, if it has no header", false},
    {"--owner", "USER=RULE", "find a service account's real users by account, name:REGEX or FILE",
     true},
    {"--anonymize", NULL, "replace the names of users, accounts and jobs with numbers", false},
};

/* The words still to be read. */
struct cursor {
    const char *const *next;
    const char *const *end;
};

static const struct flag *find_own_flag(const struct command *command, const char *name)
{
    for (const struct flag *flag = command->flags; flag && flag->name; flag++) {
        if (strcmp(flag->name, name) == 0)
            return flag;
    }
    return NULL;
}

static bool reads_traces(const struct command *command)
{
    return command->operands && strstr(command->operands, "TRACE");
}

static const struct flag *find_flag(const struct command *command, const char *name)
{
    const struct flag *flag = find_own_flag(command, name);

    for (uint32_t i = 0; !flag && i < COUNT_OF(SHARED_FLAGS); i++) {
        if (command->shared & bit(i) && strcmp(SHARED_FLAGS[i].name, name) == 0)
            flag = &SHARED_FLAGS[i];
    }
    for (size_t i = 0; !flag && reads_traces(command) && i < COUNT_OF(TRACE_FLAGS); i++) {
        if (strcmp(TRACE_FLAGS[i].name, name) == 0)
            flag = &TRACE_FLAGS[i];
    }
    return flag;
}

flag_list command_flags(const struct command *command)
{
    flag_list flags = {0};

    for (uint32_t i = 0; i < COUNT_OF(SHARED_FLAGS); i++) {
        if (command->shared & bit(i) && !find_own_flag(command, SHARED_FLAGS[i].name))
            ARRAY_PUSH(flags, &SHARED_FLAGS[i]);
    }
    for (const struct flag *flag = command->flags; flag && flag->name; flag++)
        ARRAY_PUSH(flags, flag);
    for (size_t i = 0; reads_traces(command) && i < COUNT_OF(TRACE_FLAGS); i++)
        ARRAY_PUSH(flags, &TRACE_FLAGS[i]);
    return flags;
}

/* The first command that takes the flag, or NULL. */
static const struct command *find_taker(const struct command *const *commands, const char *name)
{
    while (*commands && !find_flag(*commands, name))
        commands++;
    return *commands;
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1];
}

static bool is_help_flag(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const char *usual_spelling(const char *name)
{
    return strcmp(name, "--output") == 0 ? "-o" : name;
}

/* The place of the first word that is neither a flag nor a flag's value; `count` if none is. */
static size_t find_command_word(const struct command *const *commands, const char *const *words,
                                size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_flag(words[i]))
            return i;

        const char *name = usual_spelling(words[i]);
        const struct command *taker = find_taker(commands, name);

        if (taker && find_flag(taker, name)->value)
            i++;
    }
    return count;
}

static const struct command *find_command(const struct command *const *commands, const char *name,
                                          struct error *err)
{
    struct suggestion suggestion = {.typed = name};

    for (; *commands; commands++) {
        if (strcmp((*commands)->name, name) == 0)
            return *commands;
        suggestion_offer(&suggestion, (*commands)->name);
    }
    error_set(err, "unknown command '%s'", name);
    suggestion_hint(&suggestion, "evenq --help lists the commands", err);
    return NULL;
}

static bool refuse_flag(const struct command *const *commands, const struct command *command,
                        const char *name, struct error *err)
{
    const struct command *taker = find_taker(commands, name);

    if (taker) {
        error_set(err, "%s does not take %s", command->name, name);
        error_hint(err, "evenq %s does; evenq %s --help lists this command's flags", taker->name,
                   command->name);
        return false;
    }

    struct suggestion suggestion = {.typed = name};
    flag_list flags = command_flags(command);
    char *otherwise = xasprintf("evenq %s --help lists the flags", command->name);

    suggestion_offer(&suggestion, "--help");
    ARRAY_EACH (flag, flags) {
        if (strlen((*flag)->name) > 2)
            suggestion_offer(&suggestion, (*flag)->name);
    }
    error_set(err, "unknown flag %s", name);
    suggestion_hint(&suggestion, otherwise, err);
    free(otherwise);
    free(flags.items);
    return false;
}

/* `attached` is what followed "=" in the flag's own word, or NULL. */
static bool take_value(struct options *options, const struct flag *flag, const char *attached,
                       struct cursor *cursor, struct error *err)
{
    const char *value = attached;

    if (!flag->value && attached)
        return FAIL(err, "%s takes no value", flag->name);
    if (flag->value && !attached && cursor->next < cursor->end &&
        strncmp(*cursor->next, "--", 2) != 0)
        value = *cursor->next++;
    if (flag->value && (!value || !*value)) {
        error_set(err, "%s needs a value", flag->name);
        error_hint(err, "%s %s: %s", flag->name, flag->value, flag->help);
        return false;
    }
    if (flag->value && !flag->repeats && options_value(options, flag->name)) {
        error_set(err, "%s is given twice", flag->name);
        error_hint(err, "keep either '%s' or '%s'", options_value(options, flag->name), value);
        return false;
    }
    ARRAY_PUSH(options->given, (struct given_flag){flag->name, value ? value : ""});
    return true;
}

static bool read_flag(struct invocation *invocation, const struct command *const *commands,
                      struct cursor *cursor, struct error *err)
{
    const char *word = *cursor->next++;
    const char *equals = strchr(word, '=');
    char *typed = xstrndup(word, strcspn(word, "="));
    const char *name = usual_spelling(typed);
    const struct flag *flag = find_flag(invocation->command, name);
    bool ok = flag ? take_value(&invocation->options, flag, equals ? equals + 1 : NULL, cursor, err)
                   : refuse_flag(commands, invocation->command, name, err);

    free(typed);
    return ok;
}

static bool check_operands(const struct command *command, const text_list *operands,
                           struct error *err)
{
    size_t most = !command->operands ? 0 : strstr(command->operands, "...") ? SIZE_MAX : 1;

    if (operands->count > most)
        error_set(err, "%s does not expect '%s'", command->name, operands->items[most]);
    else if (operands->count == 0 && command->operands && command->operands[0] != '[')
        error_set(err, "%s needs a %.*s", command->name, (int)strcspn(command->operands, ". "),
                  command->operands);
    else
        return true;
    error_hint(err, "for example: %s", command->example);
    return false;
}

static bool fill_shared_fields(struct options *options, struct error *err)
{
    const char *seed_text = options_value(options, "--seed");
    int64_t seed = 0;

    if (seed_text && !integer_parse(seed_text, 0, INT64_MAX, &seed, err)) {
        error_locate(err, "--seed");
        return false;
    }
    options->seed = (uint64_t)seed;
    options->site = options_value(options, "--site");
    options->policy = options_value(options, "--policy");
    options->json = options_value(options, "--json") != NULL;
    options->jobs = options_value(options, "--jobs");
    options->workload = options_value(options, "--workload");
    options->output = options_value(options, "-o");
    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, "--set") == 0)
            ARRAY_PUSH(options->sets, flag->value);
    }
    return true;
}

/* Reads every word but `command_word`. */
static bool read_words(struct invocation *invocation, const struct command *const *commands,
                       struct cursor cursor, const char *const *command_word, struct error *err)
{
    struct options *options = &invocation->options;
    bool flags_ended = false;

    while (cursor.next < cursor.end) {
        if (cursor.next == command_word) {
            cursor.next++;
        } else if (flags_ended || !is_flag(*cursor.next)) {
            ARRAY_PUSH(options->operands, *cursor.next++);
        } else if (strcmp(*cursor.next, "--") == 0) {
            flags_ended = true;
            cursor.next++;
        } else if (!read_flag(invocation, commands, &cursor, err)) {
            return false;
        }
    }
    return check_operands(invocation->command, &options->operands, err) &&
           fill_shared_fields(options, err);
}

static bool refuse_no_command(const char *const *words, size_t count, struct error *err)
{
    struct suggestion suggestion = {.typed = count ? words[0] : ""};

    suggestion_offer(&suggestion, "--help");
    suggestion_offer(&suggestion, "--version");
    error_set(err, "no command is given");
    suggestion_hint(&suggestion, "evenq --help lists the commands", err);
    return false;
}

bool invocation_parse(struct invocation *invocation, const struct command *const *commands,
                      const char *const *words, size_t count, struct error *err)
{
    *invocation = (struct invocation){.wants_help = count > 0 && strcmp(words[0], "help") == 0};
    if (invocation->wants_help) {
        words++;
        count--;
    }
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        invocation->wants_help |= is_help_flag(words[i]);
        invocation->wants_version |= strcmp(words[i], "--version") == 0;
    }

    size_t at = find_command_word(commands, words, count);

    if (at < count && !(invocation->command = find_command(commands, words[at], err)))
        return false;
    if (invocation->wants_help || invocation->wants_version)
        return true;
    if (!invocation->command)
        return refuse_no_command(words, count, err);
    return read_words(invocation, commands, (struct cursor){words, words + count}, words + at, err);
}

void invocation_clear(struct invocation *invocation)
{
    ARRAY_FREE(invocation->options.operands);
    ARRAY_FREE(invocation->options.sets);
    ARRAY_FREE(invocation->options.given);
}

const char *options_shown_set(const struct options *options, const char *assignment)
{
    const char *prefix = "limits.";
    /* A limit's own name, and the users that it covers or exempts, are names. */
    bool may_name = strncmp(assignment, prefix, strlen(prefix)) == 0 &&
                    strpbrk(assignment + strlen(prefix), ".@");

    return may_name && options_value(options, "--anonymize") ? "a changed limit" : assignment;
}

const char *options_value(const struct options *options, const char *name)
{
    const char *value = NULL;

    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, name) == 0)
            value = flag->value;
    }
    return value;
}

text_list options_values(const struct options *options, const char *name)
{
    text_list values = {0};

    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, name) == 0)
            ARRAY_PUSH(values, flag->value);
    }
    return values;
}

struct options options_without(const struct options *options, const char *name)
{
    struct options copy = *options;

    memset(&copy.given, 0, sizeof copy.given);
    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, name) != 0)
            ARRAY_PUSH(copy.given, *flag);
    }
    return copy;
}

bool options_number(const struct options *options, const char *flag, int64_t least, int64_t most,
                    int64_t *value, struct error *err)
{
    const char *text = options_value(options, flag);

    if (!text || integer_parse(text, least, most, value, err))
        return true;
    error_locate(err, "%s", flag);
    return false;
}

static void append_word(char **line, const char *word)
{
    char *quoted = text_shell_word(word);
    char *longer = xasprintf("%s %s", *line, quoted);

    free(quoted);
    free(*line);
    *line = longer;
}

char *options_command_line(const struct command *command, const struct options *options)
{
    char *line = xasprintf("evenq %s", command->name);

    /* Paths, settings and rules may all hold names. */
    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, "--anonymize") == 0) {
            append_word(&line, flag->name);
            return line;
        }
    }
    ARRAY_EACH (operand, options->operands)
        append_word(&line, *operand);
    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, "-o") == 0 || strcmp(flag->name, "--jobs") == 0 ||
            strcmp(flag->name, "--json") == 0 || strcmp(flag->name, "--format") == 0)
            continue;
        append_word(&line, flag->name);
        if (*flag->value)
            append_word(&line, flag->value);
    }
    return line;
}
