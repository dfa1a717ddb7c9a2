/* Integers in as few bytes as they need: seven bits a byte, lowest first. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

enum { VARINT_MAX_BYTES = 10 };

/* Returns the position after the number. */
static inline char *varint_put(char *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7) *out++ = (char)(number | 0x80);
    *out++ = (char)number;
    return out;
}

static inline void varint_append(struct buffer *buffer, uint64_t number) {
    char *end = varint_put(buffer_reserve(buffer, VARINT_MAX_BYTES), number);
    buffer->size = (size_t)(end - buffer->data);
}

/* Takes a number off the front of `bytes`. False if they end first. */
static inline bool varint_take(struct slice *bytes, uint64_t *number) {
    *number = 0;
    for (size_t i = 0; i < bytes->size && i < VARINT_MAX_BYTES; i++) {
        uint8_t byte = (uint8_t)bytes->data[i];
        *number |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            *bytes = slice_after(*bytes, i + 1);
            return true;
        }
    }
    return false;
}

static inline void varint_append_sized(struct buffer *buffer, struct slice piece) {
    varint_append(buffer, piece.size);
    buffer_append_slice(buffer, piece);
}

/* Takes what varint_append_sized() wrote. */
static inline bool varint_take_sized(struct slice *bytes, struct slice *piece) {
    uint64_t size;
    if (!varint_take(bytes, &size) || size > bytes->size) return false;
    *piece = (struct slice){bytes->data, size};
    *bytes = slice_after(*bytes, size);
    return true;
}

/* Zigzag order (0, -1, 1, -2, ...) keeps small negative numbers short. */
static inline uint64_t varint_from_signed(int64_t number) {
    return ((uint64_t)number << 1) ^ (number < 0 ? UINT64_MAX : 0);
}

static inline int64_t varint_to_signed(uint64_t number) {
    return (int64_t)((number >> 1) ^ (0 - (number & 1)));
}
