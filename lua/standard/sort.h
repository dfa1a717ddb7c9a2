/* table.sort as a stable merge sort. The stock one takes pivots from the clock, so that the order
 * of equal elements can differ between runs. */
#pragma once

#include <lua.h>

int sort_table(lua_State *L);
