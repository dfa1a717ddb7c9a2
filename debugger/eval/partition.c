#include "debugger/eval/partition.h"

#include "core/base/encoding/key.h"
#include "debugger/eval/native.h"
#include "lua/formats/formats.h"
#include "lua/values/keys.h"

/* Gathers into the list on top of the stack. */
struct reading {
    lua_State *L;
    struct native *native;
    const struct job_shape *shape;
    lua_Integer limit;
    lua_Integer position; /* Of the last entry in the list; below 0 while some are to be passed. */
};

static bool is_full(const struct reading *reading) {
    return reading->position >= reading->limit;
}

static int push_formatted(lua_State *L) {
    formats_push_record(L, lua_touserdata(L, 1), lua_touserdata(L, 2));
    return 1;
}

/* A malformed record comes as its text, so that it does not hide its neighbours. [-0, +1, m] */
static void push_text_record(const struct reading *reading, const struct record *record) {
    lua_State *L = reading->L;
    lua_pushcfunction(L, push_formatted);
    lua_pushlightuserdata(L, (void *)reading->shape);
    lua_pushlightuserdata(L, (void *)record);
    if (lua_pcall(L, 2, 1, 0) == LUA_OK) return;
    lua_pop(L, 1);
    stack_push_slice(L, record->bytes);
}

static void add_record(struct reading *reading, const struct record *record) {
    lua_State *L = reading->L;
    if (++reading->position <= 0) return;
    if (record->kind == RECORD_TEXT) {
        push_text_record(reading, record);
    } else if (record->kind == RECORD_INTEGER) {
        lua_pushinteger(L, record->integer);
    } else {
        value_push(L, record->bytes);
    }
    lua_rawseti(L, -2, reading->position);
}

static void add_item(struct reading *reading, const struct item *item) {
    lua_State *L = reading->L;
    if (++reading->position <= 0) return;
    lua_createtable(L, 0, 2);
    if (!key_is_absent(item->key)) {
        key_push(L, item->key, &reading->native->bytes);
        lua_setfield(L, -2, "key");
    }
    value_push(L, item->value);
    lua_setfield(L, -2, "value");
    if (item->input) {
        lua_pushstring(L, item->input);
        lua_setfield(L, -2, "input");
    }
    lua_rawseti(L, -2, reading->position);
}

static bool refuse_flaw(const struct halt *flaw, struct error *err) {
    return error_set(err, "%.*s", (int)flaw->message.size, flaw->message.data);
}

static bool add_items(struct reading *reading) {
    struct source *source = reading->native->source;
    struct error *err = &reading->native->err;
    while (!is_full(reading)) {
        struct item item;
        const struct halt *flaw = NULL;
        enum item_outcome outcome = source->next_item(source, &item, &flaw, err);
        if (outcome == ITEM_END) break;
        if (outcome == ITEM_FAILED) return flaw && refuse_flaw(flaw, err);
        add_item(reading, &item);
    }
    return true;
}

static bool add_records(struct reading *reading, uint32_t phase) {
    struct source *source = reading->native->source;
    struct error *err = &reading->native->err;
    while (!is_full(reading)) {
        struct source_record record;
        uint64_t filtered;
        enum source_outcome outcome = source->next(source, UINT64_MAX, &record, &filtered, err);
        if (outcome != SOURCE_RECORD) return outcome == SOURCE_END;
        if (record.flaw) return refuse_flaw(record.flaw, err);
        if (phase_kind(phase) == PHASE_MAP) {
            add_record(reading, &record.record);
        } else if (!add_items(reading)) {
            return false;
        }
    }
    return true;
}

int partition_read(lua_State *L) {
    struct native *native = native_enter(L);
    struct task_request request;
    native_read_struct(L, native, 1, &task_request_schema, &native->arena, &request);
    struct reading reading = {L, native, NULL, luaL_checkinteger(L, 2), -luaL_checkinteger(L, 3)};
    struct assignment *task = arena_zeroed(&native->arena, 1, sizeof *task);
    if (!native_ask(native, MESSAGE_GET_TASK, &request, MESSAGE_TASK, task)) {
        return native_raise(L, native);
    }
    reading.shape = &task->version.shape;
    formats_forget(L);
    native->source = remote_source(native->remote, task);
    lua_newtable(L);
    return add_records(&reading, request.phase) ? 1 : native_raise(L, native);
}
