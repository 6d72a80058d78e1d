/* A lane of the queue: classes of waiting jobs, sorted by their first jobs.
 *
 * A lane may hold thousands of classes, of which a pass moves one or two and can start few. So only
 * those that moved are sorted again, and sizes lie in arrays of their own, which are scanned
 * several at a time.
 */
#pragma once

#include "policies/job.h"

/* All that a pass can tell two jobs apart by, beside their request and age. No padding. */
struct class_key {
    int64_t band; /* Decides the order before any priority does; higher first. */
    int64_t boost;
    int64_t default_limit_s;
    uint32_t association;
    uint32_t qos;
    int32_t nice;
    uint32_t exempt_number; /* The job's number if some limit exempts it by that; else ID_NONE. */
    uint32_t era;           /* How many exempt ranges had begun or ended at its submission. */
    uint8_t besteffort;
    uint8_t interactive;
    /* These follow from the rest, and are set for besteffort jobs only. */
    uint8_t looks_far;  /* See prospects_look_far. */
    uint8_t is_limited; /* Some limit may keep it from starting. */
};

struct position {
    int64_t band;
    double priority;
    uint64_t tie; /* The job's rank, after anything else that breaks ties in the upper half. */
};

static inline uint32_t position_rank(const struct position *position)
{
    return (uint32_t)position->tie;
}

static inline bool position_is_ahead(const struct position *a, const struct position *b)
{
    if (a->band != b->band)
        return a->band > b->band;
    return a->priority != b->priority ? a->priority > b->priority : a->tie < b->tie;
}

struct job_class {
    struct position position; /* Of its first job, when its lane was last sorted. */
    const struct request *request;
    struct job_list jobs;
    uint32_t user;
    uint32_t footprint; /* The request's. */
    int16_t width;      /* The least that its jobs take: GPUs, or CPUs on a site without any. */
    int16_t length;     /* Their shortest time limit. */
    uint32_t index;     /* Where it was last seen in its lane. A sort does not keep this true. */

    /* The walks that found that none of its jobs can start, and that none can preempt either. */
    uint64_t cannot_start_in;
    uint64_t cannot_act_in;
    uint64_t barred_in; /* The limits' relief_epoch in which they were barred as regular jobs. */
    /* In the walk `reserved_in`, none of them gets a reservation before `reserved_from`. */
    uint64_t reserved_in;
    sched_time reserved_from;

    bool has_moved;     /* Its first job is another than at that sort. */
    bool is_all_listed; /* On its user's shortlist. */
    double fixed_priority;
    struct class_key key;
    struct job_class *next; /* Of the same request, or in the list of spare ones. */
};

/* Sizes are kept coarsely, in 16 bits. What is no larger than another stays so. */
#define LANE_SIZE_MAX (INT16_MAX - 1)

static inline int16_t lane_width(int64_t width)
{
    return (int16_t)min64(max64(width, 0), LANE_SIZE_MAX);
}

static inline int16_t lane_length(int64_t length_s)
{
    return lane_width(length_s >> 5);
}

/* Lets through the classes up to a width, and wider ones up to another if they are brief. */
struct sieve {
    int16_t lasting_width;
    int16_t brief_width; /* No less. */
    int16_t brief_length;
};

#define SIEVE_OPEN ((struct sieve){LANE_SIZE_MAX, LANE_SIZE_MAX, LANE_SIZE_MAX})

typedef ARRAY(struct job_class *) class_list;

/* By position. Drops NULLs. */
void class_list_sort(class_list *list);

struct lane {
    class_list classes; /* NULL where one has emptied since the last sort. */
    ARRAY(int16_t) widths;
    ARRAY(int16_t) lengths;
    id_list moved;     /* The indexes of those that came, moved or emptied since then. */
    class_list homing; /* Scratch. */
    size_t next;       /* Of the walk in progress. */
};

/* The classes are the caller's. */
void lane_clear(struct lane *lane);
void lane_empty(struct lane *lane);

void lane_add(struct lane *lane, struct job_class *class);

/* After the class has lost its first job. If that was its last, the lane forgets it. */
void lane_note_move(struct lane *lane, struct job_class *class);

/* Once the classes that moved, or all of them, have their new positions. */
void lane_sort_moved(struct lane *lane);
void lane_sort_all(struct lane *lane);

/* The index of the first class from `from` on that passes, or the lane's count. */
size_t lane_scan(const struct lane *lane, size_t from, struct sieve sieve);

static inline bool sieve_passes(struct sieve sieve, int16_t width, int16_t length)
{
    return (width <= sieve.lasting_width) |
           ((width <= sieve.brief_width) & (length <= sieve.brief_length));
}

/* The same, without a call where the answer is `from`. */
static inline size_t lane_find(const struct lane *lane, size_t from, struct sieve sieve)
{
    if (from == lane->classes.count ||
        sieve_passes(sieve, lane->widths.items[from], lane->lengths.items[from]))
        return from;
    return lane_scan(lane, from + 1, sieve);
}
