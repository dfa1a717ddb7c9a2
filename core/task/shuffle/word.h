/* Loads and stores of whole words at any alignment, little-endian unless they say otherwise. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

typedef unsigned __int128 uint128;

static inline uint64_t word_load(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static inline uint64_t word_load_half(const char *bytes) {
    uint32_t half;
    memcpy(&half, bytes, sizeof half);
    return le32toh(half);
}

/* Sixteen bytes as a number that orders as they do. */
static inline uint128 word_load_ordered(const char *bytes) {
    return (uint128)__builtin_bswap64(word_load(bytes)) << 64 |
           __builtin_bswap64(word_load(bytes + 8));
}

static inline void word_store(char *bytes, uint64_t word) {
    word = htole64(word);
    memcpy(bytes, &word, sizeof word);
}

/* As mempcpy(), without the cost of a call for the few bytes that most keys and values have. */
static inline char *word_copy(char *out, const char *bytes, size_t size) {
    if (size > 16) return mempcpy(out, bytes, size);
    if (size >= 4) {
        size_t middle = size / 8 * 4;
        memcpy(out, bytes, 4);
        memcpy(out + middle, bytes + middle, 4);
        memcpy(out + size - 4 - middle, bytes + size - 4 - middle, 4);
        memcpy(out + size - 4, bytes + size - 4, 4);
    } else if (size > 0) {
        out[0] = bytes[0];
        out[size / 2] = bytes[size / 2];
        out[size - 1] = bytes[size - 1];
    }
    return out + size;
}
