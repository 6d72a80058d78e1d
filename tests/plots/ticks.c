#include "plots/ticks.h"

#include <criterion/criterion.h>

#include "base/memory.h"
#include "base/times.h"
#include "tests/support/files.h"

/* "label/context|label|..." */
static const char *spelt(struct ticks ticks)
{
    const char *text = "";

    for (size_t i = 0; i < ticks.count; i++)
        text = kept(xasprintf("%s%s%s%s%s", text, i ? "|" : "", ticks.items[i].label,
                              ticks.items[i].context[0] ? "/" : "", ticks.items[i].context));
    return text;
}

static double instant(const char *text)
{
    struct error err;
    sched_time at;

    cr_assert(time_parse(text, &at, &err), "%s", err.message);
    return (double)at;
}

static struct ticks dates_in(const char *zone, const char *from, const char *to, size_t most)
{
    struct error err;

    cr_assert(time_zone_use(zone, &err), "%s", err.message);
    return ticks_dates(instant(from), instant(to), most);
}

Test(ticks, are_the_finest_round_values_that_fit)
{
    static const struct {
        tick_maker *make;
        double low, high;
        size_t most;
        const char *expected;
    } cases[] = {
        {ticks_numbers, 0, 71, 6, "0|20|40|60"},
        {ticks_numbers, 0, 71, 8, "0|10|20|30|40|50|60|70"},
        {ticks_numbers, 0, 0.3, 4, "0.0|0.1|0.2|0.3"},
        {ticks_numbers, 950, 2100, 3, "1,000|1,500|2,000"},
        {ticks_numbers, -12, 12, 3, "-10|0|10"},
        {ticks_counts, 0, 2.1, 10, "0|1|2"},
        {ticks_percents, 0, 1, 6, "0%|20%|40%|60%|80%|100%"},
        {ticks_elapsed, 0, 3, 10, "0 s|1 s|2 s|3 s"},
        {ticks_elapsed, 0, 3600, 5, "0 min|15 min|30 min|45 min|60 min"},
        {ticks_elapsed, 81000, 87000, 4, "22 h 30 min|23 h|23 h 30 min|1 d"},
        {ticks_elapsed, -150, 30, 7, "-2 min 30 s|-2 min|-1 min 30 s|-1 min|-30 s|0|30 s"},
        {ticks_elapsed, 100, 86400, 4, "6 h|12 h|18 h|24 h"},
        {ticks_elapsed, 0, 340 * DAY_S, 4, "0 d|100 d|200 d|300 d"},
        {ticks_elapsed, 0, 32 * YEAR_S, 4, "0 y|10 y|20 y|30 y"},
        {ticks_log_durations, 0, 60, 16, "0|1 s|3 s|10 s|30 s|1 min"},
        {ticks_log_durations, 0, 3600, 6, "0|1 s|10 s|1 min|10 min|1 h"},
        {ticks_log_durations, 1, 86400, 4, "1 s|1 min|1 h|1 d"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *got = spelt(cases[i].make(cases[i].low, cases[i].high, cases[i].most));

        cr_expect_str_eq(got, cases[i].expected, "%s, not %s", got, cases[i].expected);
    }
}

Test(ticks, stand_at_the_value_that_they_name)
{
    cr_expect_eq(ticks_elapsed(100, 86400, 4).items[1].value, 43200);
    cr_expect_eq(ticks_log_durations(0, 3600, 6).items[4].value, 600);
    cr_expect_float_eq(ticks_percents(0, 1, 6).items[2].value, 0.4, 1e-12);
}

Test(ticks, a_duration_axis_ends_on_a_tick)
{
    cr_expect_eq(ticks_duration_above(600), 600);
    cr_expect_eq(ticks_duration_above(601), 1800);
    cr_expect_eq(ticks_duration_above(TIME_MAX), TIME_MAX);
}

Test(ticks, a_round_duration_divides_a_day_or_is_whole_days)
{
    cr_expect_eq(ticks_round_duration(0), 1);
    cr_expect_eq(ticks_round_duration(11.3), 15);
    cr_expect_eq(ticks_round_duration(HOUR_S), HOUR_S);
    cr_expect_eq(ticks_round_duration(17.75 * HOUR_S), DAY_S);
    cr_expect_eq(ticks_round_duration(2.5 * DAY_S), 3 * DAY_S);
}

Test(ticks, the_date_is_given_first_and_where_it_changes)
{
    cr_expect_str_eq(spelt(dates_in("UTC", "2025-12-31T10:10", "2026-01-01T07:00", 5)),
                     "12:00/31 Dec 2025|18:00|00:00/1 Jan 2026|06:00");
}

Test(ticks, weeks_begin_on_monday_and_quarters_in_january)
{
    cr_expect_str_eq(spelt(dates_in("UTC", "2025-03-01", "2025-03-30", 5)),
                     "3 Mar/2025|10 Mar|17 Mar|24 Mar");
    cr_expect_str_eq(spelt(dates_in("UTC", "2025-02-10", "2026-02-10", 4)),
                     "Apr/2025|Jul|Oct|Jan/2026");
    cr_expect_str_eq(spelt(dates_in("UTC", "1996-09-23", "2027-01-01", 4)), "2000|2010|2020");
}

Test(ticks, days_stay_on_midnight_when_the_clocks_change)
{
    struct ticks ticks = dates_in("Europe/Rome", "2025-03-28T12:00", "2025-03-31T12:00", 3);

    cr_assert_str_eq(spelt(ticks), "29 Mar/2025|30 Mar|31 Mar");
    cr_expect_eq(ticks.items[1].value, instant("2025-03-29T23:00Z"));
    cr_expect_eq(ticks.items[2].value, instant("2025-03-30T22:00Z"));
}

Test(ticks, hours_are_round_in_a_zone_with_an_odd_offset)
{
    struct ticks ticks = dates_in("Asia/Kathmandu", "2025-06-01T08:10", "2025-06-01T11:10", 3);

    cr_assert_str_eq(spelt(ticks), "09:00/1 Jun 2025|10:00|11:00");
    cr_expect_eq(ticks.items[0].value, instant("2025-06-01T03:15Z"));
}

Test(ticks, any_length_of_time_gets_ticks_in_order_and_within_it)
{
    tick_maker *const makers[] = {ticks_dates, ticks_elapsed, ticks_numbers, ticks_counts};
    struct error err;

    /* This zone skipped 30 December 2011, two days after `low`. */
    cr_assert(time_zone_use("Pacific/Apia", &err));
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        for (int64_t length = 1; length < TIME_MAX; length += length / 2 + 1) {
            double low = 1325066400;
            struct ticks ticks = makers[i](low, low + (double)length, 8);

            cr_assert(ticks.count >= 2 && ticks.count <= 8, "%zu in %ld s", ticks.count, length);
            cr_expect_geq(ticks.items[0].value, low);
            cr_expect_leq(ticks.items[ticks.count - 1].value, low + (double)length);
            for (size_t tick = 1; tick < ticks.count; tick++)
                cr_expect_lt(ticks.items[tick - 1].value, ticks.items[tick].value);
        }
}
