#include "lua/inspection/shape.h"

#include "lua/host/state.h"
#include "lua/inspection/reach.h"
#include "lua/job/inputs.h"
#include "lua/job/join.h"
#include "lua/job/output.h"

#include <xxhash.h>

static uint64_t digest_more(uint64_t digest, struct slice bytes) {
    return XXH3_64bits_withSeed(bytes.data, bytes.size, digest);
}

static int digest_piece(lua_State *L, const void *piece, size_t size, void *digest) {
    (void)L;
    *(uint64_t *)digest = digest_more(*(uint64_t *)digest, (struct slice){piece, size});
    return 0;
}

/* A C function, such as math.max, is known by the names that loaded modules give it. [-0, +0, m] */
static uint64_t digest_names(lua_State *L, int function) {
    uint64_t digest = 0;
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING || !lua_istable(L, -1)) continue;
        uint64_t module = digest_more(0, stack_slice(L, -2));
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            if (lua_type(L, -2) != LUA_TSTRING || !lua_rawequal(L, -1, function)) continue;
            digest += digest_more(module, stack_slice(L, -2));
        }
    }
    lua_pop(L, 1);
    return digest;
}

static struct slice after_lines(struct slice text, int count) {
    for (; count > 0 && text.size > 0; count--) slice_take_line(&text);
    return text;
}

/* [-0, +0, m] */
static struct function_digest digest_function(lua_State *L, enum site site) {
    uint64_t code = 0;
    if (!job_has_function(&host_of(L)->job, site)) return (struct function_digest){0};
    host_push_function(L, site);
    if (lua_dump(L, digest_piece, &code, true) != 0) code = digest_names(L, lua_gettop(L));
    lua_Debug info;
    lua_getinfo(L, ">S", &info);
    const struct source_file *file = version_file_named(host_of(L)->version, info.source + 1);
    if (!file) return (struct function_digest){code, code};
    struct slice lines = after_lines(file->text, info.linedefined - 1);
    lines.size -= after_lines(lines, info.lastlinedefined - info.linedefined + 1).size;
    return (struct function_digest){code, digest_more(0, lines)};
}

/* [-0, +0, v] */
static void read_inputs(lua_State *L, struct arena *arena, struct input_shape_list *inputs,
                        struct buffer *items) {
    job_push_input_names(L);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(L, -1); i++) {
        lua_rawgeti(L, -1, i);
        struct input_shape input = {.name = arena_copy_text(arena, lua_tostring(L, -1))};
        lua_pop(L, 1);
        if (job_push_input(L, -2, input.name)) inputs_describe(L, -1, arena, &input, items);
        lua_pop(L, 1);
        if (*input.name && !input_reads_files(&input)) {
            luaL_error(L,
                       "input '%s' is a range or list, which can only be a job's one 'input'; "
                       "put its items in a file",
                       input.name);
        }
        LIST_PUSH_IN(arena, inputs, input);
    }
    lua_pop(L, 1);
}

/* What each says, and its map. [-0, +0, v] */
static uint64_t digest_inputs(lua_State *L, const struct input_shape_list *inputs) {
    struct buffer *encoded = &host_of(L)->value;
    uint64_t digest = 0;
    LIST_EACH (input, inputs) {
        encoded->size = 0;
        schema_encode(&input_shape_schema, input, encoded);
        digest = digest_more(digest, buffer_slice(encoded));
        job_select(L, (struct job_part){0, input->name});
        if (*input->name) digest = reach_digest(L, digest);
    }
    return digest;
}

/* Of the stage that is selected. [-0, +0, m] */
static struct stage_shape read_stage(lua_State *L) {
    const struct job *job = &host_of(L)->job;
    return (struct stage_shape){
        .lacks_map = job->lacks_map,
        .combiner = job->combiner,
        .combine = digest_function(L, SITE_COMBINE),
        .order_by = digest_function(L, SITE_ORDER),
        .has_order = job_has_function(job, SITE_ORDER),
        .top = job->top,
        .reducer = job->reducer,
        .is_join = job->join != NULL,
        .has_finish = job_has_function(job, SITE_FINISH),
    };
}

/* What the selected stage says apart from its functions. */
static uint64_t digest_settings(const struct job *job, uint64_t digest) {
    uint64_t settings[] = {job->top, job->join != NULL, job->join && job->join->keeps_unmatched};
    return XXH3_64bits_withSeed(settings, sizeof settings, digest);
}

/* [-0, +0, v] */
static double read_http_rate(lua_State *L) {
    int type = lua_getfield(L, -1, "http_rate");
    double rate = lua_tonumber(L, -1);
    lua_pop(L, 1);
    if (type == LUA_TNIL || (type == LUA_TNUMBER && rate > 0)) return rate;
    return luaL_error(L, "'http_rate' must be a number of requests a second above 0, as in 2.5");
}

void shape_read(lua_State *L, struct arena *arena, struct job_shape *shape, struct buffer *items) {
    *shape = (struct job_shape){0};
    read_inputs(L, arena, &shape->inputs, items);
    output_describe(L, arena, &shape->output);
    shape->http_rate = read_http_rate(L);
    job_select(L, (struct job_part){0, ""});
    join_arrange_inputs(L, &shape->inputs);
    uint64_t inputs_code = digest_inputs(L, &shape->inputs);
    for (uint32_t stage = 0; stage < job_stage_count(L); stage++) {
        job_select(L, (struct job_part){stage, ""});
        if (stage > 0 && host_of(L)->job.join) {
            luaL_error(L,
                       "stage %d has a join, but only the first stage reads 'inputs'; join "
                       "there, or use darn.lookup",
                       (int)stage + 1);
        }
        LIST_PUSH_IN(arena, &shape->stages, read_stage(L));
        shape->stages.items[stage].code =
            reach_digest(L, digest_settings(&host_of(L)->job, stage == 0 ? inputs_code : 0));
    }
}
