#include "debugger/query/adapters/reader.h"

#include "storage/csv/rows.h"
#include "storage/input/lines.h"
#include "storage/input/scan.h"

#include <sys/param.h>

/* After a byte-order mark, a header, and what earlier rounds have read. */
static struct place first_place(const struct log_file *file) {
    if (file->start.line > file->input.body_line) return file->start;
    bool is_marked = slice_starts_with(buffer_slice(&file->head), BYTE_ORDER_MARK);
    return (struct place){.offset = MAX(file->input.body_offset, is_marked * BYTE_ORDER_MARK.size),
                          .line = file->input.body_line};
}

void log_reader_open(struct log_reader *reader, struct log_file *file) {
    struct place first = first_place(file);
    uint64_t offset = input_file_is_coded(&file->input) ? 0 : MIN(first.offset, file->input.size);
    struct error err;
    if (!window_open_at(&reader->window, &file->input, offset, &err)) {
        log_file_fail(file, &err);
        return;
    }
    reader->window.next.line = first.line;
    reader->file = file;
    reader->first_offset = first.offset;
    reader->awaited_bytes = 0;
    reader->is_discarding = reader->has_failed = false;
}

void log_reader_close(struct log_reader *reader) {
    window_close(&reader->window);
    reader->file = NULL;
}

void log_reader_free(struct log_reader *reader) {
    log_reader_close(reader);
    buffer_free(&reader->window.block);
}

/* The bytes at hand that belong to the round, and whether it has no more. */
static struct slice bytes_at_hand(const struct log_reader *reader, bool *is_all) {
    const struct window *window = &reader->window;
    struct slice bytes = window_pending(window);
    *is_all = window->content.is_over || reader->has_failed;
    if (input_file_is_coded(&reader->file->input)) return bytes;
    uint64_t size = (uint64_t)reader->file->found.status.st_size;
    uint64_t left = size - MIN(size, window->next.offset);
    *is_all |= bytes.size >= left;
    return slice_at_most(bytes, left);
}

static void pass(struct log_reader *reader, size_t bytes, uint64_t line_count) {
    reader->window.next.offset += bytes;
    reader->window.next.line += line_count;
    reader->bytes_read += bytes;
}

static struct csv_extent measure_line(struct slice bytes, char terminator, struct slice *text) {
    const char *end = memchr(bytes.data, terminator, bytes.size);
    if (!end) return (struct csv_extent){0};
    size_t size = (size_t)(end - bytes.data);
    *text = line_without_cr((struct slice){bytes.data, size});
    return (struct csv_extent){1, 1, size + 1};
}

static struct csv_extent measure_paragraph(struct slice bytes, char terminator,
                                           struct slice *text) {
    for (struct csv_extent extent = {.row_count = 1};;) {
        struct slice line;
        size_t size = measure_line(slice_after(bytes, extent.bytes), terminator, &line).bytes;
        if (size == 0) return (struct csv_extent){0};
        *text = (struct slice){bytes.data, extent.bytes};
        extent.bytes += size;
        extent.line_count++;
        if (csv_row_is_blank(line, ' ')) return extent;
    }
}

/* Finds no record unless its end is among the bytes, or `is_final`. */
static struct csv_extent measure(const struct log_reader *reader, struct slice bytes, bool is_final,
                                 struct slice *text) {
    char terminator = reader->window.terminator;
    if (reader->framing == FRAMING_CSV_ROWS) {
        struct csv_dialect dialect = {(char)reader->file->input.separator, terminator};
        return csv_measure_row(bytes, dialect, is_final, text);
    }
    struct csv_extent extent = reader->framing == FRAMING_LINES
                                   ? measure_line(bytes, terminator, text)
                                   : measure_paragraph(bytes, terminator, text);
    if (extent.row_count > 0 || !is_final) return extent;
    *text = line_without_cr(bytes);
    return (struct csv_extent){1, 1, bytes.size};
}

static enum log_reader_outcome finish(struct log_reader *reader) {
    if (!reader->is_discarding) reader->file->reached = reader->window.next;
    return READER_END;
}

static enum log_reader_outcome read_more(struct log_reader *reader) {
    struct error err, ignored;
    bool ok = window_extend(&reader->window, &err);
    struct slice bytes = window_pending(&reader->window);
    reader->has_cr =
        reader->sieve && reader->sieve->minds_cr && memchr(bytes.data, '\r', bytes.size);
    if (ok) return READER_PAUSE;
    enum opened_state state;
    if (opened_compare(&reader->window.content.opened, &state, &ignored) && state != OPENED_INTACT)
        error_format(&err, "it was truncated or rewritten while it was read, so ask again");
    log_file_fail(reader->file, &err);
    reader->has_failed = true; /* The whole records before the damage still count. */
    return READER_PAUSE;
}

/* A compressed file can only be read from its start. */
static enum log_reader_outcome approach(struct log_reader *reader, struct slice bytes,
                                        bool is_all) {
    if (bytes.size == 0) return is_all ? READER_END : read_more(reader);
    pass(reader, MIN(bytes.size, reader->first_offset - reader->window.next.offset), 0);
    return READER_PAUSE;
}

static enum log_reader_outcome discard(struct log_reader *reader, struct slice bytes, bool is_all) {
    struct slice text;
    struct csv_extent rest = measure_line(bytes, reader->window.terminator, &text);
    pass(reader, rest.bytes ?: bytes.size, rest.line_count);
    reader->is_discarding = rest.row_count == 0;
    if (!reader->is_discarding) return READER_PAUSE;
    return is_all ? finish(reader) : read_more(reader);
}

/* For a record whose end is not at hand. Doubling keeps the time linear, although it is measured
 * again. */
static enum log_reader_outcome await(struct log_reader *reader, struct slice bytes, bool is_all) {
    if (bytes.size > LINE_LIMIT_BYTES) {
        reader->is_discarding = true;
        reader->awaited_bytes = 0;
        return READER_TOO_LONG;
    }
    if (is_all) return finish(reader);
    if (bytes.size >= reader->awaited_bytes)
        reader->awaited_bytes = MIN(2 * bytes.size, LINE_LIMIT_BYTES + 1);
    return read_more(reader);
}

static struct slice sift(struct log_reader *reader, struct slice bytes) {
    struct scan scan =
        line_sieve_pass(reader->sieve, bytes, reader->window.terminator, reader->has_cr);
    pass(reader, scan.line_bytes, scan.line_count);
    return slice_after(bytes, scan.line_bytes);
}

static bool takes_unfinished(const struct log_reader *reader) {
    return !reader->has_failed &&
           (!reader->file->awaits_line_ends || input_file_is_coded(&reader->file->input));
}

enum log_reader_outcome log_reader_next(struct log_reader *reader, struct log_record *record) {
    for (;;) {
        bool is_all;
        struct slice bytes = bytes_at_hand(reader, &is_all);
        if (reader->window.next.offset < reader->first_offset)
            return approach(reader, bytes, is_all);
        if (reader->is_discarding) return discard(reader, bytes, is_all);
        if (bytes.size < reader->awaited_bytes && !is_all) return read_more(reader);
        if (reader->sieve && bytes.size > 0) bytes = sift(reader, bytes);
        record->line = reader->window.next.line + 1;
        struct csv_extent extent = measure(reader, bytes, false, &record->text);
        bool is_unfinished = extent.row_count == 0;
        if (is_unfinished) {
            if (!is_all || bytes.size == 0 || !takes_unfinished(reader))
                return await(reader, bytes, is_all);
            extent = measure(reader, bytes, true, &record->text);
        }
        reader->awaited_bytes = 0;
        pass(reader, extent.bytes, extent.line_count);
        /* Earlier rounds left an unfinished record, but those of a copy's source do not. */
        bool was_left = is_unfinished && !input_file_is_coded(&reader->file->input);
        if (was_left || reader->window.next.offset > reader->file->seen_offset)
            return READER_RECORD;
    }
}
