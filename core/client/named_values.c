#include "core/client/named_values.h"

#include "core/base/encoding/pack.h"

struct named_value_list named_values_of(struct packed map, struct arena *arena) {
    struct named_value_list values = {0};
    struct pack_reader reader = {0};
    msgpack_object object;
    bool is_map = map.bytes.size && pack_read(&reader, map.bytes, &object) &&
                  object.type == MSGPACK_OBJECT_MAP;
    for (uint32_t index = 0; is_map && index < object.via.map.size; index++) {
        const msgpack_object_kv *entry = &object.via.map.ptr[index];
        if (entry->key.type != MSGPACK_OBJECT_STR) continue;
        struct named_value value = {arena_copy(arena, pack_string_of(&entry->key)).data,
                                    {pack_copy(&entry->val, arena)}};
        LIST_PUSH_IN(arena, &values, value);
    }
    pack_reader_free(&reader);
    return values;
}

const struct named_value *named_values_find(const struct named_value_list *values,
                                            const char *name) {
    LIST_EACH (value, values) {
        if (strcmp(value->name, name) == 0) return value;
    }
    return NULL;
}
