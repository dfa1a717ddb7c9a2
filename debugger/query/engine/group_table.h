/* The running totals of an aggregate rule. Totals from several nodes merge into what one node would
 * have got from all their bindings. */
#pragma once

#include "debugger/query/engine/row_table.h"
#include "debugger/query/language/program.h"

/* In this file a head is a location followed by the head's columns. */
struct group_table {
    const struct rule *rule;
    size_t total_count;    /* In each group. */
    struct row_table keys; /* The location, then the columns that are no aggregates. */
    struct total *totals;
    size_t total_bytes; /* What they add to the `row_bytes` of the memory. */
    size_t latest;      /* The group last counted in, which is often the next too. */
    size_t capacity;    /* In groups. */
};

struct group_table group_table_make(const struct rule *rule, struct row_memory *memory);
/* Leaves it empty. */
void group_table_free(struct group_table *groups);

/* Counts a binding, whose head holds the values to aggregate. False, with nothing counted, if one
 * to be added up is no number. */
bool group_table_add(struct group_table *groups, const struct value *head);

static inline struct value group_table_location(const struct group_table *groups, size_t group) {
    return *row_table_row(&groups->keys, group);
}

/* Writes a group without its location, and of each aggregate only what its result needs. */
void group_table_encode(const struct group_table *groups, size_t group, struct buffer *out);
/* Takes such a group off the front of `bytes`. False if they are damaged. */
bool group_table_merge(struct group_table *groups, struct value location, struct slice *bytes);

/* Fills the head's columns, with strings that the table owns. False if a sum overflows. */
bool group_table_result(const struct group_table *groups, size_t group, struct value *row);
