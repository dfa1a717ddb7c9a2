#include "lua/formats/formats.h"

#include "lua/formats/csv.h"
#include "lua/formats/jsonl.h"
#include "lua/formats/narrowing.h"
#include "lua/host/state.h"
#include "lua/postgres/snapshot_rows.h"

static format_opener *const OPENERS[INPUT_RANGE] = {
    [INPUT_CSV] = csv_push_reader,
    [INPUT_JSONL] = jsonl_push_reader,
    [INPUT_POSTGRES] = snapshot_push_reader,
};

static narrow_format_opener *const NARROW_OPENERS[INPUT_RANGE] = {
    [INPUT_CSV] = csv_push_narrow_reader,
    [INPUT_JSONL] = jsonl_push_narrow_reader,
};

/* Their addresses are the registry's keys for the readers that were last used, and for the fields
 * that `map` reads, or false. */
static const char WHOLE_READER = 0, MAP_READER = 0, MAP_FIELDS = 0;

/* Pushes the reader under `key` and returns it, if it is for `file`. [-0, +(0|1), -] */
static inline struct format_reader *push_kept(lua_State *L, const void *key,
                                              const struct input_file *file) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, key);
    struct format_reader *reader = lua_touserdata(L, -1);
    if (reader && reader->file == file) return reader;
    lua_pop(L, 1);
    return NULL;
}

/* [-0, +1, v] */
static struct format_reader *push_new(lua_State *L, const void *key, format_opener *open,
                                      const struct job_shape *shape,
                                      const struct input_file *file) {
    const struct input_shape *input = shape_input(shape, file->input);
    if (!input || input->kind != file->kind) {
        luaL_error(L, "this version reads %s in another format than the run does", file->name);
    }
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    open(L, input, file);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, key);
    return lua_touserdata(L, -1);
}

void formats_push_parsed(lua_State *L, const struct job_shape *shape, const struct record *record) {
    const struct input_file *file = record->file;
    struct format_reader *reader = push_kept(L, &WHOLE_READER, file);
    if (!reader) reader = push_new(L, &WHOLE_READER, OPENERS[file->kind], shape, file);
    reader->push_record(L, reader, record->bytes);
    lua_replace(L, -2);
}

/* Pushes the set, or false. [-0, +1, m] */
static bool push_map_fields(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &MAP_FIELDS) != LUA_TNIL) return lua_istable(L, -1);
    lua_pop(L, 1);
    narrowing_push_fields(L);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &MAP_FIELDS);
    return lua_istable(L, -1);
}

static void open_for_map(lua_State *L, const struct input_shape *input,
                         const struct input_file *file) {
    bool is_narrow = push_map_fields(L) && NARROW_OPENERS[file->kind];
    (is_narrow ? NARROW_OPENERS : OPENERS)[file->kind](L, input, file);
    lua_remove(L, -2);
}

void formats_push_for_map(lua_State *L) {
    const struct host *host = host_of(L);
    const struct input_file *file = host->current.file;
    struct format_reader *reader = push_kept(L, &MAP_READER, file);
    if (!reader) reader = push_new(L, &MAP_READER, open_for_map, &host->version->shape, file);
    reader->push_record(L, reader, host->current.bytes);
    lua_replace(L, -2);
}

static int widen(lua_State *L) {
    enum { READER = 1, NARROW, WHOLE };
    const struct host *host = host_of(L);
    if (!push_kept(L, &MAP_READER, host->current.file) ||
        lua_getiuservalue(L, READER, NARROW_RECORD) != LUA_TTABLE) {
        return 0;
    }
    lua_pushnil(L);
    lua_setiuservalue(L, READER, NARROW_RECORD);
    formats_push_parsed(L, &host->version->shape, &host->current);
    if (!lua_istable(L, WHOLE)) return 0;
    for (lua_pushnil(L); lua_next(L, WHOLE); lua_settop(L, WHOLE + 1)) {
        /* A table that is there already may have been changed by `map`. */
        lua_pushvalue(L, -2);
        if (lua_rawget(L, NARROW) != LUA_TNIL) continue;
        lua_pushvalue(L, -3);
        lua_pushvalue(L, -3);
        lua_rawset(L, NARROW);
    }
    return 0;
}

void formats_widen(struct host *host) {
    const struct record *record = &host->current;
    if (!host->record || record->kind != RECORD_TEXT || formats_is_plain(record) ||
        !NARROW_OPENERS[record->file->kind]) {
        return;
    }
    lua_State *L = host->hook.threads[host->hook.depth];
    if (!lua_checkstack(L, 2)) return;
    lua_pushcfunction(L, widen);
    if (lua_pcall(L, 0, 0, 0) != LUA_OK) lua_pop(L, 1);
}

void formats_forget(lua_State *L) {
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &WHOLE_READER);
}
