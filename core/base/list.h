/* Typed growable arrays. A zeroed list is empty and ready. A list lives either on the heap
 * (LIST_PUSH, LIST_FREE) or in one arena (LIST_PUSH_IN), never both. Pushing moves the items. */
#pragma once

#include "core/base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DEFINE_LIST(name, type) \
    struct name {               \
        type *items;            \
        size_t count;           \
        size_t capacity;        \
    }

DEFINE_LIST(number_list, uint64_t);
DEFINE_LIST(text_list, const char *);

/* Returns `items`, or a larger copy, with room for one more. A NULL `arena` means the heap. */
__attribute__((returns_nonnull)) void *
list_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t item_bytes);

/* The item comes last and may be a compound literal. It must not point into the list. */
#define LIST_PUSH_IN(arena, list, ...)                                                         \
    do {                                                                                       \
        (list)->items = list_make_room(arena, (list)->items, (list)->count, &(list)->capacity, \
                                       sizeof(__typeof__(*(list)->items)));                    \
        (list)->items[(list)->count] = (__VA_ARGS__);                                          \
        (list)->count++;                                                                       \
    } while (0)

#define LIST_PUSH(list, ...) LIST_PUSH_IN(NULL, list, __VA_ARGS__)

#define LIST_FREE(list)                       \
    do {                                      \
        free((list)->items);                  \
        (list)->items = NULL;                 \
        (list)->count = (list)->capacity = 0; \
    } while (0)

/* Declares `item` as a pointer to each element in turn. */
#define LIST_EACH(item, list)                                \
    for (__typeof__(*(list)->items) *(item) = (list)->items; \
         (item) && (item) != (list)->items + (list)->count; (item)++)

/* For qsort() and its kin, on items that are or begin with a uint64_t. */
int numbers_compare(const void *left, const void *right);
void number_list_sort(struct number_list *list);

static inline bool number_list_has(const struct number_list *list, uint64_t wanted) {
    LIST_EACH (number, list) {
        if (*number == wanted) return true;
    }
    return false;
}

static inline bool text_list_has(const struct text_list *list, const char *wanted) {
    LIST_EACH (text, list) {
        if (strcmp(*text, wanted) == 0) return true;
    }
    return false;
}
