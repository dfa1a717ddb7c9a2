/* What a job's `output` says about its result. A zeroed shape is that of a job without one. */
#pragma once

#include "core/model/shape/database.h"

/* The values of these are stored. */
enum row_format { FORMAT_UNSTATED, FORMAT_TSV, FORMAT_CSV, FORMAT_JSONL };
enum packing { PACKING_NONE, PACKING_GZIP, PACKING_ZSTD };

struct output_shape {
    enum row_format format;
    enum packing packing;
    struct text_list columns; /* Distinct. Empty for a result without a header. */
    bool keeps_formulas;
    struct table_shape table;
};
extern const struct schema output_shape_schema;

bool output_shapes_equal(const struct output_shape *a, const struct output_shape *b);

/* Sets the format and packing from a name such as "csv" or "jsonl.gz". False if it is none. */
bool output_shape_read_format(const char *name, struct output_shape *shape);

/* Combines what the job says with the ending of `-o name`, which may be "". The result's format is
 * stated, and its columns are the job's. Fails if the two conflict, or if the name promises a
 * format that darn does not write. */
bool output_shape_settle(const struct output_shape *job, const char *name,
                         struct output_shape *settled, struct error *err);

/* As in ".csv" and ".gz"; "" for what is unstated or not packed. */
const char *row_format_ending(enum row_format format);
const char *packing_ending(enum packing packing);
