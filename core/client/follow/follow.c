#include "core/client/follow/follow.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/client/ask.h"
#include "core/client/console.h"
#include "core/client/follow/delivery.h"
#include "core/client/follow/output.h"
#include "core/client/follow/watch.h"
#include "core/client/overview.h"
#include "core/client/secrets.h"
#include "core/client/view/outcome.h"

#include <inttypes.h>
#include <poll.h>

enum { RECONNECT_LIMIT_MS = 120000, RECONNECT_SPACING_MS = 250, RECONNECTS_IN_A_ROW = 10 };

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
    struct run run;
    if (session_is_remote(session) && ask_run(session, &run) && *run.output.delivery) {
        session_remark(session,
                       arena_format(&session->arena,
                                    "%s is written only when that command, on %s, sees the run end",
                                    run.output.name, run.submitter));
    }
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
        session_remark(session, status.crew_note);
    }
    return EXIT_INTERRUPTED;
}

static bool deliver(struct session *session) {
    struct run run;
    if (!ask_run(session, &run)) return false;
    if (*run.output.delivery ? delivery_complete(session, &run) : output_deliver(session, &run)) {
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
    if (session_is_remote(session) && *status->rejects) {
        session_remark(
            session,
            arena_format(
                &session->arena,
                "the rejects are at the master; 'darn fetch rejects%s -o PATH' copies them",
                session_run_option(session)));
    }
    if (state_is(status, STATE_HELD)) session_remark(session, status->crew_note);
    if (state_is(status, STATE_DONE)) return EXIT_DONE;
    return state_is(status, STATE_HELD) ? EXIT_HELD : EXIT_FAILED;
}

struct following {
    struct follow_request request;
    bool is_on_cluster; /* Its master comes back, and may then lack the secrets. */
    struct run_status status;
};

static bool follow_once(struct session *session, struct following *following) {
    struct follow_request request = following->request;
    struct run_status *status = &following->status;
    if (!ask_status(session, status)) return false;
    following->is_on_cluster =
        session_is_remote(session) || strcmp(status->crew, crew_kind_name(CREW_LOCAL)) != 0;
    bool is_offered =
        following->is_on_cluster && secrets_may_be_lost(status) && !state_is_final(status);
    if (is_offered && !secrets_offer(session, NULL)) return false;
    request.detach |= session_is_remote(session);
    if (!ask_to(session, MESSAGE_FOLLOW, &request)) return false;
    following->request.resume = false;
    return (following->request.detach || watch_run(session, status)) &&
           ask_to(session, MESSAGE_UNFOLLOW, NULL);
}

/* A failure leaves the error about the loss, which says how to go on. */
static bool reconnect(struct session *session, const char *address) {
    struct error loss = session->err;
    uint64_t deadline_ms = clock_steady_ms() + RECONNECT_LIMIT_MS;
    session_remark(session, "lost the master; trying to reach it again");
    bool absent = true;
    while (absent && clock_steady_ms() < deadline_ms && !interrupt_is_requested()) {
        if (session_attach_again(session, address, &absent)) {
            session->has_failed = session->has_lost_master = false;
            session_remark(session, "reached the master again");
            return true;
        }
        poll(NULL, 0, RECONNECT_SPACING_MS);
    }
    if (interrupt_is_requested())
        console_say("interrupted; 'darn wait%s' follows the run", session_run_option(session));
    if (absent) session->err = loss;
    return false;
}

/* A master that keeps dying as soon as it is reached is given up. */
static bool follow_through_losses(struct session *session, struct following *following) {
    if (!session_attach(session)) return false;
    const char *address = arena_copy_text(&session->arena, session_master_address(session));
    for (unsigned losses = 1;; losses++) {
        uint64_t since_ms = clock_steady_ms();
        if (follow_once(session, following)) return true;
        if (clock_steady_ms() - since_ms >= RECONNECT_LIMIT_MS) losses = 1;
        if (!session->has_lost_master || !following->is_on_cluster ||
            losses > RECONNECTS_IN_A_ROW || !reconnect(session, address)) {
            return false;
        }
    }
}

enum exit_status follow_run(struct session *session, struct follow_request request) {
    struct following following = {.request = request, .is_on_cluster = session_is_remote(session)};
    if (!follow_through_losses(session, &following)) {
        session_leave(session);
        return session_complain(session);
    }
    struct run_status status = following.status;
    if (request.detach) return report_detached(session);
    if (state_is_underway(&status)) return report_interrupt(session);
    if (state_is(&status, STATE_DONE) && !deliver(session)) {
        return interrupt_is_requested() ? report_interrupt(session) : session_complain(session);
    }
    return report_outcome(session, &status);
}
