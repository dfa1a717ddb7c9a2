/* Describes a loaded job for those who will not run it. */
#pragma once

#include "core/model/version.h"

#include <lua.h>

/* Reads the shape of the host's job, whose table is on top, into `arena`. The items of a list are
 * packed into `items`. [-0, +0, v] */
void shape_read(lua_State *L, struct arena *arena, struct job_shape *shape, struct buffer *items);
