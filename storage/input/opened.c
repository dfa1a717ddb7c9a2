#include "storage/input/opened.h"

#include "storage/fs/ahead.h"

#include <poll.h>
#include <sys/param.h>
#include <xxhash.h>

/* The fingerprint covers this much of each end, and so all of a small file. */
enum { EDGE_BYTES = 32 << 10, APPEND_GRACE_MS = 20 };

bool opened_open(struct opened *opened, const struct input_file *file, struct error *err) {
    struct file_reader *reader = filesystem_open(file->path, file->name, err);
    if (!reader) return false;
    *opened = (struct opened){.file = file, .reader = reader};
    return true;
}

void opened_close(struct opened *opened) {
    if (opened->file) opened->reader->close(opened->reader);
    *opened = (struct opened){0};
}

void opened_look_ahead(const struct input_file *files, size_t count, size_t index, size_t bytes) {
    const struct input_file *first = &files[index];
    if (index % AHEAD_FILE_LIMIT != 0 || !filesystem_is_remote(first->path)) return;
    struct ahead_wish wishes[AHEAD_FILE_LIMIT];
    size_t taken = 0;
    for (; taken < MIN(count - index, AHEAD_FILE_LIMIT); taken++) {
        const struct input_file *file = &first[taken];
        if (!filesystem_is_shared(first->path, file->path)) break;
        wishes[taken] = (struct ahead_wish){file->path, MIN(file->size + 1, bytes)};
    }
    if (taken > 1) ahead_fetch_starts(wishes, taken);
}

bool opened_read(struct opened *opened, uint64_t offset, size_t count, struct buffer *out,
                 struct error *err) {
    return opened->reader->read(opened->reader, offset, count, out, err);
}

static bool read_status(struct opened *opened, struct file_facts *now, struct error *err) {
    if (!opened->reader->describe(opened->reader, now, err)) return false;
    if (now->kind == FILE_REGULAR) return true;
    return error_set(err, "%s is %s; put it back", opened->file->name,
                     now->kind == FILE_ABSENT ? "gone" : "no longer a regular file");
}

static bool take_fingerprint(struct opened *opened, uint64_t size, uint64_t *fingerprint,
                             struct error *err) {
    size_t head_bytes = MIN(size, EDGE_BYTES);
    size_t tail_bytes = MIN(size - head_bytes, EDGE_BYTES);
    struct buffer edges = {0};
    buffer_reserve(&edges, head_bytes + tail_bytes);
    bool ok = opened_read(opened, 0, head_bytes, &edges, err) &&
              opened_read(opened, size - tail_bytes, tail_bytes, &edges, err);
    *fingerprint = XXH3_64bits(edges.data, edges.size);
    buffer_free(&edges);
    return ok;
}

bool opened_measure(struct opened *opened, struct input_file *file, struct error *err) {
    struct file_facts now;
    if (!read_status(opened, &now, err)) return false;
    file->size = now.size;
    file->modified_ns = now.modified_ns;
    file->fingerprint = now.edition;
    if (!now.edition && !take_fingerprint(opened, file->size, &file->fingerprint, err))
        return false;
    opened->is_verified = file == opened->file;
    opened->verified = now;
    return true;
}

/* A file that was written to but did not grow may differ where the fingerprint does not look. */
static bool may_be_edited_inside(const struct input_file *planned, const struct file_facts *now) {
    return !now->edition && now->size == planned->size &&
           now->modified_ns != planned->modified_ns && planned->size > 2 * EDGE_BYTES;
}

bool opened_compare(struct opened *opened, enum opened_state *state, struct error *err) {
    const struct input_file *planned = opened->file;
    struct file_facts now;
    if (!read_status(opened, &now, err)) return false;
    if (may_be_edited_inside(planned, &now)) {
        /* An append in progress has set the time and not yet the size. */
        poll(NULL, 0, APPEND_GRACE_MS);
        if (!read_status(opened, &now, err)) return false;
    }
    uint64_t fingerprint = now.edition;
    if (!fingerprint && !take_fingerprint(opened, planned->size, &fingerprint, err)) return false;

    bool differs = fingerprint != planned->fingerprint || may_be_edited_inside(planned, &now);
    *state = now.size < planned->size ? OPENED_SHRUNK : differs ? OPENED_REWRITTEN : OPENED_INTACT;
    opened->is_verified = *state == OPENED_INTACT;
    opened->verified = now;
    return true;
}

enum likeness opened_likeness(const struct input_file *file, const char *path) {
    struct input_file other = {.name = path, .path = path};
    struct file_facts now;
    struct opened opened;
    struct error ignored;
    if (!filesystem_describe(path, &now, &ignored) || now.kind != FILE_REGULAR ||
        now.size < file->size || !opened_open(&opened, &other, &ignored)) {
        return LIKENESS_NONE;
    }
    bool is_alike = take_fingerprint(&opened, file->size, &other.fingerprint, &ignored) &&
                    other.fingerprint == file->fingerprint;
    opened_close(&opened);
    if (!is_alike) return LIKENESS_NONE;
    bool is_certain = file->size <= 2 * EDGE_BYTES ||
                      (now.size == file->size && now.modified_ns == file->modified_ns);
    return is_certain ? LIKENESS_SAME : LIKENESS_PROBABLE;
}

static bool fail_as_changed(const struct opened *opened, enum opened_state state,
                            struct error *err) {
    return error_set(err,
                     "%s changed after the run began (it %s); put it back, or run `darn retry` to "
                     "read it as it is now",
                     opened->file->name, state == OPENED_SHRUNK ? "shrank" : "was rewritten");
}

bool opened_verify(struct opened *opened, struct error *err) {
    enum opened_state state;
    if (opened->was_read_intact) return true;
    if (!opened_compare(opened, &state, err)) return false;
    return state == OPENED_INTACT || fail_as_changed(opened, state, err);
}

static bool verify_if_touched(struct opened *opened, struct error *err) {
    struct file_facts now;
    if (!read_status(opened, &now, err)) return false;
    bool is_untouched = opened->is_verified && now.size == opened->verified.size &&
                        now.modified_ns == opened->verified.modified_ns &&
                        now.edition == opened->verified.edition;
    return is_untouched || opened_verify(opened, err);
}

/* The fingerprint of a small file is the hash of all its bytes, so they can vouch for themselves.
 */
static bool is_all_of(const struct input_file *planned, struct slice bytes) {
    return bytes.size == planned->size && bytes.size <= 2 * EDGE_BYTES &&
           XXH3_64bits(bytes.data, bytes.size) == planned->fingerprint;
}

/* Verifying after the read leaves no moment in which a change could slip into its bytes. */
bool opened_read_verified(struct opened *opened, uint64_t offset, size_t count, struct buffer *out,
                          struct error *err) {
    size_t start = out->size;
    bool ok = opened_read(opened, offset, count, out, err);
    opened->was_read_intact = ok && is_all_of(opened->file, slice_after(buffer_slice(out), start));
    if (opened->was_read_intact) return true;
    ok = ok && verify_if_touched(opened, err) &&
         (out->size - start == count || fail_as_changed(opened, OPENED_SHRUNK, err));
    if (!ok) out->size = start;
    return ok;
}
