#include "storage/stores/run_folder.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/token.h"
#include "storage/stores/run_store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static bool create_store(const char *folder, const struct run *run, const struct version *version,
                         const struct run_input *input, struct error *err) {
    struct store *store = run_store_create(folder, err);
    if (!store) return false;
    run_store_put(store, TABLE_RUN, 0, run);
    run_store_put(store, TABLE_INPUT, 0, input);
    run_store_put(store, TABLE_STANDING, 0, &(struct standing){0});
    run_store_put(store, TABLE_VERSIONS, version->number, version);
    bool ok = store_commit(store, err);
    store_close(store);
    return ok;
}

bool run_folder_create(const char *folder, const struct run *run, const struct version *version,
                       const struct run_input *input, struct error *err) {
    struct token token = token_make();
    struct run named = *run;
    named.token = token.text;
    struct version first = *version;
    first.number = 1;
    first.created_ms = run->started_ms;
    struct run_status status = {
        .id = run->id,
        .token = token.text,
        .crew = crew_kind_name(run->crew),
        .state = STATE_INTERRUPTED,
        .phase = phase_name(FIRST_PHASE),
        .job = version->files.items[0].name,
        .version = first.number,
        .started_ms = run->started_ms,
        .output = run->output.name,
    };
    return create_store(folder, &named, &first, input, err) &&
           run_folder_write_summary(folder, &status, err);
}

bool run_folder_is_run(const char *folder) {
    char *path = memory_format("%s/" RUN_FOLDER_SUMMARY, folder);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

bool run_folder_write_summary(const char *folder, const struct run_status *status,
                              struct error *err) {
    char *path = memory_format("%s/" RUN_FOLDER_SUMMARY, folder);
    struct buffer bytes = {0};
    schema_encode(&run_status_schema, status, &bytes);
    bool ok = file_replace(path, buffer_slice(&bytes), err);
    buffer_free(&bytes);
    free(path);
    return ok;
}

static bool has_master(const char *folder) {
    int lock;
    struct error err;
    enum lock_outcome outcome = run_folder_lock(folder, &lock, &err);
    if (outcome == LOCK_TAKEN) close(lock);
    return outcome == LOCK_BUSY;
}

bool run_folder_read_summary(const char *folder, struct arena *arena, struct run_status *status,
                             struct error *err) {
    const char *path = arena_format(arena, "%s/" RUN_FOLDER_SUMMARY, folder);
    struct buffer bytes = {0};
    bool ok = file_read(path, &bytes, err) &&
              (schema_decode(&run_status_schema, buffer_slice(&bytes), arena, status, err) ||
               error_prefix(err, "%s", path));
    buffer_free(&bytes);
    if (ok && strcmp(status->state, STATE_RUNNING) == 0 && !has_master(folder)) {
        status->state = STATE_INTERRUPTED;
    }
    return ok;
}

enum lock_outcome run_folder_lock(const char *folder, int *descriptor, struct error *err) {
    char *path = memory_format("%s/" RUN_FOLDER_LOCK, folder);
    enum lock_outcome outcome = LOCK_TAKEN;
    *descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*descriptor < 0 || flock(*descriptor, LOCK_EX | LOCK_NB) != 0) {
        outcome = errno == EWOULDBLOCK ? LOCK_BUSY : LOCK_FAILED;
        error_format_errno(err, "cannot lock %s", path);
        if (*descriptor >= 0) close(*descriptor);
    }
    free(path);
    return outcome;
}
