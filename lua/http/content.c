#include "lua/http/content.h"

#include "core/base/text.h"
#include "lua/library/library.h"
#include "lua/values/stack.h"
#include "storage/http/url.h"

DEFINE_LIST(name_list, struct slice);

static int compare_names(const void *left, const void *right) {
    return slice_compare(*(const struct slice *)left, *(const struct slice *)right);
}

/* Of the table on top, in order. [-0, +0, v] */
static struct name_list list_names(lua_State *L, struct http_call *call, const char *option) {
    static const char WANTED[] = "darn.http: '%s' must be a table, as in {name = value}";
    struct name_list names = {0};
    if (!lua_istable(L, -1)) luaL_error(L, WANTED, option);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) luaL_error(L, WANTED, option);
        LIST_PUSH_IN(&call->arena, &names, stack_slice(L, -2));
    }
    if (names.count > 1) qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

/* The value on top as text, which lasts as long as the call. [-1, +0, v] */
static struct slice pop_text(lua_State *L, struct http_call *call, const char *option,
                             struct slice name) {
    struct buffer number = {0};
    struct slice text;
    if (lua_type(L, -1) == LUA_TNUMBER && !lua_isinteger(L, -1)) {
        text_append_float(&number, lua_tonumber(L, -1)); /* Lua would keep only 14 digits. */
        text = buffer_slice(&number);
    } else if (lua_isboolean(L, -1)) {
        text = slice_of_text(lua_toboolean(L, -1) ? "true" : "false");
    } else if (!(text = stack_slice(L, -1)).data) {
        luaL_error(L, "darn.http: '%s' in '%s' is %s; make it a string, a number or a boolean",
                   name.data, option, stack_kind(L, -1));
    }
    text = arena_copy(&call->arena, text);
    buffer_free(&number);
    lua_pop(L, 1);
    return text;
}

/* [-1, +0, v] */
static void append_parameter(lua_State *L, struct http_call *call, const char *option,
                             struct slice name) {
    struct slice value = pop_text(L, call, option, name);
    if (call->text.size > 0) buffer_append_byte(&call->text, '&');
    url_append_escaped(&call->text, name);
    buffer_append_byte(&call->text, '=');
    url_append_escaped(&call->text, value);
}

const char *http_content_form(lua_State *L, struct http_call *call, const char *option) {
    struct name_list names = list_names(L, call, option);
    call->text.size = 0;
    LIST_EACH (name, &names) {
        stack_push_slice(L, *name);
        if (lua_rawget(L, -2) != LUA_TTABLE || !stack_is_list(L, -1)) {
            append_parameter(L, call, option, *name);
            continue;
        }
        for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(L, -1); i++) {
            lua_rawgeti(L, -1, i);
            append_parameter(L, call, option, *name);
        }
        lua_pop(L, 1);
    }
    return arena_copy_text(&call->arena, buffer_text(&call->text));
}

static void add_header(lua_State *L, struct http_call *call, struct http_request *request,
                       struct slice name, struct slice value) {
    if (!http_request_add_header(request, name, value, &call->arena, &call->err)) {
        http_call_raise(L, call);
    }
}

/* From the table on top. [-0, +0, v] */
static void read_headers(lua_State *L, struct http_call *call, struct http_request *request) {
    struct name_list names = list_names(L, call, "headers");
    LIST_EACH (name, &names) {
        stack_push_slice(L, *name);
        lua_rawget(L, -2);
        add_header(L, call, request, *name, pop_text(L, call, "headers", *name));
    }
}

/* [-0, +0, v] */
static void set_body(lua_State *L, struct http_call *call, struct http_request *request,
                     struct slice body, const char *type) {
    if (request->has_body) luaL_error(L, "darn.http: give only one of 'body', 'json' and 'form'");
    request->has_body = true;
    request->body = arena_copy(&call->arena, body);
    if (http_request_has_header(request, "Content-Type")) return;
    add_header(L, call, request, slice_of_text("Content-Type"), slice_of_text(type));
}

/* Of the value on top. [-0, +1, e] */
static void push_json_text(lua_State *L) {
    library_push(L);
    lua_getfield(L, -1, "json");
    lua_getfield(L, -1, "encode");
    lua_pushvalue(L, -4);
    lua_call(L, 1, 1);
    lua_replace(L, -3);
    lua_pop(L, 1);
}

void http_content_read(lua_State *L, struct http_call *call, int options,
                       struct http_request *request) {
    int top = lua_gettop(L);
    if (lua_getfield(L, options, "headers") != LUA_TNIL) read_headers(L, call, request);
    int type = lua_getfield(L, options, "body");
    if (type == LUA_TSTRING) {
        set_body(L, call, request, stack_slice(L, -1), "application/octet-stream");
    } else if (type != LUA_TNIL) {
        luaL_error(L, "darn.http: 'body' is %s; make it a string, or give it as 'json' or 'form'",
                   stack_kind(L, -1));
    }
    if (lua_getfield(L, options, "json") != LUA_TNIL) {
        push_json_text(L);
        set_body(L, call, request, stack_slice(L, -1), "application/json");
    }
    if (lua_getfield(L, options, "form") != LUA_TNIL) {
        set_body(L, call, request, slice_of_text(http_content_form(L, call, "form")),
                 "application/x-www-form-urlencoded");
    }
    lua_settop(L, top);
}
