#include "core/client/versions/redefine.h"

#include "core/client/ask.h"
#include "core/client/versions/ship.h"
#include "debugger/patch/amend.h"

bool redefine_recognise(struct session *session, struct slice code, bool *is_redefinition) {
    struct version current;
    if (!ask_version(session, 0, &current)) return false;
    *is_redefinition = amend_applies(&current.files, code);
    return true;
}

static bool ship_files(struct session *session, const struct revision *revision,
                       const struct source_file_list *files, const char *note) {
    struct proposal proposal;
    return proposal_draft_from(session, revision, files, &proposal) &&
           ship_version(session, &(struct shipment){revision, &proposal, .note = note});
}

bool redefine_functions(struct session *session, struct slice code, enum finished_work finished) {
    struct revision revision;
    struct amendment amendment;
    if (!revision_begin(session, &revision)) return false;
    revision.finished = finished;
    return amend_files(&revision.base.files, code, &session->arena, &amendment, &session->err) &&
           ship_files(session, &revision, &amendment.files, amendment.note);
}

bool redefine_params(struct session *session, const struct text_list *overrides,
                     enum finished_work finished) {
    struct revision revision;
    if (!revision_begin(session, &revision)) return false;
    revision.finished = finished;
    revision.overrides = *overrides;
    return ship_files(session, &revision, &revision.base.files, NULL);
}
