#include "lua/host/emit.h"

#include "core/base/encoding/key.h"
#include "core/base/text.h"
#include "lua/host/state.h"
#include "lua/job/join.h"
#include "lua/values/keys.h"

#include <math.h>

enum emit_rule emit_rule_of_map(const struct stage_shape *stage) {
    if (stage->combiner == COMBINE_FUNCTION) return EMIT_KEYED;
    if (stage->combiner != COMBINE_NONE) return EMIT_KEYED_NUMBERS;
    if (stage_sorts_values(stage) && !stage->is_join) return EMIT_ANYTHING;
    return stage->reducer == REDUCE_KEYS ? EMIT_KEYED : EMIT_ANYTHING;
}

void emit_require_record(lua_State *L, const char *caller) {
    const struct host *host = host_of(L);
    if (host->emit_rule != EMIT_NOTHING) return;
    if (host->record && host->site != SITE_COMBINE) {
        luaL_error(L, "%s: a breakpoint's expression may only look", caller);
    }
    luaL_error(L, "%s: called outside a record, during %s; call it from map, reduce or finish",
               caller, site_name(host->site));
}

static int refuse_non_number(lua_State *L, int index, const char *caller) {
    const char *found = stack_kind(L, index);
    const char *advice = "emit a number, or combine with a function";
    switch (lua_type(L, index)) {
    case LUA_TSTRING: advice = "convert it with tonumber"; break;
    case LUA_TNIL: advice = "test for a missing or malformed number first"; break;
    case LUA_TNUMBER:
        found = "NaN";
        advice = "look for a 0/0 before it";
        break;
    default: break;
    }
    return luaL_error(L, "%s: combine = \"%s\" needs a number, but the value is %s; %s", caller,
                      job_combiner_name(host_of(L)->job.combiner), found, advice);
}

static void read_other_value(lua_State *L, int index, const char *caller, struct datum *value) {
    struct host *host = host_of(L);
    bool needs_number = host->emit_rule == EMIT_KEYED_NUMBERS;
    if (lua_type(L, index) == LUA_TNUMBER) {
        *value = (struct datum){.kind = DATUM_FLOAT, .real = lua_tonumber(L, index)};
        if (needs_number && isnan(value->real)) refuse_non_number(L, index, caller);
        return;
    }
    if (needs_number) refuse_non_number(L, index, caller);
    host->value.size = 0;
    if (!value_pack_within(&host->codec, L, index, "the value", PAIR_LIMIT_BYTES, &host->value,
                           &host->error)) {
        luaL_error(L, "%s: %s", caller, host->error.message);
    }
    *value = (struct datum){.kind = DATUM_PACKED, .packed = buffer_slice(&host->value)};
}

/* The datum lasts until the next is read. [-0, +0, v] */
static inline void read_value(lua_State *L, int index, const char *caller, struct datum *value) {
    if (lua_isinteger(L, index)) {
        value->kind = DATUM_INTEGER;
        value->integer = lua_tointeger(L, index);
    } else {
        read_other_value(L, index, caller, value);
    }
}

static inline bool is_too_large(size_t key_bytes, const struct datum *value) {
    return key_bytes + (value->kind == DATUM_PACKED ? value->packed.size : 0) > PAIR_LIMIT_BYTES;
}

static int refuse_size(lua_State *L, const char *caller) {
    return luaL_error(L,
                      "%s: a key and its value may take %s together, and these take more; emit "
                      "them in smaller pieces",
                      caller, text_bytes(PAIR_LIMIT_BYTES).text);
}

static const struct slice ANY_STRING_KEY = {(const char[]){KEY_STRING_TAG}, 1};

/* [-0, +0, v] */
static inline void note_keys(lua_State *L, struct slice key, size_t count) {
    const struct host *host = host_of(L);
    if (host->job.join && host->site == SITE_MAP) join_note_keys(L, key, count);
}

static int deliver(lua_State *L, struct slice key, int index, const char *caller) {
    struct driver *driver = host_of(L)->driver;
    struct datum value;
    read_value(L, index, caller, &value);
    if (is_too_large(key.size, &value)) return refuse_size(L, caller);
    note_keys(L, key, 1);
    return driver->emit(driver, key, &value) ? 0 : hook_doom(L, DOOM_SILENT);
}

static inline bool wants_sorting_keys(const struct host *host) {
    return host->job.sorts_values && host->site == SITE_MAP;
}

/* Pushes what the value at `index` sorts by. The right side of a join has nothing, which puts it
 * before the left. [-0, +?, e] */
static void push_order(lua_State *L, int index, const char *caller) {
    const struct host *host = host_of(L);
    const struct job *job = &host->job;
    if (!job_has_function(job, SITE_ORDER) || lua_isnoneornil(L, index)) return;
    if (job->join && strcmp(job->join->right, host->part.input) == 0) return;
    int top = lua_gettop(L);
    host_push_function(L, SITE_ORDER);
    lua_pushvalue(L, index);
    lua_call(L, 1, LUA_MULTRET);
    luaL_checkstack(L, 2, NULL);
    if (lua_gettop(L) > top) return;
    luaL_error(L, "%s: %s returned nothing; return what the value sorts by", caller,
               job->functions[SITE_ORDER].name);
}

/* `key` and `value` are indexes from the bottom, and `key` is 0 if there is none. Job code may run,
 * so the host's buffers are filled only after it. [-0, +0, e] */
static int deliver_sorted(lua_State *L, int key, int value, const char *caller) {
    struct host *host = host_of(L);
    int top = lua_gettop(L);
    push_order(L, value, caller);
    host->key.size = 0;
    if (!key) buffer_append_byte(&host->key, KEY_ABSENT);
    bool is_put = !key || key_part_from_lua(L, key, "the key", &host->key, &host->error);
    for (int part = top + 1; is_put && part <= lua_gettop(L); part++) {
        is_put = key_part_from_lua(L, part, "a result of order_by", &host->key, &host->error);
    }
    if (!is_put) return luaL_error(L, "%s: %s", caller, host->error.message);
    lua_settop(L, top);
    return deliver(L, buffer_slice(&host->key), value, caller);
}

static int emit_without_string_key(lua_State *L) {
    static const char absent = KEY_ABSENT;
    struct host *host = host_of(L);
    int count = lua_gettop(L);
    emit_require_record(L, "emit");
    if (count > 2) {
        return luaL_error(L,
                          "emit: got %d arguments, but takes a key and one value; put several "
                          "values in a table, or a call with several results in parentheses",
                          count);
    }
    if (count < 2 && host->emit_rule != EMIT_ANYTHING) {
        return luaL_error(L, "emit: this job groups by key, so map must call emit(key, value)");
    }
    if (wants_sorting_keys(host)) {
        return count == 2 ? deliver_sorted(L, 1, 2, "emit") : deliver_sorted(L, 0, 1, "emit");
    }
    if (count == 2) {
        host->key.size = 0;
        if (!key_from_lua(L, 1, &host->key, &host->error)) {
            return luaL_error(L, "emit: %s", host->error.message);
        }
        return deliver(L, buffer_slice(&host->key), 2, "emit");
    }
    return deliver(L, (struct slice){&absent, 1}, 1, "emit");
}

int emit_pair(lua_State *L) {
    struct host *host = host_of(L);
    if (host->emit_rule == EMIT_NOTHING || lua_gettop(L) != 2 || lua_type(L, 1) != LUA_TSTRING ||
        wants_sorting_keys(host)) {
        return emit_without_string_key(L);
    }
    struct slice key = stack_slice(L, 1);
    struct datum value;
    read_value(L, 2, "emit", &value);
    if (is_too_large(key.size, &value)) return refuse_size(L, "emit");
    note_keys(L, ANY_STRING_KEY, 1);
    return host->driver->emit_strings(host->driver, &key, 1, &value) ? 0
                                                                     : hook_doom(L, DOOM_SILENT);
}

/* [-0, +0, e] */
static void emit_each_field_sorted(lua_State *L, struct field_cutter *cutter, int index) {
    if (lua_gettop(L) < index) lua_settop(L, index);
    while (!cutter->is_finished) {
        struct slice fields[FIELD_BATCH];
        size_t count = fields_cut(cutter, fields);
        for (size_t i = 0; i < count; i++) {
            stack_push_slice(L, fields[i]);
            deliver_sorted(L, lua_gettop(L), index, "darn.emit_fields");
            lua_pop(L, 1);
        }
    }
}

void emit_each_field(lua_State *L, struct field_cutter *cutter, int index) {
    emit_require_record(L, "darn.emit_fields");
    if (wants_sorting_keys(host_of(L))) {
        emit_each_field_sorted(L, cutter, index);
        return;
    }
    struct driver *driver = host_of(L)->driver;
    struct datum value;
    read_value(L, index, "darn.emit_fields", &value);
    bool may_be_too_large = is_too_large(cutter->rest.size, &value);
    while (!cutter->is_finished) {
        struct slice fields[FIELD_BATCH];
        size_t count = fields_cut(cutter, fields);
        for (size_t i = 0; may_be_too_large && i < count; i++) {
            if (is_too_large(fields[i].size, &value)) refuse_size(L, "darn.emit_fields");
        }
        note_keys(L, ANY_STRING_KEY, count);
        if (count && !driver->emit_strings(driver, fields, count, &value)) {
            hook_doom(L, DOOM_SILENT);
        }
    }
}

void emit_combined(lua_State *L, struct slice key, int index) {
    deliver(L, key, index, "combine");
}
