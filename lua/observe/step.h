/* Decides at which line a step ends. */
#pragma once

#include "lua/halts/trace.h"
#include "lua/observe/observer.h"

struct hook;

/* A zeroed step is none. */
struct stepping {
    enum resumption kind;
    /* Where it started. The pointers are only compared. */
    const lua_State *thread;
    const void *function;
    int height; /* How many frames the thread had, up to and including that one. */
};

struct stepping step_from(struct frame_place place, enum resumption kind);
/* For a line event on `L`. [-0, +0, -] */
bool step_ends_at(const struct stepping *step, const struct hook *hook, lua_State *L,
                  lua_Debug *event);
