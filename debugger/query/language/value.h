/* What a field of a row can hold. A zeroed value is null. */
#pragma once

#include "core/base/buffer.h"

#include <math.h>
#include <stdint.h>

/* In sort order, except that integers and floats sort together. */
enum value_type { VALUE_NULL, VALUE_BOOLEAN, VALUE_INTEGER, VALUE_FLOAT, VALUE_STRING };

struct value {
    uint8_t kind;
    bool is_kept;  /* The engine's mark on a string that it need not copy again. */
    uint32_t size; /* Of a string. */
    union {
        int64_t integer; /* A boolean too, as 0 or 1. */
        double real;     /* Never NaN. */
        const char *data;
    };
};

static inline struct value value_null(void) {
    return (struct value){.kind = VALUE_NULL};
}

static inline struct value value_boolean(bool truth) {
    return (struct value){.kind = VALUE_BOOLEAN, .integer = truth};
}

static inline struct value value_integer(int64_t number) {
    return (struct value){.kind = VALUE_INTEGER, .integer = number};
}

/* NaN becomes null. */
static inline struct value value_float(double number) {
    return isnan(number) ? value_null() : (struct value){.kind = VALUE_FLOAT, .real = number};
}

/* Borrows `bytes`, which are fewer than 4 GB. */
static inline struct value value_string(struct slice bytes) {
    return (struct value){
        .kind = VALUE_STRING, .size = (uint32_t)bytes.size, .data = bytes.size ? bytes.data : ""};
}

static inline struct value value_text(const char *text) {
    return value_string(slice_of_text(text));
}

/* Of a string. */
static inline struct slice value_bytes(struct value value) {
    return (struct slice){value.data, value.size};
}

static inline bool value_is_number(struct value value) {
    return value.kind == VALUE_INTEGER || value.kind == VALUE_FLOAT;
}

static inline bool value_is_true(struct value value) {
    return value.kind == VALUE_BOOLEAN && value.integer;
}

/* Of a number. */
static inline double value_as_double(struct value value) {
    return value.kind == VALUE_FLOAT ? value.real : (double)value.integer;
}

/* Negative, zero or positive. Integers and floats are compared exactly, so 1 equals 1.0. */
int value_compare(struct value a, struct value b);
int value_compare_rows(const struct value *a, const struct value *b, size_t width);
void value_sort_rows(struct value *rows, size_t count, size_t width);

static inline bool value_equal(struct value a, struct value b) {
    if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER) return a.integer == b.integer;
    if (a.kind == VALUE_STRING && b.kind == VALUE_STRING)
        return a.size == b.size && (a.data == b.data || memcmp(a.data, b.data, a.size) == 0);
    return value_compare(a, b) == 0;
}

static inline bool value_rows_equal(const struct value *a, const struct value *b, size_t width) {
    for (size_t i = 0; i < width; i++) {
        if (!value_equal(a[i], b[i])) return false;
    }
    return true;
}

/* As f_str gives it: a string's own bytes, null, true, false, 12 or 1.5. */
void value_append_text(struct buffer *out, struct value value);

/* Reads all of `text` as a decimal number, such as 12, -0.5 or 1e6. It is an integer if it is
 * written as one and fits in 64 bits. */
bool value_read_number(struct slice text, struct value *number);

/* The form in which values travel between nodes. */
void value_encode(struct buffer *out, struct value value);
/* Takes a value off the front of `bytes`, into which a string points. False if they are damaged. */
bool value_decode(struct slice *bytes, struct value *value);
