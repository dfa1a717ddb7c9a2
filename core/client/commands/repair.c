/* The commands that deal with what is parked, and with the code that parked it. */
#include "core/base/json.h"
#include "core/client/ask.h"
#include "core/client/changes.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/follow.h"
#include "core/client/interrupt.h"
#include "core/client/overview.h"
#include "core/client/ship.h"

#include <inttypes.h>

static enum exit_status follow_repair(struct session *session, const struct arguments *arguments) {
    return follow_run(session,
                      (struct follow_request){.detach = arguments_has(arguments, OPTION_DETACH)});
}

enum exit_status command_diff(struct session *session, const struct arguments *arguments) {
    struct revision revision;
    struct proposal proposal;
    if (!revision_begin_with(session, arguments, &revision)) return session_complain(session);
    struct version base = revision.base;
    bool loads = proposal_draft_next(session, &revision, &proposal);
    if (!loads && interrupt_is_requested()) return session_complain(session);
    struct version working = loads ? proposal.version : proposal_reread(&base, &session->arena);

    struct changes changes = changes_between(&base, &working, &session->arena);
    if (session->wants_json) {
        json_append_struct(&session->report, &changes_schema, &changes);
        buffer_append_byte(&session->report, '\n');
    } else {
        changes_append_diff(&session->report, &changes);
    }
    if (!session_print(session)) return session_complain(session);
    if (!loads) {
        console_say("darn: a patch would be refused: %s", session->err.message);
    } else if (changes_are_none(&changes)) {
        session_remark(session, arena_format(&session->arena, "nothing has changed since v%" PRIu32,
                                             base.number));
    }
    return EXIT_DONE;
}

static enum exit_status report_patched(struct session *session) {
    struct scene scene;
    if (!overview_fetch_now(session, &scene)) return session_complain(session);
    if (session->wants_json) {
        scene_append_json(&session->report, &scene);
    } else if (scene.events.count && !state_is_final(&scene.status)) {
        console_say("what is parked stays so until 'darn retry%s'", session_run_option(session));
    }
    return session_conclude(session);
}

enum exit_status command_patch(struct session *session, const struct arguments *arguments) {
    struct revision revision;
    struct proposal proposal;
    struct shipment shipment = {
        .revision = &revision,
        .proposal = &proposal,
        .retry = arguments_has(arguments, OPTION_RETRY),
    };
    bool starts_work = shipment.retry || arguments_has(arguments, OPTION_REDO);
    if (!starts_work && arguments_has(arguments, OPTION_DETACH)) {
        error_format(&session->err,
                     "--detach needs --retry or --redo; a patch alone starts no work");
        return session_complain(session);
    }
    if (!revision_begin_with(session, arguments, &revision) ||
        !proposal_draft_next(session, &revision, &proposal) || !ship_version(session, &shipment)) {
        return session_complain(session);
    }
    return starts_work ? follow_repair(session, arguments) : report_patched(session);
}

static bool read_retry(const struct arguments *arguments, struct retry_request *request,
                       struct error *err) {
    *request = (struct retry_request){.scope = RETRY_RECORDS};
    if (arguments_has(arguments, OPTION_PARTITIONS)) request->scope = RETRY_PARTITIONS;
    if (arguments_has(arguments, OPTION_FROM_START)) request->scope = RETRY_FROM_START;
    return arguments_exclude(arguments, OPTION_PARTITIONS, OPTION_FROM_START, err) &&
           arguments_event(arguments, &request->event, err);
}

enum exit_status command_retry(struct session *session, const struct arguments *arguments) {
    struct retry_request request;
    if (!read_retry(arguments, &request, &session->err) ||
        !ask_to(session, MESSAGE_RETRY, &request)) {
        return session_complain(session);
    }
    return follow_repair(session, arguments);
}

enum exit_status command_skip(struct session *session, const struct arguments *arguments) {
    struct skip_request request;
    if (!arguments_event(arguments, &request.event, &session->err) ||
        !ask_to(session, MESSAGE_SKIP, &request)) {
        return session_complain(session);
    }
    return follow_repair(session, arguments);
}
