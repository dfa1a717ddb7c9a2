/* What a job says about a PostgreSQL query that it reads, and a table that it fills. Secrets stand
 * in these as their masks. */
#pragma once

#include "core/base/encoding/schema.h"

/* It has a table or a text. */
struct query_shape {
    const char *table; /* "name" or "schema.name". */
    const char *text;
    struct slice parameters; /* A MessagePack array. */
    const char *connection;  /* "" for what the environment says. */
};
extern const struct schema query_shape_schema;

/* The values are stored. */
enum load_mode { LOAD_NONE, LOAD_APPEND, LOAD_REPLACE, LOAD_UPSERT };

struct table_shape {
    enum load_mode mode; /* LOAD_NONE if the result goes to no table. */
    const char *name;    /* "name" or "schema.name". */
    struct text_list key;
    bool allows_empty; /* A replacement may leave the table without rows. */
    const char *connection;
};
extern const struct schema table_shape_schema;

bool query_shapes_equal(const struct query_shape *a, const struct query_shape *b);
bool table_shapes_equal(const struct table_shape *a, const struct table_shape *b);
