#include "core/base/encoding/json.h"
#include "core/base/interrupt.h"
#include "core/base/quantity.h"
#include "core/client/ask.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/overview.h"
#include "core/client/view/event.h"
#include "core/client/view/outcome.h"

#include <inttypes.h>
#include <sys/param.h>

enum { USUAL_RECORD_LIMIT = 20, PAGE_RECORDS = 10000 };

struct listing {
    struct session *session;
    struct events_request request; /* For the events themselves, without records. */
    uint64_t record_limit;         /* For each event. */
};

/* Fetches the event's records from `first` on, as many as one reply holds. None at their end. */
static bool fetch_page(const struct listing *listing, const struct event_status *event,
                       uint64_t first, struct arena *arena, struct event_record_list *records) {
    struct events_request request = {
        .first_record = first,
        .record_limit = (uint32_t)MIN(listing->record_limit - first, PAGE_RECORDS),
        .text_limit_bytes = listing->session->wants_json ? 0 : SCENE_TEXT_LIMIT_BYTES,
    };
    *records = (struct event_record_list){0};
    if (interrupt_is_requested()) return error_set(&listing->session->err, "interrupted");
    if (first >= MIN(listing->record_limit, event_record_total(event))) return true;
    struct event_status_list events = {0};
    quantity_read_event(event->id, &request.event);
    if (!ask_events(listing->session, &request, arena, &events)) return false;
    if (events.count) *records = events.items[0].records;
    return true;
}

static bool fetch_records(const struct listing *listing, struct event_status *event) {
    struct arena *arena = &listing->session->arena;
    struct event_record_list page;
    do {
        if (!fetch_page(listing, event, event->records.count, arena, &page)) return false;
        LIST_EACH (record, &page) LIST_PUSH_IN(arena, &event->records, *record);
    } while (page.count);
    return true;
}

/* An event may have millions of records, so they are printed a page at a time. */
static bool print_as_json(const struct listing *listing, const struct event_status *event) {
    struct buffer *out = &listing->session->report;
    json_append_struct(out, &event_status_schema, event);
    out->size -= strlen("]}"); /* The records are the last field. */
    struct arena arena = {0};
    struct event_record_list page;
    uint64_t printed = 0;
    bool ok;
    do {
        arena_reset(&arena);
        ok = fetch_page(listing, event, printed, &arena, &page);
        LIST_EACH (record, &page) {
            if (printed++) buffer_append_byte(out, ',');
            json_append_struct(out, &event_record_schema, record);
        }
        ok = ok && session_print(listing->session);
    } while (ok && page.count);
    arena_free(&arena);
    buffer_append_text(out, "]}");
    return ok;
}

static bool list_as_json(const struct listing *listing, const struct event_status_list *events) {
    struct buffer *out = &listing->session->report;
    buffer_append_byte(out, '[');
    LIST_EACH (event, events) {
        if (event != events->items) buffer_append_byte(out, ',');
        if (!print_as_json(listing, event)) return false;
    }
    buffer_append_text(out, "]\n");
    return session_print(listing->session);
}

static bool print_as_text(const struct listing *listing, struct event_status *event) {
    struct session *session = listing->session;
    struct version version;
    if (!fetch_records(listing, event) || !ask_version(session, event->version, &version)) {
        return false;
    }
    if (listing->request.event) {
        event_append_detail(&session->report, &version, event);
    } else {
        event_append_brief(&session->report, event, event->records.count);
    }
    return session_print(session);
}

static bool explain_absence(struct session *session) {
    struct event_status_list past;
    if (!ask_events(session, &(struct events_request){.settled = true}, &session->arena, &past)) {
        return false;
    }
    if (past.count) {
        console_say("nothing is parked; 'darn events --all%s' lists past events",
                    session_run_option(session));
    } else {
        console_say("run %" PRIu64 " has no events", session->run);
    }
    return true;
}

static bool show_hints(struct session *session) {
    struct scene scene;
    if (!overview_fetch_now(session, &scene)) return false;
    outcome_append_hints(&session->report, &scene, session_run_option(session));
    session_show(session);
    return true;
}

static bool list_events(const struct listing *listing) {
    struct session *session = listing->session;
    struct event_status_list events;
    if (!ask_events(session, &listing->request, &session->arena, &events)) return false;
    if (session->wants_json) return list_as_json(listing, &events);
    if (events.count == 0) return explain_absence(session);
    LIST_EACH (event, &events) {
        if (!print_as_text(listing, event)) return false;
    }
    return listing->request.event || show_hints(session);
}

static bool print_new_events(const struct listing *listing, struct arena *scratch,
                             struct text_list *seen) {
    struct session *session = listing->session;
    struct event_status_list events;
    if (!ask_events(session, &listing->request, scratch, &events)) return false;
    LIST_EACH (event, &events) {
        if (text_list_has(seen, event->id)) continue;
        LIST_PUSH_IN(&session->arena, seen, arena_copy_text(&session->arena, event->id));
        bool printed =
            session->wants_json ? print_as_json(listing, event) : print_as_text(listing, event);
        if (!printed) return false;
        if (session->wants_json) buffer_append_byte(&session->report, '\n');
    }
    return session_print(session);
}

static bool follow_events(const struct listing *listing) {
    struct session *session = listing->session;
    struct arena arena = {0};
    struct text_list seen = {0};
    struct run_status status;
    bool ok = ask_status(session, &status) && print_new_events(listing, &arena, &seen);
    while (ok && state_is_underway(&status)) {
        uint64_t revision = status.event_revision;
        ok = interrupt_is_requested() ? error_set(&session->err, "interrupted")
                                      : ask_next_status(session, &arena, &status);
        if (ok && status.event_revision != revision) ok = print_new_events(listing, &arena, &seen);
    }
    arena_free(&arena);
    return ok;
}

static bool read_listing(const struct arguments *arguments, struct listing *listing,
                         struct error *err) {
    listing->request.settled = arguments_has(arguments, OPTION_ALL_EVENTS);
    if (!arguments_event(arguments, &listing->request.event, err)) return false;
    if (listing->request.event && arguments_has(arguments, OPTION_FOLLOW)) {
        return error_set(err, "--follow shows each new event; leave out %s",
                         arguments->operands.items[0]);
    }
    if (listing->session->wants_json) {
        listing->record_limit = UINT64_MAX;
    } else {
        listing->record_limit = listing->request.event ? USUAL_RECORD_LIMIT : SCENE_RECORD_LIMIT;
    }
    return arguments_count(arguments, OPTION_LIMIT, 0, UINT64_MAX, &listing->record_limit, err);
}

enum exit_status command_events(struct session *session, const struct arguments *arguments) {
    struct listing listing = {.session = session};
    bool follows = arguments_has(arguments, OPTION_FOLLOW);
    if (!read_listing(arguments, &listing, &session->err) ||
        !(follows ? follow_events(&listing) : list_events(&listing))) {
        return session_complain(session);
    }
    return EXIT_DONE;
}
