/* Lua's standard library as jobs see it. standard.c lists every departure from the stock one. */
#pragma once

#include <lua.h>
#include <stdbool.h>

struct host;

/* The functions that darn replaces. */
enum stock_function {
    STOCK_CLOSE,
    STOCK_RESUME,
    STOCK_WRAP,
    STOCK_RANDOM,
    STOCK_RANDOMSEED,
    STOCK_EXIT,
    STOCK_SETLOCALE,
    STOCK_GMATCH,
    STOCK_MATCH,
    STOCK_SORT,
    STOCK_FUNCTION_COUNT,
};

struct standard {
    /* A replacement has the upvalues of its stock function, so it can run that in its own frame as
     * a plain C call, at no cost and with the same errors. */
    lua_CFunction stock[STOCK_FUNCTION_COUNT];
    char *first_locale; /* Set once the job has used os.setlocale. */
    bool shows_warnings;
    bool is_mid_warning;
};

/* [-0, +0, m] */
void standard_open(lua_State *L);
/* Settles what the closed state has left in the process: buffered output, and the locale. */
void standard_close(struct host *host);
