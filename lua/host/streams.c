#include "lua/host/streams.h"

#include "core/base/encoding/key.h"
#include "lua/host/state.h"
#include "lua/values/keys.h"

/* Every iterator's first upvalue is the number of its record. */
enum { RECORD_UPVALUE = 1, FOLDED_UPVALUE = 2 };

const struct item *stream_peek(lua_State *L) {
    struct host *host = host_of(L);
    struct stream *stream = &host->stream;
    if (!stream->is_holding && !stream->has_ended) {
        enum item_outcome outcome = host->driver->next_item(host->driver, &stream->item);
        stream->is_holding = outcome == ITEM_FOUND;
        stream->has_ended = !stream->is_holding;
        if (outcome == ITEM_FAILED) hook_doom(L, DOOM_SILENT);
    }
    return stream->is_holding ? &stream->item : NULL;
}

void stream_push_value(lua_State *L) {
    struct host *host = host_of(L);
    host->stream.is_holding = false;
    value_push(L, host->stream.item.value);
}

void stream_skip(lua_State *L) {
    host_of(L)->stream.is_holding = false;
}

/* Pushes the name of the item's input if it has one, and returns how many that makes.
 * [-0, +(0|1), m] */
static int push_input(lua_State *L, const struct item *item) {
    if (item->input) lua_pushstring(L, item->input);
    return item->input != NULL;
}

void stream_combine(lua_State *L) {
    host_push_function(L, SITE_COMBINE);
    lua_insert(L, -3);
    lua_call(L, 2, 1);
    if (lua_isnil(L, -1)) {
        luaL_error(L, "combine returned nil; it must return what its two arguments add up to");
    }
}

/* Folds the rest of a split, and says whether the key goes on into another. [-0, +1, e] */
static bool fold_split(lua_State *L) {
    stream_push_value(L);
    for (const struct item *item; (item = stream_peek(L)) && !item->starts_key;) {
        if (item->starts_split) return true;
        stream_push_value(L);
        stream_combine(L);
    }
    return false;
}

static int fold_key(lua_State *L) {
    for (bool has_more = fold_split(L); has_more;) {
        has_more = fold_split(L);
        stream_combine(L);
    }
    return 1;
}

/* Pushes the fold of the key whose first item stream_peek() found. A failure has used up items, so
 * it dooms the record: code that caught it would go on without them. [-0, +1, v] */
static void push_folded(lua_State *L) {
    struct host *host = host_of(L);
    enum site site = host->site;
    enum emit_rule emit_rule = host->emit_rule;
    host->site = SITE_COMBINE;
    host->emit_rule = EMIT_NOTHING;
    lua_pushcfunction(L, capture_handler);
    lua_pushcfunction(L, fold_key);
    if (lua_pcall(L, 0, 1, -2) != LUA_OK) hook_doom(L, DOOM_HALT);
    lua_remove(L, -2);
    host->site = site;
    host->emit_rule = emit_rule;
}

/* [-0, +0, v] */
static void require_own_record(lua_State *L) {
    const struct host *host = host_of(L);
    if ((uint64_t)lua_tointeger(L, lua_upvalueindex(RECORD_UPVALUE)) != host->record) {
        luaL_error(L, "this iterator belongs to a call that has returned; copy what you need into "
                      "a table during that call");
    }
    if (host->site == SITE_COMBINE) {
        luaL_error(L, "combine cannot read the iterator that it feeds; use its two arguments");
    }
}

static int next_value(lua_State *L) {
    require_own_record(L);
    const struct item *item = stream_peek(L);
    if (!item) {
        lua_pushnil(L);
        return 1;
    }
    stream_push_value(L);
    return 1 + push_input(L, item);
}

static int next_folded_value(lua_State *L) {
    require_own_record(L);
    lua_pushvalue(L, lua_upvalueindex(FOLDED_UPVALUE));
    lua_pushnil(L);
    lua_replace(L, lua_upvalueindex(FOLDED_UPVALUE));
    return 1;
}

static int next_item(lua_State *L, void (*push)(lua_State *L)) {
    require_own_record(L);
    const struct item *item = stream_peek(L);
    if (!item) {
        lua_pushnil(L);
        return 1;
    }
    bool has_key = !key_is_absent(item->key);
    if (has_key) key_push(L, item->key, &host_of(L)->key_text);
    push(L);
    return has_key + 1 + (push == push_folded ? 0 : push_input(L, item));
}

static int next_plain_item(lua_State *L) {
    return next_item(L, stream_push_value);
}

static int next_folded_item(lua_State *L) {
    return next_item(L, push_folded);
}

void stream_restart(lua_State *L) {
    struct stream *stream = &host_of(L)->stream;
    stream->is_holding = stream->has_ended = false;
}

void stream_push_values(lua_State *L, bool combines) {
    stream_restart(L);
    lua_pushinteger(L, (lua_Integer)host_of(L)->record);
    if (combines && stream_peek(L)) {
        push_folded(L);
        lua_pushcclosure(L, next_folded_value, 2);
    } else {
        lua_pushcclosure(L, next_value, 1);
    }
}

void stream_push_items(lua_State *L, bool combines) {
    stream_restart(L);
    lua_pushinteger(L, (lua_Integer)host_of(L)->record);
    lua_pushcclosure(L, combines ? next_folded_item : next_plain_item, 1);
}

/* [-0, +0, v] */
static void pass_values_on(lua_State *L, struct slice key) {
    struct host *host = host_of(L);
    for (const struct item *item; (item = stream_peek(L)); stream_skip(L)) {
        struct datum value = datum_of(item->value);
        if (!host->driver->emit(host->driver, key, &value)) hook_doom(L, DOOM_SILENT);
        if (host_wants_hook(host)) hook_check(L);
    }
}

void stream_emit_values(lua_State *L, struct slice key, bool combines) {
    stream_restart(L);
    if (!combines) {
        pass_values_on(L, key);
        return;
    }
    while (stream_peek(L)) {
        push_folded(L);
        host_of(L)->site = SITE_COMBINE; /* There is no other job code to blame. */
        emit_combined(L, key, -1);
        lua_pop(L, 1);
    }
}
