/* A random small cluster, a policy, and what people do there. All follows from a seed. */
#pragma once

#include "policies/sched.h"
#include "tests/reference/dice.h"

#define SCENARIO_SITES 3
#define SCENARIO_JOBS_MAX 100
/* Most times are multiples of this, so that many things fall on one instant. */
#define GRID_S 10
/* All that the script does, and undoes, happens within this long. */
#define SCRIPT_S 600
/* A job's number is this plus its id. */
#define FIRST_JOB_NUMBER 100

struct scenario {
    uint64_t seed;
    sched_time origin;
    /* The first site, and those that a reconfiguration may bring. */
    struct site *sites[SCENARIO_SITES];
    struct request_pool *pool;
    uint32_t job_count;
    struct job_spec specs[SCENARIO_JOBS_MAX];
    struct dependency dependencies[SCENARIO_JOBS_MAX][2];
    /* In no order. A foreign start here has no allocation yet, since that depends on the run. */
    ARRAY(struct event) script;

    /* How badly the world behaves, in percent. */
    uint32_t mishaps;  /* Of attempts: late releases, lost and repeated reports, resubmissions. */
    uint32_t lateness; /* Of instants: the driver does not call for a decision. */
};

struct scenario *scenario_create(uint64_t seed);
void scenario_destroy(struct scenario *scenario);

/* The rest is shared by the generator's files. */

/* Most of the core's shortcuts need a crowd of plain jobs and several plain settings at once, which
 * chance seldom draws. These scenarios have all of that, or all but one thing.
 */
static inline bool scenario_is_crowd(uint64_t seed)
{
    return seed / 2 % 4 == 0;
}

/* One node without GPUs, and mostly what policies/pool.h needs besides. */
static inline bool scenario_is_pool(uint64_t seed)
{
    return seed / 2 % 8 == 3;
}

/* Sites of one seed have the same nodes, and each generation has the people of the one before. */
struct site *scenario_site(uint64_t seed, uint32_t generation, sched_time origin);
void scenario_policy(struct dice *dice, struct site *site, sched_time origin, bool is_crowd);
void scenario_pool_policy(struct dice *dice, struct site *site, sched_time origin);
struct tres_weights scenario_weights(struct dice *dice);
const struct request *scenario_request(struct dice *dice, const struct site *site,
                                       struct request_pool *pool, bool is_plain);
const struct request *scenario_pool_request(struct dice *dice, const struct site *site,
                                            struct request_pool *pool);

/* Up to `span_s`, and mostly on the grid. */
static inline int64_t scenario_delay(struct dice *dice, int64_t span_s)
{
    int64_t delay_s = roll(dice, (size_t)span_s + 1);

    return chance(dice, 85) ? round_down(delay_s, GRID_S) : delay_s;
}

static inline struct time_range scenario_range(struct dice *dice, sched_time from)
{
    from += scenario_delay(dice, SCRIPT_S / 4);
    return (struct time_range){from, from + scenario_delay(dice, SCRIPT_S / 4)};
}

static inline uint32_t scenario_user_association(struct dice *dice, const struct site *site)
{
    for (;;) {
        uint32_t index = roll(dice, site->associations.count);

        if (site->associations.items[index].user != ID_NONE)
            return index;
    }
}
