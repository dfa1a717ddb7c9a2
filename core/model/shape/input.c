#include "core/model/shape/input.h"

DEFINE_SCHEMA(input_column, FIELD(input_column, name), FIELD(input_column, type),
              FIELD(input_column, may_be_empty), FIELD(input_column, format));

DEFINE_SCHEMA(csv_options, FIELD(csv_options, separator), FIELD(csv_options, header_line),
              FIELD(csv_options, lacks_header), FIELD_LIST(csv_options, headings),
              FIELD(csv_options, decimal_mark), FIELD(csv_options, thousands_mark),
              FIELD_LIST(csv_options, missing));

DEFINE_SCHEMA(input_shape, FIELD(input_shape, name), FIELD(input_shape, kind),
              FIELD(input_shape, contains), FIELD(input_shape, first),
              FIELD(input_shape, item_count), FIELD(input_shape, items_digest),
              FIELD(input_shape, encoding), FIELD_LIST_OF(input_shape, columns, input_column),
              FIELD_STRUCT_OF(input_shape, csv, csv_options),
              FIELD_STRUCT_OF(input_shape, query, query_shape));

static bool find_headers_alike(const struct csv_options *a, const struct csv_options *b) {
    if (a->headings.count != b->headings.count) return false;
    for (size_t i = 0; i < a->headings.count; i++) {
        if (strcmp(a->headings.items[i], b->headings.items[i]) != 0) return false;
    }
    return a->separator == b->separator && a->header_line == b->header_line &&
           a->lacks_header == b->lacks_header;
}

bool input_shapes_plan_alike(const struct input_shape *a, const struct input_shape *b) {
    return strcmp(a->name, b->name) == 0 && a->kind == b->kind && a->first == b->first &&
           a->item_count == b->item_count && a->items_digest == b->items_digest &&
           slice_equal(a->encoding, b->encoding) && find_headers_alike(&a->csv, &b->csv) &&
           query_shapes_equal(&a->query, &b->query);
}
