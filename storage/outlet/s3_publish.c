/* Completes a draft's uploads. A file appears in one step. For a folder the steps are:
 *
 *     write _UNFINISHED, remove _SUCCESS, remove the earlier parts, note that in the manifest,
 *     complete the new parts, write _SUCCESS, remove _UNFINISHED
 *
 * The manifest goes last, and each step can be taken twice. */
#include "storage/fs/location.h"
#include "storage/fs/pattern.h"
#include "storage/outlet/outlet.h"
#include "storage/outlet/parts.h"
#include "storage/outlet/s3_manifest.h"
#include "storage/s3/files.h"

enum { WORK_BYTES_PER_PIECE = 8 << 10 }; /* Gives the server time to join them. */

struct publishing {
    const struct destination *destination;
    struct manifest manifest;
    struct arena arena;
};

static struct slice list_pieces(const struct upload *upload, struct arena *arena) {
    struct buffer xml = {0};
    buffer_append_text(&xml, "<CompleteMultipartUpload>");
    for (size_t i = 0; i < upload->tags.count; i++) {
        buffer_format(&xml, "<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", i + 1,
                      upload->tags.items[i]);
    }
    buffer_append_text(&xml, "</CompleteMultipartUpload>");
    struct slice copy = arena_copy(arena, buffer_slice(&xml));
    buffer_free(&xml);
    return copy;
}

static bool is_stamped(const struct s3_call *head, const char *stamp, struct arena *arena) {
    return slice_starts_with(slice_of_text(exchange_header(&head->answer, STAMP_HEADER, arena)),
                             slice_of_text(stamp));
}

static bool fail_as_contested(const struct publishing *self, struct error *err) {
    return error_set(err,
                     "cannot move the result to %s: something else is writing there; stop "
                     "that, then run `darn retry`",
                     self->destination->path);
}

/* An upload that is complete already is refused like a lost one, so the stamps decide. */
static bool complete_uploads(struct publishing *self, struct error *err) {
    struct arena *arena = &self->arena;
    size_t count = self->manifest.uploads.count;
    struct s3_call *calls = arena_zeroed(arena, count, sizeof *calls);
    struct s3_call *heads = arena_zeroed(arena, count, sizeof *heads);
    for (size_t i = 0; i < count; i++) {
        const struct upload *upload = &self->manifest.uploads.items[i];
        calls[i] = upload_call("POST", self->destination, upload, "", arena);
        calls[i].body = list_pieces(upload, arena);
        calls[i].work_bytes = upload->tags.count * WORK_BYTES_PER_PIECE;
        heads[i] = (struct s3_call){.method = "HEAD", .url = calls[i].url};
    }
    if (!s3_send(calls, count, arena, err) || !s3_send(heads, count, arena, err)) return false;
    for (size_t i = 0; i < count; i++) {
        struct xml_document answer;
        if (is_stamped(&heads[i], self->manifest.stamp, arena)) continue;
        return s3_check_document(&calls[i], "CompleteMultipartUploadResult", arena, &answer, err) &&
               s3_check(&heads[i], arena, err) && fail_as_contested(self, err);
    }
    return true;
}

static bool set_mark(struct publishing *self, const char *mark, bool is_there, struct error *err) {
    struct s3_call call = {.method = is_there ? "PUT" : "DELETE",
                           .url = location_join(self->destination->path, mark, &self->arena)};
    if (is_there) call.header = (struct http_header){STAMP_HEADER, self->manifest.stamp};
    return s3_perform(&call, 1, &self->arena, err);
}

static bool remove_earlier(struct publishing *self, struct error *err) {
    const char *folder = self->destination->path;
    struct file_entry_list parts;
    if (!parts_list_remote(folder, &self->arena, &parts, err) ||
        !set_mark(self, PATTERN_UNFINISHED_MARK, true, err) ||
        !set_mark(self, OUTLET_SUCCESS_MARK, false, err) ||
        !s3_remove_entries(folder, &parts, err)) {
        return false;
    }
    self->manifest.has_removed_earlier = true;
    return manifest_save(self->destination, &self->manifest, err);
}

static bool replace_folder(struct publishing *self, struct error *err) {
    struct file_entry_list parts;
    return (self->manifest.has_removed_earlier || remove_earlier(self, err)) &&
           complete_uploads(self, err) &&
           parts_list_remote(self->destination->path, &self->arena, &parts, err) &&
           (parts.count == self->manifest.uploads.count || fail_as_contested(self, err)) &&
           set_mark(self, OUTLET_SUCCESS_MARK, true, err) &&
           set_mark(self, PATTERN_UNFINISHED_MARK, false, err);
}

/* With the manifest gone, an earlier call must have finished. */
static bool check_published(struct publishing *self, struct error *err) {
    const struct destination *destination = self->destination;
    struct s3_call head = {.method = "HEAD", .url = destination->path};
    if (destination->is_folder) {
        head.url = location_join(destination->path, OUTLET_SUCCESS_MARK, &self->arena);
    }
    return s3_send(&head, 1, &self->arena, err) &&
           (is_stamped(&head, manifest_stamp_start(destination), &self->arena) ||
            outlet_fail_as_gone(destination, err));
}

static bool publish(struct publishing *self, struct error *err) {
    const struct destination *destination = self->destination;
    if (!manifest_load(destination, &self->arena, &self->manifest, err)) return false;
    if (!self->manifest.stamp) return check_published(self, err);
    if (!self->manifest.is_sealed) return outlet_fail_as_gone(destination, err);
    if (!(destination->is_folder ? replace_folder(self, err) : complete_uploads(self, err))) {
        return false;
    }
    struct error ignored; /* A manifest that stays is hidden, and small. */
    manifest_remove(destination, &ignored);
    return true;
}

bool manifest_publish(const struct destination *destination, struct error *err) {
    struct publishing self = {.destination = destination};
    bool ok = publish(&self, err);
    arena_free(&self.arena);
    return ok;
}
