#include "replay/mapped_times.h"

#define STATE_UNSAID (-1)

/* Fills an instant that the others imply. */
static bool read_instants(struct mapped_row *row, struct record *record, struct error *err)
{
    struct attempt *attempt = &record->attempt;
    int64_t wait_s = TIME_NONE;

    attempt->submit = attempt->eligible = attempt->start = attempt->end = TIME_NONE;
    if (!mapped_instant(row, MAPPED_SUBMIT, 0, &attempt->submit, err) ||
        !mapped_instant(row, MAPPED_ELIGIBLE, attempt->submit, &attempt->eligible, err) ||
        !mapped_instant(row, MAPPED_START, attempt->submit, &attempt->start, err) ||
        !mapped_duration(row, MAPPED_WAIT, &wait_s, err) ||
        !mapped_duration(row, MAPPED_RUN, &record->elapsed_s, err) ||
        !mapped_instant(row, MAPPED_END, attempt->start + max64(record->elapsed_s, 0),
                        &attempt->end, err))
        return false;
    if (!mapped_has(row, MAPPED_START) && wait_s != TIME_NONE)
        attempt->start = attempt->submit + wait_s;
    else if (attempt->start == TIME_NONE && attempt->end >= record->elapsed_s &&
             record->elapsed_s > (mapped_has(row, MAPPED_START) ? 0 : TIME_NONE))
        attempt->start = attempt->end - record->elapsed_s;
    return true;
}

static enum job_state guess_state(const struct mapped_row *row, const struct record *record)
{
    const struct attempt *attempt = &record->attempt;

    if (attempt->start == TIME_NONE)
        return attempt->end == TIME_NONE ? STATE_PENDING : STATE_CANCELLED;
    if (mapped_has(row, MAPPED_END) ? attempt->end == TIME_NONE : record->elapsed_s == TIME_NONE)
        return STATE_RUNNING;
    return STATE_COMPLETED;
}

/* Makes the instants agree with the state. */
static void settle(const struct mapped_row *row, struct record *record)
{
    struct attempt *attempt = &record->attempt;

    /* Slurm sets the start of a job that is cancelled in the queue to its end. */
    if (attempt->state == STATE_PENDING || attempt->state == STATE_REJECTED ||
        (attempt->state == STATE_CANCELLED && attempt->start == attempt->end))
        attempt->start = TIME_NONE;
    if (attempt->state == STATE_PENDING || attempt->state == STATE_RUNNING) {
        if (attempt->end != TIME_NONE)
            reading_remark(row->reading, "its state says that it is not over, so its end is left "
                                         "out; --columns state= goes by the times alone");
        attempt->end = TIME_NONE;
    } else if (attempt->start == TIME_NONE) {
        attempt->end = max64(attempt->end, attempt->submit);
    } else if (attempt->end == TIME_NONE && record->elapsed_s != TIME_NONE) {
        attempt->end = attempt->start + record->elapsed_s;
    }
    attempt->eligible = max64(attempt->eligible, attempt->submit);
    if (attempt->start != TIME_NONE)
        attempt->eligible = min64(attempt->eligible, attempt->start);
    attempt->reason = attempt->state == STATE_TIMEOUT     ? REASON_WALLTIME
                      : attempt->state == STATE_PREEMPTED ? REASON_PREEMPTED
                                                          : REASON_NONE;
}

#define SKIP(row, jobs_that, it)                                                                   \
    (reading_skip_odd_row((row)->reading, "jobs " jobs_that, "skipped: it " it), true)

static bool skips(const struct mapped_row *row, bool is_demand, const struct record *record)
{
    const struct attempt *attempt = &record->attempt;
    enum job_state state = attempt->state;

    if (attempt->submit == TIME_NONE)
        return SKIP(row, "with no submit time", "has no submit time");
    if (is_demand && record->elapsed_s == TIME_NONE)
        return SKIP(row, "with no run time", "has no run time");
    if (attempt->start == TIME_NONE)
        return (state == STATE_COMPLETED || state == STATE_TIMEOUT || state == STATE_RUNNING) &&
               SKIP(row, "that ran but have no start", "ran but has no start");
    if (attempt->start < attempt->submit)
        return SKIP(row, "that start before they are submitted", "starts before it is submitted");
    if (state != STATE_RUNNING && attempt->end == TIME_NONE)
        return SKIP(row, "that are over but have no end", "is over, but has no end");
    return state != STATE_RUNNING && attempt->end < attempt->start &&
           SKIP(row, "that end before they start",
                "ends before it starts; is --tz the zone of the export?");
}

bool mapped_read_times(struct mapped_row *row, bool is_demand, struct record *record,
                       bool *is_skipped, struct error *err)
{
    struct attempt *attempt = &record->attempt;
    int state = STATE_UNSAID;

    if (!read_instants(row, record, err) || !mapped_state(row, &state, err))
        return false;
    if (is_demand)
        attempt->start = max64(attempt->submit, attempt->eligible);
    attempt->state =
        (uint8_t)(state == STATE_UNSAID ? guess_state(row, record) : (enum job_state)state);
    settle(row, record);
    *is_skipped = skips(row, is_demand, record);
    if (!*is_skipped && attempt->start != TIME_NONE && attempt->end != TIME_NONE &&
        record->elapsed_s != TIME_NONE &&
        llabs(attempt->end - attempt->start - record->elapsed_s) > 1)
        reading_remark(row->reading, "run is not end minus start, as after a suspension, or with "
                                     "the wrong unit or --tz; a replay goes by run");
    return true;
}
