#include "sim/fairness.h"

#include <math.h>

#include "base/hostlist.h"
#include "sim/fairness_sweep.h"

/* Resource-seconds that a user's jobs ask for. */
struct demand {
    double gpu_s;
    double cpu_s;
};

/* A trace's own rows know sizes that its asks leave to the site, such as whole nodes. */
static struct demand *find_demands(const struct workload *workload, struct window window)
{
    const struct history *recorded = &workload->recorded;
    struct demand *demands = xcalloc(intern_count(&workload->users), sizeof *demands);
    struct totals *asked = xcalloc(intern_count(&workload->asks), sizeof *asked);
    size_t next = 0;

    for (uint32_t id = 0; !recorded->attempts.count && id < intern_count(&workload->asks); id++)
        asked[id] = ask_totals(intern_bytes(&workload->asks, id));
    for (uint32_t id = 0; id < workload->jobs.count; id++) {
        const struct workload_job *job = &workload->jobs.items[id];
        struct totals size = asked[job->ask];

        for (; next < recorded->attempts.count && recorded->attempts.items[next].job == id;
             next++) {
            const struct holding *held = history_holding(recorded, &recorded->attempts.items[next]);

            size.gpus = holding_amount(held, RESOURCE_GPUS);
            size.cpus = holding_amount(held, RESOURCE_CPUS);
        }
        if (!window_is_set(window) || window_holds(window, job->submit)) {
            demands[job->user].gpu_s += (double)size.gpus * (double)job->run_s;
            demands[job->user].cpu_s += (double)size.cpus * (double)job->run_s;
        }
    }
    free(asked);
    return demands;
}

bool *fairness_light_users(const struct workload *workload, struct window window)
{
    uint32_t user_count = intern_count(&workload->users);
    struct demand *demands = find_demands(workload, window);
    bool *is_light = xcalloc(user_count, sizeof *is_light);
    struct demand all = {0};
    double gpu_users = 0;
    double cpu_users = 0;

    for (uint32_t user = 0; user < user_count; user++) {
        all.gpu_s += demands[user].gpu_s;
        all.cpu_s += demands[user].cpu_s;
        gpu_users += demands[user].gpu_s > 0;
        cpu_users += demands[user].cpu_s > 0;
    }
    for (uint32_t user = 0; user < user_count; user++)
        is_light[user] = gpu_users > 0 ? demands[user].gpu_s * gpu_users < all.gpu_s
                                       : demands[user].cpu_s * cpu_users < all.cpu_s;
    free(demands);
    return is_light;
}

static struct portion portion_of(struct accrual accrual)
{
    return (struct portion){
        .held_hours = accrual.held_waiting_s / HOUR_S,
        .entitled_hours = accrual.entitled_s / HOUR_S,
        .ratio = accrual.entitled_s > 0 ? accrual.held_waiting_s / accrual.entitled_s : NAN,
    };
}

/* Fills one for each of the workload's users, with the sum over their accounts. */
static void sum_by_user(struct fair_sweep *sweep, struct accrual *users)
{
    memset(users, 0, intern_count(&sweep->of.workload->users) * sizeof *users);
    for (uint32_t id = 0; id < sweep->members.count; id++) {
        uint32_t user = sweep->members.items[id].user;

        if (user == ID_NONE)
            continue;

        struct accrual accrual = division_accrual(sweep->division, id);

        users[user].held_s += accrual.held_s;
        users[user].held_waiting_s += accrual.held_waiting_s;
        users[user].entitled_s += accrual.entitled_s;
    }
}

/* Jain's index of the ratios, each weighted by its entitlement, so that a user who waited for a
 * second does not count like one who waited for a month.
 */
struct jain_sums {
    double entitled;
    double held;
    double squares;
};

static void jain_add(struct jain_sums *sums, struct portion portion)
{
    if (isnan(portion.ratio))
        return;
    sums->entitled += portion.entitled_hours;
    sums->held += portion.held_hours;
    sums->squares += portion.held_hours * portion.ratio;
}

static double jain_index(struct jain_sums sums)
{
    return sums.squares > 0 ? fmin(1, sums.held * sums.held / (sums.entitled * sums.squares)) : NAN;
}

static void describe_users(struct summary *summary, struct fair_sweep *sweep)
{
    struct fairness *fairness = &summary->fairness;
    struct accrual *accruals =
        xcalloc(intern_count(&summary->of.workload->users), sizeof *accruals);
    double all_hours = summary->use[summary->share_of].hours;
    struct jain_sums sums = {0};
    double short_hours = 0;

    sum_by_user(sweep, accruals);
    fairness->worst_user_wait_s = NAN;
    ARRAY_EACH (user, summary->users) {
        user->portion = portion_of(accruals[user->id]);
        user->is_light = sweep->is_light[user->id];
        jain_add(&sums, user->portion);
        short_hours += fmax(0, user->portion.entitled_hours - user->portion.held_hours);
        fairness->starved_jobs += user->starved_jobs;
        fairness->light_users += user->is_light;
        if (user->jobs_started && !(user->waits.mean_s <= fairness->worst_user_wait_s)) {
            fairness->worst_user = user;
            fairness->worst_user_wait_s = user->waits.mean_s;
        }
    }
    fairness->jain = jain_index(sums);
    fairness->shortfall = all_hours > 0 ? short_hours / all_hours : NAN;
    free(accruals);
}

static int compare_accounts(const void *left, const void *right)
{
    const struct account_summary *a = left;
    const struct account_summary *b = right;
    int order = COMPARE(b->hours, a->hours);

    if (!order)
        order = natural_compare(a->name, b->name);
    return order ? order : strcmp(a->name, b->name);
}

static void describe_accounts(struct fairness *fairness, struct fair_sweep *sweep)
{
    for (uint32_t id = 0; id < sweep->members.count; id++) {
        const char *name = sweep->members.items[id].account;
        struct accrual accrual = division_accrual(sweep->division, id);

        if (name && (accrual.held_s > 0 || accrual.entitled_s > 0))
            ARRAY_PUSH(fairness->accounts, (struct account_summary){name, accrual.held_s / HOUR_S,
                                                                    portion_of(accrual)});
    }
    ARRAY_SORT(fairness->accounts, compare_accounts);
}

void summary_find_fairness(struct summary *summary, const bool *is_light)
{
    struct fair_sweep sweep;

    fair_sweep_init(&sweep, &summary->of, summary->share_of, is_light, summary->span.from);
    fair_sweep_advance(&sweep, max64(summary->span.until, summary->of.history->end));
    describe_users(summary, &sweep);
    describe_accounts(&summary->fairness, &sweep);
    summary->fairness.light_behind_heavy =
        sweep.light_jobs ? (double)sweep.light_jobs_behind / (double)sweep.light_jobs : NAN;
    fair_sweep_clear(&sweep);
}

struct fairness_series fairness_in_steps(const struct results *results, enum resource resource,
                                         struct time_range span, double step_s, size_t bins)
{
    size_t user_count = intern_count(&results->workload->users);
    struct fairness_series series = {xcalloc(user_count * bins, sizeof *series.held),
                                     xcalloc(user_count * bins, sizeof *series.entitled)};
    struct accrual *before = xcalloc(user_count, sizeof *before);
    struct accrual *after = xcalloc(user_count, sizeof *after);
    sched_time from = span.from;
    struct fair_sweep sweep;

    fair_sweep_init(&sweep, results, resource, NULL, from);
    for (size_t bin = 0; bin < bins; bin++) {
        sched_time until = min64(span.from + llround(step_s * (double)(bin + 1)), span.until);

        fair_sweep_advance(&sweep, until);
        sum_by_user(&sweep, after);
        for (size_t user = 0; until > from && user < user_count; user++) {
            double held_s = after[user].held_s - before[user].held_s;
            double owed_s = (after[user].entitled_s - before[user].entitled_s) -
                            (after[user].held_waiting_s - before[user].held_waiting_s);

            series.held[user * bins + bin] = held_s / (double)(until - from);
            series.entitled[user * bins + bin] = (held_s + owed_s) / (double)(until - from);
            before[user] = after[user];
        }
        from = until;
    }
    fair_sweep_clear(&sweep);
    free(before);
    free(after);
    return series;
}
