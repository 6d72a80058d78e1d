/* The cluster as it is now: what is up, who holds what, and what is booked ahead. */
#pragma once

#include "policies/job.h"

/* Resources on one node. The counts go below zero on a node that is oversubscribed. */
struct room {
    int64_t cpus;
    int64_t mem_mib;
    uint64_t gpus;
};

/* The `cpus` of a node on which nothing may start, not even a job that needs no CPU. */
#define ROOM_CLOSED_CPUS (-(INT64_C(1) << 60))
#define ROOM_OPEN_CPUS (ROOM_CLOSED_CPUS / 2) /* The least on any other. */
#define ROOM_CLOSED ((struct room){.cpus = ROOM_CLOSED_CPUS})

static inline bool room_is_closed(struct room room)
{
    return room.cpus < ROOM_OPEN_CPUS;
}

static inline struct room room_plus(struct room a, struct room b)
{
    return (struct room){a.cpus + b.cpus, a.mem_mib + b.mem_mib, a.gpus | b.gpus};
}

static inline struct room room_minus(struct room a, struct room b)
{
    return (struct room){a.cpus - b.cpus, a.mem_mib - b.mem_mib, a.gpus & ~b.gpus};
}

/* What both have. */
static inline struct room room_common(struct room a, struct room b)
{
    return (struct room){min64(a.cpus, b.cpus), min64(a.mem_mib, b.mem_mib), a.gpus & b.gpus};
}

static inline struct room slice_room(const struct slice *slice)
{
    return (struct room){slice->cpus, slice->mem_mib, slice->gpus};
}

/* A running job's slice of a node. */
struct hold {
    sched_time end; /* When it reaches its limit. */
    struct room room;
    struct job *job;
};

struct cluster_node {
    struct room size;
    struct room in_service; /* Closed unless the node is up. */
    struct room taken;
    struct room besteffort; /* The part of `taken` that besteffort jobs hold. */
    uint32_t besteffort_jobs;
    uint32_t weight; /* The site's, at hand. */
    sched_time last_besteffort_start;
    bool is_up;
    uint64_t gpus_up;
    ARRAY(struct hold) holds; /* By falling end, since the short ones come and go most. */
};

/* Resources set aside for a time: by a pass for a waiting job, or for good as a booking. */
struct claim {
    uint32_t node;
    bool is_whole_node;
    struct room room;
    struct time_range during;
};

struct booking {
    struct claim claim;
    const struct job *job; /* NULL for an admin's reservation. */
};

struct cluster {
    const struct site *site;
    struct cluster_node *nodes;
    /* By node, what scans over all nodes need, close together. */
    struct room *free[2];   /* With besteffort jobs counted, and hidden. */
    sched_time *first_ends; /* Of the holds, or TIME_NEVER. */
    sched_time first_end;   /* Of those. */
    struct totals size;
    struct totals taken;
    struct totals besteffort;
    bool knows_memory;       /* Of every node. */
    bool was_overbooked;     /* By a start that the core did not choose. */
    struct job_list running; /* All that hold an allocation, in the order in which they got it. */
    size_t besteffort_jobs;
    ARRAY(struct booking) bookings;
    /* Raised whenever anything comes free, and is taken; all three when a node or GPU changes
     * state. */
    uint64_t free_epoch;
    uint64_t take_epoch;
    uint64_t service_epoch;
};

void cluster_init(struct cluster *cluster, const struct site *site);
/* Moves to a site with the same nodes. */
void cluster_configure(struct cluster *cluster, const struct site *site);
void cluster_clear(struct cluster *cluster);

/* Takes or gives back the job's slices. */
void cluster_take(struct cluster *cluster, struct job *job);
void cluster_release(struct cluster *cluster, struct job *job);

/* For some of a node's GPUs, or the node itself when `gpus` is 0. */
void cluster_set_up(struct cluster *cluster, uint32_t node, uint64_t gpus, bool is_up);

/* No more than these are free; some may be down. */
static inline int64_t cluster_free_gpus(const struct cluster *cluster, bool hides_besteffort)
{
    return cluster->size.gpus - cluster->taken.gpus +
           (hides_besteffort ? cluster->besteffort.gpus : 0);
}

/* Whether `load` is within `room` in the resources that are scheduled on that node. */
bool cluster_has_room(const struct cluster *cluster, uint32_t node, struct room room,
                      struct room load);

/* Whether all of the allocation is in service and free at this moment. */
bool cluster_is_free(const struct cluster *cluster, struct allocation allocation);
