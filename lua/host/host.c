#include "lua/host/host.h"

#include "core/base/memory.h"
#include "lua/host/call.h"
#include "lua/host/hash_seed.h"
#include "lua/job/join.h"
#include "lua/job/params.h"
#include "lua/journal/journal.h"
#include "lua/library/library.h"
#include "lua/postgres/library.h"
#include "lua/values/keys.h"
#include "storage/postgres/transaction.h"

#include <stdio.h>

/* Lua collects whenever its heap has doubled, so a small heap has its libraries marked again every
 * few records. It also halves a string table that is under a quarter full, only to grow it again.
 * Strings that stay alive prevent both, and this few leave the garbage in the processor's cache. */
enum { BALLAST_STRINGS = 800 };

/* [-0, +0, m] */
static void add_ballast(lua_State *L) {
    lua_createtable(L, BALLAST_STRINGS, 0);
    for (int number = 1; number <= BALLAST_STRINGS; number++) {
        lua_pushlstring(L, (const char *)&number, sizeof number);
        lua_rawseti(L, -2, number);
    }
    luaL_ref(L, LUA_REGISTRYINDEX);
}

static int open_libraries(lua_State *L) {
    aside_open(L);
    standard_open(L);
    luaL_requiref(L, "darn", library_open, false);
    add_ballast(L);
    return 0;
}

struct host *host_create(const struct version *version, struct job_part part,
                         const struct settings *settings, size_t heap_bytes) {
    struct host *host = memory_zeroed(1, sizeof *host);
    host->version = version;
    host->part = part;
    host->settings = settings;
    heap_init(&host->heap, heap_bytes);
    lua_State *L = host->L = hash_seed_new_state(heap_allocate, &host->heap);
    if (!L) memory_exhausted(host->heap.refused_bytes);
    *(struct host **)lua_getextraspace(L) = host;
    hook_init(host);
    lua_gc(L, LUA_GCSTOP); /* The libraries leave little garbage. */
    lua_pushcfunction(L, open_libraries);
    if (lua_pcall(L, 0, 0, 0) != LUA_OK) memory_exhausted(host->heap.refused_bytes);
    lua_gc(L, LUA_GCRESTART);
    host_cap_heap(host, heap_bytes);
    return host;
}

void host_cap_heap(struct host *host, size_t heap_bytes) {
    heap_set_cap(&host->heap, heap_bytes);
    host->codec.limit_bytes = host->heap.hard_cap_bytes;
}

void host_free(struct host *host) {
    if (!host) return;
    host->site = SITE_TEARDOWN;
    host->heap.on_pressure = NULL;
    host_observe(host, NULL);
    lua_close(host->L);
    standard_close(host);
    if (host->own_pool) pool_free(host->own_pool);
    free(host->own_pool);
    heap_free(&host->heap);
    capture_free(&host->capture);
    traps_free(&host->observation.traps);
    counters_free(&host->counters);
    arena_free(&host->spans.arena);
    value_codec_free(&host->codec);
    buffer_free(&host->key);
    buffer_free(&host->value);
    buffer_free(&host->key_text);
    buffer_free(&host->shown);
    buffer_free(&host->join_note.name);
    buffer_free(&host->aside.failure);
    free(host);
}

static bool has_its_shape(const struct host *host) {
    const struct stage_shape *expected = host_stage(host);
    const struct job *job = &host->job;
    if (job->join && strcmp(job->join->right, host->version->shape.inputs.items[0].name) != 0) {
        return false;
    }
    return job->lacks_map == expected->lacks_map && job->combiner == expected->combiner &&
           job->reducer == expected->reducer &&
           job_has_function(job, SITE_ORDER) == expected->has_order && job->top == expected->top &&
           job_has_function(job, SITE_FINISH) == expected->has_finish;
}

static void load(lua_State *L, void *context) {
    (void)context;
    params_fill(L);
    job_run_file(L);
    job_check(L);
    job_select(L, host_of(L)->part);
    if (!has_its_shape(host_of(L))) {
        luaL_error(
            L, "the job's map, combine, order_by, top, reduce or finish is not what it was when "
               "the job was submitted; let them depend only on darn.params");
    }
}

static void call_site_function(lua_State *L, void *context) {
    (void)context;
    host_push_function(L, host_of(L)->site);
    lua_call(L, 0, 0);
}

static bool call_if_defined(struct host *host, enum site site) {
    return !job_has_function(&host->job, site) || call_once(host, site, call_site_function, NULL);
}

void host_use_pool(struct host *host, struct pool *pool) {
    host->pool = pool;
}

bool host_start(struct host *host) {
    bool is_started = call_once(host, SITE_LOAD, load, NULL) && call_if_defined(host, SITE_SETUP);
    /* Only records show a service to work, and what is abandoned has not failed. */
    if (is_started || !host_halt(host)) host->outage.contact = CONTACT_NONE;
    outage_settle(&host->outage, false);
    return is_started;
}

bool host_stop(struct host *host) {
    bool is_stopped = call_if_defined(host, SITE_TEARDOWN);
    fflush(stdout);
    return is_stopped;
}

bool host_call(struct host *host, call_body *body, void *context) {
    return call_once(host, SITE_LOAD, body, context);
}

const struct halt *host_halt(const struct host *host) {
    return host->capture.is_taken ? &host->capture.halt : NULL;
}

bool host_is_spoiled(const struct host *host) {
    return host->is_spoiled;
}

/* Where run_records() keeps `map`, since the stack is quicker to reach than the registry. */
enum { MAP_INDEX = 1 };

static void run_map(struct host *host, lua_State *L, const struct record *record) {
    lua_pushvalue(L, MAP_INDEX);
    if (record->kind == RECORD_TEXT && !formats_is_plain(record)) {
        formats_push_for_map(L);
        if (host->observation.follows_calls) formats_widen(host);
    } else {
        call_push_record(L, record);
    }
    if (host->observation.follows_calls) observation_begin_call(L, true);
    call_with_emit(L, 1);
}

/* The record is pushed only for this, since a combiner may run before it is needed. */
static void announce_group(lua_State *L, const struct record *record) {
    bool has_key = call_push_record(L, record);
    observation_begin_call(L, has_key);
    if (has_key) lua_pop(L, 1);
}

static void run_key(lua_State *L, struct slice key) {
    struct host *host = host_of(L);
    bool combines = host->job.combiner == COMBINE_FUNCTION;
    if (host->job.reducer == REDUCE_NONE) {
        stream_emit_values(L, key, combines);
        return;
    }
    if (host->job.join) {
        join_run(L, key);
        return;
    }
    host_push_function(L, SITE_REDUCE);
    key_push(L, key, &host->key_text);
    stream_push_values(L, combines);
    call_with_emit(L, 2);
}

static void run_items(lua_State *L) {
    const struct host *host = host_of(L);
    host_push_function(L, host->site);
    stream_push_items(L, host->site == SITE_REDUCE && host->job.combiner == COMBINE_FUNCTION);
    call_with_emit(L, 1);
}

static void run_group(const struct host *host, lua_State *L, const struct record *record) {
    if (host->observation.follows_calls) announce_group(L, record);
    if (record->kind == RECORD_KEY) {
        run_key(L, record->bytes);
    } else {
        run_items(L);
    }
}

static enum site site_of(enum record_kind kind) {
    if (kind == RECORD_RESULTS) return SITE_FINISH;
    return kind == RECORD_KEY || kind == RECORD_PARTITION ? SITE_REDUCE : SITE_MAP;
}

static inline bool has_used_database(const struct host *host) {
    return host->pool && host->pool->has_open_record;
}

static void close_record(struct host *host) {
    host->record = 0;
    host->emit_rule = EMIT_NOTHING;
}

/* All records run under one protected call, which only a failure ends. */
static void run_records(lua_State *L, void *context) {
    struct host *host = host_of(L);
    struct driver *driver = context;
    enum emit_rule map_rule = emit_rule_of_map(host_stage(host));
    struct record *record = &host->current;
    host_push_function(L, SITE_MAP);
    while (driver->next_record(driver, record)) {
        enum site site = site_of(record->kind);
        host->record = ++host->records_begun;
        host->emit_rule = site == SITE_MAP ? map_rule : EMIT_ANYTHING;
        call_begin(host, site);
        if (site == SITE_MAP) {
            run_map(host, L, record);
        } else {
            run_group(host, L, record);
        }
        if (has_used_database(host)) postgres_finish_record(L);
        call_end(host);
        if (has_used_database(host)) transaction_keep_record(host->pool);
        close_record(host);
        if (host->counters.touched.count > 0) counters_commit(&host->counters);
        outage_settle(&host->outage, true);
        driver->record_done(driver);
    }
}

void host_run(struct host *host, struct driver *driver) {
    host->driver = driver;
    while (!host->is_spoiled && !call_protected(host, run_records, driver)) {
        if (!host->record) {
            host->is_spoiled = true; /* Lua could not even make room for the call. */
            break;
        }
        close_record(host);
        counters_roll_back(&host->counters);
        if (has_used_database(host)) transaction_fail_record(host->pool);
        if (!host_halt(host)) host->outage.contact = CONTACT_NONE; /* Abandoned, not failed. */
        outage_settle(&host->outage, false);
        if (host->journal) journal_keep_scope(host->journal);
        driver->record_failed(driver, host_halt(host));
    }
    host->driver = NULL;
}

struct fold {
    const struct slice *values;
    size_t count;
    struct buffer *out;
};

static void fold_values(lua_State *L, void *context) {
    const struct fold *fold = context;
    struct host *host = host_of(L);
    size_t start = fold->out->size;
    for (size_t i = 0; i < fold->count; i++) {
        value_push(L, fold->values[i]);
        if (i > 0) stream_combine(L);
    }
    if (!value_pack_within(&host->codec, L, 1, "the value", PAIR_LIMIT_BYTES, fold->out,
                           &host->error)) {
        luaL_error(L, "combine: %s", host->error.message);
    }
    if (fold->out->size - start > PAIR_LIMIT_BYTES)
        luaL_error(L, "combine: the value is too large");
}

bool host_fold(struct host *host, const struct slice *values, size_t count, struct buffer *out) {
    if (host->is_spoiled) return false;
    size_t start = out->size;
    if (call_once(host, SITE_COMBINE, fold_values, &(struct fold){values, count, out})) return true;
    out->size = start;
    /* Memory that a fold took is garbage now, and there is no record to blame for it. */
    if (host->is_spoiled) {
        host->is_spoiled = false;
        lua_gc(host->L, LUA_GCCOLLECT);
        heap_set_cap(&host->heap, host->heap.soft_cap_bytes);
    }
    return false;
}

void host_counters(const struct host *host, struct arena *arena, struct counter_list *counters) {
    counters_report(&host->counters, arena, counters);
}

const struct outage *host_outage(const struct host *host) {
    return &host->outage;
}

void host_interrupt(struct host *host, enum interruption reason) {
    if (!host->hook.is_in_job_code) return;
    if (!host->hook.interruption) host->hook.interruption = reason;
    hook_arm(host);
}
