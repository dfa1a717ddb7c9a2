/* Requests to the master of the session's run. Each attaches first if need be. A reply belongs to
 * the arena given, or else to the session's. */
#pragma once

#include "core/client/session.h"

/* Any request. `request` and `reply` are the structs that messages.h lists for the two kinds. */
bool ask(struct session *session, enum message_kind kind, const void *request,
         enum message_kind expected, struct arena *arena, void *reply);

/* Sends a request that is answered by ACCEPTED, and passes on what the master remarks. */
bool ask_to(struct session *session, enum message_kind kind, const void *request);
/* The same, but leaves the remark to the caller. */
bool ask_quietly_to(struct session *session, enum message_kind kind, const void *request,
                    struct notice *notice);

bool ask_status(struct session *session, struct run_status *status);
/* Replaces `*status`, which must be an earlier reply, once the state has changed or a moment has
 * passed. The moment is short enough to notice an interrupt in. `arena` is emptied first. */
bool ask_next_status(struct session *session, struct arena *arena, struct run_status *status);

bool ask_run(struct session *session, struct run *run);
/* Number 0 is the current version. */
bool ask_version(struct session *session, uint32_t number, struct version *version);
/* `digest` is as debugging.h describes. */
bool ask_journal(struct session *session, uint64_t digest, struct slice *bytes);
bool ask_events(struct session *session, const struct events_request *request, struct arena *arena,
                struct event_status_list *events);

/* Reads on from `request->offset` and advances it. The bytes end with a line unless that is very
 * long, are empty at the end of the file, and last until the next request. */
bool ask_lines(struct session *session, struct read_request *request, struct slice *lines);
