/* The process's drafts: files that are written under a temporary name, to be renamed into place.
 * The list is global, since a signal's handler must find it. One thread makes all these calls.
 */
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

/* For a program's top level. From now on a signal that ends the process first removes the drafts,
 * and finished drafts wait for drafts_publish, so that several files are replaced together.
 */
void drafts_guard(void);

/* Creates an empty draft beside `path`, and returns its descriptor; or -1, with errno set. `name`
 * lasts until the draft is finished or removed.
 */
int draft_create(const char *path, mode_t mode, const char **name);

/* The draft is whole. Unless it has to wait, it takes its place. */
bool draft_finish(const char *name, struct error *err);

void draft_remove(const char *name);

/* The places that finished drafts wait for. The caller frees the items. */
text_list drafts_waiting(void);

/* Renames the finished drafts, with no interrupt in between. On failure removes those left. */
bool drafts_publish(struct error *err);

/* Removes all drafts. Returns how many were finished. */
size_t drafts_discard(void);
