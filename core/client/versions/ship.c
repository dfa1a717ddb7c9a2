#include "core/client/versions/ship.h"

#include "core/base/file.h"
#include "core/client/ask.h"
#include "core/client/follow/output.h"
#include "core/client/home.h"
#include "core/client/input/database.h"
#include "core/client/input/inputs.h"
#include "core/client/input/upload.h"
#include "core/client/secrets.h"
#include "core/client/versions/changes.h"
#include "core/client/versions/edits.h"
#include "core/client/versions/vet.h"
#include "debugger/reshape.h"
#include "storage/stores/run_folder.h"

#include <inttypes.h>

static bool keep_version(struct session *session, const struct shipment *shipment) {
    const struct revision *revision = shipment->revision;
    bool redo = revision->finished == FINISHED_REDO;
    session_remark(session, arena_format(&session->arena, "nothing has changed since v%" PRIu32,
                                         revision->base.number));
    edits_remark(session, &shipment->proposal->version.files, revision->base.number);
    if (!shipment->retry && !redo) return true;
    struct retry_request request = {.scope = redo ? RETRY_FROM_START : RETRY_RECORDS,
                                    .repeats_writes = session->repeats_writes};
    return inputs_send_corrections(session, redo, &request.corrected) &&
           secrets_offer(session, &revision->base) && ask_to(session, MESSAGE_RETRY, &request);
}

/* A remote run's snapshots pass through this machine's folder for it. */
static bool plan_again(struct session *session, const struct shipment *shipment,
                       struct run_description *description, struct run_input *input) {
    struct arena *arena = &session->arena;
    struct inputs_request planning = {.run = &shipment->revision->run,
                                      .proposal = shipment->proposal,
                                      .remote = session_is_remote(session) ? session : NULL};
    struct run_place place;
    if (!home_open(arena, &planning.home, &session->err) ||
        !session_own_folder(session, &planning.run_folder) || !session_find_run(session, &place)) {
        return false;
    }
    if (planning.remote && checkout_is_at_submitter(&description->run, arena))
        upload_mark_corrected(&description->files);
    bool ok = inputs_plan_again(&planning, &shipment->revision->base, &description->files, arena,
                                input, &session->err);
    if (planning.remote) {
        file_remove_tree(arena_format(arena, "%s/" RUN_FOLDER_SPOOL, planning.run_folder),
                         &(struct error){0});
    }
    return ok;
}

/* New columns need a new plan only if they lie in another row than the one taken for the header.
 * Planning fails if they lie in none. */
static bool plan_input_if_needed(struct session *session, const struct shipment *shipment,
                                 bool is_reshaped, struct patch_request *request) {
    struct run_description description;
    if (request->redo_from != FIRST_PHASE &&
        inputs_change_a_query(&shipment->revision->base.shape, &request->version.shape)) {
        session->has_refused_change = true;
        return error_set(&session->err, "this changes the input's query; add --redo to take a new "
                                        "snapshot and run it all again");
    }
    if (!ask(session, MESSAGE_GET_RUN, NULL, MESSAGE_RUN, &session->arena, &description)) {
        return false;
    }
    const struct input_file *misfit =
        inputs_find_misfit(&request->version.shape, &description.files);
    request->has_input = is_reshaped || misfit;
    if (request->has_input) {
        return plan_again(session, shipment, &description, &request->input) &&
               (is_reshaped || request->redo_from == FIRST_PHASE ||
                error_set(&session->err,
                          "these columns make another row the header of %s; add --redo "
                          "to read the input again",
                          misfit->name));
    }
    bool rereads = request->redo_from == FIRST_PHASE;
    return !(rereads || request->retry) ||
           inputs_send_corrections(session, rereads, &request->corrected);
}

static bool send_side_files(struct session *session, const struct revision *revision,
                            const struct version *version) {
    struct settings settings;
    struct run_place place;
    return !session_is_remote(session) ||
           (revision_supply(session, revision, &settings) && session_find_run(session, &place) &&
            upload_side_files(session, version, settings.side_folder));
}

static bool send_patch(struct session *session, const struct revision *revision,
                       const struct patch_request *request) {
    const struct version *version = &request->version;
    const char *finding;
    struct notice notice;
    if (!vet_change(session, revision, version, &finding) ||
        !send_side_files(session, revision, version) || !secrets_offer(session, version) ||
        !ask_quietly_to(session, MESSAGE_PATCH, request, &notice)) {
        session->has_refused_change = !session->has_failed;
        return false;
    }
    session_remark(session, arena_format(&session->arena, "v%" PRIu32 ": %s%s%s", request->base + 1,
                                         version->note, *finding ? "; " : "", finding));
    session_remark(session, notice.text);
    if (request->redo_from != NO_PHASE && request->redo_from != FIRST_PHASE) {
        session_remark(
            session,
            arena_format(&session->arena,
                         "keeping the work before %s, which "
                         "this change does not reach; 'darn retry --from-start%s' runs it all",
                         phase_name(request->redo_from), session_run_option(session)));
    }
    edits_remark(session, &version->files, request->base + 1);
    return true;
}

bool ship_version(struct session *session, const struct shipment *shipment) {
    const struct revision *revision = shipment->revision;
    const struct version *base = &revision->base, *version = &shipment->proposal->version;
    struct version_changes changes = version_changes_between(base, version, &session->arena);
    struct reshaping reshaping = reshaping_between(&base->shape, &version->shape);
    bool redo = revision->finished == FINISHED_REDO,
         is_unchanged = version_changes_are_none(&changes);
    /* The same code may build another list on each load. The run keeps its own unless redone. */
    if (is_unchanged && !(redo && reshaping.what)) return keep_version(session, shipment);

    /* Checking and planning use the secrets too, with the run's own settings. */
    if (!secrets_check_offer(session, version) ||
        !output_check_format(&version->shape.output, revision->run.output.name, &session->err)) {
        return false;
    }
    if (!output_shapes_equal(&base->shape.output, &version->shape.output) &&
        !database_check_output(&revision->run, version, revision->run.output.name, &session->err)) {
        return false;
    }
    struct patch_request request = {
        .base = base->number,
        .version = *version,
        .redo_from = redo ? reshaping_redo_from(&base->shape, &version->shape) : NO_PHASE,
        .retry = shipment->retry,
        .repeats_writes = session->repeats_writes,
    };
    if (is_unchanged) {
        request.version.note = arena_format(&session->arena, "%s changed", reshaping.what);
    } else {
        request.version.note =
            shipment->note ? shipment->note : version_changes_note(&changes, &session->arena);
    }
    return plan_input_if_needed(session, shipment, reshaping.needs_plan, &request) &&
           send_patch(session, revision, &request);
}
