#include "core/task/commit.h"

#include "core/base/memory.h"
#include "core/task/commit_site.h"
#include "core/task/death.h"
#include "storage/postgres/commits.h"
#include "storage/postgres/transaction.h"

#include <inttypes.h>

struct ending {
    struct workbench *bench;
    const struct assignment *assignment;
    struct arena *arena;
    struct report *report;
    struct error err;
};

void commit_begin_stretch(struct workbench *bench, const struct assignment *assignment) {
    bench->pool->terms = (struct stretch_terms){
        .run = assignment->run_token,
        .is_trial = assignment->is_trial,
        .takes_turns = assignment->takes_turns || assignment->is_trial,
        .checks_each_record = assignment->checks_each_record || assignment->is_trial,
        .is_queuing = &bench->cursor->is_queuing,
        .has_written = &bench->cursor->has_written,
    };
}

static void park_task(struct ending *self, const char *what, const char *cause) {
    const char *message = without_secrets(
        self->assignment, arena_format(self->arena, "%s: %s", what, cause), self->arena);
    *self->report = (struct report){
        .outcome = ATTEMPT_FAILED,
        .halt =
            halt_without_stack(HALT_ERROR, site_of_phase(self->assignment->phase), what, message),
    };
}

static void set_back(struct ending *self, enum attempt_outcome outcome, const char *cause) {
    if (self->assignment->setbacks + 1 >= SETBACK_LIMIT) {
        park_task(self, "the task's transaction failed again and again", cause);
        return;
    }
    *self->report = (struct report){
        .outcome = outcome, .obstacle = without_secrets(self->assignment, cause, self->arena)};
}

static struct commit_key key_of(const struct assignment *assignment, const char *table,
                                uint64_t attempt, struct arena *arena) {
    return (struct commit_key){assignment->run_token, arena_format(arena, "%" PRIu64, attempt),
                               table};
}

/* The writer is within its transaction, and may have changed its search path, so this takes a
 * connection of its own. */
static bool enrol(struct ending *self, struct pooled *writer) {
    struct postgres aside = {0};
    bool ok =
        postgres_connect(&aside, writer->target, &self->err) &&
        commits_enrol(&aside, self->assignment->run_token, &writer->commits_table, &self->err);
    postgres_close(&aside);
    return ok;
}

/* Whoever settles the pledge waits for this transaction, so the server must end it if this machine
 * vanishes. */
static bool claim(struct ending *self, struct pooled *writer) {
    static const char LIMITS[] = "SET LOCAL idle_in_transaction_session_timeout = '10min'; "
                                 "SET LOCAL lock_timeout = 0";
    if (!writer->commits_table && !enrol(self, writer)) {
        park_task(self, "the task's writes cannot be committed", self->err.message);
        self->report->outage_streak = OUTAGE_STREAK; /* No other task would fare better. */
        return false;
    }
    struct commit_key key =
        key_of(self->assignment, writer->commits_table, self->assignment->attempt, self->arena);
    if (postgres_run(&writer->connection, LIMITS, NULL, &self->err) &&
        commits_claim(&writer->connection, key, &self->err)) {
        return true;
    }
    set_back(self, ATTEMPT_SET_BACK, self->err.message);
    return false;
}

bool commit_pledge(struct workbench *bench, const struct pledge *pledge, struct error *err) {
    struct frame frame;
    fflush(stdout);
    return channel_send(bench->worker, MESSAGE_PLEDGE, pledge, err) &&
           channel_receive(bench->worker, &frame, err) &&
           (frame.kind == MESSAGE_PLEDGED || error_set(err, "the master gave no leave to commit"));
}

static bool pledge(struct ending *self, const struct pooled *writer) {
    struct pledge message = {
        .report = *self->report,
        .site = commit_site_describe(self->assignment, writer->target, writer->commits_table,
                                     self->arena),
    };
    message.report.attempt = self->assignment->attempt;
    if (commit_pledge(self->bench, &message, &self->err)) return true;
    *self->report = (struct report){.outcome = ATTEMPT_ABANDONED};
    return false;
}

static void commit(struct ending *self, struct pooled *writer) {
    if (!claim(self, writer) || !pledge(self, writer)) return;
    if (postgres_commit(&writer->connection, &self->err)) {
        writer->transaction = (struct transaction){0};
        *self->report = (struct report){.outcome = ATTEMPT_COMMITTED};
    } else {
        bool is_chance = postgres_failed_by_chance(&writer->connection);
        set_back(self, is_chance ? ATTEMPT_SET_BACK : ATTEMPT_REFUSED, self->err.message);
    }
}

static void end_stretch(struct ending *self) {
    const struct assignment *assignment = self->assignment;
    const struct report *report = self->report;
    struct pool *pool = self->bench->pool;
    struct pooled *writer = NULL;
    bool makes_stretch =
        report->outcome == ATTEMPT_DONE && (report->end > assignment->begin || report->last);
    if (!pool->is_set_back && makes_stretch && !assignment->is_trial) {
        transaction_find_writer(pool, &writer, &self->err);
    }
    if (pool->is_set_back) {
        set_back(self, ATTEMPT_SET_BACK, pool->setback.message);
    } else if (writer && assignment->recomputes) {
        park_task(self, "the task cannot be computed again", "this time it writes to PostgreSQL");
    } else if (writer) {
        commit(self, writer);
    }
}

void commit_end_stretch(struct workbench *bench, const struct assignment *assignment,
                        struct arena *arena, struct report *report) {
    end_stretch(&(struct ending){
        .bench = bench, .assignment = assignment, .arena = arena, .report = report});
    pool_release(bench->pool);
}

void commit_settle(struct workbench *bench, const struct assignment *assignment,
                   struct arena *arena, struct report *report) {
    struct postgres connection = {.should_stop = cursor_is_asked_to_stop, .context = bench->cursor};
    struct commit_key key = key_of(assignment, assignment->site.table, assignment->settles, arena);
    struct error err;
    bool has_committed;
    const char *target = commit_site_target(assignment, arena, &err);
    if (target && postgres_connect(&connection, target, &err) &&
        commits_settle(&connection, key, &has_committed, &err)) {
        report->outcome = has_committed ? ATTEMPT_COMMITTED : ATTEMPT_UNCOMMITTED;
    } else {
        report->outcome = connection.failure.was_stopped ? ATTEMPT_ABANDONED : ATTEMPT_IN_DOUBT;
        report->obstacle = without_secrets(assignment, err.message, arena);
    }
    postgres_close(&connection);
}
