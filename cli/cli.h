/* What the commands of the evenq program share. A command is one file that defines a `struct
 * command`, and one line in the table in main.c.
 */
#pragma once

#include "base/notes.h"
#include "replay/source.h"
#include "sim/run.h"

enum status {
    STATUS_DONE,
    STATUS_FAILED, /* Bad input, or the work could not be done. */
    STATUS_USAGE,
};

/* The flags that mean the same to every command that takes them. */
enum shared_flag {
    FLAG_SITE = 1,
    FLAG_POLICY = 2,
    FLAG_SET = 4,
    FLAG_SEED = 8,
    FLAG_TZ = 16, /* Takes effect before the command runs. */
    FLAG_JSON = 32,
    FLAG_JOBS = 64,
    FLAG_WORKLOAD = 128,
    FLAG_OUTPUT = 256,
    FLAG_FROM = 512, /* These two go together; inputs_read_window reads them. */
    FLAG_TO = 1024,
};

struct flag {
    const char *name;  /* "--days" */
    const char *value; /* "N", for the help; NULL for a flag that takes none. */
    const char *help;
    bool repeats; /* Otherwise giving it twice is a usage error. */
};

struct given_flag {
    const char *name;
    const char *value; /* "" for a flag that takes none. */
};

/* A parsed command line. Texts are borrowed from argv, and are NULL where not given. */
struct options {
    text_list operands;
    const char *site;
    const char *policy; /* The last, for a command that lets --policy repeat. */
    text_list sets;
    uint64_t seed;
    bool json;
    const char *jobs;
    const char *workload;
    const char *output;
    bool allows_no_jobs; /* Set by a command that has something to show of an empty trace. */
    ARRAY(struct given_flag) given; /* Every flag, shared or not, in the order given. */
};

struct command {
    const char *name;
    const char *operands; /* "TRACE...", "[TRACE...]" or NULL. Without brackets one is required. */
    const char *summary;  /* One line, in lower case. */
    const char *details;  /* Lines for `evenq NAME --help`, each ending in a newline; or NULL. */
    const char *example;  /* A whole command line. */
    unsigned shared;      /* enum shared_flag */
    /* Its own flags, ended by one without a name; or NULL. One that is named like a shared flag
     * replaces that flag's help and `repeats`, and still fills its field in `options`.
     */
    const struct flag *flags;
    /* Results go to stdout, whose write errors main checks. Afterwards main prints what is left in
     * `notes`, and `err` unless the status is STATUS_DONE.
     */
    enum status (*run)(const struct options *options, struct notes *notes, struct error *err);
    void (*print_more_help)(void); /* What follows `details` and comes from a table; or NULL. */
};

extern const struct command command_history;
extern const struct command command_simulate;
extern const struct command command_validate;
extern const struct command command_compare;
extern const struct command command_sweep;
extern const struct command command_tune;
extern const struct command command_explain;
extern const struct command command_shadow;
extern const struct command command_site;
extern const struct command command_plot;
extern const struct command command_report;
extern const struct command command_generate;
extern const struct command command_fit;
extern const struct command command_audit;
extern const struct command command_usage;
extern const struct command command_export;

/* The last value of a flag, or NULL if it was not given. */
const char *options_value(const struct options *options, const char *name);

/* Every value of a flag, in the order given. The caller frees the items. */
text_list options_values(const struct options *options, const char *name);

/* A shallow copy whose `given` lacks one flag. The caller frees the items of that list. */
struct options options_without(const struct options *options, const char *name);

/* A flag's whole number. Where it is not given, `value` is kept. A failure is a usage error. */
bool options_number(const struct options *options, const char *flag, int64_t least, int64_t most,
                    int64_t *value, struct error *err);

/* One of `sets` as an output may show it: under --anonymize, without anyone's name. */
const char *options_shown_set(const struct options *options, const char *assignment);

/* What a command works on. */
struct inputs {
    struct workload *workload;
    struct site *site;
    struct window window;
};

/* Reads the operands as traces, reports their rows on stderr, and applies --owner and --anonymize.
 * Returns NULL on failure.
 */
struct workload *inputs_read_traces(const struct options *options, struct notes *notes,
                                    struct error *err);

/* Reads --from and --to as dates, or for a workload without dates as the time since zero. A failure
 * is a usage error.
 */
bool inputs_read_window(const struct options *options, const struct workload *workload,
                        struct window *window, struct notes *notes, struct error *err);

/* Reads one such flag, if it is given. */
bool inputs_read_instant(const struct options *options, const char *flag, bool has_dates,
                         sched_time *instant, struct error *err);

/* Whether the site is --site or one stored in the trace, and so is not inferred. */
bool inputs_have_site(const struct options *options, const struct workload *workload);

/* --site, the trace's stored site or an inferred one, for a command that simulates nothing. Returns
 * NULL on failure.
 */
struct site *inputs_find_site(const struct options *options, const struct workload *workload,
                              struct notes *notes, struct error *err);

/* trace_settle, for the workload and the site that were just loaded. */
void inputs_settle(const struct options *options, struct inputs *inputs, struct notes *notes);

/* Finds the site likewise; then applies `policy`, unless NULL,
 * and every --set. With a workload, which may be NULL if --site is given, the site is ready for
 * run_simulate. Returns NULL on failure.
 */
struct site *inputs_load_site(const struct options *options, const char *policy,
                              const struct workload *workload, struct notes *notes,
                              struct error *err);

/* The traces, the window and the site under --policy and --set. Without traces, the workload is
 * generated from
 * --workload, or else from the preset of the site's name. On failure holds nothing.
 */
enum status inputs_load(const struct options *options, struct inputs *inputs, struct notes *notes,
                        struct error *err);

void inputs_clear(struct inputs *inputs);

/* Fails, saying what to run instead, if the workload has no recorded history. */
bool inputs_require_history(const struct options *options, const struct workload *workload,
                            struct error *err);

/* Prints the notes as warnings on stderr, and empties them. */
void print_notes(struct notes *notes);

void print_error(const struct error *err);

void print_row_counts(const struct row_counts *rows);

/* Keeps one line up to date on stderr, if that is a terminal. NULL removes the line. */
void print_progress(const struct progress *progress);

/* The same for a study's runs, with the time left. The line goes once all are done. */
void print_run_progress(size_t done, size_t runs, double elapsed_s);
