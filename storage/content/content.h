/* The content of an input file: its planned bytes, decompressed and converted to UTF-8 as the plan
 * says. Errors name the file. */
#pragma once

#include "storage/content/decompressor.h"

#include <iconv.h>

/* A zeroed one is closed. An open one must not be moved. */
struct content {
    struct opened opened;
    bool is_over; /* All has been read, and has passed every check that its format has. */

    struct packed_feed feed;
    struct decompressor *decompressor;
    bool is_unpacked; /* Nothing is left to read before conversion. */
    iconv_t converter;
    struct buffer unconverted;
    uint64_t converted_bytes;
};

/* `file` is borrowed. `offset` must be 0 if it is coded. */
bool content_open(struct content *content, const struct input_file *file, uint64_t offset,
                  struct error *err);
/* The same for a file that is open already. It takes `opened`, even if it fails. */
bool content_take_over(struct content *content, struct opened opened, uint64_t offset,
                       struct error *err);
void content_close(struct content *content);

/* Appends the next `count` bytes, or all that are left. A coded file may give more. */
bool content_read(struct content *content, size_t count, struct buffer *out, struct error *err);

/* Reads a whole file only to check it. */
bool content_check(const struct input_file *file, struct error *err);
