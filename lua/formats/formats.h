/* Turns the text of a record from a file into what `map` gets. Text is all that darn keeps of a
 * record, so one that is parked, sampled or corrected comes this way again. */
#pragma once

#include "core/model/input.h"
#include "lua/host/host.h"
#include "lua/values/stack.h"

/* Whether job code gets the text as it is. */
static inline bool formats_is_plain(const struct record *record) {
    return !record->file || record->file->kind == INPUT_LINES;
}

/* [-0, +1, v] */
void formats_push_parsed(lua_State *L, const struct job_shape *shape, const struct record *record);

/* Raises if the text is malformed. What it works out about `record->file` is kept for the next
 * record, so that and `shape` must last until the state is closed or formats_forget() is called.
 * [-0, +1, v] */
static inline void formats_push_record(lua_State *L, const struct job_shape *shape,
                                       const struct record *record) {
    if (formats_is_plain(record)) {
        stack_push_slice(L, record->bytes);
    } else {
        formats_push_parsed(L, shape, record);
    }
}

/* Pushes the running record, which is not plain, for the job's `map` alone. It may lack fields that
 * `map` cannot read. [-0, +1, v] */
void formats_push_for_map(lua_State *L);
/* Gives that record those fields, if it can, before anything else gets to see it. */
void formats_widen(struct host *host);

/* [-0, +0, m] */
void formats_forget(lua_State *L);
