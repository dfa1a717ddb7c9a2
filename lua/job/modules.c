#include "lua/job/modules.h"

#include "lua/host/state.h"
#include "lua/journal/calls.h"
#include "storage/side/store.h"

struct slice modules_code_of(const struct source_file *file) {
    struct slice mark = slice_of_text("\xef\xbb\xbf");
    struct slice code = file->text;
    if (slice_starts_with(code, mark)) code = slice_after(code, mark.size);
    if (code.size == 0 || code.data[0] != '#') return code;
    const char *newline = memchr(code.data, '\n', code.size);
    return slice_after(code, newline ? (size_t)(newline - code.data) : code.size);
}

void modules_push_chunk(lua_State *L, const struct source_file *file) {
    struct slice code = modules_code_of(file);
    if (slice_starts_with(code, slice_of_text(LUA_SIGNATURE))) {
        luaL_error(L, "%s: this is compiled Lua; darn needs the source text", file->name);
    }
    const char *chunk_name = lua_pushfstring(L, "@%s", file->name);
    if (luaL_loadbufferx(L, code.data, code.size, chunk_name, "t") != LUA_OK) lua_error(L);
    lua_remove(L, -2);
}

const struct side_file *modules_find_c(const struct version *version, struct slice name) {
    LIST_EACH (file, &version->c_modules) {
        if (slice_equal(slice_of_text(file->key), name)) return file;
    }
    return NULL;
}

/* The file of "a" may also hold "a.b". The upvalue is the stock package.loadlib. While inspection
 * makes a version, a module that the run does not keep yet is loaded from where it was found. */
static int search_c_modules(lua_State *L, const char *name) {
    struct host *host = host_of(L);
    const struct side_file *exact = modules_find_c(host->version, slice_of_text(name));
    const struct side_file *file =
        exact ?: modules_find_c(host->version, (struct slice){name, strcspn(name, ".")});
    if (!file) return 0;
    if (host->journal) journal_admit_c_module(L, name);
    const char *stem = luaL_gsub(L, lua_pushlstring(L, name, strcspn(name, "-")), ".", "_");
    const char *folder = host->settings->side_folder ?: "";
    lua_pushvalue(L, lua_upvalueindex(1));
    if (host->finder && !side_is_kept(folder, file)) {
        lua_pushstring(L, file->path);
    } else {
        lua_pushfstring(L, "%s/%s", folder, file->digest);
    }
    lua_pushfstring(L, "luaopen_%s", stem);
    lua_call(L, 2, 3);
    if (lua_isfunction(L, -3)) {
        lua_pop(L, 2);
        lua_pushstring(L, file->name);
        return 2;
    }
    if (!exact && strcmp(lua_tostring(L, -1), "init") == 0) return 0;
    return luaL_error(L, "error loading module '%s' from file '%s':\n\t%s", name, file->name,
                      lua_tostring(L, -2));
}

static int search_version(lua_State *L) {
    const struct host *host = host_of(L);
    const char *name = luaL_checkstring(L, 1);
    if (!*name) return 0; /* That would be the job. */
    const struct source_file *file = version_module(host->version, name);
    if (!file && host->finder) file = host->finder->find(host->finder, L, name);
    if (!file) return search_c_modules(L, name);
    modules_push_chunk(L, file);
    lua_pushstring(L, file->name);
    return 2;
}

/* Pushes the job's folder and the libs, for a sentence. [-0, +1, m] */
static const char *push_folders(lua_State *L) {
    const struct host *host = host_of(L);
    luaL_Buffer folders;
    luaL_buffinit(L, &folders);
    luaL_addstring(&folders, "beside ");
    luaL_addstring(&folders, host->version->files.items[0].name);
    LIST_EACH (lib, &host->settings->libs) {
        luaL_addstring(&folders, ", in ");
        luaL_addstring(&folders, *lib);
    }
    luaL_pushresult(&folders);
    return lua_tostring(L, -1);
}

/* The last searcher, which replaces Lua's list of a dozen paths with one sentence. Its upvalue is
 * the list of searchers, since the job may have added its own after this one. */
static int report_missing(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    lua_rawgeti(L, lua_upvalueindex(1), (lua_Integer)lua_rawlen(L, lua_upvalueindex(1)));
    bool is_last = lua_tocfunction(L, -1) == report_missing;
    const char *stem = luaL_gsub(L, name, ".", "/");
    const char *advice = lua_pushfstring(
        L,
        "darn looked for %s.lua and %s/init.lua %s and among the installed modules; add the file "
        "or a --lib, and in a run `darn patch` ships new files",
        stem, stem, push_folders(L));
    return is_last ? luaL_error(L, "module '%s' not found: %s", name, advice) : 1;
}

static void add_c_libs(luaL_Buffer *path, const struct settings *settings) {
    LIST_EACH (lib, &settings->libs) {
        if (**lib != '/') {
            luaL_addstring(path, settings->directory);
            luaL_addchar(path, '/');
        }
        luaL_addstring(path, *lib);
        luaL_addstring(path, "/?.so;");
    }
}

void modules_push_c_libs(lua_State *L) {
    luaL_Buffer path;
    luaL_buffinit(L, &path);
    add_c_libs(&path, host_of(L)->settings);
    luaL_pushresult(&path);
}

/* Drops from a search path of `package`, on top, all that is relative to the current directory, and
 * puts the user's `templates` before the rest. [-0, +0, m] */
static void set_search_path(lua_State *L, const char *field, const char *templates,
                            bool has_c_libs) {
    lua_getfield(L, -1, field);
    const char *rest = lua_tostring(L, -1);
    luaL_Buffer path;
    luaL_buffinit(L, &path);
    if (has_c_libs) add_c_libs(&path, host_of(L)->settings);
    if (templates && *templates) {
        luaL_addstring(&path, templates);
        luaL_addchar(&path, ';');
    }
    while (*rest) {
        size_t size = strcspn(rest, ";");
        if (*rest == '/') {
            luaL_addlstring(&path, rest, size);
            luaL_addchar(&path, ';');
        }
        rest += size + (rest[size] == ';');
    }
    if (luaL_bufflen(&path) > 0) luaL_buffsub(&path, 1);
    luaL_pushresult(&path);
    lua_setfield(L, -3, field);
    lua_pop(L, 1);
}

void modules_install(lua_State *L) {
    const struct settings *settings = host_of(L)->settings;
    lua_getglobal(L, "package");
    set_search_path(L, "path", settings->module_path, false);
    set_search_path(L, "cpath", settings->module_cpath, true);
    lua_getfield(L, -1, "searchers");
    lua_Integer count = (lua_Integer)lua_rawlen(L, -1);
    for (lua_Integer i = count; i > 1; i--) { /* package.preload stays first. */
        lua_rawgeti(L, -1, i);
        lua_rawseti(L, -2, i + 1);
    }
    lua_getfield(L, -2, "loadlib");
    lua_pushcclosure(L, search_version, 1);
    lua_rawseti(L, -2, 2);
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, report_missing, 1);
    lua_rawseti(L, -2, count + 2);
    lua_pop(L, 2);
}
