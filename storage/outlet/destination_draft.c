/* Cuts a draft into files, and compresses them. */
#include "storage/outlet/destination.h"

#include "core/base/memory.h"
#include "storage/outlet/outlet.h"
#include "storage/outlet/parts.h"
#include "storage/output/packer.h"

struct draft {
    const struct outlet_kind *kind;
    struct outlet *outlet;
    const struct output_shape *shape;
    struct slice header;
    struct packer *packer;
    unsigned part;
    uint64_t row_bytes; /* In this file, before compression. */
};

static bool write_piece(struct draft *draft, struct slice piece, bool is_last, struct error *err) {
    return draft->kind->write(draft->outlet, packer_feed(draft->packer, piece, is_last), err);
}

static bool begin_file(struct draft *draft, struct error *err) {
    draft->row_bytes = 0;
    packer_free(draft->packer);
    draft->packer = packer_create(draft->shape->packing);
    char *part =
        draft->outlet->destination->is_folder ? parts_name(draft->shape, draft->part) : NULL;
    bool ok = draft->kind->begin_file(draft->outlet, part, err);
    free(part);
    return ok && write_piece(draft, draft->header, false, err);
}

static bool end_file(struct draft *draft, struct error *err) {
    return write_piece(draft, (struct slice){0}, true, err) &&
           draft->kind->end_file(draft->outlet, err);
}

static void free_draft(struct draft *draft) {
    draft->kind->close(draft->outlet);
    packer_free(draft->packer);
    free(draft);
}

struct draft *draft_open(const struct destination *destination, const struct output_shape *shape,
                         struct slice header, struct error *err) {
    const struct outlet_kind *kind = outlet_kind_of(destination);
    struct outlet *outlet = kind->open(destination, err);
    if (!outlet) return NULL;
    struct draft *draft = memory_zeroed(1, sizeof *draft);
    *draft = (struct draft){.kind = kind, .outlet = outlet, .shape = shape, .header = header};
    if (begin_file(draft, err)) return draft;
    draft_discard(draft);
    return NULL;
}

bool draft_write(struct draft *draft, struct slice rows, struct error *err) {
    if (rows.size == 0) return true;
    if (draft->outlet->destination->is_folder && draft->row_bytes >= DESTINATION_PART_BYTES &&
        draft->part < PARTS_LAST_INDEX) {
        draft->part++;
        if (!end_file(draft, err) || !begin_file(draft, err)) return false;
    }
    draft->row_bytes += rows.size;
    return write_piece(draft, rows, false, err);
}

bool draft_seal(struct draft *draft, struct error *err) {
    if (!end_file(draft, err) || !draft->kind->seal(draft->outlet, err)) {
        draft_discard(draft);
        return false;
    }
    free_draft(draft);
    return true;
}

void draft_discard(struct draft *draft) {
    if (!draft) return;
    const struct destination *destination = draft->outlet->destination;
    free_draft(draft);
    destination_abandon(destination);
}
