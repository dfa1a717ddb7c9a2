#include "core/base/encoding/json.h"

#include "core/base/memory.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <math.h>

struct style {
    enum json_bytes invalid;
    bool sort_keys;
};

static void append_escape(struct buffer *out, uint8_t byte) {
    static const char *const SHORT_FORMS[0x80] = {
        ['"'] = "\\\"", ['\\'] = "\\\\", ['\b'] = "\\b", ['\f'] = "\\f",
        ['\n'] = "\\n", ['\r'] = "\\r",  ['\t'] = "\\t",
    };
    if (byte >= 0x80) {
        buffer_append_text(out, "\xef\xbf\xbd");
    } else if (SHORT_FORMS[byte]) {
        buffer_append_text(out, SHORT_FORMS[byte]);
    } else {
        buffer_format(out, "\\u%04x", byte);
    }
}

/* The length of the start of `bytes` that needs no escape. */
static size_t plain_bytes(struct slice bytes, enum json_bytes invalid) {
    size_t count = 0;
    while (count < bytes.size) {
        uint8_t byte = (uint8_t)bytes.data[count];
        if (byte < ' ' || byte == '"' || byte == '\\') break;
        bool is_checked = byte >= 0x80 && invalid == JSON_REPLACE_INVALID;
        size_t length = is_checked ? text_character_bytes(slice_after(bytes, count)) : 1;
        if (length == 0) break;
        count += length;
    }
    return count;
}

void json_append_string(struct buffer *out, struct slice bytes, enum json_bytes invalid) {
    buffer_append_byte(out, '"');
    while (bytes.size > 0) {
        size_t plain = plain_bytes(bytes, invalid);
        buffer_append(out, bytes.data, plain);
        if (plain == bytes.size) break;
        append_escape(out, (uint8_t)bytes.data[plain]);
        bytes = slice_after(bytes, plain + 1);
    }
    buffer_append_byte(out, '"');
}

static void append_value(struct buffer *out, const msgpack_object *value, struct style style);

static bool is_float(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_FLOAT64 || value->type == MSGPACK_OBJECT_FLOAT32;
}

static void append_key(struct buffer *out, const msgpack_object *key, struct style style) {
    if (key->type == MSGPACK_OBJECT_STR || key->type == MSGPACK_OBJECT_BIN) {
        append_value(out, key, style);
        return;
    }
    struct buffer text = {0};
    if (is_float(key)) {
        text_append_float(&text, key->via.f64); /* In quotes, the infinities can stay apart. */
    } else {
        append_value(&text, key, style);
    }
    json_append_string(out, buffer_slice(&text), style.invalid);
    buffer_free(&text);
}

/* NaN for anything but a number. A long double holds every 64-bit integer. */
static long double number_of(const msgpack_object *value) {
    if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER) return value->via.u64;
    if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER) return value->via.i64;
    return is_float(value) ? value->via.f64 : NAN;
}

static int compare_as_text(const msgpack_object *a, const msgpack_object *b) {
    struct buffer a_text = {0};
    struct buffer b_text = {0};
    json_append(&a_text, a, JSON_KEEP_INVALID, true);
    json_append(&b_text, b, JSON_KEEP_INVALID, true);
    int order = slice_compare(buffer_slice(&a_text), buffer_slice(&b_text));
    buffer_free(&a_text);
    buffer_free(&b_text);
    return order;
}

/* Numbers by value, then strings by bytes, then the rest, whose text sorts after a quote. */
static int compare_entries(const void *left, const void *right) {
    const msgpack_object *a = &((const msgpack_object_kv *)left)->key;
    const msgpack_object *b = &((const msgpack_object_kv *)right)->key;
    if (a->type == MSGPACK_OBJECT_STR && b->type == MSGPACK_OBJECT_STR) {
        return slice_compare(pack_string_of(a), pack_string_of(b));
    }
    long double x = number_of(a);
    long double y = number_of(b);
    if (isnan(x) && isnan(y)) return compare_as_text(a, b);
    if (isnan(x) || isnan(y)) return isnan(x) ? 1 : -1;
    return (x > y) - (x < y);
}

static void append_map(struct buffer *out, msgpack_object_map map, struct style style) {
    msgpack_object_kv *sorted = NULL;
    if (style.sort_keys && map.size > 1) {
        sorted = memory_resize(NULL, map.size, sizeof *sorted);
        map.ptr = memcpy(sorted, map.ptr, map.size * sizeof *sorted);
        qsort(sorted, map.size, sizeof *sorted, compare_entries);
    }
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < map.size; i++) {
        if (i > 0) buffer_append_byte(out, ',');
        append_key(out, &map.ptr[i].key, style);
        buffer_append_byte(out, ':');
        append_value(out, &map.ptr[i].val, style);
    }
    buffer_append_byte(out, '}');
    free(sorted);
}

static void append_array(struct buffer *out, msgpack_object_array array, struct style style) {
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < array.size; i++) {
        if (i > 0) buffer_append_byte(out, ',');
        append_value(out, &array.ptr[i], style);
    }
    buffer_append_byte(out, ']');
}

static void append_value(struct buffer *out, const msgpack_object *value, struct style style) {
    switch (value->type) {
    case MSGPACK_OBJECT_NIL:
    case MSGPACK_OBJECT_EXT: buffer_append_text(out, "null"); break;
    case MSGPACK_OBJECT_BOOLEAN:
        buffer_append_text(out, value->via.boolean ? "true" : "false");
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 > INT64_MAX) {
            buffer_format(out, "%" PRIu64, value->via.u64);
        } else {
            text_append_integer(out, value->via.i64);
        }
        break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        if (isfinite(value->via.f64)) {
            text_append_float(out, value->via.f64);
        } else {
            buffer_append_text(out, "null");
        }
        break;
    case MSGPACK_OBJECT_STR: json_append_string(out, pack_string_of(value), style.invalid); break;
    case MSGPACK_OBJECT_BIN:
        json_append_string(out, (struct slice){value->via.bin.ptr, value->via.bin.size},
                           style.invalid);
        break;
    case MSGPACK_OBJECT_ARRAY: append_array(out, value->via.array, style); break;
    case MSGPACK_OBJECT_MAP: append_map(out, value->via.map, style); break;
    }
}

void json_append(struct buffer *out, const msgpack_object *value, enum json_bytes invalid,
                 bool sort_keys) {
    append_value(out, value, (struct style){invalid, sort_keys});
}

void json_append_struct(struct buffer *out, const struct schema *schema, const void *value) {
    struct buffer packed = {0};
    struct pack_reader reader = {0};
    msgpack_object map;
    schema_encode(schema, value, &packed);
    if (!pack_read(&reader, buffer_slice(&packed), &map)) map.type = MSGPACK_OBJECT_NIL;
    json_append(out, &map, JSON_REPLACE_INVALID, false);
    pack_reader_free(&reader);
    buffer_free(&packed);
}

void json_append_structs(struct buffer *out, const struct schema *schema, const void *values,
                         size_t count) {
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i > 0) buffer_append_byte(out, ',');
        json_append_struct(out, schema, (const char *)values + i * schema->size);
    }
    buffer_append_byte(out, ']');
}
