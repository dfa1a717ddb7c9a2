/* Packs ordered entries into chunks, and puts those in a depot. A zeroed writer can be started. */
#pragma once

#include "core/base/encoding/varint.h"
#include "core/task/shuffle/chunk_format.h"
#include "core/task/shuffle/depot.h"
#include "core/task/shuffle/word.h"

struct chunk_writer {
    struct depot *depot;
    struct buffer chunk;
    struct chunk_name name; /* Of `chunk`. */
    size_t full_bytes;      /* The size that `chunk` should not exceed. */
    uint64_t position;      /* Of the last entry in `chunk`. */
    uint64_t entry_count;
    uint64_t entry_estimate;
    uint64_t digest; /* Of every chunk put since the owner last set it. */
};

void chunk_writer_free(struct chunk_writer *writer);

/* Starts the partition whose chunk 0 is `name`. `entry_estimate` is 0 if unknown. */
void chunk_writer_start(struct chunk_writer *writer, struct depot *depot, struct chunk_name name,
                        uint64_t entry_estimate);
/* Puts the chunk and starts the next. The last of a partition must be put even if it is empty. */
bool chunk_writer_put(struct chunk_writer *writer, bool last, struct error *err);

/* Whether adding this much would first put the chunk. A repeated key counts as 0 bytes. */
static inline bool chunk_writer_is_full(const struct chunk_writer *writer, size_t entry_bytes) {
    return writer->chunk.size + entry_bytes > writer->full_bytes &&
           writer->chunk.size > CHUNK_HEADER_BYTES;
}

/* `same_key` promises that the previous entry had this key, which saves storing it. */
static inline bool chunk_writer_add(struct chunk_writer *writer, struct slice key, bool same_key,
                                    uint64_t position, struct slice value, struct error *err) {
    if (chunk_writer_is_full(writer, (same_key ? 0 : key.size) + value.size) &&
        !chunk_writer_put(writer, false, err))
        return false;
    if (writer->chunk.size == CHUNK_HEADER_BYTES) {
        same_key = false;
        /* Otherwise each value of a huge key would get a chunk, and a copy of the key. */
        writer->full_bytes = CHUNK_TARGET_BYTES + key.size;
    }
    size_t key_bytes = same_key ? 0 : key.size;
    char *out = buffer_reserve(&writer->chunk, key_bytes + value.size + 3 * VARINT_MAX_BYTES);
    out = varint_put(out, varint_from_signed((int64_t)(position - writer->position)));
    out = varint_put(out, same_key ? CHUNK_SAME_KEY : key.size + 1);
    out = word_copy(out, key.data, key_bytes);
    out = varint_put(out, value.size);
    out = word_copy(out, value.data, value.size);
    writer->chunk.size = (size_t)(out - writer->chunk.data);
    writer->position = position;
    writer->entry_count++;
    return true;
}
