/* The rows of a side file by key, in a file that every process of a machine maps. */
#pragma once

#include "core/model/input.h"
#include "core/model/side_file.h"

/* It stays open for the life of the process, so that a new Lua state finds its pages mapped. */
struct side_index {
    struct side_file source;
    struct input_file content;
    uint64_t row_count;
    uint64_t rows_offset, rows_end; /* A row is known by its offset, which is never 0. */
    const char *bytes;
};

struct side_row {
    struct slice key, text;
    uint64_t line;    /* From 1. */
    uint64_t earlier; /* The last row before it with the same key, or 0. */
    uint64_t next;    /* The row after it in the file, or `rows_end`. */
};

/* Opens the index in the run's side folder, and builds it first if this machine has none. A file
 * with a malformed row, or with a key twice unless it `repeats_keys`, is an error. NULL on failure.
 */
const struct side_index *side_index_open(const char *folder, const struct side_file *file,
                                         struct error *err);
/* The same for a file that no run has: the index is built from its path, for this process alone. */
const struct side_index *side_index_open_private(const struct side_file *file, struct error *err);

/* Copies each file into the folder and indexes it there, which shows its flaws before work begins.
 */
bool side_index_prepare(const char *folder, const struct side_file_list *files, struct error *err);

struct side_row side_index_row(const struct side_index *index, uint64_t row);
/* The last row with this key, or 0. */
uint64_t side_index_find(const struct side_index *index, struct slice key);
/* The same for any spelling of a numeral. `*rival` is a row with a second spelling, or 0. */
uint64_t side_index_find_number(const struct side_index *index, struct slice numeral,
                                uint64_t *rival);
