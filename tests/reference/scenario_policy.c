/* A scenario's settings, limits and boosts. */
#include "policies/config/formula_parse.h"
#include "tests/reference/ref_formula.h"
#include "tests/reference/scenario.h"

struct tres_weights scenario_weights(struct dice *dice)
{
    struct tres_weights weights = {0};

    weights.cpu = PICK_REAL(dice, 0, 1, 1);
    weights.mem_gib = PICK_REAL(dice, 0, 0, 0.125);
    weights.node = PICK_REAL(dice, 0, 0, 2);
    weights.gpu = PICK_REAL(dice, 0, 1, 10);
    weights.typed = roll(dice, 8);
    for (size_t type = 0; type < 3; type++)
        weights.by_type[type] = PICK_REAL(dice, 0, 3.3, 20);
    return weights;
}

static void draw_order(struct dice *dice, struct settings *s)
{
    s->priority.order =
        (enum order_kind)PICK(dice, ORDER_FIFO, ORDER_MULTIFACTOR, ORDER_MULTIFACTOR, ORDER_KARMA,
                              ORDER_FORMULA, ORDER_FORMULA, ORDER_FEWEST_GPUS);
    if (s->priority.order == ORDER_FORMULA) {
        struct error err;

        INVARIANT(formula_parse(ref_formula_text(roll(dice, UINT16_MAX)), &s->formula, &err));
    }
    s->priority.period_s = PICK(dice, 7, 30, 30, 60, 300);
    s->priority.stale = chance(dice, 50);
    s->priority.max_age_s = PICK(dice, 50, 200, WEEK_S);
    s->priority.age_weight = PICK_REAL(dice, 0, 3, 100, 1000);
    s->priority.fairshare_weight = PICK_REAL(dice, 0, 5, 1000, 1000, 1e6, 6e9);
    s->priority.size_weight = PICK_REAL(dice, 0, 0, 10, 1000);
    s->priority.partition_weight = PICK_REAL(dice, 0, 0, 100);
    s->priority.qos_weight = PICK_REAL(dice, 0, 0, 100);
    s->priority.association_weight = PICK_REAL(dice, 0, 0, 100);
    if (chance(dice, 40))
        s->priority.tres = scenario_weights(dice);
    s->priority.favor_small = chance(dice, 30);
    s->fairshare.algorithm = chance(dice, 60) ? FAIRSHARE_FAIR_TREE : FAIRSHARE_CLASSIC;
    s->fairshare.half_life_s = PICK(dice, 0, 1, 60, 300, WEEK_S);
    s->fairshare.dampening = PICK_REAL(dice, 1, 1, 2.5);
    s->billing.weights = scenario_weights(dice);
    s->billing.max = chance(dice, 30);
    s->karma.used_weight = PICK_REAL(dice, 2, 2, 0);
    s->karma.asked_weight = PICK_REAL(dice, 1, 1, 0);
    s->karma.account_weight = PICK_REAL(dice, 0, 0, 3);
    s->karma.window_s = PICK(dice, 100, DAY_S, 30 * DAY_S);
    s->karma.period_s = PICK(dice, 10, 30, 100);
}

static void draw_passes(struct dice *dice, struct settings *s)
{
    s->main.submit_gap_s = PICK(dice, 0, 0, 0, 3, 20);
    s->main.gap_s = PICK(dice, 0, 0, 0, 0, 5, 10);
    s->main.interval_s = PICK(dice, 0, 0, 25, 60);
    s->main.block = chance(dice, 50) ? BLOCK_ALL : BLOCK_PARTITION;
    s->main.kills_delay_starts = chance(dice, 25);
    s->dispatch.delay_s = PICK_REAL(dice, 0, 0, 0.5, 3);
    s->backfill.plans_limits = chance(dice, 40);
    s->backfill.depth = PICK(dice, 0, 1, 1, 2, 3, COUNT_ALL, COUNT_ALL);
    s->backfill.interval_s = PICK(dice, 0, 0, 0, 10, 30);
    s->backfill.window_s = PICK(dice, TIME_NEVER, TIME_NEVER, TIME_NEVER, 30, 100);
    s->backfill.resolution_s = PICK(dice, 1, 1, 1, 7, 20, 60);
    s->backfill.max_jobs = PICK(dice, COUNT_ALL, COUNT_ALL, COUNT_ALL, COUNT_ALL, 2, 6);
    s->backfill.max_user_jobs = PICK(dice, COUNT_ALL, COUNT_ALL, COUNT_ALL, COUNT_ALL, 1, 3);
    s->backfill.max_partition_jobs = chance(dice, 12) ? 3 : COUNT_ALL;
    s->backfill.max_starts = chance(dice, 12) ? 2 : COUNT_ALL;
    s->backfill.min_age_s = PICK(dice, 0, 0, 0, 0, 20);
    s->backfill.batch_s = PICK(dice, 0, 0, 0, 10);
    s->backfill.whole_nodes = chance(dice, 25);
    s->backfill.security_time_s = PICK(dice, 0, 0, 0, 5, 9);
    s->placement.rule = (enum placement_kind)roll(dice, PLACEMENT_RESOURCE_ORDER + 1);
    s->placement.schedule_cpus = chance(dice, 80);
    s->placement.schedule_memory = chance(dice, 70);
}

static void draw_stops(struct dice *dice, struct settings *s)
{
    s->walltime.check_period_s = PICK(dice, 0, 0, 0, 7, 30);
    s->preempt.by = (enum preempt_by)PICK(dice, PREEMPT_BY_NONE, PREEMPT_BY_NONE, PREEMPT_BY_QOS,
                                          PREEMPT_BY_TIER);
    s->preempt.mode = chance(dice, 75) ? PREEMPT_REQUEUE : PREEMPT_CANCEL;
    s->preempt.grace_s = PICK(dice, 0, 0, 10, 35);
    s->preempt.spares_all = chance(dice, 60);
    s->preempt.youngest_first = chance(dice, 30);
    s->requeue.delay_s = PICK(dice, 0, 0, 10, 21);
    s->requeue.keeps_place = chance(dice, 50);
    s->besteffort.rule = chance(dice, 50) ? BESTEFFORT_NEEDED : BESTEFFORT_PLANNED;
    s->besteffort.plan_s = PICK(dice, 0, 0, 10, 30);
    s->equalizer.enabled = chance(dice, 45);
    s->equalizer.rule = chance(dice, 35) ? EQUALIZER_LITERAL : EQUALIZER_DAMPED;
    s->equalizer.period_s = PICK(dice, 10, 25, 30);
    s->equalizer.min_gap = PICK(dice, 2, 2, 2, 3);
    s->equalizer.min_run_s = PICK(dice, 0, 0, 20);
    s->limits.check_period_s = PICK(dice, 10, 25, 30);
}

/* About what one to three jobs take. */
static int64_t draw_max(struct dice *dice, enum limit_measure measure)
{
    static const int64_t typical[] = {
        [MEASURE_JOBS] = 1,        [MEASURE_GPUS] = 1,        [MEASURE_CPUS] = 4,
        [MEASURE_MEM_MIB] = 2048,  [MEASURE_NODES] = 1,       [MEASURE_TIME_S] = 30,
        [MEASURE_GPU_TIME_S] = 60, [MEASURE_CPU_TIME_S] = 120};

    if (chance(dice, 6))
        return PICK(dice, 0, COUNT_ALL);
    return typical[measure] * PICK(dice, 1, 2, 2, 3, 4);
}

static uint32_t rarely_one_of(struct dice *dice, size_t count)
{
    return chance(dice, 12) ? roll(dice, count) : ID_NONE;
}

static void add_limit(struct dice *dice, struct site *site, sched_time origin)
{
    site_add_limit(site, "limit");

    struct limit *limit = &ARRAY_LAST(site->limits);

    limit->per = (enum limit_per)roll(dice, PER_ALL + 1);
    limit->measure = (enum limit_measure)roll(dice, MEASURE_CPU_TIME_S + 1);
    if (chance(dice, 20)) {
        limit->per = PER_USER;
        limit->measure = chance(dice, 50) ? MEASURE_JOBS : MEASURE_GPUS;
    } else if (chance(dice, 15)) {
        limit->per = PER_JOB;
        limit->measure = MEASURE_TIME_S;
    }
    limit->max = draw_max(dice, limit->measure);
    limit->mode = (enum limit_mode)roll(dice, LIMIT_KILL + 1);
    limit->gpu_type = chance(dice, 25) ? roll(dice, site->gpu_types.count) : ID_NONE;
    limit->untyped_evades = chance(dice, 30);
    limit->jobs = chance(dice, 40) ? COVERS_REGULAR : (enum limit_jobs)roll(dice, COVERS_ALL + 1);
    limit->user = rarely_one_of(dice, intern_count(&site->users));
    limit->association = rarely_one_of(dice, site->associations.count);
    limit->qos = rarely_one_of(dice, site->qos.count);
    limit->partition = rarely_one_of(dice, site->partitions.count);
    if (chance(dice, 15))
        ARRAY_PUSH(limit->exempt_users, roll(dice, intern_count(&site->users)));
    for (int64_t count = PICK(dice, 0, 0, 0, 4); count > 0; count--)
        ARRAY_PUSH(limit->exempt_jobs, FIRST_JOB_NUMBER + roll(dice, 20));
    for (int64_t count = PICK(dice, 0, 0, 0, 0, 1, 2); count > 0; count--)
        ARRAY_PUSH(limit->exempt_times, scenario_range(dice, origin));
    /* It is judged as of the submission, which sets apart jobs that are otherwise alike. */
    if (limit->per == PER_JOB && limit->mode == LIMIT_DEMOTE)
        ARRAY_PUSH(limit->exempt_times,
                   (struct time_range){origin, origin + 1 + scenario_delay(dice, 60)});
}

static void add_boost(struct dice *dice, struct site *site, sched_time origin)
{
    struct boost boost = {.user = ID_NONE, .job_number = ID_NONE};

    if (chance(dice, 60))
        boost.user = roll(dice, intern_count(&site->users));
    else
        boost.job_number = FIRST_JOB_NUMBER + roll(dice, 20);
    boost.points = PICK(dice, -5, 2, 5, 10000);
    boost.during = scenario_range(dice, origin);
    if (chance(dice, 20))
        boost.during.until = TIME_NEVER;
    ARRAY_PUSH(site->boosts, boost);
}

static void make_plain(struct dice *dice, struct settings *s)
{
    s->backfill.depth = PICK(dice, 1, 3, COUNT_ALL, COUNT_ALL, COUNT_ALL);
    s->backfill.resolution_s = chance(dice, 8) ? 20 : 1;
    s->backfill.batch_s = chance(dice, 15) ? 10 : 0;
    s->backfill.max_user_jobs = PICK(dice, COUNT_ALL, COUNT_ALL, 1, 2, 4);
    s->backfill.plans_limits = chance(dice, 60);
    s->besteffort.plan_s = PICK(dice, 1, 3, 3, 10);
    if (chance(dice, 90)) {
        s->backfill.max_jobs = s->backfill.max_partition_jobs = s->backfill.max_starts = COUNT_ALL;
        s->backfill.min_age_s = 0;
    }
    if (chance(dice, 90)) {
        s->preempt.by = PREEMPT_BY_NONE;
        s->besteffort.rule = BESTEFFORT_PLANNED;
    }
    /* Under these orders, what the core keeps between passes lasts longest. */
    if (chance(dice, 60))
        s->priority.order = chance(dice, 50) ? ORDER_KARMA : ORDER_FIFO;
}

static void add_quota(struct dice *dice, struct site *site, sched_time origin)
{
    site_add_limit(site, "quota");

    struct limit *limit = &ARRAY_LAST(site->limits);

    limit->per = chance(dice, 70) ? PER_USER : PER_ALL;
    limit->measure = chance(dice, 60) ? MEASURE_JOBS : MEASURE_GPUS;
    limit->max = PICK(dice, 1, 2, 3) + (limit->per == PER_ALL);
    limit->mode = LIMIT_HOLD;
    limit->jobs = chance(dice, 60) ? COVERS_REGULAR : COVERS_ALL;
    if (limit->measure == MEASURE_GPUS && chance(dice, 50) && site->gpu_types.count > 0)
        limit->gpu_type = roll(dice, site->gpu_types.count);
    if (chance(dice, 20))
        ARRAY_PUSH(limit->exempt_times, scenario_range(dice, origin));
}

void scenario_policy(struct dice *dice, struct site *site, sched_time origin, bool is_crowd)
{
    draw_order(dice, &site->settings);
    draw_passes(dice, &site->settings);
    draw_stops(dice, &site->settings);
    if (is_crowd) {
        make_plain(dice, &site->settings);
        if (chance(dice, 65))
            add_quota(dice, site, origin);
        return;
    }
    for (int64_t count = PICK(dice, 0, 0, 0, 1, 1, 2, 3, 4); count > 0; count--)
        add_limit(dice, site, origin);
    for (int64_t count = PICK(dice, 0, 0, 0, 1, 3); count > 0; count--)
        add_boost(dice, site, origin);
}

/* Sets one thing that a pool's shortcut cannot cope with. */
static void spoil_pool(struct dice *dice, struct site *site, sched_time origin)
{
    struct settings *s = &site->settings;
    const struct {
        int64_t *setting;
        int64_t value;
    } counts[] = {
        {&s->backfill.depth, 2},         {&s->backfill.window_s, 30},
        {&s->backfill.resolution_s, 60}, {&s->backfill.max_jobs, 2},
        {&s->backfill.max_user_jobs, 1}, {&s->backfill.max_partition_jobs, 2},
        {&s->backfill.max_starts, 1},    {&s->backfill.min_age_s, 20},
        {&s->backfill.batch_s, 30},      {&s->backfill.security_time_s, 9},
    };
    size_t choice = roll(dice, COUNT_OF(counts) + 4);

    if (choice == 0)
        s->backfill.whole_nodes = true;
    else if (choice == 1)
        s->placement.schedule_cpus = false;
    else if (choice == 2)
        s->preempt.by = PREEMPT_BY_QOS;
    else if (choice == 3)
        add_quota(dice, site, origin);
    else
        *counts[choice - 4].setting = counts[choice - 4].value;
}

void scenario_pool_policy(struct dice *dice, struct site *site, sched_time origin)
{
    struct settings *s = &site->settings;

    draw_order(dice, s);
    draw_passes(dice, s);
    draw_stops(dice, s);
    s->backfill.depth = s->backfill.resolution_s = 1;
    s->backfill.window_s = TIME_NEVER;
    s->backfill.max_jobs = s->backfill.max_user_jobs = COUNT_ALL;
    s->backfill.max_partition_jobs = s->backfill.max_starts = COUNT_ALL;
    s->backfill.min_age_s = s->backfill.batch_s = s->backfill.security_time_s = 0;
    s->backfill.whole_nodes = false;
    s->placement.schedule_cpus = true;
    s->preempt.by = PREEMPT_BY_NONE;
    if (chance(dice, 40))
        spoil_pool(dice, site, origin);
    for (int64_t count = PICK(dice, 0, 0, 0, 1, 3); count > 0; count--)
        add_boost(dice, site, origin);
}
