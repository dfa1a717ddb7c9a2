#include "storage/input/lines.h"

#include "core/base/memory.h"
#include "storage/csv/rows.h"
#include "storage/fs/ahead.h"
#include "storage/input/scan.h"
#include "storage/input/window.h"

#include <assert.h>
#include <sys/param.h>

enum {
    LONG_START_BYTES = 4 << 10, /* Kept of a line that is too long. */
    EARLY_START_BYTES = 256 << 10,
};

static_assert((int)LINE_PADDING_BYTES >= (int)SCAN_PADDING_BYTES, "one padding serves both");

struct lines {
    struct split split;
    const struct input_file *files;
    struct slice contains;
    uint64_t total_bytes;
    uint64_t finished_bytes; /* In the files before the current one. */

    struct window window; /* Closed between files. */
    bool is_checked;      /* The current file has been read to its end, here or elsewhere. */
    struct buffer long_start;
};

struct lines *lines_open(const struct split *split, const struct input_file *files,
                         struct slice contains) {
    struct lines *lines = memory_zeroed(1, sizeof *lines);
    lines->split = *split;
    lines->files = files;
    lines->contains = contains;
    lines->window.next.file = split->first_file;
    for (uint32_t i = 0; i < split->file_count; i++) lines->total_bytes += files[i].size;
    return lines;
}

void lines_close(struct lines *lines) {
    if (!lines) return;
    if (lines->split.file_count > 1) ahead_forget();
    window_close(&lines->window);
    buffer_free(&lines->window.block);
    buffer_free(&lines->long_start);
    free(lines);
}

static bool finish_file(struct lines *lines, struct error *err) {
    struct window *window = &lines->window;
    if (!opened_verify(&window->content.opened, err)) return false;
    lines->finished_bytes += window->file->size;
    lines->is_checked = false;
    window_close(window);
    window->next.file++;
    return true;
}

static bool open_file(struct lines *lines, uint32_t index, struct error *err) {
    const struct input_file *file = &lines->files[index];
    if (file->size < EARLY_START_BYTES) {
        opened_look_ahead(lines->files, lines->split.file_count, index, EARLY_START_BYTES);
    }
    return window_open(&lines->window, &lines->split, file, err);
}

/* Moves through the files until one has a line left. */
static enum lines_outcome reach_line(struct lines *lines, struct error *err) {
    struct window *window = &lines->window;
    while (!window_has_line(window)) {
        uint32_t index = window->next.file - lines->split.first_file;
        if (index == lines->split.file_count) return LINES_END;
        bool ok = !window->file             ? open_file(lines, index, err)
                  : window_may_grow(window) ? window_extend(window, err)
                                            : finish_file(lines, err);
        if (!ok) return LINES_FAILED;
    }
    return LINES_LINE;
}

static inline struct slice without_cr(struct slice text) {
    if (text.size > 0 && text.data[text.size - 1] == '\r') text.size--;
    return text;
}

/* Takes the pending bytes through the terminator at `end`, or all of them if it is NULL. */
static inline struct slice take_text(struct window *window, const char *end) {
    struct slice text = window_pending(window);
    if (end) text.size = (size_t)(end - text.data);
    window->next.offset += text.size + (end ? 1 : 0);
    window->next.line++;
    return end ? without_cr(text) : text;
}

static bool holds(struct slice text, struct slice needle) {
    return needle.size == 0 || memmem(text.data, text.size, needle.data, needle.size);
}

static void mark_too_long(struct lines *lines, struct line *line, struct slice start) {
    if (line->too_long) return;
    struct buffer *kept = &lines->long_start;
    kept->size = 0;
    buffer_append(kept, start.data, LONG_START_BYTES);
    memset(buffer_reserve(kept, LINE_PADDING_BYTES), 0, LINE_PADDING_BYTES);
    line->text = buffer_slice(kept);
    line->too_long = true;
}

/* Takes a line whose end may not have been read, holding little more than the limit in memory. */
static bool take_unread_line(struct lines *lines, struct line *line, bool *is_wanted,
                             struct error *err) {
    struct window *window = &lines->window;
    struct slice fresh = window_pending(window);
    const char *end;
    *is_wanted = false;
    while (!(end = memchr(fresh.data, window->terminator, fresh.size)) &&
           !window->content.is_over) {
        struct slice piece = without_cr(window_pending(window));
        if (piece.size > LINE_LIMIT_BYTES) {
            mark_too_long(lines, line, piece);
            *is_wanted = *is_wanted || holds(piece, lines->contains);
            /* What stays could be the start of a match. */
            window->next.offset += piece.size - MIN(piece.size, lines->contains.size);
        }
        size_t searched = window_pending(window).size;
        if (!window_extend(window, err)) return false;
        fresh = slice_after(window_pending(window), searched);
    }
    struct slice text = take_text(window, end);
    *is_wanted = *is_wanted || holds(text, lines->contains);
    if (text.size > LINE_LIMIT_BYTES) mark_too_long(lines, line, text);
    if (!line->too_long) line->text = text;
    return true;
}

static struct csv_dialect dialect_of(const struct window *window) {
    return (struct csv_dialect){(char)window->file->separator, window->terminator};
}

/* Doubling keeps the time linear, although a row is measured again after each call. */
static bool double_pending(struct window *window, struct error *err) {
    size_t goal = MIN(2 * window_pending(window).size, LINE_LIMIT_BYTES);
    while (window_pending(window).size <= goal && !window->content.is_over) {
        if (!window_extend(window, err)) return false;
    }
    return true;
}

/* A quote that is not closed within the limit is a stray, so its row is then a plain line. */
static bool take_row(struct lines *lines, struct line *line, bool *is_wanted, struct error *err) {
    struct window *window = &lines->window;
    for (;;) {
        struct slice bytes = window_pending(window);
        bool is_full = bytes.size > LINE_LIMIT_BYTES;
        struct csv_extent extent =
            csv_measure_row(slice_at_most(bytes, LINE_LIMIT_BYTES), dialect_of(window),
                            window->content.is_over && !is_full, &line->text);
        if (extent.row_count > 0) {
            window->next.offset += extent.bytes;
            window->next.line += extent.line_count;
            *is_wanted = true;
            return true;
        }
        if (is_full) return take_unread_line(lines, line, is_wanted, err);
        if (!double_pending(window, err)) return false;
    }
}

/* Takes the next line, wanted or not. `match` is where `contains` begins in it, if that is known.
 */
static inline enum lines_outcome take_line(struct lines *lines, const char *match,
                                           struct line *line, bool *is_wanted, struct error *err) {
    struct window *window = &lines->window;
    if (!window_has_line(window)) {
        enum lines_outcome outcome = reach_line(lines, err);
        if (outcome != LINES_LINE) return outcome;
    }
    line->place = window->next;
    line->too_long = false;
    if (window->file->kind == INPUT_CSV) {
        return take_row(lines, line, is_wanted, err) ? LINES_LINE : LINES_FAILED;
    }
    struct slice bytes = window_pending(window);
    const char *end = memchr(bytes.data, window->terminator, bytes.size);
    if (!end) return take_unread_line(lines, line, is_wanted, err) ? LINES_LINE : LINES_FAILED;
    struct slice text = take_text(window, end);
    line->text = text;
    *is_wanted = match ? match + lines->contains.size <= text.data + text.size
                       : holds(text, lines->contains);
    return LINES_LINE;
}

/* Passes lines that end by `offset` and lack `needle`, as far as that needs no reading. */
static struct scan pass_pending_lines(struct window *window, uint64_t offset, struct slice needle,
                                      uint64_t limit) {
    if (!window->file || window->next.offset >= offset) return (struct scan){0};
    struct slice bytes = slice_at_most(window_pending(window), offset - window->next.offset);
    if (window->file->kind == INPUT_CSV) {
        struct csv_extent extent =
            csv_measure_rows(slice_at_most(bytes, LINE_LIMIT_BYTES), dialect_of(window), limit);
        window->next.offset += extent.bytes;
        window->next.line += extent.line_count;
        return (struct scan){.line_count = extent.row_count};
    }
    struct scan scan = scan_lines(bytes, window->terminator, needle, limit);
    window->next.offset += scan.line_bytes;
    window->next.line += scan.line_count;
    return scan;
}

static inline bool is_filler(const struct input_file *file, const struct line *line) {
    if (file->kind != INPUT_CSV && file->kind != INPUT_JSONL) return false;
    char separator = file->kind == INPUT_CSV ? (char)file->separator : ' ';
    return csv_row_is_blank(line->text, separator) && !line->too_long;
}

enum lines_outcome lines_next(struct lines *lines, uint64_t limit, struct line *line,
                              uint64_t *filtered, struct error *err) {
    struct window *window = &lines->window;
    for (*filtered = 0; *filtered < limit; ++*filtered) {
        struct scan scan = {0};
        if (lines->contains.size > 0) {
            scan =
                pass_pending_lines(window, window->end_offset, lines->contains, limit - *filtered);
            *filtered += scan.line_count;
            if (*filtered == limit) break;
        }
        bool is_wanted;
        enum lines_outcome outcome = take_line(lines, scan.match, line, &is_wanted, err);
        if (outcome != LINES_LINE || (is_wanted && !is_filler(window->file, line))) return outcome;
    }
    return LINES_END;
}

static enum lines_outcome pass_line(struct lines *lines, struct error *err) {
    struct line line;
    bool is_wanted;
    return take_line(lines, NULL, &line, &is_wanted, err);
}

static bool pass_lines(struct lines *lines, uint64_t limit, uint64_t *count, struct error *err) {
    struct window *window = &lines->window;
    for (*count = 0; *count < limit; ++*count) {
        *count += pass_pending_lines(window, window->end_offset, (struct slice){0}, limit - *count)
                      .line_count;
        if (*count == limit) break;
        enum lines_outcome outcome = pass_line(lines, err);
        if (outcome != LINES_LINE) return outcome == LINES_END;
    }
    return true;
}

bool lines_skip(struct lines *lines, uint64_t count, struct error *err) {
    uint64_t passed;
    if (!pass_lines(lines, count, &passed, err)) return false;
    if (passed > 0) lines->is_checked = true;
    return true;
}

bool lines_pass_to(struct lines *lines, uint64_t offset, struct place *place, struct error *err) {
    struct window *window = &lines->window;
    if (!window->file && !window_open(window, &lines->split, lines->files, err)) return false;
    offset = MIN(offset, window->end_offset);
    for (;;) {
        pass_pending_lines(window, offset, (struct slice){0}, UINT64_MAX);
        if (window->next.offset >= offset) break;
        if (pass_line(lines, err) == LINES_FAILED) return false;
    }
    *place = window->next;
    return true;
}

bool lines_confirm(struct lines *lines, struct error *err) {
    struct window *window = &lines->window;
    if (!window->file || !window_may_grow(window) || lines->is_checked) return true;
    lines->is_checked = content_check(window->file, err);
    return lines->is_checked;
}

bool lines_are_within_coded_file(const struct lines *lines) {
    return lines->window.file && input_file_is_coded(lines->window.file);
}

bool lines_put_back(struct lines *lines, struct place place) {
    struct window *window = &lines->window;
    if (!window->file || place.file != window->next.file || place.offset < window->block_offset) {
        return false;
    }
    window->next = place;
    return true;
}

double lines_fraction(const struct lines *lines) {
    if (lines->total_bytes == 0) return 1;
    const struct window *window = &lines->window;
    double done_bytes = (double)lines->finished_bytes;
    if (window->file) done_bytes += window_fraction(window) * (double)window->file->size;
    return done_bytes / (double)lines->total_bytes;
}

bool lines_count(const struct split *split, const struct input_file *files, uint64_t *count,
                 struct error *err) {
    struct lines *lines = lines_open(split, files, (struct slice){0});
    bool ok = pass_lines(lines, UINT64_MAX, count, err);
    lines_close(lines);
    return ok;
}
