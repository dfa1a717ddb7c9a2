/* Lua values to and from the keys of core/base/encoding/key.h. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <lua.h>

/* Appends the value at `index` to `key`. If it cannot be a key, `key` is unchanged and the error is
 * a sentence that starts with "the key". [-0, +0, -] */
bool key_from_lua(lua_State *L, int index, struct buffer *key, struct error *err);

/* The same for one part of a sorting key. The error starts with `subject`. [-0, +0, -] */
bool key_part_from_lua(lua_State *L, int index, const char *subject, struct buffer *key,
                       struct error *err);

/* darn.descending(x) */
int key_descending(lua_State *L);

/* Pushes nil if `key` is absent, and raises if it is damaged. [-0, +1, v] */
void key_push(lua_State *L, struct slice key, struct buffer *scratch);
