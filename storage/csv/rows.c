#include "storage/csv/rows.h"

#include "storage/input/byte_mask.h"

/* Or `stop`. */
static const char *find(const char *at, const char *stop, char byte) {
    return memchr(at, byte, (size_t)(stop - at)) ?: stop;
}

static bool may_follow_quote(char byte, struct csv_dialect dialect) {
    return byte == dialect.separator || byte == dialect.terminator || byte == '\r';
}

struct csv_extent csv_measure_row(struct slice bytes, struct csv_dialect dialect, bool is_all,
                                  struct slice *row) {
    const char *stop = bytes.data + bytes.size;
    const char *line_end = find(bytes.data, stop, dialect.terminator);
    uint64_t line_count = 1;
    for (const char *at = bytes.data; (at = find(at, line_end, '"')) < line_end; at++) {
        if (at > bytes.data && at[-1] != dialect.separator) continue;
        bool has_doubled;
        at = csv_closing_quote(at + 1, stop, &has_doubled);
        if (!is_all && (!at || at + 1 == stop)) return (struct csv_extent){0};
        if (!at || (at + 1 < stop && !may_follow_quote(at[1], dialect))) break;
        for (; line_end < at; line_count++) line_end = find(line_end + 1, stop, dialect.terminator);
    }
    if (line_end == stop && !is_all) return (struct csv_extent){0};
    size_t size = (size_t)(line_end - bytes.data);
    *row = (struct slice){bytes.data, size};
    while (row->size > 0 && row->data[row->size - 1] == '\r') row->size--;
    return (struct csv_extent){1, line_count, size + (line_end < stop)};
}

/* What one step leaves for the next. */
struct carry {
    uint64_t is_quoted;     /* All ones or none. */
    uint64_t may_open;      /* 1 if a quote may come first, */
    uint64_t follows_quote; /* and if the last byte closed a cell or began a doubled quote. */
};

/* Each bit becomes the parity of itself and those below it. */
static uint64_t running_parity(uint64_t mask) {
#pragma GCC unroll 6
    for (int shift = 1; shift < STEP_BYTES; shift *= 2) mask ^= mask << shift;
    return mask;
}

/* Which bytes of the step lie within quotes. That follows from the number of quotes before them,
 * up to the first byte that is set in `*unusual`. */
static uint64_t find_quoted(const char *data, struct csv_dialect dialect, uint64_t line_ends,
                            struct carry *carry, uint64_t *unusual) {
    enum { LAST = STEP_BYTES - 1 };
    uint64_t quotes = match_step(data, '"');
    if (!(quotes | carry->follows_quote)) {
        carry->may_open = line_ends >> LAST | (data[LAST] == dialect.separator);
        return carry->is_quoted;
    }
    uint64_t quoted = running_parity(quotes) ^ carry->is_quoted;
    uint64_t edges = quotes | line_ends | match_step(data, dialect.separator);
    uint64_t closing = quotes & ~quoted;
    *unusual = (quotes & quoted & ~(edges << 1 | carry->may_open)) |
               ((closing << 1 | carry->follows_quote) & ~(edges | match_step(data, '\r')));
    *carry = (struct carry){0 - (quoted >> LAST), edges >> LAST, closing >> LAST};
    return quoted;
}

struct csv_extent csv_measure_rows(struct slice bytes, struct csv_dialect dialect, uint64_t limit) {
    struct csv_extent extent = {0};
    struct carry carry = {.may_open = 1};
    uint64_t unusual = 0;
    uint64_t quoted_lines = 0; /* In the row that is not over yet. */
    for (size_t at = 0; at < bytes.size && !unusual; at += STEP_BYTES) {
        uint64_t line_ends = match_step(bytes.data + at, dialect.terminator);
        uint64_t quoted = find_quoted(bytes.data + at, dialect, line_ends, &carry, &unusual);
        line_ends &= first_bits(bytes.size - at) & (unusual - 1) & ~unusual;
        for (; line_ends; line_ends &= line_ends - 1) {
            int place = __builtin_ctzll(line_ends);
            if (quoted >> place & 1) {
                quoted_lines++;
                continue;
            }
            if (extent.row_count == limit) return extent;
            extent.row_count++;
            extent.line_count += 1 + quoted_lines;
            extent.bytes = at + (size_t)place + 1;
            quoted_lines = 0;
        }
    }
    return extent;
}
