/* Steps through a text, for the readers of durations and of instants. */
#pragma once

#include "base/times.h"

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool take(const char **at, char expected)
{
    if (**at != expected)
        return false;
    ++*at;
    return true;
}

/* Reads one or more digits. A number above TIME_MAX stays above it, without overflow. */
static inline bool take_number(const char **at, int64_t *number)
{
    const char *first = *at;
    const char *next = first;
    int64_t value = 0;

    for (; is_digit(*next) && value <= TIME_MAX; next++)
        value = value * 10 + (*next - '0');
    while (is_digit(*next))
        next++;
    *at = next;
    *number = value;
    return next > first;
}
