#include "policies/timers.h"

static bool is_before(struct timer a, struct timer b)
{
    return a.at != b.at ? a.at < b.at : a.job->id < b.job->id;
}

static void put(timer_heap *heap, size_t index, struct timer timer)
{
    heap->items[index] = timer;
    timer.job->timer = (uint32_t)index;
}

/* Fills the gap at `index` with `timer`, moving it up or down to its place. */
static void settle(timer_heap *heap, size_t index, struct timer timer)
{
    for (; index > 0 && is_before(timer, heap->items[(index - 1) / 2]); index = (index - 1) / 2)
        put(heap, index, heap->items[(index - 1) / 2]);
    for (size_t child; (child = 2 * index + 1) < heap->count; index = child) {
        child += child + 1 < heap->count && is_before(heap->items[child + 1], heap->items[child]);
        if (!is_before(heap->items[child], timer))
            break;
        put(heap, index, heap->items[child]);
    }
    put(heap, index, timer);
}

void timers_replace(timer_heap *heap, struct job *job, sched_time at)
{
    if (job->timer != ID_NONE) {
        if (job->timer != --heap->count)
            settle(heap, job->timer, heap->items[heap->count]);
        job->timer = ID_NONE;
    }
    if (at < TIME_NEVER) {
        ARRAY_RESERVE(*heap, heap->count + 1);
        heap->count++;
        settle(heap, heap->count - 1, (struct timer){at, job});
    }
}

struct job *timers_take_due(timer_heap *heap, sched_time now)
{
    if (heap->count == 0 || heap->items[0].at > now)
        return NULL;

    struct job *job = heap->items[0].job;

    timers_replace(heap, job, TIME_NEVER);
    return job;
}
