#include "lua/keys.h"

#include "core/base/key.h"
#include "core/base/pack.h"
#include "core/base/text.h"
#include "lua/host.h"
#include "lua/stack.h"

#include <math.h>

#define KEY_RULE "a key is a boolean, a number, a string or an array of these"

static bool put_any(lua_State *L, int index, int depth, struct buffer *key, struct error *err);

static const char *verb_at(int depth) {
    return depth > 0 ? "holds" : "is";
}

static bool put_array(lua_State *L, int index, int depth, struct buffer *key, struct error *err) {
    if (depth == PACK_DEPTH_LIMIT || !lua_checkstack(L, 3)) {
        return error_set(err, "the key has a cycle or nests arrays more than %d deep; flatten it",
                         PACK_DEPTH_LIMIT);
    }
    if (!stack_is_list(L, index)) {
        return error_set(err, "the key %s a table with named fields or a nil element; " KEY_RULE,
                         verb_at(depth));
    }
    key_put_array_start(key);
    lua_Integer length = (lua_Integer)lua_rawlen(L, index);
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(L, index, i);
        bool is_put = put_any(L, -1, depth + 1, key, err);
        lua_pop(L, 1);
        if (!is_put) return false;
        if (key->size > PAIR_LIMIT_BYTES) {
            return error_set(err, "the key takes more than %s; group by something smaller",
                             text_bytes(PAIR_LIMIT_BYTES).text);
        }
    }
    key_put_array_end(key);
    return true;
}

static bool put_any(lua_State *L, int index, int depth, struct buffer *key, struct error *err) {
    switch (lua_type(L, index)) {
    case LUA_TSTRING: key_put_string(key, stack_slice(L, index), depth > 0); return true;
    case LUA_TBOOLEAN: key_put_boolean(key, lua_toboolean(L, index)); return true;
    case LUA_TTABLE: return put_array(L, lua_absindex(L, index), depth, key, err);
    case LUA_TNUMBER:
        if (lua_isinteger(L, index)) {
            key_put_integer(key, lua_tointeger(L, index));
            return true;
        }
        if (isnan(lua_tonumber(L, index))) {
            return error_set(err, "the key %s NaN, which equals nothing; look for a 0/0 before it",
                             verb_at(depth));
        }
        key_put_float(key, lua_tonumber(L, index));
        return true;
    default:
        return error_set(err, "the key %s %s; " KEY_RULE, verb_at(depth), stack_kind(L, index));
    }
}

bool key_from_lua(lua_State *L, int index, struct buffer *key, struct error *err) {
    size_t start = key->size;
    if (put_any(L, index, 0, key, err)) return true;
    key->size = start;
    return false;
}

/* Pushes the value that starts with `token`, taking the rest of it from `key`. [-0, +1, v] */
static void push_token(lua_State *L, struct key_token token, struct slice *key,
                       struct buffer *scratch) {
    switch (token.kind) {
    case KEY_BOOLEAN: lua_pushboolean(L, token.boolean); break;
    case KEY_INTEGER: lua_pushinteger(L, token.integer); break;
    case KEY_FLOAT: lua_pushnumber(L, token.real); break;
    case KEY_STRING: stack_push_slice(L, token.string); break;
    case KEY_ARRAY_START:
        luaL_checkstack(L, 2, NULL);
        lua_createtable(L, 2, 0);
        for (lua_Integer i = 1; (token = key_take(key, scratch)).kind != KEY_ARRAY_END; i++) {
            push_token(L, token, key, scratch);
            lua_rawseti(L, -2, i);
        }
        break;
    default: luaL_error(L, "a stored key is damaged; `darn retry --from-start` computes it again");
    }
}

void key_push(lua_State *L, struct slice key, struct buffer *scratch) {
    struct key_token first = key_take(&key, scratch);
    push_token(L, first, &key, scratch);
}
