/* One statement of job code or of the REPL, run as the place that it comes from allows. */
#pragma once

#include "storage/postgres/pool.h"

enum access {
    ACCESS_READ,   /* The top of a file, which runs whenever the job is loaded. */
    ACCESS_DEFINE, /* setup(), which runs for each stretch: it may also create what is missing. */
    ACCESS_RECORD, /* In the stretch's transaction. */
    ACCESS_FREE,   /* The REPL: anything, committed at once. */
};

struct request {
    const char *target;
    const char *sql;
    struct text_list parameters;
    enum access access;
    /* For a COPY from STDIN, the data: all of `spilled` unless that is NULL, and then `rows`. */
    bool is_copy;
    FILE *spilled;
    struct slice rows;
    /* And an INSERT into the same columns, with an ambiguous date of each, or NULL, to check. */
    const char *insert;
    struct text_list dates;
    /* As in `struct postgres`. */
    bool (*should_stop)(void *context);
    void *context;
};

/* Sets `*result` for libpq.PQclear(), or to NULL for a statement that darn stood in for. After
 * false, see the pool's `failure` and `is_set_back`. */
bool request_run(struct pool *pool, const struct request *request, PGresult **result,
                 struct error *err);
