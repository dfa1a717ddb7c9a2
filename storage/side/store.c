#include "storage/side/store.h"

#include "core/base/file.h"
#include "core/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { BLOCK_BYTES = 256 << 10, NO_COPY = -1 };

static bool open_plain_file(const char *path, int *descriptor, struct error *err) {
    struct stat status;
    *descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (*descriptor < 0) return error_set_errno(err, "cannot read %s", path);
    if (fstat(*descriptor, &status) == 0 && S_ISREG(status.st_mode)) return true;
    close(*descriptor);
    return error_set(err, "%s is not a plain file; name one", path);
}

static bool digest_and_copy(const char *path, int copy, struct arena *arena, const char **digest,
                            struct error *err) {
    int source;
    if (!open_plain_file(path, &source, err)) return false;
    XXH3_state_t *state = XXH3_createState();
    if (!state) memory_exhausted(BLOCK_BYTES);
    XXH3_128bits_reset(state);
    char *block = memory_resize(NULL, BLOCK_BYTES, 1);
    bool ok = true;
    for (ssize_t size; ok && (size = read(source, block, BLOCK_BYTES)) != 0;) {
        if (size < 0) {
            ok = errno == EINTR || error_set_errno(err, "cannot read %s", path);
            continue;
        }
        XXH3_128bits_update(state, block, (size_t)size);
        ok = copy == NO_COPY || file_write_all(copy, (struct slice){block, (size_t)size}) ||
             error_set_errno(err, "cannot copy %s into the run's folder", path);
    }
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    *digest = arena_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    free(block);
    XXH3_freeState(state);
    close(source);
    return ok;
}

bool side_digest(const char *path, struct arena *arena, const char **digest, struct error *err) {
    return digest_and_copy(path, NO_COPY, arena, digest, err);
}

static char *content_path(const char *folder, const struct side_file *file) {
    return memory_format("%s/%s", folder, file->digest);
}

bool side_is_kept(const char *folder, const struct side_file *file) {
    char *path = content_path(folder, file);
    bool is_there = *folder && access(path, F_OK) == 0;
    free(path);
    return is_there;
}

static bool write_copy(int descriptor, const void *what, struct error *err) {
    const struct side_file *file = what;
    struct arena arena = {0};
    const char *digest;
    bool ok = digest_and_copy(file->path, descriptor, &arena, &digest, err) &&
              (strcmp(digest, file->digest) == 0 ||
               error_set(err, "%s changed while darn read it; try again", file->name));
    arena_free(&arena);
    return ok;
}

bool side_keep(const char *folder, const struct side_file *file, struct error *err) {
    char *path = content_path(folder, file);
    bool ok = file_make_folder(folder, err) && side_create(path, write_copy, file, err);
    free(path);
    return ok;
}

char *side_find(const char *folder, const struct side_file *file, struct error *err) {
    if (side_is_kept(folder, file)) return content_path(folder, file);
    error_format(err, "the run's copy of %s is missing from %s; 'darn patch' copies it again",
                 file->name, folder);
    return NULL;
}

static bool write_draft(const char *path, side_writer *write, const void *what, struct error *err) {
    char *draft = memory_format("%s.draft", path);
    int descriptor = open(draft, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool ok = (descriptor >= 0 || error_set_errno(err, "cannot create %s", draft)) &&
              write(descriptor, what, err) &&
              ((fdatasync(descriptor) == 0 && rename(draft, path) == 0) ||
               error_set_errno(err, "cannot write %s", path)) &&
              file_sync_parent(path, err);
    if (descriptor >= 0) close(descriptor);
    if (!ok) unlink(draft);
    free(draft);
    return ok;
}

bool side_create(const char *path, side_writer *write, const void *what, struct error *err) {
    if (access(path, F_OK) == 0) return true;
    char *lock_path = memory_format("%s.lock", path);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool ok = ((lock >= 0 && TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0) ||
               error_set_errno(err, "cannot lock %s", lock_path)) &&
              (access(path, F_OK) == 0 || write_draft(path, write, what, err));
    if (lock >= 0) close(lock);
    free(lock_path);
    return ok;
}
