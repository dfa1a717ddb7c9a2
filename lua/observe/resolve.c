#include "core/base/memory.h"
#include "lua/observe/code_lines.h"
#include "lua/observe/expression.h"
#include "lua/observe/observer.h"

#include <lauxlib.h>

static int compile_expressions(lua_State *L) {
    const struct breakpoint *breakpoint = lua_touserdata(L, 1);
    expression_push(L, breakpoint->condition, EXPRESSION_CONDITION);
    expression_push(L, breakpoint->record_condition, EXPRESSION_RECORD_CONDITION);
    expression_push(L, breakpoint->log, EXPRESSION_LOG);
    return 0;
}

static bool check_expressions(struct breakpoint *breakpoint, struct error *err) {
    lua_State *L = luaL_newstate();
    if (!L) memory_exhausted(0);
    lua_pushcfunction(L, compile_expressions);
    lua_pushlightuserdata(L, breakpoint);
    bool compiles =
        lua_pcall(L, 1, 0, 0) == LUA_OK ||
        error_set(err, "%s; write a Lua expression, as in 'n == 3'", lua_tostring(L, -1));
    lua_close(L);
    return compiles;
}

bool breakpoint_resolve(struct breakpoint *breakpoint, const struct source_file *file,
                        struct error *err) {
    struct code_line line;
    if (!check_expressions(breakpoint, err)) return false;
    if (breakpoint->is_in_code) return true;
    if (!code_lines_find(file, breakpoint->line, &line, err)) return false;
    if (line.number == 0) {
        return error_set(err, "%s has no code on or after line %u; choose an earlier line",
                         file->name, breakpoint->line);
    }
    breakpoint->line = line.number;
    return true;
}
