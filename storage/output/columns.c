#include "storage/output/columns.h"

#include "core/base/encoding/json.h"
#include "core/base/encoding/key_pack.h"
#include "core/base/memory.h"
#include "core/base/text.h"

struct column_place {
    struct slice name;
    size_t index;
};

void columns_free(struct columns *columns) {
    LIST_FREE(&columns->cells);
    pack_reader_free(&columns->key_reader);
    pack_reader_free(&columns->value_reader);
    buffer_free(&columns->key_scratch);
    buffer_free(&columns->packed_key);
    free(columns->places);
}

static int compare_places(const void *left, const void *right) {
    const struct column_place *a = left, *b = right;
    return slice_compare(a->name, b->name);
}

static const struct column_place *find_place(struct columns *columns, struct slice name) {
    size_t count = columns->names.count;
    if (!columns->places) {
        columns->places = memory_zeroed(count, sizeof *columns->places);
        for (size_t i = 0; i < count; i++) {
            columns->places[i] = (struct column_place){slice_of_text(columns->names.items[i]), i};
        }
        qsort(columns->places, count, sizeof *columns->places, compare_places);
    }
    return bsearch(&(struct column_place){.name = name}, columns->places, count,
                   sizeof *columns->places, compare_places);
}

static bool read_key(struct columns *columns, struct slice key) {
    columns->has_key = !key_is_absent(key);
    if (!columns->has_key) return true;
    if (key.data[0] == KEY_STRING_TAG) {
        columns->key =
            (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {key.size - 1, key.data + 1}};
        return true;
    }
    columns->packed_key.size = 0;
    key_pack(key, &columns->key_scratch, &columns->packed_key);
    return pack_read(&columns->key_reader, buffer_slice(&columns->packed_key), &columns->key);
}

static void spread(struct cell_list *cells, const msgpack_object *object) {
    if (object->type != MSGPACK_OBJECT_ARRAY) {
        LIST_PUSH(cells, *object);
        return;
    }
    for (size_t i = 0; i < object->via.array.size; i++) LIST_PUSH(cells, object->via.array.ptr[i]);
}

static bool refuse_count(const struct columns *columns, size_t key_cells, struct error *err) {
    bool is_list = columns->value.type == MSGPACK_OBJECT_ARRAY;
    return error_set(err, "it has %s%s, and output.columns names %zu; name a column for each%s",
                     text_counted(columns->cells.count, "cell").text,
                     key_cells ? " with its key" : "", columns->names.count,
                     is_list ? ", or emit {name = list} to keep a list in one" : "");
}

static bool refuse_field(const struct columns *columns, const msgpack_object *name,
                         struct error *err) {
    struct buffer text = {0};
    if (name->type == MSGPACK_OBJECT_STR) {
        buffer_append_slice(&text, pack_string_of(name));
    } else {
        json_append(&text, name, JSON_KEEP_INVALID, true);
    }
    const char *closest =
        text_closest(buffer_text(&text), columns->names.items, columns->names.count);
    if (closest) {
        error_format(err, "output.columns lacks its field '%s'; add it, or spell it and '%s' alike",
                     buffer_text(&text), closest);
    } else {
        error_format(err, "output.columns lacks its field '%s'; add it", buffer_text(&text));
    }
    buffer_free(&text);
    return false;
}

/* 1.0 is the key 1. */
static bool repeats_key(msgpack_object part, msgpack_object field) {
    if (field.type == MSGPACK_OBJECT_FLOAT64 && part.type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        return (long double)field.via.f64 == part.via.u64;
    }
    if (field.type == MSGPACK_OBJECT_FLOAT64 && part.type == MSGPACK_OBJECT_NEGATIVE_INTEGER) {
        return (long double)field.via.f64 == part.via.i64;
    }
    return msgpack_object_equal(part, field);
}

/* A list with a nil inside it arrives as a map from positions. */
static bool place_field(struct columns *columns, size_t key_cells, const msgpack_object_kv *field,
                        struct error *err) {
    size_t index = SIZE_MAX;
    if (field->key.type == MSGPACK_OBJECT_STR) {
        const struct column_place *place = find_place(columns, pack_string_of(&field->key));
        if (place) index = place->index;
    } else if (field->key.type == MSGPACK_OBJECT_POSITIVE_INTEGER && field->key.via.u64 > 0) {
        index = key_cells + field->key.via.u64 - 1;
    }
    if (index >= columns->cells.count) return refuse_field(columns, &field->key, err);
    msgpack_object *cell = &columns->cells.items[index];
    if (cell->type == MSGPACK_OBJECT_NIL) {
        *cell = field->val;
        return true;
    }
    const char *name = columns->names.items[index];
    if (index >= key_cells) {
        return error_set(err, "it fills '%s' both by name and by position; name each field", name);
    }
    return repeats_key(*cell, field->val) ||
           error_set(err,
                     "its key goes in the column '%s', and so does a field that differs; begin "
                     "output.columns with a name for the key",
                     name);
}

static bool is_blank(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_NIL ||
           (value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size == 0);
}

static bool place_value(struct columns *columns, struct error *err) {
    const msgpack_object *value = &columns->value;
    struct cell_list *cells = &columns->cells;
    size_t key_cells = cells->count;
    if (value->type != MSGPACK_OBJECT_MAP && !is_blank(value)) {
        spread(cells, value);
        return cells->count == columns->names.count || refuse_count(columns, key_cells, err);
    }
    if (key_cells > columns->names.count) return refuse_count(columns, key_cells, err);
    while (cells->count < columns->names.count) LIST_PUSH(cells, (msgpack_object){0});
    for (size_t i = 0; !is_blank(value) && i < value->via.map.size; i++) {
        if (!place_field(columns, key_cells, &value->via.map.ptr[i], err)) return false;
    }
    return true;
}

bool columns_fit(struct columns *columns, struct slice key, struct slice value, struct error *err) {
    if (!read_key(columns, key) || !pack_read(&columns->value_reader, value, &columns->value)) {
        return error_set(err, "it is damaged; run: darn retry --from-start");
    }
    columns->cells.count = 0;
    if (columns->has_key) spread(&columns->cells, &columns->key);
    if (columns->names.count > 0) return place_value(columns, err);
    LIST_PUSH(&columns->cells, columns->value);
    return true;
}
