/* Each piece ends in a NUL: a name and a type for each column, an empty name, and the values. */
#include "lua/postgres/result.h"

#include "core/base/text.h"
#include "lua/postgres/decode.h"
#include "lua/values/stack.h"

#include <stdlib.h>

static const char NULL_PIECE[] = "\xff"; /* No UTF-8 text has this byte. */

static void append_piece(struct buffer *out, const char *text) {
    buffer_append(out, text, strlen(text) + 1);
}

void result_append(struct buffer *out, const PGresult *result) {
    int columns = libpq.PQnfields(result), rows = libpq.PQntuples(result);
    if (rows == 0 || columns == 0) return;
    for (int column = 0; column < columns; column++) {
        append_piece(out, libpq.PQfname(result, column));
        text_append_integer(out, libpq.PQftype(result, column));
        buffer_append_byte(out, '\0');
    }
    append_piece(out, "");
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            bool is_null = libpq.PQgetisnull(result, row, column);
            append_piece(out, is_null ? NULL_PIECE : libpq.PQgetvalue(result, row, column));
        }
    }
}

static struct slice take_piece(struct slice *text) {
    if (text->size == 0) return slice_of_text("");
    struct slice piece = {text->data, strnlen(text->data, text->size)};
    *text = slice_after(*text, piece.size + (piece.size < text->size));
    return piece;
}

/* Pushes each column's name and type. [-0, +2n, v] */
static int push_columns(lua_State *L, struct slice *text) {
    int count = 0;
    for (struct slice name; (name = take_piece(text)).size > 0; count++) {
        luaL_checkstack(L, LUA_MINSTACK, "too many columns");
        stack_push_slice(L, name);
        for (int earlier = 1; earlier <= count; earlier++) {
            if (!lua_rawequal(L, -1, -1 - 2 * earlier)) continue;
            luaL_error(L, "darn.pg: two columns are named '%s'; rename one with AS", name.data);
        }
        lua_pushinteger(L, strtoll(take_piece(text).data, NULL, 10));
    }
    return count;
}

void result_push(lua_State *L, struct slice text) {
    lua_newtable(L);
    int list = lua_gettop(L);
    int columns = push_columns(L, &text);
    for (lua_Integer row = 1; text.size > 0 && columns > 0; row++) {
        lua_createtable(L, 0, columns);
        for (int name = list + 1; name < list + 2 * columns; name += 2) {
            struct slice value = take_piece(&text);
            if (slice_equal(value, slice_of_text(NULL_PIECE))) value = (struct slice){0};
            lua_pushvalue(L, name);
            postgres_push_value(L, (uint32_t)lua_tointeger(L, name + 1), value);
            lua_rawset(L, -3);
        }
        lua_rawseti(L, list, row);
    }
    lua_settop(L, list);
}
