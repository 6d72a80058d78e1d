/* The queue of eligible jobs.
 *
 * Jobs that differ in nothing but age form a class, and whatever keeps one of them from starting
 * keeps the later ones too. A pass merges the classes, so a sweep of 500 jobs costs it one entry.
 */
#pragma once

#include "policies/order.h"
#include "policies/shortlist.h"

/* A class's `besteffort` is the index of its lane. */
enum lane_kind {
    LANE_REGULAR,
    LANE_BESTEFFORT,
    LANE_COUNT,
};

/* A class's later job, once the pass has seen those before it. */
struct follower {
    struct position position;
    struct job *job;
};

struct queue {
    const struct order_stage *order;
    void *order_state;
    bool splits_classes; /* Each job is a class. */
    bool counts_gpus;    /* Widths are GPUs, not CPUs. */
    uint64_t shuffle;    /* Of the users, where ties go by user; 0 for none. */
    size_t job_count;
    size_t besteffort_count;
    size_t far_looking_count;
    size_t limited_count;
    size_t class_count;
    size_t beyond_cpus_count; /* Of the classes, those that ask for more than a number of CPUs. */
    struct lane lanes[LANE_COUNT];
    class_list by_request;
    ARRAY(struct shortlist) shortlists; /* By user. */
    bool are_shortlists_current;
    id_list places; /* Their scratch: by footprint, an index plus one, or 0. */
    struct job_class *spare;

    /* Of the walk in progress. The latest follower often goes next, so it stays out of the heap. */
    ARRAY(struct follower) followers;
    struct follower latest; /* Its job is NULL for none. */
};

/* Frees the classes. The jobs and the order's state are the caller's. */
void queue_clear(struct queue *queue);

/* Forgets all jobs. */
void queue_empty(struct queue *queue);

/* Not during a walk. */
void queue_add(struct queue *queue, struct job *job, const struct class_key *key);
void queue_remove(struct queue *queue, struct job *job);

/* To visit the classes in no particular order. Some of the slots are NULL. */
static inline size_t queue_slot_count(const struct queue *queue)
{
    return queue->lanes[LANE_REGULAR].classes.count + queue->lanes[LANE_BESTEFFORT].classes.count;
}

static inline struct job_class *queue_slot(const struct queue *queue, size_t index)
{
    const class_list *regular = &queue->lanes[LANE_REGULAR].classes;

    return index < regular->count
               ? regular->items[index]
               : queue->lanes[LANE_BESTEFFORT].classes.items[index - regular->count];
}

/* Brings priorities up to date, and begins a walk in their order. */
void queue_begin(struct queue *queue, sched_time now);

/* For a caller that needs the order and not the priorities, which a single class does without. */
void queue_begin_walk(struct queue *queue, sched_time now);

/* Which classes a walk takes. One that a sieve has passed over stays out of that walk. */
struct queue_filter {
    bool takes[LANE_COUNT];
    struct sieve sieve;
};

#define QUEUE_WHOLE ((struct queue_filter){{true, true}, SIEVE_OPEN})
#define QUEUE_FOLLOWERS ((struct queue_filter){{false, false}, SIEVE_OPEN})

struct job *queue_merge_next(struct queue *queue, const struct queue_filter *filter);

/* The next job of the walk, or NULL. The rest of its class is left out, unless the caller hands the
 * job's `next` to queue_follow.
 */
static inline struct job *queue_next(struct queue *queue, const struct queue_filter *filter)
{
    struct lane *lane = &queue->lanes[LANE_REGULAR];

    if (!filter->takes[LANE_REGULAR] || filter->takes[LANE_BESTEFFORT] || queue->latest.job ||
        queue->followers.count > 0)
        return queue_merge_next(queue, filter);
    lane->next = lane_find(lane, lane->next, filter->sieve);
    return lane->next < lane->classes.count ? lane->classes.items[lane->next++]->jobs.first : NULL;
}

void queue_follow(struct queue *queue, struct job *job);

/* Brings into the walk a class that its filter leaves out. */
void queue_follow_class(struct queue *queue, const struct job_class *class);

static inline void queue_forget_followers(struct queue *queue)
{
    queue->followers.count = 0;
    queue->latest.job = NULL;
}

/* During a walk. */
struct position queue_position(const struct queue *queue, const struct job *job);
