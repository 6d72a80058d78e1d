/* Gives recorded attempts their places on a site: a history names nodes and types of GPU, and the
 * core wants devices. Attempts are seated from the latest end backwards, which finds each a free
 * GPU on its node whenever the history is consistent.
 */
#pragma once

#include "sim/whereabouts.h"

struct seating {
    const struct site *site;
    const struct history *history;
    sched_time present; /* Attempts that end after this also need room for CPUs and memory. */
    struct whereabouts whereabouts;
    struct node_seats *nodes;
    ARRAY(struct slice) slices;
    struct intern judged;  /* The addresses of alternatives. */
    ARRAY(bool) fits_site; /* For each of those. */
};

void seating_init(struct seating *seating, const struct site *site, const struct history *history,
                  sched_time present);
void seating_clear(struct seating *seating);

struct seating_turn {
    int64_t key;
    const struct attempt *attempt;
};

typedef ARRAY(struct seating_turn) seating_turns;

/* The attempts that ran, the latest end first. Of equal ones the narrow go first, since they have
 * no choice of nodes. The caller frees the items.
 */
seating_turns seating_order(const struct history *history);

/* Of those that the site can give, the first of the size that was held. ID_NONE if it has none.
 * The request must outlive the seating.
 */
uint32_t seating_alternative(struct seating *seating, const struct attempt *attempt,
                             const struct request *request);

/* Seats an attempt that ends at `end`, no later than the last one seated. Where its recorded nodes
 * are unknown or full, it goes to others that `alternative` may use, and `has_moved` is set if the
 * history named any. The allocation is empty if there is no room, and valid until the next call.
 */
struct allocation seating_place(struct seating *seating, const struct attempt *attempt,
                                sched_time end, const struct alternative *alternative,
                                bool *has_moved);
