/* A compiled pattern finds what the stock matcher does. The input is a pattern, a newline and a
 * subject. */
#include "lua/host/state.h"
#include "tests/unit/fuzz/fuzz.h"

#include <lualib.h>

enum { PATTERN_LIMIT_BYTES = 100, EFFORT_LIMIT = 200000 };

static const char DESCRIBE[] =
    "local match, gmatch, subject, pattern = ...\n"
    "local found = ''\n"
    "local function note(...)\n"
    "  for _, each in ipairs({ ... }) do found = found .. ('%q,'):format(each) end\n"
    "  found = found .. ';'\n"
    "  return ...\n"
    "end\n"
    "note(pcall(match, subject, pattern))\n"
    "local next_match = gmatch(subject, pattern)\n"
    "while select(2, note(pcall(next_match))) and #found < 4000 do end\n"
    "return found";

/* Each repeated item multiplies the ways in which either matcher may try the subject. */
static struct slice cut_to_affordable(struct slice subject, struct slice pattern) {
    size_t repeats = 1, size = 0;
    for (size_t i = 0; i < pattern.size; i++) repeats += strchr("*+-?", pattern.data[i]) != NULL;
    for (size_t ways = 1; size < subject.size && ways < EFFORT_LIMIT; size++)
        ways = ways * (size + 1 + repeats) / (size + 1);
    return slice_at_most(subject, size);
}

/* The pattern is at index 1, since the cache knows it by its address. */
static struct slice describe(lua_State *L, lua_CFunction match, lua_CFunction gmatch,
                             struct slice subject) {
    REQUIRE(luaL_loadstring(L, DESCRIBE) == LUA_OK);
    lua_pushcfunction(L, match);
    lua_pushcfunction(L, gmatch);
    stack_push_slice(L, subject);
    lua_pushvalue(L, 1);
    lua_call(L, 4, 1);
    return stack_slice(L, -1);
}

static lua_CFunction stock_function(lua_State *L, const char *name) {
    lua_getfield(L, -1, name);
    lua_CFunction function = lua_tocfunction(L, -1);
    lua_pop(L, 1);
    return function;
}

void fuzz_patterns(struct slice input) {
    static struct host host;
    struct slice pattern = slice_at_most(slice_take_line(&input), PATTERN_LIMIT_BYTES);
    struct slice subject = cut_to_affordable(input, pattern);
    lua_State *L = luaL_newstate();
    luaL_requiref(L, LUA_GNAME, luaopen_base, true);
    luaL_requiref(L, LUA_STRLIBNAME, luaopen_string, true);
    lua_CFunction *stock = host.standard.stock;
    stock[STOCK_MATCH] = stock_function(L, "match");
    stock[STOCK_GMATCH] = stock_function(L, "gmatch");
    *(struct host **)lua_getextraspace(L) = &host;
    host.patterns = (struct pattern_cache){0};

    lua_settop(L, 0);
    stack_push_slice(L, pattern);
    while (host.patterns.compiled_count == 0) {
        lua_pushcfunction(L, patterns_gmatch);
        lua_pushliteral(L, "");
        lua_pushvalue(L, 1);
        lua_call(L, 2, 0);
    }
    REQUIRE_SAME(describe(L, stock[STOCK_MATCH], stock[STOCK_GMATCH], subject),
                 describe(L, patterns_match, patterns_gmatch, subject));
    lua_close(L);
}
