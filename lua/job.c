#include "lua/job.h"

#include "core/base/memory.h"
#include "lua/inputs.h"
#include "lua/names.h"
#include "lua/params.h"
#include "lua/state.h"

static const char *const FIELDS[] = {
    "input",  "map",   "combine",  "reduce", "reduce_partition",
    "finish", "setup", "teardown", "params",
};

static const char *const COMBINERS[] = {"sum", "min", "max"};

const char *job_combiner_name(enum combiner combiner) {
    return COMBINERS[combiner - COMBINE_SUM];
}

/* Keeps the function on top. [-1, +0, m] */
static void keep_function(lua_State *L, enum site site, const char *name) {
    lua_Debug info;
    lua_pushvalue(L, -1);
    lua_getinfo(L, ">S", &info);
    int reference = luaL_ref(L, LUA_REGISTRYINDEX);
    host_of(L)->job.functions[site] =
        (struct job_function){name, info.source, (uint32_t)info.linedefined, reference};
}

/* Checks that the function on top has no `emit` but the last of `parameters`. Otherwise it would
 * fail on every record, as after a colon in its definition. [-0, +0, v] */
static void check_place_of_emit(lua_State *L, const char *name, const char *parameters) {
    int expected = *parameters ? 1 : 0;
    for (const char *each = parameters; *each; each++) expected += *each == ',';
    const char *parameter;
    for (int place = 1; (parameter = lua_getlocal(L, NULL, place)); place++) {
        if (place == expected || strcmp(parameter, "emit") != 0) continue;
        luaL_error(L, "%s is given no 'emit' as parameter %d; define function %s(%s)%s", name,
                   place, name, parameters,
                   strcmp(lua_getlocal(L, NULL, 1), "self") == 0 ? ", with a dot and no colon"
                                                                 : "");
    }
}

/* Keeps a function of the table on top, and says whether it has it. [-0, +0, v] */
static bool read_function(lua_State *L, enum site site, const char *name, const char *parameters) {
    const char *field = name + strlen("job.");
    int type = lua_getfield(L, -1, field);
    if (type == LUA_TNIL) {
        lua_pop(L, 1);
        return false;
    }
    if (type != LUA_TFUNCTION) {
        luaL_error(L, "'%s' must be a function, but is %s; define function %s(%s)", field,
                   stack_kind(L, -1), name, parameters);
    }
    check_place_of_emit(L, name, parameters);
    keep_function(L, site, name);
    return true;
}

/* [-0, +0, v] */
static enum combiner read_combiner(lua_State *L) {
    int type = lua_getfield(L, -1, "combine");
    if (type == LUA_TFUNCTION) {
        keep_function(L, SITE_COMBINE, "job.combine");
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

/* [-0, +0, v] */
static enum reducer read_reducer(lua_State *L) {
    bool by_key = read_function(L, SITE_REDUCE, "job.reduce", "key, values, emit");
    bool by_partition = read_function(L, SITE_REDUCE, "job.reduce_partition", "items, emit");
    if (by_key && by_partition) {
        luaL_error(L, "the job has both 'reduce' and 'reduce_partition'; keep one of them");
    }
    if (by_key) return REDUCE_KEYS;
    return by_partition ? REDUCE_PARTITION : REDUCE_NONE;
}

/* [-0, +0, v] */
static void check_input_and_params(lua_State *L) {
    if (lua_getfield(L, -1, "input") != LUA_TNIL && !inputs_is_input(L, -1)) {
        luaL_error(L,
                   "'input' is %s; make it darn.lines{}, darn.range(first, last) or "
                   "darn.items(list), and give paths on the command line",
                   stack_kind(L, -1));
    }
    if (lua_getfield(L, -2, "params") != LUA_TNIL && !lua_istable(L, -1)) {
        luaL_error(L, "'params' is %s; make it a table of defaults, as in {limit = 10}",
                   stack_kind(L, -1));
    }
    lua_pop(L, 2);
}

void job_run_file(lua_State *L) {
    modules_push_chunk(L, &host_of(L)->version->files.items[0]);
    lua_call(L, 0, 1);
    params_replace_defaults(L);
}

void job_read(lua_State *L) {
    struct host *host = host_of(L);
    if (!lua_istable(L, -1)) {
        luaL_error(L, "the file returns %s instead of a job table; end it with `return job`",
                   lua_isnil(L, -1) ? "nothing" : stack_kind(L, -1));
    }
    names_check_keys(L, -1, "job field", FIELDS, COUNT_OF(FIELDS));
    check_input_and_params(L);
    if (!read_function(L, SITE_MAP, "job.map", "record, emit")) {
        luaL_error(L, "the job has no 'map'; define function job.map(record, emit)");
    }
    host->job.combiner = read_combiner(L);
    host->job.reducer = read_reducer(L);
    read_function(L, SITE_FINISH, "job.finish", "results, emit");
    read_function(L, SITE_SETUP, "job.setup", "");
    read_function(L, SITE_TEARDOWN, "job.teardown", "");
}
