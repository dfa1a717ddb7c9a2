#include "core/base/encoding/schema.h"

#include "core/base/encoding/pack.h"

#include <assert.h>

/* The layout that every DEFINE_LIST shares. */
struct any_list {
    char *items;
    size_t count;
    size_t capacity;
};

static size_t item_bytes(const struct field *field) {
    static const size_t SIZES[] = {
        [FIELD_BOOLEAN] = sizeof(bool),       [FIELD_UINT32] = sizeof(uint32_t),
        [FIELD_UINT64] = sizeof(uint64_t),    [FIELD_INT64] = sizeof(int64_t),
        [FIELD_DOUBLE] = sizeof(double),      [FIELD_TEXT] = sizeof(char *),
        [FIELD_BYTES] = sizeof(struct slice), [FIELD_PACKED] = sizeof(struct packed),
    };
    return field->type == FIELD_STRUCT ? field->schema->size : SIZES[field->type];
}

static void encode_struct(msgpack_packer *packer, const struct schema *schema, const char *value);

static void encode_item(msgpack_packer *packer, const struct field *field, const void *item) {
    switch (field->type) {
    case FIELD_BOOLEAN:
        (*(const bool *)item ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case FIELD_UINT32: msgpack_pack_uint32(packer, *(const uint32_t *)item); break;
    case FIELD_UINT64: msgpack_pack_uint64(packer, *(const uint64_t *)item); break;
    case FIELD_INT64: msgpack_pack_int64(packer, *(const int64_t *)item); break;
    case FIELD_DOUBLE: msgpack_pack_double(packer, *(const double *)item); break;
    case FIELD_TEXT: {
        const char *text = *(const char *const *)item;
        pack_string(packer, slice_of_text(text ? text : ""));
        break;
    }
    case FIELD_BYTES: pack_string(packer, *(const struct slice *)item); break;
    case FIELD_PACKED: {
        const struct packed *packed = item;
        if (packed->bytes.size == 0) msgpack_pack_nil(packer);
        buffer_append_slice(packer->data, packed->bytes);
        break;
    }
    case FIELD_STRUCT: encode_struct(packer, field->schema, item); break;
    }
}

static void encode_list(msgpack_packer *packer, const struct field *field, const char *place) {
    struct any_list list;
    memcpy(&list, place, sizeof list);
    msgpack_pack_array(packer, list.count);
    for (size_t i = 0; i < list.count; i++) {
        encode_item(packer, field, list.items + i * item_bytes(field));
    }
}

static void encode_struct(msgpack_packer *packer, const struct schema *schema, const char *value) {
    msgpack_pack_map(packer, schema->field_count);
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        pack_string(packer, slice_of_text(field->name));
        if (field->is_list) {
            encode_list(packer, field, value + field->offset);
        } else {
            encode_item(packer, field, value + field->offset);
        }
    }
}

void schema_encode(const struct schema *schema, const void *value, struct buffer *out) {
    msgpack_packer packer = pack_into(out);
    encode_struct(&packer, schema, value);
}

struct decoder {
    struct arena *arena;
    bool borrows;
    const char *field_name; /* The last one reached, to name in an error. */
};

static bool decode_struct(struct decoder *decoder, const struct schema *schema,
                          const msgpack_object *map, char *value);

static struct packed repack(struct arena *arena, const msgpack_object *object) {
    if (object->type == MSGPACK_OBJECT_NIL) return (struct packed){0};
    return (struct packed){pack_copy(object, arena)};
}

static bool decode_string(struct decoder *decoder, enum field_type type,
                          const msgpack_object *object, void *item) {
    if (object->type != MSGPACK_OBJECT_STR) return false;
    struct slice bytes = pack_string_of(object);
    if (type == FIELD_TEXT) {
        *(const char **)item = arena_copy(decoder->arena, bytes).data;
    } else {
        *(struct slice *)item = decoder->borrows ? bytes : arena_copy(decoder->arena, bytes);
    }
    return true;
}

static bool decode_item(struct decoder *decoder, const struct field *field,
                        const msgpack_object *object, void *item) {
    bool is_unsigned = object->type == MSGPACK_OBJECT_POSITIVE_INTEGER;
    switch (field->type) {
    case FIELD_BOOLEAN:
        if (object->type != MSGPACK_OBJECT_BOOLEAN) return false;
        *(bool *)item = object->via.boolean;
        return true;
    case FIELD_UINT32:
        *(uint32_t *)item = (uint32_t)object->via.u64;
        return is_unsigned && object->via.u64 <= UINT32_MAX;
    case FIELD_UINT64: *(uint64_t *)item = object->via.u64; return is_unsigned;
    case FIELD_INT64:
        *(int64_t *)item = object->via.i64;
        return is_unsigned ? object->via.i64 >= 0 : object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    case FIELD_DOUBLE:
        *(double *)item = object->via.f64;
        return object->type == MSGPACK_OBJECT_FLOAT64;
    case FIELD_TEXT:
    case FIELD_BYTES: return decode_string(decoder, field->type, object, item);
    case FIELD_PACKED: *(struct packed *)item = repack(decoder->arena, object); return true;
    case FIELD_STRUCT: return decode_struct(decoder, field->schema, object, item);
    }
    return false;
}

static bool decode_list(struct decoder *decoder, const struct field *field,
                        const msgpack_object *array, char *place) {
    if (array->type != MSGPACK_OBJECT_ARRAY) return false;
    size_t count = array->via.array.size;
    struct any_list list = {arena_zeroed(decoder->arena, count, item_bytes(field)), count, count};
    memcpy(place, &list, sizeof list);
    for (size_t i = 0; i < count; i++) {
        char *item = list.items + i * item_bytes(field);
        if (!decode_item(decoder, field, &array->via.array.ptr[i], item)) return false;
    }
    return true;
}

/* The search starts at `expected`, where a writer of our own release puts the field. */
static const msgpack_object *find_field(const msgpack_object_map *map, const char *name,
                                        size_t expected) {
    for (size_t i = 0; i < map->size; i++) {
        const msgpack_object_kv *entry = &map->ptr[(expected + i) % map->size];
        if (entry->key.type == MSGPACK_OBJECT_STR &&
            slice_equal(pack_string_of(&entry->key), slice_of_text(name))) {
            return &entry->val;
        }
    }
    return NULL;
}

static bool decode_field(struct decoder *decoder, const struct field *field,
                         const msgpack_object *object, char *place) {
    static const msgpack_object EMPTY_TEXT = {.type = MSGPACK_OBJECT_STR};
    static const msgpack_object EMPTY_MAP = {.type = MSGPACK_OBJECT_MAP};
    decoder->field_name = field->name;
    if (field->is_list) return !object || decode_list(decoder, field, object, place);
    if (!object && field->type == FIELD_TEXT) object = &EMPTY_TEXT;
    if (!object && field->type == FIELD_STRUCT) object = &EMPTY_MAP;
    return !object || decode_item(decoder, field, object, place);
}

static bool decode_struct(struct decoder *decoder, const struct schema *schema,
                          const msgpack_object *map, char *value) {
    memset(value, 0, schema->size);
    if (map->type != MSGPACK_OBJECT_MAP) return false;
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const msgpack_object *object = find_field(&map->via.map, field->name, i);
        if (!decode_field(decoder, field, object, value + field->offset)) return false;
    }
    return true;
}

static bool decode(struct decoder decoder, const struct schema *schema, struct slice bytes,
                   void *value, struct error *err) {
    struct pack_reader reader = {0};
    msgpack_object map;
    bool ok = pack_read(&reader, bytes, &map) && decode_struct(&decoder, schema, &map, value);
    pack_reader_free(&reader);
    return ok || error_set(err, "malformed %s (at %s)", schema->name, decoder.field_name);
}

bool schema_decode(const struct schema *schema, struct slice bytes, struct arena *arena,
                   void *value, struct error *err) {
    return decode((struct decoder){arena, false, "its start"}, schema, bytes, value, err);
}

bool schema_decode_borrowing(const struct schema *schema, struct slice bytes, struct arena *arena,
                             void *value, struct error *err) {
    return decode((struct decoder){arena, true, "its start"}, schema, bytes, value, err);
}

void schema_copy(const struct schema *schema, const void *value, struct arena *arena, void *copy) {
    struct buffer bytes = {0};
    struct error err;
    schema_encode(schema, value, &bytes);
    bool decoded = schema_decode(schema, buffer_slice(&bytes), arena, copy, &err);
    assert(decoded);
    buffer_free(&bytes);
}
