/* Fetches what the short reports show. */
#pragma once

#include "core/client/session.h"
#include "core/client/view/scene.h"

/* Fills `scene` around a status, with the open events and the first few records of each. All of it
 * belongs to the session's arena, and points into `status`. */
bool overview_fetch(struct session *session, const struct run_status *status, struct scene *scene);
/* The same for the run as it is now. */
bool overview_fetch_now(struct session *session, struct scene *scene);
