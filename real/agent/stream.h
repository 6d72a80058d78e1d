/* A command that a user attached to an attempt, with its input and output on a link. */
#pragma once

#include <poll.h>

#include "real/agent/command.h"
#include "real/agent/link.h"

typedef ARRAY(struct pollfd) poll_list;

/* Fails on an `open` that is malformed. */
bool stream_check_request(const json_t *open, struct error *err);

/* Borrows `link`. A command that cannot start makes a stream that fails. `setting` is NULL when the
 * attempt is not running.
 */
struct stream *stream_create(struct link *link, const struct setting *setting, const json_t *open);

/* Hangs up on the command. */
void stream_destroy(struct stream *stream);

void stream_receive(struct stream *stream, const json_t *message);

/* Moves what can be moved without waiting. Returns false once it has sent its last message. */
bool stream_pump(struct stream *stream);

/* Adds what it waits for, beside the link. */
void stream_watch(const struct stream *stream, poll_list *polls);

void stream_reaped(struct stream *stream, pid_t pid, int status);
