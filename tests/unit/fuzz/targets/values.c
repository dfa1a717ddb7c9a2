/* darn's reader of MessagePack agrees with msgpack-c, and equal values give equal bytes. */
#include "lua/values/values.h"

#include "core/base/encoding/json.h"
#include "core/base/encoding/json/tape.h"
#include "tests/unit/fuzz/fuzz.h"
#include "tests/unit/fuzz/lua_state.h"

static int push(lua_State *L) {
    value_push(L, *(const struct slice *)lua_touserdata(L, 1));
    return 1;
}

/* Through Lua and back. Empty if either way refuses it. */
static struct slice repack(struct slice packed, bool *is_read) {
    lua_State *L = fuzz_lua();
    lua_pushcfunction(L, push);
    lua_pushlightuserdata(L, &packed);
    *is_read = lua_pcall(L, 1, 1, 0) == LUA_OK;
    return *is_read ? fuzz_pop_packed(L) : (struct slice){0};
}

/* A key that is no string is quoted, and so is each key within it, which doubles the text. */
static bool has_table_as_key(const msgpack_object *value) {
    for (size_t i = 0; value->type == MSGPACK_OBJECT_ARRAY && i < value->via.array.size; i++) {
        if (has_table_as_key(&value->via.array.ptr[i])) return true;
    }
    for (size_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        const msgpack_object_kv *entry = &value->via.map.ptr[i];
        if (entry->key.type == MSGPACK_OBJECT_MAP || entry->key.type == MSGPACK_OBJECT_ARRAY ||
            has_table_as_key(&entry->val))
            return true;
    }
    return false;
}

static void require_json(const msgpack_object *value) {
    static struct tape tape;
    struct buffer text = {0};
    json_append(&text, value, JSON_REPLACE_INVALID, true);
    REQUIRE(tape_parse(&tape, text.data, text.size));
    buffer_free(&text);
}

void fuzz_values(struct slice input) {
    static struct pack_reader reader;
    msgpack_object object;
    bool is_read, is_read_again;
    struct slice packed = repack(input, &is_read);
    if (!pack_read(&reader, input, &object)) {
        REQUIRE(packed.size == 0);
        return;
    }
    if (!has_table_as_key(&object)) require_json(&object);
    REQUIRE_SAME(packed, repack(pack_copy(&object, &fuzz_arena), &is_read_again));
    REQUIRE(is_read == is_read_again);
    if (packed.size == 0) return;
    REQUIRE(pack_read(&reader, packed, &object));
    REQUIRE_SAME(packed, repack(packed, &is_read));
}
