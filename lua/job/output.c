#include "lua/job/output.h"

#include "core/base/encoding/json_fit.h"
#include "core/base/memory.h"
#include "lua/job/job.h"
#include "lua/library/names.h"
#include "lua/library/options.h"
#include "lua/postgres/tables.h"
#include "lua/values/stack.h"

enum { COLUMN_LIMIT = 16384 };

/* Each reader takes one field of the table on top. [-0, +0, v] */

static void read_columns(lua_State *L, struct arena *arena, struct text_list *columns) {
    static const char WANTED[] = "output.columns must be a list of names, as in {\"day\", \"sum\"}";
    if (lua_getfield(L, -1, "columns") != LUA_TNIL) {
        if (!lua_istable(L, -1) || !stack_is_list(L, -1) || lua_rawlen(L, -1) == 0) {
            luaL_error(L, WANTED);
        }
        if (lua_rawlen(L, -1) > COLUMN_LIMIT) {
            luaL_error(L, "output.columns has over %d names; keep fewer", COLUMN_LIMIT);
        }
        for (lua_Integer i = 1; lua_rawgeti(L, -1, i) != LUA_TNIL; i++) {
            const char *name = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "";
            if (!*name || strlen(name) != lua_rawlen(L, -1)) luaL_error(L, WANTED);
            if (json_fit_of(
                    &(msgpack_object){MSGPACK_OBJECT_STR, .via.str = {strlen(name), name}})) {
                luaL_error(L, "name %I of output.columns is not UTF-8; save the job as UTF-8", i);
            }
            if (text_list_has(columns, name)) {
                luaL_error(L, "output.columns has '%s' twice; rename one", name);
            }
            LIST_PUSH_IN(arena, columns, arena_copy_text(arena, name));
            lua_pop(L, 1);
        }
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static void read_format(lua_State *L, struct output_shape *shape) {
    int type = lua_getfield(L, -1, "format");
    if (type != LUA_TNIL &&
        (type != LUA_TSTRING || !output_shape_read_format(lua_tostring(L, -1), shape))) {
        luaL_error(L, "output.format must be \"tsv\", \"csv\" or \"jsonl\", which may be followed "
                      "by .gz or .zst, as in \"csv.gz\"");
    }
    lua_pop(L, 1);
}

void output_describe(lua_State *L, struct arena *arena, struct output_shape *shape) {
    static const char *const FIELDS[] = {"columns", "format", "keep_formulas", "table",
                                         "mode",    "key",    "allow_empty",   "connection"};
    *shape = (struct output_shape){0};
    job_push_output(L);
    if (lua_istable(L, -1)) {
        names_check_keys(L, -1, "output field", FIELDS, COUNT_OF(FIELDS));
        read_columns(L, arena, &shape->columns);
        read_format(L, shape);
        shape->keeps_formulas = options_switch(L, -1, "output", "keep_formulas");
        shape->table.allows_empty = options_switch(L, -1, "output", "allow_empty");
        tables_describe_output(L, arena, shape);
    } else if (!lua_isnil(L, -1)) {
        luaL_error(L,
                   "'output' is %s; make it a table, as in {columns = {\"day\", \"sum\"}}, and "
                   "give the path with -o",
                   stack_kind(L, -1));
    }
    lua_pop(L, 1);
}
