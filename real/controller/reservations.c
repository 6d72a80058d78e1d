#include "real/controller/reservations.h"

static void announce(struct controller *controller, const json_t *reservation)
{
    const json_t *nodes = json_object_get(reservation, "nodes");

    for (size_t i = 0; i < json_array_size(nodes); i++) {
        struct fact fact = {.fact = FACT_RESERVE,
                            .node = json_string_value(json_array_get(nodes, i)),
                            .from = wire_number(reservation, "from", 0),
                            .until = wire_number(reservation, "until", TIME_NEVER)};

        if (fact.until > controller->now &&
            epoch_node(controller->state->epoch, fact.node) != ID_NONE)
            tell(controller, fact);
    }
}

void reservations_take(struct controller *controller)
{
    const struct site *site = site_of(controller);
    const char *name;
    json_t *reservation;

    controller->state->reservations = journal_notes(controller->journal, "reservation");
    json_object_foreach (controller->state->reservations, name, reservation)
        announce(controller, reservation);
    ARRAY_EACH (outage, site->conditions.outages) {
        if (outage->kind == OUTAGE_MAINTENANCE && outage->until > controller->now)
            tell(controller, (struct fact){.fact = FACT_RESERVE,
                                           .node = site->nodes.items[outage->node].name,
                                           .gpus = outage->gpus,
                                           .from = outage->from,
                                           .until = outage->until});
    }
}

void reservations_add(struct controller *controller, json_t *reservation)
{
    const char *name = wire_text(reservation, "name", "");

    json_object_set(controller->state->reservations, name, reservation);
    announce(controller, reservation);
    journal_put_note(controller->journal, "reservation", name, reservation);
}

/* The core has no event for this, so the next one is simply not told of it. */
void reservations_remove(struct controller *controller, const char *name)
{
    journal_put_note(controller->journal, "reservation", name, NULL);
    json_object_del(controller->state->reservations, name);
    controller->wants_epoch = true;
}

json_t *reservation_named(const struct controller *controller, const char *name)
{
    json_t *reservation = json_object_get(controller->state->reservations, name);

    return wire_number(reservation, "until", TIME_NEVER) > controller->now ? reservation : NULL;
}
