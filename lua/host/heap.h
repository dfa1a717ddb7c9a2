/* The allocator of one Lua state: a pool for small blocks, and two caps on the total. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { HEAP_GRAIN_BYTES = 16, HEAP_SIZE_CLASSES = 32 };

enum heap_pressure {
    HEAP_CALM,
    HEAP_OVER_SOFT_CAP, /* Garbage may be the cause: collect, then call heap_is_within_cap(). */
    HEAP_REFUSED,       /* A block was denied, and Lua has not got it on a second try. */
};

struct heap {
    size_t used_bytes;
    size_t alarm_bytes; /* Growth past this takes the slow path. */
    char *pool;
    size_t pool_bytes;
    size_t pool_used_bytes;
    struct free_block *free_blocks[HEAP_SIZE_CLASSES];

    size_t soft_cap_bytes;
    size_t hard_cap_bytes;
    size_t refused_bytes;
    enum heap_pressure pressure;
    /* Called inside the allocator when `pressure` rises, so it must not allocate from Lua. */
    void (*on_pressure)(struct heap *heap, bool stack_is_readable);
};

/* The heap starts without caps. `cap_bytes` only sizes the pool. */
void heap_init(struct heap *heap, size_t cap_bytes);
/* The state must be closed. */
void heap_free(struct heap *heap);

/* Sets the soft cap, and the hard cap at one and a half times that. SIZE_MAX lifts both. */
void heap_set_cap(struct heap *heap, size_t cap_bytes);
/* To follow a full collection. If it is true, the pressure is calm again. */
bool heap_is_within_cap(struct heap *heap);

struct heap_caps {
    size_t alarm_bytes, soft_cap_bytes, hard_cap_bytes;
    enum heap_pressure pressure;
};

/* These bracket work for which the job is not to blame: however full the heap is, that work has the
 * soft cap to itself. */
struct heap_caps heap_lend(struct heap *heap);
void heap_reclaim(struct heap *heap, struct heap_caps caps);

/* A lua_Alloc, whose first argument is the heap. */
void *heap_allocate(void *context, void *block, size_t old_bytes, size_t new_bytes);
