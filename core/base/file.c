#include "core/base/file.h"

#include "core/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10, OPEN_FOLDER_LIMIT = 16 };

bool file_read(const char *path, struct buffer *out, struct error *err) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return error_set_errno(err, "cannot read %s", path);
    ssize_t count;
    do {
        count = read(descriptor, buffer_reserve(out, READ_BYTES), READ_BYTES);
        if (count > 0) out->size += (size_t)count;
    } while (count > 0 || (count < 0 && errno == EINTR));
    bool ok = count == 0 || error_set_errno(err, "cannot read %s", path);
    close(descriptor);
    return ok;
}

bool file_load(const char *path, struct arena *arena, struct slice *contents, struct error *err) {
    struct buffer bytes = {0};
    bool ok = file_read(path, &bytes, err);
    *contents = arena_copy(arena, buffer_slice(&bytes));
    buffer_free(&bytes);
    return ok;
}

bool file_create(const char *path, struct slice bytes, struct error *err) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) return error_set_errno(err, "cannot create %s", path);
    bool is_written = file_write_all(descriptor, bytes);
    if (close(descriptor) == 0 && is_written) return true;
    error_format_errno(err, "cannot write to %s", path);
    unlink(path);
    return false;
}

bool file_write_all(int descriptor, struct slice bytes) {
    while (bytes.size > 0) {
        ssize_t count = write(descriptor, bytes.data, bytes.size);
        if (count >= 0) {
            bytes = slice_after(bytes, (size_t)count);
        } else if (errno == EAGAIN) {
            /* Any process that shares a pipe or terminal can make it non-blocking. */
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static bool copy_mode(const char *path, int descriptor) {
    struct stat status;
    return stat(path, &status) != 0 || fchmod(descriptor, status.st_mode & ALLPERMS) == 0;
}

static bool replace_through(char *temporary, const char *path, struct slice bytes,
                            struct error *err) {
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) return error_set_errno(err, "cannot write %s", path);
    bool ok = copy_mode(path, descriptor) && file_write_all(descriptor, bytes) &&
              fsync(descriptor) == 0 && rename(temporary, path) == 0;
    if (!ok) {
        error_format_errno(err, "cannot write %s", path);
        unlink(temporary);
    }
    close(descriptor);
    return ok;
}

bool file_replace(const char *path, struct slice bytes, struct error *err) {
    char target[PATH_MAX];
    if (realpath(path, target)) path = target;
    const char *slash = strrchr(path, '/');
    int folder_bytes = slash ? (int)(slash + 1 - path) : 0;
    char *temporary = memory_format("%.*s.darn-XXXXXX", folder_bytes, path);
    bool ok = replace_through(temporary, path, bytes, err) && file_sync_parent(path, err);
    free(temporary);
    return ok;
}

bool file_make_folder(const char *path, struct error *err) {
    if (mkdir(path, 0700) == 0) return true;
    if (errno != EEXIST) return error_set_errno(err, "cannot make the folder %s", path);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) return true;
    return error_set(err, "cannot make the folder %s: a file has that name; move it away", path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool file_remove_tree(const char *path, struct error *err) {
    if (nftw(path, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS) == 0) return true;
    return errno == ENOENT || error_set_errno(err, "cannot remove %s", path);
}

bool file_sync_parent(const char *path, struct error *err) {
    char *copy = memory_copy_text(path);
    int descriptor = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* EINVAL comes from file systems that have no way to sync a folder. */
    bool ok = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
    if (!ok) error_format_errno(err, "cannot sync the folder of %s", path);
    if (descriptor >= 0) close(descriptor);
    free(copy);
    return ok;
}

bool file_lies_within(const char *path, const char *folder) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

bool file_is_same(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
