#include "lua/job/inputs.h"

#include "core/base/encoding/varint.h"
#include "core/base/text.h"
#include "lua/formats/options.h"
#include "lua/host/state.h"
#include "lua/postgres/tables.h"

#include <xxhash.h>

#define INPUT_TYPE "darn.input"

/* A userdata, whose user value is the options for files or a query, or the list of items. */
struct input {
    enum input_kind kind;
    int64_t first;
    uint64_t count;
};

/* [-0, +1, m] */
static void push_input(lua_State *L, struct input input) {
    *(struct input *)lua_newuserdatauv(L, sizeof input, 1) = input;
    luaL_newmetatable(L, INPUT_TYPE);
    lua_setmetatable(L, -2);
}

static int make_file_input(lua_State *L, enum input_kind kind) {
    lua_settop(L, 1);
    push_input(L, (struct input){.kind = kind});
    options_push(L, 1, kind);
    lua_setiuservalue(L, -2, 1);
    return 1;
}

static int make_lines(lua_State *L) {
    return make_file_input(L, INPUT_LINES);
}

static int make_csv(lua_State *L) {
    return make_file_input(L, INPUT_CSV);
}

static int make_jsonl(lua_State *L) {
    return make_file_input(L, INPUT_JSONL);
}

static int make_query(lua_State *L) {
    tables_push_query_options(L, 1);
    push_input(L, (struct input){.kind = INPUT_POSTGRES});
    lua_insert(L, -2);
    lua_setiuservalue(L, -2, 1);
    return 1;
}

static int make_range(lua_State *L) {
    lua_Integer first = luaL_checkinteger(L, 1);
    lua_Integer last = luaL_checkinteger(L, 2);
    if (!lua_isnoneornil(L, 3)) {
        return luaL_error(L, "darn.range takes no step; multiply the number in map instead");
    }
    if (last >= first && (uint64_t)last - (uint64_t)first >= INT64_MAX) {
        return luaL_error(L, "darn.range: %I to %I is too many numbers to count; narrow it", first,
                          last);
    }
    uint64_t count = last < first ? 0 : (uint64_t)(last - first) + 1;
    push_input(L, (struct input){.kind = INPUT_RANGE, .first = first, .count = count});
    return 1;
}

static int make_items(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    push_input(L, (struct input){.kind = INPUT_ITEMS});
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    return 1;
}

void inputs_register(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"lines", make_lines}, {"csv", make_csv},     {"jsonl", make_jsonl},
        {"range", make_range}, {"items", make_items}, {NULL, NULL},
    };
    luaL_setfuncs(L, FUNCTIONS, 0);
    luaL_getsubtable(L, -1, "pg");
    lua_pushcfunction(L, make_query);
    lua_setfield(L, -2, "table");
    lua_pop(L, 1);
}

bool inputs_is_input(lua_State *L, int index) {
    return luaL_testudata(L, index, INPUT_TYPE) != NULL;
}

/* Packs the list on top. [-0, +0, v] */
static void pack_items(lua_State *L, struct input_shape *shape, struct buffer *items) {
    struct host *host = host_of(L);
    if (!stack_is_list(L, -1)) {
        luaL_error(L, "darn.items needs a list, but this table has named fields or a nil element; "
                      "use darn.null for a missing item");
    }
    shape->item_count = lua_rawlen(L, -1);
    for (lua_Integer i = 1; i <= (lua_Integer)shape->item_count; i++) {
        lua_rawgeti(L, -1, i);
        host->value.size = 0;
        if (!value_pack(&host->codec, L, -1, "", &host->value, &host->error)) {
            luaL_error(L, "darn.items: item %I%s", i, host->error.message);
        }
        lua_pop(L, 1);
        varint_append_sized(items, buffer_slice(&host->value));
        if (items->size > ITEMS_LIMIT_BYTES) {
            luaL_error(L,
                       "darn.items: the list is larger than %s; put it in a file, an item a line",
                       text_bytes(ITEMS_LIMIT_BYTES).text);
        }
    }
    shape->items_digest = XXH3_64bits(items->data, items->size);
}

void inputs_describe(lua_State *L, int index, struct arena *arena, struct input_shape *shape,
                     struct buffer *items) {
    const struct input *input = luaL_checkudata(L, index, INPUT_TYPE);
    shape->kind = input->kind;
    shape->first = input->first;
    shape->item_count = input->count;
    lua_getiuservalue(L, index, 1);
    const struct input_shape *options = options_shape(L, -1);
    if (options) {
        const char *name = shape->name;
        schema_copy(&input_shape_schema, options, arena, shape);
        shape->name = name;
    }
    if (input->kind == INPUT_POSTGRES) tables_describe_query(L, arena, &shape->query);
    if (input->kind == INPUT_ITEMS) pack_items(L, shape, items);
    lua_pop(L, 1);
}
