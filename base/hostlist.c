#include "base/hostlist.h"

#include <inttypes.h>
#include <stdio.h>

#define HOST_NAME_SIZE 256
#define NUMBER_DIGITS_MAX 18
#define NAME_LENGTH_MAX (HOST_NAME_SIZE - NUMBER_DIGITS_MAX - 1)

static const char digits[] = "0123456789";
static const char separators[] = ", \t\n";

struct expansion {
    struct intern *strings;
    text_list *names;
    size_t count;
    const char *end; /* Of the entry being expanded. */
    char name[HOST_NAME_SIZE];
    struct error *err;
};

/* "7" or "01-12". */
struct number_range {
    int64_t first;
    int64_t last;
    int width;
};

static bool read_number(const char **at, int64_t *number)
{
    size_t length = strspn(*at, digits);

    if (length == 0 || length > NUMBER_DIGITS_MAX)
        return false;
    *number = strtoll(*at, NULL, 10);
    *at += length;
    return true;
}

static bool read_range(const char **at, struct number_range *range, struct error *err)
{
    range->width = (int)strspn(*at, digits);
    if (!read_number(at, &range->first))
        return FAIL(err, "a number is expected in the brackets");
    range->last = range->first;
    if (**at == '-') {
        ++*at;
        if (!read_number(at, &range->last))
            return FAIL(err, "a range has no end");
    }
    if (**at != ',' && **at != ']')
        return FAIL(err, "only numbers and ranges may stand in brackets");
    if (range->last < range->first)
        return FAIL(err, "the range %" PRId64 "-%" PRId64 " runs backwards", range->first,
                    range->last);
    return true;
}

/* Expands the entry from `at` on, after the `used` bytes of the name so far. */
static bool expand_rest(struct expansion *x, const char *at, size_t used)
{
    for (; at < x->end && *at != '[' && used < HOST_NAME_SIZE; at++)
        x->name[used++] = *at;
    if (used > NAME_LENGTH_MAX)
        return FAIL(x->err, "a name is too long");
    if (at == x->end) {
        if (++x->count > HOSTLIST_MAX)
            return FAIL(x->err, "it stands for more than %d names", HOSTLIST_MAX);
        ARRAY_PUSH(*x->names, intern_text(x->strings, intern_add(x->strings, x->name, used)));
        return true;
    }

    const char *after = strchr(at, ']') + 1;

    while (*at++ != ']') {
        struct number_range range;

        if (!read_range(&at, &range, x->err))
            return false;
        for (int64_t number = range.first; number <= range.last; number++) {
            int length =
                snprintf(x->name + used, HOST_NAME_SIZE - used, "%0*" PRId64, range.width, number);

            if (!expand_rest(x, after, used + (size_t)length))
                return false;
        }
    }
    return true;
}

static bool find_entry_end(const char *at, const char **end, struct error *err)
{
    bool is_open = false;

    for (; *at && (is_open || !strchr(separators, *at)); at++) {
        if (*at == (is_open ? '[' : ']'))
            return FAIL(err, "its brackets do not pair up");
        if (*at == '[' || *at == ']')
            is_open = !is_open;
    }
    *end = at;
    return !is_open || FAIL(err, "a bracket is not closed");
}

bool hostlist_expand(const char *list, struct intern *strings, text_list *names, struct error *err)
{
    struct expansion x = {.strings = strings, .names = names, .err = err};

    for (const char *at = list; *(at += strspn(at, separators)); at = x.end) {
        if (!find_entry_end(at, &x.end, err) || !expand_rest(&x, at, 0)) {
            error_locate(err, "host list \"%.100s\"", list);
            error_hint(err, "write it like gpu[01-04,07],login");
            return false;
        }
    }
    return true;
}

bool hostlist_check_name(const char *name, struct error *err)
{
    size_t length = strlen(name);

    if (length > 0 && length <= NAME_LENGTH_MAX && !strpbrk(name, separators) &&
        !strpbrk(name, "[]"))
        return true;
    error_set(err, "\"%.80s\" cannot be a node's name", name);
    error_hint(err, "a name has 1 to %d bytes, and no space, comma or bracket", NAME_LENGTH_MAX);
    return false;
}

/* A name, split before its last digits. */
struct numbered {
    size_t prefix;
    int width; /* 0 when it ends in no number. */
    int64_t number;
};

static struct numbered split_name(const char *name)
{
    size_t length = strlen(name);
    size_t prefix = length;

    while (prefix && length - prefix < NUMBER_DIGITS_MAX && strchr(digits, name[prefix - 1]))
        prefix--;
    return (struct numbered){prefix, (int)(length - prefix), strtoll(name + prefix, NULL, 10)};
}

static bool share_prefix(const char *a, const char *b)
{
    struct numbered first = split_name(a);
    struct numbered second = split_name(b);

    return first.width && second.width && first.prefix == second.prefix &&
           strncmp(a, b, first.prefix) == 0;
}

/* Whether `name` is what a range that starts at `first` gives `steps` later. */
static bool continues_range(struct numbered first, size_t steps, const char *name)
{
    char expected[32];

    snprintf(expected, sizeof expected, "%0*" PRId64, first.width, first.number + (int64_t)steps);
    return strcmp(name + first.prefix, expected) == 0;
}

static void write_bracket(FILE *out, const char *const *names, size_t count)
{
    fprintf(out, "%.*s", (int)split_name(names[0]).prefix, names[0]);
    for (size_t i = 0, run; i < count; i += run) {
        struct numbered first = split_name(names[i]);

        for (run = 1; i + run < count && continues_range(first, run, names[i + run]);)
            run++;
        fprintf(out, "%c%s", i ? ',' : '[', names[i] + first.prefix);
        if (run > 1)
            fprintf(out, "-%s", names[i + run - 1] + first.prefix);
    }
    fputc(']', out);
}

char *hostlist_compress(const char *const *names, size_t count)
{
    char *list = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&list, &size);

    INVARIANT(out);
    for (size_t i = 0, run; i < count; i += run) {
        for (run = 1; i + run < count && share_prefix(names[i], names[i + run]);)
            run++;
        if (i)
            fputc(',', out);
        if (run > 1)
            write_bracket(out, names + i, run);
        else
            fputs(names[i], out);
    }
    fclose(out);
    return list;
}

int natural_compare(const char *a, const char *b)
{
    const char *x = a;
    const char *y = b;

    while (*x && *y) {
        if (strchr(digits, *x) && strchr(digits, *y)) {
            x += strspn(x, "0");
            y += strspn(y, "0");

            size_t x_length = strspn(x, digits);
            size_t y_length = strspn(y, digits);
            int order = x_length == y_length ? memcmp(x, y, x_length) : COMPARE(x_length, y_length);

            if (order)
                return order;
            x += x_length;
            y += y_length;
        } else if (*x == *y) {
            x++;
            y++;
        } else {
            break;
        }
    }
    return *x || *y ? COMPARE((unsigned char)*x, (unsigned char)*y) : strcmp(a, b);
}

static int compare_texts(const void *left, const void *right)
{
    return natural_compare(*(const char *const *)left, *(const char *const *)right);
}

void natural_sort(text_list *names)
{
    ARRAY_SORT(*names, compare_texts);
}
