/* The admin's own priority: a formula over quantities of the job and of its user. Usage and the
 * fair-share factor are those of the multifactor order.
 */
#include "policies/formula.h"
#include "policies/order.h"
#include "policies/shares.h"

struct holdings {
    int64_t gpus;
    int64_t cpus;
    int64_t jobs;
};

struct user_state {
    struct holdings held;
    /* What priorities see: both as of the last refresh. */
    struct holdings seen;
    double usage;
};

struct by_formula {
    const struct site *site;
    struct shares *shares;
    ARRAY(struct user_state) users;
    sched_time clock; /* The instant that ages and factors are for. */
    bool has_changed; /* Since the last refresh. */
    bool needs_usage;
};

static void take_site(struct by_formula *order, const struct site *site)
{
    order->site = site;
    order->has_changed = true;
    order->needs_usage = formula_needs_usage(&site->settings.formula);
    ARRAY_EXTEND(order->users, intern_count(&site->users));
}

static void *create(const struct site *site, sched_time origin, sched_time now)
{
    struct by_formula *order = xcalloc(1, sizeof *order);

    order->shares = shares_create(site, origin, now);
    take_site(order, site);
    return order;
}

static void destroy(void *state)
{
    struct by_formula *order = state;

    shares_destroy(order->shares);
    free(order->users.items);
    free(order);
}

static void configure(void *state, const struct site *site, sched_time now)
{
    struct by_formula *order = state;

    take_site(order, site);
    shares_configure(order->shares, site, now);
}

static void advance(void *state, sched_time until)
{
    struct by_formula *order = state;

    if (usage_advance(order->shares->usage, until))
        order->has_changed = true;
}

static void count(struct by_formula *order, const struct job *job, int sign)
{
    struct holdings *held = &order->users.items[job->user].held;

    held->gpus += sign * job->totals.gpus;
    held->cpus += sign * job->totals.cpus;
    held->jobs += sign;
    order->has_changed = true;
}

static void started(void *state, struct job *job, sched_time since)
{
    struct by_formula *order = state;

    usage_start_charge(order->shares->usage, job, since);
    count(order, job, 1);
}

static void paused(void *state, struct job *job, sched_time at)
{
    struct by_formula *order = state;

    usage_end_charge(order->shares->usage, job, at);
    count(order, job, -1);
}

static void seeded(void *state, uint32_t association, double usage)
{
    struct by_formula *order = state;

    usage_add(order->shares->usage, association, usage);
    order->has_changed = true;
}

static void refresh_shares(struct by_formula *order)
{
    const struct site *site = order->site;

    shares_refresh(order->shares, order->clock);
    for (size_t i = 0; i < site->associations.count; i++) {
        if (site->associations.items[i].user != ID_NONE)
            order->users.items[site->associations.items[i].user].usage += order->shares->used[i];
    }
}

static bool refresh(void *state, sched_time now)
{
    struct by_formula *order = state;
    sched_time clock = shares_clock(order->shares, now);

    if (clock == order->clock && !order->has_changed)
        return false;
    order->has_changed = false;
    order->clock = clock;
    ARRAY_EACH (user, order->users)
        *user = (struct user_state){.held = user->held, .seen = user->held};
    if (order->needs_usage)
        refresh_shares(order);
    return true;
}

static double priority(const void *state, const struct job *job, double fixed,
                       struct priority_terms *terms)
{
    const struct by_formula *order = state;
    const struct site *site = order->site;
    const struct request *request = job->spec.request;
    const struct association *association = &site->associations.items[job->spec.association];
    const struct user_state *user = &order->users.items[job->user];
    const double quantities[QUANTITY_COUNT] = {
        [QUANTITY_AGE] = (double)max64(order->clock - job->eligible, 0),
        [QUANTITY_GPUS] = (double)request->least.gpus,
        [QUANTITY_CPUS] = (double)request->least.cpus,
        [QUANTITY_MEM_GIB] = (double)request->least.mem_mib / 1024,
        [QUANTITY_NODES] = (double)request->least.nodes,
        [QUANTITY_LIMIT] = (double)planned_length(job_limit_s(job, &request->alternatives[0])),
        [QUANTITY_QOS_PRIORITY] = (double)site->qos.items[job->spec.qos].priority,
        [QUANTITY_PARTITION_PRIORITY] = (double)site->partitions.items[request->partition].priority,
        [QUANTITY_ASSOCIATION_PRIORITY] = (double)association->priority,
        [QUANTITY_SHARES] = (double)association->shares,
        [QUANTITY_FAIRSHARE] = shares_factor(order->shares, job->spec.association),
        [QUANTITY_USAGE] = user->usage,
        [QUANTITY_USER_GPUS] = (double)user->seen.gpus,
        [QUANTITY_USER_CPUS] = (double)user->seen.cpus,
        [QUANTITY_USER_JOBS] = (double)user->seen.jobs,
    };

    (void)fixed;
    terms->formula = formula_value(&site->settings.formula, quantities);
    terms->adjustment = job_adjustment(job);
    return terms->formula + terms->adjustment;
}

static void standings(const void *state, struct standing *out)
{
    const struct by_formula *order = state;

    shares_standings(order->shares, order->clock, out);
}

static bool splits_classes(const struct site *site)
{
    return !formula_keeps_age_order(&site->settings.formula);
}

const struct order_stage order_formula = {
    .create = create,
    .destroy = destroy,
    .configure = configure,
    .advance = advance,
    .started = started,
    .paused = paused,
    .seeded = seeded,
    .refresh = refresh,
    .priority = priority,
    .standings = standings,
    .splits_classes = splits_classes,
};
