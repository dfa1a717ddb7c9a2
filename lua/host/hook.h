/* The one debug hook of a state. It is unset while all is well, because any hook slows every
 * instruction. Whatever needs Lua's attention leaves its reason where hook_check() looks, and arms
 * the hook on the coroutine that is running. */
#pragma once

#include <lua.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

struct host;

/* Lua nests at most 200 C calls, and each resume is one. */
enum { HOOK_THREAD_LIMIT = 256 };

/* A doomed call fails whatever its code catches: the hook raises again at every instruction. */
enum doom {
    DOOM_NONE,
    DOOM_HALT,   /* The halt has been captured. */
    DOOM_SILENT, /* Abandoned, or the driver failed. */
};

/* The volatile and atomic fields are shared with signal handlers. */
struct hook {
    volatile sig_atomic_t is_in_job_code;
    atomic_int interruption;         /* An enum interruption, or 0. */
    volatile sig_atomic_t line_mask; /* LUA_MASKLINE while the observer needs it, or 0. */
    enum doom doom;
    volatile sig_atomic_t depth;
    /* The main thread, then each coroutine that the one before resumed, up to `depth`. */
    lua_State *volatile threads[HOOK_THREAD_LIMIT];
};

/* Follows the host's main thread and heap. */
void hook_init(struct host *host);
/* Safe in a signal handler and in the allocator. */
void hook_arm(struct host *host);
void hook_want_lines(struct host *host, bool wants_lines);
/* Acts on every waiting reason. For C functions that take long. [-0, +0, v] */
void hook_check(lua_State *L);
/* Dooms the running call, and raises. */
int hook_doom(lua_State *L, enum doom doom);

/* These bracket running code on another coroutine, since each has its own hook. Entering returns
 * what leaving takes. */
int hook_enter_thread(lua_State *L, lua_State *thread);
void hook_leave_thread(lua_State *L, int depth);
