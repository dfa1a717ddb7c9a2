#pragma once

#include <lua.h>

/* native.partition(): what one task reads, fetched through the master. */
int partition_read(lua_State *L);
