/* Lua values to and from MessagePack. A table whose keys are 1 to n is an array, and any other a
 * map with its keys in order, so equal values give equal bytes. darn.null is MessagePack's nil.
 * Metatables are neither consulted nor kept, but for the *mark* of objects: a table that comes from
 * a map has it, and is still a map when it is empty. */
#pragma once

#include "core/base/encoding/pack.h"
#include "core/base/error.h"
#include "core/base/list.h"

#include <lua.h>

/* Scratch space. A zeroed codec is ready. */
struct value_codec {
    size_t limit_bytes; /* For a table, whose shared parts are packed once for each use; or 0. */
    struct pack_reader reader;
    struct buffer scratch;
    DEFINE_LIST(map_entry_list, struct map_entry) entries;
};

void value_codec_free(struct value_codec *codec);

/* Appends the value at `index` to `out`. If it is not plain data, `out` is unchanged and the error
 * is a sentence that starts with `subject`, as in "the value". [-0, +0, -] */
bool value_pack(struct value_codec *codec, lua_State *L, int index, const char *subject,
                struct buffer *out, struct error *err);
/* The same, but gives up soon after a table has outgrown `limit_bytes`. The caller still checks the
 * size of what passes. */
bool value_pack_within(struct value_codec *codec, lua_State *L, int index, const char *subject,
                       size_t limit_bytes, struct buffer *out, struct error *err);

/* The mark is a metatable with no fields. [-0, +1, m] */
void value_push_object_mark(lua_State *L);
/* A new metatable that counts as the mark too, whatever fields it is given. [-0, +1, m] */
void value_push_object_metatable(lua_State *L);
/* Whether the table has it. Needs three free slots. [-0, +0, -] */
bool value_is_object(lua_State *L, int index);

/* Raises if `packed` is not one whole value. [-0, +1, v] */
void value_push(lua_State *L, struct slice packed);
