#include "sim/testbed/metric.h"

#include <math.h>
#include <stdio.h>

#include "policies/config/values.h"

const struct metric_info METRICS[METRIC_COUNT] = {
    [METRIC_WAIT_MEAN] = {"wait_mean_s", "mean wait", METRIC_IN_SECONDS, false},
    [METRIC_WAIT_P95] = {"wait_p95_s", "p95 wait", METRIC_IN_SECONDS, false},
    [METRIC_LIGHT_WAIT_MEAN] = {"light_wait_mean_s", "light users' mean wait", METRIC_IN_SECONDS,
                                false},
    [METRIC_LIGHT_WAIT_P95] = {"light_wait_p95_s", "light users' p95 wait", METRIC_IN_SECONDS,
                               false},
    [METRIC_WORST_USER_WAIT] = {"worst_user_wait_s", "worst user's mean wait", METRIC_IN_SECONDS,
                                false},
    [METRIC_INTERACTIVE_WAIT] = {"interactive_wait_mean_s", "interactive jobs' mean wait",
                                 METRIC_IN_SECONDS, false},
    [METRIC_WIDE_WAIT] = {"wide_wait_mean_s", "mean wait for 4 or more GPUs", METRIC_IN_SECONDS,
                          false},
    [METRIC_SLOWDOWN] = {"bounded_slowdown_mean", "mean bounded slowdown", METRIC_AS_RATIO, false},
    [METRIC_UNSTARTED] = {"jobs_unstarted", "jobs never started", METRIC_IN_JOBS, false},
    [METRIC_KILLED] = {"jobs_killed", "jobs killed for good", METRIC_IN_JOBS, false},
    [METRIC_PREEMPTIONS] = {"preemptions", "preemptions", METRIC_IN_JOBS, false},
    [METRIC_LOST_HOURS] = {"lost_hours", "hours of work lost", METRIC_IN_HOURS, false},
    [METRIC_UTILIZATION] = {"utilization", "utilization", METRIC_AS_SHARE, true},
    [METRIC_JAIN] = {"jain_index", "Jain's fairness index", METRIC_AS_INDEX, true},
    [METRIC_BEHIND_HEAVY] = {"light_behind_heavy", "light jobs behind heavy users", METRIC_AS_SHARE,
                             false},
    [METRIC_STARVED] = {"starved_jobs", "starved jobs", METRIC_IN_JOBS, false},
};

bool metric_find(const char *key, enum metric *metric, struct error *err)
{
    const char *keys[METRIC_COUNT + 1] = {0};

    for (*metric = 0; *metric < METRIC_COUNT; ++*metric) {
        keys[*metric] = METRICS[*metric].key;
        if (strcmp(keys[*metric], key) == 0)
            return true;
    }
    error_set(err, "there is no metric \"%.80s\"", key);
    value_hint_words(key, keys, err);
    return false;
}

static struct metric_text say(const char *sign, enum metric_unit unit, double value,
                              const char *of_hundred)
{
    struct metric_text said = {"-"};
    char text[NUMBER_TEXT_SIZE];

    if (!isfinite(value))
        return said;
    if (unit == METRIC_IN_SECONDS)
        duration_format_short(value, text);
    else if (unit == METRIC_AS_SHARE)
        text_grouped(100 * value, 1, text);
    else if (unit == METRIC_AS_INDEX || (unit == METRIC_AS_RATIO && value < 10))
        text_grouped(value, unit == METRIC_AS_INDEX ? 3 : 2, text);
    else if (unit == METRIC_IN_HOURS && value > 0 && value < 0.1)
        text_grouped(value, 3, text);
    else
        text_grouped(value, value < 100 && value != floor(value), text);
    snprintf(said.text, sizeof said.text, "%s%s%s", strpbrk(text, "123456789") ? sign : "", text,
             unit == METRIC_AS_SHARE ? of_hundred : "");
    return said;
}

struct metric_text metric_say(enum metric_unit unit, double value)
{
    return say(value < 0 ? "-" : "", unit, fabs(value), "%");
}

struct metric_text metric_say_change(enum metric_unit unit, double change)
{
    return say(change < 0 ? "-" : "+", unit, fabs(change), "pt");
}
