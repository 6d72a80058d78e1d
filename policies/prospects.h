/* Which classes can still act in a walk, that is, start or preempt. Within a walk, room and limits
 * only get tighter. So a class that does not fit the plan as far as it is made will not fit the
 * complete one, now or later in the walk. Every "may" can be a false yes, and none a false no.
 */
#pragma once

#include "policies/walker.h"

/* By what is free now alone. */
bool prospects_may_fit_free(struct sched *sched, const struct request *request);

/* For any job of the class. Overwrites sched->spare_options and the last allocation. */
bool prospects_may_start(const struct walker *walker, struct job_class *class);

/* Whether it may start or preempt. */
bool prospects_may_act(const struct walker *walker, struct job_class *class);

/* Whether any class may act, ahead in the walk or behind. */
bool prospects_remain(struct walker *walker);

/* Lets through the classes that the room left could hold. */
void prospects_make_sieve(struct walker *walker);

static inline struct sieve prospects_sieve(struct walker *walker)
{
    if (!walker->has_sieve)
        prospects_make_sieve(walker);
    return walker->sieve;
}

/* Whether a besteffort job could make a walk look beyond besteffort.plan. A moldable one compares
 * later starts, a narrowed one may get a reservation for now, and a brief one, once started, gives
 * its room back within that time.
 */
bool prospects_look_far(const struct sched *sched, const struct job *job);
