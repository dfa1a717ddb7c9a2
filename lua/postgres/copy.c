/* darn.pg.copy gathers all its rows before it sends any. So it is one statement, which succeeds or
 * fails whole, and its iterator may use the connection. */
#include "core/base/file.h"
#include "lua/host/state.h"
#include "lua/postgres/encode.h"
#include "lua/postgres/errand.h"
#include "lua/postgres/library.h"
#include "storage/postgres/dates.h"
#include "storage/postgres/text.h"

#include <errno.h>
#include <fcntl.h>
#include <xxhash.h>

enum { SPILL_BYTES = 8 << 20, COLUMN_LIMIT = 1600 };

struct loading {
    struct errand *errand;
    int columns; /* Where the first name is on the stack. The others follow it. */
    int column_count;
    bool is_replayed;
};

/* [-0, +0, v] */
static void append_name(lua_State *L, struct buffer *out, struct slice name) {
    if (memchr(name.data, '\0', name.size)) luaL_error(L, "darn.pg.copy: a name holds a NUL byte");
    postgres_append_identifier(out, name);
}

/* `target` is the table and its list of columns. */
static void prepare_date_check(struct errand *errand, const char *target, int column_count) {
    struct buffer *sql = &errand->scratch;
    sql->size = 0;
    buffer_format(sql, "INSERT INTO %s OVERRIDING SYSTEM VALUE VALUES ", target);
    for (int column = 1; column <= column_count; column++) {
        buffer_format(sql, "%c$%d", column == 1 ? '(' : ',', column);
        LIST_PUSH_IN(&errand->arena, &errand->request.dates, NULL);
    }
    errand->request.insert = arena_format(&errand->arena, "%s)", buffer_text(sql));
}

static void note_date(struct errand *errand, int column, struct slice text) {
    const char **noted = &errand->request.dates.items[column];
    struct slice date = *noted ? (struct slice){0} : dates_find_ambiguous(text);
    if (date.size > 0) *noted = arena_copy(&errand->arena, date).data;
}

/* Pushes the columns' names. [-0, +n, v] */
static void write_statement(lua_State *L, struct loading *loading, int first) {
    struct errand *errand = loading->errand;
    struct buffer *sql = &errand->scratch;
    struct slice table = stack_slice(L, first);
    const char *dot = memchr(table.data, '.', table.size);
    if (dot) {
        append_name(L, sql, slice_at_most(table, (size_t)(dot - table.data)));
        buffer_append_byte(sql, '.');
        table = slice_after(table, (size_t)(dot - table.data) + 1);
    }
    append_name(L, sql, table);
    for (int column = 1; column <= loading->column_count; column++) {
        if (lua_rawgeti(L, first + 1, column) != LUA_TSTRING) {
            luaL_error(L, "darn.pg.copy: column %d is %s, not a name", column, stack_kind(L, -1));
        }
        buffer_append_text(sql, column == 1 ? " (" : ", ");
        append_name(L, sql, stack_slice(L, -1));
    }
    const char *target = arena_format(&errand->arena, "%s)", buffer_text(sql));
    errand->request.sql = arena_format(&errand->arena, "COPY %s FROM STDIN", target);
    errand->question.subject = slice_of_text(errand->request.sql);
    prepare_date_check(errand, target, loading->column_count);
}

/* [-0, +0, v] */
static void append_field(lua_State *L, const struct loading *loading, int column, int index) {
    struct errand *errand = loading->errand;
    struct error *err = &host_of(L)->error;
    errand->scratch.size = 0;
    if (postgres_is_null(L, index)) {
        buffer_append_text(&errand->text, POSTGRES_COPY_NULL);
    } else if (postgres_encode(L, index, &errand->scratch, err)) {
        note_date(errand, column, buffer_slice(&errand->scratch));
        postgres_append_copy_field(&errand->text, buffer_slice(&errand->scratch));
    } else {
        luaL_error(L, "darn.pg.copy: in row %I, %s %s", (lua_Integer)errand->assumed_count + 1,
                   lua_tostring(L, loading->columns + column), err->message);
    }
    buffer_append_byte(&errand->text, column + 1 == loading->column_count ? '\n' : '\t');
}

/* A misspelt name would otherwise load NULLs. Replaces the row on top. [-1, +n, v] */
static void spread_row(lua_State *L, const struct loading *loading) {
    int row = lua_gettop(L);
    lua_Integer number = (lua_Integer)loading->errand->assumed_count + 1;
    bool has_names = lua_rawlen(L, row) == 0 && (lua_pushnil(L), lua_next(L, row)) &&
                     lua_type(L, -2) == LUA_TSTRING;
    lua_settop(L, row);
    if (lua_rawlen(L, row) > (lua_Unsigned)loading->column_count) {
        luaL_error(L, "darn.pg.copy: row %I has more values than there are columns", number);
    }
    for (int column = 0; column < loading->column_count; column++) {
        if (!has_names) {
            lua_rawgeti(L, row, column + 1);
            continue;
        }
        lua_pushvalue(L, loading->columns + column);
        if (lua_rawget(L, row) == LUA_TNIL) {
            luaL_error(L, "darn.pg.copy: row %I has no '%s'; use darn.null for NULL", number,
                       lua_tostring(L, loading->columns + column));
        }
    }
    lua_remove(L, row);
}

/* Whole rows are digested one by one, since masks and secrets differ in length. */
static void digest_row(lua_State *L, const struct loading *loading, size_t start) {
    struct errand *errand = loading->errand;
    struct slice row = slice_after(buffer_slice(&errand->text), start);
    struct arena arena = {0};
    row = secrets_mask(&host_of(L)->settings->secrets, row, &arena);
    errand->question.detail = XXH3_64bits_withSeed(row.data, row.size, errand->question.detail);
    if (loading->is_replayed) {
        errand_intend(L, errand, row);
        errand->text.size = 0;
    }
    arena_free(&arena);
}

/* [-0, +0, v] */
static void spill(lua_State *L, struct errand *errand) {
    FILE **file = &errand->request.spilled;
    if (!*file && (*file = tmpfile())) fcntl(fileno(*file), F_SETFD, FD_CLOEXEC);
    if (!*file || !file_write_all(fileno(*file), buffer_slice(&errand->text))) {
        luaL_error(L, "darn.pg.copy: cannot keep the rows in /tmp: %s", strerror(errno));
    }
    errand->text.size = 0;
}

/* The row is all that lies above the names: one table, or the values themselves. [-n, +0, v] */
static void add_row(lua_State *L, const struct loading *loading) {
    struct errand *errand = loading->errand;
    int first = loading->columns + loading->column_count;
    if (lua_gettop(L) == first && lua_istable(L, first)) spread_row(L, loading);
    if (lua_gettop(L) - first + 1 != loading->column_count) {
        luaL_error(L, "darn.pg.copy: row %I has %d values for %d columns",
                   (lua_Integer)errand->assumed_count + 1, lua_gettop(L) - first + 1,
                   loading->column_count);
    }
    size_t start = errand->text.size;
    for (int column = 0; column < loading->column_count; column++) {
        append_field(L, loading, column, first + column);
    }
    lua_settop(L, first - 1);
    errand->assumed_count++;
    digest_row(L, loading, start);
    if (errand->text.size < SPILL_BYTES) return;
    spill(L, errand);
    hook_check(L);
}

/* [-0, +n, v] */
static bool push_next_row(lua_State *L, const struct loading *loading, int rows) {
    int first = lua_gettop(L) + 1;
    if (lua_istable(L, rows)) {
        lua_rawgeti(L, rows, (lua_Integer)loading->errand->assumed_count + 1);
    } else {
        lua_pushvalue(L, rows);
        lua_call(L, 0, LUA_MULTRET);
        luaL_checkstack(L, loading->column_count + LUA_MINSTACK, "too many values");
    }
    return !lua_isnoneornil(L, first);
}

int postgres_copy(lua_State *L) {
    int first = postgres_first_argument(L), rows = first + 2;
    luaL_checktype(L, first, LUA_TSTRING);
    luaL_checktype(L, first + 1, LUA_TTABLE);
    lua_Unsigned count = lua_rawlen(L, first + 1);
    luaL_argcheck(L, count >= 1 && count <= COLUMN_LIMIT, first + 1, "list the columns' names");
    luaL_argexpected(L, lua_isfunction(L, rows) || (lua_istable(L, rows) && stack_is_list(L, rows)),
                     rows, "list of rows or iterator");
    luaL_argcheck(L, lua_isnoneornil(L, rows + 1), rows,
                  "pass the list itself, or an iterator that needs no arguments");
    luaL_checkstack(L, 2 * (int)count + LUA_MINSTACK, "too many columns");
    struct errand *errand = errand_push(L);
    struct loading loading = {errand, lua_gettop(L) + 1, (int)count, errand_is_replayed(L)};
    write_statement(L, &loading, first);
    while (push_next_row(L, &loading, rows)) add_row(L, &loading);

    if (errand->request.spilled) rewind(errand->request.spilled);
    errand->request.is_copy = true;
    errand->request.rows = buffer_slice(&errand->text);
    lua_pushinteger(L, errand->assumed_count ? (lua_Integer)errand_run(L, errand).number : 0);
    return 1;
}
