/* The `darn` module that jobs require. lua/meta/darn.lua documents it. */
#pragma once

#include "core/model/secret.h"

#include <lua.h>

/* Lets inspection add to the settings' secrets while the job loads. */
struct secret_finder {
    /* NULL if there is no such secret. */
    const struct secret *(*find)(struct secret_finder *finder, const char *name);
};

/* Returns the module's table, for luaL_requiref(). */
int library_open(lua_State *L);
/* Pushes the table that library_open() made. [-0, +1, -] */
void library_push(lua_State *L);
