/* A comparison in words, and as JSON. The caller frees each text. */
#pragma once

#include <jansson.h>

#include "sim/testbed/comparison.h"

/* What a variant does to the mean wait, to whom, and at what cost. */
NEVER_NULL char *finding_of(const struct comparison *comparison, size_t variant);

/* The same, less what it says of the parts that the site's scheduler lacks. */
NEVER_NULL char *finding_of_whole(const struct comparison *comparison, size_t variant);

/* What the intervals cover. */
NEVER_NULL char *finding_method(const struct comparison *comparison);

NEVER_NULL json_t *comparison_to_json(const struct comparison *comparison);
