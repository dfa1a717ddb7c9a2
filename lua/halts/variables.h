/* The locals and upvalues of frames that stand still. Nothing here makes a Lua object. */
#pragma once

#include "lua/halts/trace.h"

struct host;

struct live_frame {
    lua_State *thread;
    lua_Debug debug;
};

/* False if it is a C function's, or has unwound. */
bool live_frame_find(struct frame_place place, struct live_frame *frame);
/* Moves a local to `L` and returns its name; NULL, with nothing pushed, past the last. Negative
 * numbers are the varargs. [-0, +(0|1), -] */
const char *live_frame_push_local(const struct live_frame *frame, int number, lua_State *L);
/* [-0, +1, -] */
void live_frame_push_function(struct live_frame *frame, lua_State *L);

/* Lua starts with "(" the names of what no code can name. */
static inline bool variable_is_named(const char *name) {
    return *name != '(';
}

/* Appends the variables of the frames from `first` up to `end`, until the list is long enough for
 * any reader. */
void variables_list(struct host *host, const struct trace *trace, size_t first, size_t end,
                    struct arena *arena, struct variable_list *variables);
