#include "core/base/encoding/json.h"
#include "core/launch/hook.h"
#include "core/node/master/private.h"
#include "debugger/events/listing.h"

enum { RECORDS_SHOWN = 10, TEXT_LIMIT_BYTES = 4096, RUNNING_LIMIT = 32 };

struct alarm {
    struct master *master;
    struct process *process;
    TAILQ_ENTRY(alarm) among_alarms;
};

static void on_alarm_exit(void *owner, int status, int signal) {
    struct alarm *alarm = owner;
    if (signal) log_note("the --on-event command was ended by signal %d", signal);
    if (status) log_note("the --on-event command exited with status %d", status);
    TAILQ_REMOVE(&alarm->master->alarms, alarm, among_alarms);
    free(alarm);
}

static bool start(struct alarm *alarm, const struct event_status *event, struct error *err) {
    struct master *master = alarm->master;
    struct arena *scratch = &master->scratch;
    struct buffer json = {0};
    json_append_struct(&json, &event_status_schema, event);
    const char *variables[] = {
        arena_format(scratch, "DARN_RUN=%s", master->run.id),
        arena_format(scratch, "DARN_EVENT=%s", event->id),
        arena_format(scratch, "DARN_MESSAGE=%.*s", (int)event->message.size, event->message.data),
        NULL,
    };
    struct hook_plan plan = {
        .command = master->run.settings.on_event,
        .json = buffer_slice(&json),
        .variables = variables,
        .directory = settings_workplace(&master->run.settings, scratch),
        .on_exit = on_alarm_exit,
        .owner = alarm,
    };
    alarm->process = hook_start(&master->loop, &plan, err);
    buffer_free(&json);
    return alarm->process != NULL;
}

static bool has_room(const struct master *master, struct error *err) {
    unsigned running = 0;
    const struct alarm *alarm;
    TAILQ_FOREACH(alarm, &master->alarms, among_alarms) running++;
    return running < RUNNING_LIMIT || error_set(err, "%u are running already", running);
}

void alarm_raise(struct master *master, uint32_t event) {
    const struct halt *halt = &event_book_find(&master->book, event)->halt;
    log_note("E%u in %s: %.*s", event, site_name(halt->site), (int)halt->message.size,
             halt->message.data);
    if (!*master->run.settings.on_event || master->breakage || master->is_closing) return;
    struct run_view view = ledger_view(master);
    struct events_request request = {
        .event = event, .record_limit = RECORDS_SHOWN, .text_limit_bytes = TEXT_LIMIT_BYTES};
    struct event_status_list events = {0};
    struct alarm *alarm = memory_zeroed(1, sizeof *alarm);
    alarm->master = master;
    struct error err;
    if (has_room(master, &err) &&
        listing_of_events(&view, &request, &master->scratch, &events, &err) &&
        start(alarm, &events.items[0], &err)) {
        TAILQ_INSERT_TAIL(&master->alarms, alarm, among_alarms);
        return;
    }
    log_note("no --on-event command for E%u: %s", event, err.message);
    free(alarm);
}

void alarm_kill_all(struct master *master) {
    struct alarm *alarm;
    TAILQ_FOREACH(alarm, &master->alarms, among_alarms) {
        log_note("an --on-event command has outlasted the run's work for too long, and is killed");
        process_signal(alarm->process, SIGKILL);
    }
}
