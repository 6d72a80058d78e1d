#include "plots/ticks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/times.h"

/* Keeps a tick at the very end of a range, as 0.3 is of 0..0.3, in spite of rounding. */
#define SLACK 1e-9

/* Of seconds, minutes or hours. */
#define PLAIN_COUNT_MAX 135

static bool step_suits(double step, double low, double high, size_t most)
{
    return floor(high / step + SLACK) - ceil(low / step - SLACK) < (double)most;
}

/* The least suitable step among 1, 2 and 5 times `base`, times a power of ten. */
static double decimal_step(double base, double low, double high, size_t most)
{
    static const double factors[] = {1, 2, 5};

    for (int power = 0;; power++)
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            double step = base * factors[i] * pow(10, power);

            if (step_suits(step, low, high, most))
                return step;
        }
}

/* The multiples of `step`, each labelled as so many of `unit`, followed by `suffix`. */
static struct ticks multiples(double step, double low, double high, double unit, const char *suffix)
{
    struct ticks ticks = {0};
    int decimals = (int)fmax(0, -floor(log10(step / unit) + SLACK));
    int64_t last = (int64_t)floor(high / step + SLACK);

    for (int64_t i = (int64_t)ceil(low / step - SLACK); i <= last; i++) {
        INVARIANT(ticks.count < TICKS_MAX);
        struct tick *tick = &ticks.items[ticks.count++];
        char number[NUMBER_TEXT_SIZE];

        tick->value = (double)i * step;
        snprintf(tick->label, sizeof tick->label, "%s%s",
                 text_grouped(tick->value / unit, decimals, number), suffix);
    }
    return ticks;
}

/* A power of ten that is too fine a step for the range. */
static double fine_step(double low, double high)
{
    return pow(10, floor(log10(high - low)) - 2);
}

struct ticks ticks_numbers(double low, double high, size_t most)
{
    return multiples(decimal_step(fine_step(low, high), low, high, most), low, high, 1, "");
}

struct ticks ticks_counts(double low, double high, size_t most)
{
    return multiples(decimal_step(1, low, high, most), low, high, 1, "");
}

struct ticks ticks_percents(double low, double high, size_t most)
{
    return multiples(decimal_step(fine_step(low, high), low, high, most), low, high, 0.01, "%");
}

static const struct {
    double seconds;
    const char *suffix;
    int steps[7]; /* Ended by 0. */
} units[] = {
    {1, " s", {1, 2, 5, 10, 15, 30}},
    {MINUTE_S, " min", {1, 2, 5, 10, 15, 30}},
    {HOUR_S, " h", {1, 2, 3, 6, 12}},
    {DAY_S, " d", {1, 2, 5, 10, 20, 50}},
};

double ticks_round_duration(double seconds)
{
    for (size_t i = 0; i < COUNT_OF(units) && units[i].seconds < DAY_S; i++)
        for (const int *count = units[i].steps; *count; count++)
            if (*count * units[i].seconds >= seconds)
                return *count * units[i].seconds;
    return ceil(seconds / DAY_S) * DAY_S;
}

static void spell_in_all_units(struct tick *tick)
{
    double left_s = round(fabs(tick->value));
    const char *before = tick->value < 0 ? "-" : "";

    snprintf(tick->label, sizeof tick->label, "%s", left_s > 0 ? "" : "0");
    for (size_t i = COUNT_OF(units); i-- > 0;) {
        size_t length = strlen(tick->label);

        if (left_s < units[i].seconds)
            continue;
        snprintf(tick->label + length, sizeof tick->label - length, "%s%.0f%s", before,
                 floor(left_s / units[i].seconds), units[i].suffix);
        left_s = fmod(left_s, units[i].seconds);
        before = " ";
    }
}

/* Nobody reads "1,455 min" at a glance, so that is "1 d 15 min". */
static struct ticks multiples_of_unit(int count, size_t unit, double low, double high)
{
    double unit_s = units[unit].seconds;
    struct ticks ticks = multiples(count * unit_s, low, high, unit_s, units[unit].suffix);

    if (unit_s == DAY_S || fmax(-low, high) < PLAIN_COUNT_MAX * unit_s)
        return ticks;
    for (struct tick *tick = ticks.items; tick < ticks.items + ticks.count; tick++)
        spell_in_all_units(tick);
    return ticks;
}

struct ticks ticks_elapsed(double low, double high, size_t most)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (const int *count = units[i].steps; *count; count++)
            if (step_suits(*count * units[i].seconds, low, high, most))
                return multiples_of_unit(*count, i, low, high);
    if (high - low < 4 * YEAR_S)
        return multiples(decimal_step(100 * DAY_S, low, high, most), low, high, DAY_S, " d");
    return multiples(decimal_step(YEAR_S, low, high, most), low, high, YEAR_S, " y");
}

#define FINEST_RANK 2

/* A crowded axis drops the highest rank first. */
static const struct {
    double seconds;
    const char *label;
    int rank;
} durations[] = {
    {1, "1 s", 0},
    {3, "3 s", 2},
    {10, "10 s", 1},
    {30, "30 s", 2},
    {MINUTE_S, "1 min", 0},
    {3 * MINUTE_S, "3 min", 2},
    {10 * MINUTE_S, "10 min", 1},
    {30 * MINUTE_S, "30 min", 2},
    {HOUR_S, "1 h", 0},
    {3 * HOUR_S, "3 h", 2},
    {6 * HOUR_S, "6 h", 1},
    {12 * HOUR_S, "12 h", 2},
    {DAY_S, "1 d", 0},
    {3 * DAY_S, "3 d", 2},
    {7 * DAY_S, "7 d", 1},
    {30 * DAY_S, "30 d", 0},
    {100 * DAY_S, "100 d", 2},
    {YEAR_S, "1 y", 0},
    {10 * YEAR_S, "10 y", 1},
    {100 * YEAR_S, "100 y", 0},
};

double ticks_duration_above(double seconds)
{
    for (size_t i = 0; i < COUNT_OF(durations); i++)
        if (durations[i].seconds >= seconds)
            return durations[i].seconds;
    return seconds;
}

/* Fills in the first `most` ticks of up to that rank, and returns whether they were all. */
static bool durations_of_rank(int rank, double low, double high, size_t most, struct ticks *ticks)
{
    *ticks = (struct ticks){0};
    if (low <= 0)
        ticks->items[ticks->count++] = (struct tick){.label = "0"};
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        if (durations[i].rank > rank || durations[i].seconds < low || durations[i].seconds > high)
            continue;
        if (ticks->count == most)
            return false;
        struct tick *tick = &ticks->items[ticks->count++];

        tick->value = durations[i].seconds;
        snprintf(tick->label, sizeof tick->label, "%s", durations[i].label);
    }
    return true;
}

struct ticks ticks_log_durations(double low, double high, size_t most)
{
    struct ticks ticks;

    for (int rank = FINEST_RANK; rank >= 0; rank--)
        if (durations_of_rank(rank, low, high, most, &ticks))
            break;
    return ticks;
}
