/* Fair-share factors, from 0 to 1, for the associations of a site. */
#pragma once

#include "policies/site.h"

/* An association while it is ranked among its siblings. */
struct sibling {
    double level;
    uint32_t association;
    bool is_user;
};

/* One of the root's accounts, with any that it is tied with, between the two steps of a ranking. */
struct branch {
    bool is_pending;
    bool is_tied;   /* With the user before it. */
    uint32_t first; /* Where they are among the root's sorted children. */
    uint32_t count;
    size_t unranked; /* The users that are left, and the last rank given, when their turn comes. */
    size_t rank;
};

/* The association tree, laid out for walking. */
struct share_tree {
    const struct site *site;
    double *fraction;      /* Of the shares among its siblings. */
    uint32_t *first_child; /* Association i's children are children[first_child[i]..first_child[i +
                              1]). */
    uint32_t *children;    /* Mostly in the order of their last ranking. */
    uint32_t *users_below;
    uint32_t *top;           /* The child of the root that it is, or is under. */
    struct branch *branches; /* By such a child. */

    /* Scratch. */
    struct sibling *siblings;
    double *entitled;
    double *effective;
};

void share_tree_init(struct share_tree *tree, const struct site *site);
void share_tree_clear(struct share_tree *tree);

/* Both take each association's usage, accounts included, and write each user association's factor.
 */
void fair_tree_factors(struct share_tree *tree, const double *usage, double *factors);
void fair_classic_factors(struct share_tree *tree, const double *usage, double *factors);

/* Fair Tree in two steps, since few accounts have jobs waiting. The first ranks the root's
 * children, which settles the ranks that each one's users share. The second deals those out in one
 * branch.
 */
void fair_tree_rank_top(struct share_tree *tree, const double *usage, double *factors);
void fair_tree_rank_branch(struct share_tree *tree, const double *usage, double *factors,
                           uint32_t association);

static inline bool fair_tree_is_pending(const struct share_tree *tree, uint32_t association)
{
    return tree->branches[tree->top[association]].is_pending;
}
