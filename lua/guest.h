/* Running code other than the job's in a host's state, as the REPL does. */
#pragma once

#include "lua/host.h"

#include <lua.h>

/* Runs `body` on an empty stack frame, as one call that host_interrupt() can stop. The host need
 * not have been started. After false, see host_halt() and host_is_spoiled(). */
bool guest_run(struct host *host, void (*body)(lua_State *L, void *context), void *context);
/* Between calls, replaces the `heap_bytes` that the host was created with. */
void guest_cap_heap(struct host *host, size_t heap_bytes);
