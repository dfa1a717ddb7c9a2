/* The table of options that a function of the library takes last. */
#pragma once

#include <lua.h>
#include <stdbool.h>

/* Raises unless the argument is absent, or a table with only the `names`, which end with NULL.
 * [-0, +0, v] */
void options_check(lua_State *L, int argument, const char *function, const char *const *names);
/* NULL if it is not given. The text lasts while the table has it. [-0, +0, v] */
const char *options_text(lua_State *L, int argument, const char *function, const char *name);

/* False if it is not given. [-0, +0, v] */
bool options_switch(lua_State *L, int argument, const char *function, const char *name);
