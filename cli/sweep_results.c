#include "cli/sweep_results.h"

#include <math.h>
#include <sys/stat.h>

#include "replay/validate_words.h"
#include "sim/testbed/sweep_file.h"
#include "sim/testbed/variant.h"

/* Far beyond any run's figures, and far below what overflows an axis. */
#define FIGURE_MAX 1e100

bool sweep_results_are_named(const struct options *options)
{
    bool found = false;

    ARRAY_EACH (path, options->operands) {
        struct stat info;
        struct sweep_file file;
        struct sweep_label label;
        struct error unused;

        /* Looking into a pipe would empty it. */
        if (stat(*path, &info) != 0 || !S_ISREG(info.st_mode))
            continue;
        found |= sweep_file_open(&file, *path, &label, &unused) ||
                 sweep_file_number(&file, "PRAGMA application_id") == SWEEP_APPLICATION_ID;
        sweep_file_close(&file);
    }
    return found;
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words;
}

bool sweep_results_check(const struct options *options, const char *const *own, struct error *err)
{
    static const char *const common[] = {"-o", "--format", "--tz", "--anonymize", NULL};

    if (options->operands.count != 1) {
        error_set(err, "one sweep's file is needed, and nothing else");
        error_hint(err, "evenq sweep -o FILE makes one, and evenq sweep --merge joins shards");
        return false;
    }
    ARRAY_EACH (flag, options->given) {
        if (!is_among(flag->name, common) && !is_among(flag->name, own)) {
            error_set(err, "%s does not go with a sweep's file, whose runs are made", flag->name);
            error_hint(err, "leave it out, or run evenq sweep again");
            return false;
        }
    }
    return true;
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);

    return text ? text : "";
}

static double number_at(sqlite3_stmt *row, int column)
{
    double number = sqlite3_column_double(row, column);

    return sqlite3_column_type(row, column) == SQLITE_NULL || !isfinite(number) ? NAN : number;
}

/* Returns the points' policies. */
static struct sweep_dimension read_points(struct sweep_file *file, struct sweep_results *sweep)
{
    struct sweep_dimension policies = {.key = POLICY_DIMENSION};
    char *columns = NULL;
    double allowed = NAN;

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        say_more(&columns, "avg(%s), ", METRICS[metric].key);

    sqlite3_stmt *row =
        sweep_file_query(file,
                         "SELECT %s name, policy, count(*), max(jobs_unstarted + jobs_killed)"
                         " FROM runs JOIN points USING (point) GROUP BY point ORDER BY point",
                         columns);

    while (sweep_file_row(file, row)) {
        struct sweep_point point = {.name =
                                        intern_keep(&sweep->strings, text_at(row, METRIC_COUNT))};

        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            point.metrics[metric] = number_at(row, (int)metric);
        if (sweep->points.count == 0) {
            sweep->replicas = (size_t)sqlite3_column_int64(row, METRIC_COUNT + 2);
            allowed = number_at(row, METRIC_COUNT + 3);
        }
        point.drops_jobs =
            point.metrics[METRIC_UNSTARTED] + point.metrics[METRIC_KILLED] >= allowed + 1;
        ARRAY_PUSH(sweep->points, point);
        ARRAY_PUSH(policies.value_of,
                   intern_add_text(&policies.values, text_at(row, METRIC_COUNT + 1)));
    }
    free(columns);
    return policies;
}

static void read_settings(struct sweep_file *file, struct sweep_results *sweep)
{
    sqlite3_stmt *row = sweep_file_query(
        file, "SELECT key, value, dimension FROM settings ORDER BY dimension, point");
    int64_t last = 0;

    while (sweep_file_row(file, row)) {
        const char *key = intern_keep(&sweep->strings, text_at(row, 0));

        if (sweep->dimensions.count == 0 || ARRAY_LAST(sweep->dimensions).key != key ||
            sqlite3_column_int64(row, 2) != last)
            ARRAY_PUSH(sweep->dimensions, (struct sweep_dimension){.key = key});
        last = sqlite3_column_int64(row, 2);

        struct sweep_dimension *dimension = &ARRAY_LAST(sweep->dimensions);

        ARRAY_PUSH(dimension->value_of, intern_add_text(&dimension->values, text_at(row, 1)));
    }
}

static bool check_whole(struct sweep_file *file, const struct sweep_label *label, struct error *err)
{
    int64_t runs = sweep_file_number(file, "SELECT count(*) FROM runs");

    if (!sweep_file_check(file, err))
        return false;
    if (label->shards > 1) {
        error_set(err, "%s: is only shard %lld of %lld", file->path, (long long)label->shard,
                  (long long)label->shards);
        error_hint(err, "join the shards first, with evenq sweep --merge");
        return false;
    }
    if (runs == label->runs && runs > 0)
        return sweep_file_check_links(file, err);
    error_set(err, "%s: has %lld of the sweep's %lld runs", file->path, (long long)runs,
              (long long)label->runs);
    error_hint(err, "run the same evenq sweep again, which goes on from there");
    return false;
}

static bool check_dimensions(const struct options *options, const struct sweep_results *sweep,
                             const char *path, struct error *err)
{
    ARRAY_EACH (dimension, sweep->dimensions) {
        const char *key = dimension->key;

        if (dimension->value_of.count != sweep->points.count || sweep->points.count == 0)
            return FAIL(err, "%s: is damaged: not every point has a value of %.80s", path, key);
        if (options_value(options, "--anonymize") &&
            (options_shown_set(options, key) != key || strcmp(key, OVERLAY_KEY) == 0))
            return FAIL(err,
                        "%s: varies an overlay or a named limit, which may hold names, so it does "
                        "not go with --anonymize",
                        path);
    }
    return true;
}

static bool check_figures(const struct sweep_results *sweep, const char *path, struct error *err)
{
    ARRAY_EACH (point, sweep->points) {
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
            if (fabs(point->metrics[metric]) > FIGURE_MAX) {
                error_set(err, "%s: is damaged: %.80s has a %s of %g", path, point->name,
                          METRICS[metric].key, point->metrics[metric]);
                error_hint(err, "remove the file, and run its evenq sweep again");
                return false;
            }
        }
    }
    return true;
}

static void describe(const struct options *options, struct sweep_file *file,
                     struct sweep_results *sweep)
{
    char *source =
        xasprintf("%s from %s, with %s each", say_count((double)sweep->points.count, "point").text,
                  basename(file->path), say_count((double)sweep->replicas, "run").text);
    sqlite3_stmt *row = sweep_file_query(file, "SELECT value FROM meta WHERE key = 'command'");

    while (sweep_file_row(file, row)) {
        const char *site = strstr(text_at(row, 0), " --site ");

        sweep->has_sites = site && strstr(site + 1, " --site ");
        if (!options_value(options, "--anonymize"))
            sweep->command = intern_keep(&sweep->strings, text_at(row, 0));
    }
    sweep->source = intern_keep(&sweep->strings, source);
    free(source);
}

bool sweep_results_read(const struct options *options, struct sweep_results *sweep,
                        struct error *err)
{
    const char *path = options->operands.items[0];
    struct sweep_file file;
    struct sweep_label label;
    bool ok = sweep_file_open(&file, path, &label, err);

    *sweep = (struct sweep_results){0};
    if (!ok && !*err->hint)
        error_hint(err, "name the file that evenq sweep -o wrote");
    if (ok && (ok = check_whole(&file, &label, err))) {
        struct sweep_dimension policies = read_points(&file, sweep);

        read_settings(&file, sweep);
        ARRAY_PUSH(sweep->dimensions, policies);
        describe(options, &file, sweep);
        ok = sweep_file_check(&file, err) && check_dimensions(options, sweep, path, err) &&
             check_figures(sweep, path, err);
    }
    sweep_file_close(&file);
    return ok;
}

void sweep_results_clear(struct sweep_results *sweep)
{
    ARRAY_EACH (dimension, sweep->dimensions) {
        intern_clear(&dimension->values);
        ARRAY_FREE(dimension->value_of);
    }
    ARRAY_FREE(sweep->dimensions);
    ARRAY_FREE(sweep->points);
    intern_clear(&sweep->strings);
}
