#include "storage/csv/cells.h"

#include "storage/csv/rows.h"
#include "storage/input/byte_mask.h"

static inline uint64_t match_stops(const char *data, char separator) {
    return match_vector(data, separator) | match_vector(data, '\n') | match_vector(data, '\r');
}

/* The first separator or line end from `at` on, or the end of the row. Most cells fit in one
 * vector, which spares the mispredicted branch that ends a loop over bytes. */
static inline const char *find_stop(struct slice row, const char *at, char separator) {
    const char *end = row.data + row.size;
    if (row.size < VECTOR_BYTES) {
        while (at < end && *at != separator && *at != '\n' && *at != '\r') at++;
        return at;
    }
    const char *last = end - VECTOR_BYTES;
    for (; at < last; at += VECTOR_BYTES) {
        uint64_t stops = match_stops(at, separator);
        if (stops) return at + __builtin_ctzll(stops);
    }
    return at + __builtin_ctzll((match_stops(last, separator) | 1 << VECTOR_BYTES) >> (at - last));
}

static inline enum csv_flaw cut(struct slice row, char separator, bool is_spaced,
                                struct csv_cell *cells, size_t capacity, size_t *count) {
    const char *end = row.data + row.size;
    const char *at = row.data;
    for (size_t index = 0;; index++, at++) {
        while (is_spaced && index > 0 && at < end && *at == ' ') at++;
        bool is_quoted = at < end && *at == '"', has_doubled_quotes = false;
        const char *start = at + is_quoted;
        *count = index + 1;
        at = is_quoted ? csv_closing_quote(start, end, &has_doubled_quotes)
                       : find_stop(row, at, separator);
        if (!at) return CSV_UNCLOSED_QUOTE;
        /* Field by field: copying a struct that was just filled stalls the processor. */
        if (index < capacity) {
            cells[index].text = (struct slice){start, (size_t)(at - start)};
            cells[index].has_doubled_quotes = has_doubled_quotes;
        }
        at += is_quoted;
        if (at == end) return CSV_SOUND;
        if (*at != separator) return is_quoted ? CSV_TEXT_AFTER_QUOTE : CSV_BARE_LINE_END;
    }
}

enum csv_flaw csv_cut(struct slice row, char separator, struct csv_cell *cells, size_t capacity,
                      size_t *count) {
    return cut(row, separator, false, cells, capacity, count);
}

static enum csv_flaw cut_spaced(struct slice row, char separator, struct csv_cell *cells,
                                size_t capacity, size_t *count) {
    return cut(row, separator, true, cells, capacity, count);
}

csv_cutter *csv_cutter_for(struct slice header, char separator) {
    bool is_quoted = false, has_separator = false;
    for (size_t at = 0; at + 1 < header.size; at++) {
        is_quoted ^= header.data[at] == '"';
        if (is_quoted || header.data[at] != separator) continue;
        if (header.data[at + 1] != ' ') return csv_cut;
        has_separator = true;
    }
    return has_separator && separator != ' ' ? cut_spaced : csv_cut;
}

const char *csv_flaw_text(enum csv_flaw flaw) {
    static const char *const TEXTS[] = {
        [CSV_SOUND] = "is sound",
        [CSV_UNCLOSED_QUOTE] = "opens a quote that is not closed; close or remove it",
        [CSV_TEXT_AFTER_QUOTE] = "goes on after its closing quote; double each quote inside a cell",
        [CSV_BARE_LINE_END] = "holds a line end unlike the file's; quote it, or end lines alike",
    };
    return TEXTS[flaw];
}

size_t csv_undouble(struct slice text, char *out) {
    size_t size = 0;
    for (size_t at = 0; at < text.size; at += 1 + (text.data[at] == '"')) {
        out[size++] = text.data[at];
    }
    return size;
}

/* Of the padding character that `text` begins with, or 0. */
static inline size_t padding_bytes(struct slice text) {
    if (text.size > 0 && (text.data[0] == ' ' || text.data[0] == '\t')) return 1;
    return text.size > 1 && text.data[0] == '\xc2' && text.data[1] == '\xa0' ? 2 : 0;
}

struct slice csv_trim(struct slice text) {
    for (size_t bytes; (bytes = padding_bytes(text));) text = slice_after(text, bytes);
    for (;;) {
        if (text.size > 1 && padding_bytes(slice_after(text, text.size - 1)) == 1) {
            text.size--;
        } else if (text.size > 2 && padding_bytes(slice_after(text, text.size - 2)) == 2) {
            text.size -= 2;
        } else {
            return text;
        }
    }
}
