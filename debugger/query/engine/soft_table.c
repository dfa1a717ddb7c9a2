#include "debugger/query/engine/soft_table.h"

#include "core/base/memory.h"

enum { SPARE_ROW_COUNT = 1024 };

struct soft_table {
    const struct relation *relation;
    int64_t now_ms, least_ms;
    size_t time_column; /* `ts`, or else the log's last. */
    struct row_memory memory;
    struct row_table log; /* Each row is followed by the time of its insertion. */
    size_t kept_count;    /* After the last pass. */
};

/* Strings are always copied, since the table and its readers each outlive the other in turn. */
static void disown(struct value *copy, const struct value *row, size_t width) {
    for (size_t i = 0; i < width; i++) {
        copy[i] = row[i];
        copy[i].is_kept = false;
    }
}

static void append_if_young(struct soft_table *table, const struct value *row,
                            struct value inserted_ms) {
    size_t width = table->relation->width;
    struct value entry[PROGRAM_WIDTH_LIMIT + 1];
    disown(entry, row, width);
    entry[width] = inserted_ms;
    struct value time = entry[table->time_column];
    if (table->relation->retention->age_ms == UINT64_MAX ||
        (value_is_number(time) && value_compare(time, value_integer(table->least_ms)) >= 0))
        row_table_append(&table->log, entry);
}

/* The last entry of each key, as far back as the size allows; newest first. */
static struct number_list find_survivors(const struct row_table *log,
                                         const struct retention *retention) {
    struct row_memory memory = {0};
    struct row_table keys = {.width = retention->keys.count, .memory = &memory};
    struct number_list survivors = {0};
    struct value key[PROGRAM_WIDTH_LIMIT];
    for (size_t number = log->count; number-- > 0 && survivors.count < retention->rows;) {
        const struct value *entry = row_table_row(log, number);
        for (size_t i = 0; i < keys.width; i++) key[i] = entry[retention->keys.items[i]];
        if (row_table_add(&keys, key, NULL)) LIST_PUSH(&survivors, number);
    }
    row_table_free(&keys);
    return survivors;
}

static void append_survivors(struct soft_table *table, const struct row_table *log) {
    struct number_list survivors = find_survivors(log, table->relation->retention);
    for (size_t i = survivors.count; i-- > 0;) {
        const struct value *entry = row_table_row(log, survivors.items[i]);
        append_if_young(table, entry, entry[table->relation->width]);
    }
    LIST_FREE(&survivors);
    table->kept_count = table->log.count;
}

static void compact(struct soft_table *table) {
    struct row_memory old_memory = table->memory;
    struct row_table old_log = table->log;
    old_log.memory = &old_memory;
    table->memory = (struct row_memory){0};
    table->log = (struct row_table){.width = old_log.width, .memory = &table->memory};
    append_survivors(table, &old_log);
    row_table_free(&old_log);
    arena_free(&old_memory.strings);
}

static size_t find_time_column(const struct relation *relation) {
    size_t column = relation_find_column(relation, slice_of_text("ts"));
    bool is_time = relation->is_declared && column != NO_COLUMN &&
                   column_type_admits(relation->columns[column].type, value_integer(0));
    return is_time ? column : relation->width;
}

struct soft_table *soft_table_make(const struct relation *relation,
                                   const struct soft_table *earlier, int64_t now_ms) {
    struct soft_table *table = memory_zeroed(1, sizeof *table);
    *table = (struct soft_table){
        .relation = relation,
        .now_ms = now_ms,
        .time_column = find_time_column(relation),
        .log = {.width = relation->width + 1, .memory = &table->memory},
    };
    if (__builtin_sub_overflow(now_ms, relation->retention->age_ms, &table->least_ms))
        table->least_ms = INT64_MIN;
    if (earlier) append_survivors(table, &earlier->log);
    return table;
}

void soft_table_free(struct soft_table *table) {
    if (!table) return;
    row_table_free(&table->log);
    arena_free(&table->memory.strings);
    free(table);
}

void soft_table_insert(struct soft_table *table, const struct value *row) {
    append_if_young(table, row, value_integer(table->now_ms));
    if (table->log.count > 2 * table->kept_count + SPARE_ROW_COUNT) compact(table);
}

uint64_t soft_table_bytes(const struct soft_table *table) {
    return row_memory_bytes(&table->memory);
}

void soft_table_show(struct soft_table *table, struct row_table *view) {
    if (table->log.count > table->kept_count) compact(table);
    struct value row[PROGRAM_WIDTH_LIMIT];
    for (size_t number = 0; number < table->log.count; number++) {
        disown(row, row_table_row(&table->log, number), view->width);
        row_table_add(view, row, NULL);
    }
}
