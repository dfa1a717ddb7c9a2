#include "lua/library/library.h"

#include "core/base/clock.h"
#include "lua/halts/show.h"
#include "lua/host/state.h"
#include "lua/http/library.h"
#include "lua/job/inputs.h"
#include "lua/job/join.h"
#include "lua/job/params.h"
#include "lua/json/library.h"
#include "lua/library/time.h"
#include "lua/lookup/library.h"
#include "lua/postgres/library.h"
#include "lua/regex/library.h"
#include "lua/values/keys.h"

#include <stdio.h>
#include <time.h>

/* Its address is the library's key in the registry. */
static const char LIBRARY = 0;

/* A signal that comes just before a nap does not end it, so naps are short. */
static const double NAP_SECONDS = 0.05;

/* [-0, +0, v] */
static struct field_cutter check_cutter(lua_State *L, int text, int separator) {
    struct field_cutter cutter = {.rest = stack_check_slice(L, text)};
    if (lua_isnoneornil(L, separator)) return cutter;
    luaL_checktype(L, separator, LUA_TSTRING);
    cutter.separator = stack_slice(L, separator);
    luaL_argcheck(L, cutter.separator.size > 0, separator,
                  "the separator is empty; leave it out to split on white space");
    return cutter;
}

static int split_fields(lua_State *L) {
    struct field_cutter cutter = check_cutter(L, 1, 2);
    size_t total = 0;
    while (!cutter.is_finished) {
        struct slice fields[FIELD_BATCH];
        size_t count = fields_cut(&cutter, fields);
        total += count;
        if (total > LUA_MINSTACK) luaL_checkstack(L, (int)count, "too many fields to return");
        for (size_t i = 0; i < count; i++) stack_push_slice(L, fields[i]);
    }
    return (int)total;
}

static int emit_fields(lua_State *L) {
    struct field_cutter cutter = check_cutter(L, 1, 3);
    emit_each_field(L, &cutter, 2);
    return 0;
}

static int write_log(lua_State *L) {
    int count = lua_gettop(L);
    luaL_Buffer line;
    luaL_buffinit(L, &line);
    for (int i = 1; i <= count; i++) {
        if (i > 1) luaL_addchar(&line, '\t');
        lua_pushcfunction(L, show_value);
        lua_pushvalue(L, i);
        lua_call(L, 1, 1);
        luaL_addvalue(&line);
    }
    luaL_addchar(&line, '\n');
    fflush(stdout); /* Both streams go to one log, which should keep their order. */
    fwrite(luaL_buffaddr(&line), 1, luaL_bufflen(&line), stderr);
    return 0;
}

static double steady_seconds(void) {
    return (double)clock_steady_ns() / 1e9;
}

static int sleep_seconds(lua_State *L) {
    double left = luaL_checknumber(L, 1);
    luaL_argcheck(L, left >= 0, 1, "the seconds must be 0 or more");
    double end = steady_seconds() + left;
    while (left > 0) {
        hook_check(L);
        double nap = left < NAP_SECONDS ? left : NAP_SECONDS;
        nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
        left = end - steady_seconds();
    }
    return 0;
}

static int read_secret(lua_State *L) {
    const struct host *host = host_of(L);
    const char *name = luaL_checkstring(L, 1);
    const struct secret *secret = secrets_find(&host->settings->secrets, name);
    if (!secret && host->secret_finder)
        secret = host->secret_finder->find(host->secret_finder, name);
    if (!secret) {
        return luaL_error(L,
                          "darn.secret: '%s' has no value; set %s or %s_FILE in the environment of "
                          "`darn run` or `darn retry`, and add --secret %s if the code does not "
                          "spell out the name",
                          name, name, name, name);
    }
    stack_push_slice(L, secret->value);
    return 1;
}

static int tell_source(lua_State *L) {
    struct host *host = host_of(L);
    uint64_t line;
    if (!host->record || host->site != SITE_MAP || host->part.stage > 0) {
        return luaL_error(L, "darn.source: only a map that reads the job's input has a source; "
                             "call it there, and emit what later code needs");
    }
    if (!host->driver->find_line(host->driver, &line, &host->error)) {
        return luaL_error(L, "darn.source: %s", host->error.message);
    }
    lua_pushstring(L, *host->part.input ? host->part.input : NULL);
    lua_pushstring(L, host->current.kind == RECORD_TEXT ? host->current.file->name : NULL);
    lua_pushinteger(L, (lua_Integer)line);
    return 3;
}

static int refuse_setenv(lua_State *L) {
    return luaL_error(L, "darn.setenv belongs to the REPL, and a job cannot call it; use it in "
                         "`darn repl` or `darn eval`, or give --env to `darn run`");
}

static int refuse_config(lua_State *L) {
    return luaL_error(L, "darn.config belongs to the REPL, and a job cannot use it; use it in "
                         "`darn repl` or `darn eval`, or give the job a parameter");
}

/* [-0, +1, m] */
static void push_config_stand_in(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"__index", refuse_config}, {"__newindex", refuse_config}, {"__pairs", refuse_config}, {0}};
    lua_newtable(L);
    lua_createtable(L, 0, 3);
    luaL_setfuncs(L, METHODS, 0);
    lua_setmetatable(L, -2);
}

int library_open(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"fields", split_fields},
        {"descending", key_descending},
        {"emit_fields", emit_fields},
        {"count", counters_count},
        {"span", spans_call},
        {"log", write_log},
        {"sleep", sleep_seconds},
        {"breakpoint", observation_break},
        {"secret", read_secret},
        {"setenv", refuse_setenv},
        {"regex", regex_of_pattern},
        {"source", tell_source},
        {NULL, NULL},
    };
    lua_createtable(L, 0, 16);
    luaL_setfuncs(L, FUNCTIONS, 0);
    postgres_register(L); /* The inputs add to darn.pg. */
    inputs_register(L);
    join_register(L);
    json_register(L);
    lookup_register(L);
    time_register(L);
    http_register(L);
    params_create(L);
    lua_setfield(L, -2, "params");
    stack_push_null(L);
    lua_setfield(L, -2, "null");
    push_config_stand_in(L);
    lua_setfield(L, -2, "config");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &LIBRARY);
    return 1;
}

void library_push(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &LIBRARY);
}
