/* darn.time */
#pragma once

#include <lua.h>

/* Adds it to the table on top. [-0, +0, m] */
void time_register(lua_State *L);
