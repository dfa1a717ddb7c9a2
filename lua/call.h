/* The way into Lua. A *call* is one piece of job code that succeeds or fails as a whole. */
#pragma once

#include "lua/state.h"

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

typedef void call_body(lua_State *L, void *context);

/* Runs `body`, which may make many calls, on an empty stack frame. After false, see host_halt(). */
bool call_protected(struct host *host, call_body *body, void *context);
/* The same for a body that is one call. */
bool call_once(struct host *host, enum site site, call_body *body, void *context);
