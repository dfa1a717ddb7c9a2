#include "lua/job/stage.h"

#include "core/base/memory.h"
#include "lua/host/state.h"
#include "lua/job/join.h"
#include "lua/library/names.h"

#include <stdio.h>

static const char *const COMBINERS[] = {"sum", "min", "max"};

const char *job_combiner_name(enum combiner combiner) {
    return COMBINERS[combiner - COMBINE_SUM];
}

/* Keeps the function on top, and returns its name. [-1, +0, m] */
static const char *keep_function(lua_State *L, enum site site, const char *path,
                                 const char *field) {
    struct job_function *function = &host_of(L)->job.functions[site];
    lua_Debug info;
    lua_pushvalue(L, -1);
    lua_getinfo(L, ">S", &info);
    function->reference = luaL_ref(L, LUA_REGISTRYINDEX);
    function->source = info.source;
    function->line = (uint32_t)info.linedefined;
    snprintf(function->name, sizeof function->name, "%s.%s", path, field);
    return function->name;
}

/* Checks that the function on top has no `emit` but the last of `parameters`. Otherwise it would
 * fail on every record, as after a colon in its definition. [-0, +0, v] */
static void check_place_of_emit(lua_State *L, const char *name, const char *defined,
                                const char *parameters) {
    int expected = *parameters ? 1 : 0;
    for (const char *each = parameters; *each; each++) expected += *each == ',';
    const char *parameter;
    for (int place = 1; (parameter = lua_getlocal(L, NULL, place)); place++) {
        if (place == expected || strcmp(parameter, "emit") != 0) continue;
        luaL_error(L, "%s is given no 'emit' as parameter %d; define function %s(%s)%s", name,
                   place, defined, parameters,
                   strcmp(lua_getlocal(L, NULL, 1), "self") == 0 ? ", with a dot and no colon"
                                                                 : "");
    }
}

/* Keeps a function of the table on top, and says whether it has it. [-0, +0, v] */
static bool read_function(lua_State *L, enum site site, const char *path, const char *field,
                          const char *parameters) {
    int type = lua_getfield(L, -1, field);
    if (type != LUA_TNIL && type != LUA_TFUNCTION) {
        luaL_error(L, "'%s' must be a function, but is %s; define function %s.%s(%s)", field,
                   stack_kind(L, -1), path, field, parameters);
    }
    if (type == LUA_TFUNCTION) {
        lua_pushvalue(L, -1);
        const char *name = keep_function(L, site, path, field);
        check_place_of_emit(L, name, name, parameters);
    }
    lua_pop(L, 1);
    return type == LUA_TFUNCTION;
}

/* [-0, +0, v] */
static enum combiner read_combiner(lua_State *L, const char *path) {
    int type = lua_getfield(L, -1, "combine");
    if (type == LUA_TFUNCTION) {
        keep_function(L, SITE_COMBINE, path, "combine");
        return COMBINE_FUNCTION;
    }
    if (type != LUA_TNIL && type != LUA_TSTRING) {
        luaL_error(L, "'combine' is %s; make it \"sum\", \"min\", \"max\" or a function(a, b)",
                   stack_kind(L, -1));
    }
    enum combiner combiner = COMBINE_NONE;
    if (type == LUA_TSTRING) {
        struct slice name = stack_slice(L, -1);
        for (size_t i = 0; i < COUNT_OF(COMBINERS); i++) {
            if (slice_equal(name, slice_of_text(COMBINERS[i]))) combiner = COMBINE_SUM + i;
        }
        if (combiner == COMBINE_NONE) {
            luaL_error(L, "'combine' is neither a function nor a known name, but '%s'; %s",
                       name.data, names_push_advice(L, name.data, COMBINERS, COUNT_OF(COMBINERS)));
        }
    }
    lua_pop(L, 1);
    return combiner;
}

/* Says whether the table on top has a join as its reduce. [-0, +0, v] */
static bool read_join(lua_State *L, const char *path) {
    lua_getfield(L, -1, "reduce");
    const struct job_join *join = host_of(L)->job.join = join_unwrap(L);
    if (join) {
        lua_pushvalue(L, -1);
        keep_function(L, SITE_REDUCE, path, "reduce");
        check_place_of_emit(L, "the join", "", "key, left, right, emit");
    }
    lua_pop(L, 1);
    return join != NULL;
}

/* [-0, +0, v] */
static enum reducer read_reducer(lua_State *L, const char *path) {
    bool by_key =
        read_join(L, path) || read_function(L, SITE_REDUCE, path, "reduce", "key, values, emit");
    bool by_partition = read_function(L, SITE_REDUCE, path, "reduce_partition", "items, emit");
    if (by_key && by_partition) {
        luaL_error(L, "%s has both 'reduce' and 'reduce_partition'; keep one of them", path);
    }
    if (by_key) return REDUCE_KEYS;
    return by_partition ? REDUCE_PARTITION : REDUCE_NONE;
}

/* [-0, +0, v] */
static uint64_t read_top(lua_State *L) {
    int type = lua_getfield(L, -1, "top");
    lua_Integer top = type == LUA_TNUMBER ? lua_tointeger(L, -1) : 0;
    if (type != LUA_TNIL && top < 1) {
        luaL_error(L, "'top' is %s; make it a whole number from 1, as in top = 10",
                   type == LUA_TNUMBER ? lua_tostring(L, -1) : stack_kind(L, -1));
    }
    lua_pop(L, 1);
    return (uint64_t)top;
}

/* [-0, +0, v] */
static void refuse_clashes(lua_State *L, const struct job *job, const char *path) {
    if (job->sorts_values && job->combiner != COMBINE_NONE) {
        const char *field = job->top ? "top" : "order_by";
        luaL_error(L,
                   "%s has both 'combine' and '%s', but combine leaves one value for each key; to "
                   "rank the totals, put '%s' in a second stage whose map calls emit(record)",
                   path, field, field);
    }
    if (job->join && (job->top || job->combiner != COMBINE_NONE)) {
        const char *field = job->top ? "top" : "combine";
        luaL_error(L,
                   "%s has both a join and '%s', which would mix the two sides; put '%s' in a "
                   "second stage",
                   path, field, field);
    }
}

void stage_read_map(lua_State *L, const char *path) {
    read_function(L, SITE_MAP, path, "map", "record, emit");
}

void stage_read_brackets(lua_State *L, const char *path) {
    read_function(L, SITE_SETUP, path, "setup", "");
    read_function(L, SITE_TEARDOWN, path, "teardown", "");
}

void stage_read(lua_State *L, const char *path) {
    struct job *job = &host_of(L)->job;
    stage_read_map(L, path);
    job->combiner = read_combiner(L, path);
    job->reducer = read_reducer(L, path);
    job->top = read_top(L);
    job->sorts_values = read_function(L, SITE_ORDER, path, "order_by", "value") || job->top > 0;
    refuse_clashes(L, job, path);
    read_function(L, SITE_FINISH, path, "finish", "results, emit");
    stage_read_brackets(L, path);
}

static int pass_record_on(lua_State *L) {
    if (lua_getfield(L, 1, "key") == LUA_TNIL) lua_pop(L, 1);
    lua_getfield(L, 1, "value");
    lua_call(L, lua_gettop(L) - 2, 0);
    return 0;
}

void stage_pass_records_on(lua_State *L, const char *path) {
    host_of(L)->job.lacks_map = true;
    lua_pushcfunction(L, pass_record_on);
    keep_function(L, SITE_MAP, path, "map");
}
