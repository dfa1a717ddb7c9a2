/* An *errand* is one call of darn.pg: what it sends, and whether the database or the journal
 * answers. */
#pragma once

#include "lua/journal/calls.h"
#include "storage/postgres/request.h"

struct errand {
    struct request request; /* The caller sets its statement and data. */
    /* What the journal knows the call by: the job's statement, a digest of the target and of what
     * goes with it, and for a stream the number of the batch. */
    struct question question;
    bool wants_rows;
    uint64_t assumed_count; /* If it wants none, the answer for a replay whose journal has none. */

    struct arena arena;
    struct buffer text, scratch;
};

/* Pushes an errand that frees itself as the C function returns. The target is its function's first
 * upvalue. [-0, +1, v] */
struct errand *errand_push(lua_State *L);

/* Takes the statement and parameters from the arguments from `first` up to the errand, which is on
 * top. [-0, +0, v] */
void errand_read_statement(lua_State *L, struct errand *errand, int first);
/* In a replay, adds to the write that the code intends by the errand's statement. */
void errand_intend(lua_State *L, struct errand *errand, struct slice bytes);

bool errand_is_replayed(lua_State *L);
enum access errand_access(lua_State *L);

/* The answer's number is the rows affected, and its text what result_push() takes. It lasts as long
 * as the errand. [-0, +0, v] */
struct answer errand_run(lua_State *L, struct errand *errand);
/* Sends a statement of darn's own, if calls are real, and ignores what comes of it. [-0, +0, -] */
void errand_tidy(lua_State *L, const char *target, const char *sql);
