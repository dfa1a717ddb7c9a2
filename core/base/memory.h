/* Allocation that cannot fail. A darn process that the system refuses memory says so and exits:
 * its work is stored or can run again, so recovery is the same as after any other crash. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

_Noreturn void memory_exhausted(size_t bytes);

/* Each result is released with free(). */
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t item_bytes);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t item_bytes);
__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *memory_format(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *memory_format_list(const char *format,
                                                                                va_list arguments);

/* Zeroed pages straight from the system, for large tables whose release must lower the process's
 * footprint at once. */
__attribute__((returns_nonnull)) void *memory_map(size_t bytes);
void memory_unmap(void *pages, size_t bytes);
