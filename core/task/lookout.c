#include "core/task/lookout.h"

#include "core/base/memory.h"

#include <stdio.h>

/* A worker that has gone takes its executor along, so a failure here needs no handling. */
static void tell_worker(const struct lookout *lookout, enum message_kind kind,
                        const void *message) {
    struct error err;
    fflush(stdout);
    channel_send(lookout->bench->worker, kind, message, &err);
}

static enum activity present_activity(const struct lookout *lookout) {
    return activity_kind(lookout->bench->cursor->activity);
}

static void capture_hit(struct lookout *lookout, const struct stop *stop, struct buffer *record,
                        struct hit *hit) {
    lookout->captured_hits++;
    if (present_activity(lookout) == ACTIVITY_RECORD) {
        struct buffer scratch = {0};
        struct parked_record parked = source_record_to_park(lookout->current, &scratch);
        parked_append(record, &parked);
        buffer_free(&scratch);
    }
    hit->is_captured = true;
    hit->halt = *stop->halt;
    hit->pass = stop->pass;
    hit->record = buffer_slice(record);
    struct slice journal = journal_bytes(lookout->journal);
    if (journal.size != lookout->sent_journal_bytes) hit->journal = journal;
    lookout->sent_journal_bytes = journal.size;
}

static void report_hit(struct lookout *lookout, const struct stop *stop) {
    struct hit hit = {.attempt = lookout->assignment->attempt, .breakpoint = *stop->breakpoint};
    struct buffer record = {0};
    if (stop->reason == STOPPED_AT_BREAKPOINT) {
        hit.halt.signature = stop->halt->signature;
        if (stop->breakpoint->pauses || lookout->captured_hits < CAPTURED_HITS_AN_EVENT) {
            capture_hit(lookout, stop, &record, &hit);
        }
    }
    tell_worker(lookout, MESSAGE_HIT, &hit);
    buffer_free(&record);
}

static void show_stop(const struct lookout *lookout, const struct stop *stop) {
    struct sight sight = {
        .is_stopped = stop->reason != STOPPED_TO_PEEK,
        .version = lookout->assignment->version.number,
        .stack = stop->halt->stack,
        .variables = stop->halt->variables,
    };
    if (stop->reason == STOPPED_AT_HALT) sight.text = stop->halt->message;
    tell_worker(lookout, MESSAGE_SIGHT, &sight);
}

static enum resumption resumption_of(enum probe_verb verb) {
    switch (verb) {
    case PROBE_STEP: return RESUME_STEP;
    case PROBE_NEXT: return RESUME_NEXT;
    case PROBE_FINISH: return RESUME_FINISH;
    default: return RESUME_RUNNING;
    }
}

/* False once the code should move again, as `*resumption` says. */
static bool answer_probe(const struct lookout *lookout, struct arena *arena,
                         enum resumption *resumption) {
    struct frame frame;
    struct probe probe;
    struct error err;
    *resumption = RESUME_ABANDONING;
    if (!channel_receive(lookout->bench->worker, &frame, &err) || frame.kind != MESSAGE_PROBE ||
        !message_decode(&frame, arena, &probe, &err)) {
        return false;
    }
    *resumption = resumption_of(probe.verb);
    if (probe_lets_run(&probe)) return false;
    struct sight sight = {0};
    host_probe(lookout->bench->host, &probe, arena, &sight);
    sight.is_stopped = true;
    sight.version = lookout->assignment->version.number;
    tell_worker(lookout, MESSAGE_SIGHT, &sight);
    return true;
}

static enum resumption wait_for_user(struct lookout *lookout, const struct stop *stop) {
    struct arena arena = {0};
    enum resumption resumption;
    show_stop(lookout, stop);
    while (answer_probe(lookout, &arena, &resumption)) arena_reset(&arena);
    arena_free(&arena);
    lookout->is_stepping = resumption != RESUME_RUNNING && resumption != RESUME_ABANDONING;
    lookout->observer.stops_at_halts = lookout->is_stepping;
    return resumption;
}

static enum resumption on_breakpoint(struct lookout *lookout, const struct stop *stop) {
    /* A fold belongs to no record, so it could not be replayed. Given up here, it is done again
     * in reduce, under its key. */
    if (present_activity(lookout) == ACTIVITY_FOLD) return RESUME_ABANDONING;
    report_hit(lookout, stop);
    bool waits = stop->breakpoint->pauses || lookout->is_stepping;
    return waits ? wait_for_user(lookout, stop) : RESUME_RUNNING;
}

static enum resumption on_stop(struct observer *observer, const struct stop *stop) {
    struct lookout *lookout = CONTAINER_OF(observer, struct lookout, observer);
    switch (stop->reason) {
    case STOPPED_AT_BREAKPOINT: return on_breakpoint(lookout, stop);
    case STOPPED_AFTER_STEP:
    case STOPPED_AT_HALT: return wait_for_user(lookout, stop);
    case STOPPED_AT_LOG_POINT: report_hit(lookout, stop); break;
    case STOPPED_TO_PEEK: show_stop(lookout, stop); break;
    }
    return RESUME_RUNNING;
}

void lookout_post(struct lookout *lookout) {
    lookout->observer.on_stop = on_stop;
    host_observe(lookout->bench->host, &lookout->observer);
    host_set_breakpoints(lookout->bench->host, &lookout->assignment->breakpoints);
}
