#include "lua/postgres/encode.h"

#include "core/base/text.h"
#include "lua/values/stack.h"
#include "storage/postgres/text.h"

enum { DIMENSION_LIMIT = 6 }; /* The server's own. */

bool postgres_is_null(lua_State *L, int index) {
    return lua_isnoneornil(L, index) || stack_is_null(L, index);
}

/* A whole float goes without its ".0", so that 6 / 2 fits an integer column. */
static void append_number(lua_State *L, int index, struct buffer *out) {
    const lua_Number exact_limit = 0x1p53;
    int is_whole;
    lua_Integer whole = lua_tointegerx(L, index, &is_whole);
    lua_Number number = lua_tonumber(L, index);
    if (lua_isinteger(L, index) || (is_whole && -exact_limit < number && number < exact_limit)) {
        text_append_integer(out, whole);
    } else {
        text_append_float(out, number);
    }
}

static bool append_string(struct slice text, bool is_element, struct buffer *out,
                          struct error *err) {
    if (memchr(text.data, '\0', text.size)) {
        return error_set(err, "holds a NUL byte, which PostgreSQL's text cannot; for a bytea "
                              "column, pass darn.pg.bytea(value)");
    }
    (is_element ? postgres_append_element : buffer_append_slice)(out, text);
    return true;
}

static bool append_value(lua_State *L, int index, int depth, struct buffer *out, struct error *err);

static bool append_array(lua_State *L, int index, int depth, struct buffer *out,
                         struct error *err) {
    if (depth == DIMENSION_LIMIT || !lua_checkstack(L, 3)) {
        return error_set(err, "nests more than %d deep, which an array cannot", DIMENSION_LIMIT);
    }
    if (!stack_is_list(L, index)) {
        return error_set(err, "is a table that is not a list; for a json column, pass "
                              "darn.json.encode(value)");
    }
    bool ok = true;
    buffer_append_byte(out, '{');
    for (lua_Unsigned i = 1; ok && i <= lua_rawlen(L, index); i++) {
        if (i > 1) buffer_append_byte(out, ',');
        lua_rawgeti(L, index, (lua_Integer)i);
        if (stack_is_null(L, -1)) {
            buffer_append_text(out, "NULL");
        } else {
            ok = append_value(L, lua_gettop(L), depth + 1, out, err);
        }
        lua_pop(L, 1);
    }
    buffer_append_byte(out, '}');
    return ok;
}

static bool append_value(lua_State *L, int index, int depth, struct buffer *out,
                         struct error *err) {
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN: buffer_append_text(out, lua_toboolean(L, index) ? "true" : "false"); break;
    case LUA_TNUMBER: append_number(L, index, out); break;
    case LUA_TSTRING: return append_string(stack_slice(L, index), depth > 0, out, err);
    case LUA_TTABLE: return append_array(L, index, depth, out, err);
    default:
        return error_set(err, "is %s; pass a boolean, number, string or list",
                         stack_kind(L, index));
    }
    return true;
}

bool postgres_encode(lua_State *L, int index, struct buffer *out, struct error *err) {
    return append_value(L, lua_absindex(L, index), 0, out, err);
}
