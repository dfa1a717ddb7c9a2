/* Makes reading a column that a row cannot have an error, and never a silent nil. */
#pragma once

#include "core/model/shape/input.h"

#include <lua.h>

/* Replaces the list of names on top with a metatable for rows. Reading any other name raises, and
 * says that `where` has no such column. [-1, +1, m] */
void columns_push_guard(lua_State *L, const char *where);

/* Pushes such a metatable for the columns that `input` declares. [-0, +1, m] */
void columns_push_declared_guard(lua_State *L, const struct input_shape *input);

/* Guards the table on top, which is a row of `input` that has been shuffled. `input` must outlast
 * the state. [-0, +0, m] */
void columns_guard_copy(lua_State *L, const struct input_shape *input);
