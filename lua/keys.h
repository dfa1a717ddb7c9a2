/* Lua values to and from the keys of core/base/key.h. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <lua.h>

/* Appends the value at `index` to `key`. If it cannot be a key, `key` is unchanged and the error is
 * a sentence that starts with "the key". [-0, +0, -] */
bool key_from_lua(lua_State *L, int index, struct buffer *key, struct error *err);

/* Raises if `key` is absent or damaged. [-0, +1, v] */
void key_push(lua_State *L, struct slice key, struct buffer *scratch);
