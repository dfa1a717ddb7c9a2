#include "storage/telemetry/row.h"

#include "core/base/encoding/varint.h"

#include <assert.h>

static void append_float(struct buffer *rows, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    /* A round number ends in zeros, which a varint drops once they come first. */
    varint_append(rows, __builtin_bswap64(bits));
}

void telemetry_row_append(struct buffer *rows, enum telemetry_table table,
                          const struct datapoint *points, size_t count) {
    const struct telemetry_layout *layout = &telemetry_layouts[table];
    assert(count == layout->column_count);
    for (size_t i = 0; i < count; i++) {
        const struct datapoint *point = &points[i];
        assert(point->type == TELEMETRY_NULL || point->type == layout->columns[i].type);
        buffer_append_byte(rows, (int)point->type);
        switch (point->type) {
        case TELEMETRY_NULL: break;
        case TELEMETRY_INT: varint_append(rows, varint_from_signed(point->integer)); break;
        case TELEMETRY_FLOAT: append_float(rows, point->number); break;
        case TELEMETRY_STRING: varint_append_sized(rows, point->text); break;
        }
    }
}

static bool take_point(struct slice *rows, enum telemetry_type declared, struct datapoint *point) {
    if (rows->size == 0) return false;
    unsigned type = (uint8_t)*rows->data;
    *rows = slice_after(*rows, 1);
    *point = point_null();
    if (type != declared) return type == TELEMETRY_NULL;
    point->type = declared;
    if (declared == TELEMETRY_STRING) return varint_take_sized(rows, &point->text);
    uint64_t bits;
    if (!varint_take(rows, &bits)) return false;
    if (declared == TELEMETRY_INT) {
        point->integer = varint_to_signed(bits);
    } else {
        bits = __builtin_bswap64(bits);
        memcpy(&point->number, &bits, sizeof bits);
    }
    return true;
}

bool telemetry_row_take(struct slice *rows, enum telemetry_table table,
                        struct datapoint points[TELEMETRY_COLUMN_LIMIT]) {
    const struct telemetry_layout *layout = &telemetry_layouts[table];
    for (size_t i = 0; i < layout->column_count; i++) {
        if (!take_point(rows, layout->columns[i].type, &points[i])) return false;
    }
    return true;
}
