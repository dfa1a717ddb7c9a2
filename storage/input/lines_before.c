#include "storage/input/lines.h"

/* The lines in the first `part` parts of the file that was last asked about. */
static struct tally {
    uint64_t fingerprint, size, modified_ns;
    uint64_t body_offset;
    uint32_t part_count, part;
    uint64_t line_count;
} tally;

static bool can_go_on(const struct split *split, const struct input_file *file) {
    return tally.fingerprint == file->fingerprint && tally.size == file->size &&
           tally.modified_ns == file->modified_ns && tally.body_offset == file->body_offset &&
           tally.part_count == split->part_count && tally.part <= split->part;
}

bool lines_before(const struct split *split, const struct input_file *file, uint64_t *count,
                  struct error *err) {
    *count = 0;
    if (split->part == 0 || file->kind == INPUT_CSV) return true;
    if (!can_go_on(split, file)) {
        tally = (struct tally){file->fingerprint,
                               file->size,
                               file->modified_ns,
                               file->body_offset,
                               split->part_count,
                               0,
                               0};
    }
    for (; tally.part < split->part; tally.part++) {
        struct split earlier = {
            .file_count = 1, .part = tally.part, .part_count = tally.part_count};
        uint64_t line_count;
        if (!lines_count(&earlier, file, &line_count, err)) return false;
        tally.line_count += line_count;
    }
    *count = tally.line_count;
    return true;
}
