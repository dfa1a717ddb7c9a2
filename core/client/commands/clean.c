#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/secrets.h"
#include "storage/fs/access.h"

#include <inttypes.h>

DEFINE_LIST(place_list, struct run_place);

static bool add_credentials(struct session *session, struct removal *removal) {
    struct run_search search = {true, arena_format(&session->arena, "%" PRIu64, removal->id)};
    struct run_place found;
    if (!session_consult(session, MESSAGE_FIND_RUN, &search, &found)) return false;
    access_gather(&found.storage, &session->arena, &removal->credentials);
    if (removal->credentials.count == 0 || removal->id == session->named_run) return true;
    session_switch(session, removal->id);
    bool is_allowed = secrets_check_recipient(session, &removal->credentials);
    session_leave(session);
    return is_allowed;
}

static bool remove_run(struct session *session, const struct run_place *place, bool force) {
    if (session->run == place->id) session_leave(session);
    struct removal removal = {.id = place->id, .force = force};
    if ((session_is_remote(session) && !add_credentials(session, &removal)) ||
        !session_consult(session, MESSAGE_REMOVE_RUN, &removal, &(struct notice){0})) {
        return false;
    }
    if (session_is_remote(session)) session_forget_run(session, place);
    if (session->run == place->id) session_switch(session, 0);
    return true;
}

static bool choose_runs(struct session *session, bool all, struct place_list *places) {
    if (!all) {
        LIST_PUSH_IN(&session->arena, places, (struct run_place){0});
        return session_find_run(session, &places->items[0]);
    }
    struct runs_reply reply = {0};
    if (!session_consult(session, MESSAGE_LIST_RUNS, NULL, &reply)) return false;
    LIST_EACH (run, &reply.runs) {
        LIST_PUSH_IN(&session->arena, places,
                     (struct run_place){.id = strtoull(run->id, NULL, 10), .token = run->token});
    }
    return true;
}

static bool report_removed(struct session *session, const struct number_list *ids) {
    if (!session->wants_json) {
        if (ids->count == 1) console_say("removed run %" PRIu64, ids->items[0]);
        if (ids->count > 1) console_say("removed %s", text_counted(ids->count, "run").text);
        return true;
    }
    buffer_append_text(&session->report, "{\"removed\":[");
    LIST_EACH (id, ids) {
        buffer_format(&session->report, "%s\"%" PRIu64 "\"", id == ids->items ? "" : ",", *id);
    }
    buffer_append_text(&session->report, "]}\n");
    return session_print(session);
}

enum exit_status command_clean(struct session *session, const struct arguments *arguments) {
    struct place_list places = {0};
    struct number_list removed = {0};
    if (!arguments_exclude(arguments, OPTION_ALL_RUNS, OPTION_RUN, &session->err) ||
        !session_consult(session, MESSAGE_SWEEP_HOME, NULL, &(struct notice){0}) ||
        !choose_runs(session, arguments_has(arguments, OPTION_ALL_RUNS), &places)) {
        return session_complain(session);
    }
    if (places.count == 0) session_remark(session, "there are no runs to remove");

    enum exit_status status = EXIT_DONE;
    LIST_EACH (place, &places) {
        if (!interrupt_is_requested() &&
            remove_run(session, place, arguments_has(arguments, OPTION_FORCE))) {
            LIST_PUSH_IN(&session->arena, &removed, place->id);
        } else {
            status = session_complain(session);
        }
    }
    return report_removed(session, &removed) ? status : session_complain(session);
}
