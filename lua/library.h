/* The `darn` module that jobs require. lua/meta/darn.lua documents it. */
#pragma once

#include <lua.h>

/* Returns the module's table, for luaL_requiref(). */
int library_open(lua_State *L);
