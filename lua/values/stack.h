/* Lua's stack in terms of our types. */
#pragma once

#include "core/base/slice.h"

#include <lauxlib.h>
#include <lua.h>

/* The value must be a string or a number. The bytes last while it does. [-0, +0, m] */
static inline struct slice stack_slice(lua_State *L, int index) {
    struct slice text;
    text.data = lua_tolstring(L, index, &text.size);
    return text;
}

/* [-0, +0, v] */
static inline struct slice stack_check_slice(lua_State *L, int argument) {
    struct slice text = stack_slice(L, argument);
    if (!text.data) text.data = luaL_checklstring(L, argument, &text.size);
    return text;
}

/* [-0, +1, m] */
static inline void stack_push_slice(lua_State *L, struct slice text) {
    lua_pushlstring(L, text.data, text.size);
}

/* darn.null stands for nil where nil cannot go. [-0, +1, -] */
static inline void stack_push_null(lua_State *L) {
    lua_pushlightuserdata(L, NULL);
}

static inline bool stack_is_null(lua_State *L, int index) {
    return lua_islightuserdata(L, index) && !lua_touserdata(L, index);
}

/* What kind of value it is, to go in a sentence: "nil", "a string", "darn.null". */
static inline const char *stack_kind(lua_State *L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNONE: return "nothing";
    case LUA_TNIL: return "nil";
    case LUA_TBOOLEAN: return "a boolean";
    case LUA_TNUMBER: return "a number";
    case LUA_TSTRING: return "a string";
    case LUA_TTABLE: return "a table";
    case LUA_TFUNCTION: return "a function";
    case LUA_TTHREAD: return "a coroutine";
    default: return stack_is_null(L, index) ? "darn.null" : "a userdata";
    }
}

/* Whether the table's keys are exactly 1 to its raw length. Needs two free slots. [-0, +0, -] */
static inline bool stack_is_list(lua_State *L, int index) {
    index = lua_absindex(L, index);
    lua_Unsigned length = lua_rawlen(L, index);
    lua_Unsigned count = 0;
    for (lua_pushnil(L); lua_next(L, index); count++) {
        lua_pop(L, 1);
        if (!lua_isinteger(L, -1) || (lua_Unsigned)lua_tointeger(L, -1) - 1 >= length) {
            lua_pop(L, 1);
            return false;
        }
    }
    return count == length;
}
