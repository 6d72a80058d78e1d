/* Reads what squeue and `scontrol show config` print. Both functions cut their text up in place. */
#pragma once

#include "base/array.h"
#include "base/notes.h"
#include "base/times.h"

/* Returns when Slurm's controller started, or 0. Notes whatever weakens a shadow's figures. */
sched_time shadow_read_config(char *text, struct notes *notes);

/* Borrowed from the text. */
struct queue_row {
    const char *job;
    const char *reason;
};

typedef ARRAY(struct queue_row) queue_listing;

/* Lines of "JOB|REASON". The caller frees the items, whatever the result. */
bool shadow_read_queue(char *text, queue_listing *queue, struct error *err);
