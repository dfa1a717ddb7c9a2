#include "core/base/clock.h"
#include "core/base/memory.h"
#include "debugger/query/tables/private.h"

enum { LOG_LINE = 1, LOG_TEXT = 4 };

struct stored_scan {
    struct row_scan scan;
    struct tables *tables;
    struct table_reader reader;
    struct slice lines; /* Of Log: those of the stored row that are still to come. */
};

static enum row_scan_status next_row(struct row_scan *base, struct value *row, struct error *err) {
    (void)err;
    struct stored_scan *scan = CONTAINER_OF(base, struct stored_scan, scan);
    return table_reader_next(&scan->reader, row, &scan->tables->bytes_read) ? ROW_SCAN_ROW
                                                                            : ROW_SCAN_END;
}

static enum row_scan_status next_line(struct row_scan *base, struct value *row, struct error *err) {
    struct stored_scan *scan = CONTAINER_OF(base, struct stored_scan, scan);
    if (scan->lines.size > 0) {
        row[LOG_LINE].integer++;
    } else if (next_row(base, row, err) == ROW_SCAN_ROW) {
        scan->lines = value_bytes(row[LOG_TEXT]);
    } else {
        return ROW_SCAN_END;
    }
    row[LOG_TEXT] = value_string(slice_take_line(&scan->lines));
    return ROW_SCAN_ROW;
}

static void close_scan(struct row_scan *base) {
    free(CONTAINER_OF(base, struct stored_scan, scan));
}

static enum telemetry_table table_of(const struct relation *relation) {
    return (enum telemetry_table)relation->number;
}

static enum row_supply supply(struct row_source *source, const struct relation *relation) {
    const struct tables *tables = CONTAINER_OF(source, struct tables, source);
    if (!relation->builtin) return ROW_SUPPLY_NONE;
    switch (table_of(relation)) {
    case TELEMETRY_HISTORY: return tables->home ? ROW_SUPPLY_DISTINCT : ROW_SUPPLY_NONE;
    case TELEMETRY_TRACE_TASK:
    case TELEMETRY_TRACE_EDGE:
    case TELEMETRY_SPAN:
    case TELEMETRY_EVENT: return ROW_SUPPLY_REPEATING;
    default: return ROW_SUPPLY_DISTINCT;
    }
}

static struct row_scan *open_scan(struct row_source *source, const struct scan_request *request) {
    struct tables *tables = CONTAINER_OF(source, struct tables, source);
    enum telemetry_table table = table_of(request->relation);
    if (table == TELEMETRY_HISTORY) return history_open(tables, request);
    struct stored_scan *scan = memory_zeroed(1, sizeof *scan);
    *scan = (struct stored_scan){
        .scan = {table == TELEMETRY_LOG ? next_line : next_row, close_scan},
        .tables = tables,
        .reader = {.snapshot = tables->snapshot, .position.table = table},
    };
    return &scan->scan;
}

struct tables *tables_open(const struct telemetry_place *place, const char *home) {
    struct tables *tables = memory_zeroed(1, sizeof *tables);
    tables->source = (struct row_source){supply, open_scan};
    tables->place = telemetry_place_copy(place, &tables->arena);
    if (home) tables->home = arena_copy_text(&tables->arena, home);
    return tables;
}

void tables_close(struct tables *tables) {
    if (!tables) return;
    tables_end_round(tables);
    arena_free(&tables->arena);
    free(tables);
}

struct row_source *tables_source(struct tables *tables) {
    return &tables->source;
}

bool tables_begin_round(struct tables *tables, struct error *err) {
    tables_end_round(tables);
    tables->round_us = clock_wall_us();
    tables->bytes_read = 0;
    tables->snapshot = telemetry_snapshot_take(&tables->place, err);
    return tables->snapshot != NULL;
}

void tables_end_round(struct tables *tables) {
    telemetry_snapshot_close(tables->snapshot);
    tables->snapshot = NULL;
}

uint64_t tables_bytes_read(const struct tables *tables) {
    return tables->bytes_read;
}
