#include "lua/observe/step.h"

#include "lua/halts/variables.h"
#include "lua/host/hook.h"

static bool has_level(lua_State *L, int level) {
    lua_Debug frame;
    return lua_getstack(L, level, &frame);
}

/* By halving, since finding a level takes time in proportion to it. */
static int count_levels(lua_State *L) {
    int count = 0;
    for (int stride = 1 << 20; stride > 0; stride /= 2) {
        if (has_level(L, count + stride - 1)) count += stride;
    }
    return count;
}

static const void *function_of(lua_State *L, lua_Debug *frame) {
    lua_getinfo(L, "f", frame);
    const void *function = lua_topointer(L, -1);
    lua_pop(L, 1);
    return function;
}

struct stepping step_from(struct frame_place place, enum resumption kind) {
    struct live_frame frame;
    if (kind == RESUME_RUNNING || !live_frame_find(place, &frame)) {
        return (struct stepping){.kind = kind};
    }
    return (struct stepping){
        .kind = kind,
        .thread = place.thread,
        .function = function_of(place.thread, &frame.debug),
        .height = count_levels(place.thread) - place.level,
    };
}

static bool is_waiting_for_coroutine(const struct hook *hook, const lua_State *thread) {
    for (int depth = 0; depth < hook->depth; depth++) {
        if (hook->threads[depth] == thread) return true;
    }
    return false;
}

static bool is_far_enough_out(const struct stepping *step, const struct hook *hook, lua_State *L,
                              lua_Debug *event) {
    if (L != step->thread) return !is_waiting_for_coroutine(hook, step->thread);
    if (!has_level(L, step->height - 1)) return true;
    /* Another function at the same height was called in a return, or later on the caller's line. */
    return step->kind == RESUME_NEXT && !has_level(L, step->height) &&
           function_of(L, event) == step->function;
}

bool step_ends_at(const struct stepping *step, const struct hook *hook, lua_State *L,
                  lua_Debug *event) {
    if (step->kind == RESUME_RUNNING) return false;
    if (step->kind != RESUME_STEP && !is_far_enough_out(step, hook, L, event)) return false;
    lua_getinfo(L, "S", event);
    return strcmp(event->source, TRACE_OWN_CHUNK) != 0;
}
