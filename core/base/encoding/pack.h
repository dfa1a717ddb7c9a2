/* MessagePack through msgpack-c, in terms of our buffers. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"

#include <msgpack.h>

/* msgpack-c unpacks 32 levels. A job's value gets 30, so that one still fits inside a report. */
enum { PACK_DEPTH_LIMIT = 30 };

static inline int pack_write(void *buffer, const char *data, size_t size) {
    buffer_append(buffer, data, size);
    return 0;
}

/* A packer that appends to `out` and cannot fail. */
static inline msgpack_packer pack_into(struct buffer *out) {
    return (msgpack_packer){.data = out, .callback = pack_write};
}

static inline void pack_string(msgpack_packer *packer, struct slice text) {
    msgpack_pack_str(packer, text.size);
    msgpack_pack_str_body(packer, text.data, text.size);
}

static inline struct slice pack_string_of(const msgpack_object *object) {
    return (struct slice){object->via.str.ptr, object->via.str.size};
}

/* Whether `packed` is one string of under 32 bytes, which then follow its first byte. */
static inline bool pack_is_short_string(struct slice packed) {
    return packed.size - 1 < 32 && (uint8_t)packed.data[0] == (0xa0 | (packed.size - 1));
}

/* The object's MessagePack, in `arena`. */
struct slice pack_copy(const msgpack_object *object, struct arena *arena);

/* Holds the containers of the last value read. A zeroed reader is ready. */
struct pack_reader {
    msgpack_zone *zone;
};

void pack_reader_free(struct pack_reader *reader);

/* Reads the one value that `bytes` hold, or returns false. The result points into `bytes` and into
 * the reader, and lasts until the reader's next use. Memory is proportional to `bytes`. */
bool pack_read(struct pack_reader *reader, struct slice bytes, msgpack_object *value);
