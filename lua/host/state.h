/* The inside of a host, shared by the files under lua/ and by no others. */
#pragma once

#include "lua/halts/capture.h"
#include "lua/host/aside.h"
#include "lua/host/emit.h"
#include "lua/host/heap.h"
#include "lua/host/hook.h"
#include "lua/host/host.h"
#include "lua/host/streams.h"
#include "lua/job/job.h"
#include "lua/job/join.h"
#include "lua/job/modules.h"
#include "lua/library/counters.h"
#include "lua/library/library.h"
#include "lua/library/spans.h"
#include "lua/observe/observation.h"
#include "lua/patterns/patterns.h"
#include "lua/standard/random.h"
#include "lua/standard/standard.h"
#include "lua/values/stack.h"
#include "lua/values/values.h"

struct host {
    lua_State *L;
    const struct version *version;
    struct job_part part;
    const struct settings *settings;
    /* Only during inspection. */
    struct module_finder *finder;
    struct secret_finder *secret_finder;

    struct journal *journal; /* NULL unless one is attached. */
    struct pool *pool;       /* Its connections to PostgreSQL. NULL until needed, unless lent. */
    struct pool *own_pool;   /* The same, if none was lent. */
    uint64_t cursors;        /* How many it has declared there. */
    struct job job;
    bool is_spoiled;

    /* What is running now. */
    enum site site;
    struct driver *driver;
    uint64_t record; /* Counts from 1 in this state; 0 outside a record. */
    struct record current;
    uint64_t records_begun, other_calls_begun;
    enum emit_rule emit_rule;
    struct stream stream;

    struct heap heap;
    struct hook hook;
    struct capture capture;
    struct observation observation;
    struct aside aside;
    struct counters counters;
    struct spans spans;
    struct outage outage;
    struct random_seeds random;
    struct standard standard;
    struct pattern_cache patterns;

    /* Scratch space, which lives here because a Lua error would leak it from a C frame. */
    struct value_codec codec;
    struct buffer key;
    struct buffer value;
    struct buffer key_text;
    struct buffer shown;
    struct join_note join_note;
    struct error error;
};

/* Works for any coroutine of the state, since Lua copies the extra space into each. */
static inline struct host *host_of(lua_State *L) {
    return *(struct host **)lua_getextraspace(L);
}

/* Not during inspection, which makes the shape. */
static inline const struct stage_shape *host_stage(const struct host *host) {
    return shape_stage_of(&host->version->shape, phase_at(host->part.stage, PHASE_MAP));
}

static inline bool host_wants_hook(const struct host *host) {
    return host->hook.interruption || host->hook.doom != DOOM_NONE ||
           host->heap.pressure != HEAP_CALM;
}

/* Pushes the job's function for `site`, or nil if it has none. [-0, +1, -] */
static inline void host_push_function(lua_State *L, enum site site) {
    const struct job *job = &host_of(L)->job;
    lua_rawgeti(L, LUA_REGISTRYINDEX,
                job_has_function(job, site) ? job->functions[site].reference : LUA_NOREF);
}

/* Runs a stock function in the frame of its replacement. */
static inline int host_run_stock(lua_State *L, enum stock_function which) {
    return host_of(L)->standard.stock[which](L);
}
