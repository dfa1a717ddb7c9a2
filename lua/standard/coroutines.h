/* coroutine.resume, wrap and close, which behave as the stock ones do, but tell the hook which
 * coroutine is running and keep the frames of one that fails. */
#pragma once

#include <lua.h>

int coroutines_resume(lua_State *L);
int coroutines_wrap(lua_State *L);
int coroutines_close(lua_State *L);
