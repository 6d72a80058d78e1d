/* Which classes can still act in a walk, that is, start or preempt. Within a walk, room and limits
 * only get tighter. So a class that does not fit the plan as far as it is made will not fit the
 * complete one, now or later in the walk. Every "may" can be a false yes, and none a false no.
 */
#pragma once

#include "policies/walker.h"

/* For any job of the class. Overwrites sched->spare_options and the last allocation. */
bool prospects_may_start(const struct walker *walker, struct job_class *class);

/* Whether it may start or preempt. */
bool prospects_may_act(const struct walker *walker, struct job_class *class);

/* Whether any class may act, ahead in the walk or behind. */
bool prospects_remain(struct walker *walker);

/* The classes of the walk; with `by_size`, only those that the room left could hold. */
struct queue_filter prospects_filter(const struct walker *walker, bool by_size);

/* Whether a besteffort job could make a walk look beyond besteffort.plan. A moldable one compares
 * later starts, a narrowed one may get a reservation for now, and a brief one, once started, gives
 * its room back within that time.
 */
bool prospects_look_far(const struct sched *sched, const struct job *job);
