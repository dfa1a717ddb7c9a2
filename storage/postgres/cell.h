/* A job's value, as the text that PostgreSQL reads for a column. */
#pragma once

#include "core/base/encoding/pack.h"

/* The kinds of column that take a value differently. */
enum cell_form { FORM_PLAIN, FORM_INTEGER, FORM_BYTEA, FORM_JSON, FORM_DATE };

struct cell_target {
    enum cell_form form; /* Of the elements, for an array. */
    bool is_array;
};

/* `value` must not be nil. A string is the column's own text, except that a bytea takes its bytes.
 * A list fills an array, and any other table becomes JSON. */
void cell_append_text(struct buffer *out, const msgpack_object *value, struct cell_target target);

/* The same as a field of COPY, where nil is NULL. */
void cell_append_field(struct buffer *out, const msgpack_object *value, struct cell_target target,
                       struct buffer *scratch);
