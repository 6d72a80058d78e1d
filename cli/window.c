/* --from and --to, which can only be read once it is known whether the jobs have dates. */
#include "cli/cli.h"

#define LARGEST_YYYYMMDD 99991231

/* A date cannot be taken for a duration, nor a duration with a unit for a date. */
static bool read_instant(const char *text, bool has_dates, sched_time *instant, struct error *err)
{
    struct error other;
    sched_time ignored;

    if (has_dates ? time_parse(text, instant, err) : duration_parse(text, instant, err))
        return *instant != TIME_NEVER || FAIL(err, "'%s' is not an instant; leave it out", text);
    if (has_dates && duration_parse(text, &ignored, &other)) {
        error_set(err, "'%s' is a duration, but these jobs have dates", text);
        error_hint(err, "give a date, such as 2025-03-03 or 2025-03-03T08:00, or epoch seconds");
    } else if (!has_dates && time_parse(text, &ignored, &other)) {
        error_set(err, "'%s' is a date, but these jobs have none", text);
        error_hint(err, "give the time since zero, such as 3600, 12h or 7d");
    }
    return false;
}

bool inputs_read_instant(const struct options *options, const char *flag, bool has_dates,
                         sched_time *instant, struct error *err)
{
    const char *text = options_value(options, flag);

    if (!text || read_instant(text, has_dates, instant, err))
        return true;
    error_locate(err, "%s", flag);
    return false;
}

static char *format_instant(const struct workload *workload, sched_time instant,
                            char out[TIME_TEXT_SIZE])
{
    return workload->has_dates ? time_format(instant, out) : duration_format(instant, out);
}

/* A window that misses every job is a slip, most often of the year or of the time zone. */
static bool check_overlap(const struct workload *workload, struct window window, struct error *err)
{
    if (workload->jobs.count == 0)
        return true;

    sched_time first = workload->jobs.items[0].submit;
    sched_time last = max64(ARRAY_LAST(workload->jobs).submit, workload->recorded.end);
    char texts[2][TIME_TEXT_SIZE];

    if (window_end(window) <= first)
        error_set(err, "--to is not after the first job's submission");
    else if (window.from > last && workload->recorded.attempts.count > 0)
        error_set(err, "--from is after the end of the history");
    else
        return true;
    error_hint(err, "the jobs go from %s to %s", format_instant(workload, first, texts[0]),
               format_instant(workload, last, texts[1]));
    return false;
}

/* 2025 and 20250303 are epoch seconds too, and would quietly select every job. */
static void note_date_as_number(const struct workload *workload, const char *text, sched_time from,
                                struct notes *notes)
{
    char date[TIME_TEXT_SIZE];

    if (workload->has_dates && from > 0 && from <= LARGEST_YYYYMMDD &&
        text[strspn(text, "0123456789")] == '\0' && workload->jobs.count &&
        workload->jobs.items[0].submit > LARGEST_YYYYMMDD)
        notes_add(notes,
                  "--from %s is read as epoch seconds, %s, so it leaves out no job; write a date "
                  "like 2025-03-03",
                  text, time_format(from, date));
}

bool inputs_read_window(const struct options *options, const struct workload *workload,
                        struct window *window, struct notes *notes, struct error *err)
{
    const char *from = options_value(options, "--from");
    const char *to = options_value(options, "--to");

    *window = (struct window){0};
    if (!inputs_read_instant(options, "--from", workload->has_dates, &window->from, err) ||
        !inputs_read_instant(options, "--to", workload->has_dates, &window->until, err))
        return false;
    if (to && window->until <= window->from) {
        error_set(err, "--to %s is not after %s%s", to, from ? "--from " : "",
                  from ? from : "the start");
        error_hint(err, "the window holds its start, and ends just before --to");
        return false;
    }
    if (from)
        note_date_as_number(workload, from, window->from, notes);
    return check_overlap(workload, *window, err);
}
