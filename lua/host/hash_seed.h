/* States whose string hashes, and so whose `pairs` order, are the same in every process. */
#pragma once

#include <lua.h>

/* lua_newstate() with a constant seed. If this build of Lua does not allow that, the state works
 * all the same, and the first call warns on standard error. */
lua_State *hash_seed_new_state(lua_Alloc allocate, void *context);
