#include "replay/swf.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/sizes.h"

#define CACHE_SIZE 4096
#define DIGITS_MAX 18
#define BLANKS " \t"

/* The format numbers these from 1. */
enum field {
    FIELD_NUMBER = 0,
    FIELD_SUBMIT = 1,
    FIELD_WAIT = 2,
    FIELD_RUN = 3,
    FIELD_PROCS_GIVEN = 4,
    FIELD_PROCS_ASKED = 7,
    FIELD_LIMIT = 8,
    FIELD_STATUS = 10,
    FIELD_USER = 11,
    FIELD_PRECEDING_JOB = 16,
    FIELD_COUNT = 18,
};

enum status {
    STATUS_FAILED = 0,
    STATUS_FIRST_PARTIAL = 2,
    STATUS_LAST_PARTIAL = 4,
    STATUS_CANCELLED = 5,
};

/* Interning costs more than reading a row, so recent answers are kept. */
struct cached {
    int64_t key[2];
    uint32_t id_plus_one;
};

struct swf {
    struct reading *reading;
    struct workload *workload;
    struct swf_log *log;
    size_t field_count; /* Of the first row. */
    int64_t max_nodes;
    size_t unknown_waits;
    struct cached asks[CACHE_SIZE];
    struct cached users[CACHE_SIZE];
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* 10 or more for any other character. */
static uint64_t digit_of(char c)
{
    return (uint64_t)(unsigned char)c - '0';
}

static bool is_digit(char c)
{
    return digit_of(c) < 10;
}

/* Reads a number, rounded to a whole one, and returns what follows; NULL if it is none. */
static inline const char *scan_number(const char *at, int64_t *value)
{
    bool negative = *at == '-';
    const char *first = at + negative;
    uint64_t number = 0;

    for (at = first; is_digit(*at); at++)
        number = number * 10 + digit_of(*at);
    if (at == first || at - first > DIGITS_MAX)
        return NULL;
    if (*at == '.') {
        number += at[1] >= '5';
        for (at++; is_digit(*at); at++)
            continue;
    }
    *value = negative ? -(int64_t)number : (int64_t)number;
    return is_blank(*at) || !*at ? at : NULL;
}

/* Returns how many numbers begin the line. `rest` is what follows them. */
static size_t scan_row(const char *at, int64_t fields[FIELD_COUNT + 1], const char **rest)
{
    for (size_t count = 0;; count++) {
        while (is_blank(*at))
            at++;

        const char *next = scan_number(at, &fields[count < FIELD_COUNT ? count : FIELD_COUNT]);

        if (!next) {
            *rest = at;
            return count;
        }
        at = next;
    }
}

/* The same, faster, for a row of just FIELD_COUNT fields that are each -1 or plain digits. */
static bool scan_plain_row(const char *at, int64_t fields[FIELD_COUNT])
{
#pragma GCC unroll 18
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        while (*at == ' ')
            at++;
        if (at[0] == '-' && at[1] == '1') {
            fields[field] = -1;
            at += 2;
        } else {
            const char *first = at;
            uint64_t number = digit_of(*at);

            if (number >= 10)
                return false;
            for (uint64_t digit; (digit = digit_of(*++at)) < 10;)
                number = number * 10 + digit;
            if (at - first > DIGITS_MAX)
                return false;
            fields[field] = (int64_t)number;
        }
        if (*at++ != (field + 1 < FIELD_COUNT ? ' ' : '\0'))
            return false;
    }
    return true;
}

bool swf_detect(const char *line, bool is_first)
{
    int64_t fields[FIELD_COUNT + 1];
    const char *rest;

    return scan_row(line, fields, &rest) >= (is_first ? 4 : FIELD_COUNT);
}

static struct cached *cache_slot(struct cached cache[CACHE_SIZE], int64_t first, int64_t second)
{
    struct cached *slot = &cache[mix64((uint64_t)first << 32 ^ (uint64_t)second) % CACHE_SIZE];

    if (slot->key[0] != first || slot->key[1] != second)
        *slot = (struct cached){.key = {first, second}};
    return slot;
}

static uint32_t ask_of(struct swf *swf, int64_t procs, int64_t limit_s)
{
    struct cached *slot = cache_slot(swf->asks, procs, limit_s);

    if (!slot->id_plus_one) {
        struct ask ask = {.tasks = (uint32_t)procs, .limit_s = limit_s};

        slot->id_plus_one = workload_add_ask(swf->workload, &ask) + 1;
    }
    return slot->id_plus_one - 1;
}

static uint32_t user_of(struct swf *swf, int64_t number)
{
    struct cached *slot = cache_slot(swf->users, 0, number);

    if (!slot->id_plus_one) {
        char name[JOB_LABEL_SIZE] = USER_UNKNOWN;

        if (number >= 0)
            snprintf(name, sizeof name, "%" PRId64, number);
        slot->id_plus_one = intern_add_text(&swf->workload->users, name) + 1;
    }
    return slot->id_plus_one - 1;
}

static void add_attempt(struct workload *workload, int64_t wait_s, int64_t cpus)
{
    struct history *history = &workload->recorded;
    const struct workload_job *job = &workload->jobs.items[history->attempts.count];
    struct holding holding = {.cpus = cpus > 0 ? cpus : workload_ask(workload, job)->tasks,
                              .nodes = ID_NONE,
                              .gpu_types = ID_NONE,
                              .slices = ID_NONE};
    struct attempt attempt = {.job = (uint32_t)history->attempts.count,
                              .number = 1,
                              .submit = job->submit,
                              .eligible = job->submit,
                              .start = job->submit + wait_s,
                              .end = job->submit + wait_s + job->run_s,
                              .holding = history_add_holding(history, &holding),
                              .state = job->outcome};

    history->end = max64(history->end, attempt.end);
    ARRAY_PUSH(history->attempts, attempt);
}

/* Once one job has a wait, the log is a history, and every job needs an attempt. */
static void record_wait(struct swf *swf, const int64_t *fields)
{
    struct workload *workload = swf->workload;
    size_t upto = workload->jobs.count - (fields[FIELD_WAIT] >= 0);

    if (fields[FIELD_WAIT] < 0 && workload->recorded.attempts.count == 0)
        return;
    for (; workload->recorded.attempts.count < upto; swf->unknown_waits++)
        add_attempt(workload, 0, 0);
    if (fields[FIELD_WAIT] >= 0)
        add_attempt(workload, fields[FIELD_WAIT], fields[FIELD_PROCS_GIVEN]);
}

static bool was_seen(struct swf_log *log, int64_t number, sched_time submit, uint32_t user)
{
    int64_t key[] = {number, submit, user};
    uint32_t known = intern_count(&log->seen);

    return intern_add(&log->seen, key, sizeof key) < known;
}

/* Why the row gives no job, or NULL. */
static const char *skip_reason(struct swf *swf, const int64_t *fields)
{
    const struct workload *workload = swf->workload;
    int64_t status = fields[FIELD_STATUS];

    if (status >= STATUS_FIRST_PARTIAL && status <= STATUS_LAST_PARTIAL && workload->jobs.count &&
        ARRAY_LAST(workload->jobs).number == fields[FIELD_NUMBER])
        return "parts of a job that has a row of its own";
    if (fields[FIELD_RUN] <= 0)
        return "jobs with no run time";
    if (fields[FIELD_PROCS_ASKED] <= 0 && fields[FIELD_PROCS_GIVEN] <= 0)
        return "jobs with no processors";
    if (fields[FIELD_SUBMIT] < 0)
        return "jobs with no submit time";
    if (swf->log->is_several && was_seen(swf->log, fields[FIELD_NUMBER], fields[FIELD_SUBMIT],
                                         user_of(swf, fields[FIELD_USER])))
        return SKIP_DUPLICATE;
    return NULL;
}

static void add_job(struct swf *swf, const int64_t *fields)
{
    struct workload_job job = JOB_BLANK;
    int64_t status = fields[FIELD_STATUS];

    job.number = (uint32_t)fields[FIELD_NUMBER];
    job.submit = fields[FIELD_SUBMIT];
    job.run_s = fields[FIELD_RUN];
    job.user = user_of(swf, fields[FIELD_USER]);
    job.ask =
        ask_of(swf, fields[fields[FIELD_PROCS_ASKED] > 0 ? FIELD_PROCS_ASKED : FIELD_PROCS_GIVEN],
               fields[FIELD_LIMIT] > 0 ? fields[FIELD_LIMIT] : job.run_s);
    job.outcome = status == STATUS_FAILED      ? STATE_FAILED
                  : status == STATUS_CANCELLED ? STATE_CANCELLED
                                               : STATE_COMPLETED;
    ARRAY_PUSH(swf->workload->jobs, job);
    record_wait(swf, fields);
    if (fields[FIELD_LIMIT] <= 0)
        reading_remark(swf->reading, "no time limit, so the run time stands for it");
    if (fields[FIELD_PRECEDING_JOB] > 0)
        reading_remark(swf->reading, "the preceding job and think time are not used");
}

static bool check_ranges(const int64_t *fields, struct error *err)
{
    static const struct {
        enum field field;
        int64_t least;
        int64_t most;
    } ranges[] = {
        {FIELD_NUMBER, 0, ID_NONE - 1},           {FIELD_SUBMIT, INT64_MIN, TIME_MAX},
        {FIELD_WAIT, INT64_MIN, TIME_MAX},        {FIELD_RUN, INT64_MIN, TIME_MAX},
        {FIELD_PROCS_GIVEN, INT64_MIN, CPUS_MAX}, {FIELD_PROCS_ASKED, INT64_MIN, CPUS_MAX},
        {FIELD_LIMIT, INT64_MIN, TIME_MAX},
    };

    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        int64_t value = fields[ranges[i].field];

        if (value < ranges[i].least || value > ranges[i].most) {
            error_set(err, "field %d, %" PRId64 ", is out of range", ranges[i].field + 1, value);
            error_hint(err, "it may be from 0 to %" PRId64, ranges[i].most);
            return false;
        }
    }
    return true;
}

static bool read_row(struct swf *swf, const char *line, struct error *err)
{
    int64_t fields[FIELD_COUNT + 1];
    const char *rest = "";
    size_t count = scan_plain_row(line, fields) ? FIELD_COUNT : scan_row(line, fields, &rest);

    if (*rest && *rest != ';') {
        error_set(err, "field %zu, \"%.*s\", is not a number", count + 1,
                  (int)min64((int64_t)strcspn(rest, BLANKS), 40), rest);
        error_hint(err, "an SWF row is 18 numbers, with -1 for one that is not known");
        return false;
    }
    if (!swf->field_count)
        swf->field_count = count > FIELD_COUNT ? count : FIELD_COUNT;
    if (count != swf->field_count) {
        error_set(err, "the row has %zu fields, not %zu", count, swf->field_count);
        error_hint(err, "write -1 for a field that is not known; was the file cut short?");
        return false;
    }
    if (!check_ranges(fields, err))
        return false;

    const char *reason = skip_reason(swf, fields);

    if (reason) {
        workload_skip_row(swf->workload, reason);
    } else {
        reading_use_row(swf->reading);
        add_job(swf, fields);
    }
    return true;
}

/* If the comment is "KEY: number", sets `value`, which must not have been set otherwise. */
static bool read_header(const char *comment, const char *key, int64_t most, int64_t *value,
                        struct error *err)
{
    size_t length = strlen(key);
    int64_t number;

    comment += strspn(comment, BLANKS ";");
    if (strncasecmp(comment, key, length) != 0)
        return true;
    comment += length + strspn(comment + length, BLANKS);
    if (*comment++ != ':')
        return true;
    if (!scan_number(comment + strspn(comment, BLANKS), &number) || number > most) {
        error_set(err, "%s is not a number up to %" PRId64, key, most);
        error_hint(err, "write it as \"; %s: 100\"", key);
        return false;
    }
    if (number > 0 && *value > 0 && number != *value) {
        error_set(err, "%s is %" PRId64 " here, but was %" PRId64 " before", key, number, *value);
        error_hint(err, "give one log at a time");
        return false;
    }
    *value = max64(*value, number);
    return true;
}

/* A comment after rows may be the header of another log that was joined with cat. */
static void expect_duplicates(struct swf *swf)
{
    if (swf->log->is_several || swf->workload->jobs.count == 0)
        return;
    swf->log->is_several = true;
    ARRAY_EACH (job, swf->workload->jobs)
        was_seen(swf->log, job->number, job->submit, job->user);
}

static bool read_line(struct swf *swf, const char *line, struct error *err)
{
    while (is_blank(*line))
        line++;
    if (!is_digit(*line) && *line != ';' && *line != '#' && line_is_terminal_text(line)) {
        reading_skip_terminal_text(swf->reading);
        return true;
    }
    if (*line != ';')
        return !*line || *line == '#' || read_row(swf, line, err);
    expect_duplicates(swf);
    return read_header(line, "MaxProcs", CPUS_MAX, &swf->workload->machine_cpus, err) &&
           read_header(line, "MaxNodes", CPUS_MAX, &swf->max_nodes, err) &&
           read_header(line, "UnixStartTime", TIME_MAX, &swf->log->zero, err);
}

bool swf_read(struct reading *reading, struct swf_log *log, struct error *err)
{
    struct swf *swf = xcalloc(1, sizeof *swf);
    const char *name = input_name(reading->input);
    bool ok = true;

    swf->reading = reading;
    swf->workload = reading->workload;
    swf->log = log;
    for (const char *line; ok && (line = input_line(reading->input, NULL));) {
        reading->line = input_line_number(reading->input);
        ok = read_line(swf, line, err) || reading_fail(reading, err);
    }
    if (!swf->workload->machine_cpus && swf->max_nodes) {
        swf->workload->machine_cpus = swf->max_nodes;
        notes_add(reading->notes, "%s: no MaxProcs, so MaxNodes is taken for it", name);
    }
    if (swf->unknown_waits)
        notes_add(reading->notes,
                  "%s: jobs with no wait: %zu; the history shows them as not waiting", name,
                  swf->unknown_waits);
    free(swf);
    return ok;
}
