/* The bytes of one part of one file, as a window that moves over its content. */
#pragma once

#include "storage/content/content.h"

/* A zeroed one is closed, and has nothing more. An open one must not be moved. */
struct window {
    struct content content;
    const struct input_file *file;
    char terminator;
    struct place next; /* Of the first line not yet taken. */
    uint64_t start_offset;
    /* A line that begins here or later is another part's. In a coded file it is the end of what has
     * been read. */
    uint64_t end_offset;
    struct buffer block; /* Bytes of the content, among them those at `next`, and then padding. */
    uint64_t block_offset;
};

/* Opens it at the first line of the split's part of `file`, whose index is `next.file`. */
bool window_open(struct window *window, const struct split *split, const struct input_file *file,
                 struct error *err);
/* Opens it on all of the content from `offset`, which is 0 if `file` is coded, and reads nothing.
 */
bool window_open_at(struct window *window, const struct input_file *file, uint64_t offset,
                    struct error *err);
/* Keeps `next.file`, and `block` for the next file. */
void window_close(struct window *window);

/* The bytes that have been read and not yet taken. */
static inline struct slice window_pending(const struct window *window) {
    return slice_after(buffer_slice(&window->block), window->next.offset - window->block_offset);
}

/* Adds to the pending bytes, unless the content is over. */
bool window_extend(struct window *window, struct error *err);

static inline bool window_has_line(const struct window *window) {
    return window->next.offset < window->end_offset;
}

/* Whether extending it may show a line although it has none. */
static inline bool window_may_grow(const struct window *window) {
    return input_file_is_coded(window->file) && !window->content.is_over;
}

/* How much of its part has been taken, from 0 to 1. */
double window_fraction(const struct window *window);
