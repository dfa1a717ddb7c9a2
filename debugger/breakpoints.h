/* A run's breakpoints, as its master keeps them. A zeroed table is empty. */
#pragma once

#include "core/model/breakpoint.h"
#include "storage/stores/run_store.h"

struct breakpoint_table {
    struct arena arena;
    struct breakpoint_list all; /* In order of id, retired ones too. */
};

bool breakpoints_load(struct breakpoint_table *table, struct store *store, struct error *err);
void breakpoints_free(struct breakpoint_table *table);

/* Copies `breakpoint`. The pointers that these return last until the table next changes. */
struct breakpoint *breakpoints_add(struct breakpoint_table *table, struct store *store,
                                   const struct breakpoint *breakpoint);
/* The one that an executor means, by id or else by the place of a darn.breakpoint(); or NULL. */
struct breakpoint *breakpoints_find(const struct breakpoint_table *table,
                                    const struct breakpoint *meant);
/* Removes one, or all if `id` is 0, and returns how many. A darn.breakpoint() is retired instead,
 * since it would otherwise come back as new. */
size_t breakpoints_remove(struct breakpoint_table *table, struct store *store, uint32_t id);

/* Moves each to the nearest line of `after` that reads as its line did in `before`. */
void breakpoints_follow(struct breakpoint_table *table, struct store *store,
                        const struct version *before, const struct version *after);
