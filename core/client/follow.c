#include "core/client/follow.h"

#include "core/client/ask.h"
#include "core/client/console.h"
#include "core/client/interrupt.h"
#include "core/client/output.h"
#include "core/client/overview.h"
#include "core/client/view/outcome.h"
#include "core/client/watch.h"

#include <inttypes.h>

static enum exit_status report_detached(struct session *session) {
    if (session->wants_json) {
        struct scene scene;
        if (!overview_fetch_now(session, &scene)) return session_complain(session);
        scene_append_json(&session->report, &scene);
    } else {
        buffer_format(&session->report, "%" PRIu64 "\n", session->run);
    }
    if (!session_print(session)) return session_complain(session);
    session_remark(session, arena_format(&session->arena, "detached; 'darn wait%s' follows the run",
                                         session_run_option(session)));
    return EXIT_DONE;
}

static enum exit_status report_interrupt(struct session *session) {
    const char *option = session_run_option(session);
    struct run_status status;
    if (!ask_status(session, &status)) return session_complain(session);
    if (state_is(&status, STATE_DONE)) {
        console_say("interrupted; the run is done, and 'darn wait%s' gives its result", option);
    } else if (state_is(&status, STATE_RUNNING)) {
        console_say("interrupted; the run goes on, and 'darn wait%s' follows it", option);
    } else {
        console_say("interrupted; finished work is kept, and 'darn resume%s' goes on", option);
    }
    return EXIT_INTERRUPTED;
}

static bool deliver(struct session *session) {
    struct run run;
    if (!ask_run(session, &run)) return false;
    if (output_deliver(session, &run)) {
        session->awaited.is_delivered |= session->awaited.run == session->run;
        return true;
    }
    if (session->attachment.channel && session->err.message[0]) {
        error_format(&session->err, "%s\nThe result is kept; 'darn wait%s' writes it again.",
                     session->err.message, session_run_option(session));
    }
    return false;
}

static enum exit_status report_outcome(struct session *session, const struct run_status *status) {
    struct scene scene;
    if (!overview_fetch(session, status, &scene)) return session_complain(session);
    if (session->wants_json) {
        scene_append_json(&session->report, &scene);
    } else {
        outcome_append(&session->report, &scene, session_run_option(session));
    }
    session_show(session);
    if (state_is(status, STATE_DONE)) return EXIT_DONE;
    return state_is(status, STATE_HELD) ? EXIT_HELD : EXIT_FAILED;
}

enum exit_status follow_run(struct session *session, struct follow_request request) {
    if (!ask_to(session, MESSAGE_FOLLOW, &request)) return session_complain(session);
    struct run_status status;
    bool watched = request.detach || watch_run(session, &status);
    if (!watched || !ask_to(session, MESSAGE_UNFOLLOW, NULL)) {
        session_leave(session);
        return session_complain(session);
    }
    if (request.detach) return report_detached(session);
    if (state_is_underway(&status)) return report_interrupt(session);
    if (state_is(&status, STATE_DONE) && !deliver(session)) {
        return interrupt_is_requested() ? report_interrupt(session) : session_complain(session);
    }
    return report_outcome(session, &status);
}
