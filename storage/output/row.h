/* A result as a line of TSV: the key, if there is one, then the value. An array key takes a column
 * for each element, with an array inside it as JSON. A table value is one column of JSON with
 * sorted keys, and null is an empty column. */
#pragma once

#include "core/base/encoding/pack.h"

/* Scratch space. A zeroed writer is ready. */
struct row_writer {
    struct pack_reader reader;
    struct buffer key_scratch;
    struct buffer json;
};

void row_writer_free(struct row_writer *writer);

/* Appends the columns of an encoded key, without a tab after them. */
void row_append_key(struct row_writer *writer, struct slice key, struct buffer *out);
/* Appends the column of a MessagePack value. False if it is malformed. */
bool row_append_value(struct row_writer *writer, struct slice value, struct buffer *out);
void row_append_cell(struct row_writer *writer, const msgpack_object *cell, struct buffer *out);
/* Appends the whole line, with its newline. */
bool row_append(struct row_writer *writer, struct slice key, struct slice value,
                struct buffer *out);
