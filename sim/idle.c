/* A survey may plan as deeply as a backfill pass, and a long history has millions of moments. So
 * they can be sampled, as an auditor samples an account: the idle GPU-seconds are laid end to end,
 * and the moment that holds the end of each stride is surveyed and stands for that stride. A
 * moment's chance is thus in proportion to its weight, and no cause is favoured. The stride grows
 * with the total so far, and so the number of surveys only with its logarithm.
 */
#include "sim/idle.h"

/* A stride is this part of the total so far. The standard error of a cause is then at most
 * sqrt(1 / (8 * STRIDES)) of the total, or 0.8%.
 */
#define STRIDES 2000

static const struct {
    const char *name;
    const char *text;
} OBSTACLES[OBSTACLE_COUNT] = {
    [OBSTACLE_TIMERS] = {"timers", "a job could start, but had not been started yet"},
    [OBSTACLE_RESERVATIONS] = {"reservations", "kept for a job ahead, or for a booking"},
    [OBSTACLE_CAPS] = {"caps", "a limit held the job back"},
    [OBSTACLE_DRAINS] = {"drains", "down or drained"},
    [OBSTACLE_CPUS] = {"cpus", "the node had too few CPUs left"},
    [OBSTACLE_MEMORY] = {"memory", "the node had too little memory left"},
    [OBSTACLE_FRAGMENTATION] = {"fragmentation", "too few were idle together"},
    [OBSTACLE_PINNING] = {"pinning", "the job was bound to other nodes"},
    [OBSTACLE_TYPE] = {"type", "the job wanted another type"},
    [OBSTACLE_NO_DEMAND] = {"no_demand", "more were idle than the jobs asked for"},
};

const char *obstacle_name(enum obstacle obstacle)
{
    return OBSTACLES[obstacle].name;
}

const char *obstacle_text(enum obstacle obstacle)
{
    return OBSTACLES[obstacle].text;
}

struct idle_watch {
    const struct site *site;
    struct idle_options options;
    int64_t capacity;
    size_t next_range; /* The first of `only_during` that is not over. */
    int64_t surveys;
    struct idle_survey survey;
    int64_t surveyed;      /* The GPUs in the last one. */
    int64_t unexplained_s; /* GPU-seconds that no survey stands for yet. */
    struct idle_report *report;
};

/* The core takes a job's GPUs when it chooses the job, but they are idle until the launch. */
static int64_t count_launching(const struct site *site, const struct moment *moment)
{
    int64_t count = 0;

    for (uint32_t node = 0; moment->launching && node < site->nodes.count; node++)
        count += bit_count(moment->launching[node]);
    return count;
}

static void take_survey(struct idle_watch *watch, const struct moment *moment, int64_t idle)
{
    sched_survey_idle(moment->sched, moment->is_stalled, &watch->survey);
    for (uint32_t node = 0; moment->launching && node < watch->site->nodes.count; node++) {
        if (moment->launching[node])
            ARRAY_PUSH(watch->survey.found,
                       (struct idle_gpus){node, OBSTACLE_TIMERS, moment->launching[node]});
    }
    watch->surveys++;
    watch->surveyed = idle;
}

/* Puts them down to the causes of the last survey, in whole seconds of all its GPUs. */
static void explain_seconds(struct idle_watch *watch, int64_t gpu_s)
{
    struct idle_report *report = watch->report;
    int64_t seconds = gpu_s / watch->surveyed;

    ARRAY_EACH (each, watch->survey.found) {
        const struct device *devices = watch->site->nodes.items[each->node].devices.items;

        for (uint64_t gpus = each->gpus; gpus; gpus &= gpus - 1) {
            report->by_type[devices[lowest_bit(gpus)].type].gpu_s[each->obstacle] += seconds;
            report->causes.gpu_s[each->obstacle] += seconds;
        }
    }
    watch->unexplained_s -= seconds * watch->surveyed;
}

/* How much of the moment lies within `only_during`. */
static int64_t seconds_counted(struct idle_watch *watch, struct time_range during)
{
    const range_list *ranges = watch->options.only_during;
    int64_t seconds = 0;

    if (!ranges)
        return during.until - during.from;
    while (watch->next_range < ranges->count &&
           ranges->items[watch->next_range].until <= during.from)
        watch->next_range++;
    for (size_t i = watch->next_range; i < ranges->count && ranges->items[i].from < during.until;
         i++)
        seconds +=
            min64(during.until, ranges->items[i].until) - max64(during.from, ranges->items[i].from);
    return seconds;
}

static void see(void *context, const struct moment *moment)
{
    struct idle_watch *watch = context;
    struct idle_report *report = watch->report;
    int64_t seconds = moment->during.until - moment->during.from;
    int64_t launching = count_launching(watch->site, moment);
    int64_t idle = sched_idle_gpus(moment->sched) + launching;
    bool is_wanted = idle > 0 && (launching > 0 || sched_wants_gpus(moment->sched));
    int64_t waiting_s = is_wanted ? idle * seconds_counted(watch, moment->during) : 0;

    if (report->span.until == report->span.from)
        report->span.from = moment->during.from;
    report->span.until = moment->during.until;
    report->capacity_s += watch->capacity * seconds;
    report->held_s += (watch->capacity - idle) * seconds;
    report->quiet_s += idle * seconds - waiting_s;
    report->waiting_s += waiting_s;
    watch->unexplained_s += waiting_s;
    if (waiting_s == 0)
        return;
    report->is_sampled =
        watch->options.exact_surveys > 0 && watch->surveys >= watch->options.exact_surveys;

    int64_t stride_s = report->is_sampled ? max64(report->waiting_s / STRIDES, 1) : 1;

    if (watch->unexplained_s < stride_s)
        return;
    take_survey(watch, moment, idle);
    explain_seconds(watch, round_down(watch->unexplained_s, stride_s));
}

struct watcher idle_watch_begin(const struct site *site, struct idle_options options)
{
    struct idle_watch *watch = xcalloc(1, sizeof *watch);

    *watch = (struct idle_watch){site, options, site_totals(site).gpus,
                                 .report = xcalloc(1, sizeof *watch->report)};
    watch->report->by_type = xcalloc(site->gpu_types.count, sizeof *watch->report->by_type);
    return (struct watcher){see, watch};
}

struct idle_report *idle_watch_finish(struct watcher watcher)
{
    struct idle_watch *watch = watcher.context;
    struct idle_report *report = watch->report;

    if (watch->unexplained_s > 0)
        explain_seconds(watch, watch->unexplained_s);
    idle_survey_clear(&watch->survey);
    free(watch);
    return report;
}

struct idle_report *idle_explain(const struct case_file *subject, struct idle_options options,
                                 struct notes *notes)
{
    struct watcher watcher = idle_watch_begin(subject->site, options);

    run_destroy(explain_watch(subject, &watcher, notes));
    return idle_watch_finish(watcher);
}

void idle_report_destroy(struct idle_report *report)
{
    if (!report)
        return;
    free(report->by_type);
    free(report);
}
