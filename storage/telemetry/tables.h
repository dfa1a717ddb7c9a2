/* The tables that a node records, which are the built-in tables of queries. The node that holds a
 * row comes first in a query, and is not stored. docs/reference/traces.md explains the fields. */
#pragma once

#include <stddef.h>

enum telemetry_table {
    TELEMETRY_TRACE_TASK,
    TELEMETRY_TRACE_EDGE,
    TELEMETRY_RESOURCE,
    TELEMETRY_LOG,
    TELEMETRY_ATTEMPT,
    TELEMETRY_RUNNING,
    TELEMETRY_USAGE,
    TELEMETRY_FETCH,
    TELEMETRY_SPAN,
    TELEMETRY_SPAN_TOTAL,
    TELEMETRY_COUNTER,
    TELEMETRY_EVENT,
    TELEMETRY_SETTING,
    TELEMETRY_STORED_COUNT,
    /* The attempts of every run in a home, which are read from those runs' stores. */
    TELEMETRY_HISTORY = TELEMETRY_STORED_COUNT,
    TELEMETRY_TABLE_COUNT,
};

enum { TELEMETRY_COLUMN_LIMIT = 20 };

/* Any number may be null instead, and so may a log line's level. */
enum telemetry_type { TELEMETRY_NULL, TELEMETRY_INT, TELEMETRY_FLOAT, TELEMETRY_STRING };

struct telemetry_column {
    const char *name;
    enum telemetry_type type;
};

enum telemetry_keeping {
    TELEMETRY_KEEPS_ALL,
    TELEMETRY_KEEPS_LATEST, /* It describes the present, so each batch replaces the one before. */
};

struct telemetry_layout {
    const char *name;
    const struct telemetry_column *columns;
    size_t column_count;
    enum telemetry_keeping keeping;
};

extern const struct telemetry_layout telemetry_layouts[TELEMETRY_TABLE_COUNT];

/* The parent of an operation that begins a path. */
#define TRACE_ROOT "00000000"
