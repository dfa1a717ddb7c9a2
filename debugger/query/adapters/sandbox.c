/* A hook cannot stop a runaway pattern, a finalizer or string.rep("", 1e18). So a timer's signal
 * jumps out of Lua, and the state is never touched again: its blocks are freed from a list. */
#include "debugger/query/adapters/sandbox.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "lua/host/hash_seed.h"

#include <lauxlib.h>
#include <lualib.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

enum { TICK_MS = 100 };

struct block {
    LIST_ENTRY(block) link;
};

struct sandbox {
    lua_State *state;
    LIST_HEAD(, block) blocks;
    size_t used_bytes;
    timer_t timer;
    sigjmp_buf escape;
    volatile sig_atomic_t is_calling, is_allocating, ticks;
};

static void *resize(struct sandbox *sandbox, struct block *block, size_t bytes) {
    if (block) LIST_REMOVE(block, link);
    if (bytes == 0) {
        free(block);
        return NULL;
    }
    block = memory_resize(block, sizeof *block + bytes, 1);
    LIST_INSERT_HEAD(&sandbox->blocks, block, link);
    return block + 1;
}

static bool is_overdue(const struct sandbox *sandbox) {
    return sandbox->is_calling && sandbox->ticks > SANDBOX_CALL_MS / TICK_MS;
}

static void *allocate(void *context, void *data, size_t old_bytes, size_t new_bytes) {
    struct sandbox *sandbox = context;
    if (is_overdue(sandbox)) siglongjmp(sandbox->escape, 1);
    size_t other_bytes = sandbox->used_bytes - (data ? old_bytes : 0);
    if (new_bytes > SANDBOX_MEMORY_BYTES - other_bytes) return NULL;
    sandbox->used_bytes = other_bytes + new_bytes;
    sandbox->is_allocating = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    data = resize(sandbox, data ? (struct block *)data - 1 : NULL, new_bytes);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    sandbox->is_allocating = false;
    return data;
}

static void on_tick(int number, siginfo_t *details, void *unused) {
    (void)number, (void)unused;
    if (details->si_code != SI_TIMER) return;
    struct sandbox *sandbox = details->si_value.sival_ptr;
    sandbox->ticks += sandbox->is_calling;
    if (is_overdue(sandbox) && !sandbox->is_allocating) siglongjmp(sandbox->escape, 1);
}

/* It counts this thread's CPU time, so a busy machine fails no query. */
static bool start_timer(struct sandbox *sandbox, struct error *err) {
    struct sigaction action = {.sa_sigaction = on_tick,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGVTALRM,
                             .sigev_value.sival_ptr = sandbox,
                             ._sigev_un._tid = gettid()};
    struct timespec tick = {.tv_nsec = TICK_MS * 1000000L};
    if (sigaction(SIGVTALRM, &action, NULL) != 0 ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &sandbox->timer) != 0) {
        return error_set_errno(err, "cannot make a timer for the Lua adapter");
    }
    timer_settime(sandbox->timer, 0, &(struct itimerspec){tick, tick}, NULL);
    return true;
}

/* [-0, +0, m] */
static void remove_fields(lua_State *L, const char *library, const char *const *names) {
    lua_getglobal(L, library);
    for (; *names; names++) {
        lua_pushnil(L);
        lua_setfield(L, -2, *names);
    }
    lua_pop(L, 1);
}

static int open_libraries(lua_State *L) {
    static const luaL_Reg LIBRARIES[] = {
        {LUA_GNAME, luaopen_base},       {LUA_STRLIBNAME, luaopen_string},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8},
    };
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++) {
        luaL_requiref(L, LIBRARIES[i].name, LIBRARIES[i].func, true);
        lua_pop(L, 1);
    }
    /* load() takes bytecode, which can corrupt the interpreter. */
    remove_fields(L, LUA_GNAME,
                  (const char *const[]){"dofile", "loadfile", "load", "print", "warn",
                                        "collectgarbage", NULL});
    remove_fields(L, LUA_MATHLIBNAME, (const char *const[]){"random", "randomseed", NULL});
    return 0;
}

struct sandbox *sandbox_open(struct error *err) {
    struct sandbox *sandbox = memory_zeroed(1, sizeof *sandbox);
    if (!start_timer(sandbox, err)) {
        free(sandbox);
        return NULL;
    }
    sandbox->state = hash_seed_new_state(allocate, sandbox);
    if (sandbox_call(sandbox, open_libraries, NULL, err) == SANDBOX_DONE) return sandbox;
    sandbox_close(sandbox);
    return NULL;
}

void sandbox_close(struct sandbox *sandbox) {
    if (!sandbox) return;
    timer_delete(sandbox->timer);
    for (struct block *block = LIST_FIRST(&sandbox->blocks), *next; block; block = next) {
        next = LIST_NEXT(block, link);
        free(block);
    }
    free(sandbox);
}

enum sandbox_outcome sandbox_call(struct sandbox *sandbox, lua_CFunction function, void *context,
                                  struct error *err) {
    lua_State *L = sandbox->state;
    if (sigsetjmp(sandbox->escape, false)) {
        sandbox->is_calling = false;
        error_format(err,
                     "it ran for over %s; look for an endless loop, or a pattern with many "
                     "repeats",
                     text_duration(SANDBOX_CALL_MS).text);
        return SANDBOX_EXHAUSTED;
    }
    sandbox->ticks = 0;
    sandbox->is_calling = true;
    lua_settop(L, 0);
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, context);
    int status = lua_pcall(L, 1, LUA_MULTRET, 0);
    sandbox->is_calling = false;
    if (status == LUA_OK) return SANDBOX_DONE;
    if (status == LUA_ERRMEM) {
        error_format(err, "it needs over %s of memory; keep less from line to line",
                     text_bytes(SANDBOX_MEMORY_BYTES).text);
        return SANDBOX_EXHAUSTED;
    }
    error_format(err, "%s",
                 lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1)
                                                : "it raised a value that is not a message");
    return SANDBOX_RAISED;
}
