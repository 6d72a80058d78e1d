/* A listing of sinfo as a table, whatever its format string: delimited, spaced or in fixed widths,
 * and with or without a header.
 */
#pragma once

#include "policies/config/site_files.h"
#include "policies/config/slurm_conf.h"

/* Makes each row a line of pairs, whose keys are sinfo's headings. Without a header those are
 * guessed from the values, and said.
 */
bool sinfo_table_read(struct import *import, const struct site_file *file, struct conf *rows);

/* Whether a node's state keeps jobs off it. */
bool sinfo_is_out_of_service(const char *state);
