#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void memory_exhausted(size_t bytes) {
    fprintf(stderr, "darn: the system refused %zu bytes of memory; free some or lower --memory\n",
            bytes);
    _exit(1);
}

void *memory_zeroed(size_t count, size_t item_bytes) {
    void *block = calloc(count ? count : 1, item_bytes);
    if (!block) memory_exhausted(count * item_bytes);
    return block;
}

void *memory_resize(void *block, size_t count, size_t item_bytes) {
    block = reallocarray(block, count ? count : 1, item_bytes);
    if (!block) memory_exhausted(count * item_bytes);
    return block;
}

char *memory_copy_text(const char *text) {
    char *copy = strdup(text);
    if (!copy) memory_exhausted(strlen(text));
    return copy;
}

char *memory_format_list(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) memory_exhausted(strlen(format));
    return text;
}

char *memory_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void *memory_map(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) memory_exhausted(bytes);
    madvise(pages, bytes, MADV_HUGEPAGE); /* Hash tables miss the TLB on every probe otherwise. */
    return pages;
}

void memory_unmap(void *pages, size_t bytes) {
    if (pages) munmap(pages, bytes);
}
