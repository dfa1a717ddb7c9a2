#include "debugger/patch/syntax.h"

#include "core/base/memory.h"

#include <lauxlib.h>

/* A state without libraries, with the chunk on top; NULL if it does not compile. */
static lua_State *compile(struct slice code) {
    lua_State *L = luaL_newstate();
    if (!L) memory_exhausted(code.size);
    if (luaL_loadbufferx(L, code.data, code.size, "", "t") == LUA_OK) return L;
    lua_close(L);
    return NULL;
}

bool syntax_is_sound(struct slice code) {
    lua_State *L = compile(code);
    if (L) lua_close(L);
    return L != NULL;
}

bool syntax_uses_local(const char *statements, const char *name) {
    char *code = memory_format("local %s return function() %s\nend", name, statements);
    lua_State *L = compile(slice_of_text(code));
    free(code);
    if (!L) return false;
    bool is_used = false;
    if (lua_pcall(L, 0, 1, 0) == LUA_OK) {
        const char *upvalue;
        for (int index = 1; !is_used && (upvalue = lua_getupvalue(L, 1, index)); index++) {
            is_used = strcmp(upvalue, name) == 0;
        }
    }
    lua_close(L);
    return is_used;
}
