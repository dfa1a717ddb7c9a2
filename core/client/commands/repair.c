/* The commands that deal with what is parked, and with the code that parked it. */
#include "core/client/ask.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/input/inputs.h"
#include "core/client/overview.h"
#include "core/client/secrets.h"
#include "core/client/versions/ship.h"

#include <inttypes.h>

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

static bool starts_work(const struct arguments *arguments) {
    return arguments_has(arguments, OPTION_RETRY) || arguments_has(arguments, OPTION_REDO);
}

static bool begin_change(struct session *session, const struct arguments *arguments,
                         struct revision *revision) {
    if (!starts_work(arguments) && arguments_has(arguments, OPTION_DETACH)) {
        return error_set(&session->err,
                         "--detach needs --retry or --redo; a %s alone starts no work",
                         arguments->command->name);
    }
    return revision_begin_with(session, arguments, revision);
}

static enum exit_status end_change(struct session *session, const struct arguments *arguments) {
    return starts_work(arguments) ? command_wait(session, arguments) : report_patched(session);
}

enum exit_status command_patch(struct session *session, const struct arguments *arguments) {
    struct revision revision;
    struct proposal proposal;
    struct shipment shipment = {&revision, &proposal,
                                .retry = arguments_has(arguments, OPTION_RETRY)};
    if (!begin_change(session, arguments, &revision) ||
        !proposal_draft_next(session, &revision, &proposal) || !ship_version(session, &shipment)) {
        return session_complain(session);
    }
    return end_change(session, arguments);
}

static void remark_on_undone_edits(struct session *session, const struct version *left,
                                   const struct version *restored) {
    LIST_EACH (file, &left->files) {
        const struct source_file *now = version_module(restored, file->module);
        if (!file->is_edited || (now && slice_equal(now->text, file->text))) continue;
        session_remark(session,
                       arena_format(&session->arena,
                                    "this undoes an unsaved edit to %s; 'darn rollback %" PRIu32
                                    "%s' brings it back",
                                    file->name, left->number, session_run_option(session)));
    }
}

enum exit_status command_rollback(struct session *session, const struct arguments *arguments) {
    struct revision revision;
    struct version earlier;
    struct proposal proposal;
    if (!begin_change(session, arguments, &revision) ||
        !revision_fetch_version(session, &revision, arguments->operands.items[0], &earlier) ||
        !proposal_draft_again(session, &revision, &earlier, &proposal)) {
        return session_complain(session);
    }
    const char *note = arena_format(&session->arena, "rolled back to v%" PRIu32, earlier.number);
    struct shipment shipment = {&revision, &proposal, note, arguments_has(arguments, OPTION_RETRY)};
    if (!ship_version(session, &shipment)) return session_complain(session);
    remark_on_undone_edits(session, &revision.base, &earlier);
    return end_change(session, arguments);
}

static bool read_retry(const struct arguments *arguments, struct retry_request *request,
                       struct error *err) {
    *request = (struct retry_request){
        .scope = RETRY_RECORDS, .repeats_writes = arguments_has(arguments, OPTION_REPEAT_WRITES)};
    if (arguments_has(arguments, OPTION_PARTITIONS)) request->scope = RETRY_PARTITIONS;
    if (arguments_has(arguments, OPTION_FROM_START)) request->scope = RETRY_FROM_START;
    return arguments_exclude(arguments, OPTION_PARTITIONS, OPTION_FROM_START, err) &&
           arguments_event(arguments, &request->event, err);
}

enum exit_status command_retry(struct session *session, const struct arguments *arguments) {
    struct retry_request request;
    if (!read_retry(arguments, &request, &session->err) ||
        !inputs_send_corrections(session, request.scope != RETRY_RECORDS, &request.corrected) ||
        !secrets_offer(session, NULL) || !ask_to(session, MESSAGE_RETRY, &request)) {
        return session_complain(session);
    }
    return command_wait(session, arguments);
}

enum exit_status command_skip(struct session *session, const struct arguments *arguments) {
    struct skip_request request;
    if (!arguments_event(arguments, &request.event, &session->err) ||
        !ask_to(session, MESSAGE_SKIP, &request)) {
        return session_complain(session);
    }
    return command_wait(session, arguments);
}
