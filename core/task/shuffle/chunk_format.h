/* A chunk is a header and then entries, and can be read without the chunks before it.
 *
 *   header  checksum (8 bytes), entry estimate (8 bytes), last flag (1 byte); little-endian
 *   entry   position, as a signed varint step from the previous entry's
 *           varint key size + 1 and the key, or CHUNK_SAME_KEY
 *           varint value size and the value
 *
 * The estimate is of the entries in all the chunks of this run and partition, and serves only to
 * report progress. Every partition of a run has a chunk 0, so a missing chunk is always an error.
 */
#pragma once

#include "core/model/chunk.h"

#include <xxhash.h>

enum {
    CHUNK_TARGET_BYTES = 128 << 10, /* Exceeded only for the sake of a large key or value. */
    CHUNK_ESTIMATE_OFFSET = 8,
    CHUNK_LAST_OFFSET = 16,
    CHUNK_HEADER_BYTES = 17,
    CHUNK_SAME_KEY = 0,
};

/* Covers the chunk's place in its output too. It leaves out the output's number, which changes when
 * lost work is computed again. */
static inline uint64_t chunk_checksum(struct chunk_name name, struct slice chunk) {
    uint64_t place = (uint64_t)name.run << 42 ^ (uint64_t)name.partition << 21 ^ name.index;
    struct slice covered = slice_after(chunk, CHUNK_ESTIMATE_OFFSET);
    return XXH3_64bits_withSeed(covered.data, covered.size, place);
}
