#pragma once

#include "core/client/view/scene.h"
#include "core/model/run.h"

/* Appends what is parked, as in "3 records", "1 key and 2 tasks", "3 skipped" or "2 hits". */
void event_append_amount(struct buffer *out, const struct event_status *event);

/* One line: E1  3 records  jobs/polls.lua:9: attempt to compare number with nil */
void event_append_headline(struct buffer *out, const struct event_status *event);

/* The headline, excerpts of at most `record_limit` records, and how many more there are. */
void event_append_brief(struct buffer *out, const struct event_status *event, size_t record_limit);

/* The whole message, the stack with its lines from `version`, and all the records in `event`. */
void event_append_detail(struct buffer *out, const struct version *version,
                         const struct event_status *event);

/* How many records the master can list for the event. */
static inline uint64_t event_record_total(const struct event_status *event) {
    return event->count ? event->count : event->skipped;
}

static inline bool event_is_open(const struct event_status *event) {
    return event->count > 0 || event->tasks > 0;
}

static inline bool event_is_breakpoint(const struct event_status *event) {
    return strcmp(event->kind, halt_kind_name(HALT_BREAKPOINT)) == 0;
}

/* Such an event holds a call, and no data that could be listed or skipped. */
static inline bool event_is_in_finish(const struct event_status *event) {
    return strcmp(event->unit, "call") == 0;
}
