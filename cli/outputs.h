/* Where the results of history and simulate go: the summary, --jobs and -o. */
#pragma once

#include "cli/cli.h"
#include "sim/summary.h"

#define OUTPUTS_FORMAT_FLAG                                                                        \
    {                                                                                              \
        "--format", "F", "sqlite, csv or swf, where the name given to -o does not tell", false     \
    }

/* Refuses the file that `flag` names if it is one of the inputs or cannot be written. */
enum status outputs_check_place(const struct options *options, const char *flag, struct error *err);

/* Refuses, before any work is done, places that clash or cannot be written. */
enum status outputs_check(const struct options *options, struct error *err);

/* Writes the files and the summary, and prints the notes before anything on standard output. `made`
 * is the summary of `results`, or NULL to have one made if an output needs it.
 */
enum status outputs_write(const struct command *command, const struct options *options,
                          const struct results *results, const struct summary *made,
                          struct notes *notes, struct error *err);
