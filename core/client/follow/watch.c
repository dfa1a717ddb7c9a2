#include "core/client/follow/watch.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/quantity.h"
#include "core/client/ask.h"
#include "core/client/console.h"
#include "core/client/view/event.h"
#include "core/client/view/gauge.h"

/* A run that ends sooner than one of these delays says it all in its last report. */
enum { BAR_DELAY_MS = 400, EVENT_DELAY_MS = 3000, PLAIN_LINE_SPACING_MS = 5000 };
enum { WAITING_DELAY_MS = 2000, ANNOUNCEMENT_LIMIT = 5 };

struct watch {
    struct session *session;
    struct arena status_arena;
    struct scene scene; /* Without events. */
    struct gauge gauge;
    uint64_t started_ms, last_line_ms;
    bool shows_bar, was_paused, has_told_waiting;
    uint64_t crewed_ms;  /* When the run last did not wait for workers. */
    uint32_t told_pause; /* The event at which tasks were last said to wait. */
    uint64_t event_revision;
    uint32_t last_announced;
    unsigned announcements;
};

static void erase_bar(struct watch *watch) {
    if (watch->shows_bar) console_redraw((struct slice){0});
    watch->shows_bar = false;
}

static void show_progress(struct watch *watch, uint64_t now_ms) {
    size_t width = console_width();
    bool is_due = width ? now_ms - watch->started_ms >= BAR_DELAY_MS
                        : now_ms - watch->last_line_ms >= PLAIN_LINE_SPACING_MS;
    if (!is_due) return;
    struct buffer line = {0};
    gauge_append(&line, &watch->gauge, &watch->scene, width);
    if (width) {
        console_redraw(buffer_slice(&line));
    } else {
        console_say("%s", buffer_text(&line));
    }
    buffer_free(&line);
    watch->shows_bar = width > 0;
    watch->last_line_ms = now_ms;
}

static void announce(struct watch *watch, const struct event_status *event) {
    uint32_t number;
    if (!quantity_read_event(event->id, &number) || number <= watch->last_announced) return;
    if (watch->announcements == ANNOUNCEMENT_LIMIT) return;
    watch->last_announced = number;
    watch->announcements++;
    erase_bar(watch);
    event_append_headline(&watch->session->report, event);
    session_show(watch->session);
    if (watch->announcements > 1) return;
    console_say("the run goes on; 'darn events %s%s' in another terminal shows more", event->id,
                session_run_option(watch->session));
}

static bool announce_new_events(struct watch *watch) {
    if (watch->scene.status.event_revision == watch->event_revision) return true;
    watch->event_revision = watch->scene.status.event_revision;
    struct event_status_list events;
    if (!ask_events(watch->session, &(struct events_request){0}, &watch->status_arena, &events)) {
        return false;
    }
    LIST_EACH (event, &events) announce(watch, event);
    return true;
}

/* The master if no worker is. */
static const struct node_status *first_paused(const struct run_status *status) {
    LIST_EACH (worker, &status->workers) {
        if (*worker->paused_at) return worker;
    }
    return &status->master;
}

static void tell_of_paused_task(struct watch *watch, const struct node_status *node) {
    uint32_t event;
    if (!quantity_read_event(node->paused_at, &event) || event == watch->told_pause) return;
    watch->told_pause = event;
    const char *option = session_run_option(watch->session);
    erase_bar(watch);
    console_say("%s waits at a breakpoint; in another terminal, 'darn debug %s%s' looks into it, "
                "and 'darn resume %s%s' lets it go on",
                node->name, node->paused_at, option, node->paused_at, option);
}

static void tell_of_waiting(struct watch *watch, uint64_t now_ms) {
    bool waits = watch->scene.status.waits_for_workers;
    if (!waits) {
        watch->crewed_ms = now_ms;
        watch->has_told_waiting = false;
    }
    if (watch->has_told_waiting || now_ms - watch->crewed_ms < WAITING_DELAY_MS) return;
    const char *note = watch->scene.status.crew_note;
    bool is_pool = strcmp(watch->scene.status.crew, crew_kind_name(CREW_POOL)) == 0;
    if (!is_pool && !*note) return;
    watch->has_told_waiting = true;
    erase_bar(watch);
    console_say("waiting for workers; %s",
                is_pool ? "'darn worker --master HOST:PORT' on any host adds one" : note);
}

static bool inform(struct watch *watch) {
    uint64_t now_ms = clock_steady_ms();
    bool is_paused = state_is(&watch->scene.status, STATE_PAUSED);
    gauge_observe(&watch->gauge, &watch->scene.status, now_ms);
    if (is_paused && !watch->was_paused) {
        erase_bar(watch);
        console_say("paused; waiting for 'darn resume%s'", session_run_option(watch->session));
    }
    watch->was_paused = is_paused;
    if (is_paused) return true;
    tell_of_waiting(watch, now_ms);
    tell_of_paused_task(watch, first_paused(&watch->scene.status));
    if (now_ms - watch->started_ms >= EVENT_DELAY_MS && !announce_new_events(watch)) return false;
    show_progress(watch, now_ms);
    return true;
}

static bool keep_watch(struct watch *watch) {
    struct session *session = watch->session;
    struct run_status *status = &watch->scene.status;
    if (!ask_status(session, status)) return false;
    while (state_is_underway(status) && !interrupt_is_requested()) {
        if (!session->wants_json && !inform(watch)) return false;
        if (!ask_next_status(session, &watch->status_arena, status)) return false;
    }
    return true;
}

bool watch_run(struct session *session, struct run_status *status) {
    uint64_t now_ms = clock_steady_ms();
    struct watch watch = {
        .session = session, .started_ms = now_ms, .last_line_ms = now_ms, .crewed_ms = now_ms};
    bool watched = keep_watch(&watch);
    erase_bar(&watch);
    if (watched) schema_copy(&run_status_schema, &watch.scene.status, &session->arena, status);
    arena_free(&watch.status_arena);
    return watched;
}
