#include "tests/unit/fuzz/lua_state.h"

#include "lua/values/values.h"
#include "tests/unit/fuzz/fuzz.h"

#include <lauxlib.h>

lua_State *fuzz_lua(void) {
    static lua_State *L;
    if (!L) L = luaL_newstate();
    lua_settop(L, 0);
    return L;
}

struct slice fuzz_pop_packed(lua_State *L) {
    struct value_codec codec = {0};
    struct buffer packed = {0};
    int top = lua_gettop(L);
    bool is_packed = value_pack(&codec, L, -1, "it", &packed, &fuzz_error);
    REQUIRE(is_packed == (packed.size > 0) && lua_gettop(L) == top);
    REQUIRE(is_packed || strstr(fuzz_error.message, "deep") || strstr(fuzz_error.message, "key"));
    value_codec_free(&codec);
    lua_pop(L, 1);
    return fuzz_keep(&packed);
}
