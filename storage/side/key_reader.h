/* Checks the rows of a side file, and gives the key of each as text. */
#pragma once

#include "core/base/encoding/json/parser.h"
#include "core/model/input.h"
#include "core/model/side_file.h"
#include "storage/csv/cells.h"

struct key_reader {
    const struct side_file *file;
    const struct input_file *content;
    size_t column;
    enum cell_type type;
    csv_cutter *cut;
    struct csv_cell *cells;
    struct tape tape;
    struct buffer key;
};

/* Borrows both files. After false there is nothing to close. */
bool key_reader_open(struct key_reader *reader, const struct side_file *file,
                     const struct input_file *content, struct error *err);
void key_reader_close(struct key_reader *reader);

/* The key lasts until the next call, if `row` does. */
bool key_reader_read(struct key_reader *reader, struct slice row, struct slice *key,
                     struct error *err);
