#include "lua/journal/catalog.h"

#include "core/base/memory.h"

#include <xxhash.h>

enum { FIRST_SLOT_COUNT = 16 };

void catalog_free(struct catalog *catalog) {
    arena_free(&catalog->arena);
    LIST_FREE(&catalog->names);
    free(catalog->slots);
    *catalog = (struct catalog){0};
}

/* The slot that holds `name`, or the empty one where it belongs. */
static uint32_t *slot_of(const struct catalog *catalog, struct slice name) {
    for (size_t i = XXH3_64bits(name.data, name.size);; i++) {
        uint32_t *slot = &catalog->slots[i & (catalog->slot_count - 1)];
        if (!*slot || slice_equal(catalog->names.items[*slot - 1], name)) return slot;
    }
}

bool catalog_find(const struct catalog *catalog, struct slice name, size_t *number) {
    uint32_t slot = catalog->slots ? *slot_of(catalog, name) : 0;
    *number = (size_t)slot - 1;
    return slot != 0;
}

static void grow(struct catalog *catalog) {
    free(catalog->slots);
    catalog->slot_count = catalog->slot_count ? 2 * catalog->slot_count : FIRST_SLOT_COUNT;
    catalog->slots = memory_zeroed(catalog->slot_count, sizeof *catalog->slots);
    for (size_t i = 0; i < catalog->names.count; i++) {
        *slot_of(catalog, catalog->names.items[i]) = (uint32_t)i + 1;
    }
}

size_t catalog_add(struct catalog *catalog, struct slice name) {
    if (2 * catalog->names.count >= catalog->slot_count) grow(catalog);
    LIST_PUSH(&catalog->names, arena_copy(&catalog->arena, name));
    *slot_of(catalog, name) = (uint32_t)catalog->names.count;
    return catalog->names.count - 1;
}
