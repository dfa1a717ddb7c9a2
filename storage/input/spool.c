#include "storage/input/spool.h"

#include "core/base/file.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { COPY_BYTES = 64 << 10 };

static bool fail_to_copy(const char *name, const char *folder, struct error *err) {
    return error_set_errno(err, "cannot keep a copy of %s in %s", name, folder);
}

struct stream {
    int descriptor;
    const char *name, *folder;
};

static bool copy_all(void *context, int to, struct error *err) {
    const struct stream *stream = context;
    const char *name = stream->name, *folder = stream->folder;
    int from = stream->descriptor;
    char block[COPY_BYTES];
    while (!interrupt_is_requested()) {
        ssize_t count = read(from, block, sizeof block);
        if (count == 0) return true;
        if (count > 0) {
            if (!file_write_all(to, (struct slice){block, (size_t)count})) {
                return fail_to_copy(name, folder, err);
            }
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1);
        } else if (errno != EINTR) {
            return error_set_errno(err, "cannot read %s", name);
        }
    }
    return error_set(err, "interrupted while reading %s", name);
}

static bool fill_new_file(spool_writer *write, void *context, char *pattern, const char *name,
                          const char *folder, struct error *err) {
    int to = mkostemp(pattern, O_CLOEXEC);
    if (to < 0) return fail_to_copy(name, folder, err);
    bool ok = write(context, to, err) && (fsync(to) == 0 || fail_to_copy(name, folder, err)) &&
              file_sync_parent(pattern, err);
    close(to);
    if (!ok) unlink(pattern);
    return ok;
}

char *spool_make(spool_writer *write, void *context, const char *name, const char *folder,
                 struct error *err) {
    char absolute[PATH_MAX];
    if (!file_make_folder(folder, err)) return NULL;
    if (!realpath(folder, absolute)) {
        fail_to_copy(name, folder, err);
        return NULL;
    }
    char *path = memory_format("%s/input-XXXXXX", absolute);
    if (fill_new_file(write, context, path, name, folder, err)) return path;
    free(path);
    return NULL;
}

char *spool_copy(int descriptor, const char *name, const char *folder, struct error *err) {
    return spool_make(copy_all, &(struct stream){descriptor, name, folder}, name, folder, err);
}
