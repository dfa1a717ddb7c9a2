#include "lua/observe/scope.h"

#include "lua/host/state.h"
#include "lua/library/library.h"

/* The arguments of __index and __newindex. */
enum { ENVIRONMENT = 1, NAME, VALUE };

/* The innermost local of that name, or 0. */
static int find_local(lua_State *L, const struct live_frame *frame, const char *wanted) {
    int found = 0;
    const char *name;
    for (int i = 1; (name = live_frame_push_local(frame, i, L)); i++) {
        if (variable_is_named(name) && strcmp(name, wanted) == 0) found = i;
        lua_pop(L, 1);
    }
    return found;
}

/* Pops the function on top unless it has the upvalue, whose number it returns. [-(0|1), +0, -] */
static int keep_if_it_has(lua_State *L, const char *wanted) {
    const char *name;
    for (int i = 1; (name = lua_getupvalue(L, -1, i)); i++) {
        lua_pop(L, 1);
        if (strcmp(name, wanted) == 0) return i;
    }
    lua_pop(L, 1);
    return 0;
}

/* Pushes a function that has the upvalue, and returns its number; or 0. [-0, +(0|1), -] */
static int push_holder(lua_State *L, struct live_frame *frame, const char *name) {
    const struct job *job = &host_of(L)->job;
    live_frame_push_function(frame, L);
    int number = keep_if_it_has(L, name);
    for (enum site site = 0; !number && site <= SITE_ORDER; site++) {
        if (job->functions[site].source != frame->debug.source) continue;
        host_push_function(L, site);
        number = keep_if_it_has(L, name);
    }
    return number;
}

/* [-0, +(0|1), -] */
static bool push_variable(lua_State *L, struct live_frame *frame, const char *name) {
    if (!frame) return false;
    int number = find_local(L, frame, name);
    if (number) return live_frame_push_local(frame, number, L);
    number = push_holder(L, frame, name);
    if (!number) return false;
    lua_getupvalue(L, -1, number);
    lua_remove(L, -2);
    return true;
}

/* [-0, +0, -] */
static bool assign_variable(lua_State *L, struct live_frame *frame, const char *name) {
    if (!frame) return false;
    int number = find_local(L, frame, name);
    if (number) {
        lua_pushvalue(L, VALUE);
        lua_xmove(L, frame->thread, 1);
        return lua_setlocal(frame->thread, &frame->debug, number);
    }
    number = push_holder(L, frame, name);
    if (!number) return false;
    lua_pushvalue(L, VALUE);
    lua_setupvalue(L, -2, number);
    lua_pop(L, 1);
    return true;
}

/* [-0, +1, -] */
static void push_globals(lua_State *L, struct live_frame *frame) {
    if (!push_variable(L, frame, "_ENV")) lua_pushglobaltable(L);
}

/* The frame that the environment stands for now, or NULL. */
static struct live_frame *frame_of_environment(lua_State *L) {
    const struct observation *observation = &host_of(L)->observation;
    bool is_current = observation->scope_environment == lua_topointer(L, ENVIRONMENT);
    return is_current ? observation->scope_frame : NULL;
}

static int read_name(lua_State *L) {
    struct live_frame *frame = frame_of_environment(L);
    const char *name = luaL_checkstring(L, NAME);
    if (push_variable(L, frame, name)) return 1;
    if (strcmp(name, "darn") == 0) {
        library_push(L);
    } else {
        push_globals(L, frame);
        lua_getfield(L, -1, name);
    }
    return 1;
}

static int assign_name(lua_State *L) {
    struct live_frame *frame = frame_of_environment(L);
    const char *name = luaL_checkstring(L, NAME);
    if (assign_variable(L, frame, name)) return 0;
    push_globals(L, frame);
    lua_pushvalue(L, VALUE);
    lua_setfield(L, -2, name);
    return 0;
}

void scope_bind(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"__index", read_name}, {"__newindex", assign_name}, {0}};
    lua_newtable(L);
    lua_createtable(L, 0, 2);
    luaL_setfuncs(L, METHODS, 0);
    lua_setmetatable(L, -2);
    lua_setupvalue(L, -2, 1);
}

/* [-0, +count, v] */
static int push_varargs(lua_State *L, const struct live_frame *frame) {
    int count = 0;
    while (frame && live_frame_push_local(frame, -(count + 1), L)) {
        luaL_checkstack(L, 2, "too many varargs");
        count++;
    }
    return count;
}

/* To Lua, every name that the chunk does not declare is a global. */
static int handle_error(lua_State *L) {
    lua_Debug frame;
    if (lua_type(L, 1) == LUA_TSTRING && lua_getstack(L, 1, &frame) &&
        lua_getinfo(L, "S", &frame) && *frame.source == '=' && *frame.what != 'C') {
        luaL_gsub(L, lua_tostring(L, 1), "(global '", "(variable '");
    }
    return capture_handler(L);
}

void scope_call(lua_State *L, struct live_frame *frame) {
    struct observation *observation = &host_of(L)->observation;
    int chunk = lua_gettop(L);
    lua_getupvalue(L, chunk, 1);
    const void *environment = lua_topointer(L, -1);
    lua_pop(L, 1);
    lua_pushcfunction(L, handle_error);
    lua_insert(L, chunk);
    int count = push_varargs(L, frame);
    observation->scope_environment = environment;
    observation->scope_frame = frame;
    int status = lua_pcall(L, count, LUA_MULTRET, chunk);
    observation->scope_frame = NULL;
    lua_remove(L, chunk);
    if (status != LUA_OK) lua_error(L);
}

/* [-1, +0, m] */
static void copy_top(lua_State *L, int table, const char *name) {
    lua_pushstring(L, name);
    lua_insert(L, -2);
    lua_rawset(L, table);
}

void scope_leave_copies(lua_State *L, int index, struct live_frame *frame) {
    const char *name;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_getupvalue(L, index, 1);
    int copies = lua_gettop(L);
    if (frame && lua_istable(L, copies)) {
        live_frame_push_function(frame, L);
        for (int i = 1; (name = lua_getupvalue(L, -1, i)); i++) copy_top(L, copies, name);
        for (int i = 1; (name = live_frame_push_local(frame, i, L)); i++) copy_top(L, copies, name);
    }
    lua_settop(L, copies - 1);
}
