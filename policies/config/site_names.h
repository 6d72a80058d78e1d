/* A site's parts by name, for the readers that fill or change a site. */
#pragma once

#include "base/notes.h"
#include "policies/site.h"

/* Readers refuse a site of more nodes. */
#define NODES_MAX 100000
/* And one that says more of any one kind about single nodes, which a short host range can. */
#define NODE_ENTRIES_MAX 5000000

enum named_kind {
    NAMED_NODE,
    NAMED_GPU_TYPE,
    NAMED_PARTITION,
    NAMED_QOS,
    NAMED_ACCOUNT,
};

/* Like the site's finders, but a miss is an error that suggests the nearest name. */
bool site_lookup(const struct site *site, enum named_kind kind, const char *name, uint32_t *index,
                 struct error *err);

/* Each returns the part of that name, which it adds if need be. */
uint32_t site_ensure_partition(struct site *site, const char *name);
uint32_t site_ensure_qos(struct site *site, const char *name);
uint32_t site_ensure_account(struct site *site, uint32_t parent, const char *name);
uint32_t site_ensure_user(struct site *site, uint32_t account, const char *name);

/* The same, with all else about it as if it were new. */
uint32_t site_renew_partition(struct site *site, const char *name);
uint32_t site_renew_qos(struct site *site, const char *name);

/* Makes this the only default partition. */
void site_choose_default_partition(struct site *site, uint32_t partition);

/* Makes this its user's only default association. */
void site_choose_default_association(struct site *site, uint32_t association);

/* A QOS that preempts itself, directly or through others, which would never end; or ID_NONE. */
uint32_t site_find_preemption_cycle(const struct site *site);

void site_remove_limit(struct site *site, uint32_t limit);
void site_remove_limits(struct site *site);

/* Leaves only a new root, and no limit that refers to an association. */
void site_remove_accounts(struct site *site);

/* Notes it if the policy at `path` came with other machines than the site's, which stay. */
void site_compare_machines(const struct site *site, const struct site *other, const char *path,
                           struct notes *notes);

/* Sorts the list and drops repeats. */
void id_list_tidy(id_list *list);

/* The same once it is twice as long as there are ids, so that repeats cannot fill the memory. */
void id_list_tidy_if_long(id_list *list, size_t id_count);

/* Whether the site has room for one more node, and its YAML could name that. */
bool site_check_new_node(const struct site *site, const char *name, struct error *err);

/* Whether `count` is within NODE_ENTRIES_MAX. `what` is in the plural. */
bool site_check_entries(size_t count, const char *what, struct error *err);

/* The same for the partitions, each of which may hold every node. */
bool site_check_partitions(const struct site *site, struct error *err);
