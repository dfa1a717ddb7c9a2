#include "core/task/load/load.h"

#include "core/task/commit.h"
#include "core/task/load/sieve.h"
#include "storage/postgres/commits.h"
#include "storage/postgres/dial.h"

/* Pieces are small enough for the socket to hold, so the server has work while the next is made. */
enum { SEND_BYTES = 32 << 10, TRY_LIMIT = 3 };

enum load_outcome {
    LOAD_SETTLED, /* Committed, or with rows parked. */
    LOAD_REFUSED, /* Perhaps for some row. */
    LOAD_FAILED,
};

struct load {
    const struct assignment *assignment;
    const struct table_shape *shape;
    struct arena *arena;
    struct postgres connection;
    struct postgres_table table;
    struct rows rows;
    struct filling filling;
    struct parking parking;
    uint64_t taken; /* The rows that the sieve found the table to accept. */
    struct error err;
};

static bool claim(struct load *load, const char *name) {
    struct commit_key key = {.run = load->assignment->run_token, .name = name};
    return commits_claim(&load->connection, key, &load->err);
}

/* The master cannot know of an append whose report it never got. */
static bool claim_permit(struct load *load) {
    if (load->shape->mode != LOAD_APPEND) return true;
    if (claim(load, arena_format(load->arena, "%s to %s", load->assignment->load_permit,
                                 load->table.name)))
        return true;
    if (!postgres_failed_with(&load->connection, COMMITS_KEY_TAKEN)) return false;
    return error_set(&load->err,
                     "this run appended its rows to %s before it was redone; to append them "
                     "again, run: darn retry --from-start --repeat-writes",
                     load->table.name);
}

static enum load_outcome outcome_of_failure(const struct load *load) {
    return filling_may_blame_rows(&load->filling) ? LOAD_REFUSED : LOAD_FAILED;
}

static enum load_outcome send_rows(struct load *load, struct buffer *lines) {
    enum row_outcome outcome;
    do {
        outcome = rows_next(&load->rows, lines, &load->err);
        if (outcome == ROW_MISFIT || outcome == ROW_FAILED) {
            postgres_copy_abandon(&load->connection);
            return outcome == ROW_MISFIT ? LOAD_REFUSED : LOAD_FAILED;
        }
        if (lines->size < SEND_BYTES && outcome != ROW_END) continue;
        if (!postgres_copy_put(&load->connection, buffer_slice(lines), &load->err))
            return outcome_of_failure(load);
        lines->size = 0;
    } while (outcome != ROW_END);
    return LOAD_SETTLED;
}

/* A failed export, a wrong filter and a skip of everything all end in no rows. */
static bool check_leaves_rows(struct load *load) {
    return load->rows.count > 0 || !load->filling.has_deleted || load->shape->allows_empty ||
           error_set(&load->err,
                     "the result has no rows, so %s keeps its own; check the input, or to empty "
                     "the table give the job's output allow_empty = true",
                     load->table.name);
}

static bool commit(struct load *load) {
    struct pledge pledge = {.report.attempt = load->assignment->attempt};
    load->connection.failure = (struct postgres_failure){0};
    return check_leaves_rows(load) && commit_pledge(load->rows.bench, &pledge, &load->err) &&
           postgres_commit(&load->connection, &load->err);
}

/* One statement is the fastest way, and lets a row refer to one that comes after it. */
static enum load_outcome fill_at_once(struct load *load) {
    if (!filling_begin_batch(&load->filling, &load->err)) return LOAD_FAILED;
    struct buffer lines = {0};
    enum load_outcome outcome = send_rows(load, &lines);
    buffer_free(&lines);
    if (outcome != LOAD_SETTLED) return outcome;
    bool ok = filling_end_batch(&load->filling, load->rows.count, &load->err) && commit(load);
    return ok ? LOAD_SETTLED : outcome_of_failure(load);
}

static enum load_outcome fill_through_sieve(struct load *load) {
    bool ok = sieve_run(&load->rows, &load->filling, &load->parking, &load->taken, &load->err) &&
              (load->parking.bays.count > 0 || commit(load));
    return ok ? LOAD_SETTLED : LOAD_FAILED;
}

/* The claim waits for the transaction of any earlier attempt to end. */
static enum load_outcome transact(struct load *load, bool sifts) {
    struct postgres *connection = &load->connection;
    rows_rewind(&load->rows);
    const char *begin =
        libpq.PQtransactionStatus(connection->raw) == PQTRANS_IDLE ? "BEGIN" : "ROLLBACK; BEGIN";
    if (!postgres_run(connection, begin, NULL, &load->err) ||
        !postgres_run(connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", NULL,
                      &load->err)) {
        return LOAD_FAILED;
    }
    if (!claim(load, load->assignment->load_round)) {
        bool is_done = postgres_failed_with(connection, COMMITS_KEY_TAKEN) &&
                       rows_pass_over(&load->rows, &load->err);
        return is_done ? LOAD_SETTLED : LOAD_FAILED;
    }
    if (!claim_permit(load) || !filling_prepare(&load->filling, sifts, &load->err))
        return LOAD_FAILED;
    return sifts ? fill_through_sieve(load) : fill_at_once(load);
}

static bool connect_and_fill(struct load *load) {
    const struct assignment *assignment = load->assignment;
    struct postgres *connection = &load->connection;
    struct text_list columns;
    if (!postgres_dial(connection, load->shape->connection, &assignment->settings, &load->err) ||
        !table_describe(connection, &assignment->version.shape.output, load->arena, &load->table,
                        &load->err) ||
        !commits_prepare(connection, &load->err) ||
        !rows_choose_columns(&load->rows, load->arena, &columns, &load->err)) {
        return false;
    }
    load->filling = filling_plan(connection, load->shape, &load->table, &columns, load->arena);
    enum load_outcome outcome = transact(load, false);
    return (outcome == LOAD_REFUSED ? transact(load, true) : outcome) == LOAD_SETTLED;
}

static void report_rows(const struct load *load, struct report *report) {
    uint64_t done = load->parking.bays.count > 0 ? load->taken : load->rows.count;
    *report = (struct report){
        .outcome = ATTEMPT_DONE, .last = true, .done = done, .end = load->assignment->begin + done};
    parking_list(&load->parking, load->arena, &report->parked);
    LIST_EACH (batch, &report->parked) {
        schema_copy(&parked_batch_schema, batch, load->arena, batch);
        report->end += batch->count;
    }
}

static void report_failure(const struct load *load, struct report *report) {
    const char *message = without_secrets(load->assignment, load->err.message, load->arena);
    *report = (struct report){.outcome = load->rows.bench->cursor->stop ? ATTEMPT_ABANDONED
                                                                        : ATTEMPT_FAILED,
                              .halt = halt_without_stack(HALT_TABLE, SITE_TABLE, message, message)};
}

/* Returns whether another try may fare better. */
static bool try_once(struct workbench *bench, const struct assignment *assignment,
                     struct arena *arena, struct report *report) {
    struct load load = {
        .assignment = assignment,
        .shape = &assignment->version.shape.output.table,
        .arena = arena,
        .connection = {.should_stop = cursor_is_asked_to_stop, .context = bench->cursor},
        .rows = {.bench = bench, .assignment = assignment, .table = &load.table},
        .parking.assignment = assignment,
    };
    (connect_and_fill(&load) ? report_rows : report_failure)(&load, report);
    bool is_by_chance = report->outcome == ATTEMPT_FAILED && load.connection.raw &&
                        postgres_failed_by_chance(&load.connection);
    postgres_close(&load.connection);
    rows_free(&load.rows);
    parking_free(&load.parking);
    return is_by_chance;
}

void load_run(struct workbench *bench, const struct assignment *assignment, struct arena *arena,
              struct report *report) {
    for (int tries = 1; try_once(bench, assignment, arena, report) && tries < TRY_LIMIT; tries++)
        continue;
}
