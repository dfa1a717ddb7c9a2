#include "storage/output/row.h"

#include "core/base/encoding/datum.h"
#include "core/base/encoding/json.h"
#include "core/base/encoding/key.h"
#include "core/base/text.h"

/* First bytes in MessagePack. */
enum {
    FIXMAP = 0x80,
    FLOAT64 = 0xcb,
    UINT64 = 0xcf,
    INT64 = 0xd3,
    NEGATIVE_FIXINT = 0xe0,
};

void row_writer_free(struct row_writer *writer) {
    pack_reader_free(&writer->reader);
    buffer_free(&writer->key_scratch);
    buffer_free(&writer->json);
}

static void append_scalar(struct buffer *out, const struct key_token *token) {
    switch (token->kind) {
    case KEY_BOOLEAN: buffer_append_text(out, token->boolean ? "true" : "false"); break;
    case KEY_INTEGER: text_append_integer(out, token->integer); break;
    case KEY_FLOAT: text_append_float(out, token->real); break;
    case KEY_STRING: text_append_field(out, token->string); break;
    default: break;
    }
}

static void append_json_token(struct buffer *json, const struct key_token *token) {
    switch (token->kind) {
    case KEY_ARRAY_START: buffer_append_byte(json, '['); break;
    case KEY_ARRAY_END: buffer_append_byte(json, ']'); break;
    case KEY_STRING: json_append_string(json, token->string, JSON_KEEP_INVALID); break;
    case KEY_FLOAT:
        json_append(json, &(msgpack_object){.type = MSGPACK_OBJECT_FLOAT64, .via.f64 = token->real},
                    JSON_KEEP_INVALID, false);
        break;
    default: append_scalar(json, token); break;
    }
}

/* Takes the rest of an array whose start has been taken. */
static void append_inner_array(struct row_writer *writer, struct slice *key, struct buffer *out) {
    writer->json.size = 0;
    buffer_append_byte(&writer->json, '[');
    bool is_first = true;
    for (size_t depth = 1; depth > 0;) {
        struct key_token token = key_take(key, &writer->key_scratch);
        if (token.kind == KEY_END) break;
        if (!is_first && token.kind != KEY_ARRAY_END) buffer_append_byte(&writer->json, ',');
        append_json_token(&writer->json, &token);
        is_first = token.kind == KEY_ARRAY_START;
        if (token.kind == KEY_ARRAY_START) depth++;
        if (token.kind == KEY_ARRAY_END) depth--;
    }
    text_append_field(out, buffer_slice(&writer->json));
}

static void append_elements(struct row_writer *writer, struct slice key, struct buffer *out) {
    for (bool is_first = true;; is_first = false) {
        struct key_token token = key_take(&key, &writer->key_scratch);
        if (token.kind == KEY_END || token.kind == KEY_ARRAY_END) return;
        if (!is_first) buffer_append_byte(out, '\t');
        if (token.kind == KEY_ARRAY_START) {
            append_inner_array(writer, &key, out);
        } else {
            append_scalar(out, &token);
        }
    }
}

void row_append_key(struct row_writer *writer, struct slice key, struct buffer *out) {
    if (key.size > 0 && key.data[0] == KEY_STRING_TAG) {
        text_append_field(out, slice_after(key, 1));
        return;
    }
    struct key_token token = key_take(&key, &writer->key_scratch);
    if (token.kind == KEY_ARRAY_START) {
        append_elements(writer, key, out);
    } else {
        append_scalar(out, &token);
    }
}

/* Whether `value` is exactly one number that a datum can hold. */
static bool is_number(struct slice value) {
    uint8_t first = (uint8_t)value.data[0];
    if (first < FIXMAP || first >= NEGATIVE_FIXINT) return value.size == 1;
    if (first < FLOAT64 || first > INT64) return false;
    size_t width = (size_t)1 << (first & 3);
    return value.size == 1 + width && (first != UINT64 || (uint8_t)value.data[1] < 0x80);
}

void row_append_cell(struct row_writer *writer, const msgpack_object *cell, struct buffer *out) {
    if (cell->type == MSGPACK_OBJECT_STR) {
        text_append_field(out, pack_string_of(cell));
    } else if (cell->type == MSGPACK_OBJECT_FLOAT64) {
        text_append_float(out, cell->via.f64);
    } else if (cell->type != MSGPACK_OBJECT_NIL) {
        /* Escaped like any other column, so that one rule reads a whole row back. */
        writer->json.size = 0;
        json_append(&writer->json, cell, JSON_KEEP_INVALID, true);
        text_append_field(out, buffer_slice(&writer->json));
    }
}

static bool append_unpacked(struct row_writer *writer, struct slice value, struct buffer *out) {
    msgpack_object object;
    if (!pack_read(&writer->reader, value, &object)) return false;
    row_append_cell(writer, &object, out);
    return true;
}

/* The commonest values bypass msgpack-c, whose unpacker costs more than the rest of a row. */
bool row_append_value(struct row_writer *writer, struct slice value, struct buffer *out) {
    if (value.size == 0) return false;
    if (is_number(value)) {
        struct datum number = datum_of(value);
        if (number.kind == DATUM_INTEGER) {
            text_append_integer(out, number.integer);
        } else {
            text_append_float(out, number.real);
        }
        return true;
    }
    if (!pack_is_short_string(value)) return append_unpacked(writer, value, out);
    text_append_field(out, slice_after(value, 1));
    return true;
}

bool row_append(struct row_writer *writer, struct slice key, struct slice value,
                struct buffer *out) {
    size_t start = out->size;
    if (!key_is_absent(key)) {
        row_append_key(writer, key, out);
        buffer_append_byte(out, '\t');
    }
    if (!row_append_value(writer, value, out)) {
        out->size = start;
        return false;
    }
    buffer_append_byte(out, '\n');
    return true;
}
