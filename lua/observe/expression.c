#include "lua/observe/expression.h"

#include "lua/library/library.h"
#include "lua/values/stack.h"

/* Pushes the chunk, or else the error. [-0, +1, m] */
static bool compile(lua_State *L, const char *before, const char *text, const char *after,
                    const char *label) {
    const char *chunk_name = lua_pushfstring(L, "=%s", label);
    const char *code = lua_pushfstring(L, "%s%s%s", before, text, after);
    int status = luaL_loadbufferx(L, code, strlen(code), chunk_name, "t");
    lua_replace(L, -3);
    lua_pop(L, 1);
    return status == LUA_OK;
}

void expression_push(lua_State *L, const char *text, const char *label) {
    if (!compile(L, "return ", text, "", label)) lua_error(L);
}

static bool is_about_the_end(lua_State *L, int index) {
    return strstr(lua_tostring(L, index), "near <eof>") != NULL;
}

void expression_push_or_statements(lua_State *L, const char *text, const char *label) {
    if (compile(L, "return ", text, "", label)) return;
    if (compile(L, "", text, "", label)) {
        lua_remove(L, -2);
        return;
    }
    /* The reading that got to the end of the text is the one that was meant. */
    if (is_about_the_end(L, -2)) lua_pop(L, 1);
    lua_error(L);
}

void expression_push_record_test(lua_State *L, const char *text) {
    if (!compile(L, "local darn = ... return function(record) return ", text, "\nend",
                 EXPRESSION_RECORD_CONDITION)) {
        lua_error(L);
    }
    library_push(L);
    lua_call(L, 1, 1);
}
