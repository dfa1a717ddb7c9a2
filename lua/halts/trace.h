/* The frames of job code, copied out of Lua's stacks. Reading them allocates nothing from Lua. */
#pragma once

#include "core/model/halt.h"
#include "lua/job/job.h"

/* The chunk name of darn's own Lua code, whose frames are left out. */
#define TRACE_OWN_CHUNK "=darn"

/* Where a frame is, for as long as its coroutine stands still and is not closed. */
struct frame_place {
    lua_State *thread; /* NULL if the frame is gone. */
    int level;
};

/* Innermost first, starting at a Lua frame. A zeroed trace is empty and ready. */
struct trace {
    struct stack_frame frames[STACK_FRAME_LIMIT];
    struct frame_place places[STACK_FRAME_LIMIT];
    size_t count;
    uint32_t innermost_definition; /* The line on which the first frame's function starts. */
    struct arena arena;
};

/* For a Lua function's frame with its "S" fields filled in. */
static inline const char *trace_file_of(const lua_Debug *frame) {
    return *frame->source == '@' ? frame->source + 1 : frame->short_src;
}

void trace_free(struct trace *trace);
void trace_clear(struct trace *trace);

/* Appends the frames of `thread`, from its innermost Lua frame. Finding their names is the slow
 * part: without a `job`, each is "?". `site` tells apart functions of the job that start on one
 * line. */
void trace_add_thread(struct trace *trace, lua_State *thread, const struct job *job,
                      enum site site);
/* Copies the frame, unless the trace is full. */
void trace_add_frame(struct trace *trace, const struct stack_frame *frame,
                     struct frame_place place);
void trace_add_trace(struct trace *trace, const struct trace *inner);
/* Drops the C frames beneath the outermost Lua frame, which are darn's. */
void trace_trim(struct trace *trace);
