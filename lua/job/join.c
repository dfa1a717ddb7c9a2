#include "lua/job/join.h"

#include "core/model/join_count.h"
#include "lua/formats/columns.h"
#include "lua/host/call.h"
#include "lua/library/names.h"
#include "lua/values/guarded_row.h"

#define JOIN_META "darn.join"

/* The arguments of darn.join, which are also the user values of what it returns. */
enum { LEFT = 1, RIGHT, FUNCTION };

static const char *name_of_maker(bool keeps_unmatched) {
    return keeps_unmatched ? "darn.left_join" : "darn.join";
}

static int make_join(lua_State *L, bool keeps_unmatched) {
    if (lua_gettop(L) != FUNCTION || lua_type(L, LEFT) != LUA_TSTRING ||
        lua_type(L, RIGHT) != LUA_TSTRING || !lua_isfunction(L, FUNCTION)) {
        return luaL_error(L,
                          "%s takes the names of two inputs and a function, as in (\"orders\", "
                          "\"users\", function(key, order, user, emit) ... end)",
                          name_of_maker(keeps_unmatched));
    }
    struct job_join *join = lua_newuserdatauv(L, sizeof *join, FUNCTION);
    *join = (struct job_join){lua_tostring(L, LEFT), lua_tostring(L, RIGHT), keeps_unmatched};
    if (strcmp(join->left, join->right) == 0) {
        return luaL_error(L, "%s: both sides are '%s'; give the file twice, under two names",
                          name_of_maker(keeps_unmatched), join->left);
    }
    luaL_newmetatable(L, JOIN_META);
    lua_setmetatable(L, -2);
    lua_insert(L, 1);
    for (int argument = FUNCTION; argument >= LEFT; argument--) lua_setiuservalue(L, 1, argument);
    return 1;
}

static int make_inner_join(lua_State *L) {
    return make_join(L, false);
}

static int make_left_join(lua_State *L) {
    return make_join(L, true);
}

void join_register(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"join", make_inner_join}, {"left_join", make_left_join}, {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}

const struct job_join *join_unwrap(lua_State *L) {
    const struct job_join *join = luaL_testudata(L, -1, JOIN_META);
    if (!join) return NULL;
    lua_getiuservalue(L, -1, FUNCTION);
    lua_insert(L, -2);
    luaL_ref(L, LUA_REGISTRYINDEX);
    return join;
}

/* [-0, +0, v] */
static void require_input(lua_State *L, const struct input_shape_list *inputs, const char *name) {
    const char *choices[] = {inputs->items[0].name, inputs->items[1].name};
    if (strcmp(name, choices[0]) == 0 || strcmp(name, choices[1]) == 0) return;
    luaL_error(L, "the join names '%s', which is not one of 'inputs'; %s", name,
               names_push_advice(L, name, choices, 2));
}

void join_arrange_inputs(lua_State *L, struct input_shape_list *inputs) {
    const struct job_join *join = host_of(L)->job.join;
    if (!join) return;
    if (inputs->count != 2) {
        luaL_error(L,
                   "the join needs 'inputs' to hold '%s' and '%s' and no other; for more, write a "
                   "reduce with `for value, input in values`",
                   join->left, join->right);
    }
    require_input(L, inputs, join->left);
    require_input(L, inputs, join->right);
    if (strcmp(inputs->items[0].name, join->right) == 0) return;
    struct input_shape left = inputs->items[0];
    inputs->items[0] = inputs->items[1];
    inputs->items[1] = left;
}

/* [-0, +0, v] */
static void count_unmatched(lua_State *L, const char *input, struct slice key, lua_Integer count) {
    if (count == 0) return;
    struct buffer *name = &host_of(L)->shown;
    join_count_name(name, JOIN_COUNT_UNMATCHED, input, key);
    counters_add(L, slice_of_text(buffer_text(name)), count);
}

void join_note_keys(lua_State *L, struct slice key, size_t count) {
    if (count == 0) return;
    struct host *host = host_of(L);
    struct join_note *note = &host->join_note;
    struct slice rest = key;
    enum key_kind kind = key_is_number(key) ? KEY_INTEGER : key_take(&rest, &host->shown).kind;
    if (kind != note->kind || kind == KEY_ARRAY_START) {
        note->kind = kind;
        join_count_name(&note->name, JOIN_COUNT_ALL, host->part.input, key);
        buffer_text(&note->name);
    }
    counters_add(L, buffer_slice(&note->name), (lua_Integer)count);
}

/* Uses the item that stream_peek() finds. [-0, +1, v] */
static void push_side(lua_State *L) {
    const struct item *item = stream_peek(L);
    stream_push_value(L);
    if (!guarded_row_is_packed_in(item->value)) return;
    columns_guard_copy(L, shape_input(&host_of(L)->version->shape, item->input));
}

/* Pushes a list of the values that come first and are from `input`, and returns their number.
 * [-0, +1, v] */
static lua_Integer push_values_from(lua_State *L, const char *input) {
    lua_Integer count = 0;
    lua_createtable(L, 1, 0);
    for (const struct item *item; (item = stream_peek(L)) && strcmp(item->input, input) == 0;) {
        push_side(L);
        lua_rawseti(L, -2, ++count);
        if (host_wants_hook(host_of(L))) hook_check(L);
    }
    return count;
}

/* Uses the next value, with `calls` calls. One past the right values gets nil. [-0, +0, e] */
static void match_left(lua_State *L, int key, int rights, lua_Integer calls) {
    push_side(L);
    for (lua_Integer i = 1; i <= calls; i++) {
        host_push_function(L, SITE_REDUCE);
        lua_pushvalue(L, key);
        lua_pushvalue(L, -3);
        lua_rawgeti(L, rights, i);
        call_with_emit(L, 3);
    }
    lua_pop(L, 1);
}

void join_run(lua_State *L, struct slice key) {
    struct host *host = host_of(L);
    const struct job_join *join = host->job.join;
    stream_restart(L);
    key_push(L, key, &host->key_text);
    int key_index = lua_gettop(L);
    lua_Integer right_count = push_values_from(L, join->right);
    lua_Integer calls = right_count > 0 ? right_count : join->keeps_unmatched;
    lua_Integer left_count = 0;
    for (; stream_peek(L); left_count++) {
        if (calls > 0) {
            match_left(L, key_index, key_index + 1, calls);
        } else {
            stream_skip(L);
        }
        if (host_wants_hook(host)) hook_check(L);
    }
    if (right_count == 0) count_unmatched(L, join->left, key, left_count);
    if (left_count == 0) count_unmatched(L, join->right, key, right_count);
    lua_pop(L, 2);
}
