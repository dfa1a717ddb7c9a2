/* Makes a halt out of a failure while its stack still exists. Unwinding can fail again, in a
 * __close handler for one, so the first capture stands until the next call into job code. */
#pragma once

#include "core/base/buffer.h"
#include "lua/halts/trace.h"

struct host;

struct capture {
    bool is_taken;
    struct halt halt;
    struct buffer message;
    /* What capture_raise() was last told, and a hash of its message, since pcall may catch it. */
    uint64_t noted_cause, noted_message;
    struct trace trace; /* Its arena also holds the snapshot. */

    /* The last error that ended a coroutine, in case its resumer raises it again. */
    struct trace coroutine;
    const lua_State *coroutine_resumer;
    uint64_t coroutine_record;
    uint64_t coroutine_cause;

    /* Where the allocator last refused a block: Lua calls no handler for that error. */
    struct trace refusal;
};

void capture_free(struct capture *capture);

/* The message handler for every protected call into job code. It passes the error on as it is. */
int capture_handler(lua_State *L);
/* Raises the string on top. Errors with one stack and different causes make
 * different events, so that each kind can be skipped or repaired alone. [-1, +0, v] */
int capture_raise(lua_State *L, uint64_t cause);
/* Captures the running stack with a message of darn's own. */
void capture_halt(struct host *host, enum halt_kind kind, const char *message);
/* The same for a heap that has passed either cap. */
void capture_memory(struct host *host);

/* Fills in the halt for code that only stands still. It does not count as taken. */
void capture_stop(struct host *host, const char *message);

/* Notes the frames of the coroutine at `thread_index`, which has just died of the error on top of
 * `L`, and keeps it alive for the sake of its variables. [-0, +0, m] */
void capture_note_coroutine(lua_State *L, int thread_index);
/* Notes the running stack, from inside the allocator. */
void capture_note_refusal(struct host *host);
