/* A job's `output`. */
#pragma once

#include "core/model/shape/output.h"

#include <lua.h>

/* Checks and describes that of the job on top. The strings belong to `arena`. [-0, +0, v] */
void output_describe(lua_State *L, struct arena *arena, struct output_shape *shape);
