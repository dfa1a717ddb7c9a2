/* Advice for a name that is not among those allowed. */
#pragma once

#include <lua.h>
#include <stddef.h>

/* Pushes and returns "did you mean 'x'?", or else the choices. [-0, +1, m] */
const char *names_push_advice(lua_State *L, const char *name, const char *const *choices,
                              size_t count);
/* The same, with the string keys of the table at `index` as the choices. [-0, +1, m] */
const char *names_push_advice_from(lua_State *L, const char *name, int index);

/* Raises unless each key of the table at `index` is a choice. `noun` says what a key is, as in
 * "job field". [-0, +0, v] */
void names_check_keys(lua_State *L, int index, const char *noun, const char *const *choices,
                      size_t count);
