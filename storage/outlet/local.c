/* Writes a draft to this machine's files. */
#include "core/base/file.h"
#include "core/base/memory.h"
#include "storage/outlet/local_publish.h"
#include "storage/outlet/outlet.h"
#include "storage/outlet/parts.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_BYTES = 2 << 20 };

struct local_outlet {
    struct outlet outlet;
    char *parts;    /* The folder in which they wait. */
    char *path;     /* Of the file being written: the draft itself, or its last part. */
    int descriptor; /* Or -1. */
    uint64_t written_bytes;
    uint64_t flushed_bytes;
};

static struct local_outlet *self_of(struct outlet *outlet) {
    return CONTAINER_OF(outlet, struct local_outlet, outlet);
}

static bool fail_to_write(const struct outlet *outlet, struct error *err) {
    return error_set_errno(err, "cannot write to %s", outlet->destination->path);
}

/* Only trying tells: permissions say nothing of quotas, or of what a file server allows. */
static bool probe(const struct destination *destination, const char *name, struct error *err) {
    char *path = memory_format("%s-XXXXXX", destination->draft);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(path);
    } else {
        error_format_errno(err, "cannot write to %s", name);
    }
    free(path);
    return descriptor >= 0;
}

/* A private result must not become readable by being replaced, nor while it is a draft. */
static bool inherit_mode(const char *path, const struct destination *destination) {
    struct stat earlier;
    return stat(destination->path, &earlier) != 0 || chmod(path, earlier.st_mode & ALLPERMS) == 0;
}

static void close_outlet(struct outlet *outlet) {
    struct local_outlet *self = self_of(outlet);
    if (self->descriptor >= 0) close(self->descriptor);
    free(self->parts);
    free(self->path);
    free(self);
}

static struct outlet *open_outlet(const struct destination *destination, struct error *err) {
    if (!file_remove_tree(destination->draft, err)) return NULL;
    struct local_outlet *self = memory_zeroed(1, sizeof *self);
    *self = (struct local_outlet){
        .outlet = {destination}, .parts = parts_draft_folder(destination), .descriptor = -1};
    if (!destination->is_folder ||
        (mkdir(destination->draft, 0700) == 0 && mkdir(self->parts, 0777) == 0 &&
         inherit_mode(self->parts, destination))) {
        return &self->outlet;
    }
    fail_to_write(&self->outlet, err);
    close_outlet(&self->outlet);
    local_abandon(destination);
    return NULL;
}

static bool begin_file(struct outlet *outlet, const char *part, struct error *err) {
    struct local_outlet *self = self_of(outlet);
    free(self->path);
    self->path = part ? memory_format("%s/%s", self->parts, part)
                      : memory_copy_text(outlet->destination->draft);
    self->written_bytes = self->flushed_bytes = 0;
    self->descriptor = open(self->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (self->descriptor >= 0 && (part || inherit_mode(self->path, outlet->destination))) ||
           fail_to_write(outlet, err);
}

/* Sets the disk to work without waiting for it, so that little is left for fsync, which also
 * reports any failure. */
static void start_flush(struct local_outlet *self) {
    /* A page that is partly written would be dirtied again while the disk has it. */
    uint64_t end = self->written_bytes - self->written_bytes % FLUSH_BYTES;
    if (end == self->flushed_bytes) return;
    sync_file_range(self->descriptor, (off_t)self->flushed_bytes,
                    (off_t)(end - self->flushed_bytes), SYNC_FILE_RANGE_WRITE);
    self->flushed_bytes = end;
}

static bool write_bytes(struct outlet *outlet, struct slice bytes, struct error *err) {
    struct local_outlet *self = self_of(outlet);
    if (!file_write_all(self->descriptor, bytes)) return fail_to_write(outlet, err);
    self->written_bytes += bytes.size;
    start_flush(self);
    return true;
}

static bool end_file(struct outlet *outlet, struct error *err) {
    struct local_outlet *self = self_of(outlet);
    if (fsync(self->descriptor) != 0) return fail_to_write(outlet, err);
    close(self->descriptor);
    self->descriptor = -1;
    return true;
}

static bool seal(struct outlet *outlet, struct error *err) {
    const struct local_outlet *self = self_of(outlet);
    return (!outlet->destination->is_folder ||
            (file_sync_parent(self->path, err) && file_sync_parent(self->parts, err))) &&
           file_sync_parent(outlet->destination->draft, err);
}

const struct outlet_kind LOCAL_OUTLET = {probe, open_outlet,  begin_file,    write_bytes,  end_file,
                                         seal,  close_outlet, local_publish, local_abandon};
