#include "debugger/query/language/value.h"

#include "core/base/encoding/varint.h"
#include "core/base/text.h"

#include <stdlib.h>

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

enum { NUMERAL_BYTE_LIMIT = 400 };

/* Converting the integer would round it, and make 2^53 + 1 equal to 2^53. */
static int compare_integer_with_float(int64_t integer, double real) {
    if (real >= 0x1p63) return -1;
    if (real < -0x1p63) return 1;
    int64_t whole = (int64_t)real;
    return integer != whole ? ORDER_OF(integer, whole) : ORDER_OF((double)whole, real);
}

int value_compare(struct value a, struct value b) {
    if (a.kind != b.kind) {
        if (!value_is_number(a) || !value_is_number(b)) return ORDER_OF(a.kind, b.kind);
        return a.kind == VALUE_INTEGER ? compare_integer_with_float(a.integer, b.real)
                                       : -compare_integer_with_float(b.integer, a.real);
    }
    switch (a.kind) {
    case VALUE_NULL: return 0;
    case VALUE_FLOAT: return ORDER_OF(a.real, b.real);
    case VALUE_STRING: return slice_compare(value_bytes(a), value_bytes(b));
    default: return ORDER_OF(a.integer, b.integer);
    }
}

int value_compare_rows(const struct value *a, const struct value *b, size_t width) {
    for (size_t i = 0; i < width; i++) {
        int order = value_compare(a[i], b[i]);
        if (order) return order;
    }
    return 0;
}

static int compare_rows(const void *a, const void *b, void *width) {
    return value_compare_rows(a, b, *(const size_t *)width);
}

void value_sort_rows(struct value *rows, size_t count, size_t width) {
    if (count > 1 && width > 0) qsort_r(rows, count, width * sizeof *rows, compare_rows, &width);
}

void value_append_text(struct buffer *out, struct value value) {
    switch (value.kind) {
    case VALUE_NULL: buffer_append_text(out, "null"); break;
    case VALUE_BOOLEAN: buffer_append_text(out, value.integer ? "true" : "false"); break;
    case VALUE_INTEGER: text_append_integer(out, value.integer); break;
    case VALUE_FLOAT: text_append_float(out, value.real); break;
    default: buffer_append_slice(out, value_bytes(value));
    }
}

static bool read_integer(struct slice text, int64_t *integer) {
    bool is_negative = text.data[0] == '-';
    size_t first = is_negative || text.data[0] == '+';
    *integer = 0;
    for (size_t i = first; i < text.size; i++) {
        int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(*integer, 10, integer) ||
            __builtin_add_overflow(*integer, is_negative ? -digit : digit, integer))
            return false;
    }
    return text.size > first;
}

bool value_read_number(struct slice text, struct value *number) {
    if (text.size == 0 || text.size >= NUMERAL_BYTE_LIMIT) return false;
    int64_t integer;
    if (read_integer(text, &integer)) {
        *number = value_integer(integer);
        return true;
    }
    char numeral[NUMERAL_BYTE_LIMIT], *end;
    memcpy(numeral, text.data, text.size);
    numeral[text.size] = '\0';
    if (strspn(numeral, "0123456789+-.eE") != text.size) return false;
    double real = strtod(numeral, &end);
    if (*end || isinf(real)) return false;
    *number = value_float(real);
    return true;
}

void value_encode(struct buffer *out, struct value value) {
    buffer_append_byte(out, value.kind);
    switch (value.kind) {
    case VALUE_NULL: break;
    case VALUE_STRING: varint_append_sized(out, value_bytes(value)); break;
    /* Round floats end in zero bytes, which a varint drops once they come first. */
    case VALUE_FLOAT: varint_append(out, __builtin_bswap64((uint64_t)value.integer)); break;
    default: varint_append(out, varint_from_signed(value.integer));
    }
}

bool value_decode(struct slice *bytes, struct value *value) {
    uint64_t kind, number;
    struct slice string;
    *value = value_null();
    if (!varint_take(bytes, &kind) || kind > VALUE_STRING) return false;
    if (kind == VALUE_NULL) return true;
    if (kind == VALUE_STRING) {
        if (!varint_take_sized(bytes, &string)) return false;
        *value = value_string(string);
        return true;
    }
    if (!varint_take(bytes, &number)) return false;
    if (kind == VALUE_FLOAT) {
        struct value bits = {.integer = (int64_t)__builtin_bswap64(number)};
        *value = value_float(bits.real);
    } else {
        *value = kind == VALUE_BOOLEAN ? value_boolean(number != 0)
                                       : value_integer(varint_to_signed(number));
    }
    return true;
}
