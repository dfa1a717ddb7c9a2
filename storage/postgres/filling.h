/* The one transaction that fills an output table. Rows go in as *batches* of COPY's text. Whatever
 * it makes on the way is temporary, so the server clears up after any end. */
#pragma once

#include "storage/postgres/table.h"

struct filling {
    struct postgres *connection;
    const char *preparation; /* These three are SQL. */
    const char *copy;
    const char *merge; /* For an upsert; otherwise NULL. */
    const char *deferrable;
    const char *before_batch;
    bool is_guarded;
    bool has_deleted; /* The preparation took rows out of the table. */
};

/* `columns` are those that each row has. The result borrows `connection` and lives in `arena`. */
struct filling filling_plan(struct postgres *connection, const struct table_shape *shape,
                            const struct postgres_table *table, const struct text_list *columns,
                            struct arena *arena);

/* In a transaction that has just begun. After a batch fails, a guarded one can go on without it.
 * It also checks the table's own deferred constraints at the end of each batch. */
bool filling_prepare(struct filling *filling, bool is_guarded, struct error *err);

/* Between these, the rows are sent with postgres_copy_put(). */
bool filling_begin_batch(struct filling *filling, struct error *err);
bool filling_end_batch(struct filling *filling, uint64_t row_count, struct error *err);

/* Whether the last failure could be a row's fault, and not that of the server or of other work. */
bool filling_may_blame_rows(const struct filling *filling);
