#include "debugger/query/engine/row_table.h"

#include "core/base/memory.h"

#include <xxhash.h>

enum { FIRST_CAPACITY = 8, MAPPED_SLOT_COUNT = 1 << 18 };

struct row_slot {
    uint32_t hash;
    uint32_t after_row; /* The row's number plus 1, so that a zeroed slot is free. */
};

/* Hashes */

static uint64_t bits_of(const struct value *value) {
    if (value->kind == VALUE_STRING) return XXH3_64bits(value->data, value->size);
    if (value->kind == VALUE_NULL) return 0;
    bool is_whole = value->kind == VALUE_FLOAT && value->real >= -0x1p63 && value->real < 0x1p63 &&
                    (double)(int64_t)value->real == value->real;
    return (uint64_t)(is_whole ? (int64_t)value->real : value->integer);
}

static inline uint64_t mix(uint64_t hash, const struct value *value) {
    uint64_t bits = value->kind == VALUE_INTEGER ? (uint64_t)value->integer : bits_of(value);
    unsigned __int128 product =
        (unsigned __int128)(hash ^ bits ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t finish_hash(uint64_t hash) {
    return (uint32_t)(hash * 0x8bb84b93962eacc9 >> 32);
}

uint32_t row_hash(const struct value *values, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) hash = mix(hash, &values[i]);
    return finish_hash(hash);
}

uint32_t row_hash_columns(const struct value *row, const struct number_list *columns) {
    uint64_t hash = 0;
    LIST_EACH (column, columns) hash = mix(hash, &row[*column]);
    return finish_hash(hash);
}

/* Slots. A hash's high bits give its place, so growing reads and writes them in order. */

static inline struct row_slot *first_slot(const struct row_slots *slots, uint32_t hash) {
    return &slots->slots[hash >> slots->shift];
}

static inline struct row_slot *next_slot(const struct row_slots *slots, struct row_slot *slot) {
    return slot + 1 == slots->slots + slots->capacity ? slots->slots : slot + 1;
}

static void free_slots(struct row_slots *slots) {
    if (slots->capacity >= MAPPED_SLOT_COUNT) {
        memory_unmap(slots->slots, slots->capacity * sizeof *slots->slots);
    } else {
        free(slots->slots);
    }
    *slots = (struct row_slots){0};
}

static void grow_slots(struct row_slots *slots) {
    size_t capacity = slots->capacity ? 2 * slots->capacity : FIRST_CAPACITY;
    struct row_slots grown = {
        .slots = capacity >= MAPPED_SLOT_COUNT ? memory_map(capacity * sizeof *grown.slots)
                                               : memory_zeroed(capacity, sizeof *grown.slots),
        .count = slots->count,
        .capacity = capacity,
        .shift = 32 - (unsigned)__builtin_ctzl(capacity),
    };
    for (size_t i = 0; i < slots->capacity; i++) {
        if (!slots->slots[i].after_row) continue;
        struct row_slot *slot = first_slot(&grown, slots->slots[i].hash);
        while (slot->after_row) slot = next_slot(&grown, slot);
        *slot = slots->slots[i];
    }
    free_slots(slots);
    *slots = grown;
}

static inline void reserve_slot(struct row_slots *slots) {
    if (slots->count >= slots->capacity / 8 * 5) grow_slots(slots);
}

static inline struct row_slot *slot_of_hash(const struct row_slots *slots, uint32_t hash) {
    struct row_slot *slot = first_slot(slots, hash);
    while (slot->after_row && slot->hash != hash) slot = next_slot(slots, slot);
    return slot;
}

/* Rows */

static size_t bytes_per_row(const struct row_table *table) {
    return table->width * sizeof(struct value) + 2 * sizeof(struct row_slot);
}

void row_table_free(struct row_table *table) {
    if (table->count) table->memory->row_bytes -= table->count * bytes_per_row(table);
    for (struct row_index *index = table->indexes, *next; index; index = next) {
        next = index->next;
        LIST_FREE(&index->columns);
        free_slots(&index->newest);
        free(index->earlier);
        free(index);
    }
    free_slots(&table->set);
    free(table->values);
    *table = (struct row_table){.width = table->width, .memory = table->memory};
}

void row_table_append(struct row_table *table, const struct value *row) {
    if (table->count == table->capacity) {
        table->capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
        table->values = memory_resize(table->values, table->capacity * table->width, sizeof *row);
    }
    struct value *copy = table->values + table->count++ * table->width;
    for (size_t i = 0; i < table->width; i++) {
        copy[i] = row[i];
        if (row[i].kind != VALUE_STRING || row[i].is_kept) continue;
        copy[i].data = arena_copy(&table->memory->strings, value_bytes(row[i])).data;
        copy[i].is_kept = true;
    }
    table->memory->row_bytes += bytes_per_row(table);
}

/* The slot of the row's equal, or else the free one where it belongs. */
static inline struct row_slot *slot_of_row(const struct row_table *table, const struct value *row,
                                           uint32_t hash) {
    struct row_slot *slot = first_slot(&table->set, hash);
    while (slot->after_row &&
           (slot->hash != hash ||
            !value_rows_equal(row_table_row(table, slot->after_row - 1), row, table->width)))
        slot = next_slot(&table->set, slot);
    return slot;
}

/* Returns the number of the row, or of its equal. */
static inline size_t add_hashed(struct row_table *table, const struct value *row, uint32_t hash) {
    reserve_slot(&table->set);
    struct row_slot *slot = slot_of_row(table, row, hash);
    if (!slot->after_row) {
        row_table_append(table, row);
        *slot = (struct row_slot){hash, (uint32_t)table->count};
        table->set.count++;
    }
    return slot->after_row - 1;
}

bool row_table_add(struct row_table *table, const struct value *row, size_t *number) {
    size_t known = table->count, place = add_hashed(table, row, row_hash(row, table->width));
    if (number) *number = place;
    return table->count > known;
}

size_t row_table_add_batch(struct row_table *table, const struct value *rows, size_t count) {
    size_t known = table->count;
    uint32_t hashes[ROW_TABLE_BATCH];
    reserve_slot(&table->set);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = row_hash(rows + i * table->width, table->width);
        __builtin_prefetch(first_slot(&table->set, hashes[i]));
    }
    for (size_t i = 0; i < count; i++) {
        const struct row_slot *slot = slot_of_hash(&table->set, hashes[i]);
        if (slot->after_row) __builtin_prefetch(row_table_row(table, slot->after_row - 1));
    }
    for (size_t i = 0; i < count; i++) add_hashed(table, rows + i * table->width, hashes[i]);
    return table->count - known;
}

uint32_t row_table_find(const struct row_table *table, const struct value *row) {
    if (table->count == 0) return NO_ROW;
    return slot_of_row(table, row, row_hash(row, table->width))->after_row - 1;
}

void row_table_sort(struct row_table *table) {
    free_slots(&table->set);
    value_sort_rows(table->values, table->count, table->width);
}

/* Indexes */

struct row_index *row_table_index(struct row_table *table, const struct number_list *columns) {
    for (struct row_index *index = table->indexes; index; index = index->next) {
        if (index->columns.count == columns->count &&
            memcmp(index->columns.items, columns->items, columns->count * sizeof(uint64_t)) == 0)
            return index;
    }
    struct row_index *index = memory_zeroed(1, sizeof *index);
    LIST_EACH (column, columns) LIST_PUSH(&index->columns, *column);
    index->next = table->indexes;
    return table->indexes = index;
}

/* An index follows its table only when it is used, so an unused one costs nothing. */
static void catch_up(struct row_index *index, const struct row_table *table, size_t end) {
    if (index->capacity < end) {
        index->capacity = table->capacity;
        index->earlier = memory_resize(index->earlier, index->capacity, sizeof *index->earlier);
    }
    for (; index->count < end; index->count++) {
        reserve_slot(&index->newest);
        uint32_t hash = row_hash_columns(row_table_row(table, index->count), &index->columns);
        struct row_slot *slot = slot_of_hash(&index->newest, hash);
        index->newest.count += !slot->after_row;
        index->earlier[index->count] = slot->after_row - 1;
        *slot = (struct row_slot){hash, (uint32_t)index->count + 1};
    }
}

uint32_t row_index_last(struct row_index *index, const struct row_table *table,
                        const struct value *key, size_t end) {
    if (end == 0) return NO_ROW;
    if (index->count < end) catch_up(index, table, end);
    uint32_t row = slot_of_hash(&index->newest, row_hash(key, index->columns.count))->after_row - 1;
    while (row != NO_ROW && row >= end) row = index->earlier[row];
    return row;
}
