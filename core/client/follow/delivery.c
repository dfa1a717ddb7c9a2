#include "core/client/follow/delivery.h"

#include "core/base/file.h"
#include "core/client/ask.h"
#include "core/client/state.h"
#include "core/client/versions/checkout.h"
#include "core/task/far/courier.h"
#include "storage/fs/filesystem.h"
#include "storage/outlet/parts.h"
#include "storage/stores/run_folder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELIVERED_NOTE "delivered" /* Followed by the time at which that result was finished. */

enum { PATIENCE_MS = 30000 };

struct delivery {
    struct session *session;
    const char *source;
    uint64_t ended_ms; /* Unless 0, the run must still have ended then. */
    struct courier courier;
    bool is_folder;
    struct text_list parts;
};

static bool look_at_source(struct delivery *delivery) {
    struct session *session = delivery->session;
    struct file_piece piece;
    if (!courier_fetch(&delivery->courier, &(struct piece_request){.path = delivery->source},
                       &piece, &session->err)) {
        return session_fail(session);
    }
    delivery->is_folder = piece.kind == FILE_FOLDER;
    LIST_EACH (name, &piece.names) {
        if (strchr(*name, '/')) continue;
        LIST_PUSH_IN(&session->arena, &delivery->parts, arena_copy_text(&session->arena, *name));
    }
    return true;
}

static bool check_is_current(const struct delivery *delivery) {
    struct run_status status;
    if (!delivery->ended_ms) return true;
    return ask_status(delivery->session, &status) &&
           (status.ended_ms == delivery->ended_ms ||
            error_set(&delivery->session->err,
                      "the run has begun again, so its result is not whole"));
}

/* A private result must not become readable by being replaced, nor while it is a draft. */
static bool inherit_mode(const char *path, const struct destination *destination) {
    struct stat earlier;
    return stat(destination->path, &earlier) != 0 || chmod(path, earlier.st_mode & ALLPERMS) == 0;
}

static bool write_file(struct delivery *delivery, const char *source, const char *path,
                       const struct destination *destination) {
    struct error *err = &delivery->session->err;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool ok =
        ((descriptor >= 0 && (destination->is_folder || inherit_mode(path, destination))) ||
         error_set_errno(err, "cannot write to %s", destination->path)) &&
        courier_copy(&delivery->courier, source, descriptor, destination->path, err) &&
        (fsync(descriptor) == 0 || error_set_errno(err, "cannot write to %s", destination->path)) &&
        file_sync_parent(path, err);
    if (descriptor >= 0) close(descriptor);
    return ok;
}

static bool write_parts(struct delivery *delivery, const struct destination *destination) {
    struct arena *arena = &delivery->session->arena;
    char *folder = parts_draft_folder(destination);
    bool ok = (mkdir(destination->draft, 0700) == 0 && mkdir(folder, 0777) == 0 &&
               inherit_mode(folder, destination)) ||
              error_set_errno(&delivery->session->err, "cannot write to %s", destination->path);
    LIST_EACH (part, &delivery->parts) {
        ok = ok && write_file(delivery, arena_format(arena, "%s/%s", delivery->source, *part),
                              arena_format(arena, "%s/%s", folder, *part), destination);
    }
    free(folder);
    return ok;
}

static bool copy_to_path(struct delivery *delivery, const char *name) {
    struct session *session = delivery->session;
    struct arena *arena = &session->arena;
    struct destination destination;
    const char *unique = arena_format(arena, "%" PRIu64 "-%d", session->run, (int)getpid());
    if (filesystem_is_remote(name))
        return error_set(&session->err, "%s is not on this machine; give -o a path", name);
    if (!destination_resolve(delivery->is_folder && *name ? arena_format(arena, "%s/", name) : name,
                             unique, &(struct text_list){0}, arena, &destination, &session->err)) {
        return false;
    }
    if (destination.is_folder != delivery->is_folder)
        return error_set(&session->err, "%s is a folder, and this is one file; name a file", name);
    bool ok = (delivery->is_folder
                   ? write_parts(delivery, &destination)
                   : write_file(delivery, delivery->source, destination.draft, &destination)) &&
              check_is_current(delivery) && destination_publish(&destination, &session->err);
    if (!ok) destination_abandon(&destination);
    return ok || session_fail(session);
}

static bool copy_to_standard_output(struct delivery *delivery) {
    struct session *session = delivery->session;
    if (delivery->is_folder)
        return error_set(&session->err, "this is a folder of parts; name one for it with -o");
    return (courier_copy(&delivery->courier, delivery->source, STDOUT_FILENO, "standard output",
                         &session->err) &&
            check_is_current(delivery)) ||
           session_fail(session);
}

static bool copy(struct delivery delivery, const char *name) {
    struct session *session = delivery.session;
    if (!session_attach(session)) return false;
    delivery.courier = (struct courier){
        .address = arena_copy_text(&session->arena, session_master_address(session)),
        .patience_ms = PATIENCE_MS};
    bool ok = look_at_source(&delivery) &&
              (name ? copy_to_path(&delivery, name) : copy_to_standard_output(&delivery));
    courier_close(&delivery.courier);
    return ok;
}

bool delivery_copy(struct session *session, const char *source, const char *name) {
    return copy((struct delivery){.session = session, .source = source}, name);
}

bool delivery_copy_result(struct session *session, const struct run *run, const char *name) {
    struct run_status status;
    if (!ask_status(session, &status)) return false;
    if (!state_is(&status, STATE_DONE)) {
        return error_set(&session->err,
                         "run %s is %s, and has no result; 'darn status%s' says more", run->id,
                         status.state, session_run_option(session));
    }
    const char *source = *run->output.path ? run->output.path : RUN_FOLDER_RESULT;
    struct delivery delivery = {.session = session, .source = source, .ended_ms = status.ended_ms};
    if (!copy(delivery, name)) return false;
    /* If this fails, `darn clean` only needs --force. */
    if (*run->output.delivery) {
        session_consult(session, MESSAGE_RECEIPT, &(struct receipt){session->run, status.ended_ms},
                        &(struct notice){0});
    }
    return true;
}

/* A second `darn wait` must not undo what has become of the file since. */
static bool deliver_once(struct session *session, const struct run *run) {
    struct arena *arena = &session->arena;
    struct run_status status;
    const char *folder;
    if (!ask_status(session, &status) || !session_own_folder(session, &folder)) return false;
    const char *note =
        arena_format(arena, "%s/" DELIVERED_NOTE "-%" PRIu64, folder, status.ended_ms);
    if (access(note, F_OK) == 0 && access(run->output.delivery, F_OK) == 0) return true;
    return delivery_copy_result(session, run, run->output.delivery) &&
           file_replace(note, (struct slice){0}, &session->err);
}

bool delivery_complete(struct session *session, const struct run *run) {
    if (checkout_is_at_submitter(run, &session->arena)) return deliver_once(session, run);
    const char *option = session_run_option(session);
    session_remark(session,
                   arena_format(&session->arena,
                                "the result is for %s on %s, where 'darn wait%s' writes it; here, "
                                "'darn fetch result%s -o PATH' gives a copy",
                                run->output.delivery, run->submitter, option, option));
    return true;
}
