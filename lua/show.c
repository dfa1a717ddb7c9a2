#include "lua/show.h"

#include "core/base/embedded.h"
#include "lua/stack.h"
#include "lua/trace.h"

/* Its address is the registry key of what show.lua returns. */
static const char SHOW = 0;

/* Compiled on first use, because most states never need it. [-0, +1, e] */
static void push_show(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &SHOW) != LUA_TNIL) return;
    lua_pop(L, 1);
    const struct embedded_file *file = embedded_find("lua/show.lua");
    if (luaL_loadbufferx(L, file->data, file->size, TRACE_OWN_CHUNK, "t") != LUA_OK) lua_error(L);
    stack_push_null(L);
    lua_call(L, 1, 1);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &SHOW);
}

int show_value(lua_State *L) {
    if (!lua_istable(L, 1) && !stack_is_null(L, 1)) {
        luaL_tolstring(L, 1, NULL);
        return 1;
    }
    push_show(L);
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    return 1;
}
