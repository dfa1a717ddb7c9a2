/* Turns a worker's report into events, stored work and the scheduler's next input. */
#include "core/base/text.h"
#include "core/node/master/private.h"

#include <assert.h>

enum { STARVED_LIMIT = 1000 };

static void log_end(const struct member *member, const struct attempt *attempt,
                    const struct report *report) {
    if (member->master->run.settings.log_level != LOG_DEBUG) return;
    uint64_t parked = 0, stacks = 0;
    LIST_EACH (batch, &report->parked) {
        parked += batch->count;
        stacks += batch->halt.stack.count > 0;
    }
    log_note("%s leaves %s: %s done, %s parked, %s sent", member->name,
             task_title(attempt->task).text, text_count(report->done).text, text_count(parked).text,
             text_counted(stacks, "stack").text);
}

/* Gives each of the report's batches an id and an event. New events are added to `news`. */
static struct batch_list enter_batches(struct member *member, const struct attempt *attempt,
                                       const struct report *report, struct number_list *news) {
    struct master *master = member->master;
    struct batch_list batches = {0};
    LIST_EACH (parked, &report->parked) {
        bool is_news;
        const struct event *event =
            event_book_enter(&master->book, master->store, attempt->task.phase, attempt->version,
                             &parked->halt, &is_news);
        event_book_count_snapshots(&master->book, event->id, parked->snapshots.count);
        chronicle_event(member, attempt, event->id, parked->count);
        if (is_news) LIST_PUSH_IN(&master->scratch, news, event->id);
        struct batch batch = {
            .id = master->next_batch++, .event = event->id, .count = parked->count};
        LIST_PUSH_IN(&master->scratch, &batches, batch);
    }
    return batches;
}

static struct sched_input input_of(const struct report *report, struct batch_list batches) {
    switch (report->outcome) {
    case ATTEMPT_DONE:
        return (struct sched_input){
            SCHED_ATTEMPT_DONE,
            .done.stretch = {.end = report->end,
                             .last = report->last,
                             .done = report->done,
                             .filtered = report->filtered,
                             .output = {.worker = HOME_WORKER,
                                        .run_count = report->run_count,
                                        .digest = report->digest,
                                        .is_kept = report->is_kept}},
            .done.batches = batches,
        };
    case ATTEMPT_FAILED:
        assert(batches.count == 1);
        return (struct sched_input){SCHED_ATTEMPT_FAILED,
                                    .failed = {batches.items[0].id, batches.items[0].event}};
    case ATTEMPT_CRASHED:
        return (struct sched_input){SCHED_ATTEMPT_CRASHED,
                                    .crashed = {report->in_record, report->record, report->cause}};
    case ATTEMPT_STARVED:
        return (struct sched_input){SCHED_ATTEMPT_STARVED,
                                    .starved = {report->starved_output, report->missing}};
    case ATTEMPT_UNCOMMITTED: return (struct sched_input){.kind = SCHED_ATTEMPT_UNCOMMITTED};
    default: return (struct sched_input){.kind = SCHED_ATTEMPT_ABANDONED};
    }
}

static const char *on_node(const struct member *member, const char *text) {
    if (!master_has_guests(member->master)) return text;
    return arena_format(&member->master->scratch, "on %s: %s", member->name, text);
}

/* The loss of one worker can starve all the others at once. */
static void weigh_starvation(struct master *master, const struct member *member,
                             const struct report *report) {
    if (master->starved_in_a_row++ == 0 && master_has_guests(master) && *report->obstacle) {
        log_note("%s cannot fetch a partition: %s", member->name, report->obstacle);
    }
    if (master->starved_in_a_row < STARVED_LIMIT + master->crew.count * SCHED_UNREACHABLE_LIMIT)
        return;
    master->starved_in_a_row = 0;
    course_fail(master, arena_format(&master->scratch,
                                     "the workers cannot read each other's partitions\n%s",
                                     on_node(member, report->obstacle)));
}

/* This comes before the step, which would otherwise assign the same work again. */
static void weigh_outcome(struct master *master, const struct member *member,
                          const struct attempt *attempt, const struct report *report) {
    if (report->outcome == ATTEMPT_DONE) master->starved_in_a_row = 0;
    course_weigh_outage(master, report);
    if (report->outcome == ATTEMPT_DONE && phase_kind(attempt->task.phase) == PHASE_OUTPUT) {
        master->standing.guarded_formulas = report->guarded_formulas;
        ledger_save_standing(master);
    }
    stragglers_note_finish(member, attempt, report);
    if (report->outcome == ATTEMPT_BLOCKED) course_fail(master, on_node(member, report->obstacle));
    if (report->outcome == ATTEMPT_CRASHED) {
        log_note("%s lost its executor in %s", member->name, task_title(attempt->task).text);
    }
    if (report->outcome == ATTEMPT_STARVED) weigh_starvation(master, member, report);
    bool is_current = attempt->version == master_version(master)->number;
    if (report->parked.count > 0 && is_current && master->run.settings.on_error == ON_ERROR_FAIL) {
        struct slice message = report->parked.items[0].halt.message;
        course_fail(master, arena_copy(&master->scratch, message).data);
    }
}

void reports_take(struct member *member, const struct report *given) {
    struct master *master = member->master;
    if (master->breakage) return;
    const struct attempt *open = member_attempt(member);
    if (!open || open->id != given->attempt) return;
    struct attempt attempt = *open;
    uint64_t received_ms = chronicle_receive(master, &attempt);

    struct report report = *given;
    keeping_weigh(member, &report);
    pledges_weigh(master, &attempt, &report);

    /* A failed task is stored as a batch of no records. */
    struct parked_batch task = {.halt = report.halt};
    if (report.outcome == ATTEMPT_FAILED) report.parked = (struct parked_batch_list){&task, 1, 1};
    log_end(member, &attempt, &report);
    weigh_outcome(master, member, &attempt, &report);
    uint64_t journal = evidence_take_journal(master, member, &attempt, &report);
    LIST_EACH (parked, &report.parked) {
        parked->version = attempt.version;
        parked->begin = attempt.begin;
        parked->journal = journal;
    }

    struct number_list news = {0};
    master->report = &report;
    master->report_first_batch = master->next_batch;
    struct sched_input input = input_of(&report, enter_batches(member, &attempt, &report, &news));
    input.worker = member->number;
    input.attempt = attempt.id;
    work_step(master, input);
    master->report = NULL;
    keeping_review(master, &report);
    chronicle_conclude(master, &attempt, &report, received_ms);

    LIST_EACH (id, &news) alarm_raise(master, (uint32_t)*id);
    if (store_uncommitted_bytes(master->store) > STORE_TRANSACTION_BYTES) ledger_commit(master);
}
