#include "core/client/ship.h"

#include "core/client/ask.h"
#include "core/client/changes.h"
#include "debugger/reshape.h"
#include "storage/plan.h"

#include <inttypes.h>

static bool keep_version(struct session *session, const struct shipment *shipment) {
    session_remark(session, arena_format(&session->arena, "nothing has changed since v%" PRIu32,
                                         shipment->revision->base.number));
    if (!shipment->retry && !(shipment->revision->finished == FINISHED_REDO)) return true;
    struct retry_request request = {.scope = (shipment->revision->finished == FINISHED_REDO)
                                                 ? RETRY_FROM_START
                                                 : RETRY_RECORDS};
    return ask_to(session, MESSAGE_RETRY, &request);
}

static bool plan_new_input(struct session *session, const struct shipment *shipment,
                           struct patch_request *request) {
    const struct job_shape *shape = &shipment->proposal->version.shape;
    if (shape->input == INPUT_LINES || shipment->revision->base.shape.input == INPUT_LINES) {
        return error_set(&session->err, "a run cannot change between reading lines and a range or "
                                        "list; start a new one with 'darn run'");
    }
    request->has_input = true;
    request->input.items = shipment->proposal->items;
    return plan_split_items(
        &request->input.plan, shape->item_count, shipment->revision->run.split_size,
        shipment->revision->run.partition_count, &session->arena, &session->err);
}

bool ship_version(struct session *session, const struct shipment *shipment) {
    const struct version *base = &shipment->revision->base, *version = &shipment->proposal->version;
    struct changes changes = changes_between(base, version, &session->arena);
    struct reshaping reshaping = reshaping_between(&base->shape, &version->shape);
    /* The same code may build another list on each load. The run keeps its own unless redone. */
    bool is_unchanged = changes_are_none(&changes);
    if (is_unchanged && !((shipment->revision->finished == FINISHED_REDO) && reshaping.what))
        return keep_version(session, shipment);

    struct patch_request request = {
        .base = base->number,
        .version = *version,
        .redo_from = (shipment->revision->finished == FINISHED_REDO) ? PHASE_MAP : PHASE_COUNT,
        .retry = shipment->retry,
    };
    request.version.note = is_unchanged
                               ? arena_format(&session->arena, "%s changed", reshaping.what)
                               : changes_note(&changes, &session->arena);
    if (reshaping.needs_plan && !plan_new_input(session, shipment, &request)) return false;

    struct notice notice;
    if (!ask_quietly_to(session, MESSAGE_PATCH, &request, &notice)) return false;
    session_remark(session, arena_format(&session->arena, "v%" PRIu32 ": %s", base->number + 1,
                                         request.version.note));
    session_remark(session, notice.text);
    return true;
}
