#include "lua/standard/coroutines.h"

#include "lua/host/state.h"

static bool has_failed(lua_State *thread) {
    return lua_status(thread) != LUA_OK && lua_status(thread) != LUA_YIELD;
}

/* Runs a stock function that does not raise, given that argument 1 is `thread`. */
static int run_on(lua_State *L, lua_State *thread, enum stock_function which) {
    int depth = hook_enter_thread(L, thread);
    int count = host_run_stock(L, which);
    hook_leave_thread(L, depth);
    return count;
}

int coroutines_resume(lua_State *L) {
    lua_State *thread = lua_tothread(L, 1);
    if (!thread || has_failed(thread)) return host_run_stock(L, STOCK_RESUME);
    int count = run_on(L, thread, STOCK_RESUME);
    if (has_failed(thread)) capture_note_coroutine(L, 1);
    return count;
}

int coroutines_close(lua_State *L) {
    lua_State *thread = lua_tothread(L, 1);
    /* Any other has no variables to close, or cannot be closed. */
    bool may_run_code = thread && lua_status(thread) != LUA_OK;
    return may_run_code ? run_on(L, thread, STOCK_CLOSE) : host_run_stock(L, STOCK_CLOSE);
}

static int resume_wrapped(lua_State *L);

/* Whether an error in `L` is sure to be followed by the closing of its variables. */
static bool unwinds_on_error(lua_State *L) {
    const struct hook *hook = &host_of(L)->hook;
    if (hook->depth == 0) return true;
    lua_State *resumer = hook->threads[hook->depth - 1];
    lua_Debug frame;
    if (!lua_getstack(resumer, 0, &frame) || !lua_checkstack(resumer, 1)) return false;
    lua_getinfo(resumer, "f", &frame);
    bool is_wrapped = lua_tocfunction(resumer, -1) == resume_wrapped;
    lua_pop(resumer, 1);
    return is_wrapped;
}

/* Raises the error on top. Text gets the position at `where` before it. */
static int raise_from(lua_State *L, int where) {
    if (lua_type(L, -1) == LUA_TSTRING) {
        lua_pushvalue(L, where);
        lua_insert(L, -2);
        lua_concat(L, 2);
    }
    return lua_error(L);
}

enum { THREAD_UPVALUE = 1, WHERE_UPVALUE, ERROR_UPVALUE };

static int close_failed(lua_State *L) {
    lua_settop(L, 0);
    lua_pushvalue(L, lua_upvalueindex(THREAD_UPVALUE));
    if (coroutines_close(L) == 1 || lua_rawequal(L, -1, lua_upvalueindex(ERROR_UPVALUE))) return 0;
    return raise_from(L, lua_upvalueindex(WHERE_UPVALUE));
}

/* Closes the coroutine, argument 1, only once its error, on top, has met a handler, which can then
 * still read its variables. [-0, +2, m] */
static void close_after_handler(lua_State *L, int where) {
    int error = lua_gettop(L);
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, where);
    lua_pushvalue(L, error);
    lua_pushcclosure(L, close_failed, ERROR_UPVALUE);
    lua_setfield(L, -2, "__close");
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    lua_pushvalue(L, error);
}

/* For the coroutine that is argument 1, whose error is on top. */
static int pass_error_on(lua_State *L) {
    lua_State *thread = lua_tothread(L, 1);
    int status = lua_status(thread);
    luaL_where(L, 1);
    lua_insert(L, -2);
    int where = lua_absindex(L, -2);
    if (status == LUA_ERRRUN && unwinds_on_error(L)) {
        close_after_handler(L, where);
    } else if (has_failed(thread)) {
        coroutines_close(L);
    }
    return status == LUA_ERRMEM ? lua_error(L) : raise_from(L, where);
}

static int resume_wrapped(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    int count = coroutines_resume(L);
    return lua_toboolean(L, -count) ? count - 1 : pass_error_on(L);
}

int coroutines_wrap(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_State *thread = lua_newthread(L);
    lua_pushvalue(L, 1);
    lua_xmove(L, thread, 1);
    lua_pushcclosure(L, resume_wrapped, 1);
    return 1;
}
