#include "core/base/arena.h"

#include "core/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_BLOCK_BYTES = 1024, LARGEST_BLOCK_BYTES = 1 << 20 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    char data[];
};

static void free_blocks(struct arena_block *block) {
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

static void start_block(struct arena *arena, struct arena_block *block) {
    arena->blocks = block;
    arena->next = block->data;
    arena->room_bytes = block->size;
    arena->held_bytes += block->size;
}

void arena_free(struct arena *arena) {
    free_blocks(arena->blocks);
    *arena = (struct arena){0};
}

void arena_reset(struct arena *arena) {
    struct arena_block *kept = arena->blocks;
    if (!kept || kept->size > 2 * (size_t)LARGEST_BLOCK_BYTES) {
        arena_free(arena);
        return;
    }
    free_blocks(kept->older);
    kept->older = NULL;
    arena->held_bytes = 0;
    start_block(arena, kept);
}

void arena_grow(struct arena *arena, size_t bytes) {
    size_t spare = arena->held_bytes + FIRST_BLOCK_BYTES;
    size_t size = bytes + (spare < LARGEST_BLOCK_BYTES ? spare : LARGEST_BLOCK_BYTES);
    struct arena_block *block = memory_resize(NULL, sizeof *block + size, 1);
    *block = (struct arena_block){.older = arena->blocks, .size = size};
    start_block(arena, block);
}

void *arena_zeroed(struct arena *arena, size_t count, size_t item_bytes) {
    return memset(arena_allocate(arena, count * item_bytes), 0, count * item_bytes);
}

struct slice arena_copy(struct arena *arena, struct slice bytes) {
    char *copy = arena_allocate(arena, bytes.size + 1);
    if (bytes.size) memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return (struct slice){copy, bytes.size};
}

const char *arena_copy_text(struct arena *arena, const char *text) {
    return arena_copy(arena, slice_of_text(text)).data;
}

const char *arena_format(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
