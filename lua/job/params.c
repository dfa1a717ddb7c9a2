#include "lua/job/params.h"

#include "lua/host/state.h"
#include "lua/library/names.h"

/* Its address is the table's key in the registry. */
static const char PARAMS = 0;

enum { SEARCH_LEVEL_LIMIT = 64 };

static bool is_empty(lua_State *L, int index) {
    lua_pushnil(L);
    if (!lua_next(L, index)) return true;
    lua_pop(L, 2);
    return false;
}

/* Pushes what to say of a name that the table at `declared` lacks. [-0, +1, m] */
static const char *push_unknown(lua_State *L, const char *name, int declared) {
    if (is_empty(L, declared)) {
        return lua_pushfstring(
            L, "unknown parameter '%s'; declare it in the job, as in params = {%s = DEFAULT}", name,
            name);
    }
    lua_pushfstring(L, "unknown parameter '%s'; %s", name,
                    names_push_advice_from(L, name, declared));
    lua_remove(L, -2);
    return lua_tostring(L, -1);
}

static int refuse_miss(lua_State *L) {
    /* Code that walks any table, with ipairs for one, expects nil past its end. */
    if (lua_type(L, 2) != LUA_TSTRING) return 0;
    return luaL_error(L, "darn.params: %s", push_unknown(L, lua_tostring(L, 2), 1));
}

/* Makes the function on top handle the table's misses. [-1, +0, m] */
static void set_miss_handler(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &PARAMS);
    lua_createtable(L, 0, 1);
    lua_rotate(L, -3, -1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
}

void params_create(lua_State *L) {
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &PARAMS);
    lua_pushcfunction(L, refuse_miss);
    set_miss_handler(L);
}

/* Copies every field of the table at `from` into the table on top. [-0, +0, m] */
static void copy_fields(lua_State *L, int from) {
    for (lua_pushnil(L); lua_next(L, from); lua_rawset(L, -4)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
}

void params_fill(lua_State *L) {
    struct host *host = host_of(L);
    if (host->version->params.bytes.size == 0) return;
    value_push(L, host->version->params.bytes);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &PARAMS);
    if (lua_istable(L, -2)) copy_fields(L, lua_absindex(L, -2));
    lua_pop(L, 2);
}

void params_replace_defaults(lua_State *L) {
    int job = lua_gettop(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &PARAMS);
    lua_pushliteral(L, "params");
    if (lua_istable(L, job) && lua_rawget(L, job) == LUA_TTABLE) {
        int values = job + 1, defaults = job + 2;
        LIST_EACH (override, &host_of(L)->version->overrides) {
            lua_pushlstring(L, *override, strcspn(*override, "="));
            lua_pushvalue(L, -1);
            if (lua_rawget(L, values) != LUA_TNIL) lua_rawset(L, defaults);
            lua_settop(L, defaults);
        }
    }
    lua_settop(L, job);
}

/* Pushes `text` as a value of the type at `index`, or returns what it should have been.
 * [-0, +(0|1), m] */
static const char *push_converted(lua_State *L, const char *text, int index) {
    int is_whole = false;
    switch (lua_type(L, index)) {
    case LUA_TSTRING: lua_pushstring(L, text); return NULL;
    case LUA_TBOOLEAN:
        if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0) return "true or false";
        lua_pushboolean(L, *text == 't');
        return NULL;
    default: break;
    }
    bool wants_integer = lua_isinteger(L, index);
    if (!lua_stringtonumber(L, text)) return wants_integer ? "an integer" : "a number";
    lua_Integer integer = lua_tointegerx(L, -1, &is_whole);
    lua_Number number = lua_tonumber(L, -1);
    lua_pop(L, 1);
    if (!wants_integer) {
        lua_pushnumber(L, number);
        return NULL;
    }
    if (!is_whole) return "an integer";
    lua_pushinteger(L, integer);
    return NULL;
}

/* Replaces the default on top with the last override of `name`, if it has one. [-1, +1, v] */
static void apply_override(lua_State *L, const char *name) {
    const char *override = NULL;
    size_t length = strlen(name);
    LIST_EACH (each, &host_of(L)->version->overrides) {
        if (strncmp(*each, name, length) == 0 && (*each)[length] == '=') override = *each;
    }
    if (!override) return;
    if (!lua_isstring(L, -1) && !lua_isboolean(L, -1)) {
        luaL_error(L, "-p %s: the default of '%s' is %s, which -p cannot replace; edit the job",
                   override, name, stack_kind(L, -1));
    }
    const char *wanted = push_converted(L, override + length + 1, -1);
    if (wanted) {
        luaL_error(L, "-p %s: '%s' must be %s, like its default %s", override, name, wanted,
                   luaL_tolstring(L, -1, NULL));
    }
    lua_remove(L, -2);
}

/* [-0, +0, v] */
static void check_override_names(lua_State *L, int defaults) {
    LIST_EACH (override, &host_of(L)->version->overrides) {
        const char *equals = strchr(*override, '=');
        if (!equals) luaL_error(L, "-p %s: the value is missing; write -p NAME=VALUE", *override);
        const char *name = lua_pushlstring(L, *override, (size_t)(equals - *override));
        if (lua_getfield(L, defaults, name) == LUA_TNIL) {
            luaL_error(L, "-p %s: %s", *override, push_unknown(L, name, defaults));
        }
        lua_pop(L, 2);
    }
}

bool params_resolve(lua_State *L, struct buffer *out) {
    struct host *host = host_of(L);
    int defaults = lua_gettop(L);
    lua_newtable(L);
    int resolved = lua_gettop(L);
    if (lua_istable(L, defaults)) copy_fields(L, defaults);
    check_override_names(L, resolved);
    for (lua_pushnil(L); lua_next(L, resolved);) {
        if (lua_type(L, -2) != LUA_TSTRING) {
            luaL_error(L, "each of 'params' needs a name and a default, as in {limit = 10}");
        }
        const char *name = lua_tostring(L, -2);
        apply_override(L, name);
        lua_setfield(L, resolved, name);
    }
    bool has_any = !is_empty(L, resolved);
    if (!has_any) {
        msgpack_packer packer = pack_into(out);
        msgpack_pack_map(&packer, 0);
    } else if (!value_pack(&host->codec, L, resolved, "'params'", out, &host->error)) {
        luaL_error(L, "%s", host->error.message);
    }
    lua_pop(L, 1);
    return has_any;
}

/* The stack of guess_miss(). */
enum { GUESSED_TABLE = 1, GUESSED_NAME, GUESSED_DEFAULTS };

/* If the value on top looks like a job, keeps its defaults. True if they have the name that is
 * wanted. [-1, +0, m] */
static bool consider(lua_State *L) {
    int top = lua_gettop(L) - 1;
    bool has_name = false;
    lua_pushliteral(L, "params");
    if (lua_istable(L, -2) && lua_rawget(L, -2) == LUA_TTABLE &&
        !lua_rawequal(L, -1, GUESSED_TABLE)) {
        lua_replace(L, GUESSED_DEFAULTS);
        lua_pushvalue(L, GUESSED_NAME);
        has_name = lua_rawget(L, GUESSED_DEFAULTS) != LUA_TNIL;
    }
    lua_settop(L, top);
    return has_name;
}

/* Lua lists a table that is still under construction among the locals, as a temporary. */
static bool search_locals(lua_State *L) {
    lua_Debug frame;
    int levels = 0;
    while (levels < SEARCH_LEVEL_LIMIT && lua_getstack(L, levels, &frame)) levels++;
    for (int level = levels - 1; level > 0; level--) {
        lua_getstack(L, level, &frame);
        for (int local = 1; lua_getlocal(L, &frame, local); local++) {
            if (consider(L)) return true;
        }
    }
    return false;
}

static bool search_globals(lua_State *L) {
    lua_pushglobaltable(L);
    for (lua_pushnil(L); lua_next(L, -2);) {
        if (consider(L)) return true;
    }
    return false;
}

static int guess_miss(lua_State *L) {
    if (lua_type(L, GUESSED_NAME) != LUA_TSTRING) return 0;
    const char *name = lua_tostring(L, GUESSED_NAME);
    lua_settop(L, GUESSED_DEFAULTS);
    if (search_locals(L) || search_globals(L)) {
        lua_getfield(L, GUESSED_DEFAULTS, name);
        apply_override(L, name);
        return 1;
    }
    struct buffer *first_miss = lua_touserdata(L, lua_upvalueindex(1));
    if (first_miss->size > 0) return 0;
    luaL_where(L, 1);
    const char *place = lua_tostring(L, -1);
    if (lua_istable(L, GUESSED_DEFAULTS)) {
        const char *unknown = push_unknown(L, name, GUESSED_DEFAULTS);
        buffer_format(first_miss, "%sdarn.params: %s", place, unknown);
    } else {
        buffer_format(first_miss,
                      "%sdarn.params.%s is read before the job declares it; put `local job = "
                      "{params = {%s = DEFAULT}}` first, or read it inside a function",
                      place, name, name);
    }
    return 0;
}

void params_start_guessing(lua_State *L, struct buffer *first_miss) {
    lua_pushlightuserdata(L, first_miss);
    lua_pushcclosure(L, guess_miss, 1);
    set_miss_handler(L);
}
