/* Runs the job's file, and finds its inputs and stages in the table that it returns. Each function
 * after job_run_file() expects that table on top, unless it takes an index. */
#pragma once

#include "lua/job/stage.h"

/* Pushes what the job's file returns. [-0, +1, e] */
void job_run_file(lua_State *L);
/* Checks its fields, short of each stage's functions. The rest need this first. [-0, +0, v] */
void job_check(lua_State *L);

/* [-0, +0, e] */
uint32_t job_stage_count(lua_State *L);
/* Pushes a list of the inputs' names in order, with "" alone if they have none. [-0, +1, e] */
void job_push_input_names(lua_State *L);
/* Pushes what the job at `index` gives as that input. False, and nil, for the default.
 * [-0, +1, e] */
bool job_push_input(lua_State *L, int index, const char *name);
/* Pushes the job's `output`, or nil. [-0, +1, e] */
void job_push_output(lua_State *L);

/* Checks the functions of that part, and makes them the host's. [-0, +0, v] */
void job_select(lua_State *L, struct job_part part);
