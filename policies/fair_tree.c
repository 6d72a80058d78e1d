/* Slurm's Fair Tree. Among siblings,
 *
 *   level = (own shares / their shares) / (own usage / their usage)
 *
 * which is infinite without usage and 0 without shares. The tree is walked depth first, highest
 * level first, and of N users the first one reached gets N/N, the next (N-1)/N, and so on.
 *
 * Tied users share the better rank, and the next is skipped. Tied accounts have their children
 * ranked together. A user tied with an account shares a rank with that account's best user.
 */
#include <math.h>

#include "policies/fairshare.h"

struct ranking {
    struct share_tree *tree;
    const double *usage;
    double *factors;
    size_t unranked;
    size_t rank;
};

static int compare_siblings(const void *left, const void *right)
{
    const struct sibling *a = left;
    const struct sibling *b = right;

    return a->level != b->level ? COMPARE(b->level, a->level) : COMPARE(b->is_user, a->is_user);
}

/* Levels change slowly, which suits insertion sort; when they have not, qsort takes over. */
static void sort_siblings(struct sibling *siblings, size_t count)
{
    size_t budget = 8 * count;

    for (size_t i = 1; i < count && budget; i++) {
        struct sibling moved = siblings[i];
        size_t at = i;

        for (; at > 0 && budget && compare_siblings(&moved, &siblings[at - 1]) < 0; at--, budget--)
            siblings[at] = siblings[at - 1];
        siblings[at] = moved;
    }
    if (count > 0 && !budget)
        qsort(siblings, count, sizeof *siblings, compare_siblings);
}

/* Writes the account's children from `out` on, and returns their number. */
static size_t list_children(const struct ranking *ranking, uint32_t account, struct sibling *out)
{
    const struct share_tree *tree = ranking->tree;
    size_t count = tree->first_child[account + 1] - tree->first_child[account];

    for (size_t i = 0; i < count; i++) {
        uint32_t child = tree->children[tree->first_child[account] + i];
        double level = tree->fraction[child] > 0 ? INFINITY : 0;

        if (level > 0 && ranking->usage[child] > 0)
            level = tree->fraction[child] / (ranking->usage[child] / ranking->usage[account]);
        out[i] =
            (struct sibling){level, child, tree->site->associations.items[child].user != ID_NONE};
    }
    return count;
}

/* Writes the children of tied accounts from `out` on, sorted, and returns their number. */
static size_t pool_children(const struct ranking *ranking, const struct sibling *accounts,
                            size_t count, struct sibling *out)
{
    struct share_tree *tree = ranking->tree;
    size_t pooled = 0;

    for (size_t i = 0; i < count; i++)
        pooled += list_children(ranking, accounts[i].association, out + pooled);
    sort_siblings(out, pooled);
    for (size_t i = 0; count == 1 && i < pooled; i++)
        tree->children[tree->first_child[accounts->association] + i] = out[i].association;
    return pooled;
}

static void rank_user(struct ranking *ranking, uint32_t association, bool is_tied)
{
    if (!is_tied)
        ranking->rank = ranking->unranked;
    ranking->unranked--;
    ranking->factors[association] =
        (double)ranking->rank / (double)ranking->tree->users_below[ROOT_ASSOCIATION];
}

/* Users sort before the accounts of their level, so what follows a run of accounts is not tied. */
static size_t count_tied(const struct sibling *siblings, size_t first, size_t count)
{
    size_t end = first + 1;

    while (end < count && siblings[end].level == siblings[first].level)
        end++;
    return end - first;
}

/* Ranks all below these tied accounts. The space from `spare` on is free for their descendants. */
static void rank_below(struct ranking *ranking, const struct sibling *accounts, size_t tied,
                       struct sibling *spare, bool first_is_tied)
{
    size_t count = pool_children(ranking, accounts, tied, spare);

    for (size_t i = 0; i < count; i += tied) {
        bool is_tied = i ? spare[i].level == spare[i - 1].level : first_is_tied;

        tied = spare[i].is_user ? 1 : count_tied(spare, i, count);
        if (spare[i].is_user)
            rank_user(ranking, spare[i].association, is_tied);
        else
            rank_below(ranking, &spare[i], tied, spare + count, is_tied);
    }
}

void fair_tree_rank_top(struct share_tree *tree, const double *usage, double *factors)
{
    struct ranking ranking = {tree, usage, .unranked = tree->users_below[ROOT_ASSOCIATION]};
    struct sibling *top = tree->siblings;
    size_t count =
        pool_children(&ranking, &(struct sibling){.association = ROOT_ASSOCIATION}, 1, top);

    ranking.factors = factors;
    for (size_t i = 0; i < count;) {
        bool is_tied = i > 0 && top[i].level == top[i - 1].level;

        if (top[i].is_user) {
            rank_user(&ranking, top[i++].association, is_tied);
            continue;
        }

        struct branch branch = {true,
                                is_tied,
                                (uint32_t)i,
                                (uint32_t)count_tied(top, i, count),
                                ranking.unranked,
                                ranking.rank};

        for (; i < branch.first + branch.count; i++) {
            tree->branches[top[i].association] = branch;
            ranking.unranked -= tree->users_below[top[i].association];
        }
    }
}

void fair_tree_rank_branch(struct share_tree *tree, const double *usage, double *factors,
                           uint32_t association)
{
    struct branch branch = tree->branches[tree->top[association]];
    struct ranking ranking = {tree, usage, .unranked = branch.unranked, .rank = branch.rank};
    const struct sibling *accounts = &tree->siblings[branch.first];

    ranking.factors = factors;
    rank_below(&ranking, accounts, branch.count,
               tree->siblings + tree->first_child[ROOT_ASSOCIATION + 1], branch.is_tied);
    for (size_t i = 0; i < branch.count; i++)
        tree->branches[accounts[i].association].is_pending = false;
}

void fair_tree_factors(struct share_tree *tree, const double *usage, double *factors)
{
    fair_tree_rank_top(tree, usage, factors);
    for (uint32_t i = 0; i < tree->site->associations.count; i++) {
        if (fair_tree_is_pending(tree, i))
            fair_tree_rank_branch(tree, usage, factors, i);
    }
}
