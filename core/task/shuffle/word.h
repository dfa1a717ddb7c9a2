/* Little-endian words at any alignment. */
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

static inline void word_store(char *bytes, uint64_t word) {
    word = htole64(word);
    memcpy(bytes, &word, sizeof word);
}
