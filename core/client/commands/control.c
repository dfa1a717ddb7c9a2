/* The commands that start and stop work on a run. */
#include "core/client/ask.h"
#include "core/client/commands/commands.h"
#include "core/client/follow/follow.h"
#include "core/client/overview.h"
#include "core/client/secrets.h"
#include "core/client/view/outcome.h"

enum exit_status command_wait(struct session *session, const struct arguments *arguments) {
    return follow_run(session,
                      (struct follow_request){.detach = arguments_has(arguments, OPTION_DETACH)});
}

enum exit_status command_resume(struct session *session, const struct arguments *arguments) {
    bool detach = arguments_has(arguments, OPTION_DETACH);
    struct release_request release = {0};
    if (!arguments_event(arguments, &release.event, &session->err) ||
        !secrets_offer(session, NULL) || !ask_to(session, MESSAGE_RELEASE, &release)) {
        return session_complain(session);
    }
    return follow_run(session, (struct follow_request){.detach = detach, .resume = true});
}

static enum exit_status stop_run(struct session *session, enum message_kind order) {
    struct scene scene;
    if (!ask_to(session, order, NULL) || !overview_fetch_now(session, &scene)) {
        return session_complain(session);
    }
    if (session->wants_json) {
        scene_append_json(&session->report, &scene);
        return session_conclude(session);
    }
    outcome_append(&session->report, &scene, session_run_option(session));
    session_show(session);
    return EXIT_DONE;
}

enum exit_status command_pause(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    return stop_run(session, MESSAGE_PAUSE);
}

/* A master that was started anew needs the credentials, to remove what the run has in storage. */
enum exit_status command_cancel(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    struct run_status status;
    if (!ask_status(session, &status) ||
        (secrets_may_be_lost(&status) && !secrets_offer(session, NULL))) {
        return session_complain(session);
    }
    return stop_run(session, MESSAGE_CANCEL);
}
