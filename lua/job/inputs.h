/* darn.lines, darn.csv, darn.jsonl, darn.range and darn.items, which describe a job's input and
 * read nothing. */
#pragma once

#include "core/model/version.h"

#include <lua.h>

/* Adds those functions to the table on top. [-0, +0, m] */
void inputs_register(lua_State *L);

bool inputs_is_input(lua_State *L, int index);

/* Fills in all of `shape` but its name, in `arena`, and packs the items of a list
 * into `items` as `struct run_input` describes. [-0, +0, v] */
void inputs_describe(lua_State *L, int index, struct arena *arena, struct input_shape *shape,
                     struct buffer *items);
