#include "core/base/clock.h"
#include "storage/postgres/connection.h"
#include "storage/postgres/failure.h"

#include <poll.h>

/* A signal that comes just before a nap does not end it, so naps are short. A server that ignores a
 * cancellation is left before a worker would kill the executor for it. */
enum { NAP_MS = 50, CANCEL_GRACE_MS = 700, COPY_PIECE_BYTES = 256 << 10 };

struct wait {
    struct postgres *connection;
    uint64_t cancelled_ms; /* 0 until it is. */
};

static void cancel(PGconn *raw) {
    char reason[256];
    PGcancel *request = libpq.PQgetCancel(raw);
    libpq.PQcancel(request, reason, sizeof reason);
    libpq.PQfreeCancel(request);
}

static bool fail_as_stopped(struct postgres *self, struct error *err) {
    self->failure = (struct postgres_failure){.was_stopped = true};
    return error_set(err, "PostgreSQL: the statement was interrupted");
}

/* False if it gives up, which closes the connection. libpq reports a lost one with its results. */
static bool nap(struct wait *wait, short events, struct error *err) {
    struct postgres *self = wait->connection;
    if (wait->cancelled_ms && clock_steady_ms() - wait->cancelled_ms > CANCEL_GRACE_MS) {
        postgres_close(self);
        return fail_as_stopped(self, err);
    }
    struct pollfd watch = {.fd = libpq.PQsocket(self->raw), .events = events};
    int ready = poll(&watch, 1, NAP_MS);
    libpq.PQconsumeInput(self->raw);
    if (ready <= 0 && !wait->cancelled_ms && self->should_stop &&
        self->should_stop(self->context)) {
        wait->cancelled_ms = clock_steady_ms();
        cancel(self->raw);
    }
    return true;
}

static bool flush(struct wait *wait, struct error *err) {
    while (postgres_is_open(wait->connection) && libpq.PQflush(wait->connection->raw) == 1) {
        if (!nap(wait, POLLIN | POLLOUT, err)) return false;
    }
    return true;
}

static bool await_result(struct wait *wait, struct error *err) {
    while (postgres_is_open(wait->connection) && libpq.PQisBusy(wait->connection->raw)) {
        if (!nap(wait, POLLIN, err)) return false;
    }
    return true;
}

static bool is_error(const PGresult *result) {
    return result && libpq.PQresultStatus(result) == PGRES_FATAL_ERROR;
}

static bool begins_copy(const PGresult *result) {
    ExecStatusType status = libpq.PQresultStatus(result);
    return status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH;
}

/* Keeps the first error, or else the last result. */
static PGresult *collect(struct wait *wait, struct error *err) {
    struct postgres *self = wait->connection;
    PGresult *kept = NULL, *next;
    bool ok = flush(wait, err);
    while (ok && (ok = await_result(wait, err)) && (next = libpq.PQgetResult(self->raw))) {
        bool ends = begins_copy(next) || !postgres_is_open(self);
        if (is_error(kept)) {
            libpq.PQclear(next);
        } else {
            libpq.PQclear(kept);
            kept = next;
        }
        if (ends) break;
    }
    if (ok && kept && !is_error(kept)) return kept;
    if (ok && wait->cancelled_ms) fail_as_stopped(self, err);
    if (ok && !wait->cancelled_ms) failure_of_result(self, kept, err);
    libpq.PQclear(kept);
    return NULL;
}

static bool check_open(struct postgres *self, struct error *err) {
    if (postgres_is_open(self)) return true;
    self->failure = (struct postgres_failure){.is_outage = true};
    return error_set(err, "PostgreSQL: the connection was lost");
}

static PGresult *collect_if_sent(struct postgres *self, bool is_sent, struct error *err) {
    if (is_sent) return collect(&(struct wait){.connection = self}, err);
    failure_of_connection(self, "PostgreSQL", err);
    return NULL;
}

PGresult *postgres_query(struct postgres *self, const char *sql, const struct text_list *parameters,
                         struct error *err) {
    if (!check_open(self, err)) return NULL;
    int sent = parameters ? libpq.PQsendQueryParams(self->raw, sql, (int)parameters->count, NULL,
                                                    parameters->items, NULL, NULL, 0)
                          : libpq.PQsendQuery(self->raw, sql);
    return collect_if_sent(self, sent, err);
}

static bool drop(PGresult *result) {
    if (result) libpq.PQclear(result);
    return result != NULL;
}

bool postgres_run(struct postgres *self, const char *sql, const struct text_list *parameters,
                  struct error *err) {
    return drop(postgres_query(self, sql, parameters, err));
}

PGresult *postgres_describe(struct postgres *self, const char *sql, struct error *err) {
    if (!check_open(self, err) ||
        !drop(collect_if_sent(self, libpq.PQsendPrepare(self->raw, "", sql, 0, NULL), err)))
        return NULL;
    return collect_if_sent(self, libpq.PQsendDescribePrepared(self->raw, ""), err);
}

/* In a failed transaction COMMIT succeeds, with the tag ROLLBACK. */
bool postgres_commit(struct postgres *self, struct error *err) {
    PGresult *result = postgres_query(self, "COMMIT", NULL, err);
    if (!result) return false;
    bool has_committed = strcmp(libpq.PQcmdStatus(result), "COMMIT") == 0;
    libpq.PQclear(result);
    if (has_committed) return true;
    self->failure = (struct postgres_failure){0};
    return error_set(err, "PostgreSQL: the transaction had failed, and was rolled back");
}

/* libpq refuses data once the server has ended the COPY, whose result then says why. */
static PGresult *end_copy(struct wait *wait, const char *objection, struct error *err) {
    libpq.PQputCopyEnd(wait->connection->raw, objection);
    return collect(wait, err);
}

bool postgres_copy_put(struct postgres *self, struct slice bytes, struct error *err) {
    if (!check_open(self, err)) return false;
    struct wait wait = {.connection = self};
    while (bytes.size > 0) {
        struct slice piece = slice_at_most(bytes, COPY_PIECE_BYTES);
        bool is_taken = libpq.PQputCopyData(self->raw, piece.data, (int)piece.size) == 1;
        if (is_taken && !flush(&wait, err)) return false;
        if (!is_taken || wait.cancelled_ms) {
            drop(end_copy(&wait, "its data could not be sent", err));
            return false;
        }
        bytes = slice_after(bytes, piece.size);
    }
    return true;
}

PGresult *postgres_copy_finish(struct postgres *self, struct error *err) {
    return check_open(self, err) ? end_copy(&(struct wait){.connection = self}, NULL, err) : NULL;
}

bool postgres_copy_end(struct postgres *self, struct error *err) {
    return drop(postgres_copy_finish(self, err));
}

void postgres_copy_abandon(struct postgres *self) {
    struct error ignored;
    if (!postgres_is_open(self)) return;
    drop(end_copy(&(struct wait){.connection = self}, "darn abandoned it", &ignored));
}

int postgres_copy_get(struct postgres *self, char **row, struct error *err) {
    if (!check_open(self, err)) return -1;
    struct wait wait = {.connection = self};
    int size;
    while ((size = libpq.PQgetCopyData(self->raw, row, true)) == 0 && postgres_is_open(self)) {
        if (!nap(&wait, POLLIN, err)) return -1;
    }
    if (size > 0) return size;
    return drop(collect(&wait, err)) ? 0 : -1;
}
