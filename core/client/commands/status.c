#include "core/client/view/status.h"
#include "core/base/clock.h"
#include "core/base/encoding/json.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/home.h"
#include "core/client/overview.h"
#include "core/client/view/outcome.h"

enum exit_status command_status(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    struct scene scene;
    if (!overview_fetch_now(session, &scene)) return session_complain(session);
    if (session->wants_json) {
        scene_append_json(&session->report, &scene);
        return session_conclude(session);
    }
    status_append(&session->report, &scene, clock_wall_ms());
    if (!session_print(session)) return session_complain(session);
    outcome_append_hints(&session->report, &scene, session_run_option(session));
    session_show(session);
    return EXIT_DONE;
}

enum exit_status command_runs(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    struct runs_reply reply = {0};
    if (!session_consult(session, MESSAGE_LIST_RUNS, NULL, &reply))
        return session_complain(session);
    struct run_status_list runs = reply.runs;
    if (session->wants_json) {
        json_append_structs(&session->report, &run_status_schema, runs.items, runs.count);
        buffer_append_byte(&session->report, '\n');
    } else if (runs.count) {
        status_append_runs(&session->report, &runs);
    } else if (session_is_remote(session)) {
        console_say("there are no runs at %s", session->venue.master);
    } else {
        console_say("there are no runs in %s", home_name());
    }
    return session_conclude(session);
}
