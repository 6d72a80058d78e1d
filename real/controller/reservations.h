/* Admins' reservations, and the maintenance that the site announces. */
#pragma once

#include "real/controller/state.h"

/* Reads them from the journal, and tells a new core. */
void reservations_take(struct controller *controller);

/* `reservation` has `name`, `nodes`, `from` and perhaps `until`. Takes it over. */
void reservations_add(struct controller *controller, json_t *reservation);
void reservations_remove(struct controller *controller, const char *name);

/* NULL unless there is one of that name that is not over. */
json_t *reservation_named(const struct controller *controller, const char *name);
