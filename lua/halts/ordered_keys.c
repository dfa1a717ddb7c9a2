#include "lua/halts/ordered_keys.h"

#include "lua/values/stack.h"

enum { RANK_BOOLEAN, RANK_NUMBER, RANK_STRING, RANK_ORDERLESS };

static size_t measure_run(lua_State *L, int table, size_t limit) {
    for (size_t length = 0; length < limit; length++) {
        int type = lua_rawgeti(L, table, (lua_Integer)length + 1);
        lua_pop(L, 1);
        if (type == LUA_TNIL) return length;
    }
    return limit;
}

static void add_top_key(lua_State *L, const struct secret_list *secrets,
                        struct ordered_keys *keys) {
    struct ordered_key key = {.index = lua_gettop(L), .rank = RANK_ORDERLESS};
    switch (lua_type(L, -1)) {
    case LUA_TBOOLEAN:
        key.rank = RANK_BOOLEAN;
        key.number = lua_toboolean(L, -1);
        break;
    case LUA_TNUMBER:
        key.rank = RANK_NUMBER;
        key.number = lua_isinteger(L, -1) ? (long double)lua_tointeger(L, -1) : lua_tonumber(L, -1);
        break;
    case LUA_TSTRING:
        key.rank = RANK_STRING;
        key.string = secrets_mask(secrets, stack_slice(L, -1), &keys->arena);
        break;
    default: keys->orderless_count++;
    }
    LIST_PUSH(&keys->others, key);
}

static int compare_keys(const void *left, const void *right) {
    const struct ordered_key *a = left;
    const struct ordered_key *b = right;
    if (a->rank != b->rank) return a->rank - b->rank;
    if (a->rank == RANK_STRING) return slice_compare(a->string, b->string);
    return (a->number > b->number) - (a->number < b->number);
}

void ordered_keys_push(lua_State *L, int table, size_t limit, const struct secret_list *secrets,
                       struct ordered_keys *keys) {
    int top = lua_gettop(L);
    *keys = (struct ordered_keys){.length = measure_run(L, table, limit)};
    lua_pushnil(L);
    for (size_t count = 0; lua_next(L, table); count++) {
        lua_pop(L, 1);
        if (count == limit || !lua_checkstack(L, LUA_MINSTACK)) {
            keys->is_over_limit = true;
            keys->others.count = keys->orderless_count = 0;
            lua_settop(L, top);
            return;
        }
        if (lua_isinteger(L, -1) && (lua_Unsigned)lua_tointeger(L, -1) - 1 < keys->length) continue;
        add_top_key(L, secrets, keys);
        lua_pushvalue(L, -1);
    }
    if (keys->others.count == 0) return;
    qsort(keys->others.items, keys->others.count, sizeof *keys->others.items, compare_keys);
}

void ordered_keys_free(struct ordered_keys *keys) {
    LIST_FREE(&keys->others);
    arena_free(&keys->arena);
}
