#include "core/net/link.h"

#include "core/base/memory.h"
#include "core/net/socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { READ_BYTES = 256 << 10, KEPT_BUFFER_BYTES = 4 << 20 };

struct link {
    uv_pipe_t pipe;
    const struct link_handlers *handlers;
    void *owner;
    bool awaits_hello;
    uint32_t peer_pid;
    struct buffer incoming, outgoing;
    struct arena arena;
};

struct pending_write {
    uv_write_t request;
    struct buffer bytes;
};

static bool is_closed(const struct link *link) {
    return uv_is_closing((const uv_handle_t *)&link->pipe);
}

static void free_link(uv_handle_t *handle) {
    struct link *link = handle->data;
    buffer_free(&link->incoming);
    buffer_free(&link->outgoing);
    arena_free(&link->arena);
    free(link);
}

void link_close(struct link *link) {
    if (link && !is_closed(link)) uv_close((uv_handle_t *)&link->pipe, free_link);
}

void link_close_at_exit(struct link *link) {
    int descriptor;
    if (uv_fileno((uv_handle_t *)&link->pipe, &descriptor) == 0)
        fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    link_close(link);
}

static void end_link(struct link *link) {
    if (is_closed(link)) return;
    link_close(link);
    link->handlers->on_end(link->owner);
}

static bool deliver(struct link *link, const struct frame *frame, struct error *err) {
    if (link->awaits_hello) {
        struct hello hello;
        if (!hello_check(frame, &hello, err)) return false;
        link->awaits_hello = false;
        link->peer_pid = hello.pid;
        return true;
    }
    arena_reset(&link->arena);
    void *message = message_borrow_any(frame, &link->arena, err);
    return message && (link->handlers->on_message(link->owner, frame, message) ||
                       error_set(err, "unexpected %s message", message_name(frame->kind)));
}

static bool deliver_whole_frames(struct link *link, struct error *err) {
    struct slice rest = buffer_slice(&link->incoming);
    while (!is_closed(link)) {
        struct frame frame;
        size_t size;
        enum frame_outcome outcome = frame_parse(rest, &frame, &size);
        if (outcome == FRAME_PARTIAL) break;
        if (outcome == FRAME_INVALID) return error_set(err, "damaged frame");
        if (!deliver(link, &frame, err)) return false;
        rest = slice_after(rest, size);
    }
    buffer_consume(&link->incoming, link->incoming.size - rest.size);
    if (rest.size == 0 && link->incoming.capacity > KEPT_BUFFER_BYTES) buffer_free(&link->incoming);
    return true;
}

static void offer_room(uv_handle_t *handle, size_t suggested_bytes, uv_buf_t *room) {
    (void)suggested_bytes;
    struct link *link = handle->data;
    *room = uv_buf_init(buffer_reserve(&link->incoming, READ_BYTES), READ_BYTES);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room) {
    (void)room;
    struct link *link = stream->data;
    if (count < 0) {
        end_link(link);
        return;
    }
    link->incoming.size += (size_t)count;
    struct error err;
    if (deliver_whole_frames(link, &err)) return;
    fprintf(stderr, "darn: dropping a connection: %s\n", err.message);
    end_link(link);
}

/* A failed write needs no handling: what the other side sent before it went is still read, and then
 * the end of the stream. */
static void on_written(uv_write_t *request, int status) {
    (void)status;
    struct pending_write *pending = CONTAINER_OF(request, struct pending_write, request);
    buffer_free(&pending->bytes);
    free(pending);
}

static void flush(struct link *link) {
    uv_stream_t *stream = (uv_stream_t *)&link->pipe;
    uv_buf_t rest = {.base = link->outgoing.data, .len = link->outgoing.size};
    link->outgoing.size = 0;
    if (is_closed(link)) return;
    int written = uv_try_write(stream, &rest, 1);
    if (written > 0) rest = (uv_buf_t){.base = rest.base + written, .len = rest.len - written};
    if (rest.len == 0 || (written < 0 && written != UV_EAGAIN)) return;

    struct pending_write *pending = memory_zeroed(1, sizeof *pending);
    pending->bytes = link->outgoing;
    link->outgoing = (struct buffer){0};
    int status = uv_write(&pending->request, stream, &rest, 1, on_written);
    if (status < 0) on_written(&pending->request, status);
}

void link_send(struct link *link, enum message_kind kind, const void *message) {
    message_append(&link->outgoing, kind, message);
    flush(link);
}

void link_forward(struct link *link, const struct frame *frame) {
    frame_append(&link->outgoing, frame);
    flush(link);
}

struct link *link_adopt(uv_loop_t *loop, int descriptor, bool greets,
                        const struct link_handlers *handlers, void *owner) {
    struct link *link = memory_zeroed(1, sizeof *link);
    link_hand_over(link, handlers, owner);
    uv_pipe_init(loop, &link->pipe, false);
    link->pipe.data = link;
    uv_pipe_open(&link->pipe, descriptor);
    uv_read_start((uv_stream_t *)&link->pipe, offer_room, on_read);
    link->awaits_hello = greets;
    struct hello hello = hello_of_this_process();
    if (greets) link_send(link, MESSAGE_HELLO, &hello);
    return link;
}

void link_hand_over(struct link *link, const struct link_handlers *handlers, void *owner) {
    link->handlers = handlers;
    link->owner = owner;
}

size_t link_unsent_bytes(const struct link *link) {
    return uv_stream_get_write_queue_size((const uv_stream_t *)&link->pipe);
}

uint32_t link_peer_pid(const struct link *link) {
    return link->peer_pid;
}

struct listener {
    uv_poll_t poll;
    int descriptor;
    void (*on_connection)(void *owner, int descriptor);
    void *owner;
};

static void on_listener_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    struct listener *listener = poll->data;
    int descriptor = socket_accept(listener->descriptor);
    if (descriptor >= 0) listener->on_connection(listener->owner, descriptor);
}

struct listener *listener_adopt(uv_loop_t *loop, int descriptor,
                                void (*on_connection)(void *owner, int descriptor), void *owner) {
    struct listener *listener = memory_zeroed(1, sizeof *listener);
    listener->descriptor = descriptor;
    listener->on_connection = on_connection;
    listener->owner = owner;
    uv_poll_init(loop, &listener->poll, descriptor);
    listener->poll.data = listener;
    uv_poll_start(&listener->poll, UV_READABLE, on_listener_ready);
    return listener;
}

static void free_listener(uv_handle_t *handle) {
    free(handle->data);
}

void listener_close(struct listener *listener) {
    if (!listener) return;
    uv_close((uv_handle_t *)&listener->poll, free_listener);
    close(listener->descriptor);
}
