#include "lua/http/options.h"

#include "lua/http/content.h"
#include "lua/library/options.h"
#include "lua/values/stack.h"

#include <math.h>

enum {
    USUAL_TIMEOUT_SECONDS = 60,
    TIMEOUT_LIMIT_SECONDS = 86400,
    USUAL_RETRIES = 3,
    RETRY_LIMIT = 100,
    USUAL_MAX_BYTES = 32 << 20,
    MAX_BYTES_LIMIT = 1 << 30,
};

static const char NAME[] = "darn.http";

/* [-0, +1, e] */
static int push_option(lua_State *L, int options, const char *name) {
    if (!lua_isnil(L, options)) return lua_getfield(L, options, name);
    lua_pushnil(L);
    return LUA_TNIL;
}

lua_Integer http_options_count(lua_State *L, int options, const char *name, lua_Integer usual,
                               lua_Integer least, lua_Integer most) {
    int type = push_option(L, options, name), is_whole;
    lua_Integer count = lua_tointegerx(L, -1, &is_whole);
    lua_pop(L, 1);
    if (type == LUA_TNIL) return usual;
    if (is_whole && count >= least && count <= most) return count;
    return luaL_error(L, "%s: '%s' must be a whole number from %I to %I", NAME, name, least, most);
}

/* Each reader below has the effect [-0, +0, v]. */

static uint64_t read_timeout_ms(lua_State *L, int options) {
    double seconds = push_option(L, options, "timeout") == LUA_TNIL ? USUAL_TIMEOUT_SECONDS
                                                                    : lua_tonumber(L, -1);
    lua_pop(L, 1);
    if (!(seconds > 0 && seconds <= TIMEOUT_LIMIT_SECONDS)) {
        luaL_error(L, "%s: 'timeout' must be seconds, above 0 and up to a day", NAME);
    }
    return (uint64_t)ceil(seconds * 1000);
}

static void read_accepted(lua_State *L, struct http_call *call, int options,
                          struct http_request *request) {
    static const char WANTED[] = "%s: 'accept' must be true, or a list of statuses as in {404}";
    int type = push_option(L, options, "accept");
    if (type == LUA_TTABLE && stack_is_list(L, -1)) {
        for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(L, -1); i++) {
            lua_rawgeti(L, -1, i);
            lua_Integer status = lua_tointeger(L, -1);
            lua_pop(L, 1);
            if (status < 100 || status > 999) luaL_error(L, WANTED, NAME);
            LIST_PUSH_IN(&call->arena, &request->accepted, (uint64_t)status);
        }
    } else if (type != LUA_TNIL && type != LUA_TBOOLEAN) {
        luaL_error(L, WANTED, NAME);
    }
    request->accepts_errors = type == LUA_TBOOLEAN && lua_toboolean(L, -1);
    lua_pop(L, 1);
}

static void read_login(lua_State *L, struct http_call *call, int options,
                       struct http_request *request) {
    const char *user = options_text(L, options, NAME, "user");
    const char *password = options_text(L, options, NAME, "password");
    if (!user && !password) return;
    http_request_log_in(request, slice_of_text(user ? user : ""),
                        slice_of_text(password ? password : ""), &call->arena);
}

static void read_url(lua_State *L, struct http_call *call, int url, int options,
                     struct http_request *request) {
    if (lua_type(L, url) != LUA_TSTRING) {
        luaL_error(L, "%s: the URL is %s; make it a string", NAME, stack_kind(L, url));
    }
    if (!http_request_set_url(request, stack_slice(L, url), &call->arena, &call->err)) {
        http_call_raise(L, call);
    }
    const char *query =
        push_option(L, options, "query") == LUA_TNIL ? "" : http_content_form(L, call, "query");
    lua_pop(L, 1);
    if (!*query) return;
    size_t size = strcspn(request->url, "#");
    request->url = arena_format(&call->arena, "%.*s%c%s", (int)size, request->url,
                                memchr(request->url, '?', size) ? '&' : '?', query);
}

void http_options_read(lua_State *L, struct http_call *call, const char *method, int url,
                       int options) {
    static const char *const NAMES[] = {
        "headers", "query",   "body",      "json", "form",       "user",   "password", "accept",
        "timeout", "retries", "max_bytes", "safe", "idempotent", "method", "url",      NULL};
    options_check(L, options, NAME, NAMES);
    bool is_safe = options_switch(L, options, NAME, "safe");
    struct http_request request = {
        .timeout_ms = read_timeout_ms(L, options),
        .max_bytes = (uint64_t)http_options_count(L, options, "max_bytes", USUAL_MAX_BYTES, 0,
                                                  MAX_BYTES_LIMIT),
        .retries =
            (uint32_t)http_options_count(L, options, "retries", USUAL_RETRIES, 0, RETRY_LIMIT),
        .is_idempotent = options_switch(L, options, NAME, "idempotent") || is_safe,
    };
    const char *given = options_text(L, options, NAME, "method");
    if (!http_request_set_method(&request, slice_of_text(given ? given : method), &call->arena,
                                 &call->err)) {
        http_call_raise(L, call);
    }
    read_accepted(L, call, options, &request);
    if (!lua_isnil(L, options)) http_content_read(L, call, options, &request);
    read_login(L, call, options, &request);
    read_url(L, call, url, options, &request);
    /* A range of compressed bytes cannot be read. */
    request.decompresses = !http_request_has_header(&request, "Range");
    LIST_PUSH_IN(&call->arena, &call->requests, request);
    LIST_PUSH_IN(&call->arena, &call->are_reads, is_safe || http_request_only_reads(&request));
}
