/* What the Lua files of this folder need from C. lua/meta/native.lua describes each function. */
#pragma once

#include "debugger/remote.h"
#include "lua/values/stack.h"
#include "lua/values/values.h"

/* All that those functions hold lives here, because a Lua error would leak it from a C frame. */
struct native {
    struct evaluation_order order;
    struct journal *journal;
    int hushed_output; /* Standard output's own descriptor while a rehearsal hides it; else 0. */

    struct remote *remote; /* Opened on demand. */
    struct source *source;
    struct arena arena; /* For one call. */
    struct value_codec codec;
    struct buffer bytes;
    struct error err;
};

/* Pushes the table of functions, which borrow `native`. [-0, +1, m] */
void native_open(lua_State *L, struct native *native);
/* Lets go of all that an evaluation has taken, however it ended. */
void native_settle(struct native *native);

/* Asks the master, as remote_ask() does. The reply belongs to `native->arena`. */
bool native_ask(struct native *native, enum message_kind kind, const void *request,
                enum message_kind reply_kind, void *reply);

/* A struct as a table. [-0, +1, v] */
void native_push_struct(lua_State *L, struct native *native, const struct schema *schema,
                        const void *value);
/* The reverse, in `arena`. [-0, +0, v] */
void native_read_struct(lua_State *L, struct native *native, int index, const struct schema *schema,
                        struct arena *arena, void *value);

/* For a running function of the table, which it readies for that call. */
struct native *native_enter(lua_State *L);
/* Raises `native->err`. */
int native_raise(lua_State *L, const struct native *native);
