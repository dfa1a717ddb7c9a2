#include "lua/halts/trace.h"

/* Finding a level takes time in proportion to it, so a walk must stop even if it keeps nothing. */
enum { LEVEL_LIMIT = 2 * STACK_FRAME_LIMIT };

void trace_free(struct trace *trace) {
    arena_free(&trace->arena);
}

void trace_clear(struct trace *trace) {
    if (trace->count > 0) arena_reset(&trace->arena);
    trace->count = 0;
    trace->innermost_definition = 0;
}

void trace_add_frame(struct trace *trace, const struct stack_frame *frame,
                     struct frame_place place) {
    if (trace->count == STACK_FRAME_LIMIT) return;
    trace->places[trace->count] = place;
    trace->frames[trace->count++] = (struct stack_frame){
        .file = arena_copy_text(&trace->arena, frame->file),
        .line = frame->line,
        .function = arena_copy_text(&trace->arena, frame->function),
    };
}

void trace_add_trace(struct trace *trace, const struct trace *inner) {
    if (trace->count == 0) trace->innermost_definition = inner->innermost_definition;
    for (size_t i = 0; i < inner->count; i++) {
        trace_add_frame(trace, &inner->frames[i], inner->places[i]);
    }
}

void trace_trim(struct trace *trace) {
    while (trace->count > 0 && !*trace->frames[trace->count - 1].file) trace->count--;
}

static bool is_running(const struct job_function *function, const lua_Debug *frame) {
    return function->source == frame->source && function->line == (uint32_t)frame->linedefined;
}

/* Lua names a function after the expression that called it, so the job's own have no names. */
static const char *find_name(lua_State *thread, lua_Debug *frame, const struct job *job,
                             enum site site) {
    if (*frame->what == 'm') return "main chunk";
    lua_getinfo(thread, "n", frame);
    if (frame->name) return frame->name;
    if (is_running(&job->functions[site], frame)) return job->functions[site].name;
    for (size_t i = 0; i < JOB_FUNCTION_COUNT; i++) {
        if (is_running(&job->functions[i], frame)) return job->functions[i].name;
    }
    return "?";
}

void trace_add_thread(struct trace *trace, lua_State *thread, const struct job *job,
                      enum site site) {
    lua_Debug frame;
    size_t first = trace->count;
    for (int level = 0; level < LEVEL_LIMIT && trace->count < STACK_FRAME_LIMIT; level++) {
        if (!lua_getstack(thread, level, &frame)) return;
        lua_getinfo(thread, "Sl", &frame);
        bool is_lua = *frame.what != 'C';
        if (is_lua ? strcmp(frame.source, TRACE_OWN_CHUNK) == 0 : trace->count == first) continue;
        if (trace->count == 0) trace->innermost_definition = (uint32_t)frame.linedefined;
        struct stack_frame found = {
            .file = "",
            .line = frame.currentline > 0 ? (uint32_t)frame.currentline : 0,
            .function = job ? find_name(thread, &frame, job, site) : "?",
        };
        if (is_lua) found.file = trace_file_of(&frame);
        trace_add_frame(trace, &found, (struct frame_place){thread, level});
    }
}
