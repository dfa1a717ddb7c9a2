#include "lua/guest.h"

#include "lua/call.h"

bool guest_run(struct host *host, void (*body)(lua_State *L, void *context), void *context) {
    return call_once(host, SITE_LOAD, body, context);
}
