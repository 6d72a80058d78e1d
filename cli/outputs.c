#include "cli/outputs.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/outfile.h"
#include "cli/json_print.h"
#include "cli/options.h"
#include "cli/places.h"
#include "cli/summary_table.h"
#include "sim/jobs_csv.h"
#include "sim/ledger_csv.h"
#include "sim/store.h"
#include "sim/summary_json.h"
#include "sim/swf_write.h"

enum output_format {
    OUTPUT_SQLITE,
    OUTPUT_CSV,
    OUTPUT_SWF,
    OUTPUT_FORMATS,
};

static enum output_format format_named(const char *name)
{
    static const char *const names[OUTPUT_FORMATS] = {"sqlite", "csv", "swf"};
    enum output_format format = 0;

    while (format < OUTPUT_FORMATS && strcasecmp(name, names[format]) != 0)
        format++;
    return format;
}

/* By --format, else by the file's ending, else SQLite. OUTPUT_FORMATS for a wrong --format. */
static enum output_format format_wanted(const struct options *options)
{
    const char *name = options_value(options, "--format");
    const char *point = options->output ? strrchr(options->output, '.') : NULL;

    if (name)
        return format_named(name);
    return point && format_named(point + 1) < OUTPUT_FORMATS ? format_named(point + 1)
                                                             : OUTPUT_SQLITE;
}

static bool is_dash(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

enum status outputs_check_place(const struct options *options, const char *flag, struct error *err)
{
    const char *path = options_value(options, flag);
    struct stat info;
    struct outfile probe;

    if (!path || is_dash(path))
        return STATUS_DONE;
    if (!places_spare_inputs(options, flag, path, err))
        return STATUS_USAGE;
    /* Opening a pipe and closing it again would end its reader. */
    if (stat(path, &info) == 0 && S_ISFIFO(info.st_mode))
        return STATUS_DONE;
    if (!outfile_open(&probe, path, err))
        return STATUS_FAILED;
    outfile_abandon(&probe);
    return STATUS_DONE;
}

static bool check_format(const struct options *options, struct error *err)
{
    const char *name = options_value(options, "--format");
    const char *point = options->output ? strrchr(options->output, '.') : NULL;

    if (format_wanted(options) == OUTPUT_FORMATS) {
        error_set(err, "--format: '%s' is not a format that -o writes", name);
        error_hint(err, "give sqlite, csv or swf");
    } else if (name && !options->output) {
        error_set(err, "--format says what -o writes, but there is no -o");
        error_hint(err, "add -o FILE, or -o - for standard output");
    } else if (point && strcasecmp(point, ".gz") == 0) {
        error_set(err, "-o does not compress what it writes");
        error_hint(err, "use a pipe: -o - --format csv | gzip > jobs.csv.gz");
    } else if (is_dash(options->output) && format_wanted(options) == OUTPUT_SQLITE) {
        error_set(err, "-o writes a SQLite file, which cannot go to standard output");
        error_hint(err, "name a file, or use --format csv, --json or --jobs - for a pipe");
    } else if (is_dash(options->output) && options->json) {
        error_set(err, "--json and -o - both ask for standard output");
        error_hint(err, "give -o a file's name");
    } else {
        return true;
    }
    return false;
}

enum status outputs_check(const struct options *options, struct error *err)
{
    const char *jobs = options->jobs;

    if (!check_format(options, err))
        return STATUS_USAGE;
    if (is_dash(jobs) && options->json) {
        error_set(err, "--json and --jobs - both ask for standard output");
        error_hint(err, "give --jobs a file's name");
        return STATUS_USAGE;
    }
    if (jobs && options->output &&
        (strcmp(jobs, options->output) == 0 || places_are_same(jobs, options->output))) {
        error_set(err, "--jobs and -o both name %s", jobs);
        error_hint(err, "give each its own file");
        return STATUS_USAGE;
    }

    enum status status = outputs_check_place(options, "--jobs", err);

    return status == STATUS_DONE ? outputs_check_place(options, "-o", err) : status;
}

static bool write_store(const struct command *command, const struct options *options,
                        const struct summary *summary, const struct notes *notes, struct error *err)
{
    char *line = options_command_line(command, options);
    struct provenance provenance = {.command = line,
                                    .policy = options->policy ? options->policy : "site",
                                    .seed = options->seed,
                                    .notes = notes};
    bool ok = store_write(options->output, summary, &provenance, err);

    free(line);
    return ok;
}

static bool write_table(const char *path, enum output_format format, const struct results *results,
                        struct notes *notes, struct error *err)
{
    struct outfile file;

    if (!outfile_open(&file, path, err))
        return false;
    if (format == OUTPUT_CSV)
        ledger_csv_write(file.stream, results);
    else
        swf_write(file.stream, results, notes);
    return outfile_commit(&file, err);
}

static bool write_jobs(const char *path, const struct results *results, struct error *err)
{
    struct outfile file;

    if (!outfile_open(&file, path, err))
        return false;
    jobs_csv_write(file.stream, results->workload, results->history);
    return outfile_commit(&file, err);
}

static bool write_files(const struct command *command, const struct options *options,
                        const struct results *results, const struct summary *summary,
                        struct notes *notes, struct error *err)
{
    enum output_format format = format_wanted(options);
    bool streams_jobs = is_dash(options->jobs);

    if (options->jobs && !streams_jobs && !write_jobs(options->jobs, results, err))
        return false;
    /* Files take their places before standard output is written, whose reader may stop early. */
    if (is_dash(options->output) && !places_fill(options, err))
        return false;
    if (options->output &&
        !(format == OUTPUT_SQLITE ? write_store(command, options, summary, notes, err)
                                  : write_table(options->output, format, results, notes, err)))
        return false;
    if (!places_fill(options, err))
        return false;
    print_notes(notes);
    return !streams_jobs || write_jobs(options->jobs, results, err);
}

static bool prints_table(const struct options *options, const struct results *results)
{
    return !options->json && !is_dash(options->jobs) && !is_dash(options->output) &&
           !results_are_demand(results);
}

enum status outputs_write(const struct command *command, const struct options *options,
                          const struct results *results, const struct summary *made,
                          struct notes *notes, struct error *err)
{
    bool needs_summary = options->json || prints_table(options, results) ||
                         (options->output && format_wanted(options) == OUTPUT_SQLITE);
    struct summary *own = needs_summary && !made ? summary_create(results) : NULL;
    const struct summary *summary = made ? made : own;
    bool ok = write_files(command, options, results, summary, notes, err);

    if (ok && options->json)
        print_json(summary_to_json(summary));
    else if (ok && prints_table(options, results))
        summary_table_print(summary, options);
    summary_destroy(own);
    return ok ? STATUS_DONE : STATUS_FAILED;
}
