#include "storage/input/window.h"

#include "storage/input/lines.h"

#include <sys/param.h>

enum {
    BLOCK_BYTES = 256 << 10,
    OVERRUN_BYTES = 4 << 10, /* Read past a part's end, for the rest of its last line. */
};

static uint64_t read_offset(const struct window *window) {
    return window->block_offset + window->block.size;
}

bool window_extend(struct window *window, struct error *err) {
    struct buffer *block = &window->block;
    buffer_consume(block, window->next.offset - window->block_offset);
    window->block_offset = window->next.offset;
    bool is_coded = input_file_is_coded(window->file);
    uint64_t offset = read_offset(window);
    uint64_t wanted = offset < window->end_offset ? window->end_offset - offset : block->size;
    size_t count = is_coded ? BLOCK_BYTES : MIN(wanted + OVERRUN_BYTES, BLOCK_BYTES);
    bool ok = content_read(&window->content, count, block, err);
    memset(buffer_reserve(block, LINE_PADDING_BYTES), 0, LINE_PADDING_BYTES);
    if (ok && is_coded) window->end_offset = read_offset(window);
    return ok;
}

static bool open_at(struct window *window, uint64_t offset, struct error *err) {
    window->next.offset = window->block_offset = offset;
    if (!content_open(&window->content, window->file, offset, err)) return false;
    window->content.opened.reader->expected_end =
        input_file_is_coded(window->file) ? window->file->size : window->end_offset + OVERRUN_BYTES;
    return true;
}

static bool open_at_start(struct window *window, struct error *err) {
    if (!open_at(window, 0, err)) return false;
    if (!window_has_line(window) && !window_may_grow(window)) return true;
    if (!window_extend(window, err)) return false;
    if (slice_starts_with(window_pending(window), BYTE_ORDER_MARK)) {
        window->next.offset = BYTE_ORDER_MARK.size;
        /* The first line stays with this part, even if the part ends within the mark. */
        uint64_t past_first_byte = MIN(BYTE_ORDER_MARK.size + 1, read_offset(window));
        window->end_offset = MAX(window->end_offset, past_first_byte);
    }
    return true;
}

/* A coded file that has replaced a plain one may have several parts. The first takes it all. */
static bool open_coded(struct window *window, const struct split *split, struct error *err) {
    const struct input_file *file = window->file;
    if (split->part > 0) {
        bool ok = open_at(window, 0, err);
        window->content.is_over = true;
        return ok;
    }
    if (!open_at_start(window, err)) return false;
    while (read_offset(window) < file->body_offset && window_may_grow(window)) {
        if (!window_extend(window, err)) return false;
    }
    window->next.offset = MAX(window->next.offset, MIN(file->body_offset, read_offset(window)));
    window->next.line = file->body_line;
    return true;
}

static bool open_rows(struct window *window, const struct split *split, struct error *err) {
    const struct input_file *file = window->file;
    bool is_whole = split->part_count == 1;
    window->start_offset = is_whole ? file->body_offset : split->start_offset;
    window->end_offset = is_whole ? file->size : split->end_offset;
    window->next.line = is_whole ? file->body_line : split->start_line;
    return open_at(window, window->start_offset, err);
}

static bool open_lines(struct window *window, const struct split *split, struct error *err) {
    uint64_t body = window->file->body_offset;
    uint64_t size = window->file->size - body;
    window->start_offset = body + split_boundary(size, split->part, split->part_count);
    window->end_offset = body + split_boundary(size, split->part + 1, split->part_count);
    if (window->start_offset == 0) return open_at_start(window, err);
    /* Only the byte before the part can tell whether a line begins at its start. */
    if (!open_at(window, window->start_offset - 1, err)) return false;
    for (const char *end = NULL; !end && window_has_line(window);) {
        if (!window_extend(window, err)) return false;
        struct slice bytes = window_pending(window);
        end = memchr(bytes.data, window->terminator, bytes.size);
        window->next.offset += end ? (size_t)(end + 1 - bytes.data) : bytes.size;
    }
    return true;
}

static void turn_to(struct window *window, const struct input_file *file) {
    window->file = file;
    window->terminator = file->ends_lines_with_cr ? '\r' : '\n';
    buffer_reserve(&window->block, LINE_PADDING_BYTES);
}

bool window_open_at(struct window *window, const struct input_file *file, uint64_t offset,
                    struct error *err) {
    turn_to(window, file);
    window->start_offset = offset;
    window->end_offset = input_file_is_coded(file) ? 0 : file->size;
    bool ok = open_at(window, offset, err);
    if (!ok) window_close(window);
    return ok;
}

bool window_open(struct window *window, const struct split *split, const struct input_file *file,
                 struct error *err) {
    turn_to(window, file);
    bool ok = input_file_is_coded(file) ? open_coded(window, split, err)
              : file->kind == INPUT_CSV ? open_rows(window, split, err)
                                        : open_lines(window, split, err);
    if (!ok) window_close(window);
    return ok;
}

void window_close(struct window *window) {
    content_close(&window->content);
    window->block.size = 0;
    *window = (struct window){.next.file = window->next.file, .block = window->block};
}

double window_fraction(const struct window *window) {
    if (input_file_is_coded(window->file)) {
        if (window->end_offset == 0) return 0;
        double fed = (double)window->content.feed.offset / (double)window->file->size;
        return fed * (double)window->next.offset / (double)window->end_offset;
    }
    if (!window_has_line(window)) return 1;
    uint64_t start = window->start_offset;
    return (double)(MAX(window->next.offset, start) - start) / (double)(window->end_offset - start);
}
