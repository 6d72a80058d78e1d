/* What the commands do with a trace once it is read. */
#pragma once

#include "sim/run.h"

/* Simulates, validates, explains and fits it, up to `until` unless that is 0. */
void put_to_use(struct site *site, const struct workload *workload, sched_time until,
                struct notes *notes);
