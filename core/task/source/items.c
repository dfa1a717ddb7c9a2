#include "core/base/encoding/varint.h"
#include "core/task/source/private.h"

struct item_source {
    struct source source;
    bool is_range;
    int64_t first_number;
    uint64_t begin, end, next; /* Indexes in the whole range or list. */
    struct slice unread;       /* Of a list. */
};

static enum source_outcome next(struct source *source, uint64_t limit, struct source_record *record,
                                uint64_t *filtered, struct error *err) {
    (void)limit;
    struct item_source *self = CONTAINER_OF(source, struct item_source, source);
    *filtered = 0;
    if (self->next == self->end) return SOURCE_END;
    *record = (struct source_record){
        .record.kind = self->is_range ? RECORD_INTEGER : RECORD_PACKED,
        .record.integer = (int64_t)((uint64_t)self->first_number + self->next),
        .ordinal = self->next - self->begin,
        .place.offset = self->next,
    };
    self->next++;
    if (self->is_range || varint_take_sized(&self->unread, &record->record.bytes)) {
        return SOURCE_RECORD;
    }
    error_format(err, "the stored list of items is damaged; start a new run");
    return SOURCE_FAILED;
}

static bool skip(struct source *source, uint64_t count, struct error *err) {
    (void)err;
    struct item_source *self = CONTAINER_OF(source, struct item_source, source);
    if (count > self->end - self->next) count = self->end - self->next;
    self->next += count;
    struct slice item;
    while (!self->is_range && count-- > 0) varint_take_sized(&self->unread, &item);
    return true;
}

static double fraction(const struct source *source) {
    const struct item_source *self = CONTAINER_OF(source, struct item_source, source);
    if (self->next == self->begin) return 0;
    return (double)(self->next - self->begin) / (double)(self->end - self->begin);
}

static void close_source(struct source *source) {
    free(CONTAINER_OF(source, struct item_source, source));
}

struct source *source_of_items(const struct assignment *assignment) {
    const struct input_shape *input = assignment_input(assignment);
    const struct split *part = &assignment->part;
    struct item_source *self = memory_zeroed(1, sizeof *self);
    self->source = (struct source){next, skip, NULL, fraction, close_source, NULL};
    self->is_range = input->kind == INPUT_RANGE;
    self->first_number = input->first;
    self->begin = self->next = split_boundary(input->item_count, part->part, part->part_count);
    self->end = split_boundary(input->item_count, part->part + 1, part->part_count);
    self->unread = assignment->items;
    return &self->source;
}
