/* Slurm's multifactor priority: a weighted sum of factors, each from 0 to 1, cut to a whole number
 * from 1 to 2^32 - 1. docs/policies.md defines the factors.
 */
#include "policies/order.h"
#include "policies/shares.h"

struct partition_size {
    struct totals totals;
    int64_t gpus_of_type[GPU_TYPES_MAX];
};

struct multifactor {
    const struct site *site;
    struct shares *shares;
    sched_time clock; /* The instant that ages and factors are for, or TIME_NEVER for none yet. */

    struct totals size;
    struct partition_size *partitions;
    int64_t top_partition;
    int64_t top_qos;
    int64_t top_association;
};

static void measure_partition(const struct site *site, const struct partition *partition,
                              struct partition_size *size)
{
    ARRAY_EACH (index, partition->nodes) {
        const struct node *node = &site->nodes.items[*index];

        size->totals.nodes++;
        size->totals.cpus += node->cpus;
        size->totals.mem_mib += node->mem_mib;
        size->totals.gpus += (int64_t)node->devices.count;
        ARRAY_EACH (device, node->devices)
            size->gpus_of_type[device->type]++;
    }
}

static void measure_site(struct multifactor *order, const struct site *site)
{
    *order = (struct multifactor){
        .site = site,
        .shares = order->shares,
        .clock = TIME_NEVER,
        .size = site_totals(site),
        .partitions = xcalloc(site->partitions.count, sizeof *order->partitions),
    };
    for (size_t i = 0; i < site->partitions.count; i++) {
        measure_partition(site, &site->partitions.items[i], &order->partitions[i]);
        order->top_partition = max64(order->top_partition, site->partitions.items[i].priority);
    }
    ARRAY_EACH (qos, site->qos)
        order->top_qos = max64(order->top_qos, qos->priority);
    ARRAY_EACH (association, site->associations)
        order->top_association = max64(order->top_association, association->priority);
}

static void *create(const struct site *site, sched_time origin, sched_time now)
{
    struct multifactor *order = xcalloc(1, sizeof *order);

    order->shares = shares_create(site, origin, now);
    measure_site(order, site);
    return order;
}

static void destroy(void *state)
{
    struct multifactor *order = state;

    free(order->partitions);
    shares_destroy(order->shares);
    free(order);
}

static void configure(void *state, const struct site *site, sched_time now)
{
    struct multifactor *order = state;

    free(order->partitions);
    measure_site(order, site);
    shares_configure(order->shares, site, now);
}

static void advance(void *state, sched_time until)
{
    struct multifactor *order = state;

    if (usage_advance(order->shares->usage, until))
        order->clock = TIME_NEVER;
}

/* A start or an end changes no usage that a priority of this instant is based on, but for the
 * rounding of a last part, or a start in the past.
 */
static void distrust_fresh_factors(struct multifactor *order)
{
    if (!order->site->settings.priority.stale)
        order->clock = TIME_NEVER;
}

static void started(void *state, struct job *job, sched_time since)
{
    struct multifactor *order = state;

    usage_start_charge(order->shares->usage, job, since);
    if (since != order->clock)
        distrust_fresh_factors(order);
}

static void paused(void *state, struct job *job, sched_time at)
{
    struct multifactor *order = state;

    usage_end_charge(order->shares->usage, job, at);
    distrust_fresh_factors(order);
}

static void seeded(void *state, uint32_t association, double usage)
{
    struct multifactor *order = state;

    usage_add(order->shares->usage, association, usage);
    order->clock = TIME_NEVER;
}

static bool refresh(void *state, sched_time now)
{
    struct multifactor *order = state;
    sched_time clock = shares_clock(order->shares, now);

    if (clock == order->clock)
        return false;
    order->clock = clock;
    if (order->site->settings.priority.fairshare_weight != 0)
        shares_refresh(order->shares, clock);
    return true;
}

static double ratio(int64_t part, int64_t all)
{
    return all > 0 ? (double)part / (double)all : 0;
}

static double tres_term(const struct multifactor *order, const struct request *request)
{
    const struct tres_weights *weights = &order->site->settings.priority.tres;
    const struct partition_size *size = &order->partitions[request->partition];
    const struct totals *asked = &request->least;
    uint32_t type = request->alternatives[0].gpu_type;
    /* Memory's weight is for the whole factor, like the others, and not for each GiB. */
    double term = weights->cpu * ratio(asked->cpus, size->totals.cpus) +
                  weights->mem_gib * ratio(asked->mem_mib, size->totals.mem_mib) +
                  weights->node * ratio(asked->nodes, size->totals.nodes) +
                  weights->gpu * ratio(asked->gpus, size->totals.gpus);

    if (type != ID_NONE && weights->typed & bit(type))
        term += weights->by_type[type] * ratio(asked->gpus, size->gpus_of_type[type]);
    return term;
}

static double fixed(const void *state, const struct job *job, struct priority_terms *terms)
{
    const struct multifactor *order = state;
    const struct site *site = order->site;
    const struct request *request = job->spec.request;
    double size = (ratio(request->least.nodes, order->size.nodes) +
                   ratio(request->least.cpus, order->size.cpus)) /
                  2;

    terms->size = site->settings.priority.size_weight *
                  (site->settings.priority.favor_small ? 1 - size : size);
    terms->partition =
        site->settings.priority.partition_weight *
        ratio(site->partitions.items[request->partition].priority, order->top_partition);
    terms->qos = site->settings.priority.qos_weight *
                 ratio(site->qos.items[job->spec.qos].priority, order->top_qos);
    terms->association =
        site->settings.priority.association_weight *
        ratio(site->associations.items[job->spec.association].priority, order->top_association);
    terms->tres = tres_term(order, request);
    terms->adjustment = job_adjustment(job);
    return terms->size + terms->partition + terms->qos + terms->association + terms->tres +
           terms->adjustment;
}

static double priority(const void *state, const struct job *job, double fixed_terms,
                       struct priority_terms *terms)
{
    const struct multifactor *order = state;
    const struct settings *settings = &order->site->settings;
    int64_t age_s = min64(max64(order->clock - job->eligible, 0), settings->priority.max_age_s);

    terms->age = settings->priority.age_weight * ratio(age_s, settings->priority.max_age_s);
    terms->fairshare =
        settings->priority.fairshare_weight * shares_factor(order->shares, job->spec.association);

    double sum = terms->age + terms->fairshare + fixed_terms;

    return sum < 1 ? 1 : sum >= UINT32_MAX ? UINT32_MAX : (uint32_t)sum;
}

static void standings(const void *state, struct standing *out)
{
    const struct multifactor *order = state;

    shares_standings(order->shares, order->clock, out);
}

const struct order_stage order_multifactor = {
    .create = create,
    .destroy = destroy,
    .configure = configure,
    .advance = advance,
    .started = started,
    .paused = paused,
    .seeded = seeded,
    .refresh = refresh,
    .fixed = fixed,
    .priority = priority,
    .standings = standings,
};
