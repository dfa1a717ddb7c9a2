/* A result's rows as text, in any of the formats. */
#pragma once

#include "core/model/shape/output.h"
#include "storage/output/csv.h"
#include "storage/output/row.h"

struct formatter {
    enum row_format format;
    struct columns columns;
    struct row_writer tsv;
    struct csv_writer csv;
};

/* `shape` is settled, and borrowed. */
struct formatter formatter_for(const struct output_shape *shape);
void formatter_free(struct formatter *formatter);

/* Appends what each file begins with, which may be nothing. */
void formatter_append_header(struct formatter *formatter, struct buffer *out);
/* Takes an encoded key and a MessagePack value. The error says what to change. */
bool formatter_append_row(struct formatter *formatter, struct slice key, struct slice value,
                          struct buffer *out, struct error *err);
