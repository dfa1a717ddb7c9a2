#include "core/task/shuffle/spill.h"

#include "core/base/encoding/key.h"
#include "core/base/memory.h"
#include "core/task/shuffle/chunk_writer.h"
#include "core/task/shuffle/grouper.h"
#include "core/task/shuffle/pair_sort.h"
#include "core/task/shuffle/subtotal.h"

enum { PREFETCH_DISTANCE = 16 };

struct spill {
    const struct collector_settings *settings;
    const char *log;
    void *scratch; /* As large as the table's pairs. */
    uint64_t fold_end;
    struct chunk_writer writer;
    struct buffer value;
};

static inline uint32_t partition_of(const struct collector_settings *settings,
                                    const struct pair *pair) {
    if (pair->head[0] == KEY_ABSENT) return settings->keyless_partition;
    return (uint32_t)((uint64_t)pair->hash * settings->partition_count >> 32);
}

/* Copies the pairs to `out`, in order within each partition. Returns where each partition ends. */
static uint32_t *partition_pairs(const struct collector_settings *settings,
                                 const struct pair *pairs, size_t count, struct pair *out) {
    uint32_t *next = memory_zeroed((size_t)settings->partition_count + 1, sizeof *next);
    for (size_t i = 0; i < count; i++) next[partition_of(settings, &pairs[i]) + 1]++;
    for (uint32_t i = 0; i < settings->partition_count; i++) next[i + 1] += next[i];
    for (size_t i = 0; i < count; i++) out[next[partition_of(settings, &pairs[i])]++] = pairs[i];
    return next;
}

static inline bool write_number(struct spill *spill, struct slice key, bool same_key,
                                const struct datum *number, struct error *err) {
    spill->value.size = 0;
    if (number->kind == DATUM_INTEGER && number->integer == (int16_t)number->integer) {
        /* One width for all small totals saves mispredicted branches here and in the merge. */
        msgpack_packer packer = pack_into(&spill->value);
        msgpack_pack_fix_int16(&packer, (int16_t)number->integer);
    } else {
        datum_append(&spill->value, number);
    }
    return chunk_writer_add(&spill->writer, key, same_key, 0, buffer_slice(&spill->value), err);
}

/* Each part becomes an entry. The first is written even if it is 0, to keep the total a float. */
static bool write_subtotal(struct spill *spill, const struct pair *pair, struct error *err) {
    struct subtotal subtotal;
    memcpy(&subtotal, spill->log + pair->offset, sizeof subtotal);
    struct slice key = pair_key(pair, spill->log);
    for (int i = 0; i < SUBTOTAL_FLOATS; i++) {
        struct datum part = {.kind = DATUM_FLOAT, .real = subtotal.floats[i]};
        if ((i == 0 || part.real != 0) && !write_number(spill, key, i > 0, &part, err))
            return false;
    }
    struct datum whole = {.kind = DATUM_INTEGER, .integer = subtotal.integer};
    return whole.integer == 0 || write_number(spill, key, true, &whole, err);
}

static bool write_totals(struct spill *spill, const struct pair *pairs, size_t count,
                         struct error *err) {
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        struct datum number = pair_number(pair); /* Unused for a subtotal. */
        bool wrote = pair_kind(pair) == PAIR_SUBTOTAL
                         ? write_subtotal(spill, pair, err)
                         : write_number(spill, pair_key(pair, spill->log), false, &number, err);
        if (!wrote) return false;
    }
    return true;
}

/* Folds the leading values of the first key into `spill->value`. Returns how many, or 0. */
static size_t fold_values(struct spill *spill, const struct pair *pairs, size_t count) {
    const char *log = spill->log;
    struct slice *values = spill->scratch;
    size_t taken = 0;
    for (; taken < count && pair_same_key(&pairs[0], log, &pairs[taken], log) &&
           pair_position(&pairs[taken], log) < spill->fold_end;
         taken++)
        values[taken] = pair_value(&pairs[taken], log);
    if (taken < 2) return 0;
    spill->value.size = 0;
    const struct collector_settings *settings = spill->settings;
    return settings->fold(settings->fold_context, values, taken, &spill->value) ? taken : 0;
}

static bool write_values(struct spill *spill, const struct pair *pairs, size_t count,
                         struct error *err) {
    const char *log = spill->log;
    for (size_t i = 0; i < count;) {
        if (i + PREFETCH_DISTANCE < count) {
            const char *later = log + pairs[i + PREFETCH_DISTANCE].offset;
            __builtin_prefetch(later);
            __builtin_prefetch(later + PAIR_VALUE_HEADER_BYTES); /* It may be in the next line. */
        }
        const struct pair *pair = &pairs[i];
        bool same_key = i > 0 && pair_same_key(pair, log, pair - 1, log);
        size_t folded = !same_key && spill->fold_end > 0 ? fold_values(spill, pair, count - i) : 0;
        struct slice value = folded ? buffer_slice(&spill->value) : pair_value(pair, log);
        if (!chunk_writer_add(&spill->writer, pair_key(pair, log), same_key,
                              pair_position(pair, log), value, err))
            return false;
        i += folded ? folded : 1;
    }
    return true;
}

/* Moves the first `top` pairs of each group to the front, and returns how many they are. */
static size_t keep_top(const struct spill *spill, struct pair *pairs, size_t count) {
    struct grouper grouper = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (grouper_admit(&grouper, pair_key(&pairs[i], spill->log)) < spill->settings->top)
            pairs[kept++] = pairs[i];
    }
    grouper_free(&grouper);
    return kept;
}

static bool write_partition(struct spill *spill, struct chunk_name name, struct pair *pairs,
                            size_t count, struct error *err) {
    pair_sort(pairs, spill->scratch, count, spill->log);
    if (spill->settings->top) count = keep_top(spill, pairs, count);
    chunk_writer_start(&spill->writer, spill->settings->depot, name, count);
    bool wrote = combiner_is_built_in(spill->settings->combiner)
                     ? write_totals(spill, pairs, count, err)
                     : write_values(spill, pairs, count, err);
    return wrote && chunk_writer_put(&spill->writer, true, err);
}

bool spill_table(struct pair_table *table, const struct collector_settings *settings,
                 uint64_t fold_end, struct written *written, struct error *err) {
    struct pair *arrived = pair_table_pairs(table);
    struct pair *partitioned = arrived + table->count;
    uint32_t *ends = partition_pairs(settings, arrived, table->count, partitioned);
    struct spill spill = {
        .settings = settings,
        .log = table->region,
        .scratch = arrived,
        .fold_end = fold_end,
        .writer = {.digest = written->digest},
    };
    struct chunk_name name = {.output = settings->output, .run = written->run_count++};
    bool wrote = true;
    for (uint32_t start = 0; wrote && name.partition < settings->partition_count;
         start = ends[name.partition++])
        wrote =
            write_partition(&spill, name, partitioned + start, ends[name.partition] - start, err);

    written->digest = spill.writer.digest;
    chunk_writer_free(&spill.writer);
    buffer_free(&spill.value);
    free(ends);
    pair_table_clear(table);
    return wrote;
}
