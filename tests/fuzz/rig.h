/* A controller of the sample site, with no socket or clock of its own. It starts no job.
 */
#pragma once

#include "policies/site.h"
#include "real/wire/wire.h"

/* Its journal takes over the process's folder. */
NEVER_NULL struct rig *rig_create(enum scheduler_kind scheduler);
void rig_destroy(struct rig *rig);

/* The line's first character says who speaks the rest: a or b, two users; r, an admin; 1 to 4, the
 * agent of that node. "+N" lets N seconds pass, "xN" breaks the connection of agent N + 1, and "!"
 * restarts the controller from its journal. Returns the list of replies to clients, borrowed.
 */
const json_t *rig_say(struct rig *rig, const char *line, size_t length);
