#include "core/net/link.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/net/tcp.h"

#include <fcntl.h>
#include <stdio.h>

enum { BEATS_OF_SILENCE = 5, GREETING_PATIENCE_MS = 20000, THROTTLE_BYTES = 1 << 20 };

struct link {
    struct wire *wire;
    uv_timer_t heart;
    const struct link_handlers *handlers;
    void *owner;
    bool awaits_hello, is_outgoing, is_throttled, is_paused;
    uint32_t peer_pid;
    uint64_t silence_ms; /* As given to link_watch(). */
    uint64_t signs_of_life;
    unsigned silent_beats;
    const struct wire_ending *ending;
    struct arena arena;
};

static bool is_closed(const struct link *link) {
    return uv_is_closing((const uv_handle_t *)&link->heart);
}

static void free_link(uv_handle_t *handle) {
    struct link *link = handle->data;
    arena_free(&link->arena);
    free(link);
}

void link_close(struct link *link) {
    if (!link || is_closed(link)) return;
    wire_close(link->wire);
    uv_close((uv_handle_t *)&link->heart, free_link);
}

void link_close_at_exit(struct link *link) {
    fcntl(wire_descriptor(link->wire), F_DUPFD_CLOEXEC, 0);
    link_close(link);
}

void link_finish(struct link *link) {
    if (!link || is_closed(link)) return;
    wire_finish(link->wire);
    uv_close((uv_handle_t *)&link->heart, free_link);
}

struct wire *link_unwrap(struct link *link) {
    uv_close((uv_handle_t *)&link->heart, free_link);
    return link->wire;
}

static void end_link(void *owner, const struct wire_ending *ending) {
    struct link *link = owner;
    if (is_closed(link)) return;
    link_close(link);
    link->ending = ending;
    link->handlers->on_end(link->owner);
}

/* Silence is counted in beats. The loop reads between any two, and makes up for none that it
 * missed. */
static void on_beat(uv_timer_t *heart) {
    struct link *link = heart->data;
    uint64_t signs = wire_signs_of_life(link->wire);
    link->silent_beats = signs == link->signs_of_life ? link->silent_beats + 1 : 0;
    link->signs_of_life = signs;
    if (link->silent_beats >= BEATS_OF_SILENCE) {
        struct wire_ending ending = {0};
        error_format(&ending.reason, "%s has been silent for %s", wire_name(link->wire),
                     text_duration(uv_timer_get_repeat(heart) * BEATS_OF_SILENCE).text);
        end_link(link, &ending);
    } else if (!link->awaits_hello && link_unsent_bytes(link) == 0) {
        link_send(link, MESSAGE_PING, NULL);
    }
}

static void beat_for(struct link *link, uint64_t silence_ms) {
    uint64_t beat_ms = (silence_ms + BEATS_OF_SILENCE - 1) / BEATS_OF_SILENCE;
    link->silent_beats = 0;
    uv_timer_stop(&link->heart);
    if (beat_ms) uv_timer_start(&link->heart, on_beat, beat_ms, beat_ms);
}

void link_watch(struct link *link, uint64_t silence_ms) {
    link->silence_ms = silence_ms;
    beat_for(link, silence_ms);
}

static bool take_greeting(struct link *link, const struct frame *frame, struct error *err) {
    struct hello hello;
    if (!hello_check(frame, wire_name(link->wire), &link->arena, &hello, err)) return false;
    link->awaits_hello = false;
    link->peer_pid = hello.pid;
    beat_for(link, link->silence_ms);
    return true;
}

static bool deliver(struct link *link, const struct frame *frame, struct error *err) {
    if (link->awaits_hello) return take_greeting(link, frame, err);
    if (frame->kind == MESSAGE_PING) link_send(link, MESSAGE_PONG, NULL);
    if (frame->kind == MESSAGE_PING || frame->kind == MESSAGE_PONG) return true;
    arena_reset(&link->arena);
    void *message = message_borrow_any(frame, &link->arena, err);
    return message && (link->handlers->on_message(link->owner, frame, message) ||
                       error_set(err, "unexpected %s message", message_name(frame->kind)));
}

static bool is_backed_up(const struct link *link) {
    return link->is_paused || (link->is_throttled && link_unsent_bytes(link) > THROTTLE_BYTES);
}

static bool deliver_whole_frames(struct link *link, struct error *err) {
    struct buffer *incoming = wire_incoming(link->wire);
    struct slice rest = buffer_slice(incoming);
    while (!is_closed(link) && !is_backed_up(link)) {
        struct frame frame;
        size_t size;
        enum frame_outcome outcome = frame_parse(rest, &frame, &size);
        if (outcome == FRAME_PARTIAL) break;
        if (outcome == FRAME_INVALID) {
            return error_set(err, "a frame is damaged, or larger than %d MB",
                             FRAME_LIMIT_BYTES >> 20);
        }
        if (!deliver(link, &frame, err)) return false;
        rest = slice_after(rest, size);
    }
    buffer_consume(incoming, incoming->size - rest.size);
    return true;
}

static void pace(void *owner) {
    struct link *link = owner;
    if (!is_closed(link)) wire_pause(link->wire, is_backed_up(link));
}

static void on_bytes(void *owner) {
    struct link *link = owner;
    struct wire_ending ending;
    if (deliver_whole_frames(link, &ending.reason)) {
        pace(link);
        return;
    }
    ending.is_refusal = link->awaits_hello;
    if (!link->is_outgoing) {
        fprintf(stderr, "darn: dropping a connection: %s\n", ending.reason.message);
    }
    end_link(link, &ending);
}

static const struct wire_handlers WIRE_HANDLERS = {on_bytes, pace, end_link};

void link_send(struct link *link, enum message_kind kind, const void *message) {
    if (is_closed(link)) return;
    message_append(wire_outgoing(link->wire), kind, message);
    wire_flush(link->wire);
}

void link_send_last(struct link *link, enum message_kind kind, const void *message) {
    link_send(link, kind, message);
    link_finish(link);
}

void link_forward(struct link *link, const struct frame *frame) {
    if (is_closed(link)) return;
    frame_append(wire_outgoing(link->wire), frame);
    wire_flush(link->wire);
}

static struct link *create(uv_loop_t *loop, const struct link_handlers *handlers, void *owner) {
    struct link *link = memory_zeroed(1, sizeof *link);
    link_hand_over(link, handlers, owner);
    uv_timer_init(loop, &link->heart);
    link->heart.data = link;
    return link;
}

static void greet(struct link *link) {
    struct hello hello = hello_of_this_process();
    link_send(link, MESSAGE_HELLO, &hello);
}

struct link *link_adopt(uv_loop_t *loop, int descriptor, bool greets,
                        const struct link_handlers *handlers, void *owner) {
    struct link *link = create(loop, handlers, owner);
    link->wire = wire_adopt(loop, descriptor, &WIRE_HANDLERS, link);
    link->awaits_hello = greets;
    if (greets) greet(link);
    return link;
}

struct link *link_connect(uv_loop_t *loop, const char *address,
                          const struct link_handlers *handlers, void *owner) {
    struct link *link = create(loop, handlers, owner);
    link->wire = wire_connect(loop, address, &WIRE_HANDLERS, link);
    link->awaits_hello = link->is_outgoing = true;
    hello_append_for(wire_outgoing(link->wire), address);
    wire_flush(link->wire);
    if (!address_is_path(address)) beat_for(link, GREETING_PATIENCE_MS);
    return link;
}

struct link *link_welcome(struct wire *wire, const struct hello *hello,
                          const struct link_handlers *handlers, void *owner) {
    struct link *link = create(wire_loop(wire), handlers, owner);
    link->wire = wire;
    link->peer_pid = hello->pid;
    wire_hand_over(wire, &WIRE_HANDLERS, link);
    greet(link);
    return link;
}

void link_hand_over(struct link *link, const struct link_handlers *handlers, void *owner) {
    link->handlers = handlers;
    link->owner = owner;
}

void link_throttle(struct link *link) {
    link->is_throttled = true;
}

void link_pause(struct link *link, bool is_paused) {
    link->is_paused = is_paused;
    pace(link);
}

size_t link_unsent_bytes(const struct link *link) {
    return wire_unsent_bytes(link->wire);
}

uint32_t link_peer_pid(const struct link *link) {
    return link->peer_pid;
}

const char *link_peer_name(const struct link *link) {
    return wire_name(link->wire);
}

struct address link_own_end(const struct link *link) {
    return tcp_own_end(wire_descriptor(link->wire));
}

const struct wire_ending *link_ending(const struct link *link) {
    return link->ending;
}
