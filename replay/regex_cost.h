/* Tells the extended regular expressions that the C library cannot afford. It writes each
 * repetition out, and follows every way of matching nothing, so that a dozen characters can take
 * all memory, overflow the stack or never end.
 */
#pragma once

#include "base/error.h"

/* Leaves faults of syntax to regcomp. */
bool regex_check_cost(const char *text, struct error *err);
