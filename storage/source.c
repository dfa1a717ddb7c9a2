#include "storage/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* The fingerprint covers this much of each end, and so all of a small file. */
enum { EDGE_BYTES = 32 << 10, APPEND_GRACE_MS = 20 };

static bool fail_to_read(const struct input_file *file, struct error *err) {
    return error_set_errno(err, "cannot read %s", file->name);
}

bool source_open(struct source *source, const struct input_file *file, struct error *err) {
    /* Without O_NONBLOCK, a pipe that has taken the file's place would hang the reader. */
    int descriptor = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return fail_to_read(file, err);
    *source = (struct source){.file = file, .descriptor = descriptor};
    return true;
}

void source_close(struct source *source) {
    if (source->file) close(source->descriptor);
    *source = (struct source){0};
}

bool source_read(struct source *source, uint64_t offset, size_t count, struct buffer *out,
                 struct error *err) {
    while (count > 0) {
        ssize_t got = pread(source->descriptor, buffer_reserve(out, count), count, (off_t)offset);
        if (got == 0) break;
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return fail_to_read(source->file, err);
        out->size += (size_t)got;
        offset += (size_t)got;
        count -= (size_t)got;
    }
    return true;
}

static bool read_status(struct source *source, struct input_file *now, struct error *err) {
    struct stat status;
    if (fstat(source->descriptor, &status) != 0) return fail_to_read(source->file, err);
    if (!S_ISREG(status.st_mode)) {
        return error_set(err, "%s is no longer a regular file; put it back", source->file->name);
    }
    now->size = (uint64_t)status.st_size;
    now->modified_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    return true;
}

static bool take_fingerprint(struct source *source, uint64_t size, uint64_t *fingerprint,
                             struct error *err) {
    size_t head_bytes = MIN(size, EDGE_BYTES);
    size_t tail_bytes = MIN(size - head_bytes, EDGE_BYTES);
    struct buffer edges = {0};
    buffer_reserve(&edges, head_bytes + tail_bytes);
    bool ok = source_read(source, 0, head_bytes, &edges, err) &&
              source_read(source, size - tail_bytes, tail_bytes, &edges, err);
    *fingerprint = XXH3_64bits(edges.data, edges.size);
    buffer_free(&edges);
    return ok;
}

bool source_measure(struct source *source, struct input_file *file, struct error *err) {
    return read_status(source, file, err) &&
           take_fingerprint(source, file->size, &file->fingerprint, err);
}

/* A file that was written to but did not grow may differ where the fingerprint does not look. */
static bool may_be_edited_inside(const struct input_file *planned, const struct input_file *now) {
    return now->size == planned->size && now->modified_ns != planned->modified_ns &&
           planned->size > 2 * EDGE_BYTES;
}

bool source_compare(struct source *source, enum source_state *state, struct error *err) {
    const struct input_file *planned = source->file;
    struct input_file now;
    if (!read_status(source, &now, err)) return false;
    if (may_be_edited_inside(planned, &now)) {
        /* An append in progress has set the time and not yet the size. */
        poll(NULL, 0, APPEND_GRACE_MS);
        if (!read_status(source, &now, err)) return false;
    }
    if (!take_fingerprint(source, planned->size, &now.fingerprint, err)) return false;

    bool differs = now.fingerprint != planned->fingerprint || may_be_edited_inside(planned, &now);
    *state = now.size < planned->size ? SOURCE_SHRUNK : differs ? SOURCE_REWRITTEN : SOURCE_INTACT;
    source->is_verified = *state == SOURCE_INTACT;
    source->verified_size = now.size;
    source->verified_modified_ns = now.modified_ns;
    return true;
}

static bool fail_as_changed(const struct source *source, enum source_state state,
                            struct error *err) {
    return error_set(err,
                     "%s changed after the run began (it %s); put it back, or run `darn retry` to "
                     "read it as it is now",
                     source->file->name, state == SOURCE_SHRUNK ? "shrank" : "was rewritten");
}

bool source_verify(struct source *source, struct error *err) {
    enum source_state state;
    if (!source_compare(source, &state, err)) return false;
    return state == SOURCE_INTACT || fail_as_changed(source, state, err);
}

static bool verify_if_touched(struct source *source, struct error *err) {
    struct input_file now;
    if (!read_status(source, &now, err)) return false;
    bool is_untouched = source->is_verified && now.size == source->verified_size &&
                        now.modified_ns == source->verified_modified_ns;
    return is_untouched || source_verify(source, err);
}

/* Verifying after the read leaves no moment in which a change could slip into its bytes. */
bool source_read_verified(struct source *source, uint64_t offset, size_t count, struct buffer *out,
                          struct error *err) {
    size_t start = out->size;
    bool ok = source_read(source, offset, count, out, err) && verify_if_touched(source, err) &&
              (out->size - start == count || fail_as_changed(source, SOURCE_SHRUNK, err));
    if (!ok) out->size = start;
    return ok;
}
