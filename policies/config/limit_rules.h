/* Limits as named rules, and their fields as text.
 *
 * A name of the form PER_MEASURE[.TYPE][@LABEL], such as user_gpus.a100@students, says what its
 * rule counts; the label only tells rules apart. A rule of any other name says so in its fields.
 */
#pragma once

#include "policies/config/setting.h"

/* In the order in which they must be set, since `max` is read by the measure. Ends with NULL. */
extern const char *const limit_field_names[];

/* By their enums. Each ends with NULL. */
extern const char *const limit_per_names[];
extern const char *const limit_measure_names[];

/* Sets "NAME" (the rule's `max`) or "NAME.FIELD". A `max` of "unlimited" removes the rule. */
bool limit_assign(struct site *site, const char *key, const char *value, struct error *err);

/* Visits the rule's `max`, and each field that its name does not imply. Lists have commas. */
void limit_each_field(const struct site *site, const struct limit *limit, setting_visitor *visit,
                      void *context);

/* Adds a copy of the rule under this name, and returns its index. */
uint32_t limit_add(struct site *site, const struct limit *rule, const char *name);

/* Adds a copy of a scheduler's own rule, with no exemptions, as PER_MEASURE[.TYPE]@LABEL. */
uint32_t limit_import(struct site *site, const struct limit *rule, const char *label);

/* A rule that covers every job and has no bound yet, for limit_import. */
struct limit limit_draft(enum limit_per per, enum limit_measure measure);

/* Takes the label off each rule that is the only one of its kind to cover an ordinary job, so that
 * `limits.user_gpus` means the site's own cap.
 */
void limits_drop_labels(struct site *site);
