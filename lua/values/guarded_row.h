/* A *guarded row* is a table whose metatable comes from value_push_object_metatable(), and guards
 * its columns. It is packed in the widest form of a map, which any reader takes and no other small
 * map has. So a join can guard it again. */
#pragma once

#include "core/base/buffer.h"

#include <lua.h>

/* Of a table. Needs three free slots. [-0, +0, -] */
bool guarded_row_is_at(lua_State *L, int index);

/* Appends what comes before a row's `count` entries. */
void guarded_row_pack_start(struct buffer *out, uint32_t count);

bool guarded_row_is_packed_in(struct slice packed);
