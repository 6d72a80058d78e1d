/* Reading sites and policies from YAML. docs/sites.md gives the format. */
#pragma once

#include "base/notes.h"
#include "policies/config/yaml.h"
#include "policies/site.h"

/* The version that this program writes, and the newest that it reads. */
#define SITE_FORMAT 1

/* By enum outage_kind; ends with NULL. */
extern const char *const outage_kind_names[];

/* `name` is for a site that gives itself none. Returns NULL on failure. */
struct site *site_from_yaml(const struct yaml *root, const char *name, struct error *err);

/* A document with `nodes` is a whole site, whose policy replaces this one's. Any other holds
 * changes.
 */
bool site_apply_yaml(struct site *site, const struct yaml *root, struct notes *notes,
                     struct error *err);

/* The rest is for the files that read one section each. Sections may be NULL. */

bool site_yaml_nodes(struct site *site, const struct yaml *section, struct error *err);
bool site_yaml_partitions(struct site *site, const struct yaml *section, struct error *err);
bool site_yaml_qos(struct site *site, const struct yaml *section, struct error *err);
bool site_yaml_accounts(struct site *site, const struct yaml *section, struct error *err);
bool site_yaml_boosts(struct site *site, const struct yaml *section, struct error *err);
bool site_yaml_outages(struct site *site, const struct yaml *section, struct error *err);
bool site_yaml_code(struct site *site, const struct yaml *section, struct error *err);

/* Assigns what is under `key`: only the limit rules, or only the other settings. */
bool site_yaml_settings(struct site *site, const char *key, const struct yaml *value, bool rules,
                        struct error *err);

typedef bool named_entry_reader(struct site *site, const struct yaml *name,
                                const struct yaml *entry, struct error *err);

/* An entry's key, its `name`, or the entry itself if that is a word. NULL on failure. */
const struct yaml *site_yaml_name_of(const struct yaml *entry, struct error *err);

/* Reads a map from names to entries, or a list of entries that each have a `name`. */
bool site_yaml_each_named(struct site *site, const struct yaml *section, named_entry_reader *read,
                          struct error *err);

/* Replaces `nodes` with those of a host list, a list of host lists, or "all". */
bool site_yaml_node_list(const struct site *site, const struct yaml *value, id_list *nodes,
                         struct error *err);
