/* The runs that a home has. */
#include "core/client/reception/private.h"
#include "core/client/state.h"
#include "core/launch/attach.h"
#include "core/launch/manager.h"
#include "storage/fs/access.h"
#include "storage/outlet/destination.h"
#include "storage/parcel/shared_folder.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_TRIES = 60, LOCK_SPACING_MS = 50 };

/* One run that cannot be read must not hide the others. */
static struct run_status read_run(const char *home, uint64_t id, struct arena *arena) {
    struct run_status status;
    struct error err;
    const char *name = arena_format(arena, "%" PRIu64, id);
    if (!run_folder_read_summary(home_run_folder(home, id, arena), arena, &status, &err)) {
        status = (struct run_status){
            .state = "unreadable", .job = "", .failure = arena_copy_text(arena, err.message)};
    }
    status.id = name;
    return status;
}

/* A summary is written only when the state changes. */
static void bring_up_to_date(struct run_status *status, const char *folder, struct arena *arena) {
    struct stat log;
    if (stat(arena_format(arena, "%s/" RUN_FOLDER_LOG, folder), &log) == 0)
        status->log_bytes = (uint64_t)log.st_size;
    if (access(arena_format(arena, "%s/" RUN_FOLDER_SOCKET, folder), F_OK) == 0) return;
    status->master.pid = 0;
    status->workers.count = 0;
}

bool runs_list(struct reception *reception, const void *request, void *reply, struct error *err) {
    (void)request;
    struct arena *arena = reception->arena;
    struct runs_reply *found = reply;
    const char *home;
    struct number_list ids;
    if (!home_open(arena, &home, err) || !home_list_runs(home, arena, &ids, err)) return false;
    LIST_EACH (id, &ids) {
        struct run_status status = read_run(home, *id, arena);
        bring_up_to_date(&status, home_run_folder(home, *id, arena), arena);
        LIST_PUSH_IN(arena, &found->runs, status);
    }
    return true;
}

bool runs_find(struct reception *reception, const void *request, void *reply, struct error *err) {
    const struct run_search *search = request;
    struct run_place *place = reply;
    struct arena *arena = reception->arena;
    const char *home;
    if (!home_open(arena, &home, err) ||
        !home_find_run(home, search->is_named ? search->id : NULL, arena, &place->id, err)) {
        return false;
    }
    place->folder = reception->folder = home_run_folder(home, place->id, reception->lasting);
    place->token = reception->is_remote ? read_run(home, place->id, arena).token : "";
    place->storage = submission_read(place->folder, arena).storage;
    return true;
}

bool runs_sweep(struct reception *reception, const void *request, void *reply, struct error *err) {
    (void)request, (void)reply;
    const char *home;
    if (!home_open(reception->arena, &home, err)) return false;
    if (home) home_sweep(home, reception->arena);
    return true;
}

static bool lock_run(struct reception *reception, const char *folder, uint64_t id, int *lock,
                     struct error *err) {
    enum lock_outcome outcome;
    /* On a cluster, a master that has finished may still be parting from its workers. */
    int tries = reception->is_remote ? LOCK_TRIES : 1;
    while ((outcome = run_folder_lock(folder, lock, err)) == LOCK_BUSY && --tries > 0)
        poll(NULL, 0, LOCK_SPACING_MS);
    if (outcome != LOCK_BUSY) return outcome == LOCK_TAKEN || reception_fail(reception);
    return error_set(err,
                     "run %" PRIu64
                     " is in use; let it end, or end it with 'darn cancel --run %" PRIu64 "'",
                     id, id);
}

/* `*may_have_draft` says whether the run may have written beside its destination. */
static bool check_removable(const struct removal *removal, const char *folder, struct arena *arena,
                            bool *may_have_draft, struct error *err) {
    struct run_status status;
    *may_have_draft = true;
    if (!run_folder_read_summary(folder, arena, &status, err)) {
        return removal->force || error_set(err, "%s; --force removes run %" PRIu64 " anyway",
                                           err->message, removal->id);
    }
    *may_have_draft = status.output[0] && !state_is(&status, STATE_DONE);
    if (removal->force) return true;
    if (state_is_final(&status))
        return submission_check_delivered(folder, &status, removal->id, arena, err);
    return error_set(err, "run %" PRIu64 " is unfinished (%s); --force removes it and its work",
                     removal->id, status.state);
}

/* Only a master can tell. If none will start, the run is removed all the same. */
static bool find_run(const char *folder, struct arena *arena, struct run *run) {
    struct attachment visit;
    struct frame frame;
    struct run_description description;
    struct error ignored;
    if (!attach_to_run(folder, &visit, &ignored)) return false;
    bool ok = channel_send(visit.channel, MESSAGE_GET_RUN, NULL, &ignored) &&
              channel_receive(visit.channel, &frame, &ignored) && frame.kind == MESSAGE_RUN &&
              message_decode(&frame, arena, &description, &ignored);
    attach_leave(&visit);
    if (ok) *run = description.run;
    return ok;
}

static void abandon_draft(const struct run *run, const struct secret_list *credentials) {
    const struct run_output *output = &run->output;
    if (!*output->path) return;
    access_use_given(&run->settings.storage, credentials);
    destination_abandon(&(struct destination){output->path, output->draft, output->is_folder});
}

bool runs_remove(struct reception *reception, const void *request, void *reply, struct error *err) {
    (void)reply;
    const struct removal *removal = request;
    struct arena *arena = reception->arena;
    const char *home;
    uint64_t id;
    if (!home_open(arena, &home, err) ||
        !home_find_run(home, arena_format(arena, "%" PRIu64, removal->id), arena, &id, err)) {
        return false;
    }
    const char *folder = home_run_folder(home, id, arena);
    if (removal->force) manager_end_idle_run(folder);
    int lock;
    if (!lock_run(reception, folder, id, &lock, err)) return false;
    close(lock);
    bool may_have_draft;
    struct run run;
    if (!check_removable(removal, folder, arena, &may_have_draft, err)) return false;
    bool has_run = may_have_draft && find_run(folder, arena, &run);

    if (!lock_run(reception, folder, id, &lock, err)) return false;
    const struct secret_list *credentials = reception->is_remote ? &removal->credentials : NULL;
    if (has_run) abandon_draft(&run, credentials);
    bool removed = (manager_release_run(folder, err) || removal->force) &&
                   shared_folder_clean(folder, credentials, err) &&
                   home_remove_run(home, id, arena, err);
    close(lock);
    return removed || reception_fail(reception);
}
