/* evenq sweep: a grid or a sample of settings, into SQLite. */
#include "sim/testbed/sweep.h"

#include <sys/stat.h>

#include "base/sizes.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/places.h"
#include "cli/study.h"
#include "cli/sweep_script.h"
#include "cli/table.h"
#include "sim/json.h"
#include "sim/testbed/metric.h"

#define SWEEP_REPLICAS 4
#define SHARDS_DEFAULT 8
#define ROWS_SHOWN 15
#define FIRST_METRIC_COLUMN 4

static double metric_at(sqlite3_stmt *row, enum metric metric)
{
    int column = FIRST_METRIC_COLUMN + (int)metric;

    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

static const char *name_at(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);

    return text ? text : "";
}

/* A point at a time, so that memory does not grow with the sweep. */
static void print_points(struct sweep_file *file, int64_t runs)
{
    sqlite3_stmt *row = sweep_file_query(file, "SELECT * FROM results ORDER BY point");

    printf("{\"runs\": %lld, \"points\": [", (long long)runs);
    for (const char *gap = "\n"; sweep_file_row(file, row); gap = ",\n") {
        json_t *point = json_pack("{si so so si}", "point", sqlite3_column_int(row, 0), "policy",
                                  json_shown(name_at(row, 1)), "name", json_shown(name_at(row, 2)),
                                  "replicas", sqlite3_column_int(row, 3));

        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            json_object_set_new(point, METRICS[metric].key, json_figure(metric_at(row, metric)));
        fputs(gap, stdout);
        json_dumpf(point, stdout, 0);
        json_decref(point);
    }
    printf("\n]}\n");
}

static void print_best(struct sweep_file *file, int64_t runs)
{
    int64_t points = sweep_file_number(file, "SELECT count(*) FROM points");
    sqlite3_stmt *row = sweep_file_query(
        file, "SELECT * FROM results ORDER BY wait_mean_s NULLS LAST, point LIMIT %d", ROWS_SHOWN);
    struct table table = {.alignment = "lrrrrrr"};

    printf("Runs: %lld; points: %lld. By mean wait%s:\n\n", (long long)runs, (long long)points,
           points > ROWS_SHOWN ? ", the best" : "");
    table_add_all(&table, "", "mean wait", "p95 wait", "utilization", "unstarted", "killed",
                  "hours lost", NULL);
    while (sweep_file_row(file, row)) {
        table_add(&table, "%s", name_at(row, 2));
        for (size_t i = 0; i < COUNT_OF(OVERVIEW_METRICS); i++)
            table_add(
                &table, "%s",
                metric_say(METRICS[OVERVIEW_METRICS[i]].unit, metric_at(row, OVERVIEW_METRICS[i]))
                    .text);
    }
    table_flush(&table);
    printf("\nThe best of many is partly luck: check it with evenq compare, or use evenq tune.\n");
}

static enum status print_results(const struct options *options, struct sweep_file *file,
                                 struct notes *notes, struct error *err)
{
    int64_t runs = sweep_file_number(file, "SELECT count(*) FROM runs");

    print_notes(notes);
    if (options->json)
        print_points(file, runs);
    else if (options_value(options, "--shard"))
        printf("Shard %s is complete. Runs: %lld.\n", options_value(options, "--shard"),
               (long long)runs);
    else
        print_best(file, runs);
    return sweep_file_check(file, err) ? STATUS_DONE : STATUS_FAILED;
}

static bool read_shard(const char *text, struct sweep_order *order, struct error *err)
{
    char *copy = xstrdup(text);
    char *count = copy;
    const char *index = strsep(&count, "/");
    bool ok = count && integer_parse(count, 1, SWEEP_SHARDS_MAX, &order->shards, err) &&
              integer_parse(index, 1, order->shards, &order->shard, err);

    if (!ok) {
        error_set(err, "--shard: '%.80s' is not one of N shards", text);
        error_hint(err, "write I/N, from 1/N to N/N, with N at most %d", SWEEP_SHARDS_MAX);
    }
    free(copy);
    return ok;
}

static bool check_flags(const struct options *options, struct error *err)
{
    bool is_script = options_value(options, "--script");
    struct stat status;

    if (options->output && (strcmp(options->output, "-") == 0 ||
                            (stat(options->output, &status) == 0 && !S_ISREG(status.st_mode))))
        return FAIL(err, "-o %s: a sweep needs a file", options->output);
    if (!options->output && (is_script || options_value(options, "--shard")))
        return FAIL(err, "--shard and --script need -o FILE");
    if (is_script ? options_value(options, "--shard") : options_value(options, "--shards"))
        return FAIL(err, "--shards N goes with --script, and --shard I/N without it");
    ARRAY_EACH (operand, options->operands) {
        if (is_script && strcmp(*operand, "-") == 0)
            return FAIL(err, "the shards cannot read standard input; save the trace in a file");
    }
    if (!options_value(options, "--merge"))
        return true;
    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, "--merge") != 0 && strcmp(flag->name, "-o") != 0 &&
            strcmp(flag->name, "--json") != 0)
            return FAIL(err, "--merge takes the shards' files and -o, but not %s", flag->name);
    }
    return options->operands.count > 0 || FAIL(err, "--merge needs the shards' files");
}

/* At once, while an interrupt can still save the earlier one. */
static void warn_of_replacing(const char *path)
{
    struct notes notes = {0};

    notes_add(&notes,
              "%s holds another sweep, which this one will replace once it is complete; to keep "
              "it, rename it now",
              path);
    print_notes(&notes);
}

static enum status sweep(const struct options *options, struct study *study,
                         struct sweep_file *file, struct notes *notes, struct error *err)
{
    static const struct study_rules rules = {SWEEP_REPLICAS, SWEEP_RUNS_MAX, false};
    const char *shard = options_value(options, "--shard");
    struct sweep_order order = {
        .path = options->output, .shard = 1, .shards = 1, .warn_of_replacing = warn_of_replacing};
    int64_t shards = SHARDS_DEFAULT;
    int64_t kept = 0;

    if ((shard && !read_shard(shard, &order, err)) ||
        !options_number(options, "--shards", 1, SWEEP_SHARDS_MAX, &shards, err))
        return STATUS_USAGE;

    enum status status = study_load(options, &rules, study, notes, err);

    if (status != STATUS_DONE)
        return status;
    if (study_point_count(study) * study->replicas > SWEEP_RUNS_MAX) {
        error_set(err, "these flags make over %d runs", SWEEP_RUNS_MAX);
        return STATUS_USAGE;
    }
    if (options_value(options, "--script"))
        return sweep_script_print(options, options_value(options, "--script"), shards, err);

    char *command = options_command_line(&command_sweep, options);

    order.command = command;
    status = sweep_run(study, &order, file, &kept, notes, err) ? STATUS_DONE : STATUS_FAILED;
    if (status == STATUS_DONE && kept > 0)
        fprintf(stderr, "evenq: runs kept from an earlier start: %lld\n", (long long)kept);
    free(command);
    return status;
}

static enum status run_sweep(const struct options *options, struct notes *notes, struct error *err)
{
    struct sweep_file file = {0};
    struct study study = {0};
    enum status status =
        check_flags(options, err) ? outputs_check_place(options, "-o", err) : STATUS_USAGE;

    if (status == STATUS_DONE && !options_value(options, "--merge"))
        status = sweep(options, &study, &file, notes, err);
    else if (status == STATUS_DONE &&
             !(sweep_merge(&options->operands, options->output, &file, notes, err) &&
               places_fill(options, err)))
        status = STATUS_FAILED;
    if (status == STATUS_DONE && file.db)
        status = print_results(options, &file, notes, err);
    sweep_file_close(&file);
    study_clear(&study);
    return status;
}

const struct command command_sweep = {
    .name = "sweep",
    .operands = "[TRACE...]",
    .summary = "run a grid or a sample of settings, into SQLite",
    .details = "Until it is complete the file is FILE.partial, and the same command resumes "
               "it.\n" STUDY_KEYS_HELP,
    .example = "evenq sweep sacct.txt --site site/ --policy fairshare "
               "--vary fairshare.half_life=1d..28d:4 -o sweep.db",
    .shared = STUDY_SHARED_FLAGS | FLAG_OUTPUT,
    .flags =
        (const struct flag[]){
            STUDY_VARIANT_FLAGS,
            {"--samples", "N", "take N evenly spread points in place of the grid", false},
            STUDY_FLAGS("for each point (default 4)"),
            {"-o", "FILE", "the SQLite file of the results", false},
            {"--shard", "I/N", "do only this part, from 1/N to N/N", false},
            {"--merge", NULL, "the operands are the shards' files: join them", false},
            {"--script", "KIND", "print a script that runs the shards: slurm or parallel", false},
            {"--shards", "N", "for --script (default 8)", false},
            {0},
        },
    .run = run_sweep,
};
