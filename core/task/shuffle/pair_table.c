#include "core/task/shuffle/pair_table.h"

#include "core/base/memory.h"
#include "core/task/shuffle/extreme.h"
#include "core/task/shuffle/subtotal.h"

#include <sys/param.h>

enum {
    MIN_BUDGET_BYTES = 1024,
    PAIR_COST_BYTES = 2 * sizeof(struct pair),
    /* A sparse index seldom probes twice, and each second probe is a mispredicted branch. */
    SLOTS_PER_PAIR = 3,
    INDEX_COST_BYTES = SLOTS_PER_PAIR * sizeof(uint32_t),
    FIRST_INDEX_SIZE = 4096,
    /* A slot is 0, or a pair's number + 1 under the low bits of its hash. */
    NUMBER_BITS = 24,
    NUMBER_MASK = (1 << NUMBER_BITS) - 1,
    PREFETCH_DISTANCE = 40,
};
_Static_assert(PAIR_LOG_LIMIT_BYTES / PAIR_COST_BYTES <= NUMBER_MASK, "a slot can name any pair");

/* Memory */

static size_t pair_limit(const struct pair_table *table) {
    size_t index_bytes = combiner_is_built_in(table->combiner) ? INDEX_COST_BYTES : 0;
    return table->budget_bytes / (PAIR_COST_BYTES + index_bytes);
}

static size_t usual_region_bytes(const struct pair_table *table) {
    return pair_limit(table) * PAIR_COST_BYTES;
}

void pair_table_release(struct pair_table *table) {
    memory_unmap(table->region, table->region_bytes);
    memory_unmap(table->index, table->index_capacity * sizeof *table->index);
    *table = (struct pair_table){.combiner = table->combiner, .budget_bytes = table->budget_bytes};
}

static void map_memory(struct pair_table *table, size_t region_bytes) {
    pair_table_release(table);
    table->region = memory_map(region_bytes);
    table->region_bytes = table->log_start = region_bytes;
    if (!combiner_is_built_in(table->combiner)) return;
    table->index_capacity = pair_limit(table) * SLOTS_PER_PAIR;
    table->index = memory_map(table->index_capacity * sizeof *table->index);
    table->index_size = MIN(FIRST_INDEX_SIZE, table->index_capacity);
}

void pair_table_clear(struct pair_table *table) {
    if (table->region_bytes != usual_region_bytes(table)) {
        pair_table_release(table);
        return;
    }
    if (table->index && table->count > 0) {
        /* The next pairs are likely to be about as many, and a size that fits saves growing. */
        if (table->index_size / 4 > table->count * SLOTS_PER_PAIR)
            table->index_size = MIN(FIRST_INDEX_SIZE, table->index_capacity);
        memset(table->index, 0, table->index_size * sizeof *table->index);
    }
    table->count = 0;
    table->log_start = table->region_bytes;
}

void pair_table_start(struct pair_table *table, enum combiner combiner, size_t budget_bytes) {
    if (budget_bytes < MIN_BUDGET_BYTES) budget_bytes = MIN_BUDGET_BYTES;
    budget_bytes = MIN(budget_bytes, PAIR_LOG_LIMIT_BYTES);
    if (combiner != table->combiner || budget_bytes != table->budget_bytes)
        pair_table_release(table);
    table->combiner = combiner;
    table->budget_bytes = budget_bytes;
    pair_table_clear(table);
}

static size_t room_bytes(const struct pair_table *table) {
    return table->log_start - table->count * PAIR_COST_BYTES;
}

/* Appending */

static inline size_t logged_key_bytes(const struct pair *pair, const char *log) {
    return pair_has_long_key(pair) ? sizeof(uint64_t) + pair_key(pair, log).size : 0;
}

static inline size_t logged_value_bytes(const struct pair *pair, const char *log) {
    if (pair_kind(pair) != PAIR_VALUE) return 0;
    return PAIR_VALUE_HEADER_BYTES + pair_value(pair, log).size;
}

static size_t cost_bytes(const struct pair *pair, const char *log) {
    return PAIR_COST_BYTES + logged_key_bytes(pair, log) + logged_value_bytes(pair, log);
}

static inline size_t add_to_log(struct pair_table *table, const void *bytes, size_t size) {
    table->log_start -= size;
    memcpy(table->region + table->log_start, bytes, size);
    return table->log_start;
}

/* The key goes below the value, so that even after a huge value its offset is small. */
static inline bool append(struct pair_table *table, const struct pair *pair, const char *log) {
    size_t key_bytes = logged_key_bytes(pair, log);
    size_t value_bytes = logged_value_bytes(pair, log);
    if (PAIR_COST_BYTES + key_bytes + value_bytes > room_bytes(table)) return false;
    struct pair *copy = &pair_table_pairs(table)[table->count++];
    *copy = *pair;
    if (value_bytes) copy->offset = add_to_log(table, log + pair->offset, value_bytes);
    if (key_bytes) {
        size_t offset = add_to_log(table, pair_key(pair, log).data - sizeof(uint64_t), key_bytes);
        copy->form = pair_form(pair_long_key_code(offset), pair_kind(pair));
    }
    return true;
}

static size_t append_all(struct pair_table *table, const struct pair *pairs, size_t count,
                         const char *log) {
    size_t taken = 0;
    while (taken < count && append(table, &pairs[taken], log)) taken++;
    return taken;
}

/* The index */

static inline uint32_t *home_slot(const struct pair_table *table, uint32_t hash) {
    return &table->index[(uint64_t)hash * table->index_size >> 32];
}

static inline struct pair *pair_in(const struct pair_table *table, uint32_t slot) {
    return &pair_table_pairs(table)[(slot & NUMBER_MASK) - 1];
}

static inline bool may_hold(uint32_t slot, const struct pair *pair) {
    return (slot ^ pair->hash << NUMBER_BITS) - 1 < NUMBER_MASK;
}

/* Returns the slot of the pair's key, or the empty one where it belongs. */
static inline uint32_t *find_slot(const struct pair_table *table, const struct pair *pair,
                                  const char *log) {
    uint32_t *slot = home_slot(table, pair->hash);
    while (*slot != 0) {
        if (may_hold(*slot, pair) && pair_same_key(pair, log, pair_in(table, *slot), table->region))
            break;
        if (++slot == table->index + table->index_size) slot = table->index;
    }
    return slot;
}

static inline uint32_t slot_for(const struct pair *pair, size_t number) {
    return pair->hash << NUMBER_BITS | (uint32_t)(number + 1);
}

/* Going in order of arrival gives the home slots to the common keys, which tend to come early. */
static void grow_index(struct pair_table *table) {
    table->index_size = MIN(2 * table->index_size, table->index_capacity);
    memset(table->index, 0, table->index_size * sizeof *table->index);
    const struct pair *pairs = pair_table_pairs(table);
    for (size_t i = 0; i < table->count; i++)
        *find_slot(table, &pairs[i], table->region) = slot_for(&pairs[i], i);
}

/* Combining */

static bool add_to_subtotal(struct pair_table *table, struct pair *held,
                            const struct datum *number) {
    struct subtotal subtotal = {0};
    if (pair_kind(held) == PAIR_SUBTOTAL) {
        memcpy(&subtotal, table->region + held->offset, sizeof subtotal);
        if (!subtotal_add(&subtotal, number)) return false;
        memcpy(table->region + held->offset, &subtotal, sizeof subtotal);
        return true;
    }
    struct datum first = pair_number(held);
    if (sizeof subtotal > room_bytes(table) || !subtotal_add(&subtotal, &first) ||
        !subtotal_add(&subtotal, number))
        return false;
    held->offset = add_to_log(table, &subtotal, sizeof subtotal);
    held->form = pair_form(pair_key_code(held), PAIR_SUBTOTAL);
    return true;
}

/* False if the result would not be exact. A subtotal always includes a float. */
static inline bool combine(struct pair_table *table, struct pair *held, const struct pair *pair) {
    struct datum number = pair_number(pair);
    if (table->combiner != COMBINE_SUM) {
        struct datum best = pair_number(held);
        if (extreme_displaces(table->combiner, &number, &best)) {
            held->integer = pair->integer;
            held->form = pair_form(pair_key_code(held), pair_kind(pair));
        }
        return true;
    }
    if (pair_kind(held) != PAIR_INTEGER || pair_kind(pair) != PAIR_INTEGER)
        return add_to_subtotal(table, held, &number);
    int64_t sum;
    if (__builtin_add_overflow(held->integer, pair->integer, &sum)) return false;
    held->integer = sum;
    return true;
}

static inline bool combine_or_append(struct pair_table *table, const struct pair *pair,
                                     const char *log) {
    uint32_t *slot = find_slot(table, pair, log);
    if (*slot != 0 && combine(table, pair_in(table, *slot), pair)) return true;
    if (!append(table, pair, log)) return false;
    *slot = slot_for(pair, table->count - 1);
    if (table->count * SLOTS_PER_PAIR > table->index_size) grow_index(table);
    return true;
}

/* A lookup can miss the cache twice, so the slot and then the pair are fetched well ahead. These
 * are always inlined, because GCC deletes a call to a function that only prefetches. */
__attribute__((always_inline)) static inline void prefetch_held(const struct pair_table *table,
                                                                const struct pair *pair) {
    uint32_t slot = *home_slot(table, pair->hash);
    __builtin_prefetch(&pair_table_pairs(table)[(slot & NUMBER_MASK) - (slot != 0)]);
}

__attribute__((always_inline)) static inline void
prefetch_ahead(const struct pair_table *table, const struct pair *pair, const struct pair *end) {
    if (end - pair > PREFETCH_DISTANCE) prefetch_held(table, pair + PREFETCH_DISTANCE);
    if (end - pair > 2 * PREFETCH_DISTANCE)
        __builtin_prefetch(home_slot(table, pair[2 * PREFETCH_DISTANCE].hash));
}

/* The common case under "sum": an integer for a short key that is in its home slot. Returns the
 * first pair that needs more. The table is passed by value to keep its fields in registers. */
static inline const struct pair *add_integers(struct pair_table table, const struct pair *pair,
                                              const struct pair *end) {
    for (; pair < end; pair++) {
        uint32_t slot = *home_slot(&table, pair->hash);
        if (!may_hold(slot, pair)) break;
        struct pair *held = pair_in(&table, slot);
        int64_t sum;
        if (held->form != pair->form || pair_has_long_key(pair) ||
            pair_kind(pair) != PAIR_INTEGER || !pair_same_head(held, pair) ||
            __builtin_add_overflow(held->integer, pair->integer, &sum))
            break;
        held->integer = sum;
        prefetch_ahead(&table, pair, end);
    }
    return pair;
}

static size_t combine_all(struct pair_table *table, const struct pair *pairs, size_t count,
                          const char *log) {
    for (size_t i = 0; i < MIN(count, 2 * PREFETCH_DISTANCE); i++)
        __builtin_prefetch(home_slot(table, pairs[i].hash));
    for (size_t i = 0; i < MIN(count, PREFETCH_DISTANCE); i++) prefetch_held(table, &pairs[i]);
    const struct pair *end = pairs + count;
    const struct pair *pair = pairs;
    for (; pair < end; pair++) {
        if (table->combiner == COMBINE_SUM) pair = add_integers(*table, pair, end);
        if (pair == end || !combine_or_append(table, pair, log)) break;
        prefetch_ahead(table, pair, end);
    }
    return (size_t)(pair - pairs);
}

size_t pair_table_take(struct pair_table *table, const struct pair *pairs, size_t count,
                       const char *log) {
    if (count == 0) return 0;
    if (table->count == 0) {
        size_t needed_bytes = cost_bytes(&pairs[0], log);
        if (needed_bytes < usual_region_bytes(table)) needed_bytes = usual_region_bytes(table);
        if (needed_bytes != table->region_bytes) map_memory(table, needed_bytes);
    }
    return table->index ? combine_all(table, pairs, count, log)
                        : append_all(table, pairs, count, log);
}
