#include "debugger/patch/syntax.h"

#include "core/base/memory.h"

#include <lauxlib.h>

enum soundness { SOUND, UNFINISHED, WRONG };

/* A state without libraries, with the chunk on top if that is sound. */
static lua_State *compile(struct slice code, enum soundness *soundness) {
    lua_State *L = luaL_newstate();
    if (!L) memory_exhausted(code.size);
    *soundness = SOUND;
    if (luaL_loadbufferx(L, code.data, code.size, "=", "t") == LUA_OK) return L;
    const char *last_word = strrchr(lua_tostring(L, -1), ' ');
    *soundness = last_word && strcmp(last_word, " <eof>") == 0 ? UNFINISHED : WRONG;
    return L;
}

bool syntax_is_sound(struct slice code) {
    enum soundness soundness;
    lua_close(compile(code, &soundness));
    return soundness == SOUND;
}

static enum soundness judge(const char *prefix, const char *code) {
    char *text = memory_format("%s%s", prefix, code);
    enum soundness soundness;
    lua_close(compile(slice_of_text(text), &soundness));
    free(text);
    return soundness;
}

bool syntax_is_unfinished(const char *code) {
    enum soundness expression = judge("return ", code), statements = judge("", code);
    return expression != SOUND && statements != SOUND &&
           (expression == UNFINISHED || statements == UNFINISHED);
}

bool syntax_uses_local(const char *statements, const char *name) {
    char *code = memory_format("local %s return function() %s\nend", name, statements);
    enum soundness soundness;
    lua_State *L = compile(slice_of_text(code), &soundness);
    free(code);
    bool is_used = false;
    if (soundness == SOUND && lua_pcall(L, 0, 1, 0) == LUA_OK) {
        const char *upvalue;
        for (int index = 1; !is_used && (upvalue = lua_getupvalue(L, 1, index)); index++) {
            is_used = strcmp(upvalue, name) == 0;
        }
    }
    lua_close(L);
    return is_used;
}
