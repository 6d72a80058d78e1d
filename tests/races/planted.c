/* A crew whose tasks share a counter without a lock. ThreadSanitizer must report it. */
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "sim/crew.h"

#define THREADS 2

struct shared {
    atomic_size_t turn;
    size_t count;
};

/* Relaxed atomics have the two tasks overlap, without ordering their writes to `count`. */
static void *work(void *context, size_t task)
{
    struct shared *shared = context;

    atomic_fetch_add_explicit(&shared->turn, 1, memory_order_relaxed);
    while (atomic_load_explicit(&shared->turn, memory_order_relaxed) != THREADS + task)
        sched_yield();
    shared->count++;
    atomic_fetch_add_explicit(&shared->turn, 1, memory_order_relaxed);
    return shared;
}

static bool take(void *context, size_t task, void *result)
{
    (void)context, (void)task, (void)result;
    return true;
}

int main(void)
{
    struct shared shared = {0};

    crew_run(&(struct crew){THREADS, THREADS, 0, work, take, &shared});
    printf("%zu\n", shared.count);
    return 0;
}
