#include "storage/postgres/request.h"

#include "storage/postgres/dates.h"
#include "storage/postgres/transaction.h"

/* CREATE TABLE IF NOT EXISTS fails when it is raced. The number spells "darnDDL". */
#define LOCK_DEFINITIONS "SELECT pg_advisory_xact_lock(28254641928029260)"
#define READ_ONLY "SET LOCAL transaction_read_only = on"

enum { SPILL_READ_BYTES = 64 << 10 };

static bool send_spilled(struct postgres *connection, FILE *file, struct error *err) {
    char bytes[SPILL_READ_BYTES];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;) {
        if (!postgres_copy_put(connection, (struct slice){bytes, size}, err)) return false;
    }
    if (!ferror(file)) return true;
    error_format_errno(err, "cannot read the rows back from a temporary file");
    postgres_copy_abandon(connection);
    return false;
}

static PGresult *send_rows(struct postgres *connection, const struct request *request,
                           struct error *err) {
    bool is_sent = (!request->spilled || send_spilled(connection, request->spilled, err)) &&
                   postgres_copy_put(connection, request->rows, err);
    return is_sent ? postgres_copy_finish(connection, err) : NULL;
}

static bool refuse_copy(struct error *err) {
    return error_set(err, "COPY cannot be sent as a statement; use darn.pg.copy to load rows, and "
                          "darn.pg.rows to read them");
}

/* With parameters, even none, the server takes only one statement, so no COMMIT can hide in it. */
static PGresult *send_statement(struct postgres *connection, const struct request *request,
                                struct error *err) {
    if (!dates_check_parameters(connection, request->sql, &request->parameters, err) ||
        !dates_check_parameters(connection, request->insert, &request->dates, err))
        return NULL;
    bool may_be_several = request->access == ACCESS_FREE && request->parameters.count == 0;
    PGresult *result =
        postgres_query(connection, request->sql, may_be_several ? NULL : &request->parameters, err);
    if (!result) return NULL;
    ExecStatusType status = libpq.PQresultStatus(result);
    if (status != PGRES_COPY_IN && status != PGRES_COPY_OUT) return result;
    libpq.PQclear(result);
    if (request->is_copy) return send_rows(connection, request, err);
    postgres_close(connection);
    connection->failure = (struct postgres_failure){0};
    refuse_copy(err);
    return NULL;
}

/* An open transaction would hold its locks while the prompt waits. */
static bool run_freely(struct pool *pool, struct pooled *member, const struct request *request,
                       PGresult **result, struct error *err) {
    struct postgres *connection = &member->connection;
    *result = send_statement(connection, request, err);
    if (!*result) pool->failure = connection->failure;
    if (!postgres_is_open(connection) ||
        libpq.PQtransactionStatus(connection->raw) == PQTRANS_IDLE) {
        return *result != NULL;
    }
    postgres_close(connection);
    return *result && error_set(err, "a transaction cannot stay open between calls, so it was "
                                     "rolled back; send \"BEGIN; ...; COMMIT\" in one call");
}

static void explain_read_only(enum access access, struct error *err) {
    struct error cause = *err;
    error_format(err, "%s; %s; write in map, reduce or finish, or once with `darn eval`",
                 cause.message,
                 access == ACCESS_READ
                     ? "the top of a file runs whenever the job is loaded, so it may only read"
                     : "setup runs many times in a run, so it may only read and CREATE or ALTER");
}

/* In a transaction of its own, or in a trial under a savepoint. */
static bool run_alone(struct pool *pool, struct pooled *member, const struct request *request,
                      bool defines, PGresult **result, struct error *err) {
    struct postgres *connection = &member->connection;
    bool is_nested = pool->terms.is_trial;
    if (is_nested && !transaction_open(pool, member, err)) return false;
    const char *opening = defines ? "BEGIN; " LOCK_DEFINITIONS : "BEGIN; " READ_ONLY;
    if (is_nested) opening = defines ? "SAVEPOINT darn_alone" : "SAVEPOINT darn_alone; " READ_ONLY;
    if (defines) *pool->terms.is_queuing = true;
    bool ok = postgres_run(connection, opening, NULL, err) &&
              (*result = send_statement(connection, request, err)) &&
              postgres_run(connection, is_nested ? "RELEASE darn_alone" : "COMMIT", NULL, err);
    if (defines) *pool->terms.is_queuing = false;
    if (ok) return true;
    transaction_note_failure(pool, member, err);
    if (!defines && postgres_failed_with(connection, "25006")) {
        pool->failure.is_outage = false;
        explain_read_only(request->access, err);
    }
    struct error ignored;
    const char *undoing = is_nested ? "ROLLBACK TO darn_alone; RELEASE darn_alone" : "ROLLBACK";
    if (!postgres_run(connection, undoing, NULL, &ignored)) postgres_close(connection);
    return false;
}

static bool run_in_record(struct pool *pool, struct pooled *member, const struct request *request,
                          PGresult **result, struct error *err) {
    if (!transaction_begin_statement(pool, member, err)) return false;
    *result = send_statement(&member->connection, request, err);
    return transaction_end_statement(pool, member, *result, err);
}

static bool dispatch(struct pool *pool, struct pooled *member, const struct request *request,
                     PGresult **result, struct error *err) {
    enum verb verb = verb_of(request->sql);
    if (verb == VERB_COPY && !request->is_copy) return refuse_copy(err);
    if (request->access == ACCESS_FREE) return run_freely(pool, member, request, result, err);
    if (verb == VERB_CONTROL || (verb == VERB_ROLLBACK && request->access != ACCESS_RECORD)) {
        return error_set(err, "darn manages this transaction, so a record may send only a plain "
                              "BEGIN, COMMIT or ROLLBACK; pcall undoes a statement that fails");
    }
    if (request->access == ACCESS_RECORD) {
        return verb >= VERB_BEGIN ? transaction_control(pool, member, verb, err)
                                  : run_in_record(pool, member, request, result, err);
    }
    bool defines = request->access == ACCESS_DEFINE && verb == VERB_DEFINE;
    return verb >= VERB_BEGIN || run_alone(pool, member, request, defines, result, err);
}

bool request_run(struct pool *pool, const struct request *request, PGresult **result,
                 struct error *err) {
    *result = NULL;
    pool->failure = (struct postgres_failure){0};
    if (pool->is_set_back) return error_set(err, "%s", pool->setback.message);
    struct pooled *member = pool_obtain(pool, request->target, err);
    if (!member) return false;
    member->connection.should_stop = request->should_stop;
    member->connection.context = request->context;
    bool ok = dispatch(pool, member, request, result, err);
    member->connection.should_stop = NULL;
    member->has_settings |= ok && verb_may_change_session(request->sql);
    if (ok) return true;
    libpq.PQclear(*result);
    *result = NULL;
    return false;
}
