/* Instants and zones, from and to text. */
#include "base/times.h"

#include <stdio.h>
#include <strings.h>
#include <time.h>

#include "base/array.h"
#include "base/times_scan.h"

static bool zone_exists(const char *zone)
{
    const char *folder = getenv("TZDIR");
    char *path = xasprintf("%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", zone);
    FILE *file = fopen(path, "re");
    char magic[4];
    bool exists = file && fread(magic, sizeof magic, 1, file) == 1 && !memcmp(magic, "TZif", 4);

    if (file)
        fclose(file);
    free(path);
    return exists;
}

bool time_zone_use(const char *zone, struct error *err)
{
    bool is_utc = strcasecmp(zone, "UTC") == 0;

    /* The C library takes any name that it does not know for UTC. */
    if (!is_utc && !zone_exists(zone)) {
        error_set(err, "unknown time zone \"%.80s\"", zone);
        error_hint(err, "give UTC or a name such as Europe/Rome; the tzdata package has the zones");
        return false;
    }
    setenv("TZ", is_utc ? "UTC0" : zone, 1);
    tzset();
    return true;
}

static bool take_two_digits(const char **at, int most, int *number)
{
    if (!is_digit((*at)[0]) || !is_digit((*at)[1]))
        return false;
    *number = ((*at)[0] - '0') * 10 + ((*at)[1] - '0');
    *at += 2;
    return *number <= most;
}

static int leap_years_through(int year)
{
    return year / 4 - year / 100 + year / 400;
}

/* Reads "-MM-DD" into days since the epoch. */
static bool take_date(const char **at, int year, int64_t *days)
{
    static const int days_before[2][13] = {
        {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365},
        {0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366},
    };
    const int *before = days_before[leap_years_through(year) - leap_years_through(year - 1)];
    int month;
    int day;

    if (!take(at, '-') || !take_two_digits(at, 12, &month) || month == 0 || !take(at, '-') ||
        !take_two_digits(at, before[month] - before[month - 1], &day) || day == 0)
        return false;
    *days = 365 * (year - 1970) + leap_years_through(year - 1) - leap_years_through(1969) +
            before[month - 1] + day - 1;
    return true;
}

/* Reads "HH:MM[:SS[.fraction]]", dropping the fraction. */
static bool take_time_of_day(const char **at, int64_t *seconds)
{
    int hour;
    int minute;
    int second = 0;
    int64_t fraction;

    if (!take_two_digits(at, 23, &hour) || !take(at, ':') || !take_two_digits(at, 59, &minute))
        return false;
    if (take(at, ':') &&
        (!take_two_digits(at, 60, &second) || (take(at, '.') && !take_number(at, &fraction))))
        return false;
    *seconds = hour * HOUR_S + minute * MINUTE_S + second;
    return true;
}

/* The whole of "Z", "+01", "+0100" or "+01:00", perhaps after a space. */
static bool read_offset(const char *at, int64_t *offset_s)
{
    int hours;
    int minutes = 0;

    *offset_s = 0;
    take(&at, ' ');
    if (strcmp(at, "Z") == 0 || strcmp(at, "UTC") == 0)
        return true;

    int sign = take(&at, '-') ? -1 : take(&at, '+');

    if (!sign || !take_two_digits(&at, 14, &hours))
        return false;
    if ((take(&at, ':') || *at) && !take_two_digits(&at, 59, &minutes))
        return false;
    *offset_s = sign * (hours * HOUR_S + minutes * MINUTE_S);
    return !*at;
}

static int64_t offset_at(sched_time instant)
{
    time_t when = instant;
    struct tm local;

    return localtime_r(&when, &local) ? local.tm_gmtoff : 0;
}

/* The instants at which the zone's clocks showed `wall`. False if they jumped over it. */
static bool local_instants(int64_t wall, struct time_cache *cache, sched_time *first,
                           sched_time *second)
{
    int64_t day = wall / DAY_S;
    __typeof__(*cache->days) *known = &cache->days[(size_t)day % COUNT_OF(cache->days)];

    if (known->day != day + 1) {
        int64_t before = offset_at((day - 1) * DAY_S);
        int64_t after = offset_at((day + 2) * DAY_S);

        if (before != after) {
            bool fits_before = offset_at(wall - before) == before;
            bool fits_after = offset_at(wall - after) == after;

            *first = wall - (fits_before ? before : after);
            *second = wall - (fits_after ? after : before);
            return fits_before || fits_after;
        }
        known->day = day + 1;
        known->offset_s = before;
    }
    *first = *second = wall - known->offset_s;
    return true;
}

static bool refuse_time(const char *text, struct error *err)
{
    error_set(err, "\"%.80s\" is not a time", text);
    error_hint(err, "write epoch seconds, or a date from 1970 on like 2025-03-03T08:00:00");
    return false;
}

bool time_parse_cached(const char *text, struct time_cache *cache, sched_time *instant,
                       sched_time *repeat, struct error *err)
{
    const char *at = text;
    int64_t number;
    int64_t days;
    int64_t seconds = 0;
    int64_t offset_s;

    if (!take_number(&at, &number))
        return refuse_time(text, err);
    if (!*at) {
        *instant = *repeat = number;
        return number <= TIME_MAX || refuse_time(text, err);
    }
    if (at - text != 4 || number < 1970 || !take_date(&at, (int)number, &days))
        return refuse_time(text, err);
    if ((take(&at, 'T') || take(&at, ' ')) && !take_time_of_day(&at, &seconds))
        return refuse_time(text, err);

    int64_t wall = days * DAY_S + seconds;

    if (*at) {
        if (!read_offset(at, &offset_s))
            return refuse_time(text, err);
        *instant = *repeat = wall - offset_s;
    } else if (!local_instants(wall, cache, instant, repeat)) {
        error_set(err, "\"%.80s\" never came in this time zone: the clocks jumped over it", text);
        error_hint(err, "name the zone in which the times were written, with --tz");
        return false;
    }
    return (*instant >= 0 && *repeat <= TIME_MAX) || refuse_time(text, err);
}

bool time_parse(const char *text, sched_time *instant, struct error *err)
{
    struct time_cache cache = {0};
    sched_time repeat;

    return time_parse_cached(text, &cache, instant, &repeat, err);
}

char *time_format(sched_time instant, char out[TIME_TEXT_SIZE])
{
    time_t when = instant;
    struct tm local;

    if (!localtime_r(&when, &local) || !strftime(out, TIME_TEXT_SIZE, "%Y-%m-%d %H:%M:%S", &local))
        snprintf(out, TIME_TEXT_SIZE, "never");
    return out;
}
