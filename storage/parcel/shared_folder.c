#include "storage/parcel/shared_folder.h"

#include "core/base/file.h"
#include "core/base/token.h"
#include "storage/fs/access.h"
#include "storage/fs/filesystem.h"
#include "storage/fs/location.h"
#include "storage/stores/run_folder.h"

#include <unistd.h>

struct shared_note {
    const char *url, *token;
    struct storage_settings storage;
};
DEFINE_SCHEMA(shared_note, FIELD(shared_note, url), FIELD(shared_note, token),
              FIELD_STRUCT_OF(shared_note, storage, storage_settings));

static const char *folder_below(const char *url, const char *token, struct arena *arena) {
    return location_join(url, arena_format(arena, "darn-%s", token), arena);
}

static const char *note_path(const char *run_folder, struct arena *arena) {
    return arena_format(arena, "%s/" RUN_FOLDER_SHARED, run_folder);
}

bool shared_folder_probe(const char *url, struct error *err) {
    struct arena arena = {0};
    const char *folder = folder_below(url, token_make().text, &arena);
    bool ok = filesystem_write(location_join(folder, "probe", &arena), slice_of_text("\n"), err) &&
              filesystem_remove(folder, err);
    arena_free(&arena);
    return ok;
}

const char *shared_folder_of(const struct run *run, struct arena *arena) {
    if (run->settings.partitions_in != PLACE_URL) return NULL;
    return folder_below(run->settings.partition_url, run->token, arena);
}

bool shared_folder_note(const char *run_folder, const struct run *run, struct error *err) {
    struct arena arena = {0};
    struct buffer bytes = {0};
    struct shared_note note = {run->settings.partition_url, run->token, run->settings.storage};
    schema_encode(&shared_note_schema, &note, &bytes);
    bool ok = file_replace(note_path(run_folder, &arena), buffer_slice(&bytes), err);
    buffer_free(&bytes);
    arena_free(&arena);
    return ok;
}

static bool remove_noted(const char *path, bool is_outsider, const struct secret_list *credentials,
                         struct arena *arena, struct error *err) {
    if (access(path, F_OK) != 0) return true;
    struct buffer bytes = {0};
    struct shared_note note;
    bool ok = file_read(path, &bytes, err) &&
              schema_decode(&shared_note_schema, buffer_slice(&bytes), arena, &note, err);
    buffer_free(&bytes);
    if (!ok) return error_prefix(err, "cannot tell where the run's partitions are");
    if (is_outsider) access_use_given(&note.storage, credentials);
    const char *folder = folder_below(note.url, note.token, arena);
    if (!filesystem_remove(folder, err))
        return error_prefix(err, "partitions remain in %s", folder);
    return file_remove_tree(path, err);
}

bool shared_folder_remove(const char *run_folder, struct error *err) {
    struct arena arena = {0};
    bool ok = remove_noted(note_path(run_folder, &arena), false, NULL, &arena, err);
    arena_free(&arena);
    return ok;
}

bool shared_folder_clean(const char *run_folder, const struct secret_list *credentials,
                         struct error *err) {
    struct arena arena = {0};
    struct error cause;
    const char *path = note_path(run_folder, &arena);
    bool ok = remove_noted(path, true, credentials, &arena, &cause) ||
              error_set(err, "%s\ntry again once that is mended; or to leave them, first remove %s",
                        cause.message, path);
    arena_free(&arena);
    return ok;
}
