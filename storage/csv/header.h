/* Finds a CSV file's line ends, separator and header. Where a file leaves a doubt, it fails and
 * names the option that settles it. */
#pragma once

#include "core/model/input.h"

/* The header is looked for among this many rows that are not blank, within this many bytes. */
enum { HEADER_SEARCH_ROWS = 100, HEADER_SEARCH_BYTES = 4 << 20 };

/* `head` is the start of the content, or with `is_all` the whole. Sets all that `struct input_file`
 * says about content, in `arena`. A file without any row gets no headings. */
bool csv_find_header(struct slice head, bool is_all, const struct input_shape *input,
                     struct arena *arena, struct input_file *file, struct error *err);
