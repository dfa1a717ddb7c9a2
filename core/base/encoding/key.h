/* Keys, encoded so that comparing bytes gives the order users expect: false, true, numbers by
 * value, strings by bytes, then arrays element by element. 1 and 1.0 encode alike. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

/* A string that is the whole key is this byte and then the string, so that the data path can build
 * one in place. KEY_ABSENT alone is the key of a value that was emitted without one. */
enum { KEY_ABSENT = 0x00, KEY_STRING_TAG = 0x40 };

/* A string that is emitted as a key has this many readable bytes after it, so that a short one can
 * be loaded as whole words. */
enum { KEY_STRING_PADDING_BYTES = 16 };

void key_put_boolean(struct buffer *key, bool value);
void key_put_integer(struct buffer *key, int64_t value);
/* `value` must not be NaN. */
void key_put_float(struct buffer *key, double value);
void key_put_string(struct buffer *key, struct slice value, bool in_array);
void key_put_array_start(struct buffer *key);
void key_put_array_end(struct buffer *key);
/* Makes the one token from `start` on sort the other way round; it is read back as it was put. A
 * string must have been put as in an array. An array descends if each of its tokens does. */
void key_reverse_token(struct buffer *key, size_t start);

static inline bool key_is_absent(struct slice key) {
    return key.size == 0 || key.data[0] == KEY_ABSENT;
}

enum key_kind {
    KEY_END, /* Also what a damaged key gives. */
    KEY_BOOLEAN,
    KEY_INTEGER,
    KEY_FLOAT,
    KEY_STRING,
    KEY_ARRAY_START,
    KEY_ARRAY_END,
};

struct key_token {
    enum key_kind kind;
    union {
        bool boolean;
        int64_t integer;
        double real;
        struct slice string; /* Valid until the next token is taken. */
    };
};

/* Takes the next token off the front of `key`. Strings inside arrays are unescaped in `scratch`. */
struct key_token key_take(struct slice *key, struct buffer *scratch);

/* Whether it begins with an ascending number. */
bool key_is_number(struct slice key);
/* False if part of it descends, or if it is a whole string that was put as in an array. */
bool key_is_plain(struct slice key, struct buffer *scratch);

/* Where a stage orders or cuts a key's values, map shuffles them under *sorting keys*. One is the
 * *group*, which is the emitted key or KEY_ABSENT, and then what order_by returned, all put as in
 * an array. So a group is itself a key, and its sorting keys are neighbours in their order. */
struct slice key_group(struct slice sorting_key, struct buffer *scratch);
bool key_is_in_group(struct slice sorting_key, struct slice group);
