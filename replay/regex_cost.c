#include "replay/regex_cost.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

#define PARTS_MAX 2000
#define DEPTH_MAX 50
#define FORKS_MAX 8

/* Of a piece, with its repetitions written out. */
struct cost {
    int64_t parts;
    /* Anchors, back-references, and choices between two ways of matching nothing. Each can double
     * the work.
     */
    int64_t forks;
    bool may_be_empty;
};

struct scan {
    const char *at;
    bool has_empty_group; /* Then a back-reference may match nothing. */
    bool has_reference;
    bool repeats_group;
    bool is_too_large;
    bool loops_on_nothing;
};

static struct cost scan_choice(struct scan *scan, int depth);

/* From just after a "[" to just after its "]". */
static const char *skip_brackets(const char *at)
{
    at += *at == '^';
    at += *at == ']';
    while (*at && *at != ']') {
        const char *end = at[0] == '[' && at[1] && strchr(":.=", at[1])
                              ? strstr(at + 2, (char[]){at[1], ']', '\0'})
                              : NULL;

        at = end ? end + 2 : at + 1;
    }
    return at + (*at == ']');
}

static struct cost scan_atom(struct scan *scan, int depth)
{
    char letter = *scan->at++;

    if (letter == '(') {
        struct cost group = scan_choice(scan, depth + 1);

        scan->at += *scan->at == ')';
        scan->has_empty_group |= group.may_be_empty;
        group.parts += 2;
        return group;
    }
    if (letter == '[')
        scan->at = skip_brackets(scan->at);
    if (letter == '\\' && *scan->at) {
        char escaped = *scan->at++;

        if (escaped >= '1' && escaped <= '9') {
            scan->has_reference = true;
            return (struct cost){1, 1, scan->has_empty_group};
        }
        if (strchr("bB<>`'", escaped))
            return (struct cost){1, 1, true};
    }
    return letter == '^' || letter == '$' ? (struct cost){1, 1, true} : (struct cost){1, 0, false};
}

/* Within braces, the library reads "\0" as "0" and "\," as ",". */
static bool scan_letter(struct scan *scan, char letter)
{
    const char *at = scan->at + (scan->at[0] == '\\' && (letter == '0' || letter == ','));

    if (*at == letter)
        scan->at = at + 1;
    return *at == letter;
}

static int64_t scan_count(struct scan *scan, int64_t absent)
{
    int64_t count = -1;

    while (scan_letter(scan, '0') || (isdigit((unsigned char)*scan->at) && scan->at++))
        count = min64(max64(count, 0) * 10 + scan->at[-1] - '0', PARTS_MAX + 1);
    return count < 0 ? absent : count;
}

static struct cost scan_repetition(struct scan *scan, struct cost piece)
{
    char sign = *scan->at++;
    int64_t least = sign == '+';
    int64_t most = sign == '?' ? 1 : -1; /* -1 for no bound. */

    if (sign == '{') {
        least = scan_count(scan, 0);
        most = scan_letter(scan, ',') ? scan_count(scan, -1) : least;
        scan_letter(scan, '}');
    }

    int64_t copies = most < 0 ? least + 1 : max64(most, max64(least, 1));

    scan->repeats_group |= piece.parts > 1 && (most < 0 || most > 1);
    scan->loops_on_nothing |= most < 0 && piece.may_be_empty && piece.forks > 0;
    return (struct cost){piece.parts * copies + 1,
                         piece.forks * copies + (piece.may_be_empty ? copies - least : 0),
                         piece.may_be_empty || least == 0};
}

static bool goes_on(struct scan *scan, struct cost cost)
{
    scan->is_too_large |= cost.parts > PARTS_MAX || cost.forks > FORKS_MAX;
    return !scan->is_too_large && *scan->at;
}

static struct cost scan_sequence(struct scan *scan, int depth)
{
    struct cost all = {.may_be_empty = true};

    while (goes_on(scan, all) && *scan->at != '|' && (*scan->at != ')' || depth == 0)) {
        struct cost piece = scan_atom(scan, depth);

        while (goes_on(scan, piece) && strchr("*+?{", *scan->at))
            piece = scan_repetition(scan, piece);
        all = (struct cost){all.parts + piece.parts, all.forks + piece.forks,
                            all.may_be_empty && piece.may_be_empty};
    }
    return all;
}

static struct cost scan_choice(struct scan *scan, int depth)
{
    scan->is_too_large |= depth > DEPTH_MAX;

    struct cost all = scan_sequence(scan, depth);

    while (goes_on(scan, all) && scan_letter(scan, '|')) {
        struct cost other = scan_sequence(scan, depth);

        all = (struct cost){all.parts + other.parts + 1,
                            all.may_be_empty && other.may_be_empty ? all.forks + other.forks + 1
                                                                   : max64(all.forks, other.forks),
                            all.may_be_empty || other.may_be_empty};
    }
    return all;
}

bool regex_check_cost(const char *text, struct error *err)
{
    struct scan scan = {.at = text};

    scan_choice(&scan, 0);
    if (scan.is_too_large) {
        error_set(err, "\"%.80s\": it is too large once its repetitions are written out", text);
        error_hint(err, "write + in place of a large count, and use fewer groups and anchors");
    } else if (scan.loops_on_nothing) {
        error_set(err, "\"%.80s\": it repeats a part that can match nothing", text);
        error_hint(err, "make that part match at least one character, or do not repeat it");
    } else if (scan.has_reference && scan.repeats_group) {
        error_set(err, "\"%.80s\": it has both a back-reference and a repeated group", text);
        error_hint(err, "do without one of them, or list the owners in a file");
    } else {
        return true;
    }
    return false;
}
