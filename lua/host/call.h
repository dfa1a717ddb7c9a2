/* The way into Lua. A *call* is one piece of job code that succeeds or fails as a whole. */
#pragma once

#include "lua/formats/formats.h"
#include "lua/host/state.h"
#include "lua/values/keys.h"

/* From here on, the call can be interrupted. */
static inline void call_begin(struct host *host, enum site site) {
    host->site = site;
    host->capture.is_taken = false;
    host->hook.is_in_job_code = true;
}

/* Raises if the call has failed without the hook getting its turn. An interruption that comes this
 * late has nothing left to stop. [-0, +0, v] */
static inline void call_end(struct host *host) {
    host->hook.is_in_job_code = false;
    if (!host_wants_hook(host)) return;
    host->hook.interruption = 0;
    hook_check(host->L);
}

/* Pushes what job code gets as the record, or as its key. False if it is only a stream.
 * [-0, +(0|1), v] */
static inline bool call_push_record(lua_State *L, const struct record *record) {
    if (record->kind == RECORD_TEXT) {
        formats_push_record(L, &host_of(L)->version->shape, record);
    } else if (record->kind == RECORD_INTEGER) {
        lua_pushinteger(L, record->integer);
    } else if (record->kind == RECORD_PACKED) {
        value_push(L, record->bytes);
    } else if (record->kind == RECORD_KEY) {
        key_push(L, record->bytes, &host_of(L)->key_text);
    } else {
        return false;
    }
    return true;
}

/* Calls the function and the arguments on top, with `emit` as one more. [-(count+1), +0, e] */
static inline void call_with_emit(lua_State *L, int count) {
    lua_pushcfunction(L, emit_pair);
    lua_call(L, count + 1, 1);
    /* False passes, as `return wanted and emit(...)` gives that. */
    if (lua_toboolean(L, -1)) {
        const struct host *host = host_of(L);
        luaL_error(L, "%s returned %s, which darn would drop; pass results to emit instead",
                   host->job.functions[host->site].name, stack_kind(L, -1));
    }
    lua_pop(L, 1);
}

typedef void call_body(lua_State *L, void *context);

/* Runs `body` on an empty stack frame under capture_handler(), and returns Lua's status.
 * [-0, +0, -] */
int call_enter(lua_State *L, call_body *body, void *context);
/* The same on the host's main thread, for a body that may make many calls. After false, see
 * host_halt(). */
bool call_protected(struct host *host, call_body *body, void *context);
/* The same for a body that is one call. */
bool call_once(struct host *host, enum site site, call_body *body, void *context);
