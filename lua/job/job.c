#include "lua/job/job.h"

#include "core/base/memory.h"
#include "lua/host/state.h"
#include "lua/job/inputs.h"
#include "lua/job/params.h"
#include "lua/library/names.h"

#include <stdio.h>

enum { INPUT_NAME_LIMIT_BYTES = 64 };

static const char *const JOB_FIELDS[] = {"input",  STAGE_FIELDS, "setup",  "teardown", "params",
                                         "stages", "inputs",     "output", "http_rate"};

void job_run_file(lua_State *L) {
    modules_push_chunk(L, &host_of(L)->version->files.items[0]);
    lua_call(L, 0, 1);
    params_replace_defaults(L);
}

/* [-0, +0, e] */
static bool has_field(lua_State *L, int index, const char *field) {
    bool has = lua_getfield(L, index, field) != LUA_TNIL;
    lua_pop(L, 1);
    return has;
}

uint32_t job_stage_count(lua_State *L) {
    size_t count = lua_getfield(L, -1, "stages") == LUA_TTABLE ? lua_rawlen(L, -1) : 1;
    lua_pop(L, 1);
    return (uint32_t)count;
}

/* A job without `stages` is its own one stage. [-0, +1, e] */
static void push_stage(lua_State *L, int job, uint32_t stage) {
    job = lua_absindex(L, job);
    if (lua_getfield(L, job, "stages") == LUA_TNIL) {
        lua_pushvalue(L, job);
    } else {
        lua_rawgeti(L, -1, stage + 1);
    }
    lua_remove(L, -2);
}

/* Pushes a field that the job may have itself or in that stage, and returns its type. [-0, +1, e]
 */
static int push_own_or_stage_field(lua_State *L, int job, uint32_t stage, const char *field) {
    if (has_field(L, job, field)) return lua_getfield(L, job, field);
    push_stage(L, job, stage);
    int type = lua_getfield(L, -1, field);
    lua_remove(L, -2);
    return type;
}

/* Raises if the stage on top has a field of the job, and is not its one right place. [-0, +0, v] */
static void check_place(lua_State *L, int job, uint32_t stage, const char *field, bool is_place) {
    if (!has_field(L, -1, field) || (is_place && !has_field(L, job, field))) return;
    luaL_error(L, "stage %d has '%s', which a job has only once; make it job.%s", (int)stage + 1,
               field, field);
}

/* [-0, +0, v] */
static void check_stage(lua_State *L, int job, uint32_t stage, uint32_t count) {
    push_stage(L, job, stage);
    if (!lua_istable(L, -1)) {
        luaL_error(L, "stage %d is %s; make it a table, as in {map = ..., reduce = ...}",
                   (int)stage + 1, stack_kind(L, -1));
    }
    names_check_keys(L, -1, "stage field", JOB_FIELDS, COUNT_OF(JOB_FIELDS));
    check_place(L, job, stage, "input", stage == 0);
    check_place(L, job, stage, "inputs", stage == 0);
    check_place(L, job, stage, "output", stage + 1 == count);
    check_place(L, job, stage, "params", false);
    check_place(L, job, stage, "stages", false);
    check_place(L, job, stage, "http_rate", false);
    lua_pop(L, 1);
}

/* [-0, +0, v] */
static void check_stages(lua_State *L) {
    static const char *const OF_A_STAGE[] = {STAGE_FIELDS};
    int job = lua_gettop(L);
    lua_getfield(L, job, "stages");
    if (!lua_istable(L, -1) || !stack_is_list(L, -1) || lua_rawlen(L, -1) == 0) {
        luaL_error(L, "'stages' must be a list of tables, as in {{map = ...}, {reduce = ...}}");
    }
    if (lua_rawlen(L, -1) > STAGE_LIMIT) {
        luaL_error(L, "the job has over %d stages; divide it into several runs", STAGE_LIMIT);
    }
    lua_pop(L, 1);
    for (size_t i = 0; i < COUNT_OF(OF_A_STAGE); i++) {
        if (!has_field(L, job, OF_A_STAGE[i])) continue;
        luaL_error(L, "the job has both 'stages' and '%s'; move '%s' into a stage", OF_A_STAGE[i],
                   OF_A_STAGE[i]);
    }
    uint32_t count = job_stage_count(L);
    for (uint32_t stage = 0; stage < count; stage++) check_stage(L, job, stage, count);
}

/* Of the value on top. [-0, +0, v] */
static void check_input(lua_State *L, const char *what) {
    if (lua_isnil(L, -1) || inputs_is_input(L, -1)) return;
    luaL_error(L,
               "%s is %s; make it darn.lines{}, darn.csv{}, darn.jsonl{}, darn.range(first, last) "
               "or darn.items(list), and give paths on the command line",
               what, stack_kind(L, -1));
}

/* Of the name and the value on top. [-0, +0, v] */
static void check_named_input(lua_State *L) {
    static const char *const FIELDS[] = {"input", "map"};
    struct slice name = lua_type(L, -2) == LUA_TSTRING ? stack_slice(L, -2) : slice_of_text("");
    if (name.size == 0 || name.size > INPUT_NAME_LIMIT_BYTES ||
        strcspn(name.data, "=/") != name.size) {
        luaL_error(L, "each of 'inputs' needs a short name without '=' or '/', as in {users = "
                      "{input = darn.csv{}, map = ...}}");
    }
    if (lua_istable(L, -1)) {
        names_check_keys(L, -1, "input field", FIELDS, COUNT_OF(FIELDS));
        lua_getfield(L, -1, "input");
    } else {
        lua_pushvalue(L, -1);
    }
    const char *what = lua_pushfstring(L, "input '%s'", name.data);
    lua_insert(L, -2);
    check_input(L, what);
    lua_pop(L, 2);
}

/* [-0, +0, v] */
static void check_inputs(lua_State *L) {
    int job = lua_gettop(L);
    bool has_one = push_own_or_stage_field(L, job, 0, "input") != LUA_TNIL;
    check_input(L, "'input'");
    if (push_own_or_stage_field(L, job, 0, "inputs") != LUA_TNIL) {
        if (has_one) luaL_error(L, "the job has both 'input' and 'inputs'; keep one of them");
        size_t count = 0;
        for (lua_pushnil(L); lua_istable(L, job + 2) && lua_next(L, job + 2); count++) {
            check_named_input(L);
            lua_pop(L, 1);
        }
        if (count == 0) {
            luaL_error(L, "'inputs' must be a table of named inputs, as in {users = {input = "
                          "darn.csv{}, map = ...}}");
        }
    }
    lua_settop(L, job);
}

void job_check(lua_State *L) {
    if (!lua_istable(L, -1)) {
        luaL_error(L, "the file returns %s instead of a job table; end it with `return job`",
                   lua_isnil(L, -1) ? "nothing" : stack_kind(L, -1));
    }
    names_check_keys(L, -1, "job field", JOB_FIELDS, COUNT_OF(JOB_FIELDS));
    if (has_field(L, -1, "stages")) check_stages(L);
    check_inputs(L);
    if (lua_getfield(L, -1, "params") != LUA_TNIL && !lua_istable(L, -1)) {
        luaL_error(L, "'params' is %s; make it a table of defaults, as in {limit = 10}",
                   stack_kind(L, -1));
    }
    lua_pop(L, 1);
}

/* Moves the name on top to its place in a sorted list. [-1, +0, m] */
static void insert_in_order(lua_State *L, int list) {
    lua_Integer place = (lua_Integer)lua_rawlen(L, list) + 1;
    for (; lua_rawgeti(L, list, place - 1) != LUA_TNIL; place--) {
        if (strcmp(lua_tostring(L, -1), lua_tostring(L, -2)) < 0) break;
        lua_rawseti(L, list, place);
    }
    lua_pop(L, 1);
    lua_rawseti(L, list, place);
}

void job_push_input_names(lua_State *L) {
    lua_newtable(L);
    int list = lua_gettop(L);
    if (push_own_or_stage_field(L, list - 1, 0, "inputs") == LUA_TNIL) {
        lua_pushliteral(L, "");
        insert_in_order(L, list);
    } else {
        for (lua_pushnil(L); lua_next(L, list + 1); insert_in_order(L, list)) {
            lua_copy(L, -2, -1);
        }
    }
    lua_pop(L, 1);
}

/* Pushes what `inputs` has under that name, and returns its type. [-0, +1, e] */
static int push_named_input(lua_State *L, int job, const char *name) {
    if (push_own_or_stage_field(L, job, 0, "inputs") == LUA_TNIL) return LUA_TNIL;
    int type = lua_getfield(L, -1, name);
    lua_remove(L, -2);
    return type;
}

bool job_push_input(lua_State *L, int index, const char *name) {
    if (!*name) {
        push_own_or_stage_field(L, index, 0, "input");
    } else if (push_named_input(L, index, name) == LUA_TTABLE) {
        lua_getfield(L, -1, "input");
        lua_remove(L, -2);
    }
    return !lua_isnil(L, -1);
}

void job_push_output(lua_State *L) {
    push_own_or_stage_field(L, -1, job_stage_count(L) - 1, "output");
}

/* An input's own map takes the place of the stage's. [-0, +0, v] */
static void select_input(lua_State *L, const char *name) {
    char path[JOB_NAME_BYTES];
    snprintf(path, sizeof path, "job.inputs.%s", name);
    if (push_named_input(L, -1, name) == LUA_TTABLE) stage_read_map(L, path);
    if (!job_has_function(&host_of(L)->job, SITE_MAP)) {
        luaL_error(L,
                   "input '%s' has no 'map'; make it {input = ..., map = function(record, emit) "
                   "... end}",
                   name);
    }
    lua_pop(L, 1);
}

/* [-0, +0, v] */
static void require_map(lua_State *L, const char *path) {
    bool has_inputs = push_own_or_stage_field(L, -1, 0, "inputs") != LUA_TNIL;
    lua_pop(L, 1);
    if (has_inputs) return;
    luaL_error(L, "the job has no 'map'; define function %s.map(record, emit)", path);
}

void job_select(lua_State *L, struct job_part part) {
    struct job *job = &host_of(L)->job;
    char path[JOB_NAME_BYTES] = "job";
    if (part.stage >= job_stage_count(L)) {
        luaL_error(L, "the job has fewer stages than when it was submitted; let them depend only "
                      "on darn.params");
    }
    *job = (struct job){0};
    stage_read_brackets(L, path);
    if (has_field(L, -1, "stages")) snprintf(path, sizeof path, "job.stages[%u]", part.stage + 1);
    push_stage(L, -1, part.stage);
    stage_read(L, path);
    lua_pop(L, 1);
    if (*part.input) select_input(L, part.input);
    if (job_has_function(job, SITE_MAP)) return;
    if (part.stage == 0) {
        require_map(L, path);
    } else {
        stage_pass_records_on(L, path);
    }
}
