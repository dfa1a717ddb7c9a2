#include "core/task/depots/carry.h"

#include "core/task/shuffle/chunk_format.h"
#include "core/task/shuffle/word.h"
#include "storage/parcel/writer.h"

#include <sys/param.h>

enum { FILE_LIMIT_BYTES = 64 << 20 };

static bool receive(struct channel *worker, struct arena *arena, struct chunk *chunk,
                    struct error *err) {
    struct frame frame;
    arena_reset(arena);
    return channel_receive(worker, &frame, err) &&
           (frame.kind == MESSAGE_CHUNK || error_set(err, "a worker answered out of turn")) &&
           message_borrow(&frame, arena, chunk, err);
}

static enum carry_outcome take(struct parcel_writer *writer, const struct chunk *chunk,
                               struct error *err) {
    if (chunk->bytes.size < CHUNK_HEADER_BYTES ||
        word_load(chunk->bytes.data) != chunk_checksum(chunk->name, chunk->bytes)) {
        error_format(err, "a worker's partition is damaged");
        return CARRY_LOST;
    }
    return parcel_writer_add(writer, chunk->name, chunk->bytes, err) ? CARRY_DONE : CARRY_UNWRITTEN;
}

/* A page is read to its end whatever becomes of its chunks, so that the channel stays in step. */
static enum carry_outcome carry_page(struct channel *worker, struct chunk_name *next,
                                     struct parcel_writer *writer, struct arena *arena,
                                     struct error *err) {
    enum carry_outcome outcome = CARRY_DONE;
    if (!channel_send(worker, MESSAGE_GET_PAGE, next, err)) return CARRY_UNANSWERED;
    for (struct chunk chunk; receive(worker, arena, &chunk, err);) {
        if (chunk.bytes.size == 0) {
            *next = chunk.name;
            return outcome;
        }
        if (outcome == CARRY_DONE) outcome = take(writer, &chunk, err);
    }
    return CARRY_UNANSWERED;
}

static enum carry_outcome finish(struct parcel_writer *writer, struct error *err) {
    if (writer->index.count == 0) {
        error_format(err, "a worker has lost part of its partitions");
        return CARRY_LOST;
    }
    return parcel_writer_finish(writer, err) ? CARRY_DONE : CARRY_UNWRITTEN;
}

enum carry_outcome carry_output(struct channel *worker, uint64_t output, const char *folder,
                                size_t memory_bytes, struct error *err) {
    struct arena arena = {0};
    struct parcel_writer writer = {
        .folder = folder, .output = output, .file_bytes = MIN(memory_bytes / 2, FILE_LIMIT_BYTES)};
    enum carry_outcome outcome = CARRY_DONE;
    for (struct chunk_name next = {.output = output}; next.output && outcome == CARRY_DONE;) {
        outcome = carry_page(worker, &next, &writer, &arena, err);
    }
    if (outcome == CARRY_DONE) outcome = finish(&writer, err);
    parcel_writer_free(&writer);
    arena_free(&arena);
    return outcome;
}
