/* The options of darn.lines, darn.csv and darn.jsonl. */
#pragma once

#include "core/model/shape/input.h"

#include <lua.h>

/* Checks the table or nil at `index`, and pushes a userdata that keeps what it says.
 * [-0, +1, v] */
void options_push(lua_State *L, int index, enum input_kind kind);

/* The shape, without a name, that such a userdata keeps. NULL for any other value. [-0, +0, -] */
const struct input_shape *options_shape(lua_State *L, int index);
