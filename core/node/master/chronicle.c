#include "core/base/clock.h"
#include "core/node/master/private.h"
#include "core/node/telemetry/trace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#define RUN_TASK "run"
#define SUBMIT "submit"

enum { MESSAGE_LIMIT_BYTES = 1000 };

void chronicle_open(struct master *master) {
    struct telemetry_place place = telemetry_place_in(master->folder, "master", &master->scratch);
    master->chronicle.recorder = recorder_open(&place);
    log_copy_to(master->chronicle.recorder);
}

void chronicle_close(struct master *master) {
    log_copy_to(NULL);
    recorder_close(master->chronicle.recorder);
}

static void set_cause(struct chronicle *chronicle, struct slice name) {
    snprintf(chronicle->cause.text, sizeof chronicle->cause.text, "%.*s", (int)name.size,
             name.data);
}

/* Only what the master itself did can be a cause, and a schedule is never one. */
static void recall_cause(void *chronicle, const struct telemetry_batch *batch) {
    enum { NAME = 1, NEXT_HOST = 3, AGENT = 4 };
    struct datapoint row[TELEMETRY_COLUMN_LIMIT];
    for (struct slice rows = batch->rows; telemetry_row_take(&rows, batch->table, row);) {
        if (slice_equal(row[AGENT].text, slice_of_text("master")) &&
            row[NEXT_HOST].text.size == 0) {
            set_cause(chronicle, row[NAME].text);
        }
    }
}

static const char *find_cause(struct master *master) {
    struct chronicle *chronicle = &master->chronicle;
    if (*chronicle->cause.text) return chronicle->cause.text;
    struct telemetry_writer *store = recorder_store(chronicle->recorder);
    if (store) telemetry_writer_visit_last(store, TELEMETRY_TRACE_TASK, recall_cause, chronicle);
    if (*chronicle->cause.text) return chronicle->cause.text;
    /* After a reboot this repeats a row, which a query sees once. */
    trace_record(chronicle->recorder, &(struct operation){RUN_TASK, SUBMIT, "master", SUBMIT, NULL,
                                                          master->run.started_ms, TRACE_ROOT});
    set_cause(chronicle, slice_of_text(SUBMIT));
    return chronicle->cause.text;
}

static void record_caused(struct master *master, const struct operation *operation) {
    const char *cause = find_cause(master);
    trace_record(master->chronicle.recorder, operation);
    trace_link(master->chronicle.recorder, operation, "cause", cause);
}

void chronicle_note(struct master *master, const char *format, ...) {
    struct chronicle *chronicle = &master->chronicle;
    char label[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label, sizeof label, format, arguments);
    va_end(arguments);
    /* A number from the clock is one that no earlier master has used. */
    uint64_t now_ms = clock_wall_ms();
    chronicle->last_number = MAX(chronicle->last_number + 1, now_ms - master->run.started_ms);
    const char *name = arena_format(&master->scratch, RUN_TASK "/%" PRIu64, chronicle->last_number);
    record_caused(master,
                  &(struct operation){RUN_TASK, name, "master", label, NULL, now_ms, SUBMIT});
    set_cause(chronicle, slice_of_text(name));
}

void chronicle_state(struct master *master, const char *state) {
    if (strcmp(state, STATE_RUNNING) == 0 || strcmp(state, STATE_INTERRUPTED) == 0) return;
    chronicle_note(master, "%s", state);
    recorder_flush(master->chronicle.recorder);
}

static struct short_text task_of(const struct attempt *attempt) {
    return trace_task_name(attempt->task.phase, attempt->task.split);
}

void chronicle_schedule(struct member *member, const struct attempt *attempt) {
    if (!recording_is_on()) return;
    record_caused(member->master,
                  &(struct operation){task_of(attempt).text,
                                      trace_step_name(attempt->id, "schedule").text, "master",
                                      "schedule", member->name, clock_wall_ms(), TRACE_ROOT});
}

uint64_t chronicle_receive(struct master *master, const struct attempt *attempt) {
    find_cause(master);
    master->chronicle.cause = trace_step_name(attempt->id, "report");
    master->chronicle.has_stored_stretch = false;
    return clock_wall_ms();
}

void chronicle_conclude(struct master *master, const struct attempt *attempt,
                        const struct report *report, uint64_t received_ms) {
    if (!recording_is_on()) return;
    struct short_text task = task_of(attempt), name = trace_step_name(attempt->id, "report"),
                      end = trace_step_name(attempt->id, "end");
    const char *label = report->outcome == ATTEMPT_FAILED      ? "park"
                        : master->chronicle.has_stored_stretch ? "commit"
                                                               : "discard";
    struct operation operation = {task.text, name.text,   "master", label,
                                  NULL,      received_ms, end.text};
    trace_record(master->chronicle.recorder, &operation);
    trace_link(master->chronicle.recorder, &operation, "cause",
               trace_step_name(attempt->id, "schedule").text);
}

void chronicle_lose(struct member *member) {
    struct master *master = member->master;
    const struct attempt *attempt = member_attempt(member);
    if (!attempt || master->breakage) return;
    struct short_text task = task_of(attempt), name = trace_step_name(attempt->id, "lost"),
                      schedule = trace_step_name(attempt->id, "schedule");
    struct operation operation = {task.text, name.text,       "master",     "lose worker",
                                  NULL,      clock_wall_ms(), schedule.text};
    trace_record(master->chronicle.recorder, &operation);
    trace_link(master->chronicle.recorder, &operation, "cause", schedule.text);
    master->chronicle.cause = name;
}

void chronicle_event(struct member *member, const struct attempt *attempt, uint32_t event,
                     uint64_t records) {
    struct master *master = member->master;
    struct slice message = secrets_mask(
        &master->secrets, event_book_find(&master->book, event)->halt.message, &master->scratch);
    RECORD(master->chronicle.recorder, TELEMETRY_EVENT,
           point_text(arena_format(&master->scratch, "E%u", event)),
           point_text(trace_attempt_name(attempt->id).text), point_text(task_of(attempt).text),
           point_text(member->name), point_int(attempt->version), point_int(clock_wall_ms()),
           point_int(records), point_bytes(slice_at_most(message, MESSAGE_LIMIT_BYTES)));
}
