#include "core/task/shuffle/merge.h"
#include "core/task/source/private.h"
#include "storage/input/lines.h"

#include <xxhash.h>

struct source *source_open(const struct assignment *assignment, struct depot *depot,
                           size_t budget_bytes) {
    if (phase_kind(assignment->phase) != PHASE_MAP) {
        struct source *groups = source_of_groups(assignment, depot, budget_bytes);
        return assignment->is_retry ? source_of_parked(assignment, groups) : groups;
    }
    if (assignment->is_retry) return source_of_parked(assignment, NULL);
    if (assignment->phase != FIRST_PHASE)
        return source_of_handed(assignment, depot, budget_bytes, false);
    return source_limit(&assignment->part, assignment_reads_files(assignment)
                                               ? source_of_lines(assignment)
                                               : source_of_items(assignment));
}

struct source *source_open_for_work(const struct assignment *assignment, struct depot *depot,
                                    size_t budget_bytes) {
    const struct stage_shape *stage = assignment_stage(assignment);
    bool needs_lua = phase_kind(assignment->phase) != PHASE_MAP || assignment->is_retry ||
                     !stage->lacks_map || stage_sorts_values(stage) ||
                     stage->combiner == COMBINE_FUNCTION;
    return needs_lua ? source_open(assignment, depot, budget_bytes)
                     : source_of_handed(assignment, depot, budget_bytes, true);
}

struct merge *source_merge_feeds(const struct assignment *assignment, struct depot *depot,
                                 size_t budget_bytes) {
    enum phase_kind kind = phase_kind(assignment->phase);
    bool is_handed = kind == PHASE_MAP && !stage_only_totals(assignment_stage(assignment));
    return merge_open(&(struct merge_settings){
        .depot = depot,
        .feeds = assignment->feeds,
        .partition = is_handed || kind == PHASE_REDUCE ? assignment->split : 0,
        .splits_in_turn = kind != PHASE_REDUCE && !assignment->feeds_are_grouped,
        .budget_bytes = budget_bytes,
        .scratch_output = scratch_output_of(assignment->attempt),
    });
}

bool source_skip_by_reading(struct source *source, uint64_t count, struct error *err) {
    struct source_record record;
    uint64_t filtered;
    enum source_outcome outcome = SOURCE_RECORD;
    for (; count > 0 && outcome == SOURCE_RECORD; count--) {
        outcome = source->next(source, 1, &record, &filtered, err);
    }
    return outcome != SOURCE_FAILED;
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

struct source_record source_record_of_parked(const struct assignment *assignment,
                                             const struct parked_record *parked) {
    struct record record = {.kind = RECORD_PACKED, .bytes = parked->bytes};
    if (assignment_reads_files(assignment)) {
        record.kind = RECORD_TEXT;
        record.file = assignment_file(assignment, parked->place.file);
    }
    return (struct source_record){
        .record = record,
        .ordinal = parked->ordinal,
        .place = parked->place,
        .is_cut_short = parked->is_cut_short,
        .flaw = parked->is_cut_short ? source_flaw_of_long_line() : NULL,
    };
}

uint64_t source_record_seed(const struct assignment *assignment,
                            const struct source_record *record) {
    const struct place *place = &record->place;
    if (phase_kind(assignment->phase) == PHASE_MAP) {
        return XXH3_64bits_withSeed(&place->offset, sizeof place->offset, place->file);
    }
    uint32_t seed = record->record.kind == RECORD_KEY ? 0 : assignment->split;
    return XXH3_64bits_withSeed(record->record.bytes.data, record->record.bytes.size, seed);
}

bool source_record_line(const struct assignment *assignment, const struct source_record *record,
                        uint64_t *line, struct error *err) {
    *line = record->place.offset + 1;
    if (record->record.kind != RECORD_TEXT) return true;
    if (!lines_before(&assignment->part, record->record.file, line, err)) return false;
    *line += record->place.line + 1;
    return true;
}
