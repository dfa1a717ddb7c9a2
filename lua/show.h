/* Any Lua value as text for people. */
#pragma once

#include <lua.h>

/* A Lua function that is `tostring`, except that it spells out tables and darn.null. */
int show_value(lua_State *L);
