/* What a job says about one of its inputs. */
#pragma once

#include "core/model/shape/database.h"

/* The values are stored. Those before INPUT_RANGE are read from files. */
enum input_kind {
    INPUT_LINES,
    INPUT_CSV,
    INPUT_JSONL,
    INPUT_POSTGRES, /* A query's rows, copied into the run's folder. */
    INPUT_RANGE,
    INPUT_ITEMS,
};

enum cell_type { CELL_STRING, CELL_INTEGER, CELL_NUMBER, CELL_BOOLEAN, CELL_DATE, CELL_TIME };

struct input_column {
    const char *name;
    enum cell_type type;
    bool may_be_empty;
    const char *format; /* Of a date or time, or "". */
};
DEFINE_LIST(input_column_list, struct input_column);

/* What darn.csv was told. Each member is 0 or empty unless it was. */
struct csv_options {
    uint32_t separator;
    uint64_t header_line; /* From 1. */
    bool lacks_header;
    struct text_list headings; /* For files that lack a header. */
    uint32_t decimal_mark;
    struct slice thousands_mark;
    struct text_list missing; /* Texts that stand for an empty cell. */
};

struct input_shape {
    const char *name; /* "" for a job's only input. */
    enum input_kind kind;
    struct slice contains; /* For lines. */
    int64_t first;         /* For a range. */
    uint64_t item_count;   /* For a range or list. */
    uint64_t items_digest; /* For a list. */
    struct slice encoding; /* Of the files, as iconv names it. Empty leaves their bytes alone. */
    struct input_column_list columns; /* Those to build, in order of name. None means all. */
    struct csv_options csv;
    struct query_shape query;
};
DEFINE_LIST(input_shape_list, struct input_shape);
extern const struct schema input_shape_schema;

static inline bool input_reads_files(const struct input_shape *input) {
    return input->kind < INPUT_RANGE;
}

/* Whether the user names its files on the command line. */
static inline bool input_takes_paths(const struct input_shape *input) {
    return input->kind < INPUT_POSTGRES;
}

/* Whether a plan that was made for one can serve the other. */
bool input_shapes_plan_alike(const struct input_shape *a, const struct input_shape *b);
