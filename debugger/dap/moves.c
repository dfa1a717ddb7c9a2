/* Opens a thread's replay, and moves it. */
#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/client/ask.h"
#include "core/client/versions/proposal.h"
#include "debugger/dap/adapter.h"

#include <inttypes.h>
#include <sys/param.h>

enum { SHOWN_EMIT_BYTES = 4096 };

static struct editor *editor_of(struct replay_listener *listener) {
    return &CONTAINER_OF(listener, struct adapter, listener)->editor;
}

static void on_print(struct replay_listener *listener, struct slice text) {
    editor_print(editor_of(listener), "stdout", text);
}

static void on_rest(struct replay_listener *listener, struct slice withheld) {
    editor_print(editor_of(listener), "console", withheld);
}

static bool wants_stop(struct replay_listener *listener) {
    uint64_t deadline_ms = CONTAINER_OF(listener, struct adapter, listener)->probe_deadline_ms;
    if (deadline_ms && clock_steady_ms() >= deadline_ms) return true;
    return interrupt_is_requested() || editor_wants_stop(editor_of(listener));
}

void moves_listen(struct adapter *adapter) {
    adapter->listener = (struct replay_listener){on_print, on_rest, wants_stop};
}

static void remark_on_standpoint(struct adapter *adapter, const struct thread *thread) {
    const struct standpoint *standpoint = replay_standpoint(thread->replay);
    if (standpoint->fidelity != FIDELITY_UNJUDGED) {
        editor_say(&adapter->editor, "%s: %s", fidelity_name(standpoint->fidelity),
                   standpoint->reason);
    } else if (*standpoint->reason) {
        editor_say(&adapter->editor, "%s", standpoint->reason);
    }
    LIST_EACH (name, &standpoint->c_modules) {
        editor_say(&adapter->editor,
                   "the job loads the C module %s, whose effects in a replay are real, on this "
                   "machine; 'allow' replays it all the same",
                   *name);
    }
}

void thread_arrive(struct adapter *adapter, struct thread *thread) {
    variables_forget(adapter, thread);
    remark_on_standpoint(adapter, thread);
    thread_tell_stop(adapter, thread, true);
}

static bool stacks_differ(const struct stack_frame_list *a, const struct stack_frame_list *b) {
    bool differ = a->count != b->count;
    for (size_t i = 0; !differ && i < a->count; i++) differ = a->items[i].line != b->items[i].line;
    return differ;
}

/* A record's number in its event rises whenever an earlier one halts. */
static bool find_number(struct adapter *adapter, const struct thread *thread, uint64_t *number) {
    struct session *session = adapter->session;
    struct incidents_request request = {thread->event, .limit = 10 * THREADS_PER_EVENT};
    struct incidents_reply reply;
    if (!ask(session, MESSAGE_GET_INCIDENTS, &request, MESSAGE_INCIDENTS, &session->arena, &reply))
        return false;
    for (*number = 1; *number <= reply.incidents.count; ++*number) {
        if (thread_is(thread, &reply.incidents.items[*number - 1])) return true;
    }
    return error_set(&session->err, "the record is no longer among the first of E%" PRIu32,
                     thread->event);
}

static struct replay *open_replay(struct adapter *adapter, const struct thread *thread) {
    struct session *session = adapter->session;
    for (uint64_t number; find_number(adapter, thread, &number) && session_open_outpost(session);) {
        struct replay_plan plan = {session_master_address(session),
                                   thread->event,
                                   SCOPE_RECORD,
                                   number,
                                   adapter->is_live,
                                   &adapter->listener};
        struct replay *replay = replay_open(&plan, &session->err);
        if (!replay || thread_is(thread, replay_incident(replay))) return replay;
        replay_close(replay);
    }
    return NULL;
}

bool thread_open(struct adapter *adapter, struct thread *thread) {
    struct session *session = adapter->session;
    adapter->focus = thread->id;
    if (thread->replay) return true;
    struct replay *replay = open_replay(adapter, thread);
    if (!replay || !replay_begin(replay, &session->err)) {
        replay_close(replay);
        return false;
    }
    thread->replay = replay;
    remark_on_standpoint(adapter, thread);
    if (!thread->has_exited &&
        stacks_differ(&thread->incident.halt.stack, &thread_halt(thread)->stack)) {
        thread_tell_stop(adapter, thread, true);
    }
    return true;
}

/* Loading and setup are not counted as records. */
static bool has_got_to_records(const struct thread *thread) {
    enum site site = thread->incident.halt.site;
    return (site == SITE_LOAD || site == SITE_SETUP) &&
           replay_standpoint(thread->replay)->has_record;
}

static void report_ending(struct adapter *adapter, const struct thread *thread,
                          struct replay_tally before, size_t earlier_row_bytes) {
    struct editor *editor = &adapter->editor;
    struct replay_summary summary = replay_summary(thread->replay);
    struct slice rows = slice_after(replay_output(thread->replay).rows, earlier_row_bytes);
    if (summary.is_in_place) {
        editor_say(editor, "the task runs on");
    } else if (summary.tally.halted > before.halted) {
        editor_say(editor, "the record fails; restart tries it with the files as they now are");
    } else {
        editor_say(editor, "%s finishes, and emits%s",
                   has_got_to_records(thread) ? site_name(thread->incident.halt.site)
                                              : "the record",
                   rows.size ? ":" : " nothing");
        editor_print(editor, "console", slice_at_most(rows, SHOWN_EMIT_BYTES));
        if (rows.size > SHOWN_EMIT_BYTES) editor_say(editor, "...");
        if (summary.is_edited) editor_say(editor, "'commit --retry' ships the edit to the run");
    }
}

/* A thread is one record, so it exits where its replay goes on to another. */
static bool make_move(struct adapter *adapter, struct thread *thread, enum move move) {
    struct replay_tally before = replay_summary(thread->replay).tally;
    size_t row_bytes = replay_output(thread->replay).rows.size;
    markers_arm(adapter, thread->replay);
    bool ok = replay_move(thread->replay, move, &adapter->session->err);
    struct replay_tally after = replay_summary(thread->replay).tally;
    bool has_ended = after.done + after.halted > before.done + before.halted ||
                     replay_standpoint(thread->replay)->standing >= AT_END ||
                     has_got_to_records(thread);
    if (has_ended) {
        report_ending(adapter, thread, before,
                      MIN(row_bytes, replay_output(thread->replay).rows.size));
        thread_exit(adapter, thread);
    } else {
        thread_arrive(adapter, thread);
    }
    return ok;
}

/* The protocol wants the answer before the stop. */
static bool serve_move(struct adapter *adapter, struct request *request, enum move move) {
    struct thread *thread = thread_find(adapter, request_number(request, "threadId"));
    if (!thread || !thread_open(adapter, thread)) return false;
    editor_answer(&adapter->editor, request, "%s",
                  move == MOVE_END_RECORD ? "\"allThreadsContinued\":false" : "");
    return make_move(adapter, thread, move);
}

bool serve_step_in(struct adapter *adapter, struct request *request) {
    return serve_move(adapter, request, MOVE_STEP);
}

bool serve_next(struct adapter *adapter, struct request *request) {
    return serve_move(adapter, request, MOVE_NEXT);
}

bool serve_step_out(struct adapter *adapter, struct request *request) {
    return serve_move(adapter, request, MOVE_FINISH);
}

bool serve_continue(struct adapter *adapter, struct request *request) {
    return request_number(request, "threadId") == RUN_THREAD
               ? run_thread_continue(adapter, request)
               : serve_move(adapter, request, MOVE_END_RECORD);
}

/* A replay that was running has stopped by the time that this is served. */
bool serve_pause(struct adapter *adapter, struct request *request) {
    return request_number(request, "threadId") != RUN_THREAD || run_thread_pause(adapter, request);
}

bool serve_restart_frame(struct adapter *adapter, struct request *request) {
    uint32_t index;
    struct thread *thread = frame_find(adapter, request_number(request, "frameId"), &index);
    if (!thread) return false;
    editor_answer(&adapter->editor, request, "%s", "");
    return make_move(adapter, thread, MOVE_RESTART);
}

/* Even one that has exited; or else the first. */
static struct thread *last_focused(const struct adapter *adapter) {
    LIST_EACH (thread, &adapter->threads) {
        if ((*thread)->id == adapter->focus) return *thread;
    }
    return adapter->threads.count > 0 ? adapter->threads.items[0] : NULL;
}

bool serve_restart(struct adapter *adapter, struct request *request) {
    struct session *session = adapter->session;
    struct thread *thread = last_focused(adapter);
    struct revision revision;
    struct proposal proposal;
    if (!thread) {
        return error_set(&session->err, "no record has halted; 'commit' ships an edit to the run");
    }
    if (!revision_begin(session, &revision) || !proposal_draft_next(session, &revision, &proposal))
        return false;
    if (!thread_open(adapter, thread) ||
        !replay_reload(thread->replay, &proposal.version, &session->err)) {
        if (thread->has_exited) thread_exit(adapter, thread);
        return false;
    }
    thread_revive(adapter, thread);
    markers_follow_edits(adapter);
    editor_answer(&adapter->editor, request, "%s", "");
    return make_move(adapter, thread, MOVE_RESTART);
}
