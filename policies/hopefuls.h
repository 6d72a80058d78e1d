/* For a besteffort walk that hands out no reservations and has no cap but each user's: the jobs on
 * the users' shortlists that may act, in order. The others would change nothing.
 */
#pragma once

#include "policies/walker.h"

/* Begins the walk. Returns whether there are any. */
bool hopefuls_list(struct walker *walker);

/* The next one, or NULL. The rest of its class is left out, unless handed to hopefuls_follow. */
struct job *hopefuls_take(struct walker *walker);
void hopefuls_follow(struct walker *walker, struct job *job);
