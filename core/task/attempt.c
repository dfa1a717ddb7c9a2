#include "core/task/attempt.h"

#include "core/base/memory.h"
#include "core/task/death.h"
#include "core/task/lookout.h"
#include "core/task/parking.h"
#include "core/task/sampler.h"
#include "core/task/sink.h"
#include "core/task/source/source.h"
#include "lua/journal/tokens.h"
#include "lua/library/spans.h"
#include "storage/fs/exchange.h"

#include <xxhash.h>

enum trouble { TROUBLE_NONE, TROUBLE_READING, TROUBLE_WRITING };

struct attempt_run {
    struct driver driver;
    struct workbench *bench;
    struct cursor *cursor;
    const struct assignment *assignment;
    struct arena *arena;
    struct source *source;
    struct sink sink;
    struct parking parking;
    struct journal *journal;
    struct lookout lookout;
    struct sampler emitting, silent;
    struct buffer scratch;

    struct source_record current;
    bool current_is_waiting; /* It was found before the host was started. */
    bool current_has_emitted;
    uint64_t next_index; /* In the task; the current record's until that is settled. */
    size_t next_excluded;
    uint64_t done, filtered;
    uint64_t calls, folds;
    bool may_fold;
    bool is_over, is_last;

    enum trouble trouble;
    struct error err;
};

static struct attempt_run *run_of(struct driver *driver) {
    return CONTAINER_OF(driver, struct attempt_run, driver);
}

static bool get_into(struct attempt_run *run, enum trouble trouble) {
    run->trouble = trouble;
    run->is_over = true;
    return false;
}

static void attend(struct attempt_run *run) {
    run->cursor->attention = false;
    run->cursor->records = run->next_index - run->assignment->begin;
    run->cursor->fraction = run->source->fraction(run->source);
    run->cursor->journal_is_full = journal_is_full(run->journal);
    if (run->cursor->stop) run->is_over = true;
}

static void park_current(struct attempt_run *run, const struct halt *halt) {
    parking_add(&run->parking, halt, source_record_to_park(&run->current, &run->scratch));
    run->cursor->has_parked = true;
    run->next_index++;
    if (parking_is_full(&run->parking)) run->is_over = true;
}

static void begin_current(struct attempt_run *run) {
    const struct record *record = &run->current.record;
    sink_begin(&run->sink, record->kind == RECORD_KEY ? record->bytes : (struct slice){0},
               position_of(run->assignment->split, run->current.ordinal));
}

static void commit_current(struct attempt_run *run) {
    if (!sink_commit(&run->sink, &run->err)) get_into(run, TROUBLE_WRITING);
    run->done++;
    run->next_index++;
}

static bool is_excluded(struct attempt_run *run) {
    const struct number_list *excluded = &run->assignment->excluded;
    return run->next_excluded < excluded->count &&
           excluded->items[run->next_excluded] == run->current.ordinal;
}

/* Deals with the current record if that takes no job code. */
static bool settle_without_lua(struct attempt_run *run) {
    const struct assignment *assignment = run->assignment;
    const struct source_record *current = &run->current;
    if (is_excluded(run)) {
        sink_leave_gap(&run->sink);
        run->next_excluded++;
        run->next_index++;
    } else if (assignment->condemned) {
        struct halt halt = death_halt(assignment->condemned, assignment->phase, true, run->arena);
        park_current(run, &halt);
    } else if (current->flaw) {
        sink_leave_gap(&run->sink);
        park_current(run, current->flaw);
    } else if (current->total) {
        begin_current(run);
        if (!sink_add(&run->sink, current->record.bytes, current->total, &run->err)) {
            get_into(run, TROUBLE_WRITING);
            return true;
        }
        commit_current(run);
    } else {
        return false;
    }
    return true;
}

/* Moves to the next record that needs job code. False when the attempt is over. */
static bool advance(struct attempt_run *run) {
    do {
        if (cursor_wants_attention(run->cursor)) attend(run);
        uint64_t limit = run->assignment->end - run->next_index;
        if (run->is_over || limit == 0) return false;
        uint64_t filtered;
        enum source_outcome outcome =
            run->source->next(run->source, limit, &run->current, &filtered, &run->err);
        if (outcome == SOURCE_FAILED) return get_into(run, TROUBLE_READING);
        run->filtered += filtered;
        run->next_index += filtered;
        if (outcome == SOURCE_END) {
            run->is_last = filtered < limit;
            run->is_over = true;
            return false;
        }
    } while (settle_without_lua(run));
    return true;
}

static bool next_record(struct driver *driver, struct record *record) {
    struct attempt_run *run = run_of(driver);
    if (!run->current_is_waiting && !advance(run)) return false;
    run->current_is_waiting = false;
    run->current_has_emitted = false;
    if (run->calls++ == 1) run->cursor->under_way = true;
    journal_enter(run->journal, run->current.ordinal);
    begin_current(run);
    *record = run->current.record;
    cursor_set_activity(run->cursor, activity_make(ACTIVITY_RECORD, run->next_index));
    return true;
}

static enum item_outcome next_item(struct driver *driver, struct item *item) {
    struct attempt_run *run = run_of(driver);
    if (run->trouble || run->current.flaw) return ITEM_FAILED;
    if (cursor_wants_attention(run->cursor)) attend(run);
    enum item_outcome outcome =
        run->source->next_item(run->source, item, &run->current.flaw, &run->err);
    if (outcome == ITEM_FAILED && !run->current.flaw) get_into(run, TROUBLE_READING);
    return outcome;
}

static uint64_t record_seed(struct driver *driver) {
    const struct attempt_run *run = run_of(driver);
    return source_record_seed(run->assignment, &run->current);
}

static bool find_line(struct driver *driver, uint64_t *line, struct error *err) {
    const struct attempt_run *run = run_of(driver);
    return source_record_line(run->assignment, &run->current, line, err);
}

static bool emit(struct driver *driver, struct slice key, const struct datum *value) {
    struct attempt_run *run = run_of(driver);
    run->current_has_emitted = true;
    return !run->trouble &&
           (sink_add(&run->sink, key, value, &run->err) || get_into(run, TROUBLE_WRITING));
}

static bool emit_strings(struct driver *driver, const struct slice *strings, size_t count,
                         const struct datum *value) {
    struct attempt_run *run = run_of(driver);
    run->current_has_emitted = true;
    return !run->trouble && (sink_add_strings(&run->sink, strings, count, value, &run->err) ||
                             get_into(run, TROUBLE_WRITING));
}

static void record_done(struct driver *driver) {
    struct attempt_run *run = run_of(driver);
    cursor_set_activity(run->cursor, ACTIVITY_OWN);
    sampler_offer(run->current_has_emitted ? &run->emitting : &run->silent, &run->current);
    commit_current(run);
}

static void record_failed(struct driver *driver, const struct halt *halt) {
    struct attempt_run *run = run_of(driver);
    cursor_set_activity(run->cursor, ACTIVITY_OWN);
    if (run->trouble) return;
    sink_rollback(&run->sink);
    if (run->current.flaw) halt = run->current.flaw;
    /* Earlier records may have taken the memory, so this one first gets a state of its own. */
    if (!halt || (halt->kind == HALT_MEMORY && run->calls > 1)) {
        run->is_over = true;
        return;
    }
    park_current(run, halt);
    if (host_outage(run->bench->host)->streak >= OUTAGE_STREAK) run->is_over = true;
}

static bool wants_stack(struct driver *driver, uint64_t signature) {
    return parking_wants_stack(&run_of(driver)->parking, signature);
}

/* One failure ends folding, so that a combiner that hangs costs one timeout and not one a key. */
static bool fold(void *context, const struct slice *values, size_t count, struct buffer *out) {
    struct attempt_run *run = context;
    struct host *host = run->bench->host;
    if (!run->may_fold || !host || host_is_spoiled(host)) return false;
    cursor_set_activity(run->cursor, activity_make(ACTIVITY_FOLD, run->folds++));
    run->may_fold = host_fold(host, values, count, out);
    cursor_set_activity(run->cursor, ACTIVITY_OWN);
    return run->may_fold;
}

static bool bracket(struct attempt_run *run, bool (*step)(struct host *), struct report *report) {
    cursor_set_activity(run->cursor, activity_make(ACTIVITY_BRACKET, run->calls));
    bool ok = step(run->bench->host);
    cursor_set_activity(run->cursor, ACTIVITY_OWN);
    if (ok) return true;
    const struct halt *halt = host_halt(run->bench->host);
    report->outcome = halt ? ATTEMPT_FAILED : ATTEMPT_ABANDONED;
    if (halt) schema_copy(&halt_schema, halt, run->arena, &report->halt);
    return false;
}

static bool call_job(struct attempt_run *run, struct report *report) {
    const struct assignment *assignment = run->assignment;
    run->bench->host = host_create(&assignment->version, assignment_job_part(assignment),
                                   &assignment->settings, heap_budget_bytes(&assignment->settings));
    journal_tell_effects(run->journal, &run->cursor->has_effects);
    journal_attach(run->journal, run->bench->host);
    host_use_pool(run->bench->host, run->bench->pool);
    run->lookout = (struct lookout){.bench = run->bench,
                                    .assignment = assignment,
                                    .journal = run->journal,
                                    .current = &run->current};
    lookout_post(&run->lookout);
    if (!bracket(run, host_start, report)) return false;
    run->current_is_waiting = true;
    host_run(run->bench->host, &run->driver);
    return true;
}

static void report_trouble(const struct attempt_run *run, struct report *report) {
    const char *message = arena_copy_text(run->arena, run->err.message);
    if (run->trouble == TROUBLE_WRITING) {
        report->outcome = ATTEMPT_BLOCKED;
        report->obstacle = message;
        return;
    }
    report->outcome = ATTEMPT_FAILED;
    report->halt =
        halt_without_stack(HALT_INPUT, site_of_phase(run->assignment->phase), message, message);
}

static void report_stretch(const struct attempt_run *run, struct written written,
                           struct report *report) {
    report->outcome = ATTEMPT_DONE;
    report->end = run->next_index;
    report->last = run->is_last;
    report->done = run->done;
    report->filtered = run->filtered;
    report->run_count = written.run_count;
    report->digest = written.digest;
    report->emitting = arena_copy(run->arena, buffer_slice(&run->emitting.records));
    report->silent = arena_copy(run->arena, buffer_slice(&run->silent.records));
    parking_list(&run->parking, run->arena, &report->parked);
    LIST_EACH (batch, &report->parked) schema_copy(&parked_batch_schema, batch, run->arena, batch);
}

static void report_counters(const struct attempt_run *run, struct report *report) {
    host_counters(run->bench->host, run->arena, &report->counters);
    LIST_EACH (counter, &report->counters) {
        counter->name = without_secrets(run->assignment, counter->name, run->arena);
    }
}

static bool is_wanted_though_large(const struct report *report, enum journal_appetite appetite) {
    LIST_EACH (batch, &report->parked) {
        if (batch->snapshots.count > 0 || appetite != JOURNALS_WITH_SNAPSHOTS) return true;
    }
    return appetite == JOURNALS_ALL || report->outcome == ATTEMPT_FAILED;
}

static void report_journal(struct attempt_run *run, struct report *report) {
    struct slice journal = journal_bytes(run->journal);
    if (journal.size == 0) return;
    report->journal_digest = XXH3_64bits(journal.data, journal.size);
    bool is_needed = journal.size <= SMALL_JOURNAL_BYTES ||
                     is_wanted_though_large(report, run->assignment->appetite);
    bool is_known = report->journal_digest == run->assignment->known_journal;
    if ((is_needed && !is_known) || run->lookout.captured_hits > 0) {
        report->journal = arena_copy(run->arena, journal);
    }
}

static void run_to_report(struct attempt_run *run, struct report *report) {
    if (!run->source->skip(run->source, run->assignment->begin, &run->err)) {
        get_into(run, TROUBLE_READING);
    }
    if (advance(run) && !call_job(run, report)) return;

    if (!run->trouble && run->source->confirm && !run->source->confirm(run->source, &run->err)) {
        get_into(run, TROUBLE_READING);
    }
    struct written written = {0};
    if (!run->trouble && !sink_finish(&run->sink, &written, &run->err)) {
        get_into(run, TROUBLE_WRITING);
    }
    if (run->trouble) {
        report_trouble(run, report);
        return;
    }
    struct host *host = run->bench->host;
    journal_enter(run->journal, JOURNAL_SCOPE_END);
    if (host && !host_is_spoiled(host) && !bracket(run, host_stop, report)) return;
    if (host) report_counters(run, report);
    report_stretch(run, written, report);
}

static void close_host(struct attempt_run *run, struct report *report) {
    struct host *host = atomic_exchange(&run->bench->host, NULL);
    if (!host) return;
    spans_report(host, run->arena, run->bench->spans);
    report->outage_streak = host_outage(host)->streak;
    report->has_been_served = host_outage(host)->has_been_served;
    cursor_set_activity(run->cursor, activity_make(ACTIVITY_BRACKET, run->calls + 1));
    host_free(host);
    cursor_set_activity(run->cursor, ACTIVITY_OWN);
}

void attempt_run(struct workbench *bench, const struct assignment *assignment, struct arena *arena,
                 struct report *report) {
    struct assignment own = *assignment; /* Its secrets may grow. */
    assignment = &own;
    size_t budget_bytes = buffer_budget_bytes(&assignment->settings);
    struct attempt_run run = {
        .driver = {next_record, next_item, record_seed, emit, emit_strings, record_done,
                   record_failed, wants_stack, find_line},
        .bench = bench,
        .cursor = bench->cursor,
        .assignment = assignment,
        .arena = arena,
        .source = source_open_for_work(assignment, bench->depot, budget_bytes),
        .parking.assignment = assignment,
        .journal = journal_record(&assignment->settings.secrets),
        .emitting = sampler_for(assignment->split_count),
        .silent = sampler_for(assignment->split_count),
        .next_index = assignment->begin,
        /* Only the start of a split is folded here; see `struct collector_settings`. */
        .may_fold = assignment->begin == 0 && !assignment->is_retry && !assignment->cautious,
    };
    struct collector_settings settings = {
        .depot = bench->depot,
        .budget_bytes = budget_bytes,
        .fold = run.may_fold ? fold : NULL,
        .fold_context = &run,
    };
    sink_open(&run.sink, assignment, bench->collector, settings);
    tokens_collect_in(run.journal, &own.settings.secrets, arena);
    run_to_report(&run, report);
    close_host(&run, report);
    /* No other task would fare better. */
    if (exchange_take_outage() && report->outcome == ATTEMPT_FAILED) {
        report->outage_streak = OUTAGE_STREAK;
    }
    report_journal(&run, report);
    journal_free(run.journal);
    sampler_free(&run.emitting);
    sampler_free(&run.silent);
    sink_close(&run.sink);
    run.source->close(run.source);
    parking_free(&run.parking);
    buffer_free(&run.scratch);
}
