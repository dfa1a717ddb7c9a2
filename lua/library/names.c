#include "lua/library/names.h"

#include "core/base/text.h"
#include "lua/values/stack.h"

#include <stdlib.h>

const char *names_push_advice(lua_State *L, const char *name, const char *const *choices,
                              size_t count) {
    if (count == 0) return lua_pushliteral(L, "there are none");
    const char *closest = text_closest(name, choices, count);
    if (closest) return lua_pushfstring(L, "did you mean '%s'?", closest);
    luaL_Buffer advice;
    luaL_buffinit(L, &advice);
    luaL_addstring(&advice, count == 1 ? "the only one is " : "the choices are ");
    for (size_t i = 0; i < count; i++) {
        if (i > 0) luaL_addstring(&advice, i + 1 < count ? ", " : " and ");
        luaL_addstring(&advice, choices[i]);
    }
    luaL_pushresult(&advice);
    return lua_tostring(L, -1);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *names_push_advice_from(lua_State *L, const char *name, int index) {
    index = lua_absindex(L, index);
    size_t capacity = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) capacity++;
    const char **choices = lua_newuserdatauv(L, capacity * sizeof *choices, 0);
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING && count < capacity) {
            choices[count++] = lua_tostring(L, -2);
        }
    }
    qsort(choices, count, sizeof *choices, compare_names);
    const char *advice = names_push_advice(L, name, choices, count);
    lua_remove(L, -2);
    return advice;
}

static bool is_choice(struct slice name, const char *const *choices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (slice_equal(name, slice_of_text(choices[i]))) return true;
    }
    return false;
}

void names_check_keys(lua_State *L, int index, const char *noun, const char *const *choices,
                      size_t count) {
    index = lua_absindex(L, index);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) {
            const char *kind = stack_kind(L, -1);
            luaL_error(L, "each %s needs a name, but %s has none; %s", noun, kind,
                       names_push_advice(L, "", choices, count));
        }
        struct slice name = stack_slice(L, -2);
        if (is_choice(name, choices, count)) continue;
        luaL_error(L, "unknown %s '%s'; %s", noun, name.data,
                   names_push_advice(L, name.data, choices, count));
    }
}
