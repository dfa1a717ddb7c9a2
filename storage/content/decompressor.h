/* One interface over the compression libraries. Each reads concatenated members, and fails unless
 * the file ends exactly where its last member does. */
#pragma once

#include "storage/input/opened.h"

/* A file's own bytes, a block at a time. */
struct packed_feed {
    struct opened *opened;
    uint64_t offset; /* Of the next block. */
    struct buffer block;
};

/* Replaces `feed->block` by the next, which is empty at the end of the file. */
bool packed_feed_advance(struct packed_feed *feed, struct error *err);

static inline bool packed_feed_is_over(const struct packed_feed *feed) {
    return feed->offset == feed->opened->file->size;
}

/* Both return false. */
bool packed_feed_fail(const struct packed_feed *feed, const char *cause, struct error *err);
bool packed_feed_fail_as_cut(const struct packed_feed *feed, struct error *err);

struct decompressor {
    /* Appends at most `count` bytes, and perhaps none. Sets `*is_over` if no more will come. */
    bool (*read)(struct decompressor *self, size_t count, struct buffer *out, bool *is_over,
                 struct error *err);
    void (*close)(struct decompressor *self);
};

/* Each borrows `feed`. */
struct decompressor *decompressor_of_gzip(struct packed_feed *feed);
struct decompressor *decompressor_of_zstd(struct packed_feed *feed);
/* For xz and bzip2. libarchive reads gzip too, but does not check its CRC. */
struct decompressor *decompressor_of_libarchive(struct packed_feed *feed, struct error *err);
