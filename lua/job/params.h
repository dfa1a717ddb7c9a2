/* darn.params: a plain table, so that reading a parameter is fast, in which a miss is an error. */
#pragma once

#include "core/base/buffer.h"

#include <lua.h>

/* Pushes the table, still empty. [-0, +1, m] */
void params_create(lua_State *L);
/* Fills it from the host's version. [-0, +0, v] */
void params_fill(lua_State *L);
/* Puts each overridden value into the `params` of the job on top too, since code that read the
 * default there would ignore -p without a word. [-0, +0, m] */
void params_replace_defaults(lua_State *L);

/* A job may read its parameters before it has returned their defaults. For its first load, this
 * makes the table look for them in the code that is running. One that cannot be found reads as nil,
 * and `*first_miss`, which is borrowed, gets the message to show if the load then fails.
 * [-0, +0, m] */
void params_start_guessing(lua_State *L, struct buffer *first_miss);

/* Appends what `struct version` calls `params`, from the table of defaults (or nil) on top and the
 * version's overrides. Returns whether there are any. [-0, +0, v] */
bool params_resolve(lua_State *L, struct buffer *out);
