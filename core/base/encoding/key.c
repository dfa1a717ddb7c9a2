#include "core/base/encoding/key.h"

#include <math.h>

/* A number is its floor, in a tag that gives the sign and byte count and then those bytes. One with
 * a fraction adds MARK and its bits, which sorts it after its floor whatever follows that in an
 * array. Floats beyond 64-bit integers have tags of their own.
 *
 * A descending token has every bit inverted. That reverses the order only of tokens that are no
 * prefix of each other, so a number, string or boolean is first closed with a byte below MARK. */
enum {
    TAG_ARRAY_END = 0x01,
    TAG_FALSE = 0x02,
    TAG_TRUE = 0x03,
    TAG_BELOW_INTEGERS = 0x10,
    TAG_MINUS_ONE = 0x1f, /* Down to 0x17 for eight bytes. */
    TAG_ZERO = 0x20,      /* Up to 0x28 for eight bytes. */
    TAG_ABOVE_INTEGERS = 0x30,
    TAG_ELEMENT_STRING = 0x41, /* Ends with NUL; a NUL inside is followed by MARK. */
    TAG_ARRAY_START = 0x50,
    FIRST_DESCENDING_TAG = 0x80,
    MARK = 0xff,
    CLOSING = 0x01,
};

static const uint64_t SIGN_BIT = (uint64_t)1 << 63;

static void put_big_endian(struct buffer *key, int tag, uint64_t bits, unsigned bytes) {
    char *out = buffer_reserve(key, 1 + bytes);
    out[0] = (char)tag;
    for (unsigned i = bytes; i > 0; i--, bits >>= 8) out[i] = (char)bits;
    key->size += 1 + bytes;
}

static void put_float_bits(struct buffer *key, int tag, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_big_endian(key, tag, bits & SIGN_BIT ? ~bits : bits | SIGN_BIT, 8);
}

void key_put_boolean(struct buffer *key, bool value) {
    buffer_append_byte(key, value ? TAG_TRUE : TAG_FALSE);
}

void key_put_integer(struct buffer *key, int64_t value) {
    uint64_t magnitude = value < 0 ? ~(uint64_t)value : (uint64_t)value;
    int bytes = magnitude ? 8 - __builtin_clzll(magnitude) / 8 : 0;
    put_big_endian(key, value < 0 ? TAG_MINUS_ONE - bytes : TAG_ZERO + bytes, (uint64_t)value,
                   (unsigned)bytes);
}

void key_put_float(struct buffer *key, double value) {
    if (value < -0x1p63 || value >= 0x1p63) {
        put_float_bits(key, value < 0 ? TAG_BELOW_INTEGERS : TAG_ABOVE_INTEGERS, value);
        return;
    }
    double whole = floor(value);
    key_put_integer(key, (int64_t)whole);
    if (whole != value) put_float_bits(key, MARK, value);
}

void key_put_string(struct buffer *key, struct slice value, bool in_array) {
    buffer_append_byte(key, in_array ? TAG_ELEMENT_STRING : KEY_STRING_TAG);
    if (!in_array) {
        buffer_append_slice(key, value);
        return;
    }
    for (const char *nul; value.size && (nul = memchr(value.data, 0, value.size));) {
        size_t through_nul = (size_t)(nul - value.data) + 1;
        buffer_append(key, value.data, through_nul);
        buffer_append_byte(key, MARK);
        value = slice_after(value, through_nul);
    }
    buffer_append_slice(key, value);
    buffer_append_byte(key, 0);
}

void key_put_array_start(struct buffer *key) {
    buffer_append_byte(key, TAG_ARRAY_START);
}

void key_put_array_end(struct buffer *key) {
    buffer_append_byte(key, TAG_ARRAY_END);
}

void key_reverse_token(struct buffer *key, size_t start) {
    int tag = (uint8_t)key->data[start];
    if (tag != TAG_ARRAY_START && tag != TAG_ARRAY_END) buffer_append_byte(key, CLOSING);
    for (size_t i = start; i < key->size; i++) key->data[i] = (char)~key->data[i];
}

/* In each of these, `flip` has all bits set for a descending token, and none otherwise. */

static uint64_t take_big_endian(struct slice *key, uint8_t flip, uint64_t fill, size_t bytes) {
    struct slice digits = slice_at_most(*key, bytes);
    for (size_t i = 0; i < digits.size; i++) fill = fill << 8 | ((uint8_t)digits.data[i] ^ flip);
    *key = slice_after(*key, digits.size);
    return fill;
}

static bool take_byte(struct slice *key, uint8_t flip, int byte) {
    if (key->size == 0 || ((uint8_t)key->data[0] ^ flip) != byte) return false;
    *key = slice_after(*key, 1);
    return true;
}

static struct key_token take_float(struct slice *key, uint8_t flip) {
    uint64_t bits = take_big_endian(key, flip, 0, 8);
    bits = bits & SIGN_BIT ? bits & ~SIGN_BIT : ~bits;
    struct key_token token = {.kind = KEY_FLOAT};
    memcpy(&token.real, &bits, sizeof bits);
    return token;
}

static struct key_token take_number(struct slice *key, uint8_t flip, int tag) {
    uint64_t bits = tag < TAG_ZERO
                        ? take_big_endian(key, flip, UINT64_MAX, (size_t)(TAG_MINUS_ONE - tag))
                        : take_big_endian(key, flip, 0, (size_t)(tag - TAG_ZERO));
    if (take_byte(key, flip, MARK)) return take_float(key, flip);
    return (struct key_token){.kind = KEY_INTEGER, .integer = (int64_t)bits};
}

static struct key_token take_element_string(struct slice *key, uint8_t flip,
                                            struct buffer *scratch) {
    scratch->size = 0;
    for (const char *nul; key->size && (nul = memchr(key->data, flip, key->size));) {
        size_t before_nul = (size_t)(nul - key->data);
        buffer_append(scratch, key->data, before_nul);
        *key = slice_after(*key, before_nul + 1);
        if (!take_byte(key, flip, MARK)) break;
        buffer_append_byte(scratch, flip);
    }
    for (size_t i = 0; flip && i < scratch->size; i++) scratch->data[i] = (char)~scratch->data[i];
    return (struct key_token){.kind = KEY_STRING, .string = buffer_slice(scratch)};
}

static struct key_token take_scalar(struct slice *key, uint8_t flip, int tag,
                                    struct buffer *scratch) {
    switch (tag) {
    case TAG_ELEMENT_STRING: return take_element_string(key, flip, scratch);
    case TAG_FALSE:
    case TAG_TRUE: return (struct key_token){.kind = KEY_BOOLEAN, .boolean = tag == TAG_TRUE};
    case TAG_BELOW_INTEGERS:
    case TAG_ABOVE_INTEGERS: return take_float(key, flip);
    default: break;
    }
    if (tag >= TAG_MINUS_ONE - 8 && tag <= TAG_ZERO + 8) return take_number(key, flip, tag);
    return (struct key_token){.kind = KEY_END};
}

struct key_token key_take(struct slice *key, struct buffer *scratch) {
    if (key->size == 0) return (struct key_token){.kind = KEY_END};
    int tag = (uint8_t)key->data[0];
    *key = slice_after(*key, 1);
    if (tag == KEY_STRING_TAG) {
        struct key_token token = {.kind = KEY_STRING, .string = *key};
        *key = slice_after(*key, key->size);
        return token;
    }
    uint8_t flip = tag >= FIRST_DESCENDING_TAG ? UINT8_MAX : 0;
    tag ^= flip;
    if (tag == TAG_ARRAY_START) return (struct key_token){.kind = KEY_ARRAY_START};
    if (tag == TAG_ARRAY_END) return (struct key_token){.kind = KEY_ARRAY_END};
    if (!flip) return take_scalar(key, flip, tag, scratch);
    struct key_token token = take_scalar(key, flip, tag, scratch);
    take_byte(key, flip, CLOSING);
    return token;
}

bool key_is_number(struct slice key) {
    return key.size > 0 && key.data[0] >= TAG_BELOW_INTEGERS && key.data[0] <= TAG_ABOVE_INTEGERS;
}

bool key_is_plain(struct slice key, struct buffer *scratch) {
    int tag = (uint8_t)key.data[0];
    if (tag != TAG_ARRAY_START) return tag <= KEY_STRING_TAG;
    while (key.size > 0 && (uint8_t)key.data[0] < FIRST_DESCENDING_TAG) key_take(&key, scratch);
    return key.size == 0;
}

struct slice key_group(struct slice sorting_key, struct buffer *scratch) {
    struct slice rest = sorting_key;
    size_t depth = 0;
    do {
        enum key_kind kind = key_take(&rest, scratch).kind;
        if (kind == KEY_END) break;
        if (kind == KEY_ARRAY_START) depth++;
        if (kind == KEY_ARRAY_END) depth--;
    } while (depth > 0);
    return slice_at_most(sorting_key, sorting_key.size - rest.size);
}

bool key_is_in_group(struct slice sorting_key, struct slice group) {
    if (!slice_starts_with(sorting_key, group)) return false;
    struct slice order = slice_after(sorting_key, group.size);
    return !take_byte(&order, 0, MARK);
}
