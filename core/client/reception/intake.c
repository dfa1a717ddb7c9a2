/* Takes a client's files into a run's folder, unless this machine has them already. */
#include "core/base/file.h"
#include "core/client/reception/private.h"
#include "storage/input/opened.h"
#include "storage/side/store.h"
#include "storage/stores/run_folder.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const uint64_t SECOND_NS = 1000000000;

/* Makes the folder that holds it. NULL on failure. */
static const char *path_of(const struct reception *reception, const struct upload_name *name,
                           struct arena *arena, struct error *err) {
    if (!reception_check_has_run(reception, err)) return NULL;
    if (!*name->key || name->key[strspn(name->key, "0123456789abcdef")]) {
        error_format(err, "an upload needs a hexadecimal name");
        return NULL;
    }
    const char *folder = arena_format(arena, "%s/%s", reception->folder,
                                      name->is_side_file ? RUN_FOLDER_SIDE : RUN_FOLDER_SPOOL);
    return file_make_folder(folder, err) ? arena_format(arena, "%s/%s", folder, name->key) : NULL;
}

static void look_for(const struct input_file *file, struct arena *arena, struct holding *holding) {
    struct stat facts;
    struct error ignored; /* Then the file is uploaded. */
    if (stat(file->path, &facts) != 0 || (uint64_t)facts.st_size != file->size) return;
    enum likeness likeness = opened_likeness(file, file->path);
    holding->is_seen =
        likeness == LIKENESS_SAME || (likeness == LIKENESS_PROBABLE &&
                                      side_digest(file->path, arena, &holding->digest, &ignored));
}

bool intake_weigh_offers(struct reception *reception, const void *request, void *reply,
                         struct error *err) {
    struct arena *arena = reception->arena;
    struct holdings *found = reply;
    LIST_EACH (offer, &((const struct offers *)request)->offers) {
        struct holding holding = {.upload_path = path_of(reception, &offer->name, arena, err)};
        if (!holding.upload_path) return false;
        holding.is_uploaded = access(holding.upload_path, F_OK) == 0;
        if (!holding.is_uploaded) look_for(&offer->file, arena, &holding);
        LIST_PUSH_IN(arena, &found->holdings, holding);
    }
    return true;
}

static const char *draft_of(const char *path, struct arena *arena) {
    return arena_format(arena, "%s.%d", path, (int)getpid());
}

static bool fail_to_keep(const char *path, struct error *err) {
    return error_set_errno(err, "the master cannot keep an upload in %s", path);
}

static bool begin_draft(struct reception *reception, const struct upload_name *name,
                        struct error *err) {
    struct intake *intake = &reception->intake;
    const char *path = path_of(reception, name, &intake->arena, err);
    if (!path) return false;
    LIST_PUSH_IN(&intake->arena, &intake->paths, path);
    intake->descriptor =
        open(draft_of(path, reception->arena), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return intake->descriptor >= 0 || fail_to_keep(reception->folder, err);
}

/* With the original's time, a worker that sees the original knows it for the same file. */
static void end_draft(struct intake *intake, uint64_t modified_ns) {
    struct timespec time = {(time_t)(modified_ns / SECOND_NS), (long)(modified_ns % SECOND_NS)};
    if (modified_ns) futimens(intake->descriptor, (struct timespec[]){time, time});
    close(intake->descriptor);
    intake->descriptor = -1;
}

static bool write_piece(struct reception *reception, const struct upload_piece *piece,
                        struct error *err) {
    struct intake *intake = &reception->intake;
    if (intake->descriptor < 0 && !begin_draft(reception, &piece->name, err)) return false;
    if (!file_write_all(intake->descriptor, piece->bytes))
        return fail_to_keep(reception->folder, err);
    /* The disk starts at once, so that little is left for the settling. */
    sync_file_range(intake->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (piece->is_last) end_draft(intake, piece->modified_ns);
    return true;
}

void intake_take(struct reception *reception, const struct upload_piece *piece) {
    struct intake *intake = &reception->intake;
    if (!intake->has_failed) intake->has_failed = !write_piece(reception, piece, &intake->err);
}

static bool keep_draft(const char *path, struct arena *arena, struct error *err) {
    const char *draft = draft_of(path, arena);
    int descriptor = open(draft, O_WRONLY | O_CLOEXEC);
    bool ok = (descriptor >= 0 && fsync(descriptor) == 0 && rename(draft, path) == 0) ||
              fail_to_keep(path, err);
    if (descriptor >= 0) close(descriptor);
    return ok;
}

/* A file of which more is to come stays a draft. */
bool intake_settle(struct reception *reception, const void *request, void *reply,
                   struct error *err) {
    (void)request, (void)reply;
    struct intake *intake = &reception->intake;
    struct text_list *paths = &intake->paths;
    bool ok = !intake->has_failed || error_set(err, "%s", intake->err.message);
    size_t whole = paths->count - (intake->descriptor >= 0);
    for (size_t i = 0; ok && i < whole; i++)
        ok = keep_draft(paths->items[i], reception->arena, err);
    if (!ok || (whole > 0 && !file_sync_parent(paths->items[0], err))) {
        intake_reset(intake);
        return reception_fail(reception);
    }
    if (whole < paths->count) paths->items[0] = paths->items[whole];
    paths->count -= whole;
    return true;
}

void intake_reset(struct intake *intake) {
    if (intake->descriptor >= 0) close(intake->descriptor);
    LIST_EACH (path, &intake->paths) unlink(draft_of(*path, &intake->arena));
    arena_free(&intake->arena);
    *intake = (struct intake){.descriptor = -1};
}
