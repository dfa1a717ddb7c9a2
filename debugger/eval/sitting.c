#include "debugger/eval/sitting.h"

#include "core/base/embedded.h"
#include "core/base/memory.h"
#include "debugger/eval/native.h"
#include "lua/halts/trace.h"
#include "lua/host/host.h"
#include "lua/lookup/library.h"
#include "storage/http/gate.h"

#include <signal.h>

/* Its address is the registry key of the table that evaluation.lua returns. */
static const char STEPS = 0;

struct sitting {
    struct native native; /* The host borrows its order's version and settings. */
    struct arena order_arena;
    struct host *host;
    struct http_gate gate;
    struct arena journal_arena;

    /* Shared with signal handlers. */
    volatile sig_atomic_t has_order, is_in_users_code, is_interrupted;
};

static bool ask_for_permit(struct http_gate *gate, struct permit *permit) {
    struct sitting *sitting = CONTAINER_OF(gate, struct sitting, gate);
    return native_ask(&sitting->native, MESSAGE_GET_PERMIT, NULL, MESSAGE_PERMIT, permit);
}

struct sitting *sitting_create(void) {
    struct sitting *sitting = memory_zeroed(1, sizeof *sitting);
    sitting->gate.ask = ask_for_permit;
    http_gate_install(&sitting->gate);
    return sitting;
}

static void discard_state(struct sitting *sitting) {
    host_free(sitting->host);
    native_settle(&sitting->native);
    journal_free(sitting->native.journal);
    arena_free(&sitting->journal_arena);
    sitting->host = NULL;
    sitting->native.journal = NULL;
}

void sitting_free(struct sitting *sitting) {
    discard_state(sitting);
    http_gate_install(NULL);
    arena_free(&sitting->order_arena);
    free(sitting);
}

static void boot(lua_State *L, void *context) {
    static struct side_gatherer any_side_file;
    lookup_gather(L, &any_side_file);
    const struct embedded_file *file = embedded_find("debugger/eval/boot.lua");
    if (luaL_loadbufferx(L, file->data, file->size, TRACE_OWN_CHUNK, "t") != LUA_OK) lua_error(L);
    native_open(L, context);
    lua_call(L, 1, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &STEPS);
}

/* With the run's latest journal, a command that the job runs as it loads has its usual answer. */
static bool make_state(struct sitting *sitting) {
    struct native *native = &sitting->native;
    struct read_reply latest;
    if (!native_ask(native, MESSAGE_GET_JOURNAL, &(struct journal_request){JOURNAL_NOT_KEPT},
                    MESSAGE_BYTES, &latest)) {
        latest = (struct read_reply){0};
    }
    native->journal =
        journal_rehearse(arena_copy(&sitting->journal_arena, latest.bytes), &native->err);
    if (!native->journal) return false;
    const struct settings *settings = &native->order.settings;
    sitting->host = host_create(&native->order.version, (struct job_part){.input = ""}, settings,
                                settings->memory_bytes);
    journal_attach(native->journal, sitting->host);
    journal_suspend(native->journal, true);
    return host_call(sitting->host, boot, native) ||
           error_set(&native->err, "cannot start Lua on this node");
}

/* [-0, +1, e] */
static void push_step(lua_State *L, const char *name) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &STEPS);
    lua_getfield(L, -1, name);
    lua_remove(L, -2);
}

static void prepare(lua_State *L, void *context) {
    struct native *native = context;
    push_step(L, "prepare");
    native_push_struct(L, native, &evaluation_order_schema, &native->order);
    lua_call(L, 1, 0);
}

static void run(lua_State *L, void *context) {
    struct sitting *sitting = context;
    sitting->is_in_users_code = true;
    if (sitting->is_interrupted) return;
    push_step(L, "run");
    lua_call(L, 0, 0);
}

struct conclusion {
    struct native *native;
    struct arena *arena;
    struct evaluation *evaluation;
};

static void conclude(lua_State *L, void *context) {
    const struct conclusion *conclusion = context;
    push_step(L, "conclude");
    lua_call(L, 0, 1);
    native_read_struct(L, conclusion->native, 1, &evaluation_schema, conclusion->arena,
                       conclusion->evaluation);
}

static bool take_steps(struct sitting *sitting, struct conclusion *conclusion) {
    struct host *host = sitting->host;
    host_cap_heap(host, sitting->native.order.settings.memory_bytes);
    if (!host_call(host, prepare, &sitting->native)) return false;
    host_call(host, run, sitting);
    sitting->is_in_users_code = false;
    native_settle(&sitting->native);
    return !host_is_spoiled(host) && host_call(host, conclude, conclusion);
}

static const char *explain_loss(const struct sitting *sitting, struct arena *arena) {
    const char *cause = host_is_spoiled(sitting->host)
                            ? "out of memory, as darn.config.memory limits it"
                            : "the code broke what the REPL itself needs";
    return arena_format(arena, "%s; the state starts again with its plain globals as they were",
                        cause);
}

void sitting_evaluate(struct sitting *sitting, const struct evaluation_order *order,
                      struct arena *arena, struct evaluation *evaluation) {
    sitting->is_interrupted = false;
    sitting->has_order = true;
    arena_reset(&sitting->order_arena);
    schema_copy(&evaluation_order_schema, order, &sitting->order_arena, &sitting->native.order);
    const char *failure = NULL;
    if (!sitting->host && !make_state(sitting)) {
        failure = arena_copy_text(arena, sitting->native.err.message);
    } else if (!take_steps(sitting, &(struct conclusion){&sitting->native, arena, evaluation})) {
        failure = explain_loss(sitting, arena);
    }
    sitting->has_order = false;
    native_settle(&sitting->native);
    if (!failure) return;
    discard_state(sitting);
    *evaluation = (struct evaluation){.failed = true, .text = slice_of_text(failure)};
}

bool sitting_interrupt(struct sitting *sitting) {
    sitting->is_interrupted = true;
    if (sitting->is_in_users_code) host_interrupt(sitting->host, INTERRUPT_ABANDON);
    return sitting->has_order;
}
