#include "lua/values/keys.h"

#include "core/base/encoding/key.h"
#include "core/base/encoding/pack.h"
#include "core/base/text.h"
#include "lua/host/host.h"
#include "lua/values/stack.h"
#include "lua/values/values.h"

#include <math.h>

#define KEY_RULE "a key is a boolean, a number, a string or an array of these"

#define DESCENDING_META "darn.descending"

struct putting {
    lua_State *L;
    const char *subject;
    bool is_part; /* More may follow it. */
    struct buffer *key;
    struct error *err;
};

static bool put_any(const struct putting *putting, int index, int depth, bool descends);

static const char *verb_at(int depth) {
    return depth > 0 ? "holds" : "is";
}

static bool refuse_depth(const struct putting *putting) {
    return error_set(putting->err, "%s has a cycle or nests arrays more than %d deep; flatten it",
                     putting->subject, PACK_DEPTH_LIMIT);
}

static void put_bracket(struct buffer *key, void (*put)(struct buffer *key), bool descends) {
    size_t start = key->size;
    put(key);
    if (descends) key_reverse_token(key, start);
}

static bool put_array(const struct putting *putting, int index, int depth, bool descends) {
    lua_State *L = putting->L;
    if (depth == PACK_DEPTH_LIMIT || !lua_checkstack(L, 3)) return refuse_depth(putting);
    if (lua_rawlen(L, index) == 0 && value_is_object(L, index)) {
        return error_set(putting->err, "%s %s a table for named fields; " KEY_RULE,
                         putting->subject, verb_at(depth));
    }
    if (!stack_is_list(L, index)) {
        return error_set(putting->err,
                         "%s %s a table with named fields or a nil element; " KEY_RULE,
                         putting->subject, verb_at(depth));
    }
    put_bracket(putting->key, key_put_array_start, descends);
    lua_Integer length = (lua_Integer)lua_rawlen(L, index);
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(L, index, i);
        bool is_put = put_any(putting, -1, depth + 1, descends);
        lua_pop(L, 1);
        if (!is_put) return false;
        if (putting->key->size > PAIR_LIMIT_BYTES) {
            return error_set(putting->err, "%s takes more than %s; group by something smaller",
                             putting->subject, text_bytes(PAIR_LIMIT_BYTES).text);
        }
    }
    put_bracket(putting->key, key_put_array_end, descends);
    return true;
}

static bool put_scalar(const struct putting *putting, int index, int depth, bool descends) {
    lua_State *L = putting->L;
    struct buffer *key = putting->key;
    switch (lua_type(L, index)) {
    case LUA_TSTRING:
        key_put_string(key, stack_slice(L, index), depth > 0 || descends || putting->is_part);
        return true;
    case LUA_TBOOLEAN: key_put_boolean(key, lua_toboolean(L, index)); return true;
    case LUA_TNUMBER:
        if (lua_isinteger(L, index)) {
            key_put_integer(key, lua_tointeger(L, index));
            return true;
        }
        if (isnan(lua_tonumber(L, index))) {
            return error_set(putting->err,
                             "%s %s NaN, which equals nothing; look for a 0/0 before it",
                             putting->subject, verb_at(depth));
        }
        key_put_float(key, lua_tonumber(L, index));
        return true;
    default:
        return error_set(putting->err, "%s %s %s; " KEY_RULE, putting->subject, verb_at(depth),
                         stack_kind(L, index));
    }
}

static bool put_reversed(const struct putting *putting, int index, int depth, bool descends) {
    lua_getiuservalue(putting->L, index, 1);
    bool is_put = put_any(putting, -1, depth, !descends);
    lua_pop(putting->L, 1);
    return is_put;
}

static bool put_any(const struct putting *putting, int index, int depth, bool descends) {
    lua_State *L = putting->L;
    int type = lua_type(L, index);
    if (type == LUA_TTABLE) return put_array(putting, lua_absindex(L, index), depth, descends);
    if (type == LUA_TUSERDATA) {
        if (!lua_checkstack(L, 2)) return refuse_depth(putting);
        if (luaL_testudata(L, index, DESCENDING_META)) {
            return put_reversed(putting, index, depth, descends);
        }
    }
    size_t start = putting->key->size;
    if (!put_scalar(putting, index, depth, descends)) return false;
    if (descends) key_reverse_token(putting->key, start);
    return true;
}

static bool put_whole(const struct putting *putting, int index) {
    size_t start = putting->key->size;
    if (put_any(putting, index, 0, false)) return true;
    putting->key->size = start;
    return false;
}

bool key_from_lua(lua_State *L, int index, struct buffer *key, struct error *err) {
    if (lua_isinteger(L, index)) {
        key_put_integer(key, lua_tointeger(L, index));
        return true;
    }
    return put_whole(&(struct putting){L, "the key", false, key, err}, index);
}

bool key_part_from_lua(lua_State *L, int index, const char *subject, struct buffer *key,
                       struct error *err) {
    return put_whole(&(struct putting){L, subject, true, key, err}, index);
}

int key_descending(lua_State *L) {
    if (lua_gettop(L) > 1) {
        return luaL_error(L, "darn.descending takes one value; wrap each, or put them in an array");
    }
    if (luaL_testudata(L, 1, DESCENDING_META)) {
        lua_getiuservalue(L, 1, 1);
        return 1;
    }
    int type = lua_type(L, 1);
    if (type != LUA_TBOOLEAN && type != LUA_TNUMBER && type != LUA_TSTRING && type != LUA_TTABLE) {
        return luaL_error(L, "darn.descending: the value is %s; " KEY_RULE, stack_kind(L, 1));
    }
    lua_newuserdatauv(L, 0, 1);
    luaL_newmetatable(L, DESCENDING_META);
    lua_setmetatable(L, -2);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    return 1;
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
    if (key_is_absent(key)) {
        lua_pushnil(L);
        return;
    }
    struct key_token first = key_take(&key, scratch);
    push_token(L, first, &key, scratch);
}
