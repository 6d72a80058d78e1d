/* The comparison that a command line asks for, for each command that shows one. */
#pragma once

#include "cli/study.h"
#include "sim/testbed/comparison.h"

#define COMPARE_FLAGS STUDY_VARIANT_FLAGS, STUDY_FLAGS("for each variant (default 8)")

/* It points into itself, so it must stay where it is. */
struct compared {
    struct study study;
    ARRAY(struct variant) variants;
    struct site *own; /* Under its own policy; NULL if there are several sites. */
    struct comparison *comparison;
};

/* A lone --policy is set against the site's own. There may be just one variant. Call compared_clear
 * whatever the result.
 */
enum status compared_load(const struct options *options, struct compared *compared,
                          struct notes *notes, struct error *err);

/* The same, where just one variant is a usage error. */
enum status compared_load_several(const struct options *options, struct compared *compared,
                                  struct notes *notes, struct error *err);

/* Fills `comparison`, but for its `lacks`. `onlooker` may be NULL. */
void compared_run(struct compared *compared, const struct onlooker *onlooker, struct notes *notes);

/* Fills those too, which takes more simulations. Only a finding in words tells of them. */
void compared_find_lacks(struct compared *compared);
void compared_clear(struct compared *compared);
