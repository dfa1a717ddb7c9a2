#include "storage/postgres/cell.h"

#include "core/base/encoding/json.h"
#include "core/base/text.h"
#include "storage/postgres/text.h"

#include <math.h>

static void append_array(struct buffer *out, const msgpack_object_array *list, enum cell_form form);

/* Lua's division gives 2.0, which an integer column would refuse. */
static void append_float(struct buffer *out, double number, enum cell_form form) {
    if (form == FORM_INTEGER && fabs(number) < 0x1p63 && number == trunc(number)) {
        text_append_integer(out, (int64_t)number);
    } else {
        text_append_float(out, number);
    }
}

static void append_scalar(struct buffer *out, const msgpack_object *value, enum cell_form form) {
    switch (value->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: text_append_integer(out, value->via.i64); break;
    case MSGPACK_OBJECT_FLOAT64: append_float(out, value->via.f64, form); break;
    case MSGPACK_OBJECT_STR:
        (form == FORM_BYTEA ? postgres_append_bytea : buffer_append_slice)(out,
                                                                           pack_string_of(value));
        break;
    default: json_append(out, value, JSON_KEEP_INVALID, true);
    }
}

static void append_element(struct buffer *out, const msgpack_object *value, enum cell_form form) {
    if (value->type == MSGPACK_OBJECT_NIL) {
        buffer_append_text(out, "NULL");
        return;
    }
    if (value->type == MSGPACK_OBJECT_ARRAY && form != FORM_JSON) {
        append_array(out, &value->via.array, form);
        return;
    }
    struct buffer text = {0};
    append_scalar(&text, value, form);
    postgres_append_element(out, buffer_slice(&text));
    buffer_free(&text);
}

static void append_array(struct buffer *out, const msgpack_object_array *list,
                         enum cell_form form) {
    buffer_append_byte(out, '{');
    for (uint32_t i = 0; i < list->size; i++) {
        if (i > 0) buffer_append_byte(out, ',');
        append_element(out, &list->ptr[i], form);
    }
    buffer_append_byte(out, '}');
}

void cell_append_text(struct buffer *out, const msgpack_object *value, struct cell_target target) {
    if (target.is_array && value->type == MSGPACK_OBJECT_ARRAY) {
        append_array(out, &value->via.array, target.form);
    } else {
        append_scalar(out, value, target.is_array ? FORM_PLAIN : target.form);
    }
}

void cell_append_field(struct buffer *out, const msgpack_object *value, struct cell_target target,
                       struct buffer *scratch) {
    if (value->type == MSGPACK_OBJECT_NIL) {
        buffer_append_text(out, POSTGRES_COPY_NULL);
    } else if (value->type < MSGPACK_OBJECT_STR) { /* A boolean or number needs no escapes. */
        append_scalar(out, value, target.form);
    } else if (value->type == MSGPACK_OBJECT_STR && target.form != FORM_BYTEA) {
        postgres_append_copy_field(out, pack_string_of(value));
    } else {
        scratch->size = 0;
        cell_append_text(scratch, value, target);
        postgres_append_copy_field(out, buffer_slice(scratch));
    }
}
