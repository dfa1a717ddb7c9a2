#include "lua/library/options.h"

#include "lua/library/names.h"
#include "lua/values/stack.h"

static void refuse_name(lua_State *L, const char *function, const char *const *names,
                        size_t count) {
    const char *name = luaL_tolstring(L, -1, NULL);
    luaL_error(L, "%s has no option '%s'; %s", function, name,
               names_push_advice(L, name, names, count));
}

void options_check(lua_State *L, int argument, const char *function, const char *const *names) {
    if (lua_isnoneornil(L, argument)) return;
    if (!lua_istable(L, argument)) {
        luaL_error(L, "%s: the options are %s; write them as in { %s = ... }", function,
                   stack_kind(L, argument), names[0]);
    }
    for (lua_pushnil(L); lua_next(L, argument);) {
        lua_pop(L, 1);
        const char *given = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "";
        const char *const *name = names;
        while (*name && strcmp(*name, given) != 0) name++;
        if (!*name) refuse_name(L, function, names, (size_t)(name - names));
    }
}

const char *options_text(lua_State *L, int argument, const char *function, const char *name) {
    if (lua_isnoneornil(L, argument)) return NULL;
    lua_pushstring(L, name);
    int type = lua_rawget(L, argument);
    if (type != LUA_TNIL && type != LUA_TSTRING)
        luaL_error(L, "%s: '%s' must be a string, got %s", function, name, stack_kind(L, -1));
    const char *text = lua_tostring(L, -1);
    lua_pop(L, 1);
    return text;
}

bool options_switch(lua_State *L, int argument, const char *function, const char *name) {
    if (lua_isnoneornil(L, argument)) return false;
    int type = lua_getfield(L, argument, name);
    if (type != LUA_TNIL && type != LUA_TBOOLEAN)
        luaL_error(L, "%s: '%s' must be true or false, got %s", function, name, stack_kind(L, -1));
    bool is_on = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_on;
}
