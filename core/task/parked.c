#include "core/task/parked.h"

#include "core/base/encoding/varint.h"

enum { FLAG_CUT_SHORT = 1 };

void parked_append(struct buffer *out, const struct parked_record *record) {
    varint_append(out, record->ordinal);
    varint_append(out, record->is_cut_short ? FLAG_CUT_SHORT : 0);
    varint_append(out, record->place.file);
    varint_append(out, record->place.offset);
    varint_append(out, record->place.line);
    varint_append_sized(out, record->bytes);
    varint_append_sized(out, record->message);
}

bool parked_take(struct slice *bytes, struct parked_record *record) {
    uint64_t flags;
    uint64_t file;
    if (!varint_take(bytes, &record->ordinal) || !varint_take(bytes, &flags) ||
        !varint_take(bytes, &file)) {
        return false;
    }
    record->is_cut_short = flags & FLAG_CUT_SHORT;
    record->place.file = (uint32_t)file;
    return varint_take(bytes, &record->place.offset) && varint_take(bytes, &record->place.line) &&
           varint_take_sized(bytes, &record->bytes) && varint_take_sized(bytes, &record->message);
}
