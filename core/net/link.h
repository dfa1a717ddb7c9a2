/* A connection on a libuv loop, for masters and workers. */
#pragma once

#include "core/net/listener.h"
#include "core/net/messages.h"
#include "core/net/wire.h"

struct link;

struct link_handlers {
    /* `message` is the struct for `frame->kind`. Both last for the call. Returning false says that
     * the message has no place here, and ends the connection. */
    bool (*on_message)(void *owner, const struct frame *frame, void *message);
    /* The connection ended from the other side, broke or fell silent. The link is already closed.
     * Never called from inside a link function. */
    void (*on_end)(void *owner);
};

/* Takes a connected Unix socket. If `greets`, it sends HELLO and requires one first in return. */
struct link *link_adopt(uv_loop_t *loop, int descriptor, bool greets,
                        const struct link_handlers *handlers, void *owner);
/* Connects to an address of either kind, and greets. Messages can be sent at once. A failure shows
 * later, as on_end(); over TCP so does a listener that stays silent. */
struct link *link_connect(uv_loop_t *loop, const char *address,
                          const struct link_handlers *handlers, void *owner);
/* Takes a wire from a gate, and answers its HELLO. */
struct link *link_welcome(struct wire *wire, const struct hello *hello,
                          const struct link_handlers *handlers, void *owner);

/* Drops what is unsent. No handler is called afterwards. NULL is allowed. */
void link_close(struct link *link);
/* The same, except that the other side sees the end only when this process exits. */
void link_close_at_exit(struct link *link);
/* The same, except that what is unsent still goes out. That can keep the loop alive for seconds. */
void link_finish(struct link *link);
/* The same, from inside on_message(), except that the wire stays open, with all that follows that
 * message. The caller must give it an owner at once. */
struct wire *link_unwrap(struct link *link);
/* Gives the link to another owner, from the next message on. */
void link_hand_over(struct link *link, const struct link_handlers *handlers, void *owner);

/* A failure shows later, as on_end(). */
void link_send(struct link *link, enum message_kind kind, const void *message);
void link_forward(struct link *link, const struct frame *frame);
/* Sends, and then finishes the link. */
void link_send_last(struct link *link, enum message_kind kind, const void *message);

/* Sends heartbeats, which any link answers, and ends once the other side has been silent for
 * `silence_ms`. Time in which this process was frozen or busy does not count. 0 stops it. */
void link_watch(struct link *link, uint64_t silence_ms);
/* From now on the link takes no message while much of what it has sent is waiting. Only one side of
 * a connection may do this, or each could wait for the other. */
void link_throttle(struct link *link);
/* While paused, it takes no message and does not notice its end. */
void link_pause(struct link *link, bool is_paused);

size_t link_unsent_bytes(const struct link *link);
/* What the other side's HELLO said. */
uint32_t link_peer_pid(const struct link *link);
const char *link_peer_name(const struct link *link);
/* Once greeted over TCP: this host as the other side reaches it, with the connection's port. */
struct address link_own_end(const struct link *link);
/* Why it ended. Only inside on_end(). */
const struct wire_ending *link_ending(const struct link *link);
