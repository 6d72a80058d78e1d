/* Each user's first besteffort jobs, as many as a pass tries of one user.
 *
 * When a few users have thousands waiting, a pass would spend its time counting up to that cap. The
 * list changes only when the user's jobs or the priorities do, so it is kept from pass to pass.
 */
#pragma once

#include "policies/lane.h"

struct queue;

/* A user's oldest besteffort job of one footprint. */
struct oldest {
    uint32_t footprint;
    uint32_t rank;
    struct job *job;
};

typedef ARRAY(struct oldest) oldest_list;

struct shortlist {
    class_list classes;  /* All of the user's besteffort classes; */
    size_t listed;       /* so many at the front have a job on the list. */
    uint64_t footprints; /* Of those, as footprint_bit has them. */
    struct position last;
    bool is_current;
    bool knows_oldest;
    oldest_list oldest;
};

/* The last bit stands for all footprints that have none of their own. */
#define FOOTPRINT_OTHERS 63

static inline uint64_t footprint_bit(const struct job_class *class)
{
    return bit((uint32_t)min64(class->footprint, FOOTPRINT_OTHERS));
}

/* After a besteffort job has joined its class, or left it. */
void shortlist_note_arrival(struct queue *queue, const struct job *job);
void shortlist_note_departure(struct queue *queue, const struct job *job,
                              const struct job_class *class);

/* After queue_begin, and before the walk's first job. Returns whether any list may have changed. */
bool shortlists_update(struct queue *queue, int64_t length);
void shortlists_outdate(struct queue *queue);

/* On the list or not. */
const oldest_list *shortlist_oldest(struct queue *queue, uint32_t user);

/* As of that update, even if jobs have started since. */
bool shortlist_has(const struct queue *queue, const struct job *job);
