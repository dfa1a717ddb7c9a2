#include "lua/postgres/library.h"

#include "lua/host/state.h"
#include "lua/postgres/errand.h"
#include "lua/postgres/result.h"
#include "storage/postgres/text.h"
#include "storage/postgres/verb.h"

/* [-0, +1, v] */
static struct answer run_statement(lua_State *L, bool wants_rows) {
    int first = postgres_first_argument(L);
    struct errand *errand = errand_push(L);
    errand_read_statement(L, errand, first);
    errand->wants_rows = wants_rows;
    errand->question.edition = wants_rows;
    errand->assumed_count = 1;
    if (errand_is_replayed(L) && (!wants_rows || verb_of(errand->request.sql) != VERB_SELECT)) {
        if (errand->text.size > 0) buffer_append_byte(&errand->text, ';');
        errand_intend(L, errand, buffer_slice(&errand->text));
    }
    return errand_run(L, errand);
}

static int query(lua_State *L) {
    result_push(L, run_statement(L, true).text);
    return 1;
}

static int execute(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)run_statement(L, false).number);
    return 1;
}

static int quote_identifier(lua_State *L) {
    struct buffer *text = &host_of(L)->value;
    int first = postgres_first_argument(L);
    luaL_checkstring(L, first);
    text->size = 0;
    for (int index = first; index <= lua_gettop(L); index++) {
        struct slice name = stack_check_slice(L, index);
        luaL_argcheck(L, strlen(name.data) == name.size, index, "a name cannot hold a NUL byte");
        if (index > first) buffer_append_byte(text, '.');
        postgres_append_identifier(text, name);
    }
    stack_push_slice(L, buffer_slice(text));
    return 1;
}

static int encode_bytea(lua_State *L) {
    struct buffer *text = &host_of(L)->value;
    struct slice bytes = stack_check_slice(L, postgres_first_argument(L));
    text->size = 0;
    postgres_append_bytea(text, bytes);
    stack_push_slice(L, buffer_slice(text));
    return 1;
}

static int name_connection(lua_State *L);

/* Replaces the target on top with its connection. [-1, +1, m] */
static void make_connection(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"query", query},
        {"execute", execute},
        {"rows", postgres_rows},
        {"copy", postgres_copy},
        {"connect", name_connection},
        {"identifier", quote_identifier},
        {"bytea", encode_bytea},
        {NULL, NULL},
    };
    luaL_newlibtable(L, FUNCTIONS);
    lua_insert(L, -2);
    lua_pushvalue(L, -2);
    luaL_setfuncs(L, FUNCTIONS, 2);
}

/* Nothing is opened until a statement needs it, so this suits the top of a file. */
static int name_connection(lua_State *L) {
    int index = postgres_first_argument(L);
    struct slice target = stack_check_slice(L, index);
    luaL_argcheck(L, strlen(target.data) == target.size, index, "it holds a NUL byte");
    lua_settop(L, index);
    make_connection(L);
    return 1;
}

void postgres_register(lua_State *L) {
    lua_pushliteral(L, "");
    make_connection(L);
    lua_setfield(L, -2, "pg");
}
