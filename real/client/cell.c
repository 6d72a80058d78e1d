#include "real/client/cell.h"

#include <grp.h>
#include <inttypes.h>
#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

#include "base/hostlist.h"
#include "base/text.h"

const struct field *field_named(const struct field *fields, const char *name)
{
    for (; fields->name; fields++) {
        if (strcasecmp(fields->name, name) == 0)
            return fields;
    }
    return NULL;
}

static void add_bytes(struct cell *cell, const char *bytes, size_t size)
{
    ARRAY_RESERVE(cell->text, cell->text.count + size + 1);
    memcpy(cell->text.items + cell->text.count, bytes, size);
    cell->text.count += size;
    cell->text.items[cell->text.count] = '\0';
}

bool cell_fill(struct cell *cell, const struct field *field, const struct row *row)
{
    cell->text.count = 0;
    cell->rank = 0;
    if (field->write)
        field->write(cell, row, field->key);
    if (cell->text.count)
        return true;
    add_bytes(cell, field->absent, strlen(field->absent));
    cell->rank = INFINITY;
    return false;
}

void cell_printf(struct cell *cell, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    char *text = xvasprintf(format, values);
    va_end(values);

    add_bytes(cell, text, strlen(text));
    free(text);
}

void cell_add_text(struct cell *cell, const char *text)
{
    char *bytes = wire_bytes(text ? text : "");
    char *shown = text_printable(bytes);

    add_bytes(cell, shown, strlen(shown));
    free(shown);
    free(bytes);
}

void cell_separate(struct cell *cell, const char *separator)
{
    if (cell->text.count)
        add_bytes(cell, separator, strlen(separator));
}

void cell_add_hosts(struct cell *cell, text_list *names)
{
    if (names->count) {
        natural_sort(names);

        char *list = hostlist_compress(names->items, names->count);

        cell_add_text(cell, list);
        free(list);
    }
    ARRAY_FREE(*names);
}

void cell_add_instant(struct cell *cell, sched_time instant)
{
    const char *format = getenv("SLURM_TIME_FORMAT");
    char text[256];
    struct tm parts;

    if (instant == TIME_NONE || !localtime_r(&(time_t){instant}, &parts))
        return;
    if (!format || !strchr(format, '%'))
        format = "%Y-%m-%dT%H:%M:%S";
    add_bytes(cell, text, strftime(text, sizeof text, format, &parts));
    cell->rank = (double)instant;
}

void cell_add_duration(struct cell *cell, int64_t seconds, bool is_padded)
{
    int hours = (int)(seconds % DAY_S / HOUR_S);
    int minutes = (int)(seconds % HOUR_S / MINUTE_S);

    if (seconds >= DAY_S)
        cell_printf(cell, "%" PRId64 "-%02d:%02d", seconds / DAY_S, hours, minutes);
    else if (hours || is_padded)
        cell_printf(cell, "%0*d:%02d", is_padded ? 2 : 1, hours, minutes);
    else
        cell_printf(cell, "%d", minutes);
    cell_printf(cell, ":%02d", (int)(seconds % MINUTE_S));
    cell->rank = (double)seconds;
}

/* Slurm moves to the next unit only for a whole number of its halves. */
void cell_add_memory(struct cell *cell, int64_t mib, bool keeps_units)
{
    const char *unit = "MGTP";
    double size = (double)mib;

    for (; !keeps_units && unit[1] && size >= 1024 && fmod(size, 512) == 0; unit++)
        size /= 1024;
    cell_printf(cell, "%.*f%c", size == floor(size) ? 0 : 2, size, *unit);
    cell->rank = (double)mib;
}

const json_t *row_member(const struct row *row, const char *key)
{
    const char *dot = strchr(key, '.');

    return dot ? json_object_get(json_object_getn(row->item, key, (size_t)(dot - key)), dot + 1)
               : json_object_get(row->item, key);
}

static void add_scalar(struct cell *cell, const json_t *value)
{
    if (json_is_number(value)) {
        cell->rank = json_number_value(value);
        cell_printf(cell, "%.0f", cell->rank);
    } else if (json_is_string(value)) {
        cell_add_text(cell, json_string_value(value));
    }
}

void put_value(struct cell *cell, const struct row *row, const char *key)
{
    const json_t *value = row_member(row, key);

    add_scalar(cell, value);
    JSON_EACH (item, value) {
        cell_separate(cell, ",");
        add_scalar(cell, item);
    }
}

void put_instant(struct cell *cell, const struct row *row, const char *key)
{
    cell_add_instant(cell, wire_number(row->item, key, TIME_NONE));
}

void put_date(struct cell *cell, const struct row *row, const char *key)
{
    char text[TIME_TEXT_SIZE];

    if (member_exists(row->item, key))
        cell_printf(cell, "%s", time_format(wire_number(row->item, key, 0), text));
}

void put_duration(struct cell *cell, const struct row *row, const char *key)
{
    if (member_exists(row->item, key))
        cell_add_duration(cell, wire_number(row->item, key, 0), false);
}

void put_padded_duration(struct cell *cell, const struct row *row, const char *key)
{
    if (member_exists(row->item, key))
        cell_add_duration(cell, wire_number(row->item, key, 0), true);
}

void put_list_size(struct cell *cell, const struct row *row, const char *key)
{
    cell_printf(cell, "%zu", json_array_size(row_member(row, key)));
}

void put_bit(struct cell *cell, const struct row *row, const char *key)
{
    cell_printf(cell, "%d", json_is_true(row_member(row, key)));
}

void put_yes_no(struct cell *cell, const struct row *row, const char *key)
{
    cell_printf(cell, "%s", json_is_true(row_member(row, key)) ? "YES" : "NO");
}

void put_user_name(struct cell *cell, const struct row *row, const char *key)
{
    const json_t *id = row_member(row, key);
    const struct passwd *user =
        json_is_integer(id) ? getpwuid((uid_t)json_integer_value(id)) : NULL;

    if (user)
        cell_add_text(cell, user->pw_name);
    else
        add_scalar(cell, id);
}

void put_group_name(struct cell *cell, const struct row *row, const char *key)
{
    const json_t *id = row_member(row, key);
    const struct group *group =
        json_is_integer(id) ? getgrgid((gid_t)json_integer_value(id)) : NULL;

    if (group)
        cell_add_text(cell, group->gr_name);
    else
        add_scalar(cell, id);
}

void put_hosts(struct cell *cell, const struct row *row, const char *key)
{
    const json_t *value = row_member(row, key);
    text_list names = {0};

    add_scalar(cell, value);
    JSON_EACH (name, value) {
        if (json_is_string(name))
            ARRAY_PUSH(names, json_string_value(name));
    }
    cell_add_hosts(cell, &names);
}

/* Returns false if a field is absent. */
static bool expand_line(struct cell *out, const char *line, const struct field *fields,
                        const struct row *row)
{
    struct cell cell = {0};
    bool is_whole = true;

    for (;;) {
        size_t length = strcspn(line, "{\n");

        add_bytes(out, line, length);
        if (line[length] != '{')
            break;
        line += length + 1;

        char *name = xstrndup(line, strcspn(line, "}"));
        const struct field *field = field_named(fields, name);

        INVARIANT(field);
        is_whole &= cell_fill(&cell, field, row);
        add_bytes(out, cell.text.items, cell.text.count);
        line += strlen(name) + 1;
        free(name);
    }
    ARRAY_FREE(cell.text);
    return is_whole;
}

void template_print(const char *lines, const struct field *fields, const struct row *row,
                    bool is_one_line)
{
    struct cell out = {0};

    for (const char *line = lines; *line; line = strchr(line, '\n') + 1) {
        bool is_optional = *line == '?';

        out.text.count = 0;
        if (!expand_line(&out, line + is_optional, fields, row) && is_optional)
            continue;
        if (!is_one_line)
            puts(out.text.items);
        else if (out.text.count)
            printf("%s%s", line == lines ? "" : " ", out.text.items + strspn(out.text.items, " "));
    }
    if (is_one_line)
        putchar('\n');
    ARRAY_FREE(out.text);
}

void json_print(const json_t *value, size_t indent)
{
    json_dumpf(value, stdout, JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_INDENT(indent));
}
