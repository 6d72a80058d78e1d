#include "policies/fairshare.h"

void share_tree_init(struct share_tree *tree, const struct site *site)
{
    const struct association *all = site->associations.items;
    size_t count = site->associations.count;
    double *shares_below = xcalloc(count, sizeof *shares_below);
    uint32_t *placed = xcalloc(count, sizeof *placed);

    *tree = (struct share_tree){
        .site = site,
        .fraction = xcalloc(count, sizeof *tree->fraction),
        .first_child = xcalloc(count + 1, sizeof *tree->first_child),
        .children = xcalloc(count, sizeof *tree->children),
        .users_below = xcalloc(count, sizeof *tree->users_below),
        .top = xcalloc(count, sizeof *tree->top),
        .branches = xcalloc(count, sizeof *tree->branches),
        .siblings = xcalloc(count, sizeof *tree->siblings),
        .entitled = xcalloc(count, sizeof *tree->entitled),
        .effective = xcalloc(count, sizeof *tree->effective),
    };
    for (uint32_t i = 1; i < count; i++) {
        shares_below[all[i].parent] += (double)all[i].shares;
        tree->first_child[all[i].parent + 1]++;
        tree->top[i] = all[i].parent == ROOT_ASSOCIATION ? i : tree->top[all[i].parent];
    }
    for (size_t i = count; i-- > 1;)
        tree->users_below[all[i].parent] += tree->users_below[i] + (all[i].user != ID_NONE);
    for (size_t i = 0; i < count; i++)
        tree->first_child[i + 1] += tree->first_child[i];
    for (uint32_t i = 1; i < count; i++) {
        uint32_t parent = all[i].parent;

        tree->children[tree->first_child[parent] + placed[parent]++] = i;
        tree->fraction[i] = all[i].shares ? (double)all[i].shares / shares_below[parent] : 0;
    }
    free(placed);
    free(shares_below);
}

void share_tree_clear(struct share_tree *tree)
{
    free(tree->fraction);
    free(tree->first_child);
    free(tree->children);
    free(tree->users_below);
    free(tree->top);
    free(tree->branches);
    free(tree->siblings);
    free(tree->entitled);
    free(tree->effective);
    *tree = (struct share_tree){0};
}
