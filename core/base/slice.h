/* Borrowed bytes. They may hold NULs and need not end in one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct slice {
    const char *data; /* May be NULL when `size` is 0. */
    size_t size;
};

static inline struct slice slice_of_text(const char *text) {
    return (struct slice){text, strlen(text)};
}

/* The bytes after the first `count`, which must exist. */
static inline struct slice slice_after(struct slice bytes, size_t count) {
    return (struct slice){bytes.data + count, bytes.size - count};
}

static inline struct slice slice_at_most(struct slice bytes, size_t count) {
    return (struct slice){bytes.data, bytes.size < count ? bytes.size : count};
}

/* Takes a line off the front of `text`, and returns it without its newline. */
static inline struct slice slice_take_line(struct slice *text) {
    const char *newline = text->size ? memchr(text->data, '\n', text->size) : NULL;
    struct slice line = {text->data, newline ? (size_t)(newline - text->data) : text->size};
    if (text->size) *text = slice_after(*text, line.size + (newline != NULL));
    return line;
}

static inline bool slice_equal(struct slice a, struct slice b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool slice_starts_with(struct slice bytes, struct slice prefix) {
    return slice_equal(slice_at_most(bytes, prefix.size), prefix);
}

/* Byte order, with a prefix before what it starts. */
static inline int slice_compare(struct slice a, struct slice b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
