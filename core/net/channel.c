#include "core/net/channel.h"

#include "core/base/memory.h"
#include "core/net/socket.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10 };

struct channel {
    int descriptor;
    struct buffer incoming;
    size_t delivered_bytes; /* The last frame, at the front of `incoming`. */
    struct buffer outgoing;
};

struct channel *channel_adopt(int descriptor) {
    struct channel *channel = memory_zeroed(1, sizeof *channel);
    channel->descriptor = descriptor;
    return channel;
}

void channel_close(struct channel *channel) {
    if (!channel) return;
    close(channel->descriptor);
    buffer_free(&channel->incoming);
    buffer_free(&channel->outgoing);
    free(channel);
}

struct channel *channel_connect(const char *address, bool *absent, struct error *err) {
    int descriptor = socket_connect(address, err);
    if (descriptor < 0) {
        *absent = errno == ENOENT || errno == ECONNREFUSED || errno == ECONNRESET;
        return NULL;
    }
    struct channel *channel = channel_adopt(descriptor);
    struct hello hello = hello_of_this_process();
    struct frame frame;
    *absent = !channel_send(channel, MESSAGE_HELLO, &hello, err) ||
              !channel_receive(channel, &frame, err);
    if (!*absent && hello_check(&frame, &hello, err)) return channel;
    channel_close(channel);
    return NULL;
}

bool channel_send(struct channel *channel, enum message_kind kind, const void *message,
                  struct error *err) {
    channel->outgoing.size = 0;
    message_append(&channel->outgoing, kind, message);
    struct slice rest = buffer_slice(&channel->outgoing);
    if (rest.size - FRAME_HEADER_BYTES > FRAME_LIMIT_BYTES) {
        return error_set(err, "a %s message is larger than the limit of %d MB", message_name(kind),
                         FRAME_LIMIT_BYTES >> 20);
    }
    while (rest.size > 0) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(send(channel->descriptor, rest.data, rest.size, MSG_NOSIGNAL));
        if (sent < 0) return error_set_errno(err, "the connection broke");
        rest = slice_after(rest, (size_t)sent);
    }
    return true;
}

bool channel_receive(struct channel *channel, struct frame *frame, struct error *err) {
    struct buffer *incoming = &channel->incoming;
    buffer_consume(incoming, channel->delivered_bytes);
    channel->delivered_bytes = 0;
    for (;;) {
        size_t size;
        enum frame_outcome outcome = frame_parse(buffer_slice(incoming), frame, &size);
        if (outcome == FRAME_INVALID) return error_set(err, "the other side sent a damaged frame");
        if (outcome == FRAME_WHOLE) {
            channel->delivered_bytes = size;
            return true;
        }
        size_t wanted = size - incoming->size + READ_BYTES;
        char *room = buffer_reserve(incoming, wanted);
        ssize_t got = TEMP_FAILURE_RETRY(read(channel->descriptor, room, wanted));
        if (got < 0) return error_set_errno(err, "the connection broke");
        if (got == 0) return error_set(err, "the connection was closed");
        incoming->size += (size_t)got;
    }
}
