#include "lua/lookup/library.h"

#include "lua/host/state.h"
#include "lua/job/inputs.h"
#include "lua/library/options.h"
#include "lua/lookup/table.h"
#include "storage/side/store.h"

#include <fnmatch.h>

enum { PATH = 1, OPTIONS };

static const char NAME[] = "darn.lookup";

/* Its address is the gatherer's key in the registry. */
static const char GATHERER = 0;

/* For one call. It belongs to the process, so a Lua error leaks nothing. */
static struct arena scratch;

void lookup_gather(lua_State *L, struct side_gatherer *gatherer) {
    lua_pushlightuserdata(L, gatherer);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &GATHERER);
}

/* A compressed file has a second ending. */
static struct input_shape input_by_ending(const char *name) {
    const int flags = FNM_EXTMATCH | FNM_CASEFOLD;
    bool is_json = fnmatch("*.@(json|jsonl|ndjson)?(.@(gz|zst|xz|bz2))", name, flags) == 0;
    bool has_tabs = fnmatch("*.tsv?(.@(gz|zst|xz|bz2))", name, flags) == 0;
    return (struct input_shape){.kind = is_json ? INPUT_JSONL : INPUT_CSV,
                                .csv.separator = has_tabs ? '\t' : 0};
}

/* Fills in how the file is read. [-0, +0, v] */
static void read_options(lua_State *L, struct side_file *file) {
    options_check(L, OPTIONS, NAME, (const char *const[]){"key", "input", "many", NULL});
    file->key = options_text(L, OPTIONS, NAME, "key");
    if (!file->key)
        luaL_error(L, "%s: name the key's column, as in %s(path, { key = \"id\" })", NAME, NAME);
    file->repeats_keys = options_switch(L, OPTIONS, NAME, "many");
    if (lua_getfield(L, OPTIONS, "input") == LUA_TNIL) {
        file->input = input_by_ending(file->name);
    } else if (inputs_is_input(L, -1)) {
        inputs_describe(L, -1, &scratch, &file->input, &host_of(L)->shown);
    }
    if (file->input.kind != INPUT_CSV && file->input.kind != INPUT_JSONL)
        luaL_error(L, "%s: 'input' must be darn.csv{...} or darn.jsonl{...}", NAME);
    lua_pop(L, 1);
}

/* Fills in its path and digest. [-0, +0, v] */
static void identify(lua_State *L, const struct side_gatherer *gatherer, struct side_file *file) {
    struct host *host = host_of(L);
    const struct side_file *known = side_file_named(&host->version->side_files, file->name);
    if (!known && gatherer) known = side_file_named(&gatherer->found, file->name);
    if (known) {
        file->path = known->path;
        file->digest = known->digest;
        return;
    }
    if (!gatherer) {
        luaL_error(L,
                   "%s: %s is not part of the run; call %s at the top of the job's file, with a "
                   "name that depends only on darn.params, and darn ships it",
                   NAME, file->name, NAME);
    }
    file->path = *file->name == '/'
                     ? file->name
                     : arena_format(&scratch, "%s/%s", host->settings->directory, file->name);
    if (!side_digest(file->path, &scratch, &file->digest, &host->error))
        luaL_error(L, "%s: %s", NAME, host->error.message);
}

/* Its upvalue is a table of the lookups so far, by their encoded side files. Through that, a stage
 * that calls this reaches every side file. */
static int open_lookup(lua_State *L) {
    struct host *host = host_of(L);
    struct side_file file = {.name = luaL_checkstring(L, PATH)};
    lua_settop(L, OPTIONS);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &GATHERER);
    struct side_gatherer *gatherer = lua_touserdata(L, -1);
    arena_reset(&scratch);
    read_options(L, &file);
    identify(L, gatherer, &file);
    host->shown.size = 0;
    schema_encode(&side_file_schema, &file, &host->shown);
    stack_push_slice(L, buffer_slice(&host->shown));
    lua_pushvalue(L, -1);
    if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) return 1;
    if (gatherer && gatherer->arena) {
        schema_copy(&side_file_schema, &file, gatherer->arena, &file);
        LIST_PUSH_IN(gatherer->arena, &gatherer->found, file);
    }
    lua_copy(L, -2, -1);
    lookup_table_push(L, gatherer == NULL);
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_rawset(L, lua_upvalueindex(1));
    return 1;
}

void lookup_register(lua_State *L) {
    lua_newtable(L);
    lua_pushcclosure(L, open_lookup, 1);
    lua_setfield(L, -2, "lookup");
}
