/* The first thread, which stands for the run itself. */
#include "core/client/ask.h"
#include "core/client/secrets.h"
#include "core/client/state.h"
#include "debugger/dap/adapter.h"

static void tell_stop(struct adapter *adapter, const char *state) {
    adapter->is_run_stopped = true;
    editor_tell(&adapter->editor, "stopped",
                "\"reason\":\"pause\",\"description\":%s,\"threadId\":%d,"
                "\"allThreadsStopped\":false,\"preserveFocusHint\":%s",
                editor_quote_text(&adapter->editor, state), RUN_THREAD,
                threads_are_stopped(adapter) ? "true" : "false");
}

bool run_thread_pause(struct adapter *adapter, struct request *request) {
    struct session *session = adapter->session;
    struct run_status status;
    struct notice notice;
    if (!ask_status(session, &status)) return false;
    if (state_is(&status, STATE_HELD)) {
        return error_set(&session->err, "the run is held already; 'retry' or 'skip' goes on");
    }
    if (!ask_quietly_to(session, MESSAGE_PAUSE, NULL, &notice)) return false;
    editor_answer(&adapter->editor, request, "%s", "");
    adapter->was_run_paused = true;
    tell_stop(adapter, STATE_PAUSED);
    return true;
}

/* `darn resume` would be a second follower, and would let go of tasks that are being debugged. */
static bool lift_pause(struct session *session) {
    return secrets_offer(session, NULL) &&
           ask_to(session, MESSAGE_FOLLOW, &(struct follow_request){.resume = true}) &&
           ask_to(session, MESSAGE_UNFOLLOW, NULL);
}

bool run_thread_continue(struct adapter *adapter, struct request *request) {
    bool is_followed = adapter->errands.count > 0;
    if (!(is_followed ? lift_pause(adapter->session) : console_start(adapter, "resume", NULL)))
        return false;
    adapter->was_run_paused &= !is_followed;
    adapter->is_run_stopped = false;
    editor_answer(&adapter->editor, request, "\"allThreadsContinued\":false");
    return true;
}

void run_thread_refresh(struct adapter *adapter, const struct run_status *status) {
    bool is_paused = state_is(status, STATE_PAUSED);
    bool stands =
        is_paused || state_is(status, STATE_INTERRUPTED) || state_is(status, STATE_FAILED);
    /* An errand may be about to set it going. */
    bool will_stay = adapter->errands.count == 0 || (is_paused && !adapter->was_run_paused);
    adapter->was_run_paused = is_paused;
    if (stands && will_stay && !adapter->is_run_stopped) tell_stop(adapter, status->state);
    if (!stands && adapter->is_run_stopped) {
        adapter->is_run_stopped = false;
        thread_tell_continued(adapter, RUN_THREAD);
    }
}

void run_thread_end(struct adapter *adapter) {
    struct run_status status;
    struct notice ignored;
    if (adapter->is_launched && ask_status(adapter->session, &status) &&
        state_is(&status, STATE_RUNNING)) {
        ask_quietly_to(adapter->session, MESSAGE_PAUSE, NULL, &ignored);
    }
}
