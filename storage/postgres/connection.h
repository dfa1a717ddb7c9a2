/* A connection to PostgreSQL whose waits can be stopped. Its session speaks UTF-8, with ISO dates,
 * exact floats and hexadecimal bytea. The server's warnings and notices go to standard error. */
#pragma once

#include "core/base/list.h"
#include "storage/postgres/libpq.h"

#include <stdint.h>

/* Why the last call failed, beyond its message. */
struct postgres_failure {
    char state[6];     /* The SQLSTATE, or "" if the server gave none. */
    bool is_outage;    /* No statement would fare better: there is no connection, or no room. */
    bool was_stopped;  /* By `should_stop`. */
    uint64_t copy_row; /* The row of a COPY that was refused, from 1; or 0 if none is named. */
    char cause[256];   /* Equal for rows that are refused for one reason, whatever their values. */
};

/* A zeroed one is closed. */
struct postgres {
    PGconn *raw;
    /* If set, it is asked many times a second during a wait. True cancels the statement. */
    bool (*should_stop)(void *context);
    void *context;
    struct postgres_failure failure;
};

/* `target` is a connection string or URI. What it leaves out, as "" does all, comes from the PG*
 * variables. No error quotes a password. */
bool postgres_connect(struct postgres *self, const char *target, struct error *err);
/* Rolls back what is open. Safe to call twice. */
void postgres_close(struct postgres *self);
/* False once the connection is known to be lost. */
bool postgres_is_open(const struct postgres *self);
/* Outside a transaction: makes the session as it was when new. */
bool postgres_reset(struct postgres *self, struct error *err);

static inline bool postgres_failed_with(const struct postgres *self, const char *state) {
    return strcmp(self->failure.state, state) == 0;
}

/* Whether the failure was a deadlock, a serialization failure or a lost connection. */
bool postgres_failed_by_chance(const struct postgres *self);

/* An error has the server's message, SQLSTATE, detail, hint and context. */

/* Returns the last result, for libpq.PQclear(), or NULL. With NULL for `parameters`, `sql` may hold
 * several statements. A NULL parameter is SQL's. If `sql` ends in a COPY from STDIN or to STDOUT,
 * the result says that it has begun, and the functions below go on with it. */
PGresult *postgres_query(struct postgres *self, const char *sql, const struct text_list *parameters,
                         struct error *err);
/* The same, dropping the result. */
bool postgres_run(struct postgres *self, const char *sql, const struct text_list *parameters,
                  struct error *err);
/* Runs nothing. The result is as postgres_query()'s, and has the types of the parameters. */
PGresult *postgres_describe(struct postgres *self, const char *sql, struct error *err);

/* Commits. After false, the outcome is unknown if the connection is no longer open. */
bool postgres_commit(struct postgres *self, struct error *err);

/* The server's objections may show only at the end. After false, the COPY is over. */
bool postgres_copy_put(struct postgres *self, struct slice bytes, struct error *err);
bool postgres_copy_end(struct postgres *self, struct error *err);
/* The same, with its result for libpq.PQclear(), or NULL. */
PGresult *postgres_copy_finish(struct postgres *self, struct error *err);
/* Makes the COPY fail, and with it the open transaction. */
void postgres_copy_abandon(struct postgres *self);
/* Sets `*row` to the next row of a COPY to STDOUT, with its newline, for libpq.PQfreemem(). Returns
 * its size, 0 at the end, or -1 on failure. */
int postgres_copy_get(struct postgres *self, char **row, struct error *err);
