#include "debugger/eval/native.h"

#include "core/base/embedded.h"
#include "core/base/memory.h"
#include "core/base/quantity.h"
#include "debugger/eval/partition.h"
#include "lua/halts/show.h"
#include "lua/halts/trace.h"
#include "lua/job/job.h"
#include "lua/job/modules.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void end_call(struct native *native) {
    if (native->source) native->source->close(native->source);
    native->source = NULL;
    native->bytes.size = 0;
    native->codec.limit_bytes = 0;
    arena_reset(&native->arena);
}

struct native *native_enter(lua_State *L) {
    struct native *native = lua_touserdata(L, lua_upvalueindex(1));
    end_call(native);
    return native;
}

int native_raise(lua_State *L, const struct native *native) {
    lua_pushstring(L, native->err.message);
    return lua_error(L);
}

bool native_ask(struct native *native, enum message_kind kind, const void *request,
                enum message_kind reply_kind, void *reply) {
    if (!native->remote) native->remote = remote_open(native->order.master_address, &native->err);
    return native->remote && remote_ask(native->remote, kind, request, reply_kind, &native->arena,
                                        reply, &native->err);
}

void native_push_struct(lua_State *L, struct native *native, const struct schema *schema,
                        const void *value) {
    native->bytes.size = 0;
    schema_encode(schema, value, &native->bytes);
    value_push(L, buffer_slice(&native->bytes));
}

void native_read_struct(lua_State *L, struct native *native, int index, const struct schema *schema,
                        struct arena *arena, void *value) {
    native->bytes.size = 0;
    native->codec.limit_bytes = 0;
    if (!value_pack(&native->codec, L, index, schema->name, &native->bytes, &native->err) ||
        !schema_decode(schema, buffer_slice(&native->bytes), arena, value, &native->err)) {
        native_raise(L, native);
    }
}

static int ask_master(lua_State *L) {
    static const char *const NAMES[] = {"status", "events", "probe", "configure", NULL};
    static const struct {
        enum message_kind kind, reply_kind;
        const struct schema *request, *reply;
    } EXCHANGES[] = {
        {MESSAGE_GET_STATUS, MESSAGE_STATUS, &status_request_schema, &run_status_schema},
        {MESSAGE_GET_EVENTS, MESSAGE_EVENTS, &events_request_schema, &events_reply_schema},
        {MESSAGE_PROBE_TASK, MESSAGE_SIGHT, &probe_request_schema, &sight_schema},
        {MESSAGE_CONFIGURE, MESSAGE_ACCEPTED, &setting_change_schema, &notice_schema},
    };
    struct native *native = native_enter(L);
    const __typeof__(*EXCHANGES) *exchange = &EXCHANGES[luaL_checkoption(L, 1, NULL, NAMES)];
    void *request = arena_allocate(&native->arena, exchange->request->size);
    void *reply = arena_allocate(&native->arena, exchange->reply->size);
    native_read_struct(L, native, 2, exchange->request, &native->arena, request);
    if (!native_ask(native, exchange->kind, request, exchange->reply_kind, reply)) {
        return native_raise(L, native);
    }
    native_push_struct(L, native, exchange->reply, reply);
    return 1;
}

static int apply_variable(lua_State *L) {
    struct native *native = native_enter(L);
    struct environment_entry entry = {0};
    native_read_struct(L, native, 1, &environment_entry_schema, &native->arena, &entry);
    settings_apply_environment(&(struct settings){.environment = {&entry, 1, 1}}, entry.node);
    return 0;
}

static int pack_value(lua_State *L) {
    struct native *native = native_enter(L);
    native->codec.limit_bytes = (size_t)luaL_checkinteger(L, 2);
    if (!value_pack(&native->codec, L, 1, "the value", &native->bytes, &native->err) ||
        native->bytes.size > native->codec.limit_bytes) {
        return 0;
    }
    stack_push_slice(L, buffer_slice(&native->bytes));
    return 1;
}

static int unpack_value(lua_State *L) {
    value_push(L, stack_check_slice(L, 1));
    return 1;
}

static int mask_text(lua_State *L) {
    struct native *native = native_enter(L);
    const struct secret_list *secrets = &native->order.settings.secrets;
    stack_push_slice(L, secrets_mask(secrets, stack_check_slice(L, 1), &native->arena));
    return 1;
}

static int show_page(lua_State *L) {
    lua_settop(L, 1);
    show_push_all(L, 1, SHOW_PAGE);
    return 1;
}

static int read_quantity(lua_State *L) {
    static const char *const KINDS[] = {"size", "seconds", NULL};
    static bool (*const READERS[])(const char *, uint64_t *) = {quantity_read_size,
                                                                quantity_read_seconds};
    uint64_t number;
    if (!READERS[luaL_checkoption(L, 1, NULL, KINDS)](luaL_checkstring(L, 2), &number)) return 0;
    lua_pushinteger(L, (lua_Integer)number);
    return 1;
}

static int give_c_libs(lua_State *L) {
    modules_push_c_libs(L);
    return 1;
}

static int run_job(lua_State *L) {
    job_run_file(L);
    return 1;
}

/* What a job prints as it loads is no answer to the user's code. */
static void set_rehearsing(struct native *native, bool is_rehearsing) {
    if (native->journal) journal_suspend(native->journal, !is_rehearsing);
    fflush(stdout);
    if (is_rehearsing && !native->hushed_output) {
        int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        native->hushed_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    } else if (!is_rehearsing && native->hushed_output) {
        dup2(native->hushed_output, STDOUT_FILENO);
        dup2(native->hushed_output, STDERR_FILENO);
        close(native->hushed_output);
        native->hushed_output = 0;
    }
}

static int rehearse(lua_State *L) {
    set_rehearsing(native_enter(L), lua_toboolean(L, 1));
    return 0;
}

static int give_source(lua_State *L) {
    const struct embedded_file *file = embedded_find(luaL_checkstring(L, 1));
    luaL_argcheck(L, file, 1, "no such file");
    lua_pushlstring(L, file->data, file->size);
    lua_pushliteral(L, TRACE_OWN_CHUNK);
    return 2;
}

/* Adds to the table on top one table for each enum, from its names to its numbers. [-0, +0, m] */
static void add_enums(lua_State *L) {
    static const struct {
        const char *group, *name;
        int number;
    } MEMBERS[] = {
        {"setting", "workers", SETTING_WORKERS},
        {"setting", "memory", SETTING_MEMORY},
        {"setting", "timeout", SETTING_TIMEOUT},
        {"setting", "http_rate", SETTING_HTTP_RATE},
        {"setting", "log_level", SETTING_LOG_LEVEL},
        {"setting", "on_error", SETTING_ON_ERROR},
        {"setting", "max_skip", SETTING_MAX_SKIP},
        {"setting", "module_path", SETTING_MODULE_PATH},
        {"setting", "module_cpath", SETTING_MODULE_CPATH},
        {"setting", "libs", SETTING_LIBS},
        {"setting", "environment", SETTING_ENVIRONMENT},
        {"log_level", "quiet", LOG_QUIET},
        {"log_level", "info", LOG_INFO},
        {"log_level", "debug", LOG_DEBUG},
        {"on_error", "hold", ON_ERROR_HOLD},
        {"on_error", "fail", ON_ERROR_FAIL},
        {"on_error", "skip", ON_ERROR_SKIP},
        {"verb", "stack", PROBE_STACK},
        {"limit", "workers", WORKER_LIMIT},
        {"limit", "least_memory_bytes", LEAST_MEMORY_BYTES},
    };
    for (size_t index = 0; index < COUNT_OF(MEMBERS); index++) {
        luaL_getsubtable(L, -1, MEMBERS[index].group);
        lua_pushinteger(L, MEMBERS[index].number);
        lua_setfield(L, -2, MEMBERS[index].name);
        lua_pop(L, 1);
    }
}

void native_open(lua_State *L, struct native *native) {
    static const luaL_Reg FUNCTIONS[] = {
        {"ask", ask_master},
        {"apply_variable", apply_variable},
        {"partition", partition_read},
        {"pack", pack_value},
        {"unpack", unpack_value},
        {"mask", mask_text},
        {"quantity", read_quantity},
        {"c_libs", give_c_libs},
        {"run_job", run_job},
        {"rehearse", rehearse},
        {"source", give_source},
        {"show", show_page},
        {NULL, NULL},
    };
    luaL_newlibtable(L, FUNCTIONS);
    lua_pushlightuserdata(L, native);
    luaL_setfuncs(L, FUNCTIONS, 1);
    add_enums(L);
}

/* The connection goes too, since a client keeps the master alive. */
void native_settle(struct native *native) {
    set_rehearsing(native, false);
    end_call(native);
    remote_close(native->remote);
    native->remote = NULL;
    arena_free(&native->arena);
    value_codec_free(&native->codec);
    native->codec = (struct value_codec){0};
    buffer_free(&native->bytes);
}
