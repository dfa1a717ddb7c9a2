#include "lua/guest.h"

#include "lua/call.h"
#include "lua/state.h"

bool guest_run(struct host *host, void (*body)(lua_State *L, void *context), void *context) {
    return call_once(host, SITE_LOAD, body, context);
}

void guest_cap_heap(struct host *host, size_t heap_bytes) {
    heap_set_cap(&host->heap, heap_bytes);
    host->codec.limit_bytes = host->heap.hard_cap_bytes;
}
