/* An event's records as a debugger needs them. */
#pragma once

#include "debugger/events/walk.h"

/* Fills `reply`, in `arena`. Hits that are paused come first, and then the others as they arrived.
 * An unknown event is an error. */
bool incidents_of_event(const struct run_view *view, const struct incidents_request *request,
                        struct arena *arena, struct incidents_reply *reply, struct error *err);
