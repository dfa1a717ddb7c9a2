#include "lua/lookup/table.h"

#include "core/base/text.h"
#include "lua/formats/csv.h"
#include "lua/formats/jsonl.h"
#include "lua/host/state.h"
#include "lua/inspection/reach.h"
#include "storage/side/index.h"
#include "storage/side/numeral.h"
#include "storage/side/store.h"

#define LOOKUP_TYPE "darn.Lookup"

enum { SIDE_FILE = 1, READER }; /* Its user values. */

struct lookup {
    const struct side_index *index; /* NULL until it is used. */
    bool must_be_kept;
};

static const struct side_index *open_index(const struct lookup *lookup, const char *folder,
                                           struct slice encoded, struct error *err) {
    struct arena arena = {0};
    struct side_file file;
    const struct side_index *index = NULL;
    if (schema_decode(&side_file_schema, encoded, &arena, &file, err)) {
        index = lookup->must_be_kept || side_is_kept(folder, &file)
                    ? side_index_open(folder, &file, err)
                    : side_index_open_private(&file, err);
    }
    arena_free(&arena);
    return index;
}

/* Of the lookup that is the first argument. [-0, +0, v] */
static const struct side_index *check_index(lua_State *L) {
    struct lookup *lookup = luaL_checkudata(L, 1, LOOKUP_TYPE);
    if (lookup->index) return lookup->index;
    struct host *host = host_of(L);
    lua_getiuservalue(L, 1, SIDE_FILE);
    const struct side_index *index =
        open_index(lookup, host->settings->side_folder ?: "", stack_slice(L, -1), &host->error);
    if (!index) {
        luaL_error(L, "darn.lookup: %s", host->error.message);
        __builtin_unreachable();
    }
    format_opener *opener = index->content.kind == INPUT_CSV ? csv_push_reader : jsonl_push_reader;
    opener(L, &index->source.input, &index->content);
    lua_setiuservalue(L, 1, READER);
    lua_pop(L, 1);
    return lookup->index = index;
}

/* Takes a `struct slice` and the reader. */
static int parse_row(lua_State *L) {
    struct format_reader *reader = lua_touserdata(L, 2);
    reader->push_record(L, reader, *(const struct slice *)lua_touserdata(L, 1));
    return 1;
}

/* An error gets the row's place, or it would seem to be about the job's record. [-0, +1, v] */
static void push_row(lua_State *L, const struct side_index *index, struct side_row row) {
    lua_pushcfunction(L, parse_row);
    lua_pushlightuserdata(L, &row.text);
    lua_getiuservalue(L, 1, READER);
    int status = lua_pcall(L, 2, 1, 0);
    if (status == LUA_ERRRUN && lua_isstring(L, -1)) {
        luaL_error(L, "darn.lookup: %s:%I: %s", index->source.name, (lua_Integer)row.line,
                   lua_tostring(L, -1));
    }
    if (status != LUA_OK) lua_error(L);
}

/* [-0, +1, v] */
static void push_rows_up_to(lua_State *L, const struct side_index *index, uint64_t last) {
    int count = 0;
    for (uint64_t row = last; row; row = side_index_row(index, row).earlier) count++;
    lua_createtable(L, count, 0);
    for (uint64_t row = last; row; row = side_index_row(index, row).earlier) {
        push_row(L, index, side_index_row(index, row));
        lua_rawseti(L, -2, count--);
    }
}

/* [-0, +0, v] */
static uint64_t find_number(lua_State *L, const struct side_index *index) {
    struct buffer *numeral = &host_of(L)->shown;
    numeral->size = 0;
    if (lua_isinteger(L, 2)) {
        text_append_integer(numeral, lua_tointeger(L, 2));
    } else {
        numeral_append_float(numeral, lua_tonumber(L, 2));
    }
    uint64_t rival;
    uint64_t row = side_index_find_number(index, buffer_slice(numeral), &rival);
    if (!rival) return row;
    return (uint64_t)luaL_error(
        L, "darn.lookup: lines %I and %I of %s spell the key %s in two ways; look it up as text",
        (lua_Integer)side_index_row(index, row).line,
        (lua_Integer)side_index_row(index, rival).line, index->source.name, buffer_text(numeral));
}

static int get(lua_State *L) {
    const struct side_index *index = check_index(L);
    uint64_t row = 0;
    if (lua_type(L, 2) == LUA_TSTRING) {
        row = side_index_find(index, stack_slice(L, 2));
    } else if (lua_type(L, 2) == LUA_TNUMBER) {
        row = find_number(L, index);
    } else if (!stack_is_null(L, 2)) {
        return luaL_error(L, "darn.lookup: the key for %s is %s; give a string or a number",
                          index->source.name, stack_kind(L, 2));
    }
    if (!row) return 0;
    if (index->source.repeats_keys) {
        push_rows_up_to(L, index, row);
    } else {
        push_row(L, index, side_index_row(index, row));
    }
    return 1;
}

static int refuse_change(lua_State *L) {
    return luaL_error(L, "darn.lookup is read-only; keep changes in a table of your own");
}

static int count_rows(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)check_index(L)->row_count);
    return 1;
}

/* Its upvalues are the lookup and the next row. */
static int next_row(lua_State *L) {
    lua_settop(L, 0);
    lua_pushvalue(L, lua_upvalueindex(1));
    const struct side_index *index = check_index(L);
    uint64_t offset = (uint64_t)lua_tointeger(L, lua_upvalueindex(2));
    if (offset == index->rows_end) return 0;
    struct side_row row = side_index_row(index, offset);
    lua_pushinteger(L, (lua_Integer)row.next);
    lua_replace(L, lua_upvalueindex(2));
    stack_push_slice(L, row.key);
    push_row(L, index, row);
    return 2;
}

static int all_rows(lua_State *L) {
    lua_settop(L, 1);
    lua_pushinteger(L, (lua_Integer)check_index(L)->rows_offset);
    lua_pushcclosure(L, next_row, 2);
    return 1;
}

static int give_meaning(lua_State *L) {
    luaL_checkudata(L, 1, LOOKUP_TYPE);
    lua_getiuservalue(L, 1, SIDE_FILE);
    return 1;
}

static int show(lua_State *L) {
    const struct side_index *index = check_index(L);
    lua_pushfstring(L, "lookup of %s by %s, %s", index->source.name, index->source.key,
                    text_counted(index->row_count, "row").text);
    return 1;
}

void lookup_table_push(lua_State *L, bool must_be_kept) {
    static const luaL_Reg EVENTS[] = {
        {"__index", get},      {"__newindex", refuse_change}, {"__len", count_rows},
        {"__pairs", all_rows}, {"__tostring", show},          {REACH_METAFIELD, give_meaning},
        {NULL, NULL},
    };
    *(struct lookup *)lua_newuserdatauv(L, sizeof(struct lookup), READER) =
        (struct lookup){.must_be_kept = must_be_kept};
    lua_insert(L, -2);
    lua_setiuservalue(L, -2, SIDE_FILE);
    if (luaL_newmetatable(L, LOOKUP_TYPE)) luaL_setfuncs(L, EVENTS, 0);
    lua_setmetatable(L, -2);
}
