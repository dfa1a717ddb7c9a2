#include "core/base/list.h"

#include "core/base/memory.h"

void *list_make_room(struct arena *arena, void *items, size_t count, size_t *capacity,
                     size_t item_bytes) {
    if (count < *capacity) return items;
    *capacity = count ? count * 2 : 4;
    if (!arena) return memory_resize(items, *capacity, item_bytes);
    void *larger = arena_allocate(arena, *capacity * item_bytes);
    return count ? memcpy(larger, items, count * item_bytes) : larger;
}

int numbers_compare(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void number_list_sort(struct number_list *list) {
    if (list->count > 1) qsort(list->items, list->count, sizeof *list->items, numbers_compare);
}
