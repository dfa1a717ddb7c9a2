#include "lua/inspection/reach.h"

#include "core/base/memory.h"
#include "lua/host/state.h"
#include "lua/inspection/bytecode.h"

#include <dlfcn.h>
#include <xxhash.h>

/* Code that uses one of these can reach what it does not name. */
static const char *const LOOPHOLES[] = {"_G",       "debug",   "dofile", "load",
                                        "loadfile", "package", "require"};

/* Of these only the fields that code names count, or every stage would reach all the others. */
static const char *const LIBRARIES[] = {"_G", "darn",   "coroutine", "io",  "math",
                                        "os", "string", "table",     "utf8"};

/* The three tables are on the stack. */
struct reach {
    lua_State *L;
    int queue;     /* The tables, functions and userdata that were met, in order. */
    int numbers;   /* From each of those to its place there. */
    int libraries; /* A list. */
    uint64_t digest;
    bool has_loophole;
};

static void add_bytes(struct reach *reach, const void *bytes, size_t size) {
    reach->digest = XXH3_64bits_withSeed(bytes, size, reach->digest);
}

static void add_number(struct reach *reach, int64_t number) {
    add_bytes(reach, &number, sizeof number);
}

/* Gives the value on top a number, and queues it if it is new. [-0, +0, m] */
static lua_Integer number_of_object(struct reach *reach) {
    lua_State *L = reach->L;
    lua_pushvalue(L, -1);
    lua_rawget(L, reach->numbers);
    lua_Integer number = lua_tointeger(L, -1);
    lua_pop(L, 1);
    if (number != 0) return number;
    number = (lua_Integer)lua_rawlen(L, reach->queue) + 1;
    lua_pushvalue(L, -1);
    lua_rawseti(L, reach->queue, number);
    lua_pushvalue(L, -1);
    lua_pushinteger(L, number);
    lua_rawset(L, reach->numbers);
    return number;
}

/* Whether the value on top is one of the LOOPHOLES, under whatever name. [-0, +0, m] */
static bool is_loophole(lua_State *L) {
    bool is_found = false;
    lua_pushglobaltable(L);
    for (size_t i = 0; i < COUNT_OF(LOOPHOLES); i++) {
        lua_pushstring(L, LOOPHOLES[i]);
        lua_rawget(L, -2);
        is_found |= lua_rawequal(L, -1, -3);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return is_found;
}

/* [-1, +0, m] */
static void add_value(struct reach *reach) {
    lua_State *L = reach->L;
    int type = lua_type(L, -1);
    add_number(reach, type * 2 + lua_isinteger(L, -1));
    if (type == LUA_TTABLE || type == LUA_TFUNCTION) reach->has_loophole |= is_loophole(L);
    if (type == LUA_TSTRING) {
        add_bytes(reach, lua_tostring(L, -1), lua_rawlen(L, -1));
    } else if (lua_isinteger(L, -1)) {
        add_number(reach, lua_tointeger(L, -1));
    } else if (type == LUA_TNUMBER) {
        add_bytes(reach, &(lua_Number){lua_tonumber(L, -1)}, sizeof(lua_Number));
    } else if (type == LUA_TNIL || type == LUA_TBOOLEAN || stack_is_null(L, -1)) {
        add_number(reach, lua_toboolean(L, -1));
    } else {
        add_number(reach, number_of_object(reach));
    }
    lua_pop(L, 1);
}

/* [-0, +0, m] */
static void follow_name(struct reach *reach, struct slice name) {
    lua_State *L = reach->L;
    for (lua_Integer i = 1; lua_rawgeti(L, reach->libraries, i) == LUA_TTABLE; i++) {
        stack_push_slice(L, name);
        lua_rawget(L, -2);
        add_value(reach);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

/* Where a closure's own upvalues lie depends on the locals around it, so that is left out. */
static void add_prototype(struct reach *reach, const uint8_t **next, bool is_nested) {
    bytecode_take_string(next);
    bytecode_take_size(next);
    bytecode_take_size(next);
    const uint8_t *start = *next;
    *next += 3;
    bytecode_skip_list(next, BYTECODE_INSTRUCTION_BYTES);
    for (size_t count = bytecode_take_size(next); count > 0; count--) {
        struct slice text = bytecode_take_constant(next);
        if (text.data) follow_name(reach, text);
    }
    const uint8_t *upvalues = *next;
    bytecode_skip_list(next, BYTECODE_UPVALUE_BYTES);
    add_bytes(reach, start, (size_t)((is_nested ? *next : upvalues) - start));
    for (size_t count = bytecode_take_size(next); count > 0; count--) {
        add_prototype(reach, next, true);
    }
    *next += 4; /* The lengths of the stripped lists of lines and names. */
}

/* These take the object on top. [-0, +0, m] */

/* A function has the globals as its _ENV. It can get past their names only by writing that out. */
static bool is_plain_environment(lua_State *L, const char *upvalue) {
    if (strcmp(upvalue, "_ENV") != 0 || !is_loophole(L)) return false;
    LIST_EACH (file, &host_of(L)->version->files) {
        if (memmem(file->text.data, file->text.size, upvalue, strlen(upvalue))) return false;
    }
    return true;
}

static void add_function(struct reach *reach) {
    lua_State *L = reach->L;
    Dl_info place;
    if (!lua_iscfunction(L, -1)) {
        const uint8_t *next = bytecode_dump(L, true, &host_of(L)->value);
        add_prototype(reach, &next, false);
    } else if (dladdr(lua_tocfunction(L, -1), &place)) {
        add_number(reach, (const char *)lua_tocfunction(L, -1) - (const char *)place.dli_fbase);
    }
    const char *name;
    for (int i = 1; (name = lua_getupvalue(L, -1, i)); i++) {
        /* That of a stock function, such as the generator of math.random, is no part of the job. */
        if (is_plain_environment(L, name) ||
            (lua_iscfunction(L, -2) && lua_isuserdata(L, -1) && !lua_getmetatable(L, -1))) {
            lua_pop(L, 1);
            continue;
        }
        lua_settop(L, reach->libraries + 2);
        add_value(reach);
    }
}

static void add_table(struct reach *reach) {
    lua_State *L = reach->L;
    for (lua_pushnil(L); lua_next(L, -2);) {
        add_value(reach);
        lua_pushvalue(L, -1);
        add_value(reach);
    }
    if (lua_getmetatable(L, -1)) add_value(reach);
}

static void add_other(struct reach *reach) {
    lua_State *L = reach->L;
    if (luaL_testudata(L, -1, LUA_FILEHANDLE)) return;
    if (luaL_callmeta(L, -1, REACH_METAFIELD)) {
        add_value(reach);
    } else {
        reach->has_loophole = true;
    }
}

/* A library has a number and is never queued. [-0, +1, m] */
static void push_libraries(struct reach *reach) {
    lua_State *L = reach->L;
    lua_newtable(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++) {
        if (lua_getfield(L, -1, LIBRARIES[i]) != LUA_TTABLE) {
            lua_pop(L, 1);
            continue;
        }
        /* A metatable can answer for names that the table lacks. */
        if (lua_getmetatable(L, -1)) add_value(reach);
        lua_pushvalue(L, -1);
        lua_pushinteger(L, -1 - (lua_Integer)i);
        lua_rawset(L, reach->numbers);
        lua_rawseti(L, -3, (lua_Integer)lua_rawlen(L, -3) + 1);
    }
    lua_pop(L, 1);
}

static void add_version(struct reach *reach) {
    const struct version *version = host_of(reach->L)->version;
    LIST_EACH (file, &version->files) add_bytes(reach, file->text.data, file->text.size);
    LIST_EACH (file, &version->side_files) add_bytes(reach, file->digest, strlen(file->digest));
    LIST_EACH (override, &version->overrides) add_bytes(reach, *override, strlen(*override));
}

uint64_t reach_digest(lua_State *L, uint64_t seed) {
    int top = lua_gettop(L);
    struct reach reach = {L, top + 1, top + 2, top + 3, seed, false};
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_newtable(L);
    lua_newtable(L);
    push_libraries(&reach);
    add_number(&reach, (int64_t)host_of(L)->random.job_seed);
    for (int site = 0; site < JOB_FUNCTION_COUNT; site++) {
        host_push_function(L, site);
        add_value(&reach);
    }
    for (lua_Integer i = 1; lua_rawgeti(L, reach.queue, i) != LUA_TNIL; i++) {
        if (lua_isfunction(L, -1)) {
            add_function(&reach);
        } else if (lua_istable(L, -1)) {
            add_table(&reach);
        } else {
            add_other(&reach);
        }
        lua_pop(L, 1);
    }
    /* A C function is known only by its place in its file. */
    LIST_EACH (module, &host_of(L)->version->c_modules)
        add_bytes(&reach, module->digest, strlen(module->digest));
    if (reach.has_loophole) add_version(&reach);
    lua_settop(L, top);
    return reach.digest;
}
