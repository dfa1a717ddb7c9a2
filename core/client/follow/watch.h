/* Keeps the user informed while a run works. */
#pragma once

#include "core/client/session.h"

/* Returns once the run is neither running nor paused, or on an interrupt, with its status in the
 * session's arena and nothing of its own left on the terminal's last line. */
bool watch_run(struct session *session, struct run_status *status);
