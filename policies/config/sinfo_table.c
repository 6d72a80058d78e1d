#include "policies/config/sinfo_table.h"

#include <ctype.h>
#include <strings.h>

#include "base/textfile.h"

#define DIGITS "0123456789"
#define UNUSED "unused"
/* Of a listing without a header: smaller numbers count CPUs, and larger ones MiB. */
#define LEAST_MEMORY_MIB 1024

struct cell {
    const char *text;
    size_t start;
};

typedef ARRAY(struct cell) cell_list;

struct table {
    struct import *import;
    struct conf *rows;
    struct conf_pair place;
    char delimiter[2];
    cell_list header;
    size_t header_length;
};

bool sinfo_is_out_of_service(const char *state)
{
    return starts_with_any(state, ANY("down", "drain", "drng", "fail", "maint", "inval", "fut"));
}

static bool sinfo_is_state(const char *text)
{
    char *word = xstrndup(text, strcspn(text, "*~#!%$@^-+"));
    bool is_state = is_any_of(word, ANY("alloc", "allocated", "mix", "mixed", "idle", "comp",
                                        "completing", "resv", "reserved", "plnd", "planned", "unk",
                                        "unknown", "boot", "reboot")) ||
                    sinfo_is_out_of_service(word);

    free(word);
    return is_state;
}

static const char *keep_trimmed(struct table *table, const char *text, size_t length)
{
    char *copy = xstrndup(text, length);
    const char *kept = intern_keep(&table->rows->strings, textfile_trim(copy));

    free(copy);
    return kept;
}

static void split(struct table *table, const char *line, cell_list *cells)
{
    bool is_spaced = *table->delimiter == ' ';

    for (size_t at = 0;; at++) {
        at += is_spaced ? strspn(line + at, " \t") : 0;

        size_t length = strcspn(line + at, is_spaced ? " \t" : table->delimiter);

        if (length || !is_spaced)
            ARRAY_PUSH(*cells, (struct cell){keep_trimmed(table, line + at, length), at});
        at += length;
        if (!line[at])
            return;
    }
}

static size_t column_end(const struct table *table, size_t column)
{
    return column + 1 < table->header.count ? table->header.items[column + 1].start
                                            : table->header_length;
}

/* For a row with an empty cell, or two that touch. Fails unless the header's places fit it. */
static bool split_by_place(struct table *table, const char *line, cell_list *cells)
{
    size_t length = strlen(line);

    cells->count = 0;
    for (size_t i = 0; i < table->header.count; i++) {
        size_t start = table->header.items[i].start;
        size_t end = i + 1 < table->header.count ? column_end(table, i) : length;
        const char *text = start < length ? keep_trimmed(table, line + start, end - start) : "";
        bool is_typed = strcasecmp(table->header.items[i].text, "REASON") == 0;

        if (!is_typed && (strchr(text, ' ') || (start >= length && i > 0)))
            return false;
        ARRAY_PUSH(*cells, (struct cell){text, start});
    }
    return true;
}

/* sinfo cuts a value to its column's width without a sign. */
static bool check_width(struct table *table, size_t column, const struct cell *cell)
{
    const struct cell *heading = &table->header.items[column];
    size_t width = column_end(table, column) - heading->start;
    size_t length = strlen(cell->text);
    bool is_gres = strcasecmp(heading->text, "GRES") == 0;
    bool is_list = is_gres || starts_with_any(heading->text, ANY("AVAIL_F", "FEATURES"));
    bool is_name = is_any_of(heading->text, ANY("NODELIST", "HOSTNAMES", "NODE_ADDR", "PARTITION"));
    /* A format of -o puts a space between its columns, and one of -O does not. */
    bool is_full = length == width || (is_list && length + 1 == width);
    bool is_padded = width > strlen(heading->text) + 1 || (is_list && !is_gres);

    if (*table->delimiter != ' ' || cell->start != heading->start || !is_full || !is_padded ||
        !(is_list || is_name) || strcmp(cell->text, "(null)") == 0)
        return true;

    const char *last = strrchr(cell->text, ':');

    if (is_gres && cell->text[length - 1] != ')' &&
        !(last && last[1] && !last[1 + strspn(last + 1, DIGITS)]))
        return FAIL(table->import->err, "GRES: \"%s\" was cut short", cell->text);
    import_guess(table->import, "%s is whole, though values fill the column and may have been cut",
                 heading->text);
    return true;
}

static bool read_row(struct table *table, const char *line)
{
    cell_list cells = {0};
    bool ok = true;

    split(table, line, &cells);

    size_t count = cells.count;

    if (table->header.count == 0)
        for (size_t i = 0; i < count; i++)
            ARRAY_PUSH(table->header, (struct cell){UNUSED, 0});
    if (count > table->header.count && strcasecmp(ARRAY_LAST(table->header).text, "REASON") == 0)
        cells.count = table->header.count;
    else if (count != table->header.count && !(*table->delimiter == ' ' && table->header_length &&
                                               split_by_place(table, line, &cells)))
        ok = FAIL(table->import->err, "the row has %zu fields, but the first line has %zu", count,
                  table->header.count);
    if (ok)
        ARRAY_PUSH(table->rows->lines, (conf_line){0});
    for (size_t i = 0; ok && i < cells.count; i++) {
        ok = !table->header_length || check_width(table, i, &cells.items[i]);
        ARRAY_PUSH(ARRAY_LAST(table->rows->lines),
                   conf_pair_at(&table->place, table->header.items[i].text, cells.items[i].text));
    }
    free(cells.items);
    return ok;
}

/* What a column's values have in common. */
struct look {
    bool is_number, is_cpu_states, is_state, is_word;
    bool has_gres, has_use, has_star;
    long least;
};

static struct look look_at(const struct conf *rows, size_t column)
{
    struct look look = {.is_number = true,
                        .is_cpu_states = true,
                        .is_state = true,
                        .is_word = true,
                        .least = INT32_MAX};

    ARRAY_EACH (row, rows->lines) {
        const char *text = row->items[column].value;
        bool starts_with_digit = isdigit((unsigned char)*text);

        look.is_number &= starts_with_digit && !text[strspn(text, DIGITS "+")];
        look.is_cpu_states &= strchr(text, '/') && !text[strspn(text, DIGITS "/")];
        look.is_state &= sinfo_is_state(text);
        look.is_word &= *text && !strpbrk(text, ":(/") && !is_any_of(text, ANY("up", "infinite"));
        look.has_gres |= !starts_with_digit && strchr(text, ':');
        look.has_use |= strstr(text, "(IDX:") != NULL;
        look.has_star |= strchr(text, '*') != NULL;
        look.least = min64(look.least, strtol(text, NULL, 10));
    }
    return look;
}

static const char *guess_heading(const struct look *look)
{
    if (look->is_number)
        return look->least >= LEAST_MEMORY_MIB ? "MEMORY" : look->least > 0 ? "CPUS" : UNUSED;
    if (look->is_cpu_states)
        return "CPUS(A/I/O/T)";
    if (look->is_state)
        return "STATE";
    if (look->has_gres)
        return look->has_use ? UNUSED : "GRES";
    if (look->is_word)
        return look->has_star ? "PARTITION" : "NODELIST";
    return UNUSED;
}

/* Of columns that look alike, the first is taken; of numbers the largest, since the others tell
 * what is free or in use.
 */
static void guess_headings(struct table *table)
{
    cell_list *header = &table->header;
    struct look *looks = xcalloc(header->count, sizeof *looks);
    char *said = xstrdup("");

    for (size_t i = 0; i < header->count; i++) {
        looks[i] = look_at(table->rows, i);
        header->items[i].text = guess_heading(&looks[i]);
        for (size_t rival = 0; rival < i; rival++) {
            bool wins = looks[i].is_number && looks[i].least > looks[rival].least;

            if (strcmp(header->items[rival].text, header->items[i].text) == 0)
                header->items[wins ? rival : i].text = UNUSED;
        }
    }
    for (size_t i = 0; i < header->count; i++) {
        char *longer = xasprintf("%s%s%s", said, i ? ", " : "", header->items[i].text);

        free(said);
        said = longer;
        ARRAY_EACH (row, table->rows->lines)
            row->items[i].key = header->items[i].text;
    }
    import_guess(table->import, "the columns, which have no header, are %s", said);
    free(said);
    free(looks);
}

static void choose_delimiter(struct table *table, const char *line, bool is_header)
{
    const char *found = strpbrk(line, is_header ? "|;," : "|;");

    *table->delimiter = *(found ? found : " ");
}

bool sinfo_table_read(struct import *import, const struct site_file *file, struct conf *rows)
{
    struct table table = {.import = import, .rows = rows, .place = {.path = file->path}};
    bool has_header = site_text_matches(file->text, SINFO_HEADER);
    char *rest = file->text;
    bool ok = true;

    for (char *line; ok && (line = textfile_next_line(&rest));) {
        table.place.line++;
        if (!line[strspn(line, "| \t")] || *line == '#')
            continue;
        /* sinfo -l puts the date above its header. */
        if (has_header && !table.header.count && !site_text_matches(line, SINFO_HEADER))
            continue;
        if (table.header.count == 0)
            choose_delimiter(&table, line, has_header);
        if (has_header && table.header.count == 0) {
            split(&table, line, &table.header);
            table.header_length = strlen(line);
        } else {
            ok = read_row(&table, line);
        }
    }
    if (!ok) {
        error_locate(import->err, "%s:%u", file->path, table.place.line);
        error_hint(import->err, "export it again with: %s", SINFO_COMMAND);
    } else if (!has_header) {
        guess_headings(&table);
    }
    free(table.header.items);
    return ok;
}
