/* The iterators that reduce, reduce_partition and finish get, and the folding of their items by a
 * Lua combiner. Each iterator works only during the record that it was made for. */
#pragma once

#include "lua/host/host.h"

#include <lua.h>

/* The driver's items for the open record, with one of look-ahead. */
struct stream {
    struct item item;
    bool is_holding; /* `item` has been read and not used. */
    bool has_ended;
};

/* These start a record's stream. */

/* Pushes an iterator over one key's values, which are folded first if `combines`. [-0, +1, v] */
void stream_push_values(lua_State *L, bool combines);
/* Pushes an iterator over keys and values, with each key folded if `combines`. [-0, +1, m] */
void stream_push_items(lua_State *L, bool combines);
/* Emits one key's values, or their fold if `combines`, as they are. [-0, +0, v] */
void stream_emit_values(lua_State *L, struct slice key, bool combines);

/* Starts a stream that C code reads with the next two. */
void stream_restart(lua_State *L);
/* The next item, which stays next until it is used, or NULL at the end. [-0, +0, v] */
const struct item *stream_peek(lua_State *L);
/* Uses the item that stream_peek() found, by pushing its value. [-0, +1, v] */
void stream_push_value(lua_State *L);
/* Uses it without looking. */
void stream_skip(lua_State *L);

/* Replaces the two values on top with what the job's combiner makes of them. [-2, +1, e] */
void stream_combine(lua_State *L);
