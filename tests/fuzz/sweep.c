/* Sweeps' files: one, or two shards with a line of a form feed between them. Each is SQLite's own
 * bytes, or else rows for a sweep's tables: lines of "TABLE|VALUE|...", where what is left out is
 * NULL. With a first line "plot", the results are drawn too, which is slow.
 */
#include "sim/testbed/sweep.h"
#include "cli/experiment_pictures.h"
#include "tests/fuzz/harness.h"

static const struct {
    const char *name;
    int columns;
} TABLES[] = {{"meta", 2}, {"points", 3}, {"settings", 4}, {"runs", 4 + METRIC_COUNT}};

static bool begins_with(struct bytes input, const char *text)
{
    return input.size >= strlen(text) && memcmp(input.data, text, strlen(text)) == 0;
}

/* A row that the table's own constraints refuse is left out. */
static void insert(sqlite3 *db, char *line)
{
    const char *table = strsep(&line, "|");

    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        if (strcmp(table, TABLES[i].name) != 0)
            continue;

        sqlite3_str *sql = sqlite3_str_new(db);

        sqlite3_str_appendf(sql, "REPLACE INTO %s VALUES (", table);
        for (int column = 0; column < TABLES[i].columns; column++)
            sqlite3_str_appendf(sql, "%s%Q", column ? ", " : "", strsep(&line, "|"));
        sqlite3_str_appendall(sql, ")");
        sqlite3_exec(db, sqlite3_str_value(sql), NULL, NULL, NULL);
        sqlite3_free(sqlite3_str_finish(sql));
    }
}

static char *write_file(const char *name, struct bytes input)
{
    if (begins_with(input, "SQLite"))
        return folder_write(name, input);

    char *path = folder_write(name, (struct bytes){"", 0});
    struct sweep_file file;
    struct error err;

    sweep_file_begin_draft(&file, path, NULL, &(struct sweep_label){"digest", 1, 1, 1});
    while (input.size) {
        char *line = bytes_text(bytes_cut(&input, "\n"));

        insert(file.db, line);
        free(line);
    }
    require(sweep_file_finish(&file, NULL, &err), &err);
    sweep_file_close(&file);
    return path;
}

static void draw(const struct sweep_results *sweep)
{
    struct sweep_axes axes;
    struct error err = {0};

    require(sweep_axes_choose(sweep, NULL, &axes, &err), &err);

    struct picture *pictures[] = {
        picture_of_heatmap(sweep, axes, METRIC_WAIT_MEAN, PICTURE_SVG, &err),
        picture_of_front(sweep, METRIC_WAIT_MEAN, METRIC_UTILIZATION, PICTURE_SVG, &err)};

    explained(pictures[0] && pictures[1], &err);
    for (size_t i = 0; i < COUNT_OF(pictures); i++)
        picture_destroy(pictures[i]);
}

/* Aborts unless the file has all the runs that its label promises, in these rows. */
static void require_all_runs(const char *path, const char *rows)
{
    struct sweep_file file;
    struct sweep_label label;
    struct error err;

    require(sweep_file_open(&file, path, &label, &err), &err);

    int64_t runs = sweep_file_number(&file, "SELECT count(*) FROM %s", rows);

    INVARIANT(runs == label.runs || !sweep_file_check(&file, &err));
    sweep_file_close(&file);
}

static bool show(const char *path, bool draws)
{
    struct options options = {.operands = {.items = &path, .count = 1}};
    struct sweep_results sweep;
    struct error err = {0};
    bool ok = explained(sweep_results_read(&options, &sweep, &err), &err);

    if (ok) {
        INVARIANT(sweep_results_are_named(&options) && sweep.points.count > 0);
        require_all_runs(path, "runs JOIN points USING (point)");
        ARRAY_EACH (dimension, sweep.dimensions)
            INVARIANT(dimension->value_of.count == sweep.points.count);
        if (draws)
            draw(&sweep);
    }
    sweep_results_clear(&sweep);
    return ok;
}

static bool merge(const text_list *shards, const char *path)
{
    struct sweep_file file;
    struct notes notes = {0};
    struct error err = {0};
    bool ok = explained(sweep_merge(shards, path, &file, &notes, &err), &err);

    sweep_file_close(&file);
    notes_clear(&notes);
    if (ok)
        require_all_runs(path, "runs");
    return ok;
}

bool fuzz_sweep(struct bytes input)
{
    char *merged = xasprintf("%s/merged", folder_reset());
    bool draws = begins_with(input, "plot\n");
    char *first = write_file("first", bytes_cut(&input, "\f\n"));
    char *second = input.size ? write_file("second", input) : NULL;
    text_list shards = {.items = (const char *[]){first, second}, .count = second ? 2 : 1};
    bool ok = merge(&shards, merged);

    ok &= show(ok && second ? merged : first, draws);
    free(second);
    free(first);
    free(merged);
    return ok;
}
