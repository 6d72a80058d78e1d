/* Times, dates, sizes, host lists and text: each line goes to every parser, and what one accepts
 * must survive being written and read again.
 */
#include "policies/config/values.h"
#include "base/dates.h"
#include "base/hostlist.h"
#include "base/sizes.h"
#include "real/wire/wire.h"
#include "tests/fuzz/harness.h"

#define COMPRESSED_NAMES_MAX 2000

static bool read_duration(const char *line)
{
    char text[TIME_TEXT_SIZE];
    struct error err = {0};
    int64_t seconds;
    int64_t again;
    bool is_slurms = explained(duration_parse_slurm(line, &seconds, &err), &err);

    if (!explained(duration_parse(line, &seconds, &err), &err))
        return is_slurms;
    INVARIANT(seconds == TIME_NEVER || (seconds >= 0 && seconds <= TIME_MAX));
    require(duration_parse(duration_format(seconds, text), &again, &err), &err);
    INVARIANT(again == seconds);
    duration_format_short((double)seconds, text);
    return true;
}

static bool read_instant(const char *line)
{
    char text[VALUE_TEXT_SIZE];
    struct error err = {0};
    sched_time instant;
    sched_time again;
    bool ok = false;

    date_may_begin_with_year(line);
    for (enum date_order order = date_order_find(line); order <= DATE_MONTH_FIRST; order++)
        ok |= explained(date_respell(line, order, text, &err) && time_parse(text, &instant, &err),
                        &err);
    if (explained(time_parse_cached(line, &(struct time_cache){0}, &instant, &again, &err), &err)) {
        INVARIANT(instant >= 0 && instant <= again && again <= TIME_MAX);
        time_format(instant, text);
    }
    if (!explained(value_parse_instant(line, &instant, &err), &err))
        return ok;
    require(value_parse_instant(value_format_instant(instant, text), &again, &err), &err);
    INVARIANT(again == instant);
    return true;
}

static bool read_number(const char *line)
{
    char text[VALUE_TEXT_SIZE];
    struct error err = {0};
    int64_t whole;
    int64_t again;
    double real;
    double real_again;
    bool ok = explained(integer_parse(line, INT64_MIN, INT64_MAX, &whole, &err), &err);

    if (explained(real_parse(line, &real, &err), &err)) {
        require(real_parse(text_exact(real, text), &real_again, &err), &err);
        INVARIANT(real_again == real);
        text_grouped(real, 2, text);
        ok = true;
    }
    if (!explained(size_parse_mib(line, &whole, &err), &err))
        return ok;
    require(size_parse_mib(value_format_size(whole, text), &again, &err), &err);
    INVARIANT(again == whole && whole >= 0 && whole <= MEM_MIB_MAX);
    return true;
}

static bool read_hosts(const char *line)
{
    struct intern strings = {0};
    text_list names = {0};
    text_list again = {0};
    struct error err = {0};
    bool ok = explained(hostlist_expand(line, &strings, &names, &err), &err);

    if (ok && names.count > 0 && names.count <= COMPRESSED_NAMES_MAX) {
        char *list = hostlist_compress(names.items, names.count);

        require(hostlist_expand(list, &strings, &again, &err), &err);
        INVARIANT(again.count == names.count);
        for (size_t i = 0; i < names.count; i++)
            require_same(names.items[i], again.items[i]);
        INVARIANT(COMPARE(natural_compare(list, line), 0) ==
                  COMPARE(0, natural_compare(line, list)));
        free(list);
    }
    free(names.items);
    free(again.items);
    intern_clear(&strings);
    return ok;
}

static void spell(const char *line)
{
    char *escaped = text_escaped(line);
    char *quoted = text_json(line);
    json_t *parsed = json_loads(quoted, JSON_DECODE_ANY, NULL);
    json_t *sent = wire_string(line);
    char *texts[] = {text_unescaped(escaped),
                     wire_bytes(json_string_value(sent)),
                     text_unescaped(line),
                     text_clipped(line, 5),
                     text_csv(line),
                     text_escaped_csv(line),
                     text_shell_word(line),
                     escaped,
                     quoted};

    INVARIANT(parsed);
    require_same(line, texts[0]);
    require_same(line, texts[1]);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    json_decref(parsed);
    json_decref(sent);
}

static bool read_value(const char *line)
{
    bool ok = read_duration(line);

    ok |= read_instant(line);
    ok |= read_number(line);
    ok |= read_hosts(line);
    spell(line);
    return ok;
}

bool fuzz_values(struct bytes input)
{
    return each_line(input, read_value);
}
