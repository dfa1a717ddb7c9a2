#include "storage/lines.h"

#include "core/base/memory.h"
#include "storage/opened.h"
#include "storage/scan.h"

#include <assert.h>
#include <sys/param.h>

enum {
    BLOCK_BYTES = 256 << 10,
    OVERRUN_BYTES = 4 << 10,   /* Read past a part's end, for the rest of its last line. */
    LONG_START_BYTES = 4 << 10 /* Kept of a line that is too long. */
};

static_assert((int)LINE_PADDING_BYTES >= (int)SCAN_PADDING_BYTES, "one padding serves both");

static const struct slice BYTE_ORDER_MARK = {"\xef\xbb\xbf", 3};

struct lines {
    struct split split;
    const struct input_file *files;
    struct slice contains;
    uint64_t total_bytes;
    uint64_t finished_bytes; /* In the files before the current one. */

    struct opened opened; /* Closed between files. */
    char terminator;
    struct place next;   /* Of the first line not yet taken. */
    uint64_t end_offset; /* A line that begins here or later is another part's. */
    struct buffer block; /* Bytes of the file, among them those at `next`. */
    uint64_t block_offset;
    struct buffer long_start;
};

static uint64_t part_start(const struct lines *lines, const struct input_file *file) {
    return split_boundary(file->size, lines->split.part, lines->split.part_count);
}

static uint64_t part_end(const struct lines *lines, const struct input_file *file) {
    return split_boundary(file->size, lines->split.part + 1, lines->split.part_count);
}

struct lines *lines_open(const struct split *split, const struct input_file *files,
                         struct slice contains) {
    struct lines *lines = memory_zeroed(1, sizeof *lines);
    lines->split = *split;
    lines->files = files;
    lines->contains = contains;
    lines->next.file = split->first_file;
    for (uint32_t i = 0; i < split->file_count; i++) {
        lines->total_bytes += part_end(lines, &files[i]) - part_start(lines, &files[i]);
    }
    buffer_reserve(&lines->block, LINE_PADDING_BYTES);
    return lines;
}

void lines_close(struct lines *lines) {
    if (!lines) return;
    opened_close(&lines->opened);
    buffer_free(&lines->block);
    buffer_free(&lines->long_start);
    free(lines);
}

/* The bytes that have been read and not yet taken. */
static inline struct slice pending(const struct lines *lines) {
    return slice_after(buffer_slice(&lines->block), lines->next.offset - lines->block_offset);
}

static inline bool part_has_more(const struct lines *lines) {
    return lines->next.offset < lines->end_offset;
}

static uint64_t read_offset(const struct lines *lines) {
    return lines->block_offset + lines->block.size;
}

static void pad(struct buffer *buffer) {
    memset(buffer_reserve(buffer, LINE_PADDING_BYTES), 0, LINE_PADDING_BYTES);
}

/* Adds to the pending bytes. The file must have more. */
static bool read_block(struct lines *lines, struct error *err) {
    buffer_consume(&lines->block, lines->next.offset - lines->block_offset);
    lines->block_offset = lines->next.offset;
    uint64_t offset = read_offset(lines);
    uint64_t wanted = offset < lines->end_offset ? lines->end_offset - offset : lines->block.size;
    size_t count = MIN(MIN(wanted + OVERRUN_BYTES, BLOCK_BYTES), lines->opened.file->size - offset);
    bool ok = opened_read_verified(&lines->opened, offset, count, &lines->block, err);
    pad(&lines->block);
    return ok;
}

/* Passes the end of a line that an earlier part owns. */
static bool pass_foreign_line(struct lines *lines, struct error *err) {
    while (part_has_more(lines)) {
        if (!read_block(lines, err)) return false;
        struct slice bytes = pending(lines);
        const char *end = memchr(bytes.data, lines->terminator, bytes.size);
        lines->next.offset += end ? (size_t)(end + 1 - bytes.data) : bytes.size;
        if (end) break;
    }
    return true;
}

static bool pass_byte_order_mark(struct lines *lines, struct error *err) {
    if (!part_has_more(lines)) return true;
    if (!read_block(lines, err)) return false;
    if (slice_starts_with(pending(lines), BYTE_ORDER_MARK)) {
        lines->next.offset = BYTE_ORDER_MARK.size;
        /* The first line stays with this part, even if the part ends within the mark. */
        uint64_t past_first_byte = MIN(BYTE_ORDER_MARK.size + 1, lines->opened.file->size);
        lines->end_offset = MAX(lines->end_offset, past_first_byte);
    }
    return true;
}

static void close_file(struct lines *lines) {
    opened_close(&lines->opened);
    lines->next = (struct place){.file = lines->next.file};
    lines->end_offset = lines->block_offset = lines->block.size = 0;
}

static bool open_file(struct lines *lines, const struct input_file *file, struct error *err) {
    if (!opened_open(&lines->opened, file, err)) return false;
    uint64_t start = part_start(lines, file);
    lines->terminator = file->ends_lines_with_cr ? '\r' : '\n';
    lines->end_offset = part_end(lines, file);
    /* Only the byte before the part can tell whether a line begins at its start. */
    lines->next.offset = lines->block_offset = start > 0 ? start - 1 : 0;
    bool ok = start > 0 ? pass_foreign_line(lines, err) : pass_byte_order_mark(lines, err);
    if (!ok) close_file(lines);
    return ok;
}

static bool finish_file(struct lines *lines, struct error *err) {
    const struct input_file *file = lines->opened.file;
    if (!opened_verify(&lines->opened, err)) return false;
    lines->finished_bytes += part_end(lines, file) - part_start(lines, file);
    close_file(lines);
    lines->next.file++;
    return true;
}

/* Moves through the files until one has a line left. */
static enum lines_outcome reach_line(struct lines *lines, struct error *err) {
    while (!part_has_more(lines)) {
        if (lines->opened.file && !finish_file(lines, err)) return LINES_FAILED;
        uint32_t index = lines->next.file - lines->split.first_file;
        if (index == lines->split.file_count) return LINES_END;
        if (!open_file(lines, &lines->files[index], err)) return LINES_FAILED;
    }
    return LINES_LINE;
}

static inline struct slice without_cr(struct slice text) {
    if (text.size > 0 && text.data[text.size - 1] == '\r') text.size--;
    return text;
}

/* Takes the pending bytes through the terminator at `end`, or all of them if it is NULL. */
static inline struct slice take_text(struct lines *lines, const char *end) {
    struct slice text = pending(lines);
    if (end) text.size = (size_t)(end - text.data);
    lines->next.offset += text.size + (end ? 1 : 0);
    lines->next.line++;
    return end ? without_cr(text) : text;
}

static bool holds(struct slice text, struct slice needle) {
    return needle.size == 0 || memmem(text.data, text.size, needle.data, needle.size);
}

static void mark_too_long(struct lines *lines, struct line *line, struct slice start) {
    if (line->too_long) return;
    lines->long_start.size = 0;
    buffer_append(&lines->long_start, start.data, LONG_START_BYTES);
    pad(&lines->long_start);
    line->text = buffer_slice(&lines->long_start);
    line->too_long = true;
}

/* Takes a line whose end has not been read yet, holding little more than the limit in memory. */
static bool take_unread_line(struct lines *lines, struct line *line, bool *is_wanted,
                             struct error *err) {
    const char *end = NULL;
    *is_wanted = false;
    while (!end && read_offset(lines) < lines->opened.file->size) {
        struct slice piece = without_cr(pending(lines));
        if (piece.size > LINE_LIMIT_BYTES) {
            mark_too_long(lines, line, piece);
            *is_wanted = *is_wanted || holds(piece, lines->contains);
            /* What stays could be the start of a match. */
            lines->next.offset += piece.size - MIN(piece.size, lines->contains.size);
        }
        size_t searched = pending(lines).size;
        if (!read_block(lines, err)) return false;
        struct slice fresh = slice_after(pending(lines), searched);
        end = memchr(fresh.data, lines->terminator, fresh.size);
    }
    struct slice text = take_text(lines, end);
    *is_wanted = *is_wanted || holds(text, lines->contains);
    if (text.size > LINE_LIMIT_BYTES) mark_too_long(lines, line, text);
    if (!line->too_long) line->text = text;
    return true;
}

/* Takes the next line, wanted or not. `match` is where `contains` begins in it, if that is known.
 */
static inline enum lines_outcome take_line(struct lines *lines, const char *match,
                                           struct line *line, bool *is_wanted, struct error *err) {
    if (!part_has_more(lines)) {
        enum lines_outcome outcome = reach_line(lines, err);
        if (outcome != LINES_LINE) return outcome;
    }
    line->place = lines->next;
    line->too_long = false;
    struct slice bytes = pending(lines);
    const char *end = memchr(bytes.data, lines->terminator, bytes.size);
    if (!end) return take_unread_line(lines, line, is_wanted, err) ? LINES_LINE : LINES_FAILED;
    struct slice text = take_text(lines, end);
    line->text = text;
    *is_wanted = match ? match + lines->contains.size <= text.data + text.size
                       : holds(text, lines->contains);
    return LINES_LINE;
}

/* Passes lines that lack `needle`, as far as that needs no reading. */
static struct scan pass_pending_lines(struct lines *lines, struct slice needle, uint64_t limit) {
    if (!part_has_more(lines)) return (struct scan){0};
    struct slice bytes = slice_at_most(pending(lines), lines->end_offset - lines->next.offset);
    struct scan scan = scan_lines(bytes, lines->terminator, needle, limit);
    lines->next.offset += scan.line_bytes;
    lines->next.line += scan.line_count;
    return scan;
}

enum lines_outcome lines_next(struct lines *lines, uint64_t limit, struct line *line,
                              uint64_t *filtered, struct error *err) {
    for (*filtered = 0; *filtered < limit; ++*filtered) {
        struct scan scan = {0};
        if (lines->contains.size > 0) {
            scan = pass_pending_lines(lines, lines->contains, limit - *filtered);
            *filtered += scan.line_count;
            if (*filtered == limit) break;
        }
        bool is_wanted;
        enum lines_outcome outcome = take_line(lines, scan.match, line, &is_wanted, err);
        if (outcome != LINES_LINE || is_wanted) return outcome;
    }
    return LINES_END;
}

static bool pass_lines(struct lines *lines, uint64_t limit, uint64_t *count, struct error *err) {
    for (*count = 0; *count < limit; ++*count) {
        *count += pass_pending_lines(lines, (struct slice){0}, limit - *count).line_count;
        if (*count == limit) break;
        struct line line;
        bool is_wanted;
        enum lines_outcome outcome = take_line(lines, NULL, &line, &is_wanted, err);
        if (outcome != LINES_LINE) return outcome == LINES_END;
    }
    return true;
}

bool lines_skip(struct lines *lines, uint64_t count, struct error *err) {
    uint64_t passed;
    return pass_lines(lines, count, &passed, err);
}

double lines_fraction(const struct lines *lines) {
    if (lines->total_bytes == 0) return 1;
    uint64_t done_bytes = lines->finished_bytes;
    const struct input_file *file = lines->opened.file;
    if (file) {
        uint64_t start = part_start(lines, file);
        done_bytes += MIN(MAX(lines->next.offset, start), part_end(lines, file)) - start;
    }
    return (double)done_bytes / (double)lines->total_bytes;
}

bool lines_count(const struct split *split, const struct input_file *files, uint64_t *count,
                 struct error *err) {
    struct lines *lines = lines_open(split, files, (struct slice){0});
    bool ok = pass_lines(lines, UINT64_MAX, count, err);
    lines_close(lines);
    return ok;
}
