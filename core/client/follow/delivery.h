/* Brings files from the master of the session's run to this machine, whole or not at all. */
#pragma once

#include "core/client/session.h"

/* Copies a file or a folder of parts. `source` is as in `struct piece_request`, and `name` as given
 * to -o. A NULL `name` is standard output, which takes no folder. */
bool delivery_copy(struct session *session, const char *source, const char *name);
/* The same for the result of a run that is done, which must stay done meanwhile. */
bool delivery_copy_result(struct session *session, const struct run *run, const char *name);

/* For a finished run that has a `delivery`: puts the result there if this is the submitter's
 * machine and it has not been put there yet, and otherwise says how to get it. */
bool delivery_complete(struct session *session, const struct run *run);
