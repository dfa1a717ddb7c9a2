#include "lua/formats/columns.h"

#include "lua/values/values.h"
#include "storage/csv/headings.h"

#include <lauxlib.h>

#define NAMES lua_upvalueindex(1)
#define NAME_SET lua_upvalueindex(2)
#define WHERE lua_upvalueindex(3)

/* `list` is the index of the names that there are. */
static int raise_absent(lua_State *L, int list, const char *name, const char *where) {
    struct text_list names = {.count = lua_rawlen(L, list)};
    names.items = lua_newuserdatauv(L, names.count * sizeof *names.items, 0);
    for (size_t i = 0; i < names.count; i++) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        names.items[i] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    struct error err;
    headings_fail_to_find(&names, name, where, &err);
    return luaL_error(L, "%s", err.message);
}

static int read_absent(lua_State *L) {
    lua_pushvalue(L, 2);
    if (lua_rawget(L, NAME_SET) != LUA_TNIL) return 0;
    return raise_absent(L, NAMES, luaL_tolstring(L, 2, NULL), lua_tostring(L, WHERE));
}

void columns_push_guard(lua_State *L, const char *where) {
    lua_newtable(L);
    for (lua_Integer i = 1; lua_rawgeti(L, -2, i) != LUA_TNIL; i++) {
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
    lua_pop(L, 1);
    lua_pushstring(L, where);
    lua_pushcclosure(L, read_absent, 3);
    value_push_object_metatable(L);
    lua_insert(L, -2);
    lua_setfield(L, -2, "__index");
}

void columns_push_declared_guard(lua_State *L, const struct input_shape *input) {
    lua_createtable(L, (int)input->columns.count, 0);
    LIST_EACH (column, &input->columns) {
        lua_pushstring(L, column->name);
        lua_rawseti(L, -2, column - input->columns.items + 1);
    }
    columns_push_guard(L, "the input's 'columns'");
}

/* A copy has a field for each column, but for declared ones that were empty. */
static int read_absent_from_copy(lua_State *L) {
    enum { ROW = 1, NAME, LIST };
    const struct input_shape *input = lua_touserdata(L, lua_upvalueindex(1));
    const char *name = luaL_tolstring(L, NAME, NULL);
    lua_replace(L, NAME);
    LIST_EACH (column, &input->columns) {
        if (strcmp(column->name, name) == 0) return 0;
    }
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, ROW); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) continue;
        lua_pushvalue(L, -2);
        lua_rawseti(L, LIST, (lua_Integer)lua_rawlen(L, LIST) + 1);
    }
    return raise_absent(L, LIST, name, lua_pushfstring(L, "the row of '%s'", input->name));
}

void columns_guard_copy(lua_State *L, const struct input_shape *input) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, input) == LUA_TNIL) {
        lua_pop(L, 1);
        value_push_object_metatable(L);
        lua_pushlightuserdata(L, (void *)input);
        lua_pushcclosure(L, read_absent_from_copy, 1);
        lua_setfield(L, -2, "__index");
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, input);
    }
    lua_setmetatable(L, -2);
}
