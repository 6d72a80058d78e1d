/* Slurm's host lists: "cpu[01-02,07],rack[1-2]n[1-4],deeplearn2". */
#pragma once

#include "base/intern.h"

/* The most names that one list may stand for. */
#define HOSTLIST_MAX 1000000

/* Appends each name to `names`, in the order written. The names are kept in `strings`. Commas or
 * spaces separate entries.
 */
bool hostlist_expand(const char *list, struct intern *strings, text_list *names, struct error *err);

/* Fails for a name that no host list can hold, as one from another source may be. */
bool hostlist_check_name(const char *name, struct error *err);

/* The shortest simple list that expands to these names in this order. The caller frees it. */
char *hostlist_compress(const char *const *names, size_t count);

/* Like strcmp, but runs of digits compare as numbers: gpu2 comes before gpu10. */
int natural_compare(const char *a, const char *b);
void natural_sort(text_list *names);
