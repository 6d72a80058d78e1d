#include "policies/shares.h"

static void take_site(struct shares *shares, const struct site *site)
{
    shares->site = site;
    shares->used = xcalloc(site->associations.count, sizeof *shares->used);
    shares->factors = xcalloc(site->associations.count, sizeof *shares->factors);
    share_tree_init(&shares->tree, site);
}

static void forget_site(struct shares *shares)
{
    share_tree_clear(&shares->tree);
    free(shares->used);
    free(shares->factors);
}

struct shares *shares_create(const struct site *site, sched_time origin, sched_time now)
{
    struct shares *shares = xcalloc(1, sizeof *shares);

    shares->usage = usage_create(site, origin, now);
    take_site(shares, site);
    return shares;
}

void shares_destroy(struct shares *shares)
{
    if (!shares)
        return;
    forget_site(shares);
    usage_destroy(shares->usage);
    free(shares);
}

void shares_configure(struct shares *shares, const struct site *site, sched_time now)
{
    forget_site(shares);
    take_site(shares, site);
    usage_configure(shares->usage, site, now);
}

static void read_usage(struct shares *shares, sched_time clock)
{
    usage_read(shares->usage, shares->site->settings.priority.stale ? TIME_NONE : clock,
               shares->used);
}

void shares_refresh(struct shares *shares, sched_time clock)
{
    read_usage(shares, clock);
    if (shares->site->settings.fairshare.algorithm == FAIRSHARE_FAIR_TREE)
        fair_tree_rank_top(&shares->tree, shares->used, shares->factors);
    else
        fair_classic_factors(&shares->tree, shares->used, shares->factors);
}

/* An order that does without the factors has not refreshed them, but there is usage all the same.
 */
void shares_standings(struct shares *shares, sched_time clock, struct standing *out)
{
    for (uint32_t i = 0; i < shares->site->associations.count; i++)
        out[i].factor = shares_factor(shares, i);
    read_usage(shares, clock);
    for (uint32_t i = 0; i < shares->site->associations.count; i++)
        out[i].usage = shares->used[i];
}
