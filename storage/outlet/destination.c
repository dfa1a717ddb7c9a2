/* Decides whether, and where, a result may be written. */
#include "storage/outlet/destination.h"

#include "core/base/file.h"
#include "storage/fs/filesystem.h"
#include "storage/outlet/outlet.h"
#include "storage/outlet/parts.h"
#include "storage/outlet/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

DEFINE_SCHEMA(destination, FIELD(destination, path), FIELD(destination, draft),
              FIELD(destination, is_folder));

static bool fail_to_write(const char *name, struct error *err) {
    return error_set_errno(err, "cannot write to %s", name);
}

static const char *parent_of(const char *path, struct arena *arena) {
    return dirname((char *)arena_copy_text(arena, path));
}

static const char *join(const char *folder, const char *name, struct arena *arena) {
    return arena_format(arena, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

/* Like realpath(), except that the last step need not exist, even behind a link. */
static const char *resolve(const char *path, struct arena *arena) {
    char found[PATH_MAX];
    for (int hops = 0; hops < MAXSYMLINKS; hops++) {
        if (realpath(path, found)) return arena_copy_text(arena, found);
        if (errno != ENOENT || !realpath(parent_of(path, arena), found)) return NULL;
        path = join(found, basename((char *)arena_copy_text(arena, path)), arena);
        ssize_t length = readlink(path, found, sizeof found - 1);
        if (length < 0) return path;
        found[length] = '\0';
        path = *found == '/' ? arena_copy_text(arena, found)
                             : join(parent_of(path, arena), found, arena);
    }
    errno = ELOOP;
    return NULL;
}

static bool would_replace(const char *path, const struct stat *status, const char *needed,
                          struct arena *scratch) {
    struct stat other;
    if (stat(needed, &other) == 0 && status->st_dev == other.st_dev &&
        status->st_ino == other.st_ino)
        return true;
    const char *resolved = S_ISDIR(status->st_mode) ? resolve(needed, scratch) : NULL;
    return resolved && file_lies_within(resolved, path);
}

static bool check_unprotected(const char *name, const char *path, const struct stat *status,
                              const struct text_list *protected_paths, struct error *err) {
    struct arena scratch = {0};
    const char *victim = NULL;
    for (size_t i = 0; !victim && i < protected_paths->count; i++) {
        const char *needed = protected_paths->items[i];
        if (would_replace(path, status, needed, &scratch)) victim = needed;
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return !victim || outlet_fail_as_protected(name, victim, err);
}

static bool is_mount_point(const char *path) {
    struct statx status;
    return statx(AT_FDCWD, path, 0, 0, &status) == 0 &&
           (status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

static bool check_replaceable(const char *name, bool is_folder, struct error *err) {
    if (access(name, W_OK) != 0) return fail_to_write(name, err);
    if (is_mount_point(name)) {
        return error_set(err, "%s is a mount point, which cannot be replaced; choose %s", name,
                         is_folder ? "a folder inside it" : "another -o");
    }
    return !is_folder || parts_check_replaceable(name, err);
}

bool destination_resolve(const char *path, const char *run_id,
                         const struct text_list *protected_paths, struct arena *arena,
                         struct destination *destination, struct error *err) {
    if (!*path) return error_set(err, "the output path is empty; give -o a file or a folder");
    if (filesystem_is_remote(path)) {
        return remote_resolve(path, run_id, protected_paths, arena, destination, err);
    }
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT) return fail_to_write(path, err);
    if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
        return error_set(err,
                         "%s is not a regular file or folder; leave out -o and redirect "
                         "standard output instead",
                         path);
    }
    bool is_folder = exists ? S_ISDIR(status.st_mode) : path[strlen(path) - 1] == '/';

    const char *resolved = resolve(path, arena);
    if (!resolved && errno != ENOENT) return fail_to_write(path, err);
    if (!resolved) {
        return error_set(err,
                         "cannot write to %s: the folder that would hold it does not exist; "
                         "make that first",
                         path);
    }
    const char *parent = parent_of(resolved, arena);
    if (exists && (!check_unprotected(path, resolved, &status, protected_paths, err) ||
                   !check_replaceable(path, is_folder, err))) {
        return false;
    }
    const char *draft = outlet_name_draft(resolved, run_id, arena);
    *destination = (struct destination){resolved, join(parent, draft, arena), is_folder};
    return LOCAL_OUTLET.probe(destination, path, err);
}
