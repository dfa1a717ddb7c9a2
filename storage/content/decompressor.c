#include "storage/content/decompressor.h"

#include <sys/param.h>

enum { BLOCK_BYTES = 64 << 10 };

bool packed_feed_advance(struct packed_feed *feed, struct error *err) {
    size_t count = MIN(BLOCK_BYTES, feed->opened->file->size - feed->offset);
    feed->block.size = 0;
    if (!opened_read_verified(feed->opened, feed->offset, count, &feed->block, err)) return false;
    feed->offset += count;
    return true;
}

bool packed_feed_fail(const struct packed_feed *feed, const char *cause, struct error *err) {
    static const char *const NAMES[] = {"plain", "gzip", "zstd", "xz", "bzip2"};
    const struct input_file *file = feed->opened->file;
    return error_set(err, "%s is a damaged %s file (%s); replace it with a sound copy", file->name,
                     NAMES[file->compression], cause);
}

bool packed_feed_fail_as_cut(const struct packed_feed *feed, struct error *err) {
    return packed_feed_fail(feed, "it is truncated", err);
}
