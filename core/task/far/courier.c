#include "core/task/far/courier.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/interrupt.h"
#include "storage/fs/filesystem.h"

#include <poll.h>
#include <unistd.h>

enum { SILENCE_MS = 30000, RETRY_MS = 200 };

static void hang_up(struct courier *courier) {
    channel_close(courier->channel);
    courier->channel = NULL;
}

void courier_close(struct courier *courier) {
    hang_up(courier);
    arena_free(&courier->arena);
}

static bool exchange(struct courier *courier, const struct piece_request *request,
                     struct frame *reply, bool *absent, struct error *err) {
    if (courier->owner != getpid()) hang_up(courier);
    courier->owner = getpid();
    if (!courier->channel) {
        courier->channel = channel_connect_within(courier->address, SILENCE_MS, absent, err);
        if (!courier->channel) return false;
    }
    *absent = !channel_send(courier->channel, MESSAGE_GET_PIECE, request, err) ||
              !channel_receive(courier->channel, reply, err);
    if (*absent) hang_up(courier);
    return !*absent;
}

bool courier_fetch(struct courier *courier, const struct piece_request *request,
                   struct file_piece *piece, struct error *err) {
    uint64_t deadline_ms = clock_steady_ms() + courier->patience_ms;
    struct frame reply;
    for (bool absent; !exchange(courier, request, &reply, &absent, err); poll(NULL, 0, RETRY_MS)) {
        if (!absent || clock_steady_ms() >= deadline_ms || interrupt_is_requested())
            return error_prefix(err, "cannot fetch %s from the master", request->path);
    }
    arena_reset(&courier->arena);
    if (reply.kind == MESSAGE_PIECE) return message_borrow(&reply, &courier->arena, piece, err);
    if (reply.kind != MESSAGE_REFUSED && reply.kind != MESSAGE_BROKEN)
        return error_set(err, "the master answered with %s", message_name(reply.kind));
    struct notice notice;
    return message_decode(&reply, &courier->arena, &notice, err) &&
           error_set(err, "%s", notice.text);
}

bool courier_copy(struct courier *courier, const char *path, int descriptor, const char *name,
                  struct error *err) {
    struct piece_request request = {.path = path, .count = FILE_PIECE_BYTES};
    struct file_piece first = {0}, piece;
    do {
        if (interrupt_is_requested()) return error_set(err, "interrupted");
        if (!courier_fetch(courier, &request, &piece, err)) return false;
        if (piece.kind != FILE_REGULAR) return error_set(err, "the master has no file %s", path);
        if (request.offset == 0) first = piece;
        if (piece.size != first.size || piece.modified_ns != first.modified_ns ||
            (piece.bytes.size == 0 && request.offset < first.size)) {
            return error_set(err, "%s changed while it was fetched; try again", path);
        }
        if (!file_write_all(descriptor, piece.bytes))
            return error_set_errno(err, "cannot write to %s", name);
        request.offset += piece.bytes.size;
    } while (request.offset < first.size);
    return true;
}
