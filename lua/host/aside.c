#include "lua/host/aside.h"

#include "lua/host/call.h"

/* What running code can change about the call that is under way. */
struct standing {
    bool is_in_job_code, is_spoiled;
    enum doom doom;
    enum site site;
    enum emit_rule emit_rule;
    struct heap_caps caps;
};

void aside_open(lua_State *L) {
    host_of(L)->aside.thread = lua_newthread(L);
    luaL_ref(L, LUA_REGISTRYINDEX);
}

void aside_note_failure(struct aside *aside, struct slice reason) {
    if (aside->failure.size == 0) buffer_append_slice(&aside->failure, reason);
}

static struct standing set_call_aside(struct host *host) {
    struct standing standing = {
        .is_in_job_code = host->hook.is_in_job_code,
        .is_spoiled = host->is_spoiled,
        .doom = host->hook.doom,
        .site = host->site,
        .emit_rule = host->emit_rule,
        .caps = heap_lend(&host->heap),
    };
    host->aside.is_running = true;
    host->aside.failure.size = 0;
    host->hook.doom = DOOM_NONE;
    host->aside.held_interruption = atomic_exchange(&host->hook.interruption, 0);
    host->hook.is_in_job_code = true;
    return standing;
}

static void take_call_up(struct host *host, const struct standing *standing) {
    struct aside *aside = &host->aside;
    if (host->heap.pressure != HEAP_CALM) lua_gc(aside->thread, LUA_GCCOLLECT);
    host->hook.is_in_job_code = standing->is_in_job_code;
    aside->interruption = atomic_exchange(&host->hook.interruption, aside->held_interruption);
    aside->is_running = false;
    bool has_driver_failed = host->hook.doom == DOOM_SILENT && !aside->interruption;
    heap_reclaim(&host->heap, standing->caps);
    if (!has_driver_failed) host->hook.doom = standing->doom;
    host->is_spoiled = standing->is_spoiled;
    host->site = standing->site;
    host->emit_rule = standing->emit_rule;
}

bool aside_run(struct host *host, call_body *body, void *context) {
    lua_State *L = host->aside.thread;
    struct standing standing = set_call_aside(host);
    int depth = hook_enter_thread(L, L);
    int status = call_enter(L, body, context);
    bool has_failed = status != LUA_OK || host->hook.doom != DOOM_NONE;
    if (has_failed && host->hook.interruption) {
        host->aside.failure.size = 0;
        aside_note_failure(&host->aside, slice_of_text("interrupted"));
    } else if (has_failed) {
        bool lacks_memory = host->heap.pressure != HEAP_CALM;
        aside_note_failure(&host->aside, slice_of_text(lacks_memory ? "out of memory" : "failed"));
    }
    take_call_up(host, &standing);
    hook_leave_thread(L, depth);
    return !has_failed;
}
