/* Compares many bytes at once. A mask has one bit for each, the first byte's lowest. */
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#else
#include <endian.h>
#endif

enum { STEP_BYTES = 64, VECTOR_BYTES = 16 };

typedef char byte_vector __attribute__((vector_size(VECTOR_BYTES)));

static inline uint64_t match_vector(const char *data, char byte) {
    byte_vector bytes;
    memcpy(&bytes, data, sizeof bytes);
    byte_vector equal = (byte_vector)(bytes == byte);
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)equal);
#else
    /* Each byte keeps a different bit, and the product adds them up in its top byte. */
    const uint64_t own_bit = 0x8040201008040201;
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t halves[2];
    memcpy(halves, &equal, sizeof halves);
    return (le64toh(halves[0]) & own_bit) * each_byte >> 56 |
           (le64toh(halves[1]) & own_bit) * each_byte >> 56 << 8;
#endif
}

static inline uint64_t match_step(const char *data, char byte) {
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < STEP_BYTES; at += VECTOR_BYTES) {
        mask |= match_vector(data + at, byte) << at;
    }
    return mask;
}

static inline uint64_t first_bits(size_t count) {
    return count >= STEP_BYTES ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}
