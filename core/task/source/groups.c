/* Records that are streams of items, cut from the merged output of the phase before. */
#include "core/base/encoding/key.h"
#include "core/task/shuffle/grouper.h"
#include "core/task/shuffle/merge.h"
#include "core/task/shuffle/results.h"
#include "core/task/shuffle/total.h"
#include "core/task/source/private.h"

/* The splits of one input are neighbours. */
struct input_span {
    const char *name;
    uint32_t last_split;
};

struct group_source {
    struct source source;
    enum record_kind kind;
    bool has_reduce;
    struct merge *merge;
    struct total *total; /* Under a built-in combiner. */
    bool has_sorting_keys;
    uint64_t top;
    struct grouper grouper;
    DEFINE_LIST(input_span_list, struct input_span) inputs; /* Empty unless they have names. */

    struct entry ahead; /* Read from the merge and not yet used, if `has_ahead`. */
    bool has_ahead, at_end;
    uint64_t next_ordinal;
    bool in_key; /* The current key has had an entry taken. */
    uint32_t last_split;
    struct buffer key;

    struct datum sum;
    bool sum_is_unread;
    struct buffer packed_sum;
    struct halt overflow;
};

static struct group_source *self_of(const struct source *source) {
    return CONTAINER_OF(source, struct group_source, source);
}

/* Puts the group in the place of the sorting key. False if the entry is past its group's top. */
static bool regroup(struct group_source *self, struct entry *entry) {
    uint64_t place = grouper_admit(&self->grouper, entry->key);
    entry->key = buffer_slice(&self->grouper.group);
    entry->starts_key = place == 0;
    return self->top == 0 || place < self->top;
}

static enum item_outcome look_ahead(struct group_source *self, struct error *err) {
    if (self->has_ahead) return ITEM_FOUND;
    if (self->at_end) return ITEM_END;
    enum merge_outcome outcome;
    do {
        outcome = merge_next(self->merge, &self->ahead, err);
    } while (self->has_sorting_keys && outcome == MERGE_ENTRY && !regroup(self, &self->ahead));
    if (outcome == MERGE_FAILED) return ITEM_FAILED;
    self->at_end = outcome == MERGE_END;
    self->has_ahead = !self->at_end;
    return self->at_end ? ITEM_END : ITEM_FOUND;
}

/* Leaves the current key's next entry in `ahead`. */
static enum item_outcome take_from_key(struct group_source *self, struct error *err) {
    enum item_outcome outcome = look_ahead(self, err);
    if (outcome != ITEM_FOUND) return outcome;
    if (self->in_key && self->ahead.starts_key) return ITEM_END;
    self->in_key = true;
    self->has_ahead = false;
    return ITEM_FOUND;
}

static bool leave_key(struct group_source *self, struct error *err) {
    enum item_outcome outcome;
    while ((outcome = take_from_key(self, err)) == ITEM_FOUND) continue;
    self->in_key = false;
    return outcome == ITEM_END;
}

static enum item_outcome enter_key(struct group_source *self, struct error *err) {
    enum item_outcome outcome = look_ahead(self, err);
    if (outcome != ITEM_FOUND) return outcome;
    self->key.size = 0;
    buffer_append_slice(&self->key, self->ahead.key);
    return ITEM_FOUND;
}

/* Reads the whole of the key that was just entered. */
static bool add_up(struct group_source *self, const struct halt **flaw, struct error *err) {
    enum item_outcome outcome;
    total_clear(self->total);
    while ((outcome = take_from_key(self, err)) == ITEM_FOUND) {
        total_add_stored(self->total, self->ahead.value);
    }
    self->in_key = false;
    if (outcome == ITEM_FAILED) return false;
    if (!total_value(self->total, &self->sum)) *flaw = &self->overflow;
    return true;
}

static enum source_outcome next_key(struct source *source, uint64_t limit,
                                    struct source_record *record, uint64_t *filtered,
                                    struct error *err) {
    (void)limit;
    struct group_source *self = self_of(source);
    *filtered = 0;
    if (!self->total && self->next_ordinal > 0 && !leave_key(self, err)) return SOURCE_FAILED;
    enum item_outcome outcome = enter_key(self, err);
    if (outcome != ITEM_FOUND) return outcome == ITEM_END ? SOURCE_END : SOURCE_FAILED;
    source_record_fill(record, RECORD_KEY, buffer_slice(&self->key), self->next_ordinal++);
    if (!self->total) return SOURCE_RECORD;
    self->sum_is_unread = true;
    if (!self->has_reduce) record->total = &self->sum;
    return add_up(self, &record->flaw, err) ? SOURCE_RECORD : SOURCE_FAILED;
}

/* finish() is called even on no results, and reduce_partition() only on some items. */
static enum source_outcome next_whole(struct source *source, uint64_t limit,
                                      struct source_record *record, uint64_t *filtered,
                                      struct error *err) {
    (void)limit;
    struct group_source *self = self_of(source);
    *filtered = 0;
    if (self->next_ordinal > 0) return SOURCE_END;
    enum item_outcome outcome = look_ahead(self, err);
    if (outcome == ITEM_FAILED) return SOURCE_FAILED;
    if (outcome == ITEM_END && self->kind == RECORD_PARTITION) return SOURCE_END;
    *record = (struct source_record){.record.kind = self->kind, .ordinal = self->next_ordinal++};
    return SOURCE_RECORD;
}

static struct item item_of_sum(struct group_source *self) {
    self->packed_sum.size = 0;
    datum_append(&self->packed_sum, &self->sum);
    return (struct item){buffer_slice(&self->key), buffer_slice(&self->packed_sum), true, true,
                         NULL};
}

static const char *input_of_split(const struct group_source *self, uint32_t split) {
    LIST_EACH (span, &self->inputs) {
        if (split <= span->last_split) return span->name;
    }
    return NULL;
}

static inline void describe_entry(struct group_source *self, struct item *item) {
    const struct entry *entry = &self->ahead;
    uint32_t split = position_split(entry->position);
    *item =
        (struct item){entry->key, entry->value, entry->starts_key,
                      entry->starts_key || split != self->last_split, input_of_split(self, split)};
    self->last_split = split;
}

static enum item_outcome next_value(struct source *source, struct item *item,
                                    const struct halt **flaw, struct error *err) {
    (void)flaw;
    struct group_source *self = self_of(source);
    if (self->total) {
        if (!self->sum_is_unread) return ITEM_END;
        self->sum_is_unread = false;
        *item = item_of_sum(self);
        return ITEM_FOUND;
    }
    enum item_outcome outcome = take_from_key(self, err);
    if (outcome == ITEM_FOUND) describe_entry(self, item);
    return outcome;
}

static enum item_outcome next_pair(struct source *source, struct item *item,
                                   const struct halt **flaw, struct error *err) {
    struct group_source *self = self_of(source);
    enum item_outcome outcome = self->total ? enter_key(self, err) : look_ahead(self, err);
    if (outcome != ITEM_FOUND) return outcome;
    if (self->total) {
        if (!add_up(self, flaw, err) || *flaw) return ITEM_FAILED;
        *item = item_of_sum(self);
        return ITEM_FOUND;
    }
    self->has_ahead = false;
    describe_entry(self, item);
    if (self->kind == RECORD_RESULTS) {
        results_unpack(self->ahead.key, self->ahead.value, &item->key, &item->value);
    }
    return ITEM_FOUND;
}

static double fraction(const struct source *source) {
    return merge_fraction(self_of(source)->merge);
}

static void close_source(struct source *source) {
    struct group_source *self = self_of(source);
    merge_close(self->merge);
    if (self->total) total_free(self->total);
    grouper_free(&self->grouper);
    LIST_FREE(&self->inputs);
    buffer_free(&self->key);
    buffer_free(&self->packed_sum);
    free(self);
}

static void find_inputs(const struct feed_list *feeds, struct input_span_list *inputs) {
    LIST_EACH (feed, feeds) {
        if (!*feed->input) continue;
        if (inputs->count == 0 || strcmp(feed->input, inputs->items[inputs->count - 1].name) != 0) {
            LIST_PUSH(inputs, (struct input_span){.name = feed->input});
        }
        inputs->items[inputs->count - 1].last_split = feed->split;
    }
}

struct source *source_of_groups(const struct assignment *assignment, struct depot *depot,
                                size_t budget_bytes) {
    const struct stage_shape *stage = assignment_stage(assignment);
    struct group_source *self = memory_zeroed(1, sizeof *self);
    self->merge = source_merge_feeds(assignment, depot, budget_bytes);
    self->source = (struct source){next_whole, source_skip_by_reading, next_pair,
                                   fraction,   close_source,           NULL};
    if (phase_kind(assignment->phase) == PHASE_FINISH) {
        self->kind = RECORD_RESULTS;
        return &self->source;
    }
    self->kind = stage->reducer == REDUCE_PARTITION ? RECORD_PARTITION : RECORD_KEY;
    self->has_reduce = stage->reducer != REDUCE_NONE;
    self->has_sorting_keys = stage_sorts_values(stage);
    self->top = stage->top;
    find_inputs(&assignment->feeds, &self->inputs);
    if (self->kind == RECORD_KEY) {
        self->source.next = next_key;
        self->source.next_item = next_value;
    }
    if (stage->combiner != COMBINE_NONE && stage->combiner != COMBINE_FUNCTION) {
        self->total = total_create(stage->combiner);
        self->overflow = halt_without_stack(
            HALT_ERROR, SITE_COMBINE, "overflow",
            "a key's sum of integers does not fit in 64 bits; emit floats, as in value + 0.0");
    }
    return &self->source;
}
