/* Reads the lines of one split. A line belongs to the part in which its first byte lies. Line ends
 * (LF, CRLF, or CR in a file that has only those) and a leading byte-order mark are removed. */
#pragma once

#include "core/base/input.h"

enum { LINE_LIMIT_BYTES = 64 << 20 };

struct line {
    struct slice text; /* Valid until the next call, with LINE_PADDING_BYTES readable after it. */
    struct place place;
    bool too_long; /* Beyond the limit: `text` is only its start, and the rest was passed over. */
};

enum { LINE_PADDING_BYTES = 64 };

enum lines_outcome { LINES_LINE, LINES_END, LINES_FAILED };

struct lines;

/* `files` are the split's own, from its first; they and `contains` are borrowed. If `contains` is
 * not empty, only lines that hold it are returned. */
struct lines *lines_open(const struct split *split, const struct input_file *files,
                         struct slice contains);
void lines_close(struct lines *lines);

/* Finds the next wanted line, looking at no more than `limit` (at least 1) lines in all. Sets
 * `*filtered` to the number it passed over for lacking `contains`. LINES_END means that the split
 * is over if `*filtered` is below `limit`, and otherwise that the limit was reached.
 * A file that is not as the plan recorded, before or after it is read, fails by name. */
enum lines_outcome lines_next(struct lines *lines, uint64_t limit, struct line *line,
                              uint64_t *filtered, struct error *err);

/* Passes over `count` lines, wanted or not, or as many as remain. */
bool lines_skip(struct lines *lines, uint64_t count, struct error *err);

/* How much of the split has been read, from 0 to 1. */
double lines_fraction(const struct lines *lines);

/* The number of lines that begin in a split. */
bool lines_count(const struct split *split, const struct input_file *files, uint64_t *count,
                 struct error *err);
