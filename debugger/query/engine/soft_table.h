/* The rows of a materialized relation. New rows go to the end of a log, and now and then a pass
 * from its end keeps only those that the relation's keys, age and size allow. So its memory follows
 * what it keeps, however many rows pass through. */
#pragma once

#include "debugger/query/engine/row_table.h"
#include "debugger/query/language/program.h"

struct soft_table;

/* Starts with the rows of `earlier`, which may be NULL, that are still young at `now_ms`. */
struct soft_table *soft_table_make(const struct relation *relation,
                                   const struct soft_table *earlier, int64_t now_ms);
/* Accepts NULL. */
void soft_table_free(struct soft_table *table);

/* Copies `row`. */
void soft_table_insert(struct soft_table *table, const struct value *row);
uint64_t soft_table_bytes(const struct soft_table *table);
/* Adds copies of its rows to `view`. */
void soft_table_show(struct soft_table *table, struct row_table *view);
