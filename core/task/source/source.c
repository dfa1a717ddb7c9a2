#include "core/task/source/private.h"

#include <xxhash.h>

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

struct source_record source_record_of_parked(const struct parked_record *parked,
                                             enum record_kind kind) {
    return (struct source_record){
        .record = {.kind = kind, .bytes = parked->bytes},
        .ordinal = parked->ordinal,
        .place = parked->place,
        .is_cut_short = parked->is_cut_short,
        .flaw = parked->is_cut_short ? source_flaw_of_long_line() : NULL,
    };
}

uint64_t source_record_seed(const struct assignment *assignment,
                            const struct source_record *record) {
    const struct place *place = &record->place;
    if (assignment->phase == PHASE_MAP) {
        return XXH3_64bits_withSeed(&place->offset, sizeof place->offset, place->file);
    }
    uint32_t seed = record->record.kind == RECORD_KEY ? 0 : assignment->split;
    return XXH3_64bits_withSeed(record->record.bytes.data, record->record.bytes.size, seed);
}
