/* Emits wait in a pending list, and move to the table in batches once their records are committed.
 * A *giant* record, one too large to wait, goes through a table and runs of its own. So a record
 * that is rolled back never touches the others, and the output is the same as if it had been left
 * out, byte for byte. */
#include "core/task/shuffle/collector.h"

#include "core/base/encoding/key.h"
#include "core/base/memory.h"
#include "core/task/shuffle/pending.h"
#include "core/task/shuffle/spill.h"

/* Sixteenths of the budget. A record's share is set aside twice, since it may fill either of the
 * pending list's buffers; the last sixteenth is for the chunk being written. */
enum { TABLE_SHARE = 10, GIANT_TABLE_SHARE = 3, RECORD_SHARE = 1, ALL_SHARES = 16 };

enum {
    BATCH_BYTES = 64 << 10, /* Enough pairs to keep the table's prefetching ahead. */
    MAX_RECORD_BYTES = PAIR_LOG_LIMIT_BYTES / 2,
    STRINGS_AT_ONCE = 256,
};

struct collector {
    struct collector_settings settings;
    size_t record_limit_bytes;
    struct pending pending;
    struct pair_table table;
    struct pair_table giant_table;
    struct buffer scratch;
    struct written written;

    bool folding;
    uint64_t fold_end; /* The next run folds the values before this position. */

    /* The open record. */
    uint64_t position;
    struct pending_mark mark;
    size_t pending_limit_bytes;
    bool is_giant;
    struct written before_giant;
};

struct collector *collector_create(void) {
    return memory_zeroed(1, sizeof(struct collector));
}

void collector_release(struct collector *collector) {
    pending_free(&collector->pending);
    pair_table_release(&collector->table);
    pair_table_release(&collector->giant_table);
    buffer_free(&collector->scratch);
}

void collector_free(struct collector *collector) {
    if (!collector) return;
    collector_release(collector);
    free(collector);
}

void collector_start(struct collector *collector, const struct collector_settings *settings) {
    if (settings->budget_bytes != collector->settings.budget_bytes) collector_release(collector);
    size_t share_bytes = settings->budget_bytes / ALL_SHARES;
    size_t record_bytes = RECORD_SHARE * share_bytes;
    collector->settings = *settings;
    collector->record_limit_bytes =
        record_bytes < MAX_RECORD_BYTES ? record_bytes : MAX_RECORD_BYTES;
    collector->mark = (struct pending_mark){0};
    pending_cut(&collector->pending, collector->mark);
    pair_table_start(&collector->table, settings->combiner, TABLE_SHARE * share_bytes);
    pair_table_start(&collector->giant_table, settings->combiner, GIANT_TABLE_SHARE * share_bytes);
    collector->written = (struct written){0};
    collector->folding = settings->combiner == COMBINE_FUNCTION && settings->fold;
    collector->fold_end = 0;
    collector->is_giant = false;
}

void collector_stop_folding(struct collector *collector) {
    collector->folding = false;
}

static bool spill(struct collector *collector, struct pair_table *table, struct error *err) {
    if (table->count == 0) return true;
    uint64_t fold_end = 0;
    if (table == &collector->table) {
        fold_end = collector->fold_end;
        collector->fold_end = 0;
    }
    collector_stop_folding(collector);
    return spill_table(table, &collector->settings, fold_end, &collector->written, err);
}

/* Moves the pairs since `mark` into the table, spilling it whenever it fills. */
static bool move_pending(struct collector *collector, struct pending_mark mark,
                         struct pair_table *table, struct error *err) {
    size_t count;
    const struct pair *pairs = pending_since(&collector->pending, mark, &count);
    for (size_t moved = 0; moved < count;) {
        moved += pair_table_take(table, pairs + moved, count - moved, collector->pending.log.data);
        if (moved < count && !spill(collector, table, err)) return false;
    }
    pending_cut(&collector->pending, mark);
    return true;
}

void collector_begin(struct collector *collector, uint64_t position) {
    collector->position = position;
    collector->mark = pending_mark(&collector->pending);
    collector->pending_limit_bytes =
        pending_bytes(&collector->pending) + collector->record_limit_bytes;
}

static bool move_giant(struct collector *collector, struct error *err) {
    if (!collector->is_giant) collector->before_giant = collector->written;
    collector->is_giant = true;
    return move_pending(collector, collector->mark, &collector->giant_table, err);
}

static inline bool limit_pending(struct collector *collector, struct error *err) {
    return pending_bytes(&collector->pending) <= collector->pending_limit_bytes ||
           move_giant(collector, err);
}

bool collector_add(struct collector *collector, struct slice key, const struct datum *value,
                   struct error *err) {
    if (combiner_is_built_in(collector->settings.combiner)) {
        pending_add_number(&collector->pending, key, value);
    } else {
        pending_add_value(&collector->pending, key, value, collector->position);
        if (collector->settings.has_sorting_keys)
            pending_set_group(&collector->pending, key_group(key, &collector->scratch));
    }
    return limit_pending(collector, err);
}

static bool add_string(struct collector *collector, struct slice string, const struct datum *value,
                       struct error *err) {
    struct buffer *key = &collector->scratch;
    key->size = 0;
    buffer_append_byte(key, KEY_STRING_TAG);
    buffer_append_slice(key, string);
    return collector_add(collector, buffer_slice(key), value, err);
}

__attribute__((noinline)) static bool add_strings(struct collector *collector,
                                                  const struct slice *strings, size_t count,
                                                  const struct datum *value, struct error *err) {
    bool totals = combiner_is_built_in(collector->settings.combiner);
    for (size_t done = 0; done < count;) {
        size_t offered = count - done < STRINGS_AT_ONCE ? count - done : STRINGS_AT_ONCE;
        size_t added =
            totals ? pending_add_short_strings(&collector->pending, strings + done, offered, value)
                   : 0;
        done += added;
        if (!limit_pending(collector, err)) return false;
        if (added < offered && !add_string(collector, strings[done++], value, err)) return false;
    }
    return true;
}

/* A call of emit brings one string, which should not pay for setting up the loops. */
bool collector_add_strings(struct collector *collector, const struct slice *strings, size_t count,
                           const struct datum *value, struct error *err) {
    if (count != 1 || strings->size >= PAIR_HEAD_BYTES ||
        !combiner_is_built_in(collector->settings.combiner)) {
        return add_strings(collector, strings, count, value, err);
    }
    pending_add_short_string(&collector->pending, *strings, value);
    return limit_pending(collector, err);
}

static bool commit_giant(struct collector *collector, struct error *err) {
    bool moved = move_giant(collector, err);
    collector->is_giant = false;
    return moved && spill(collector, &collector->giant_table, err);
}

bool collector_commit(struct collector *collector, struct error *err) {
    if (collector->is_giant) return commit_giant(collector, err);
    if (collector->folding) collector->fold_end = collector->position + 1;
    return pending_bytes(&collector->pending) < BATCH_BYTES ||
           move_pending(collector, (struct pending_mark){0}, &collector->table, err);
}

void collector_rollback(struct collector *collector) {
    collector_stop_folding(collector);
    pending_cut(&collector->pending, collector->mark);
    if (!collector->is_giant) return;
    struct depot *depot = collector->settings.depot;
    for (uint32_t run = collector->before_giant.run_count; run < collector->written.run_count;
         run++)
        depot->drop(depot, collector->settings.output, run);
    collector->written = collector->before_giant;
    pair_table_clear(&collector->giant_table);
    collector->is_giant = false;
}

bool collector_finish(struct collector *collector, struct written *written, struct error *err) {
    if (!move_pending(collector, (struct pending_mark){0}, &collector->table, err) ||
        !spill(collector, &collector->table, err))
        return false;
    *written = collector->written;
    return true;
}
