/* Where a node's own records come from. The engine pulls them a row at a time and keeps only what a
 * join needs, so a table may be far larger than memory.
 *
 * A source's owner fixes its snapshot before each round. Within the round every scan of a relation
 * gives the same rows in the same order, oldest first. A built-in table gives all its rows in every
 * round. A declared relation gives each record in one round only; if it is materialized, the engine
 * keeps them. At most one scan is open at a time. */
#pragma once

#include "debugger/query/language/program.h"

enum demand_kind {
    DEMAND_EQUAL,    /* As value_equal() has it. */
    DEMAND_CONTAINS, /* The value is a string; also given for f_startswith and f_endswith. */
    DEMAND_MATCHES,  /* The value is a string: a pattern for query_regex_compile(). */
};

/* Something true of every row that the engine has a use for. A source may pass over rows that fail
 * it, where that is cheap, and need not: the engine tests each row itself. The value's kind suits
 * the column's type, though an integer may stand for a float and a float for an integer. */
struct scan_demand {
    enum demand_kind kind;
    size_t column;
    struct value value; /* Never null. */
};

DEFINE_LIST(scan_demand_list, struct scan_demand);

/* It lasts, with all that it points to, until the scan is closed. */
struct scan_request {
    const struct relation *relation;
    const bool *is_needed; /* For each column. The others need not be filled. */
    struct scan_demand_list demands;
};

enum row_scan_status {
    ROW_SCAN_ROW,
    ROW_SCAN_PAUSE, /* No row yet, after about a millisecond of looking. Ask again. */
    ROW_SCAN_END,
    ROW_SCAN_FAILED,
};

/* Embed it in the scan's own state, and get back with CONTAINER_OF. */
struct row_scan {
    /* `row` has the relation's width. It is the same array at each call, all null at first, and
     * only the scan writes to it. Strings are borrowed until the next call. */
    enum row_scan_status (*next)(struct row_scan *scan, struct value *row, struct error *err);
    /* Frees the scan, at its end or before. */
    void (*close)(struct row_scan *scan);
};

enum row_supply {
    ROW_SUPPLY_NONE,
    ROW_SUPPLY_DISTINCT,  /* Each row counts, as it stands for a record of its own. */
    ROW_SUPPLY_REPEATING, /* To count or add up such rows, the engine must remember each. */
};

struct row_source {
    enum row_supply (*supply)(struct row_source *source, const struct relation *relation);
    /* Only for a relation that it supplies. */
    struct row_scan *(*open)(struct row_source *source, const struct scan_request *request);
};

DEFINE_LIST(row_source_list, struct row_source *);
