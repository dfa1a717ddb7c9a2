/* loadfile, dofile, and `require` of what is installed on the machine. */
#include "lua/host/state.h"
#include "lua/journal/handles.h"

#include <errno.h>

/* The upvalues of a searcher. The first is where the stock ones expect it. */
enum { PACKAGE_UPVALUE = 1, STOCK_UPVALUE, FIRST_PATH_UPVALUE };

static int close_source(lua_State *L) {
    fclose(((luaL_Stream *)lua_touserdata(L, 1))->f);
    return 0;
}

/* Pushes the rest of `file`. Returns 0 or an errno. [-0, +1, m] */
static int push_contents(lua_State *L, FILE *file) {
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (size_t count = 1; count > 0; luaL_addsize(&text, count)) {
        count = fread(luaL_prepbuffer(&text), 1, LUAL_BUFFERSIZE, file);
        if (ferror(file)) break;
    }
    int failure = ferror(file) ? errno : 0;
    luaL_pushresult(&text);
    return failure;
}

/* Pushes the text of the file, or of standard input if `path` is NULL, or else pushes why not.
 * [-0, +1, m] */
static bool push_source(lua_State *L, const char *path) {
    luaL_Stream *owner = handle_push(L, sizeof *owner);
    owner->f = path ? handle_open(journal_of(L), path, "r") : journal_of(L)->input;
    if (owner->f && path) owner->closef = close_source;
    int failure = owner->f ? push_contents(L, owner->f) : errno;
    if (owner->closef) fclose(owner->f);
    owner->closef = NULL;
    if (failure) {
        if (owner->f) lua_pop(L, 1);
        lua_pushfstring(L, "cannot %s %s: %s", owner->f ? "read" : "open", path ? path : "stdin",
                        strerror(failure));
    }
    lua_remove(L, -2);
    return !failure;
}

/* luaL_loadfilex(), through the journal. [-0, +1, m] */
static bool push_chunk(lua_State *L, const char *path, const char *mode) {
    if (!push_source(L, path)) return false;
    struct slice text = stack_slice(L, -1);
    struct slice code = modules_code_of(&(struct source_file){.text = text});
    bool follows_comment = memchr(text.data, '#', text.size - code.size);
    if (follows_comment && slice_starts_with(code, slice_of_text("\n" LUA_SIGNATURE))) {
        code = slice_after(code, 1);
    }
    const char *name = path ? lua_pushfstring(L, "@%s", path) : lua_pushliteral(L, "=stdin");
    bool is_loaded = luaL_loadbufferx(L, code.data, code.size, name, mode) == LUA_OK;
    lua_replace(L, -3);
    lua_pop(L, 1);
    return is_loaded;
}

static int load_file(lua_State *L) {
    const char *path = luaL_optstring(L, 1, NULL), *mode = luaL_optstring(L, 2, NULL);
    bool has_environment = !lua_isnone(L, 3);
    if (!push_chunk(L, path, mode)) {
        luaL_pushfail(L);
        lua_insert(L, -2);
        return 2;
    }
    if (has_environment) {
        lua_pushvalue(L, 3);
        if (!lua_setupvalue(L, -2, 1)) lua_pop(L, 1);
    }
    return 1;
}

static int count_results(lua_State *L, int status, lua_KContext context) {
    (void)status;
    (void)context;
    return lua_gettop(L) - 1;
}

static int do_file(lua_State *L) {
    const char *path = luaL_optstring(L, 1, NULL);
    lua_settop(L, 1);
    if (!push_chunk(L, path, NULL)) return lua_error(L);
    lua_callk(L, 0, LUA_MULTRET, 0, count_results);
    return count_results(L, LUA_OK, 0);
}

/* Pushes the first readable file among `templates`, or else a list of them all. [-0, +1, m] */
static bool push_found(lua_State *L, const char *stem, const char *templates) {
    int result = lua_gettop(L) + 1;
    const char *paths = luaL_gsub(L, templates, LUA_PATH_MARK, stem);
    for (const char *rest = paths; *rest; lua_pop(L, 1)) {
        size_t size = strcspn(rest, LUA_PATH_SEP);
        FILE *file = handle_open(journal_of(L), lua_pushlstring(L, rest, size), "r");
        if (file) {
            fclose(file);
            lua_replace(L, result);
            return true;
        }
        rest += size + (rest[size] != '\0');
    }
    lua_pushfstring(L, "no file '%s'", luaL_gsub(L, paths, LUA_PATH_SEP, "'\n\tno file '"));
    lua_replace(L, result);
    lua_settop(L, result);
    return false;
}

static int search_path(lua_State *L) {
    const char *name = luaL_checkstring(L, 1), *templates = luaL_checkstring(L, 2);
    const char *separator = luaL_optstring(L, 3, "."), *slash = luaL_optstring(L, 4, LUA_DIRSEP);
    if (push_found(L, *separator ? luaL_gsub(L, name, separator, slash) : name, templates))
        return 1;
    luaL_pushfail(L);
    lua_insert(L, -2);
    return 2;
}

/* Returns that field of `package`, which stays on the stack. A replay searches where the recording
 * machine did, whatever its own LUA_PATH is. [-0, +(1|2|3), v] */
static const char *push_templates(lua_State *L, const char *field) {
    struct journal *journal = journal_of(L);
    lua_getfield(L, lua_upvalueindex(PACKAGE_UPVALUE), field);
    const char *templates = lua_tostring(L, -1);
    if (!templates) luaL_error(L, "'package.%s' must be a string", field);
    struct slice first = stack_slice(L, lua_upvalueindex(FIRST_PATH_UPVALUE));
    struct question question = {.topic = TOPIC_SEARCH_PATH, .subject = slice_of_text(field)};
    struct answer answer = {.text = first};
    if (journal_is_recording(journal)) journal_keep(journal, &question, &answer);
    if (journal->mode != MODE_REPLAY || first.size == 0) return templates;
    if (!journal_recall(journal, &question, &answer)) return templates;
    stack_push_slice(L, answer.text);
    return luaL_gsub(L, templates, first.data, lua_tostring(L, -1));
}

/* [-0, +(1 or more), v] */
static bool push_module_file(lua_State *L, const char *name, const char *field) {
    const char *stem = luaL_gsub(L, name, ".", LUA_DIRSEP);
    return push_found(L, stem, push_templates(L, field));
}

static int search_lua(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    if (!push_module_file(L, name, "path")) return 1;
    const char *path = lua_tostring(L, -1);
    if (!push_chunk(L, path, NULL)) {
        return luaL_error(L, "error loading module '%s' from file '%s':\n\t%s", name, path,
                          lua_tostring(L, -1));
    }
    lua_insert(L, -2);
    return 2;
}

void journal_admit_c_module(lua_State *L, const char *name) {
    struct journal *journal = journal_of(L);
    struct question question = {.topic = TOPIC_C_MODULE, .subject = slice_of_text(name)};
    if (journal_is_recording(journal)) {
        journal_expect_effect(journal);
        journal_keep(journal, &question, &(struct answer){0});
    } else if (!journal->allows_c_modules) {
        journal_halt(journal, &question,
                     "whose effects darn cannot hold back, so it is not replayed unless allowed");
        journal_raise(L);
    }
}

/* The stock searcher loads the module, as it is installed on this machine. */
static int search_c_file(lua_State *L, const char *name) {
    if (!push_module_file(L, name, "cpath")) return 1;
    journal_admit_c_module(L, name);
    lua_settop(L, 1);
    return lua_tocfunction(L, lua_upvalueindex(STOCK_UPVALUE))(L);
}

static int search_c(lua_State *L) {
    return search_c_file(L, luaL_checkstring(L, 1));
}

static int search_c_root(lua_State *L) {
    const char *name = luaL_checkstring(L, 1), *dot = strchr(name, '.');
    return dot ? search_c_file(L, lua_pushlstring(L, name, (size_t)(dot - name))) : 0;
}

static int load_library(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    luaL_checkstring(L, 2);
    journal_admit_c_module(L, path);
    return journal_run_stock(L);
}

/* Lua's own searchers are those whose upvalue is `package`. [-0, +0, m] */
static void replace_searchers(lua_State *L) {
    static const luaL_Reg SEARCHERS[] = {
        {"preload", NULL}, {"path", search_lua}, {"cpath", search_c}, {"cpath", search_c_root}};
    lua_getglobal(L, "package");
    int package = lua_gettop(L), searchers = package + 1;
    lua_getfield(L, package, "searchers");
    const luaL_Reg *next = SEARCHERS;
    for (int i = 1; lua_rawgeti(L, searchers, i) != LUA_TNIL; i++, lua_settop(L, searchers)) {
        if (!lua_getupvalue(L, -1, 1) || !lua_rawequal(L, -1, package)) continue;
        const luaL_Reg *searcher = next++;
        if (!searcher->func) continue;
        lua_insert(L, -2);
        lua_getfield(L, package, searcher->name);
        lua_pushcclosure(L, searcher->func, FIRST_PATH_UPVALUE);
        lua_rawseti(L, searchers, i);
    }
    lua_settop(L, package - 1);
}

void loading_install(lua_State *L) {
    journal_wrap(L, LUA_GNAME,
                 (luaL_Reg[]){{"loadfile", load_file}, {"dofile", do_file}, {NULL, NULL}});
    journal_wrap(
        L, "package",
        (luaL_Reg[]){{"searchpath", search_path}, {"loadlib", load_library}, {NULL, NULL}});
    replace_searchers(L);
}
