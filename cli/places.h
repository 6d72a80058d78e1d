/* The files that a command writes: never over its inputs, and all of them or none. */
#pragma once

#include "cli/cli.h"

/* Whether both name one regular file. An `other` of "-" is whatever standard input comes from. */
bool places_are_same(const char *path, const char *other);

/* Fails if `path` is one of the inputs. The message begins with `flag`. */
bool places_spare_inputs(const struct options *options, const char *flag, const char *path,
                         struct error *err);

/* Puts the files that the command has written so far in their places, unless one of those is an
 * input. A command calls it before it prints much or works on; main calls it at the end.
 */
bool places_fill(const struct options *options, struct error *err);
