#include "lua/host/heap.h"

#include "core/base/encoding/key.h"
#include "core/base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A pool block serves one size for ever, so the pool is kept small enough to waste. What does not
 * fit in it comes from malloc. */
enum {
    POOL_LIMIT_BYTES = 8 << 20,
    SMALL_LIMIT_BYTES = HEAP_GRAIN_BYTES * HEAP_SIZE_CLASSES,
    PADDING_BYTES = KEY_STRING_PADDING_BYTES, /* Any block may be a string that is emitted. */
};

struct free_block {
    struct free_block *next;
};

void heap_init(struct heap *heap, size_t cap_bytes) {
    size_t pool_bytes = cap_bytes / 8 < POOL_LIMIT_BYTES ? cap_bytes / 8 : POOL_LIMIT_BYTES;
    *heap = (struct heap){.pool = memory_resize(NULL, pool_bytes + PADDING_BYTES, 1),
                          .pool_bytes = pool_bytes};
    heap_set_cap(heap, SIZE_MAX);
}

void heap_free(struct heap *heap) {
    free(heap->pool);
}

void heap_set_cap(struct heap *heap, size_t cap_bytes) {
    if (cap_bytes > SIZE_MAX / 4) cap_bytes = SIZE_MAX / 4;
    heap->alarm_bytes = heap->soft_cap_bytes = cap_bytes;
    heap->hard_cap_bytes = cap_bytes + cap_bytes / 2;
    heap->pressure = HEAP_CALM;
}

bool heap_is_within_cap(struct heap *heap) {
    if (heap->pressure == HEAP_REFUSED || heap->used_bytes > heap->soft_cap_bytes) return false;
    /* Without this slack, a heap that is nearly full would be collected at every allocation. */
    size_t slack_bytes = heap->used_bytes + heap->soft_cap_bytes / 8;
    heap->alarm_bytes = slack_bytes > heap->soft_cap_bytes ? slack_bytes : heap->soft_cap_bytes;
    heap->pressure = HEAP_CALM;
    return true;
}

struct heap_caps heap_lend(struct heap *heap) {
    struct heap_caps caps = {heap->alarm_bytes, heap->soft_cap_bytes, heap->hard_cap_bytes,
                             heap->pressure};
    heap_set_cap(heap, heap->used_bytes + heap->soft_cap_bytes);
    return caps;
}

void heap_reclaim(struct heap *heap, struct heap_caps caps) {
    heap->alarm_bytes = caps.alarm_bytes;
    heap->soft_cap_bytes = caps.soft_cap_bytes;
    heap->hard_cap_bytes = caps.hard_cap_bytes;
    heap->pressure = caps.pressure;
}

static size_t size_class(size_t bytes) {
    return (bytes - 1) / HEAP_GRAIN_BYTES;
}

static bool is_pooled(const struct heap *heap, const void *block) {
    return (uintptr_t)block - (uintptr_t)heap->pool < heap->pool_bytes;
}

static inline void *take(struct heap *heap, size_t bytes) {
    if (bytes > SMALL_LIMIT_BYTES) return malloc(bytes + PADDING_BYTES);
    struct free_block **list = &heap->free_blocks[size_class(bytes)];
    struct free_block *block = *list;
    if (block) {
        *list = block->next;
        return block;
    }
    size_t rounded_bytes = (size_class(bytes) + 1) * HEAP_GRAIN_BYTES;
    if (rounded_bytes > heap->pool_bytes - heap->pool_used_bytes)
        return malloc(bytes + PADDING_BYTES);
    heap->pool_used_bytes += rounded_bytes;
    return heap->pool + heap->pool_used_bytes - rounded_bytes;
}

static inline void give_back(struct heap *heap, void *block, size_t bytes) {
    if (!is_pooled(heap, block)) {
        free(block);
        return;
    }
    struct free_block *freed = block;
    freed->next = heap->free_blocks[size_class(bytes)];
    heap->free_blocks[size_class(bytes)] = freed;
}

static void *move(struct heap *heap, void *block, size_t old_bytes, size_t new_bytes) {
    if (!block) return take(heap, new_bytes);
    if (!is_pooled(heap, block)) return realloc(block, new_bytes + PADDING_BYTES);
    if (size_class(old_bytes) == size_class(new_bytes)) return block;
    void *moved = take(heap, new_bytes);
    if (!moved) return NULL;
    memcpy(moved, block, old_bytes < new_bytes ? old_bytes : new_bytes);
    give_back(heap, block, old_bytes);
    return moved;
}

static bool is_second_try(const struct heap *heap, size_t new_bytes) {
    return heap->pressure == HEAP_REFUSED && heap->refused_bytes == new_bytes;
}

static void *refuse(struct heap *heap, const void *block, size_t new_bytes) {
    /* A stack is unreadable while Lua resizes it. A new block is no resizing, and a second try
     * follows a collection, which has itself read every stack. */
    bool stack_is_readable = !block || is_second_try(heap, new_bytes);
    heap->pressure = HEAP_REFUSED;
    heap->refused_bytes = new_bytes;
    heap->alarm_bytes = 0;
    if (heap->on_pressure) heap->on_pressure(heap, stack_is_readable);
    return NULL;
}

__attribute__((noinline)) static void *resize(struct heap *heap, void *block, size_t old_bytes,
                                              size_t new_bytes) {
    size_t total_bytes = heap->used_bytes - old_bytes + new_bytes;
    bool grows = new_bytes > old_bytes;
    if (grows && total_bytes > heap->hard_cap_bytes) return refuse(heap, block, new_bytes);
    void *moved = move(heap, block, old_bytes, new_bytes);
    if (!moved) return refuse(heap, block, new_bytes);
    heap->used_bytes = total_bytes;
    if (grows && total_bytes > heap->alarm_bytes &&
        (heap->pressure == HEAP_CALM || is_second_try(heap, new_bytes))) {
        heap->pressure = HEAP_OVER_SOFT_CAP;
        heap->alarm_bytes = heap->hard_cap_bytes;
        if (heap->on_pressure) heap->on_pressure(heap, false);
    }
    return moved;
}

void *heap_allocate(void *context, void *block, size_t old_bytes, size_t new_bytes) {
    struct heap *heap = context;
    if (new_bytes == 0) {
        if (!block) return NULL;
        heap->used_bytes -= old_bytes;
        give_back(heap, block, old_bytes);
        return NULL;
    }
    if (block) return resize(heap, block, old_bytes, new_bytes);
    if (new_bytes <= SMALL_LIMIT_BYTES && heap->used_bytes + new_bytes <= heap->alarm_bytes &&
        heap->free_blocks[size_class(new_bytes)]) {
        heap->used_bytes += new_bytes;
        return take(heap, new_bytes);
    }
    return resize(heap, NULL, 0, new_bytes); /* Without a block, `old_bytes` is a type tag. */
}
