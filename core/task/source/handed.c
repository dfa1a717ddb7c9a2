/* The results of the stage before, each as the record {key = …, value = …}. */
#include "core/base/encoding/key.h"
#include "core/base/encoding/key_pack.h"
#include "core/task/shuffle/merge.h"
#include "core/task/shuffle/results.h"
#include "core/task/source/private.h"

#include <math.h>

struct handed_source {
    struct source source;
    struct merge *merge;
    bool skips_lua, only_totals, needs_keys;
    uint64_t next_ordinal;
    struct datum value;
    struct buffer record, scratch;
};

static struct handed_source *self_of(const struct source *source) {
    return CONTAINER_OF(source, struct handed_source, source);
}

static struct slice pack_record(struct handed_source *self, struct slice key, struct slice value) {
    self->record.size = 0;
    msgpack_packer packer = pack_into(&self->record);
    msgpack_pack_map(&packer, key_is_absent(key) ? 1 : 2);
    if (!key_is_absent(key)) {
        pack_string(&packer, slice_of_text("key"));
        key_pack(key, &self->scratch, &self->record);
    }
    pack_string(&packer, slice_of_text("value"));
    buffer_append_slice(&self->record, value);
    return buffer_slice(&self->record);
}

/* Whether emit would take the pair, and encode its key as it is. */
static bool passes_unchanged(struct handed_source *self, struct slice key, struct slice value) {
    if (key_is_absent(key) ? self->needs_keys : !key_is_plain(key, &self->scratch)) return false;
    self->value = datum_of(value);
    return !self->only_totals || self->value.kind == DATUM_INTEGER ||
           (self->value.kind == DATUM_FLOAT && !isnan(self->value.real));
}

static enum source_outcome next(struct source *source, uint64_t limit, struct source_record *record,
                                uint64_t *filtered, struct error *err) {
    (void)limit;
    struct handed_source *self = self_of(source);
    struct entry entry;
    *filtered = 0;
    enum merge_outcome outcome = merge_next(self->merge, &entry, err);
    if (outcome != MERGE_ENTRY) return outcome == MERGE_END ? SOURCE_END : SOURCE_FAILED;
    struct slice key, value;
    results_unpack(entry.key, entry.value, &key, &value);
    bool passes = self->skips_lua && passes_unchanged(self, key, value);
    source_record_fill(record, RECORD_PACKED, passes ? key : pack_record(self, key, value),
                       self->next_ordinal++);
    /* Only a handover numbers the results from first to last. */
    record->place.offset = self->only_totals ? record->ordinal : entry.position;
    if (passes) record->total = &self->value;
    return SOURCE_RECORD;
}

static double fraction(const struct source *source) {
    return merge_fraction(self_of(source)->merge);
}

static void close_source(struct source *source) {
    struct handed_source *self = self_of(source);
    merge_close(self->merge);
    buffer_free(&self->record);
    buffer_free(&self->scratch);
    free(self);
}

struct source *source_of_handed(const struct assignment *assignment, struct depot *depot,
                                size_t budget_bytes, bool skips_lua) {
    const struct stage_shape *stage = assignment_stage(assignment);
    struct handed_source *self = memory_zeroed(1, sizeof *self);
    self->source =
        (struct source){next, source_skip_by_reading, NULL, fraction, close_source, NULL};
    self->merge = source_merge_feeds(assignment, depot, budget_bytes);
    self->skips_lua = skips_lua;
    self->only_totals = stage_only_totals(stage);
    self->needs_keys = self->only_totals || stage->reducer == REDUCE_KEYS;
    return &self->source;
}
