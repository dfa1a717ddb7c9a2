/* Reads the lines of one split. A line belongs to the part in which its first byte lies. Line ends
 * (LF, CRLF, or CR in a file that has only those) and a leading byte-order mark are removed.
 *
 * In a CSV file each row counts as one line, however many it spans. A header is no line, and blank
 * lines of CSV and JSON Lines are never wanted. */
#pragma once

#include "core/model/input.h"

enum { LINE_LIMIT_BYTES = 64 << 20 };

static const struct slice BYTE_ORDER_MARK = {"\xef\xbb\xbf", 3};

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

/* Passes over the lines of a split's only file that begin before `offset`, and gives the place
 * after them. The file must not be coded. */
bool lines_pass_to(struct lines *lines, uint64_t offset, struct place *place, struct error *err);

/* Damage to a coded file may show only at its end. So before work on some of its lines is kept,
 * this checks the file, unless earlier ones were skipped, for which that has been done. */
bool lines_confirm(struct lines *lines, struct error *err);

/* Whether another reader could get to this one's place only by decoding all before it. */
bool lines_are_within_coded_file(const struct lines *lines);

/* Makes the line that was last given, from `place`, the next again. False if it is gone. */
bool lines_put_back(struct lines *lines, struct place place);

/* How much of the split has been read, from 0 to 1. */
double lines_fraction(const struct lines *lines);

/* The number of lines that begin in a split. */
bool lines_count(const struct split *split, const struct input_file *files, uint64_t *count,
                 struct error *err);

/* What to add to the `place.line` of a line in `split` for its index in `file`. It reads the
 * earlier parts, less those that the last call in this process has read. */
bool lines_before(const struct split *split, const struct input_file *file, uint64_t *count,
                  struct error *err);
