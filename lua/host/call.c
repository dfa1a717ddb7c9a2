#include "lua/host/call.h"

struct entry {
    call_body *body;
    void *context;
    enum site site;
};

static int enter(lua_State *L) {
    const struct entry *entry = lua_touserdata(L, 1);
    lua_pop(L, 1);
    entry->body(L, entry->context);
    return 0;
}

int call_enter(lua_State *L, call_body *body, void *context) {
    int top = lua_gettop(L);
    lua_pushcfunction(L, capture_handler);
    lua_pushcfunction(L, enter);
    lua_pushlightuserdata(L, &(struct entry){.body = body, .context = context});
    int status = lua_pcall(L, 1, 0, top + 1);
    lua_settop(L, top);
    return status;
}

/* Leaves the halt captured, or none if there is to be none, and the hook with no reason to fire. */
static void conclude_failure(struct host *host, int status) {
    host->hook.is_in_job_code = false;
    host->hook.interruption = 0;
    host->hook.depth = 0;
    if (status == LUA_ERRMEM || host->heap.pressure == HEAP_REFUSED) host->is_spoiled = true;
    if (host->hook.doom == DOOM_SILENT) {
        host->capture.is_taken = false;
    } else if (host->is_spoiled) {
        capture_memory(host);
    } else {
        capture_halt(host, HALT_ERROR, "stack overflow while handling an error");
    }
    host->hook.doom = DOOM_NONE;
    hook_leave_thread(host->L, 0);
}

bool call_protected(struct host *host, call_body *body, void *context) {
    int status = call_enter(host->L, body, context);
    if (status != LUA_OK) conclude_failure(host, status);
    return status == LUA_OK;
}

static void run_as_one_call(lua_State *L, void *context) {
    const struct entry *entry = context;
    struct host *host = host_of(L);
    host->other_calls_begun++;
    call_begin(host, entry->site);
    if (host->observation.follows_calls) observation_begin_call(L, false);
    entry->body(L, entry->context);
    call_end(host);
}

bool call_once(struct host *host, enum site site, call_body *body, void *context) {
    host->site = site;
    host->capture.is_taken = false;
    return call_protected(host, run_as_one_call, &(struct entry){body, context, site});
}
