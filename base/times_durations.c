/* Durations, from and to text. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/array.h"
#include "base/times_scan.h"

/* "[D-]A[:B[:C]]" */
struct clock_text {
    bool has_days;
    int64_t days;
    int count;
    int64_t parts[3];
};

static bool read_clock(const char *at, struct clock_text *clock)
{
    *clock = (struct clock_text){.count = 1};
    if (!take_number(&at, &clock->parts[0]))
        return false;
    if (take(&at, '-')) {
        clock->has_days = true;
        clock->days = clock->parts[0];
        if (!take_number(&at, &clock->parts[0]))
            return false;
    }
    while (clock->count < 3 && take(&at, ':')) {
        if (!take_number(&at, &clock->parts[clock->count++]))
            return false;
    }
    return !*at;
}

static int64_t clock_seconds(const struct clock_text *clock)
{
    const int64_t *parts = clock->parts;

    if (clock->has_days || clock->count == 3)
        return clock->days * DAY_S + parts[0] * HOUR_S + parts[1] * MINUTE_S + parts[2];
    return parts[0] * MINUTE_S + parts[1];
}

static bool accept_duration(const char *text, double amount, int64_t *seconds, struct error *err)
{
    if (amount > (double)TIME_MAX) {
        error_set(err, "\"%.80s\" is too long a duration", text);
        error_hint(err, "write unlimited for no limit");
        return false;
    }
    *seconds = llround(amount);
    return true;
}

static const struct {
    char letter;
    int64_t seconds;
} units[] = {{'w', WEEK_S}, {'d', DAY_S}, {'h', HOUR_S}, {'m', MINUTE_S}, {'s', 1}};

static bool take_decimal(const char **at, double *amount)
{
    int64_t whole;

    if (!take_number(at, &whole))
        return false;
    *amount = (double)whole;
    if (!take(at, '.'))
        return true;

    const char *first = *at;

    for (double place = 1; is_digit(**at); ++*at) {
        place /= 10;
        *amount += (**at - '0') * place;
    }
    return *at > first;
}

/* "90" or "1h30m": units from the largest down, each at most once. */
static bool read_units(const char *at, double *total)
{
    size_t unit = 0;
    double amount;

    *total = 0;
    do {
        if (!take_decimal(&at, &amount))
            return false;
        if (!*at && unit == 0) {
            *total = amount;
            return true;
        }
        while (unit < COUNT_OF(units) && units[unit].letter != (*at | 0x20))
            unit++;
        if (unit == COUNT_OF(units))
            return false;
        *total += amount * (double)units[unit++].seconds;
        at += 1 + (at[1] == ' ');
    } while (*at);
    return true;
}

bool duration_parse(const char *text, int64_t *seconds, struct error *err)
{
    struct clock_text clock;
    double amount;

    if (strcasecmp(text, "unlimited") == 0) {
        *seconds = TIME_NEVER;
        return true;
    }
    if (read_units(text, &amount))
        return accept_duration(text, amount, seconds, err);
    /* "1:30" is left out: it is minutes to Slurm and hours to OAR. */
    if (read_clock(text, &clock) && (clock.count == 3 || (clock.has_days && clock.count == 2)))
        return accept_duration(text, (double)clock_seconds(&clock), seconds, err);
    error_set(err, "\"%.80s\" is not a duration", text);
    error_hint(err, "write seconds, or a form like 15m, 1.5h, 1h30m, 7d, 1:30:00 or 2-12:00:00");
    return false;
}

bool duration_parse_slurm(const char *text, int64_t *seconds, struct error *err)
{
    struct clock_text clock;

    if (read_clock(text, &clock))
        return accept_duration(text, (double)clock_seconds(&clock), seconds, err);
    if (strcasecmp(text, "UNLIMITED") == 0 || strcasecmp(text, "INFINITE") == 0) {
        *seconds = TIME_NEVER;
        return true;
    }
    error_set(err, "\"%.80s\" is not a duration as Slurm writes them", text);
    error_hint(err, "write minutes, M:S, H:M:S, D-H, D-H:M, D-H:M:S or UNLIMITED");
    return false;
}

char *duration_format(int64_t seconds, char out[TIME_TEXT_SIZE])
{
    int used = 0;

    if (seconds >= TIME_NEVER) {
        snprintf(out, TIME_TEXT_SIZE, "unlimited");
    } else if (seconds < 2 * MINUTE_S && seconds != MINUTE_S) {
        snprintf(out, TIME_TEXT_SIZE, "%" PRId64 "s", seconds);
    } else {
        /* Weeks are written as days. */
        for (size_t unit = 1; unit < COUNT_OF(units); unit++) {
            if (seconds >= units[unit].seconds)
                used += snprintf(out + used, (size_t)(TIME_TEXT_SIZE - used), "%" PRId64 "%c",
                                 seconds / units[unit].seconds, units[unit].letter);
            seconds %= units[unit].seconds;
        }
    }
    return out;
}

char *duration_format_short(double seconds, char out[TIME_TEXT_SIZE])
{
    if (!(fabs(seconds) < (double)TIME_NEVER)) {
        snprintf(out, TIME_TEXT_SIZE, "%s", isnan(seconds) ? "-" : "unlimited");
        return out;
    }

    const char *sign = seconds <= -0.5 ? "-" : "";
    int64_t whole = llround(fabs(seconds));
    int64_t minutes = llround(fabs(seconds) / MINUTE_S);
    int64_t hours = llround(fabs(seconds) / HOUR_S);

    if (whole < MINUTE_S)
        snprintf(out, TIME_TEXT_SIZE, "%s%ds", sign, (int)whole);
    else if (whole < HOUR_S)
        snprintf(out, TIME_TEXT_SIZE, "%s%dm%02ds", sign, (int)(whole / 60), (int)(whole % 60));
    else if (minutes < DAY_S / MINUTE_S)
        snprintf(out, TIME_TEXT_SIZE, "%s%dh%02dm", sign, (int)(minutes / 60), (int)(minutes % 60));
    else
        snprintf(out, TIME_TEXT_SIZE, "%s%" PRId64 "d%02dh", sign, hours / 24, (int)(hours % 24));
    return out;
}
