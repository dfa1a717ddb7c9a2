#include "core/net/listener.h"

#include "core/base/memory.h"
#include "core/net/socket.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { REST_MS = 100 };

struct listener {
    uv_poll_t poll;
    uv_timer_t rest;
    int open_handles;
    int descriptor;
    void (*on_connection)(void *owner, int descriptor);
    void *owner;
};

static void on_listener_ready(uv_poll_t *poll, int status, int events);

static void on_rested(uv_timer_t *rest) {
    struct listener *listener = rest->data;
    uv_poll_start(&listener->poll, UV_READABLE, on_listener_ready);
}

static void on_listener_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    struct listener *listener = poll->data;
    int descriptor = socket_accept(listener->descriptor);
    if (descriptor >= 0) {
        listener->on_connection(listener->owner, descriptor);
    } else if (errno == EMFILE || errno == ENFILE) {
        /* The caller stays in the queue, and would keep the loop spinning. */
        uv_poll_stop(poll);
        uv_timer_start(&listener->rest, on_rested, REST_MS, 0);
    }
}

struct listener *listener_adopt(uv_loop_t *loop, int descriptor,
                                void (*on_connection)(void *owner, int descriptor), void *owner) {
    struct listener *listener = memory_zeroed(1, sizeof *listener);
    listener->descriptor = descriptor;
    listener->on_connection = on_connection;
    listener->owner = owner;
    uv_poll_init(loop, &listener->poll, descriptor);
    uv_timer_init(loop, &listener->rest);
    listener->poll.data = listener->rest.data = listener;
    listener->open_handles = 2;
    uv_poll_start(&listener->poll, UV_READABLE, on_listener_ready);
    return listener;
}

static void on_handle_closed(uv_handle_t *handle) {
    struct listener *listener = handle->data;
    if (--listener->open_handles == 0) free(listener);
}

void listener_close(struct listener *listener) {
    if (!listener) return;
    uv_close((uv_handle_t *)&listener->poll, on_handle_closed);
    uv_close((uv_handle_t *)&listener->rest, on_handle_closed);
    close(listener->descriptor);
}
