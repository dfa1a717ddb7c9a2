/* Copies a query's rows to a file, in COPY's text format. The first line has a field for each
 * column: the oid of its type, a colon and its name. */
#pragma once

#include "core/model/secret.h"
#include "core/model/shape/database.h"
#include "storage/postgres/connection.h"

/* All that the connection reads from here on is as of one moment, and it can write nothing. */
bool snapshot_begin(struct postgres *connection, struct error *err);

struct snapshot_request {
    struct postgres *connection;
    const struct query_shape *query;
    const struct secret_list *secrets;
    uint64_t row_limit; /* 0 for all. */
};

/* The connection's `should_stop` must be set, and is asked as the rows come too. */
bool snapshot_write(const struct snapshot_request *request, int descriptor, struct error *err);
