#include "core/net/channel.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/net/socket.h"
#include "core/net/tcp.h"
#include "core/net/tls.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10, LOOK_EVERY_MS = 250, CONNECT_PATIENCE_MS = 30000 };

struct channel {
    int descriptor;
    struct endpoint peer;
    uint64_t patience_ms;
    bool is_interruptible;
    bool is_refused; /* The other side is there, and does not share the secret or the protocol. */
    struct tls *tls;
    pid_t tls_owner; /* A copy of its state that sealed anything would reuse a nonce. */
    struct buffer incoming;
    size_t queued_bytes;    /* At the start of `outgoing`. */
    size_t delivered_bytes; /* The last frame, at the front of `incoming`. */
    struct buffer outgoing, sealed;
};

struct channel *channel_adopt(int descriptor) {
    struct channel *channel = memory_zeroed(1, sizeof *channel);
    channel->descriptor = descriptor;
    channel->peer = (struct endpoint){"the other side"};
    return channel;
}

void channel_close(struct channel *channel) {
    if (!channel) return;
    /* A forked child may still have the descriptor open. */
    if (channel->tls && channel->tls_owner == getpid()) shutdown(channel->descriptor, SHUT_RDWR);
    if (channel->descriptor >= 0) close(channel->descriptor);
    tls_close(channel->tls);
    buffer_free(&channel->incoming);
    buffer_free(&channel->outgoing);
    buffer_free(&channel->sealed);
    free(channel);
}

void channel_set_patience(struct channel *channel, uint64_t patience_ms) {
    channel->patience_ms = patience_ms;
}

/* It waits in short steps, so that a freeze costs one of them at most. */
static bool await(const struct channel *channel, short events, struct error *err) {
    struct pollfd wanted = {.fd = channel->descriptor, .events = events};
    uint64_t patience_ms = channel->patience_ms;
    for (uint64_t waited_ms = 0; !patience_ms || waited_ms < patience_ms;) {
        if (channel->is_interruptible && interrupt_is_requested()) {
            return error_set(err, "interrupted");
        }
        uint64_t start_ms = clock_steady_ms();
        if (poll(&wanted, 1, patience_ms ? LOOK_EVERY_MS : -1) > 0) return true;
        uint64_t step_ms = clock_steady_ms() - start_ms;
        waited_ms += step_ms < LOOK_EVERY_MS ? step_ms : LOOK_EVERY_MS;
    }
    return error_set(err, "%s has been silent for %s", channel->peer.text,
                     text_duration(patience_ms).text);
}

static int waiting_flags(const struct channel *channel) {
    return channel->patience_ms ? MSG_DONTWAIT : 0;
}

/* Empties `bytes`. */
static bool write_out(struct channel *channel, struct buffer *bytes, struct error *err) {
    struct slice rest = buffer_slice(bytes);
    bytes->size = 0;
    while (rest.size > 0) {
        ssize_t sent = TEMP_FAILURE_RETRY(
            send(channel->descriptor, rest.data, rest.size, MSG_NOSIGNAL | waiting_flags(channel)));
        if (sent >= 0) {
            rest = slice_after(rest, (size_t)sent);
        } else if (errno != EAGAIN) {
            return error_set_errno(err, "the connection broke");
        } else if (!await(channel, POLLOUT, err)) {
            return false;
        }
    }
    return true;
}

static bool read_some(struct channel *channel, char *room, size_t *size, struct error *err) {
    for (;;) {
        ssize_t got =
            TEMP_FAILURE_RETRY(recv(channel->descriptor, room, *size, waiting_flags(channel)));
        if (got > 0) {
            *size = (size_t)got;
            return true;
        }
        if (got == 0) return error_set(err, "the connection was closed");
        if (errno != EAGAIN) return error_set_errno(err, "the connection broke");
        if (!await(channel, POLLIN, err)) return false;
    }
}

static bool decrypt(struct channel *channel, struct slice received, struct error *err) {
    struct error cause;
    if (tls_take(channel->tls, received, &channel->incoming, &channel->sealed, &cause)) {
        return write_out(channel, &channel->sealed, err);
    }
    channel->is_refused = true;
    return error_set(err, "%s %s", channel->peer.text, cause.message);
}

static bool read_more(struct channel *channel, size_t missing_bytes, struct error *err) {
    if (channel->tls) {
        char encrypted[READ_BYTES];
        size_t size = sizeof encrypted;
        return read_some(channel, encrypted, &size, err) &&
               decrypt(channel, (struct slice){encrypted, size}, err);
    }
    size_t size = missing_bytes + READ_BYTES;
    if (!read_some(channel, buffer_reserve(&channel->incoming, size), &size, err)) return false;
    channel->incoming.size += size;
    return true;
}

static bool check_owner(const struct channel *channel, struct error *err) {
    return !channel->tls || channel->tls_owner == getpid() ||
           error_set(err, "the connection to %s belongs to another process", channel->peer.text);
}

static bool flush(struct channel *channel, struct error *err) {
    if (!channel->tls) return write_out(channel, &channel->outgoing, err);
    for (struct slice rest = buffer_slice(&channel->outgoing); rest.size > 0;) {
        struct slice piece = slice_at_most(rest, READ_BYTES);
        if (!tls_seal(channel->tls, piece, &channel->sealed, err)) return false;
        if (!write_out(channel, &channel->sealed, err)) return false;
        rest = slice_after(rest, piece.size);
    }
    return true;
}

void channel_queue(struct channel *channel, enum message_kind kind, const void *message) {
    channel->outgoing.size = channel->queued_bytes;
    message_append(&channel->outgoing, kind, message);
    channel->queued_bytes = channel->outgoing.size;
}

bool channel_send(struct channel *channel, enum message_kind kind, const void *message,
                  struct error *err) {
    size_t queued_bytes = channel->queued_bytes;
    channel_queue(channel, kind, message);
    channel->queued_bytes = 0;
    if (channel->outgoing.size - queued_bytes - FRAME_HEADER_BYTES > FRAME_LIMIT_BYTES) {
        return error_set(err, "a %s message is larger than the limit of %d MB", message_name(kind),
                         FRAME_LIMIT_BYTES >> 20);
    }
    return check_owner(channel, err) && flush(channel, err);
}

static bool receive_any(struct channel *channel, struct frame *frame, struct error *err) {
    struct buffer *incoming = &channel->incoming;
    buffer_consume(incoming, channel->delivered_bytes);
    channel->delivered_bytes = 0;
    for (;;) {
        size_t size;
        enum frame_outcome outcome = frame_parse(buffer_slice(incoming), frame, &size);
        if (outcome == FRAME_INVALID) {
            return error_set(err,
                             "the other side sent a frame that is damaged, or larger than %d MB",
                             FRAME_LIMIT_BYTES >> 20);
        }
        if (outcome == FRAME_WHOLE) {
            channel->delivered_bytes = size;
            return true;
        }
        if (!read_more(channel, size - incoming->size, err)) return false;
    }
}

bool channel_receive(struct channel *channel, struct frame *frame, struct error *err) {
    if (!check_owner(channel, err)) return false;
    do {
        if (!receive_any(channel, frame, err)) return false;
    } while (frame->kind == MESSAGE_PING);
    return true;
}

static bool reach_place(struct channel *channel, const struct addrinfo *place, struct error *err) {
    if (channel->descriptor >= 0) close(channel->descriptor);
    channel->descriptor = tcp_start_connecting(place);
    if (channel->descriptor >= 0 && !await(channel, POLLOUT, err)) return false;
    return (channel->descriptor >= 0 && tcp_has_connected(channel->descriptor)) ||
           error_set_errno(err, "cannot connect to %s", channel->peer.text);
}

static bool reach_host(struct channel *channel, const struct address *address, struct error *err) {
    struct tcp_query query = tcp_query_of(address);
    struct addrinfo *places;
    int status = getaddrinfo(address->host, query.service, &query.hints, &places);
    if (status != 0) {
        channel->is_refused = status == EAI_NONAME;
        return error_set(err, "cannot find the host %s: %s", address->host, gai_strerror(status));
    }
    const struct addrinfo *place = places;
    while (place && !reach_place(channel, place, err)) place = place->ai_next;
    bool is_reached = place != NULL;
    freeaddrinfo(places);
    return is_reached;
}

static bool open_secure(struct channel *channel, const char *text, struct error *err) {
    struct address address;
    if (address_parse(text, &address, err)) channel->tls = tls_open(TLS_CLIENT, err);
    channel->is_refused = !channel->tls;
    if (!channel->tls) return false;
    channel->tls_owner = getpid();
    channel->peer = address_endpoint(&address);
    channel->is_interruptible = true;
    if (!channel->patience_ms) channel->patience_ms = CONNECT_PATIENCE_MS;
    bool ok = reach_host(channel, &address, err) && decrypt(channel, (struct slice){0}, err);
    while (ok && !tls_is_established(channel->tls)) ok = read_more(channel, 0, err);
    return ok;
}

static bool open_plain(struct channel *channel, const char *path, struct error *err) {
    channel->descriptor =
        channel->patience_ms ? socket_connect_at_once(path, err) : socket_connect(path, err);
    if (channel->descriptor >= 0) return true;
    channel->is_refused =
        errno != ENOENT && errno != ECONNREFUSED && errno != ECONNRESET && errno != EAGAIN;
    return false;
}

static bool exchange_hellos(struct channel *channel, const char *address, struct error *err) {
    struct frame frame;
    hello_append_for(&channel->outgoing, address);
    if (!flush(channel, err) || !receive_any(channel, &frame, err)) return false;
    struct arena arena = {0};
    struct hello hello;
    channel->is_refused = !hello_check(&frame, channel->peer.text, &arena, &hello, err);
    arena_free(&arena);
    return !channel->is_refused;
}

struct channel *channel_connect_within(const char *address, uint64_t patience_ms, bool *absent,
                                       struct error *err) {
    struct channel *channel = channel_adopt(-1);
    channel->patience_ms = patience_ms;
    bool ok = (address_is_path(address) ? open_plain : open_secure)(channel, address, err) &&
              exchange_hellos(channel, address, err);
    *absent = !ok && !channel->is_refused;
    channel->patience_ms = patience_ms;
    channel->is_interruptible = false;
    if (ok) return channel;
    channel_close(channel);
    return NULL;
}

struct channel *channel_connect(const char *address, bool *absent, struct error *err) {
    return channel_connect_within(address, 0, absent, err);
}
