#include "lua/observe/branches.h"

#include "lua/halts/ordered_keys.h"
#include "lua/halts/show.h"
#include "lua/host/state.h"

#include <sys/param.h>

/* The pins are a table from handle to table, and back. [-0, +1, m] */
static void push_pins(lua_State *L) {
    struct observation *observation = &host_of(L)->observation;
    if (!observation->pins) {
        lua_newtable(L);
        observation->pins = luaL_ref(L, LUA_REGISTRYINDEX);
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, observation->pins);
}

void branches_forget(struct host *host) {
    if (host->observation.pins) {
        luaL_unref(host->aside.thread, LUA_REGISTRYINDEX, host->observation.pins);
    }
    host->observation.pins = 0;
}

/* [-0, +0, m] */
static uint32_t pin(lua_State *L, int table) {
    push_pins(L);
    lua_pushvalue(L, table);
    bool is_new = lua_rawget(L, -2) == LUA_TNIL;
    lua_Integer handle = is_new ? (lua_Integer)lua_rawlen(L, -2) + 1 : lua_tointeger(L, -1);
    lua_pop(L, 1);
    lua_pushvalue(L, table);
    lua_rawseti(L, -2, handle);
    lua_pushvalue(L, table);
    lua_pushinteger(L, handle);
    lua_rawset(L, -3);
    lua_pop(L, 1);
    return (uint32_t)handle;
}

/* Returns its index. [-0, +1, v] */
static int push_pinned(lua_State *L, uint32_t handle) {
    push_pins(L);
    if (lua_rawgeti(L, -1, handle) != LUA_TTABLE) luaL_error(L, "the code has run on since then");
    lua_remove(L, -2);
    return lua_gettop(L);
}

/* [-0, +0, -] */
static uint32_t count_entries(lua_State *L, int table) {
    int top = lua_gettop(L);
    uint32_t count = 0;
    for (lua_pushnil(L); count < BRANCH_LIMIT && lua_next(L, table); lua_pop(L, 1)) count++;
    lua_settop(L, top);
    return count;
}

static struct slice glimpse(lua_State *L, int index, struct arena *arena,
                            void (*show)(lua_State *L, int index, struct buffer *out)) {
    struct buffer text = {0};
    show(L, index, &text);
    struct slice copy = arena_copy(arena, buffer_slice(&text));
    buffer_free(&text);
    return copy;
}

static void show_glimpse(lua_State *L, int index, struct buffer *out) {
    show_append(L, index, SHOW_GLIMPSE, out);
}

void branches_add(lua_State *L, const struct branching *into, struct slice name) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int value = lua_gettop(L);
    struct branch branch = {
        .name = name,
        .value = glimpse(L, value, into->arena, show_glimpse),
        .type = luaL_typename(L, value),
        .entry_count = lua_istable(L, value) ? count_entries(L, value) : 0,
    };
    if (branch.entry_count > 0) branch.handle = pin(L, value);
    LIST_PUSH_IN(into->arena, into->branches, branch);
    lua_pop(L, 1);
}

/* A later local hides an earlier one, and any local an upvalue. [-1, +0, m] */
static void add_variable(lua_State *L, const struct branching *into, const char *name,
                         bool is_upvalue) {
    struct branch_list *branches = into->branches;
    if (!variable_is_named(name) || strcmp(name, "_ENV") == 0) {
        lua_pop(L, 1);
        return;
    }
    branches_add(L, into, arena_copy(into->arena, slice_of_text(name)));
    struct branch *added = &branches->items[branches->count - 1];
    added->is_upvalue = is_upvalue;
    for (struct branch *earlier = branches->items; earlier != added; earlier++) {
        if (!slice_equal(earlier->name, added->name)) continue;
        if (!is_upvalue) *earlier = *added;
        branches->count--;
        return;
    }
}

void branches_add_variables(lua_State *L, const struct branching *into, struct live_frame *frame) {
    const char *name;
    for (int i = 1; (name = live_frame_push_local(frame, i, L)); i++) {
        add_variable(L, into, name, false);
    }
    lua_newtable(L);
    int count = 0;
    while (live_frame_push_local(frame, -(count + 1), L)) lua_rawseti(L, -2, ++count);
    add_variable(L, into, count > 0 ? "..." : "(none)", false);
    live_frame_push_function(frame, L);
    for (int i = 1; (name = lua_getupvalue(L, -1, i)); i++) add_variable(L, into, name, true);
    lua_pop(L, 1);
}

/* `keys` has room for all of them, so that nothing here can raise. [-0, +0, -] */
static void list_keys(lua_State *L, int table, int keys) {
    int top = lua_gettop(L), count = 0;
    struct ordered_keys ordered;
    ordered_keys_push(L, table, BRANCH_LIMIT, &host_of(L)->settings->secrets, &ordered);
    if (ordered.is_over_limit) {
        for (lua_pushnil(L); count < BRANCH_LIMIT && lua_next(L, table); lua_pop(L, 1)) {
            lua_pushvalue(L, -2);
            lua_rawseti(L, keys, ++count);
        }
    } else {
        size_t total = MIN(ordered.length + ordered.others.count, (size_t)BRANCH_LIMIT);
        for (size_t i = 0; i < total; i++) {
            if (i < ordered.length)
                lua_pushinteger(L, (lua_Integer)i + 1);
            else
                lua_pushvalue(L, ordered.others.items[i - ordered.length].index);
            lua_rawseti(L, keys, ++count);
        }
    }
    ordered_keys_free(&ordered);
    lua_settop(L, top);
}

/* Pushes a list of the keys: in order, unless they are too many to sort. [-0, +1, m] */
static int push_keys(lua_State *L, int table) {
    lua_createtable(L, (int)count_entries(L, table), 0);
    list_keys(L, table, lua_gettop(L));
    return lua_gettop(L);
}

void branches_add_entries(lua_State *L, const struct branching *into, uint32_t handle,
                          uint32_t first) {
    int table = push_pinned(L, handle), keys = push_keys(L, table);
    for (lua_Integer i = 1; i <= BRANCH_PAGE && lua_rawgeti(L, keys, first + i) != LUA_TNIL; i++) {
        struct slice name = glimpse(L, lua_gettop(L), into->arena, show_key);
        lua_rawget(L, table);
        branches_add(L, into, name);
    }
    lua_settop(L, table - 1);
}

void branches_assign(lua_State *L, uint32_t handle, uint32_t position) {
    int value = lua_gettop(L), table = push_pinned(L, handle);
    if (lua_rawgeti(L, push_keys(L, table), (lua_Integer)position + 1) == LUA_TNIL) {
        luaL_error(L, "the table no longer has that entry");
    }
    lua_pushvalue(L, value);
    lua_rawset(L, table);
    lua_settop(L, value);
}
