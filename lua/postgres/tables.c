#include "lua/postgres/tables.h"

#include "lua/host/state.h"
#include "lua/library/options.h"
#include "storage/postgres/target.h"

#define TABLE_INPUT "darn.pg.table"

static const char *mask(lua_State *L, struct slice text, struct arena *arena) {
    return arena_copy(arena, secrets_mask(&host_of(L)->settings->secrets, text, arena)).data;
}

/* Of the value on top. It lasts while that does. [-0, +0, v] */
static struct slice check_text(lua_State *L, const char *owner, const char *field) {
    struct slice text = lua_type(L, -1) == LUA_TSTRING ? stack_slice(L, -1) : slice_of_text("");
    if (text.size == 0 || strlen(text.data) != text.size) {
        luaL_error(L, "%s: '%s' must be text that is not empty and has no NUL, but is %s", owner,
                   field, stack_kind(L, -1));
    }
    return text;
}

/* A field of the table on top; "" if it has none. [-0, +0, v] */
static const char *read_text(lua_State *L, const char *owner, const char *field,
                             struct arena *arena) {
    bool is_given = lua_getfield(L, -1, field) != LUA_TNIL;
    const char *text = is_given ? arena_copy(arena, check_text(L, owner, field)).data : "";
    lua_pop(L, 1);
    return text;
}

/* The run stores it, so all that is left of a password must be a mask. [-0, +0, v] */
static const char *read_connection(lua_State *L, const char *owner, struct arena *arena) {
    const char *target = read_text(L, owner, "connection", arena);
    if (!*target) return target;
    struct error *err = &host_of(L)->error;
    struct text_list passwords = {0};
    if (!postgres_target_passwords(target, arena, &passwords, err))
        luaL_error(L, "%s: %s", owner, err->message);
    const char *masked = mask(L, slice_of_text(target), arena);
    if (passwords.count == 0 ||
        (*masked == '<' && strchr(masked, '>') == masked + strlen(masked) - 1))
        return masked;
    LIST_EACH (password, &passwords) {
        bool is_secret = strcmp(mask(L, slice_of_text(*password), arena), *password) != 0;
        if (is_secret && strcmp(masked, target) != 0) continue;
        luaL_error(L,
                   "%s: 'connection' holds a password, which would be stored with the run; use "
                   "darn.secret(\"NAME\") for it or for the whole string, or set PGPASSWORD",
                   owner);
    }
    return masked;
}

void tables_push_query_options(lua_State *L, int argument) {
    static const char *const OPTIONS[] = {"table", "query", "params", "connection", NULL};
    if (lua_type(L, argument) == LUA_TSTRING && lua_gettop(L) == argument) {
        lua_createtable(L, 0, 1);
        lua_pushvalue(L, argument);
        lua_setfield(L, -2, "table");
        return;
    }
    if (!lua_istable(L, argument) || lua_gettop(L) != argument) {
        luaL_error(
            L, TABLE_INPUT
            " takes a table's name, or options as in {query = \"SELECT ...\", params = {...}}");
    }
    options_check(L, argument, TABLE_INPUT, OPTIONS);
    lua_pushvalue(L, argument);
}

/* Of the options on top. [-0, +0, v] */
static struct slice read_parameters(lua_State *L, struct arena *arena) {
    struct host *host = host_of(L);
    host->value.size = 0;
    int type = lua_getfield(L, -1, "params");
    if (type != LUA_TNIL && (type != LUA_TTABLE || !stack_is_list(L, -1))) {
        luaL_error(L, TABLE_INPUT ": 'params' must be a list, with darn.null for NULL");
    }
    lua_Integer count = type == LUA_TNIL ? 0 : (lua_Integer)lua_rawlen(L, -1);
    msgpack_packer packer = pack_into(&host->value);
    msgpack_pack_array(&packer, (size_t)count);
    for (lua_Integer i = 1; i <= count; i++) {
        if (lua_rawgeti(L, -1, i) == LUA_TSTRING) {
            pack_string(&packer, secrets_mask(&host->settings->secrets, stack_slice(L, -1), arena));
        } else if (!value_pack(&host->codec, L, -1, "", &host->value, &host->error)) {
            luaL_error(L, TABLE_INPUT ": parameter $%I%s", i, host->error.message);
        }
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    struct slice packed = buffer_slice(&host->value);
    if (secrets_mask(&host->settings->secrets, packed, arena).data != packed.data) {
        luaL_error(L, TABLE_INPUT ": a table in 'params' holds a secret, which would be stored "
                                  "with the run; make the secret a parameter of its own");
    }
    return arena_copy(arena, packed);
}

void tables_describe_query(lua_State *L, struct arena *arena, struct query_shape *query) {
    query->table = read_text(L, TABLE_INPUT, "table", arena);
    query->text = mask(L, slice_of_text(read_text(L, TABLE_INPUT, "query", arena)), arena);
    query->connection = read_connection(L, TABLE_INPUT, arena);
    query->parameters = read_parameters(L, arena);
    if (!*query->table == !*query->text)
        luaL_error(L, TABLE_INPUT " needs either 'table' or 'query'");
}

/* No default would be safe: one mode deletes rows, and another repeats them. [-0, +0, v] */
static enum load_mode read_mode(lua_State *L, struct arena *arena) {
    const char *name = read_text(L, "output", "mode", arena);
    if (strcmp(name, "append") == 0) return LOAD_APPEND;
    if (strcmp(name, "replace") == 0) return LOAD_REPLACE;
    if (strcmp(name, "upsert") != 0)
        luaL_error(L, "output.mode must be \"append\", \"replace\" or \"upsert\"");
    return LOAD_UPSERT;
}

/* [-0, +0, v] */
static void read_key(lua_State *L, struct arena *arena, struct output_shape *output) {
    int type = lua_getfield(L, -1, "key");
    bool is_list = type == LUA_TTABLE && stack_is_list(L, -1) && lua_rawlen(L, -1) > 0;
    if (output->table.mode != LOAD_UPSERT && type != LUA_TNIL) {
        luaL_error(L, "output.key is only for mode = \"upsert\"; change the mode, or leave it out");
    }
    if (output->table.mode == LOAD_UPSERT && !is_list) {
        luaL_error(L, "an upsert needs output.key, a list of the columns that tell rows apart, as "
                      "in {\"id\"}");
    }
    for (lua_Integer i = 1; is_list && i <= (lua_Integer)lua_rawlen(L, -1); i++) {
        lua_rawgeti(L, -1, i);
        const char *name = arena_copy(arena, check_text(L, "output", "key")).data;
        if (output->columns.count > 0 && !text_list_has(&output->columns, name)) {
            luaL_error(L, "output.key has '%s', which output.columns lacks; add it there", name);
        }
        LIST_PUSH_IN(arena, &output->table.key, name);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

/* Raises if the table on top has one of `fields`, which end with NULL. [-0, +0, v] */
static void refuse_fields(lua_State *L, const char *const *fields, const char *complaint) {
    for (; *fields; fields++) {
        if (lua_getfield(L, -1, *fields) != LUA_TNIL)
            luaL_error(L, "output.%s %s", *fields, complaint);
        lua_pop(L, 1);
    }
}

void tables_describe_output(lua_State *L, struct arena *arena, struct output_shape *output) {
    struct table_shape *table = &output->table;
    table->name = read_text(L, "output", "table", arena);
    if (!*table->name) {
        refuse_fields(L, (const char *[]){"mode", "key", "allow_empty", "connection", NULL},
                      "is for a PostgreSQL table; name one in output.table");
        return;
    }
    refuse_fields(L, (const char *[]){"format", "keep_formulas", NULL},
                  "is for files, and not for a table; leave it out");
    table->mode = read_mode(L, arena);
    table->connection = read_connection(L, "output", arena);
    read_key(L, arena, output);
    if (table->mode != LOAD_REPLACE) {
        refuse_fields(L, (const char *[]){"allow_empty", NULL},
                      "is only for mode = \"replace\"; leave it out");
    }
}
