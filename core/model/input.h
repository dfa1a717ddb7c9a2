/* A run's input as it stood when the run began, and its division into splits. */
#pragma once

#include "core/model/shape/input.h"

/* The values are stored. */
enum compression {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_ZSTD,
    COMPRESSION_XZ,
    COMPRESSION_BZIP2,
};

struct input_file {
    const char *name; /* As the user wrote it; what reports show. */
    const char *path; /* Absolute. */
    /* If it was submitted from another machine: its path there. `path` is then the master's, for
     * the same file or a copy. Otherwise "" or NULL. */
    const char *origin;
    const char *input; /* The name of the job's input that it belongs to. */
    uint64_t size;     /* Nothing past this is read, however the file grows. */
    uint64_t modified_ns;
    uint64_t fingerprint; /* Of the first and last bytes, to tell growth from rewriting. */
    enum input_kind kind;
    enum compression compression;
    struct slice encoding; /* As in `struct input_shape`. */

    /* The rest is about its *content*: its bytes, decompressed and converted. */
    bool ends_lines_with_cr;
    struct slice header;       /* The row that names the columns, if it has one. */
    uint64_t body_offset;      /* Where its records begin, if that is after a header. */
    uint64_t body_line;        /* For CSV: the lines before that, */
    uint32_t separator;        /* what stands between cells, */
    struct text_list headings; /* and a different name for each column. */
};
DEFINE_LIST(input_file_list, struct input_file);
extern const struct schema input_file_schema;

/* Whether its content can be read only from the start. */
static inline bool input_file_is_coded(const struct input_file *file) {
    return file->compression != COMPRESSION_NONE || file->encoding.size > 0;
}

/* One task's share of the input: several whole files of one input, or part `part` of the
 * `part_count` equal parts of one file, range or list. A replaced file keeps its splits. */
struct split {
    uint32_t first_file;
    uint32_t file_count; /* 0 for a range or list. */
    uint32_t part;
    uint32_t part_count;
    uint64_t record_limit; /* If not 0, it ends after this many. */
    /* For one of several parts of a CSV file: where its rows lie, and the lines before them. */
    uint64_t start_offset, end_offset, start_line;
};
DEFINE_LIST(split_list, struct split);
extern const struct schema split_schema;

/* Where part `part` begins among `total` bytes or items. Part `part_count` begins at `total`. */
static inline uint64_t split_boundary(uint64_t total, uint32_t part, uint32_t part_count) {
    return (uint64_t)((unsigned __int128)total * part / part_count);
}

struct input_plan {
    struct input_file_list files;
    struct split_list splits;
    uint32_t partition_count;
};
extern const struct schema input_plan_schema;

/* Where a record came from. */
struct place {
    uint32_t file;   /* An index into the plan's files. */
    uint64_t offset; /* Its first byte in the content, or its index from 0 in a range or list. */
    /* From 0, among the lines that begin in its split's part of the file; for CSV, among all. */
    uint64_t line;
};
