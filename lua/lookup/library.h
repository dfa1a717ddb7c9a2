/* darn.lookup. Job code can open only the side files of its version, so that every record of a
 * version sees the same content. */
#pragma once

#include "core/model/side_file.h"

#include <lua.h>

/* Adds it to the table on top. [-0, +0, m] */
void lookup_register(lua_State *L);

/* Lets inspection and the REPL open files that the version lacks. */
struct side_gatherer {
    struct side_file_list found; /* All that the code has opened. */
    struct arena *arena;         /* For those; or NULL, to keep no list. */
};

/* `gatherer` must last as long as the state. [-0, +0, m] */
void lookup_gather(lua_State *L, struct side_gatherer *gatherer);
