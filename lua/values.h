/* Lua values to and from MessagePack. A table whose keys are 1 to n is an array, and any other a
 * map with its keys in order, so equal values give equal bytes. darn.null is MessagePack's nil.
 * Metatables are neither consulted nor kept. */
#pragma once

#include "core/base/error.h"
#include "core/base/list.h"
#include "core/base/pack.h"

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

/* Raises if `packed` is not one whole value. [-0, +1, v] */
void value_push(struct value_codec *codec, lua_State *L, struct slice packed);
