#include "lua/standard/standard.h"

#include "core/base/memory.h"
#include "lua/host/state.h"
#include "lua/standard/coroutines.h"
#include "lua/standard/sort.h"

#include <locale.h>
#include <lualib.h>
#include <stdio.h>

static int refuse_exit(lua_State *L) {
    return luaL_error(L, "a job cannot call os.exit; return to leave a record, or call error to "
                         "park it");
}

/* The locale belongs to the process, and must not reach the next state. */
static int set_locale(lua_State *L) {
    struct standard *standard = &host_of(L)->standard;
    if (!standard->first_locale) standard->first_locale = memory_copy_text(setlocale(LC_ALL, NULL));
    if (!lua_isnoneornil(L, 1)) patterns_forget(&host_of(L)->patterns);
    return host_run_stock(L, STOCK_SETLOCALE);
}

static const struct {
    const char *library;
    const char *name;
    lua_CFunction function;
} REPLACEMENTS[STOCK_FUNCTION_COUNT] = {
    [STOCK_CLOSE] = {"coroutine", "close", coroutines_close},
    [STOCK_RESUME] = {"coroutine", "resume", coroutines_resume},
    [STOCK_WRAP] = {"coroutine", "wrap", coroutines_wrap},
    [STOCK_RANDOM] = {"math", "random", random_draw},
    [STOCK_RANDOMSEED] = {"math", "randomseed", random_set_seed},
    [STOCK_EXIT] = {"os", "exit", refuse_exit},
    [STOCK_SETLOCALE] = {"os", "setlocale", set_locale},
    [STOCK_GMATCH] = {"string", "gmatch", patterns_gmatch},
    [STOCK_MATCH] = {"string", "match", patterns_match},
    [STOCK_SORT] = {"table", "sort", sort_table},
};

/* [-0, +0, m] */
static void replace(lua_State *L, enum stock_function which) {
    lua_getglobal(L, REPLACEMENTS[which].library);
    lua_getfield(L, -1, REPLACEMENTS[which].name);
    int stock = lua_gettop(L);
    host_of(L)->standard.stock[which] = lua_tocfunction(L, stock);
    int upvalues = 0;
    while (lua_getupvalue(L, stock, upvalues + 1)) upvalues++;
    lua_pushcclosure(L, REPLACEMENTS[which].function, upvalues);
    lua_setfield(L, stock - 1, REPLACEMENTS[which].name);
    lua_pop(L, 2);
}

/* As in the stock interpreter, warnings are off until warn("@on"). */
static void write_warning(void *context, const char *piece, int continues) {
    struct standard *standard = context;
    if (!standard->is_mid_warning && !continues && *piece == '@') {
        if (strcmp(piece, "@on") == 0) standard->shows_warnings = true;
        if (strcmp(piece, "@off") == 0) standard->shows_warnings = false;
        return;
    }
    if (standard->shows_warnings) {
        fprintf(stderr, "%s%s%s", standard->is_mid_warning ? "" : "Lua warning: ", piece,
                continues ? "" : "\n");
    }
    standard->is_mid_warning = continues;
}

void standard_open(lua_State *L) {
    luaL_openlibs(L);
    for (int which = 0; which < STOCK_FUNCTION_COUNT; which++) replace(L, which);
    modules_install(L);
    lua_setwarnf(L, write_warning, &host_of(L)->standard);
}

void standard_close(struct host *host) {
    fflush(stdout);
    fflush(stderr);
    if (host->standard.first_locale) setlocale(LC_ALL, host->standard.first_locale);
    free(host->standard.first_locale);
}
