#include "lua/postgres/decode.h"

#include "core/base/memory.h"
#include "core/base/plain_float.h"
#include "lua/host/state.h"
#include "lua/json/decode.h"

#include <stdlib.h>

enum form { FORM_TEXT, FORM_BOOLEAN, FORM_INTEGER, FORM_FLOAT, FORM_BYTES, FORM_JSON };

/* The oids of built-in types never change. The commonest come first. */
static const struct known_type {
    uint32_t oid, array_oid;
    enum form form;
} KNOWN_TYPES[] = {
    {25, 1009, FORM_TEXT},    /* text */
    {23, 1007, FORM_INTEGER}, /* integer */
    {20, 1016, FORM_INTEGER}, /* bigint */
    {1043, 1015, FORM_TEXT},  /* varchar */
    {1700, 1231, FORM_TEXT},  /* numeric */
    {701, 1022, FORM_FLOAT},  /* double precision */
    {16, 1000, FORM_BOOLEAN}, /* boolean */
    {1082, 1182, FORM_TEXT},  /* date */
    {1114, 1115, FORM_TEXT},  /* timestamp */
    {1184, 1185, FORM_TEXT},  /* timestamptz */
    {3802, 3807, FORM_JSON},  /* jsonb */
    {114, 199, FORM_JSON},    /* json */
    {2950, 2951, FORM_TEXT},  /* uuid */
    {21, 1005, FORM_INTEGER}, /* smallint */
    {700, 1021, FORM_FLOAT},  /* real */
    {17, 1001, FORM_BYTES},   /* bytea */
    {26, 1028, FORM_INTEGER}, /* oid */
    {1042, 1014, FORM_TEXT},  /* char */
    {19, 1003, FORM_TEXT},    /* name */
    {1083, 1183, FORM_TEXT},  /* time */
    {1186, 1187, FORM_TEXT},  /* interval */
    {869, 1041, FORM_TEXT},   /* inet */
};

/* [-0, +1, -] */
static void push_number(lua_State *L, enum form form, struct slice text) {
    char digits[48] = "";
    memcpy(digits, text.data, slice_at_most(text, sizeof digits - 1).size);
    if (form == FORM_INTEGER) {
        lua_pushinteger(L, strtoll(digits, NULL, 10));
    } else {
        lua_pushnumber(L, plain_float_read(digits));
    }
}

static int value_of_digit(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

/* [-0, +1, v] */
static void push_bytes(lua_State *L, struct slice text) {
    if (!slice_starts_with(text, slice_of_text("\\x"))) {
        luaL_error(L, "a bytea came in the escape format; leave bytea_output at hex");
    }
    luaL_Buffer bytes;
    size_t size = text.size / 2 - 1;
    char *next = luaL_buffinitsize(L, &bytes, size);
    for (size_t i = 2; i + 1 < text.size; i += 2) {
        *next++ = (char)(value_of_digit(text.data[i]) * 16 + value_of_digit(text.data[i + 1]));
    }
    luaL_pushresultsize(&bytes, size);
}

/* [-0, +1, v] */
static void push_document(lua_State *L, struct slice text) {
    struct error *err = &host_of(L)->error;
    if (json_push(L, text, &(struct json_options){.has_big_integers_as_text = true}, err)) return;
    luaL_error(L, "a json column cannot be read: %s; cast it to text", err->message);
}

/* [-0, +1, v] */
static void push_scalar(lua_State *L, enum form form, struct slice text) {
    switch (form) {
    case FORM_TEXT: stack_push_slice(L, text); break;
    case FORM_BOOLEAN: lua_pushboolean(L, slice_equal(text, slice_of_text("t"))); break;
    case FORM_INTEGER:
    case FORM_FLOAT: push_number(L, form, text); break;
    case FORM_BYTES: push_bytes(L, text); break;
    case FORM_JSON: push_document(L, text); break;
    }
}

static bool take(struct slice *rest, char wanted) {
    if (rest->size == 0 || *rest->data != wanted) return false;
    *rest = slice_after(*rest, 1);
    return true;
}

/* After the opening quote. [-0, +1, v] */
static void push_quoted_element(lua_State *L, enum form form, struct slice *rest) {
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    while (rest->size > 1 && !take(rest, '"')) {
        take(rest, '\\');
        luaL_addchar(&text, *rest->data);
        *rest = slice_after(*rest, 1);
    }
    luaL_pushresult(&text);
    push_scalar(L, form, stack_slice(L, -1));
    lua_remove(L, -2);
}

/* [-0, +1, v] */
static void push_bare_element(lua_State *L, enum form form, struct slice *rest) {
    struct slice text = {rest->data, 0};
    while (text.size < rest->size && !strchr(",}", text.data[text.size])) text.size++;
    *rest = slice_after(*rest, text.size);
    if (slice_equal(text, slice_of_text("NULL"))) {
        stack_push_null(L);
    } else {
        push_scalar(L, form, text);
    }
}

/* After the opening brace. [-0, +1, v] */
static void push_array(lua_State *L, enum form form, struct slice *rest) {
    luaL_checkstack(L, LUA_MINSTACK, "the array nests too deeply");
    lua_newtable(L);
    if (take(rest, '}')) return;
    lua_Integer count = 0;
    do {
        if (take(rest, '{')) {
            push_array(L, form, rest);
        } else if (take(rest, '"')) {
            push_quoted_element(L, form, rest);
        } else {
            push_bare_element(L, form, rest);
        }
        lua_rawseti(L, -2, ++count);
    } while (take(rest, ','));
    take(rest, '}');
}

void postgres_push_value(lua_State *L, uint32_t type, struct slice text) {
    if (!text.data) {
        stack_push_null(L);
        return;
    }
    const struct known_type *known = KNOWN_TYPES, *end = KNOWN_TYPES + COUNT_OF(KNOWN_TYPES);
    while (known != end && known->oid != type && known->array_oid != type) known++;
    if (known == end || known->oid == type) {
        push_scalar(L, known == end ? FORM_TEXT : known->form, text);
        return;
    }
    /* Bounds come first if they do not start at 1, as in "[0:1]={7,8}". */
    while (text.size > 0 && !take(&text, '{')) text = slice_after(text, 1);
    push_array(L, known->form, &text);
}
