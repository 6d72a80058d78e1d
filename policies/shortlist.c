#include "policies/shortlist.h"

#include "policies/queue.h"

void shortlist_note_arrival(struct queue *queue, const struct job *job)
{
    ARRAY_EXTEND(queue->shortlists, (size_t)job->user + 1);

    struct shortlist *list = &queue->shortlists.items[job->user];

    if (!job->previous) {
        ARRAY_PUSH(list->classes, job->class);
        list->knows_oldest = false;
    }
    /* Behind a job that is not on the list, it is not either. */
    if (!job->previous || job->class->is_all_listed)
        list->is_current = queue->are_shortlists_current = false;
}

void shortlist_note_departure(struct queue *queue, const struct job *job,
                              const struct job_class *class)
{
    struct shortlist *list = &queue->shortlists.items[job->user];

    list->is_current = queue->are_shortlists_current = false;
    list->knows_oldest = false;
    if (!class->jobs.first) {
        size_t index = 0;

        while (list->classes.items[index] != class)
            index++;
        ARRAY_REMOVE(list->classes, index);
    }
}

/* Walks the user's classes alone. One joins the walk when the one before it has had its turn. */
static void update(struct queue *queue, struct shortlist *list, int64_t length)
{
    const struct job *last = NULL;

    class_list_sort(&list->classes);
    list->listed = list->footprints = 0;
    ARRAY_EACH (class, list->classes)
        (*class)->is_all_listed = false;
    if (list->classes.count > 0)
        queue_follow_class(queue, list->classes.items[0]);
    for (struct job *job; length-- > 0 && (job = queue_next(queue, &QUEUE_FOLLOWERS));) {
        if (!job->previous) {
            list->footprints |= footprint_bit(job->class);
            if (++list->listed < list->classes.count)
                queue_follow_class(queue, list->classes.items[list->listed]);
        }
        job->class->is_all_listed = !job->next;
        queue_follow(queue, job->next);
        last = job;
    }
    if (last)
        list->last = queue_position(queue, last);
    queue_forget_followers(queue);
    list->is_current = true;
}

bool shortlists_update(struct queue *queue, int64_t length)
{
    if (queue->are_shortlists_current)
        return false;
    ARRAY_EACH (list, queue->shortlists) {
        if (!list->is_current)
            update(queue, list, length);
    }
    queue->are_shortlists_current = true;
    return true;
}

void shortlists_outdate(struct queue *queue)
{
    ARRAY_EACH (list, queue->shortlists)
        list->is_current = false;
    queue->are_shortlists_current = false;
}

const oldest_list *shortlist_oldest(struct queue *queue, uint32_t user)
{
    struct shortlist *list = &queue->shortlists.items[user];
    id_list *places = &queue->places;

    if (list->knows_oldest)
        return &list->oldest;
    list->knows_oldest = true;
    list->oldest.count = 0;
    ARRAY_EXTEND(*places, queue->by_request.count);
    ARRAY_EACH (class, list->classes) {
        struct oldest first = {(*class)->footprint, (*class)->jobs.first->rank,
                               (*class)->jobs.first};
        uint32_t *place = &places->items[first.footprint];

        if (*place == 0) {
            ARRAY_PUSH(list->oldest, first);
            *place = (uint32_t)list->oldest.count;
        } else if (first.rank < list->oldest.items[*place - 1].rank) {
            list->oldest.items[*place - 1] = first;
        }
    }
    ARRAY_EACH (oldest, list->oldest)
        places->items[oldest->footprint] = 0;
    return &list->oldest;
}

bool shortlist_has(const struct queue *queue, const struct job *job)
{
    struct position position = queue_position(queue, job);

    return !position_is_ahead(&queue->shortlists.items[job->user].last, &position);
}
