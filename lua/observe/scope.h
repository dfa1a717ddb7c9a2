/* Lets a chunk read and assign the variables of a frame that stands still. A name means, in this
 * order: a local of the frame, an upvalue, a local of its file that one of the job's functions
 * uses, or a global. `darn` needs no `require`. */
#pragma once

#include "lua/halts/variables.h"

/* Makes the chunk on top see `frame` whenever scope_call() runs it. [-0, +0, m] */
void scope_bind(lua_State *L);
/* Calls the bound chunk on top with the frame's varargs. `frame` may be NULL for none. The caller
 * must be within aside_run(). [-1, +results, e] */
void scope_call(lua_State *L, struct live_frame *frame);
/* Gives copies of the frame's variables to any functions that the bound chunk at `index` has made,
 * as they may outlive it. [-0, +0, m] */
void scope_leave_copies(lua_State *L, int index, struct live_frame *frame);
