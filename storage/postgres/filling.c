#include "storage/postgres/filling.h"

#include <inttypes.h>

/* An upsert copies into this, which numbers the rows as they come. */
#define STAGING "pg_temp.darn_rows"
/* The server does not say which row failed in a merge. A sequence outlasts the rollback, so this
 * one is set to each row's number as it goes in, and then to 0, as foreign keys are checked last.
 */
#define TRACE "pg_temp.darn_trace"

/* TRUNCATE would block readers, and show an empty table to those with an older snapshot. The lock
 * keeps two replacements from leaving the rows of both. */
static const char *plan_replacing(const char *table, struct arena *arena) {
    return arena_format(arena, "LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE; DELETE FROM %s", table,
                        table);
}

static const char *plan_staging(const char *table, const char *columns, struct arena *arena) {
    return arena_format(arena,
                        "CREATE TEMP TABLE " STAGING " ON COMMIT DROP AS SELECT %s FROM %s "
                        "WITH NO DATA; ALTER TABLE " STAGING
                        " ADD darn_row bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY; "
                        "CREATE TEMP SEQUENCE " TRACE " MINVALUE 0 OWNED BY " STAGING ".darn_row",
                        columns, table);
}

static const char *plan_update(const struct text_list *columns, const struct text_list *key,
                               struct arena *arena) {
    struct buffer changes = {0};
    LIST_EACH (column, columns) {
        if (text_list_has(key, *column)) continue;
        const char *name = table_quote_names(&(struct text_list){column, 1, 1}, arena);
        buffer_format(&changes, "%s %s = excluded.%s", changes.size ? "," : "UPDATE SET", name,
                      name);
    }
    const char *action = changes.size ? arena_copy_text(arena, buffer_text(&changes)) : "NOTHING";
    buffer_free(&changes);
    return action;
}

/* Takes the newest $1 rows, and traces them if $2. One statement cannot change a row twice, so of
 * those with one key only the last goes in. A key with a NULL in it equals no other. The part after
 * UNION gives no row, and only ends the trace. */
static const char *plan_merge(const char *table, const struct text_list *columns,
                              const struct text_list *key, struct arena *arena) {
    const char *names = table_quote_names(columns, arena), *keys = table_quote_names(key, arena);
    return arena_format(
        arena,
        "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM (SELECT * FROM ("
        "SELECT *, row_number() OVER (PARTITION BY %s ORDER BY darn_row DESC) AS darn_age FROM ("
        "SELECT * FROM " STAGING " ORDER BY darn_row DESC LIMIT $1) AS batch) AS aged "
        "WHERE darn_age = 1 OR num_nulls(%s) > 0 ORDER BY darn_row OFFSET 0) AS kept "
        "WHERE NOT $2 OR setval('" TRACE "', darn_row) > 0 "
        "UNION ALL SELECT %s FROM (SELECT (NULL::" STAGING ").*) AS ending "
        "WHERE setval('" TRACE "', 0) > 0 ON CONFLICT (%s) DO %s",
        table, names, names, keys, keys, names, keys, plan_update(columns, key, arena));
}

struct filling filling_plan(struct postgres *connection, const struct table_shape *shape,
                            const struct postgres_table *table, const struct text_list *columns,
                            struct arena *arena) {
    const char *names = table_quote_names(columns, arena);
    struct filling filling = {
        .connection = connection, .preparation = "", .deferrable = table->deferrable};
    if (shape->mode == LOAD_REPLACE) filling.preparation = plan_replacing(table->name, arena);
    if (shape->mode == LOAD_UPSERT) {
        filling.preparation = plan_staging(table->name, names, arena);
        filling.merge = plan_merge(table->name, columns, &shape->key, arena);
    }
    filling.copy = arena_format(arena, "COPY %s (%s) FROM STDIN",
                                filling.merge ? STAGING : table->name, names);
    return filling;
}

static bool run_joined(struct filling *filling, const char *first, const char *second,
                       const char *third, struct error *err) {
    struct buffer sql = {0};
    buffer_format(&sql, "%s%s%s", first, second, third);
    bool ok = postgres_run(filling->connection, buffer_text(&sql), NULL, err);
    buffer_free(&sql);
    return ok;
}

bool filling_prepare(struct filling *filling, bool is_guarded, struct error *err) {
    filling->is_guarded = is_guarded;
    filling->before_batch = is_guarded ? "SAVEPOINT batch; " : "";
    PGresult *result = postgres_query(filling->connection, filling->preparation, NULL, err);
    if (!result) return false;
    filling->has_deleted = strtoull(libpq.PQcmdTuples(result), NULL, 10) > 0;
    libpq.PQclear(result);
    return !is_guarded || !*filling->deferrable ||
           run_joined(filling, "SET CONSTRAINTS ", filling->deferrable, " IMMEDIATE", err);
}

/* A batch is settled along with the start of the next, which saves a round trip. */
bool filling_begin_batch(struct filling *filling, struct error *err) {
    const char *before = filling->before_batch;
    if (filling->is_guarded) filling->before_batch = "ROLLBACK TO batch; ";
    return run_joined(filling, before, filling->copy, "", err);
}

static void name_refused_row(struct postgres *connection, uint64_t row_count) {
    static const char ROWS_AFTER[] =
        "ROLLBACK TO batch; SELECT currval(pg_get_serial_sequence('" STAGING
        "', 'darn_row')) - last_value FROM " TRACE;
    struct error ignored;
    PGresult *result = postgres_query(connection, ROWS_AFTER, NULL, &ignored);
    if (!result) return;
    uint64_t after = strtoull(libpq.PQgetvalue(result, 0, 0), NULL, 10);
    libpq.PQclear(result);
    if (after < row_count) connection->failure.copy_row = row_count - after;
}

static bool merge_batch(struct filling *filling, uint64_t row_count, struct error *err) {
    char count[24];
    snprintf(count, sizeof count, "%" PRIu64, row_count);
    const char *values[] = {count, filling->is_guarded ? "true" : "false"};
    if (postgres_run(filling->connection, filling->merge, &(struct text_list){values, 2, 2}, err))
        return true;
    if (filling->is_guarded && row_count > 1 && filling_may_blame_rows(filling))
        name_refused_row(filling->connection, row_count);
    return false;
}

bool filling_end_batch(struct filling *filling, uint64_t row_count, struct error *err) {
    if (!postgres_copy_end(filling->connection, err)) return false;
    if (filling->merge && !merge_batch(filling, row_count, err)) return false;
    if (filling->is_guarded) filling->before_batch = "RELEASE batch; SAVEPOINT batch; ";
    return true;
}

/* A trigger may raise any state, so this lists what is not a row's fault: the state of the
 * transaction, a deadlock, a lock or statement that timed out, and the server's own bugs. */
bool filling_may_blame_rows(const struct filling *filling) {
    const struct postgres_failure *failure = &filling->connection->failure;
    const char *others[] = {"", "25", "40", "55", "57", "XX"};
    const char class[3] = {failure->state[0], failure->state[1]};
    return !failure->is_outage && !text_list_has(&(struct text_list){others, 6, 6}, class);
}
