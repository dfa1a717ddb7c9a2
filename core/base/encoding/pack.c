#include "core/base/encoding/pack.h"

#include "core/base/memory.h"

enum { ZONE_BYTES = 8192 };

/* How to pass over a value whose first byte is 0xc0 to 0xdf. */
static const struct {
    uint8_t length_bytes; /* The width of the length that follows the first byte. */
    uint8_t fixed_bytes;
    uint8_t values_per_length; /* 0 where the length counts bytes. */
} FORMS[32] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0},             /* nil, unused, booleans */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* bin */
    {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        /* ext */
    {0, 4, 0}, {0, 8, 0},                                   /* float */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* uint */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* int */
    {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, /* fixext */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* str */
    {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2},             /* array, map */
};

/* msgpack-c reserves room for a container on the word of its header, so five bytes can cost
 * gigabytes. This walk allocates nothing and proves that every promised element is there. */
static bool is_one_whole_value(struct slice bytes) {
    const uint8_t *data = (const uint8_t *)bytes.data;
    uint64_t at = 0;
    uint64_t owed = 1;
    for (; owed > 0 && at < bytes.size && owed <= bytes.size - at; owed--) {
        uint8_t first = data[at++];
        if (first < 0x80 || first >= 0xe0) continue;
        if (first < 0xa0) {
            owed += (uint64_t)(first & 0x0f) * (first < 0x90 ? 2 : 1);
        } else if (first < 0xc0) {
            at += first & 0x1f;
        } else {
            unsigned form = first & 0x1f;
            uint64_t length = 0;
            if (FORMS[form].length_bytes > bytes.size - at) return false;
            for (unsigned i = 0; i < FORMS[form].length_bytes; i++)
                length = length << 8 | data[at++];
            owed += length * FORMS[form].values_per_length;
            at += FORMS[form].fixed_bytes + (FORMS[form].values_per_length ? 0 : length);
        }
    }
    return owed == 0 && at == bytes.size;
}

void pack_reader_free(struct pack_reader *reader) {
    msgpack_zone_free(reader->zone);
    reader->zone = NULL;
}

bool pack_read(struct pack_reader *reader, struct slice bytes, msgpack_object *value) {
    if (!is_one_whole_value(bytes)) return false;
    if (reader->zone) {
        msgpack_zone_clear(reader->zone);
    } else if (!(reader->zone = msgpack_zone_new(ZONE_BYTES))) {
        memory_exhausted(ZONE_BYTES);
    }
    size_t offset = 0;
    return msgpack_unpack(bytes.data, bytes.size, &offset, reader->zone, value) ==
           MSGPACK_UNPACK_SUCCESS;
}

struct slice pack_copy(const msgpack_object *object, struct arena *arena) {
    struct buffer bytes = {0};
    msgpack_packer packer = pack_into(&bytes);
    msgpack_pack_object(&packer, *object);
    struct slice copy = arena_copy(arena, buffer_slice(&bytes));
    buffer_free(&bytes);
    return copy;
}
