/* Runs a debugger's code beside job code that stands still. It has a coroutine of its own, since
 * Lua calls no hook on one that is inside a hook, and nothing could then interrupt it. */
#pragma once

#include "core/base/buffer.h"

#include <lua.h>

struct host;

struct aside {
    lua_State *thread;
    bool is_running;
    struct buffer failure; /* Why the last run failed. Not masked. */
    /* Each is an enum interruption, or 0. */
    int held_interruption; /* It was waiting when this run began, and is kept for the call. */
    int interruption;      /* It came during the last run. */
};

/* [-0, +0, m] */
void aside_open(lua_State *L);

/* Neither an error, an interruption nor lack of memory in `body` harms the call that is under way.
 * It must not be called from `body`. */
bool aside_run(struct host *host, void (*body)(lua_State *L, void *context), void *context);
/* Keeps the first reason that it is given. */
void aside_note_failure(struct aside *aside, struct slice reason);
