/* Many allocations with one lifetime. A zeroed arena is empty and ready. */
#pragma once

#include "core/base/slice.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room_bytes;
    size_t held_bytes; /* What the arena has taken from the system. */
};

/* Releases every allocation. The arena can be used again. */
void arena_free(struct arena *arena);
/* Releases every allocation but keeps one block, for an arena that is refilled often. */
void arena_reset(struct arena *arena);
void arena_grow(struct arena *arena, size_t bytes);

/* Uninitialised bytes, aligned to 8. */
static inline void *arena_allocate(struct arena *arena, size_t bytes) {
    bytes = (bytes + 7) & ~(size_t)7;
    if (bytes >= arena->room_bytes) arena_grow(arena, bytes);
    void *block = arena->next;
    arena->next += bytes;
    arena->room_bytes -= bytes;
    return block;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t item_bytes);
/* The copy is followed by a NUL, so its `data` is also a C string. */
struct slice arena_copy(struct arena *arena, struct slice bytes);
const char *arena_copy_text(struct arena *arena, const char *text);
__attribute__((format(printf, 2, 3))) const char *arena_format(struct arena *arena,
                                                               const char *format, ...);
