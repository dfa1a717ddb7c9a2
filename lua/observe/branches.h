/* Variables as a tree that is opened a table at a time. A table that has been shown is *pinned*
 * under a handle, so that opening it runs no code again. All but branches_forget() must be called
 * within aside_run(). */
#pragma once

#include "core/model/probe.h"
#include "lua/halts/variables.h"

struct branching {
    struct arena *arena;
    struct branch_list *branches;
};

/* Adds the value on top. [-1, +0, m] */
void branches_add(lua_State *L, const struct branching *into, struct slice name);
/* Of variables with one name, only the one that code would see. [-0, +0, m] */
void branches_add_variables(lua_State *L, const struct branching *into, struct live_frame *frame);
/* [-0, +0, v] */
void branches_add_entries(lua_State *L, const struct branching *into, uint32_t handle,
                          uint32_t first);
/* Stores the value on top, without calling a metamethod. [-0, +0, v] */
void branches_assign(lua_State *L, uint32_t handle, uint32_t position);

/* Lets the pinned tables go. [-0, +0, -] */
void branches_forget(struct host *host);
