/* Works on 64 bytes at a time, with one bit for each in a mask. */
#include "storage/scan.h"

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

/* Where the needle begins in the first step of `bytes`, or NULL. Its first and last bytes together
 * rule out nearly every position before memcmp is needed. */
static inline const char *find_in_step(struct slice bytes, struct slice needle) {
    if (needle.size == 0 || needle.size > bytes.size) return NULL;
    size_t last = needle.size - 1;
    uint64_t candidates = match_step(bytes.data, needle.data[0]) &
                          match_step(bytes.data + last, needle.data[last]) &
                          first_bits(bytes.size - last);
    for (; candidates; candidates &= candidates - 1) {
        const char *candidate = bytes.data + __builtin_ctzll(candidates);
        if (memcmp(candidate, needle.data, last) == 0) return candidate;
    }
    return NULL;
}

struct scan scan_lines(struct slice bytes, char terminator, struct slice needle, uint64_t limit) {
    struct scan scan = {0};
    for (size_t at = 0; at < bytes.size && !scan.match && scan.line_count < limit;
         at += STEP_BYTES) {
        struct slice rest = slice_after(bytes, at);
        scan.match = find_in_step(rest, needle);
        size_t passable_bytes = scan.match ? (size_t)(scan.match - rest.data) : rest.size;
        uint64_t ends = match_step(rest.data, terminator) & first_bits(passable_bytes);
        scan.line_count += (uint64_t)__builtin_popcountll(ends);
        for (; scan.line_count > limit; scan.line_count--) {
            ends &= first_bits((size_t)(STEP_BYTES - 1 - __builtin_clzll(ends)));
            scan.match = NULL;
        }
        if (ends) scan.line_bytes = at + STEP_BYTES - (size_t)__builtin_clzll(ends);
    }
    return scan;
}
