/* JSON parsed by simdjson, as the *tape* that its doc/tape.md describes: a word for each value in
 * the order of the text, with a kind in the top byte. C walks it, so that no longjmp ever crosses a
 * C++ frame. */
#pragma once

#include "core/base/encoding/json/parser.h"
#include "core/base/slice.h"

enum { TAPE_DEPTH_LIMIT = 1023 }; /* simdjson's own. */

enum tape_kind {
    TAPE_OBJECT = '{',
    TAPE_OBJECT_END = '}',
    TAPE_ARRAY = '[',
    TAPE_ARRAY_END = ']',
    TAPE_STRING = '"',
    TAPE_INTEGER = 'l',
    TAPE_UNSIGNED = 'u', /* Above INT64_MAX. */
    TAPE_FLOAT = 'd',
    TAPE_TRUE = 't',
    TAPE_FALSE = 'f',
    TAPE_NULL = 'n',
};

static inline const uint64_t *tape_root(const struct tape *tape) {
    return tape->words + 1;
}

static inline enum tape_kind tape_kind_of(const uint64_t *word) {
    return (enum tape_kind)(*word >> 56);
}

/* Of an array or object. It stops rising at 16 million. */
static inline int tape_count(const uint64_t *word) {
    return (int)(*word >> 32 & 0xffffff);
}

static inline struct slice tape_string(const struct tape *tape, const uint64_t *word) {
    const char *head = tape->strings + (*word << 8 >> 8);
    uint32_t size;
    memcpy(&size, head, sizeof size);
    return (struct slice){head + sizeof size, size};
}

static inline double tape_float(const uint64_t *word) {
    double number;
    memcpy(&number, word + 1, sizeof number);
    return number;
}

/* For both kinds of integer. */
static inline uint64_t tape_integer(const uint64_t *word) {
    return word[1];
}

/* The word after the whole value. */
static inline const uint64_t *tape_skip(const struct tape *tape, const uint64_t *word) {
    switch (tape_kind_of(word)) {
    case TAPE_OBJECT:
    case TAPE_ARRAY: return tape->words + (uint32_t)*word;
    case TAPE_INTEGER:
    case TAPE_UNSIGNED:
    case TAPE_FLOAT: return word + 2;
    default: return word + 1;
    }
}

/* In these a NULL word is an absent value, which has no members and no elements. */

const uint64_t *tape_member(const struct tape *tape, const uint64_t *object, const char *name);
/* A member that is absent or of another kind reads as empty, or as 0. A NUL follows the text. */
struct slice tape_member_text(const struct tape *tape, const uint64_t *object, const char *name);
uint64_t tape_member_number(const struct tape *tape, const uint64_t *object, const char *name);
/* The element after `element`, or the first if that is NULL. */
const uint64_t *tape_next(const struct tape *tape, const uint64_t *array, const uint64_t *element);
