#include "policies/queue.h"

/* OAR takes users in whatever order its database returns them. Here that is the site's order,
 * shuffled in every replica.
 */
static uint64_t user_turn(const struct queue *queue, uint32_t user)
{
    return queue->shuffle ? mix64(queue->shuffle + user) >> 32 : user;
}

static struct position position_of(const struct queue *queue, const struct job *job)
{
    struct priority_terms terms;

    return (struct position){
        .band = job->class->key.band,
        .priority =
            queue->order->priority(queue->order_state, job, job->class->fixed_priority, &terms),
        .tie = (queue->order->ties_by_user ? user_turn(queue, job->user) << 32 : 0) | job->rank,
    };
}

struct position queue_position(const struct queue *queue, const struct job *job)
{
    struct position position = job->class->position;

    if (!queue->order->ignores_age)
        return position_of(queue, job);
    position.tie = position.tie - position_rank(&position) + job->rank;
    return position;
}

void queue_clear(struct queue *queue)
{
    queue_empty(queue);
    while (queue->spare) {
        struct job_class *class = queue->spare;

        queue->spare = class->next;
        free(class);
    }
    for (size_t i = 0; i < LANE_COUNT; i++)
        lane_clear(&queue->lanes[i]);
    ARRAY_EACH (list, queue->shortlists) {
        free(list->classes.items);
        free(list->oldest.items);
    }
    free(queue->places.items);
    free(queue->shortlists.items);
    free(queue->by_request.items);
    free(queue->followers.items);
}

static int64_t shortest_limit_s(const struct job *job)
{
    const struct request *request = job->spec.request;
    int64_t shortest_s = TIME_NEVER;

    for (uint32_t i = 0; i < request->alternative_count; i++)
        shortest_s = min64(shortest_s, planned_length(job_limit_s(job, &request->alternatives[i])));
    return shortest_s;
}

static struct job_class *open_class(struct queue *queue, const struct job *job,
                                    const struct class_key *key)
{
    const struct request *request = job->spec.request;
    struct job_class *class = queue->spare ? queue->spare : xcalloc(1, sizeof *class);
    struct priority_terms terms;

    queue->spare = class->next;
    class->key = *key;
    class->request = request;
    class->user = job->user;
    class->footprint = request->footprint;
    class->barred_in = 0;
    class->jobs = (struct job_list){0};
    class->width = lane_width(queue->counts_gpus ? request->least.gpus : request->least.cpus);
    class->length = lane_length(shortest_limit_s(job));
    class->fixed_priority =
        queue->order->fixed ? queue->order->fixed(queue->order_state, job, &terms) : 0;
    class->next = queue->by_request.items[request->id];
    if (!queue->splits_classes)
        queue->by_request.items[request->id] = class;
    queue->class_count++;
    queue->beyond_cpus_count += !request->is_cpus_only;
    lane_add(&queue->lanes[key->besteffort], class);
    return class;
}

static void close_class(struct queue *queue, struct job_class *class)
{
    struct job_class **link = &queue->by_request.items[class->request->id];

    while (*link && *link != class)
        link = &(*link)->next;
    if (*link) /* A class that nobody may join is in no list. */
        *link = class->next;
    class->next = queue->spare;
    queue->spare = class;
    queue->class_count--;
    queue->beyond_cpus_count -= !class->request->is_cpus_only;
}

void queue_empty(struct queue *queue)
{
    for (size_t i = 0; i < queue_slot_count(queue); i++) {
        if (queue_slot(queue, i))
            close_class(queue, queue_slot(queue, i));
    }
    for (size_t i = 0; i < LANE_COUNT; i++)
        lane_empty(&queue->lanes[i]);
    ARRAY_EACH (list, queue->shortlists)
        list->classes.count = list->oldest.count = 0;
    shortlists_outdate(queue);
    queue->job_count = queue->besteffort_count = 0;
    queue->far_looking_count = queue->limited_count = 0;
}

/* A class stays in order of priority only if each job is behind the one before in both age and
 * rank. */
static bool can_join(const struct job_class *class, const struct job *job,
                     const struct class_key *key)
{
    return class->key.association == key->association &&
           memcmp(&class->key, key, sizeof *key) == 0 && class->jobs.last->rank < job->rank &&
           class->jobs.last->eligible <= job->eligible;
}

void queue_add(struct queue *queue, struct job *job, const struct class_key *key)
{
    ARRAY_EXTEND(queue->by_request, (size_t)job->spec.request->id + 1);

    struct job_class *class =
        queue->splits_classes ? NULL : queue->by_request.items[job->spec.request->id];

    while (class && !can_join(class, job, key))
        class = class->next;
    job->class = class ? class : open_class(queue, job, key);
    job_list_append(&job->class->jobs, job);
    queue->job_count++;
    if (key->besteffort) {
        queue->besteffort_count++;
        queue->far_looking_count += key->looks_far;
        queue->limited_count += key->is_limited;
        shortlist_note_arrival(queue, job);
    }
}

void queue_remove(struct queue *queue, struct job *job)
{
    struct job_class *class = job->class;

    job_list_remove(&class->jobs, job);
    job->class = NULL;
    queue->job_count--;
    if (class->key.besteffort) {
        queue->besteffort_count--;
        queue->far_looking_count -= class->key.looks_far;
        queue->limited_count -= class->key.is_limited;
        shortlist_note_departure(queue, job, class);
    }
    if (job->previous)
        return;
    lane_note_move(&queue->lanes[class->key.besteffort], class);
    if (!class->jobs.first)
        close_class(queue, class);
}

static void locate(const struct queue *queue, struct job_class *class)
{
    if (class)
        class->position = position_of(queue, class->jobs.first);
}

static void begin(struct queue *queue, bool all_moved)
{
    for (struct lane *lane = queue->lanes; lane < queue->lanes + LANE_COUNT; lane++) {
        if (all_moved) {
            ARRAY_EACH (class, lane->classes)
                locate(queue, *class);
            lane_sort_all(lane);
        } else if (lane->moved.count > 0) {
            ARRAY_EACH (index, lane->moved)
                locate(queue, lane->classes.items[*index]);
            lane_sort_moved(lane);
        }
        lane->next = 0;
    }
    if (all_moved)
        shortlists_outdate(queue);
    queue_forget_followers(queue);
}

void queue_begin(struct queue *queue, sched_time now)
{
    begin(queue, queue->order->refresh && queue->order->refresh(queue->order_state, now));
}

/* The refresh that is left out stays due, so the next one locates all classes anew. */
void queue_begin_walk(struct queue *queue, sched_time now)
{
    if (queue->class_count > 1)
        queue_begin(queue, now);
    else
        begin(queue, false);
}

static void add_follower(struct queue *queue, struct follower follower)
{
    size_t at = queue->followers.count;

    ARRAY_PUSH(queue->followers, follower);

    struct follower *heap = queue->followers.items;

    for (; at > 0 && position_is_ahead(&follower.position, &heap[(at - 1) / 2].position);
         at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = follower;
}

void queue_follow(struct queue *queue, struct job *job)
{
    if (!job)
        return;
    if (queue->latest.job)
        add_follower(queue, queue->latest);
    queue->latest = (struct follower){queue_position(queue, job), job};
}

void queue_follow_class(struct queue *queue, const struct job_class *class)
{
    add_follower(queue, (struct follower){class->position, class->jobs.first});
}

static struct job *take_follower(struct queue *queue)
{
    struct follower *heap = queue->followers.items;
    struct job *job = heap[0].job;
    size_t count = --queue->followers.count;
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count &&
            position_is_ahead(&heap[child + 1].position, &heap[child].position))
            child++;
        if (!position_is_ahead(&heap[child].position, &heap[count].position))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return job;
}

struct job *queue_merge_next(struct queue *queue, const struct queue_filter *filter)
{
    struct lane *best = NULL;
    const struct position *first =
        queue->followers.count ? &queue->followers.items->position : NULL;
    struct job *latest = queue->latest.job;

    if (latest && (!first || position_is_ahead(&queue->latest.position, first)))
        first = &queue->latest.position;
    for (size_t i = 0; i < LANE_COUNT; i++) {
        struct lane *lane = &queue->lanes[i];

        if (!filter->takes[i])
            continue;
        lane->next = lane_find(lane, lane->next, filter->sieve);
        if (lane->next < lane->classes.count &&
            (!first || position_is_ahead(&lane->classes.items[lane->next]->position, first))) {
            best = lane;
            first = &lane->classes.items[lane->next]->position;
        }
    }
    if (best)
        return best->classes.items[best->next++]->jobs.first;
    if (first != &queue->latest.position)
        return first ? take_follower(queue) : NULL;
    queue->latest.job = NULL;
    return latest;
}
