/* The adapter's loop: it takes the editor's requests, and between them looks at the run. */
#include "debugger/dap/dap.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/client/ask.h"
#include "core/client/console.h"
#include "core/client/state.h"
#include "debugger/dap/adapter.h"

#include <inttypes.h>

enum { LOOK_SPACING_MS = 100, LOG_BACKLOG_LIMIT_BYTES = 1 << 20 };

static void leave_run(struct adapter *adapter) {
    markers_free(adapter);
    threads_free(adapter);
    errands_end(&adapter->errands);
}

/* An editor kills its adapter as soon as it has the answer. */
static bool serve_disconnect(struct adapter *adapter, struct request *request) {
    (void)request;
    leave_run(adapter);
    run_thread_end(adapter);
    adapter->is_over = true;
    return true;
}

/* Every halt is shown, so there is nothing to filter. */
static bool serve_exception_breakpoints(struct adapter *adapter, struct request *request) {
    editor_answer(&adapter->editor, request, "\"breakpoints\":[]");
    return true;
}

static const struct service {
    const char *command;
    request_function *function;
    bool needs_run;
} SERVICES[] = {
    {"initialize", serve_initialize, false},
    {"launch", serve_launch, false},
    {"attach", serve_attach, false},
    {"disconnect", serve_disconnect, false},
    {"setExceptionBreakpoints", serve_exception_breakpoints, false},
    {"configurationDone", serve_configuration_done, true},
    {"setBreakpoints", serve_set_breakpoints, true},
    {"threads", serve_threads, true},
    {"stackTrace", serve_stack_trace, true},
    {"exceptionInfo", serve_exception_info, true},
    {"source", serve_source, true},
    {"scopes", serve_scopes, true},
    {"variables", serve_variables, true},
    {"setVariable", serve_set_variable, true},
    {"evaluate", serve_evaluate, true},
    {"stepIn", serve_step_in, true},
    {"next", serve_next, true},
    {"stepOut", serve_step_out, true},
    {"continue", serve_continue, true},
    {"pause", serve_pause, true},
    {"restartFrame", serve_restart_frame, true},
    {"restart", serve_restart, true},
};

static bool carry_out(struct adapter *adapter, struct request *request) {
    struct error *err = &adapter->session->err;
    for (const struct service *service = SERVICES; service < SERVICES + COUNT_OF(SERVICES);
         service++) {
        if (strcmp(service->command, request->command) != 0) continue;
        if (service->needs_run && !adapter->session->run) {
            return error_set(err, "there is no run yet; launch or attach first");
        }
        return service->function(adapter, request);
    }
    return error_set(err, "darn does not support the request '%s'", request->command);
}

static void end_turn(struct adapter *adapter) {
    if (adapter->session->has_lost_master) {
        adapter->has_cut_replays = true;
        adapter->event_revision = UINT64_MAX; /* A new master counts anew. */
    }
    session_end_command(adapter->session);
}

static void serve(struct adapter *adapter, struct request *request) {
    struct editor *editor = &adapter->editor;
    const char *reason = adapter->session->err.message;
    if (carry_out(adapter, request)) {
        if (!request->is_answered) editor_answer(editor, request, "%s", "");
    } else if (request->is_answered) {
        editor_say(editor, "%s", reason);
    } else {
        editor_refuse(editor, request, reason);
    }
    end_turn(adapter);
}

static bool pass_on_log(struct adapter *adapter, const struct run_status *status) {
    struct read_request position = {RUN_FILE_LOG, adapter->log_offset};
    struct slice lines;
    if (position.offset >= status->log_bytes) return true;
    if (status->log_bytes - position.offset > LOG_BACKLOG_LIMIT_BYTES) {
        editor_say(&adapter->editor, "left out %s of the log, which 'darn logs' has",
                   text_bytes(status->log_bytes - position.offset).text);
        adapter->log_offset = status->log_bytes;
        return true;
    }
    if (!ask_lines(adapter->session, &position, &lines)) return false;
    editor_print(&adapter->editor, "stderr", lines);
    adapter->log_offset = position.offset;
    return true;
}

static void consider_ending(struct adapter *adapter, const struct run_status *status) {
    if (!state_is_final(status) || adapter->errands.count > 0 || threads_are_stopped(adapter) ||
        adapter->log_offset < status->log_bytes) {
        return;
    }
    if (!adapter->is_launched)
        editor_say(&adapter->editor, "run %s is %s", status->id, status->state);
    editor_tell(&adapter->editor, "exited", "\"exitCode\":%d",
                state_is(status, STATE_DONE) ? EXIT_DONE : EXIT_FAILED);
    editor_tell(&adapter->editor, "terminated", "%s", "");
    adapter->is_watching = false;
}

static bool catch_up(struct adapter *adapter) {
    struct run_status status;
    if (!ask_status(adapter->session, &status) || !pass_on_log(adapter, &status)) return false;
    if (status.version != adapter->version) {
        if (!sources_refresh(adapter)) return false;
        markers_refresh(adapter);
    }
    if (status.event_revision != adapter->event_revision && !threads_refresh(adapter)) return false;
    adapter->event_revision = status.event_revision;
    if (adapter->has_cut_replays) {
        editor_say(&adapter->editor, "reached the master again; replays begin anew");
        threads_rewind(adapter);
        adapter->has_cut_replays = false;
    }
    run_thread_refresh(adapter, &status);
    consider_ending(adapter, &status);
    return true;
}

static void look_at_run(struct adapter *adapter) {
    bool is_lost = !catch_up(adapter);
    if (is_lost && !adapter->has_lost_run) {
        editor_say(&adapter->editor, "%s", adapter->session->err.message);
    }
    adapter->has_lost_run = is_lost;
    end_turn(adapter);
}

static void await_news(struct adapter *adapter) {
    struct pollfd watched[1 + 2 * ERRAND_LIMIT] = {{.fd = adapter->editor.input, .events = POLLIN}};
    poll(watched, 1 + errands_watch(&adapter->errands, watched + 1), LOOK_SPACING_MS);
    editor_listen(&adapter->editor);
    errands_tend(&adapter->errands, &adapter->editor);
}

static enum exit_status converse(struct adapter *adapter) {
    uint64_t next_look_ms = 0;
    while (!adapter->is_over && !interrupt_is_requested()) {
        struct request request;
        struct error err;
        enum taking taking = editor_take(&adapter->editor, &request, &err);
        if (taking == TAKEN_GARBAGE) {
            console_say("darn: this is not the Debug Adapter Protocol: %s", err.message);
            return EXIT_REFUSED;
        }
        if (taking == TAKEN_REQUEST) {
            serve(adapter, &request);
        } else if (adapter->editor.is_gone) {
            break;
        } else if (adapter->is_watching && clock_steady_ms() >= next_look_ms) {
            look_at_run(adapter);
            next_look_ms = clock_steady_ms() + LOOK_SPACING_MS;
        } else {
            await_news(adapter);
        }
    }
    return EXIT_DONE;
}

enum exit_status dap_main(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    struct adapter adapter = {
        .session = session, .first_column = 1, .event_revision = UINT64_MAX, .last_id = RUN_THREAD};
    editor_open(&adapter.editor);
    moves_listen(&adapter);
    enum exit_status status = converse(&adapter);
    interrupt_clear();
    leave_run(&adapter);
    LIST_FREE(&adapter.shelves);
    arena_free(&adapter.arena);
    editor_close(&adapter.editor);
    return status;
}
