/* A table or query as a job's input, and a table as its output. None of this reaches a database.
 * A description's strings belong to `arena`, with their secrets masked. */
#pragma once

#include "core/model/shape/output.h"

#include <lua.h>

/* Checks the argument of darn.pg.table, and pushes it as a table of options. [-0, +1, v] */
void tables_push_query_options(lua_State *L, int argument);
/* Describes the options on top. [-0, +0, v] */
void tables_describe_query(lua_State *L, struct arena *arena, struct query_shape *query);

/* Fills `output->table` from the job's `output` on top, once the rest is filled. [-0, +0, v] */
void tables_describe_output(lua_State *L, struct arena *arena, struct output_shape *output);
