#include "core/base/encoding/datum.h"

enum { FLOAT64 = 0xcb, UINT8 = 0xcc, INT8 = 0xd0, INT64 = 0xd3, NEGATIVE_FIXINT = 0xe0 };

static uint64_t big_endian(struct slice digits, uint64_t fill) {
    for (size_t i = 0; i < digits.size; i++) fill = fill << 8 | (uint8_t)digits.data[i];
    return fill;
}

/* msgpack-c's unpacker costs more than the rest of a pair's handling, so numbers are read here. */
struct datum datum_of(struct slice packed) {
    if (packed.size == 0) return (struct datum){.kind = DATUM_PACKED, .packed = packed};
    uint8_t first = (uint8_t)packed.data[0];
    struct slice digits = slice_after(packed, 1);
    if (first < 0x80 || first >= NEGATIVE_FIXINT)
        return (struct datum){.kind = DATUM_INTEGER, .integer = (int8_t)first};
    if (first >= UINT8 && first <= INT64 && digits.size > 0) {
        uint64_t fill = first >= INT8 && (uint8_t)digits.data[0] >= 0x80 ? UINT64_MAX : 0;
        return (struct datum){.kind = DATUM_INTEGER, .integer = (int64_t)big_endian(digits, fill)};
    }
    /* A float shares its bits with `integer`. */
    if (first == FLOAT64)
        return (struct datum){.kind = DATUM_FLOAT, .integer = (int64_t)big_endian(digits, 0)};
    return (struct datum){.kind = DATUM_PACKED, .packed = packed};
}
