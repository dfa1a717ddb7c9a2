/* A connection on a libuv loop, for masters and workers. */
#pragma once

#include "core/net/messages.h"

#include <uv.h>

struct link;

struct link_handlers {
    /* `message` is the struct for `frame->kind`. Both last for the call. Returning false says that
     * the message has no place here, and ends the connection. */
    bool (*on_message)(void *owner, const struct frame *frame, void *message);
    /* The connection ended from the other side or broke. The link is already closed. Never called
     * from inside a link function. */
    void (*on_end)(void *owner);
};

/* Takes a connected socket. If `greets`, it sends HELLO and requires one first in return. */
struct link *link_adopt(uv_loop_t *loop, int descriptor, bool greets,
                        const struct link_handlers *handlers, void *owner);
/* Drops what is unsent. No handler is called afterwards. NULL is allowed. */
void link_close(struct link *link);
/* The same, except that the other side sees the end only when this process exits. */
void link_close_at_exit(struct link *link);
/* Gives the link to another owner, from the next message on. */
void link_hand_over(struct link *link, const struct link_handlers *handlers, void *owner);

/* A failure shows later, as on_end(). */
void link_send(struct link *link, enum message_kind kind, const void *message);
void link_forward(struct link *link, const struct frame *frame);

size_t link_unsent_bytes(const struct link *link);
/* What the other side's HELLO said. */
uint32_t link_peer_pid(const struct link *link);

struct listener;

/* Takes a listening socket, and passes each connection's descriptor to `on_connection`. */
struct listener *listener_adopt(uv_loop_t *loop, int descriptor,
                                void (*on_connection)(void *owner, int descriptor), void *owner);
void listener_close(struct listener *listener);
