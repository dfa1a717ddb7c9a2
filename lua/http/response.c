#include "lua/http/response.h"

#include "core/base/text.h"
#include "lua/host/state.h"
#include "lua/http/masking.h"
#include "lua/json/decode.h"

#include <ctype.h>

enum { TITLE_EXCERPT_BYTES = 500, BODY_EXCERPT_BYTES = 300 };

static const char *advise(uint32_t status) {
    if (status == 401 || status == 403) return "check the password or token";
    if (status == 429) return "lower the rate with darn.config.http_rate";
    if (status >= 500) return "try again once the server is well";
    if (status / 100 == 3) return "this redirect is not safe to follow, so use the final URL";
    return NULL;
}

/* [-0, +0, v] */
static void raise_outcome(lua_State *L, struct http_call *call, const struct http_request *request,
                          const struct http_outcome *outcome) {
    const char *title = masking_title(L, call, request), *advice = advise(outcome->status);
    struct slice body = masking_apply(L, call, request, outcome->body);
    struct buffer *text = &call->text;
    text->size = 0;
    text_append_excerpt(text, slice_of_text(title), TITLE_EXCERPT_BYTES);
    buffer_append_text(text, ": ");
    if (outcome->failure) {
        text_append_printable(text, body, false);
    } else {
        buffer_format(text, "status %u%s", outcome->status, body.size ? ": " : "");
        text_append_excerpt(text, body, BODY_EXCERPT_BYTES);
        buffer_format(text, "; %s%sgive accept = {%u} to handle it", advice ? advice : "",
                      advice ? ", or " : "", outcome->status);
    }
    luaL_where(L, 1);
    lua_pushfstring(L, "darn.http: %s", buffer_text(text));
    lua_concat(L, 2);
    capture_raise(L, outcome->failure ? UINT32_MAX : outcome->status);
}

/* [-0, +1, m] */
static void push_lower_case(lua_State *L, struct slice name) {
    luaL_Buffer lower;
    luaL_buffinit(L, &lower);
    for (size_t i = 0; i < name.size; i++) {
        luaL_addchar(&lower, (char)tolower((unsigned char)name.data[i]));
    }
    luaL_pushresult(&lower);
}

static int index_headers(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    if (lua_type(L, 2) != LUA_TSTRING) return 0;
    push_lower_case(L, stack_slice(L, 2));
    lua_rawget(L, 1);
    return 1;
}

/* The body is parsed when `json` is first read. */
static int index_response(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    if (lua_type(L, 2) != LUA_TSTRING || strcmp(lua_tostring(L, 2), "json") != 0) return 0;
    lua_pushliteral(L, "body");
    lua_rawget(L, 1);
    struct error *err = &host_of(L)->error;
    if (!json_push(L, stack_slice(L, -1), NULL, err)) {
        return luaL_error(L, "darn.http: the response is not JSON: %s; look at its 'body'",
                          err->message);
    }
    lua_pushvalue(L, 2);
    lua_pushvalue(L, -2);
    lua_rawset(L, 1);
    return 1;
}

/* [-0, +1, m] */
static void push_table(lua_State *L, const char *kind, lua_CFunction index) {
    lua_createtable(L, 0, 4);
    if (luaL_newmetatable(L, kind)) {
        lua_pushcfunction(L, index);
        lua_setfield(L, -2, "__index");
    }
    lua_setmetatable(L, -2);
}

/* [-0, +1, m] */
static void push_headers(lua_State *L, struct slice lines) {
    push_table(L, "darn.http.headers", index_headers);
    while (lines.size > 0) {
        struct slice line = slice_take_line(&lines);
        const char *colon = memchr(line.data, ':', line.size);
        if (!colon) continue;
        size_t name_bytes = (size_t)(colon - line.data);
        stack_push_slice(L, slice_at_most(line, name_bytes));
        lua_pushvalue(L, -1);
        bool is_repeated = lua_rawget(L, -3) != LUA_TNIL;
        if (!is_repeated) lua_pop(L, 1);
        if (is_repeated) lua_pushliteral(L, ", ");
        stack_push_slice(L, slice_after(line, name_bytes + 1));
        if (is_repeated) lua_concat(L, 3);
        lua_rawset(L, -3);
    }
}

void response_push(lua_State *L, struct http_call *call, const struct http_request *request,
                   const struct http_outcome *outcome) {
    if (!http_request_accepts(request, outcome->status)) raise_outcome(L, call, request, outcome);
    push_table(L, "darn.http.response", index_response);
    lua_pushinteger(L, outcome->status);
    lua_setfield(L, -2, "status");
    push_headers(L, outcome->headers);
    lua_setfield(L, -2, "headers");
    stack_push_slice(L, outcome->body);
    lua_setfield(L, -2, "body");
}
