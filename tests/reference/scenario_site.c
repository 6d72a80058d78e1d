/* A scenario's machines and people. */
#include "tests/reference/scenario.h"

static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h"};

static void add_nodes(struct dice *dice, struct site *site)
{
    int64_t count = PICK(dice, 1, 2, 2, 3, 3, 4, 5);
    int64_t type_count = PICK(dice, 1, 2, 2, 3);
    bool has_weights = chance(dice, 30);
    struct error err;

    for (int64_t i = 0; i < count; i++) {
        int64_t cpus = PICK(dice, 4, 4, 8, 8, 16);
        uint32_t node = site_add_node(site, names[i], cpus, PICK(dice, 0, 4096, 8192, 8192, 8192));

        if (has_weights)
            site->nodes.items[node].weight = roll(dice, 3);
        for (int64_t batches = i ? PICK(dice, 0, 1, 1, 1, 2, 2) : 2; batches > 0; batches--) {
            const char *type = names[roll(dice, (size_t)type_count)];

            INVARIANT(site_add_gpus(site, node, type, PICK(dice, 1, 2, 2, 3), &err));
        }
    }
}

/* The largest has more CPUs than a lane's sizes can tell apart. */
static void add_pool(struct dice *dice, struct site *site)
{
    int64_t cpus = PICK(dice, 8, 8, 16, 80000);

    site_add_node(site, names[0], cpus, PICK(dice, 0, 4096));
}

/* Who is where stays the same through generations, and later ones have more users. */
static void add_people(struct dice *dice, struct site *site, uint32_t generation)
{
    uint32_t accounts = 1 + (uint32_t)PICK(dice, 0, 1, 2, 2, 3, 4);
    uint32_t users = 2 + roll(dice, 4);

    for (uint32_t i = 1; i < accounts; i++)
        site_add_account(site, chance(dice, 50) ? ROOT_ASSOCIATION : roll(dice, i), names[i]);
    for (uint32_t i = 0; i < users + generation; i++) {
        uint32_t account = roll(dice, accounts);

        site_add_user(site, account, names[i]);
        if (chance(dice, 15) && accounts > 1)
            site_add_user(site, (account + 1) % accounts, names[i]);
    }
}

static void add_partitions(struct dice *dice, struct site *site)
{
    int64_t count = PICK(dice, 1, 1, 2, 2, 3);

    for (int64_t i = 0; i < count; i++) {
        uint32_t certain = roll(dice, site->nodes.count);

        site_add_partition(site, names[i]);
        for (uint32_t node = 0; node < site->nodes.count; node++) {
            if (chance(dice, i ? 60 : 90) || node == certain)
                ARRAY_PUSH(ARRAY_LAST(site->partitions).nodes, node);
        }
    }
}

static void rank_partitions(struct dice *dice, struct site *site)
{
    ARRAY_EACH (partition, site->partitions) {
        partition->tier = PICK(dice, 0, 1, 1, 2);
        partition->priority = PICK(dice, 0, 1, 1, 3);
        partition->besteffort = partition != site->partitions.items && chance(dice, 20);
        partition->max_limit_s = chance(dice, 10) ? 100 : TIME_NEVER;
        partition->has_billing = chance(dice, 20);
        partition->billing = scenario_weights(dice);
    }
}

/* Mostly a QOS preempts those before it, but there are cycles too. */
static void rank_qos(struct dice *dice, struct site *site)
{
    for (uint32_t i = 0; i < site->qos.count; i++) {
        struct qos *qos = &site->qos.items[i];

        qos->priority = PICK(dice, 0, 1, 1, 4);
        qos->usage_factor = PICK_REAL(dice, 1, 1, 1, 0, 0.3, 2);
        qos->grace_s = PICK(dice, 0, 0, 0, 20);
        qos->besteffort = i > 0 && chance(dice, 10);
        qos->cancels = chance(dice, 15);
        for (uint32_t victim = 0; victim < site->qos.count; victim++) {
            if (chance(dice, victim < i ? 80 : 6))
                ARRAY_PUSH(qos->preempts, victim);
        }
    }
}

struct site *scenario_site(uint64_t seed, uint32_t generation, sched_time origin)
{
    struct dice lasting = dice_of(seed, 10);
    struct dice changing = dice_of(seed, 11 + generation);
    struct site *site = site_create("random");

    if (scenario_is_pool(seed))
        add_pool(&lasting, site);
    else
        add_nodes(&lasting, site);
    add_partitions(&lasting, site);
    for (uint32_t i = 0, count = 1 + roll(&lasting, 3) + generation / 2; i < count; i++)
        site_add_qos(site, names[i]);
    add_people(&lasting, site, generation);
    site_complete(site);

    rank_partitions(&changing, site);
    rank_qos(&changing, site);
    ARRAY_EACH (association, site->associations) {
        association->shares = PICK(&changing, 1, 1, 1, 1, 1, 2, 3, 0);
        association->priority = PICK(&changing, 0, 0, 1, 2);
    }
    if (scenario_is_pool(seed))
        scenario_pool_policy(&changing, site, origin);
    else
        scenario_policy(&changing, site, origin, scenario_is_crowd(seed));
    return site;
}
