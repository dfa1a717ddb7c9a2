/* Events as users see them. */
#pragma once

#include "core/net/messages/requests.h"
#include "debugger/events/walk.h"

/* Appends the events that `request` asks for to a list in `arena`. An unknown event is an error. */
bool listing_of_events(const struct run_view *view, const struct events_request *request,
                       struct arena *arena, struct event_status_list *events, struct error *err);
