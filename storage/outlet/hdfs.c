/* A draft on HDFS is a hidden file, which one rename puts in place. That of a folder holds "parts".
 * HDFS cannot exchange folders, so an earlier result first moves beside those, as "earlier". */
#include "core/base/memory.h"
#include "storage/fs/location.h"
#include "storage/hdfs/files.h"
#include "storage/outlet/outlet.h"
#include "storage/outlet/parts.h"

enum { PIECE_BYTES = 8 << 20 };

struct hdfs_outlet {
    struct outlet outlet;
    struct arena arena;
    uint32_t earlier_mode; /* A private result must not become readable by being replaced. */
    const char *url;       /* Of the file being written. */
    uint64_t sent_bytes;
    struct buffer unsent;
};

static struct hdfs_outlet *self_of(struct outlet *outlet) {
    return CONTAINER_OF(outlet, struct hdfs_outlet, outlet);
}

static const char *in_draft(const struct destination *destination, const char *name,
                            struct arena *arena) {
    return location_join(destination->draft, name, arena);
}

static bool exists(const char *url, bool *is_there, struct error *err) {
    struct file_facts facts;
    bool ok = filesystem_describe(url, &facts, err);
    *is_there = facts.kind != FILE_ABSENT;
    return ok;
}

/* An earlier result that was moved aside comes back, unless another has taken its place. */
static bool remove_draft(const struct destination *destination, struct error *err) {
    struct arena arena = {0};
    const char *earlier = in_draft(destination, "earlier", &arena), *path = destination->path;
    bool is_aside = false, is_replaced = true;
    bool ok = (!destination->is_folder || exists(earlier, &is_aside, err)) &&
              (!is_aside || exists(path, &is_replaced, err)) &&
              (is_replaced || hdfs_rename(earlier, path, path, err)) &&
              filesystem_remove(destination->draft, err);
    arena_free(&arena);
    return ok;
}

static void abandon(const struct destination *destination) {
    struct error ignored;
    remove_draft(destination, &ignored);
}

static bool probe(const struct destination *destination, const char *name, struct error *err) {
    return hdfs_create(destination->draft, (struct slice){0}, 0, name, err) &&
           filesystem_remove(destination->draft, err);
}

static void close_outlet(struct outlet *outlet) {
    struct hdfs_outlet *self = self_of(outlet);
    arena_free(&self->arena);
    buffer_free(&self->unsent);
    free(self);
}

static struct outlet *open_outlet(const struct destination *destination, struct error *err) {
    struct file_facts earlier;
    if (!remove_draft(destination, err) || !filesystem_describe(destination->path, &earlier, err)) {
        return NULL;
    }
    struct hdfs_outlet *self = memory_zeroed(1, sizeof *self);
    *self = (struct hdfs_outlet){.outlet = {destination}, .earlier_mode = earlier.mode};
    if (!destination->is_folder || hdfs_make_folder(in_draft(destination, "parts", &self->arena),
                                                    earlier.mode, destination->path, err)) {
        return &self->outlet;
    }
    close_outlet(&self->outlet);
    return NULL;
}

static bool begin_file(struct outlet *outlet, const char *part, struct error *err) {
    (void)err;
    struct hdfs_outlet *self = self_of(outlet);
    const char *draft = outlet->destination->draft;
    self->url = part ? arena_format(&self->arena, "%s/parts/%s", draft, part) : draft;
    self->sent_bytes = 0;
    return true;
}

static bool send_piece(struct hdfs_outlet *self, struct error *err) {
    const struct destination *destination = self->outlet.destination;
    struct slice piece = buffer_slice(&self->unsent);
    uint32_t mode = destination->is_folder ? 0 : self->earlier_mode;
    bool ok = self->sent_bytes == 0
                  ? hdfs_create(self->url, piece, mode, destination->path, err)
                  : piece.size == 0 || hdfs_append(self->url, piece, destination->path, err);
    self->sent_bytes += piece.size;
    self->unsent.size = 0;
    return ok;
}

static bool write_bytes(struct outlet *outlet, struct slice bytes, struct error *err) {
    struct hdfs_outlet *self = self_of(outlet);
    buffer_append_slice(&self->unsent, bytes);
    return self->unsent.size < PIECE_BYTES || send_piece(self, err);
}

static bool end_file(struct outlet *outlet, struct error *err) {
    struct hdfs_outlet *self = self_of(outlet);
    struct file_facts facts;
    return send_piece(self, err) && filesystem_describe(self->url, &facts, err) &&
           ((facts.kind == FILE_REGULAR && facts.size == self->sent_bytes) ||
            error_set(err, "cannot write to %s: its draft does not hold what was sent",
                      outlet->destination->path));
}

static bool seal(struct outlet *outlet, struct error *err) {
    const struct destination *destination = outlet->destination;
    const char *mark = in_draft(destination, "parts/" OUTLET_SUCCESS_MARK, &self_of(outlet)->arena);
    return !destination->is_folder ||
           hdfs_create(mark, (struct slice){0}, 0, destination->path, err);
}

static bool move(const struct destination *destination, struct arena *arena, struct error *err) {
    const char *path = destination->path;
    const char *from =
        destination->is_folder ? in_draft(destination, "parts", arena) : destination->draft;
    bool has_draft, has_result;
    if (!exists(from, &has_draft, err) || !exists(path, &has_result, err)) return false;
    if (!has_draft) return has_result || outlet_fail_as_gone(destination, err);
    /* Files may have been put there since the run began. */
    if (destination->is_folder && has_result &&
        !(parts_check_replaceable(path, err) &&
          hdfs_rename(path, in_draft(destination, "earlier", arena), path, err))) {
        return false;
    }
    return hdfs_rename(from, path, path, err);
}

static bool publish(const struct destination *destination, struct error *err) {
    struct arena arena = {0};
    bool ok = move(destination, &arena, err);
    if (ok && destination->is_folder) abandon(destination);
    arena_free(&arena);
    return ok;
}

const struct outlet_kind HDFS_OUTLET = {probe, open_outlet,  begin_file, write_bytes, end_file,
                                        seal,  close_outlet, publish,    abandon};
