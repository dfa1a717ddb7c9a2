/* Growable bytes. A zeroed buffer is empty and ready. */
#pragma once

#include "core/base/slice.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_free(struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t extra_bytes);

/* Returns room for `extra_bytes` past the end. The caller adds what it wrote to `size`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra_bytes) {
    if (buffer->capacity - buffer->size <= extra_bytes) buffer_grow(buffer, extra_bytes);
    return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size) {
    if (size == 0) return;
    memcpy(buffer_reserve(buffer, size), data, size);
    buffer->size += size;
}

static inline void buffer_append_byte(struct buffer *buffer, int byte) {
    *buffer_reserve(buffer, 1) = (char)byte;
    buffer->size++;
}

static inline void buffer_append_slice(struct buffer *buffer, struct slice bytes) {
    buffer_append(buffer, bytes.data, bytes.size);
}

static inline void buffer_append_text(struct buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

__attribute__((format(printf, 2, 3))) void buffer_format(struct buffer *buffer, const char *format,
                                                         ...);

/* Both views last until the buffer next changes. */
static inline struct slice buffer_slice(const struct buffer *buffer) {
    return (struct slice){buffer->data, buffer->size};
}

static inline const char *buffer_text(struct buffer *buffer) {
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

/* Removes the first `count` bytes. */
void buffer_consume(struct buffer *buffer, size_t count);
