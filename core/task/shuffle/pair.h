/* An emitted pair in 32 bytes. What does not fit lies in a *log* of bytes, which its owner keeps.
 */
#pragma once

#include "core/base/encoding/datum.h"
#include "core/task/shuffle/word.h"

enum {
    PAIR_HEAD_BYTES = 16,
    PAIR_KIND_BITS = 2,
    PAIR_LOG_LIMIT_BYTES = (1 << 30) - 64, /* A key must start before this offset. */
};

enum pair_kind {
    PAIR_INTEGER,
    PAIR_FLOAT,
    PAIR_SUBTOTAL, /* The log has a struct subtotal. */
    PAIR_VALUE,    /* The log has a position, a size and MessagePack. */
};

struct pair {
    char head[PAIR_HEAD_BYTES]; /* The start of the key, padded with zeros. */
    uint32_t hash;
    /* The kind, and above it the *key code*: the key's size if the head holds all of it, or else
     * PAIR_HEAD_BYTES + 1 + the offset in the log of its size and bytes. */
    uint32_t form;
    union {
        int64_t integer;
        double real;
        size_t offset;
    };
};

static inline uint32_t pair_form(size_t key_code, enum pair_kind kind) {
    return (uint32_t)key_code << PAIR_KIND_BITS | kind;
}

static inline size_t pair_long_key_code(size_t offset) {
    return PAIR_HEAD_BYTES + 1 + offset;
}

static inline size_t pair_key_code(const struct pair *pair) {
    return pair->form >> PAIR_KIND_BITS;
}

static inline enum pair_kind pair_kind(const struct pair *pair) {
    return pair->form & ((1 << PAIR_KIND_BITS) - 1);
}

static inline bool pair_has_long_key(const struct pair *pair) {
    return pair_key_code(pair) > PAIR_HEAD_BYTES;
}

static inline struct slice pair_key(const struct pair *pair, const char *log) {
    if (!pair_has_long_key(pair)) return (struct slice){pair->head, pair_key_code(pair)};
    const char *logged = log + (pair_key_code(pair) - pair_long_key_code(0));
    return (struct slice){logged + sizeof(uint64_t), word_load(logged)};
}

static inline bool pair_same_head(const struct pair *a, const struct pair *b) {
    return ((word_load(a->head) ^ word_load(b->head)) |
            (word_load(a->head + 8) ^ word_load(b->head + 8))) == 0;
}

static inline bool pair_same_key(const struct pair *a, const char *a_log, const struct pair *b,
                                 const char *b_log) {
    if (a->hash != b->hash) return false;
    if (pair_has_long_key(a)) return slice_equal(pair_key(a, a_log), pair_key(b, b_log));
    return pair_key_code(a) == pair_key_code(b) && pair_same_head(a, b);
}

/* For PAIR_INTEGER and PAIR_FLOAT. */
static inline struct datum pair_number(const struct pair *pair) {
    if (pair_kind(pair) == PAIR_FLOAT)
        return (struct datum){.kind = DATUM_FLOAT, .real = pair->real};
    return (struct datum){.kind = DATUM_INTEGER, .integer = pair->integer};
}

/* For PAIR_VALUE. */
enum { PAIR_VALUE_HEADER_BYTES = 2 * sizeof(uint64_t) };

static inline uint64_t pair_position(const struct pair *pair, const char *log) {
    return word_load(log + pair->offset);
}

static inline struct slice pair_value(const struct pair *pair, const char *log) {
    const char *logged = log + pair->offset;
    return (struct slice){logged + PAIR_VALUE_HEADER_BYTES, word_load(logged + sizeof(uint64_t))};
}
