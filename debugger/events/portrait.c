#include "debugger/events/portrait.h"

#include "core/base/encoding/key.h"

struct event_record portrait_of(struct easel *easel, const struct job_shape *shape, uint32_t phase,
                                uint32_t split, const struct parked_record *record) {
    struct event_record shown = {.file = "", .line = record->ordinal + 1};
    easel->text.size = 0;
    if (phase_kind(phase) == PHASE_MAP) {
        shown.line = record->place.offset + 1;
        row_append_value(&easel->writer, record->bytes, &easel->text);
    } else if (phase_kind(phase) == PHASE_LOAD) {
        buffer_append_slice(&easel->text, record->bytes);
    } else if (phase_kind(phase) == PHASE_FINISH) {
        buffer_append_text(&easel->text, "the results");
    } else if (shape_stage_of(shape, phase)->reducer == REDUCE_PARTITION) {
        shown.line = split + 1;
        buffer_format(&easel->text, "partition %u", split + 1);
    } else if (key_is_absent(record->bytes)) {
        buffer_append_text(&easel->text, "the values without a key");
    } else {
        row_append_key(&easel->writer, record->bytes, &easel->text);
    }
    shown.text = buffer_slice(&easel->text);
    return shown;
}

void easel_free(struct easel *easel) {
    row_writer_free(&easel->writer);
    buffer_free(&easel->text);
}
