/* Holds pairs in order of arrival within a fixed amount of memory. Under a built-in combiner, a
 * pair is folded into an earlier one with its key whenever that is exact.
 *
 * When it fills up depends only on its settings and on the pairs since it was last empty. */
#pragma once

#include "core/model/combiner.h"
#include "core/task/shuffle/pair.h"

/* A zeroed table can be started. */
struct pair_table {
    enum combiner combiner;
    size_t budget_bytes;

    /* Pairs grow up from the start of the region and the log grows down from its end, so any mix of
     * the two touches the same pages. Between them stays room for as many pairs again, to sort in.
     * Offsets into the log count from the start of the region. */
    char *region;
    size_t region_bytes;
    size_t count;
    size_t log_start;

    /* Finds the newest pair of each key, by open addressing. Only for a built-in combiner. */
    uint32_t *index;
    size_t index_size;
    size_t index_capacity;
};

static inline bool combiner_is_built_in(enum combiner combiner) {
    return combiner != COMBINE_NONE && combiner != COMBINE_FUNCTION;
}

/* Empties the table, keeping its memory if the settings allow. */
void pair_table_start(struct pair_table *table, enum combiner combiner, size_t budget_bytes);
void pair_table_clear(struct pair_table *table);
/* Empties the table and gives its memory back. It keeps its settings. */
void pair_table_release(struct pair_table *table);

/* Copies pairs until it is full, and returns how many. An empty table takes one of any size. */
size_t pair_table_take(struct pair_table *table, const struct pair *pairs, size_t count,
                       const char *log);

static inline struct pair *pair_table_pairs(const struct pair_table *table) {
    return (struct pair *)table->region;
}
