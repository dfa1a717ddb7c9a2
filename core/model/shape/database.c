#include "core/model/shape/database.h"

DEFINE_SCHEMA(query_shape, FIELD(query_shape, table), FIELD(query_shape, text),
              FIELD(query_shape, parameters), FIELD(query_shape, connection));

DEFINE_SCHEMA(table_shape, FIELD(table_shape, mode), FIELD(table_shape, name),
              FIELD_LIST(table_shape, key), FIELD(table_shape, allows_empty),
              FIELD(table_shape, connection));

static bool encode_alike(const struct schema *schema, const void *a, const void *b) {
    struct buffer first = {0}, second = {0};
    schema_encode(schema, a, &first);
    schema_encode(schema, b, &second);
    bool are_alike = slice_equal(buffer_slice(&first), buffer_slice(&second));
    buffer_free(&first);
    buffer_free(&second);
    return are_alike;
}

bool query_shapes_equal(const struct query_shape *a, const struct query_shape *b) {
    return encode_alike(&query_shape_schema, a, b);
}

bool table_shapes_equal(const struct table_shape *a, const struct table_shape *b) {
    return encode_alike(&table_shape_schema, a, b);
}
