#include "core/client/query/alerts.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/client/console.h"
#include "core/client/query/answer_json.h"
#include "core/client/query/answer_text.h"
#include "core/launch/hook.h"

enum { PATIENCE_MS = 60000, LOOK_EVERY_MS = 100, MESSAGE_LIMIT_BYTES = 4096 };

struct vigil {
    uv_timer_t timer;
    struct process *process;
    uint64_t deadline_ms;
};

static void on_command_exit(void *owner, int status, int signal) {
    struct vigil *vigil = owner;
    if (signal && !interrupt_is_requested())
        console_say("darn: the --on-alert command was ended by signal %d", signal);
    if (status) console_say("darn: the --on-alert command exited with status %d", status);
    uv_close((uv_handle_t *)&vigil->timer, NULL);
}

static void look(uv_timer_t *timer) {
    struct vigil *vigil = CONTAINER_OF(timer, struct vigil, timer);
    bool is_overdue = clock_steady_ms() >= vigil->deadline_ms;
    if (!is_overdue && !interrupt_is_requested()) return;
    if (is_overdue)
        console_say("darn: the --on-alert command has run for %s", text_duration(PATIENCE_MS).text);
    process_signal(vigil->process, SIGKILL);
    uv_timer_stop(timer);
}

static void run_to_end(struct hook_plan plan) {
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct vigil vigil = {.deadline_ms = clock_steady_ms() + PATIENCE_MS};
    struct error err;
    plan.on_exit = on_command_exit;
    plan.owner = &vigil;
    vigil.process = hook_start(&loop, &plan, &err);
    if (vigil.process) {
        uv_timer_init(&loop, &vigil.timer);
        uv_timer_start(&vigil.timer, look, LOOK_EVERY_MS, LOOK_EVERY_MS);
    } else {
        console_say("darn: cannot run the --on-alert command: %s", err.message);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
}

static void announce(const struct alert_audience *audience, const struct relation *alert,
                     const struct value *row, const char *state, int64_t now_ms) {
    struct arena arena = {0};
    struct buffer fields = {0}, json = {0};
    answer_append_fields(&fields, row, alert->width);
    if (audience->is_shown)
        console_say("alert %s: %s %s", state, alert->name, buffer_text(&fields));
    if (audience->command) {
        answer_append_json_alert(&json, alert, row, state, now_ms);
        const char *variables[] = {
            arena_format(&arena, "DARN_ALERT=%s", alert->name),
            arena_format(&arena, "DARN_STATE=%s", state),
            arena_format(&arena, "DARN_MESSAGE=%.*s", MESSAGE_LIMIT_BYTES, buffer_text(&fields)),
            NULL,
        };
        run_to_end(
            (struct hook_plan){audience->command, buffer_slice(&json), .variables = variables});
    }
    buffer_free(&fields);
    buffer_free(&json);
    arena_free(&arena);
}

void alerts_announce(const struct alert_audience *audience, const struct answer_changes *changes,
                     int64_t now_ms) {
    LIST_EACH (table, &changes->tables) {
        if (!table->relation->is_alert) continue;
        for (size_t i = 0; i < table->removed.count && !interrupt_is_requested(); i++) {
            announce(audience, table->relation, answer_row(&table->removed, i), "cleared", now_ms);
        }
        for (size_t i = 0; i < table->added.count && !interrupt_is_requested(); i++) {
            announce(audience, table->relation, answer_row(&table->added, i), "raised", now_ms);
        }
    }
}
