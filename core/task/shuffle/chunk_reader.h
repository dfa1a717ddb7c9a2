/* Reads one partition of one run, holding one chunk at a time. */
#pragma once

#include "core/base/encoding/varint.h"
#include "core/task/shuffle/chunk_format.h"
#include "core/task/shuffle/depot.h"

/* This many bytes can be read from the start of any key, however short. */
enum { CHUNK_READER_PADDING_BYTES = 16 };
/* A merge reads more runs in turn than the processor follows by itself. */
enum { CHUNK_READER_PREFETCH_BYTES = 128 };

/* To open one, set the first three fields and zero the rest. */
struct chunk_reader {
    struct depot *depot;
    uint32_t holder;
    struct chunk_name name; /* Of the next chunk. */

    struct buffer chunk;
    struct slice unread;
    bool is_last_chunk;
    uint64_t entry_estimate;

    /* The current entry, unless the reader has ended. */
    bool ended;
    struct slice key;
    struct slice value;
    uint64_t position;
};

void chunk_reader_free(struct chunk_reader *reader);

/* The slow parts of chunk_reader_advance(). The first leaves entries unread or the reader ended. */
bool chunk_reader_refill(struct chunk_reader *reader, struct error *err);
bool chunk_reader_reject(struct chunk_reader *reader, struct error *err);

/* Moves to the next entry, or sets `ended`. */
static inline bool chunk_reader_advance(struct chunk_reader *reader, struct error *err) {
    if (reader->unread.size == 0) {
        if (!chunk_reader_refill(reader, err)) return false;
        if (reader->ended) return true;
    }
    struct slice unread = reader->unread;
    __builtin_prefetch(unread.data + CHUNK_READER_PREFETCH_BYTES);
    uint64_t step;
    uint64_t key_code;
    if (!varint_take(&unread, &step) || !varint_take(&unread, &key_code) || key_code > unread.size)
        return chunk_reader_reject(reader, err);
    if (key_code != CHUNK_SAME_KEY) {
        reader->key = (struct slice){unread.data, key_code - 1};
        unread = slice_after(unread, key_code - 1);
    }
    if (!varint_take_sized(&unread, &reader->value)) return chunk_reader_reject(reader, err);
    reader->position += (uint64_t)varint_to_signed(step);
    reader->unread = unread;
    return true;
}
