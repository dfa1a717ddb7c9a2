/* Numbers distinct byte strings from 0, in the order added. A zeroed catalog is empty and ready. */
#pragma once

#include "core/base/list.h"

struct catalog {
    struct arena arena;
    DEFINE_LIST(catalog_names, struct slice) names; /* Copies, each followed by a NUL. */
    uint32_t *slots;                                /* A hash table of numbers plus 1. */
    size_t slot_count;
};

void catalog_free(struct catalog *catalog);
bool catalog_find(const struct catalog *catalog, struct slice name, size_t *number);
/* `name` must be new. Returns its number. */
size_t catalog_add(struct catalog *catalog, struct slice name);
