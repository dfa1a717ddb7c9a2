#include "lua/host/hook.h"

#include "core/base/memory.h"
#include "lua/host/state.h"

#include <stdio.h>

enum { BYTES_PER_DEEP_FRAME = 1024 };

static void dispatch(lua_State *L, lua_Debug *event);

static void arm_if_wanted(struct host *host) {
    if (host_wants_hook(host) || host->observation.wants_peek) hook_arm(host);
}

/* Leaves the running coroutine with only the events that are wanted now. */
static void settle(struct host *host, lua_State *L) {
    lua_sethook(L, dispatch, host->hook.line_mask, 0);
    arm_if_wanted(host); /* Last, since a signal may come at any moment. */
}

static void dispatch(lua_State *L, lua_Debug *event) {
    struct host *host = host_of(L);
    if (event->event == LUA_HOOKLINE && host->hook.line_mask) {
        observation_on_line(L, event);
        return;
    }
    hook_check(L);
    settle(host, L);
}

void hook_arm(struct host *host) {
    lua_sethook(host->hook.threads[host->hook.depth], dispatch,
                LUA_MASKCOUNT | host->hook.line_mask, 1);
}

void hook_want_lines(struct host *host, bool wants_lines) {
    int line_mask = wants_lines ? LUA_MASKLINE : 0;
    if (host->hook.line_mask == line_mask) return;
    host->hook.line_mask = line_mask;
    settle(host, host->hook.threads[host->hook.depth]);
}

/* A coroutine keeps the hook that it last had. One that is no longer wanted removes itself. */
static void switch_to(struct host *host, int depth) {
    host->hook.depth = depth;
    lua_State *thread = host->hook.threads[depth];
    if (host->hook.line_mask && !(lua_gethookmask(thread) & LUA_MASKLINE)) {
        settle(host, thread);
    } else {
        arm_if_wanted(host);
    }
}

static void on_pressure(struct heap *heap, bool stack_is_readable) {
    struct host *host = CONTAINER_OF(heap, struct host, heap);
    trace_clear(&host->capture.refusal);
    if (stack_is_readable) capture_note_refusal(host);
    hook_arm(host);
}

void hook_init(struct host *host) {
    host->hook.threads[0] = host->L;
    host->heap.on_pressure = on_pressure;
}

int hook_doom(lua_State *L, enum doom doom) {
    struct host *host = host_of(L);
    if (host->hook.doom == DOOM_NONE) host->hook.doom = doom;
    hook_arm(host);
    lua_pushliteral(L, "stopped by darn");
    return lua_error(L);
}

static bool collect_to_fit(lua_State *L, struct heap *heap) {
    /* An object with a finalizer is freed only by the collection after the one that finds it. */
    for (int pass = 0; pass < 2 && heap->pressure != HEAP_REFUSED; pass++) {
        lua_gc(L, LUA_GCCOLLECT);
        if (heap_is_within_cap(heap)) return true;
    }
    return false;
}

/* Lua's own limit on the stack allows some 70 MB of frames, so under a smaller cap endless
 * recursion runs out of memory first. */
static bool is_full_of_frames(lua_State *L, const struct heap *heap) {
    size_t depth = heap->soft_cap_bytes / BYTES_PER_DEEP_FRAME;
    lua_Debug frame;
    return heap->pressure != HEAP_REFUSED && depth < LUAI_MAXSTACK &&
           lua_getstack(L, (int)depth, &frame);
}

static void capture_timeout(struct host *host) {
    char message[160];
    snprintf(message, sizeof message,
             "timed out after %.10gs; look for an endless loop, or raise --timeout",
             (double)host->settings->timeout_ms / 1000);
    capture_halt(host, HALT_TIMEOUT, message);
}

void hook_check(lua_State *L) {
    struct host *host = host_of(L);
    if (host->hook.doom != DOOM_NONE) hook_doom(L, host->hook.doom);
    if (host->hook.interruption == INTERRUPT_ABANDON) hook_doom(L, DOOM_SILENT);
    if (host->hook.interruption == INTERRUPT_TIMEOUT) {
        capture_timeout(host);
        hook_doom(L, DOOM_HALT);
    }
    if (host->heap.pressure != HEAP_CALM && !collect_to_fit(L, &host->heap)) {
        if (is_full_of_frames(L, &host->heap)) {
            lua_pushliteral(L, "stack overflow; look for endless recursion, or raise --memory");
            lua_error(L);
        }
        host->is_spoiled = true;
        capture_memory(host);
        hook_doom(L, DOOM_HALT);
    }
    observation_offer_peek(L);
}

int hook_enter_thread(lua_State *L, lua_State *thread) {
    struct host *host = host_of(L);
    int depth = host->hook.depth;
    if (depth + 1 == HOOK_THREAD_LIMIT) luaL_error(L, "C stack overflow");
    host->hook.threads[depth + 1] = thread;
    switch_to(host, depth + 1);
    return depth;
}

void hook_leave_thread(lua_State *L, int depth) {
    switch_to(host_of(L), depth);
}
