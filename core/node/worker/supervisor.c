#include "core/node/worker/supervisor.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/node/worker/child.h"
#include "core/node/worker/chunk_server.h"
#include "core/node/worker/pledging.h"
#include "core/node/worker/probing.h"
#include "core/node/worker/watch.h"
#include "core/task/source/source.h"

/* A master may have a thousand guests, so each tells its progress less often than it looks. */
enum { LOOK_EVERY_MS = 50, LOOKS_A_GUEST_REPORT = 5 };

struct supervisor {
    uv_timer_t timer;
    const struct station *station;
    struct link *master; /* NULL while there is none, */
    struct buffer held;  /* and these frames wait for the next. */
    struct tenure tenure;
    bool awaits_master; /* The executor has asked it something. */
    bool has_pledged, has_told_effects;
    unsigned looks;
    struct chunk_store *chunks;
    struct tracer *tracer;
    struct child *child;
    uint64_t attempt; /* 0 when idle. */
    struct watch watch;
    struct probing probing;
    struct pledging pledging;
};

static void tell(struct supervisor *supervisor, enum message_kind kind, const void *message) {
    if (supervisor->master) {
        link_send(supervisor->master, kind, message);
    } else {
        message_append(&supervisor->held, kind, message);
    }
}

static void send_progress(struct supervisor *supervisor) {
    struct cursor *cursor = child_cursor(supervisor->child);
    struct progress progress = {supervisor->attempt, child_pid(supervisor->child), cursor->records,
                                cursor->fraction, cursor->has_effects};
    supervisor->has_told_effects = progress.has_effects;
    tell(supervisor, MESSAGE_PROGRESS, &progress);
}

static void tell_of_effects(struct supervisor *supervisor) {
    if (supervisor->child && child_cursor(supervisor->child)->has_effects &&
        !supervisor->has_told_effects)
        send_progress(supervisor);
}

static void set_child(struct supervisor *supervisor, struct child *child) {
    supervisor->child = child;
    tracer_watch(supervisor->tracer, child);
}

static void dismiss_child(struct supervisor *supervisor, bool kill) {
    tracer_look(supervisor->tracer);
    child_dismiss(supervisor->child, kill);
    set_child(supervisor, NULL);
}

static void close_attempt(struct supervisor *supervisor, const struct report *report) {
    tracer_end(supervisor->tracer, report);
    chunk_store_discard(supervisor->chunks, scratch_output_of(supervisor->attempt));
    supervisor->attempt = 0;
    supervisor->awaits_master = supervisor->has_pledged = false;
    probing_end(&supervisor->probing);
    pledging_end(&supervisor->pledging);
    uv_timer_stop(&supervisor->timer);
}

/* Reports in the executor's stead. */
static void give_up(struct supervisor *supervisor, struct report report) {
    tell_of_effects(supervisor);
    dismiss_child(supervisor, true);
    report.attempt = supervisor->attempt;
    if (supervisor->master) link_send(supervisor->master, MESSAGE_REPORT, &report);
    supervisor->tenure = (struct tenure){0};
    close_attempt(supervisor, &report);
}

static void abandon(struct supervisor *supervisor) {
    give_up(supervisor, (struct report){.outcome = ATTEMPT_ABANDONED});
}

static void give_up_blocked(struct supervisor *supervisor, const struct error *err) {
    give_up(supervisor, (struct report){.outcome = ATTEMPT_BLOCKED, .obstacle = err->message});
}

static void give_up_crashed(struct supervisor *supervisor, uint64_t activity, uint32_t cause) {
    give_up(supervisor, (struct report){.outcome = ATTEMPT_CRASHED,
                                        .in_record = activity_kind(activity) == ACTIVITY_RECORD,
                                        .record = activity_number(activity),
                                        .cause = cause});
}

static void pass_on_report(struct supervisor *supervisor, const struct frame *frame,
                           const struct report *report) {
    struct error err;
    child_flush_printed(supervisor->child);
    if (report->outcome == ATTEMPT_DONE && report->run_count > 0 &&
        !chunk_store_seal(supervisor->chunks, supervisor->attempt, &err)) {
        give_up_blocked(supervisor, &err);
        return;
    }
    tell_of_effects(supervisor);
    if (supervisor->master) {
        link_forward(supervisor->master, frame);
        supervisor->tenure = (struct tenure){0};
    } else {
        frame_append(&supervisor->held, frame);
    }
    close_attempt(supervisor, report);
}

static void pass_on_pledge(struct supervisor *supervisor, const struct frame *frame,
                           const struct pledge *pledge) {
    tracer_take_counts(supervisor->tracer, &pledge->report);
    supervisor->has_pledged = true;
    pledging_begin(&supervisor->pledging, supervisor->attempt, frame);
    pledging_advance(&supervisor->pledging, supervisor->chunks, supervisor->master);
}

static void store_chunk(struct supervisor *supervisor, const struct chunk *chunk) {
    struct error err;
    if (!chunk_store_put(supervisor->chunks, chunk->name, chunk->bytes, &err)) {
        give_up_blocked(supervisor, &err);
    }
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct supervisor *supervisor = owner;
    const struct chunk_name *name = message;
    if (!supervisor->attempt) return false;
    bool is_question = frame->kind == MESSAGE_GET_PERMIT || frame->kind == MESSAGE_PLEDGE;
    if (!supervisor->master &&
        (is_question || frame->kind == MESSAGE_HIT || frame->kind == MESSAGE_SIGHT)) {
        abandon(supervisor);
        return true;
    }
    supervisor->awaits_master |= is_question;
    switch (frame->kind) {
    case MESSAGE_REPORT: pass_on_report(supervisor, frame, message); return true;
    case MESSAGE_GET_PERMIT:
    case MESSAGE_HIT: link_forward(supervisor->master, frame); return true;
    case MESSAGE_PLEDGE: pass_on_pledge(supervisor, frame, message); return true;
    case MESSAGE_MEASURES: tracer_take_measures(supervisor->tracer, message); return true;
    case MESSAGE_SIGHT: probing_take_sight(&supervisor->probing, message); return true;
    case MESSAGE_PUT_CHUNK: store_chunk(supervisor, message); return true;
    case MESSAGE_DROP_RUN:
        chunk_store_drop_run(supervisor->chunks, name->output, name->run);
        return true;
    case MESSAGE_GET_PAGE:
        chunk_server_send_page(supervisor->chunks, *name, child_link(supervisor->child));
        return true;
    case MESSAGE_GET_CHUNK:
        chunk_server_send(supervisor->chunks, *name, child_link(supervisor->child));
        return true;
    default: return false;
    }
}

static void on_printed(void *owner, struct slice lines) {
    struct supervisor *supervisor = owner;
    tracer_take_printed(supervisor->tracer, lines);
    tell(supervisor, MESSAGE_PRINTED, &(struct printed){lines});
}

static size_t backlog_bytes(void *owner) {
    const struct supervisor *supervisor = owner;
    return supervisor->master ? link_unsent_bytes(supervisor->master) : supervisor->held.size;
}

static void on_death(void *owner, uint32_t cause) {
    struct supervisor *supervisor = owner;
    uint64_t activity = child_cursor(supervisor->child)->activity;
    if (supervisor->attempt) tell_of_effects(supervisor);
    set_child(supervisor, NULL);
    if (supervisor->attempt) give_up_crashed(supervisor, activity, cause);
}

static const struct child_handlers CHILD_HANDLERS = {on_message, on_printed, on_death,
                                                     backlog_bytes};

static void enforce_limits(struct supervisor *supervisor, struct cursor *cursor) {
    struct watch_verdict verdict = watch_look(&supervisor->watch, cursor, clock_steady_ms());
    if (verdict.ends_stretch) cursor->stop = true;
    cursor->attention = true;

    if (verdict.kills && verdict.interruption == INTERRUPT_TIMEOUT) {
        give_up_crashed(supervisor, supervisor->watch.activity, DEATH_BY_TIMEOUT);
    } else if (verdict.kills) {
        abandon(supervisor);
    } else if (verdict.interruption) {
        child_interrupt(supervisor->child, supervisor->watch.activity, verdict.interruption);
    }
}

static void on_timer(uv_timer_t *timer) {
    struct supervisor *supervisor = timer->data;
    struct cursor *cursor = child_cursor(supervisor->child);
    /* Its transaction would hold up whoever runs the task in its stead. */
    if (!supervisor->master && cursor->has_written) {
        abandon(supervisor);
        return;
    }
    bool is_due = !supervisor->station->folder || ++supervisor->looks % LOOKS_A_GUEST_REPORT == 0;
    if (is_due && supervisor->master && link_unsent_bytes(supervisor->master) == 0)
        send_progress(supervisor);
    tell_of_effects(supervisor);
    pledging_advance(&supervisor->pledging, supervisor->chunks, supervisor->master);
    probing_look(&supervisor->probing);
    if (supervisor->watch.is_in_the_way) probing_release(&supervisor->probing);
    if ((supervisor->probing.is_stopped || cursor->is_queuing ||
         child_is_held_back(supervisor->child)) &&
        !supervisor->watch.is_in_the_way) {
        watch_postpone(&supervisor->watch, clock_steady_ms());
    } else {
        enforce_limits(supervisor, cursor);
    }
}

bool supervisor_assign(struct supervisor *supervisor, const struct frame *frame,
                       const struct assignment *assignment) {
    if (supervisor->attempt) return false;
    supervisor->attempt = assignment->attempt;
    tracer_begin(supervisor->tracer, assignment);
    if (assignment->settings.partitions_in == PLACE_MEMORY) {
        chunk_store_allow_memory(supervisor->chunks, assignment->settings.memory_bytes);
    }
    supervisor->tenure = (struct tenure){assignment->attempt, assignment->phase, assignment->split,
                                         assignment->basis};
    if (supervisor->child && (assignment->alone || !child_link(supervisor->child))) {
        dismiss_child(supervisor, true);
    }
    struct error err;
    if (!supervisor->child) {
        set_child(supervisor, child_start(supervisor->timer.loop, "executor", supervisor->station,
                                          &CHILD_HANDLERS, supervisor, &err));
    }
    if (!supervisor->child) {
        give_up_blocked(supervisor, &err);
        return true;
    }
    struct cursor *cursor = child_cursor(supervisor->child);
    memset(cursor, 0, sizeof *cursor);
    supervisor->watch = (struct watch){.started_ms = clock_steady_ms(),
                                       .timeout_ms = assignment->settings.timeout_ms,
                                       .may_end_early = !assignment->recomputes};
    supervisor->probing.child = supervisor->child;
    link_forward(child_link(supervisor->child), frame);
    send_progress(supervisor);
    uv_timer_start(&supervisor->timer, on_timer, LOOK_EVERY_MS, LOOK_EVERY_MS);
    return true;
}

void supervisor_stop(struct supervisor *supervisor, const struct stop_order *order) {
    if (!supervisor->attempt || order->attempt != supervisor->attempt) return;
    if (order->manner == STOP_AT_ONCE) {
        abandon(supervisor);
        return;
    }
    supervisor->watch.timeout_ms = order->timeout_ms;
    if (order->manner == STOP_INTERRUPTING) supervisor->watch.is_in_the_way = true;
    struct cursor *cursor = child_cursor(supervisor->child);
    cursor->stop = true;
    cursor->attention = true;
}

void supervisor_pass_down(struct supervisor *supervisor, const struct frame *frame) {
    if (!supervisor->awaits_master || !child_link(supervisor->child)) return;
    supervisor->awaits_master = false;
    link_forward(child_link(supervisor->child), frame);
}

void supervisor_probe(struct supervisor *supervisor, const struct probe *probe) {
    probing_ask(&supervisor->probing, probe);
}

void supervisor_join(struct supervisor *supervisor, struct link *master) {
    supervisor->master = supervisor->probing.master = master;
    struct slice rest = buffer_slice(&supervisor->held);
    struct frame frame;
    for (size_t size; frame_parse(rest, &frame, &size) == FRAME_WHOLE;
         rest = slice_after(rest, size)) {
        link_forward(master, &frame);
    }
    buffer_free(&supervisor->held);
    if (!supervisor->attempt) supervisor->tenure = (struct tenure){0};
    supervisor->has_told_effects = false;
}

void supervisor_part(struct supervisor *supervisor) {
    const struct probing *probing = &supervisor->probing;
    if (supervisor->attempt &&
        (supervisor->has_pledged || supervisor->awaits_master || probing->is_stopped ||
         probing->is_stepping || probing->owes_sight)) {
        abandon(supervisor);
    }
    supervisor->master = supervisor->probing.master = NULL;
}

struct tenure supervisor_tenure(const struct supervisor *supervisor) {
    return supervisor->tenure;
}

struct supervisor *supervisor_open(uv_loop_t *loop, const struct station *station,
                                   struct chunk_store *chunks, struct tracer *tracer) {
    struct supervisor *supervisor = memory_zeroed(1, sizeof *supervisor);
    supervisor->station = station;
    supervisor->chunks = chunks;
    supervisor->tracer = tracer;
    uv_timer_init(loop, &supervisor->timer);
    supervisor->timer.data = supervisor;
    return supervisor;
}

static void free_supervisor(uv_handle_t *handle) {
    free(handle->data);
}

void supervisor_close(struct supervisor *supervisor) {
    if (!supervisor) return;
    supervisor->master = NULL;
    pledging_end(&supervisor->pledging);
    dismiss_child(supervisor, supervisor->attempt != 0);
    buffer_free(&supervisor->held);
    uv_close((uv_handle_t *)&supervisor->timer, free_supervisor);
}
