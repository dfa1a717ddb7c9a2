#include "core/task/source/private.h"

struct source *source_open(const struct assignment *assignment, struct depot *depot,
                           size_t budget_bytes) {
    if (assignment->phase != PHASE_MAP) {
        struct source *groups = source_of_groups(assignment, depot, budget_bytes);
        return assignment->is_retry ? source_of_parked(assignment, groups) : groups;
    }
    if (assignment->is_retry) return source_of_parked(assignment, NULL);
    return assignment->version.shape.input == INPUT_LINES ? source_of_lines(assignment)
                                                          : source_of_items(assignment);
}

struct parked_record source_record_to_park(const struct source_record *record,
                                           struct buffer *scratch) {
    struct parked_record parked = {
        .ordinal = record->ordinal,
        .place = record->place,
        .bytes = record->record.bytes,
        .is_cut_short = record->is_cut_short,
    };
    if (record->record.kind == RECORD_INTEGER) {
        scratch->size = 0;
        datum_append(scratch, &(struct datum){DATUM_INTEGER, .integer = record->record.integer});
        parked.bytes = buffer_slice(scratch);
    }
    return parked;
}
