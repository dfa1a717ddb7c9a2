/* What must be known to remove a run that came from another machine, without asking its master. */
#include "core/base/file.h"
#include "core/client/reception/private.h"
#include "core/client/state.h"
#include "storage/stores/run_folder.h"

#include <inttypes.h>

DEFINE_SCHEMA(submission, FIELD_STRUCT_OF(submission, storage, storage_settings),
              FIELD(submission, delivery), FIELD(submission, submitter),
              FIELD(submission, copied_ended_ms));

static const char *path_in(const char *folder, struct arena *arena) {
    return arena_format(arena, "%s/" RUN_FOLDER_SUBMISSION, folder);
}

bool submission_write(const char *folder, const struct submission *submission, struct arena *arena,
                      struct error *err) {
    struct buffer bytes = {0};
    schema_encode(&submission_schema, submission, &bytes);
    bool ok = file_replace(path_in(folder, arena), buffer_slice(&bytes), err);
    buffer_free(&bytes);
    return ok;
}

struct submission submission_read(const char *folder, struct arena *arena) {
    struct slice bytes;
    struct submission submission;
    struct error ignored; /* A run that was started here has none. */
    bool ok = file_load(path_in(folder, arena), arena, &bytes, &ignored) &&
              schema_decode(&submission_schema, bytes, arena, &submission, &ignored);
    return ok ? submission : (struct submission){.delivery = "", .submitter = ""};
}

bool submission_take_receipt(struct reception *reception, const void *request, void *reply,
                             struct error *err) {
    (void)reply;
    const struct receipt *receipt = request;
    struct run_search search = {true, arena_format(reception->arena, "%" PRIu64, receipt->id)};
    struct run_place place;
    if (!runs_find(reception, &search, &place, err)) return false;
    struct submission submission = submission_read(place.folder, reception->arena);
    submission.copied_ended_ms = receipt->ended_ms;
    return submission_write(place.folder, &submission, reception->arena, err) ||
           reception_fail(reception);
}

bool submission_check_delivered(const char *folder, const struct run_status *status, uint64_t id,
                                struct arena *arena, struct error *err) {
    struct submission submission = submission_read(folder, arena);
    if (!*submission.delivery || !state_is(status, STATE_DONE) ||
        submission.copied_ended_ms == status->ended_ms) {
        return true;
    }
    return error_set(err,
                     "run %" PRIu64 " has the only copy of its result; on %s, 'darn wait --run "
                     "%" PRIu64 "' writes it to %s, and --force removes it unwritten",
                     id, submission.submitter, id, submission.delivery);
}
