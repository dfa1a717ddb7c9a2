/* darn.pg.rows reads through a cursor, so the connection is free for other statements meanwhile. */
#include "lua/host/state.h"
#include "lua/postgres/errand.h"
#include "lua/postgres/library.h"
#include "lua/postgres/result.h"

#include <inttypes.h>

#define STREAM_META "darn.pg stream"

enum { BATCH_ROWS = 1000 };
/* In the journal, editions 0 and 1 belong to execute and query. */
enum { OPENING_EDITION = 2 };
enum { TARGET_VALUE = 1, STATEMENT_VALUE, BATCH_VALUE, VALUE_COUNT = BATCH_VALUE };

struct row_stream {
    uint64_t cursor; /* Its number. */
    uint64_t digest, edition;
    lua_Integer taken, count; /* Of the batch. */
    bool is_open;
};

static int close_stream(lua_State *L) {
    struct row_stream *stream = lua_touserdata(L, 1);
    if (!stream->is_open) return 0;
    stream->is_open = false;
    char sql[48];
    snprintf(sql, sizeof sql, "CLOSE darn_%" PRIu64, stream->cursor);
    lua_getiuservalue(L, 1, TARGET_VALUE);
    errand_tidy(L, lua_tostring(L, -1), sql);
    return 0;
}

/* The stream is the only argument. [-0, +0, v] */
static void fetch_batch(lua_State *L, struct row_stream *stream) {
    struct errand *errand = errand_push(L);
    lua_getiuservalue(L, 1, STATEMENT_VALUE);
    errand->question.subject = stack_slice(L, -1);
    errand->question.detail = stream->digest;
    errand->question.edition = ++stream->edition;
    errand->wants_rows = true;
    errand->request.sql =
        arena_format(&errand->arena, "FETCH %d FROM darn_%" PRIu64, BATCH_ROWS, stream->cursor);
    result_push(L, errand_run(L, errand).text);
    stream->taken = 0;
    stream->count = (lua_Integer)lua_rawlen(L, -1);
    lua_setiuservalue(L, 1, BATCH_VALUE);
    if (stream->count < BATCH_ROWS) close_stream(L);
    lua_settop(L, 1);
}

static int next_row(lua_State *L) {
    lua_settop(L, 0);
    lua_pushvalue(L, lua_upvalueindex(2));
    struct row_stream *stream = lua_touserdata(L, 1);
    if (stream->taken == stream->count && stream->is_open) fetch_batch(L, stream);
    if (stream->taken == stream->count) return 0;
    lua_getiuservalue(L, 1, BATCH_VALUE);
    lua_rawgeti(L, -1, ++stream->taken);
    return 1;
}

/* [-0, +1, m] */
static struct row_stream *push_stream(lua_State *L, int statement) {
    struct row_stream *stream = lua_newuserdatauv(L, sizeof *stream, VALUE_COUNT);
    *stream = (struct row_stream){.cursor = ++host_of(L)->cursors, .edition = OPENING_EDITION};
    if (luaL_newmetatable(L, STREAM_META)) {
        lua_pushcfunction(L, close_stream);
        lua_setfield(L, -2, "__close");
    }
    lua_setmetatable(L, -2);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_setiuservalue(L, -2, TARGET_VALUE);
    lua_pushvalue(L, statement);
    lua_setiuservalue(L, -2, STATEMENT_VALUE);
    return stream;
}

/* Returns what a `for` takes: the function, two nils, and the stream for it to close. */
int postgres_rows(lua_State *L) {
    int first = postgres_first_argument(L);
    struct errand *errand = errand_push(L);
    errand_read_statement(L, errand, first);
    struct row_stream *stream = push_stream(L, first);
    int index = lua_gettop(L);
    /* Outside a record, the transaction ends with the statement. */
    const char *hold = errand_access(L) == ACCESS_RECORD ? "" : "WITH HOLD ";
    errand->request.sql =
        arena_format(&errand->arena, "DECLARE darn_%" PRIu64 " NO SCROLL CURSOR %sFOR %s",
                     stream->cursor, hold, errand->request.sql);
    errand->question.edition = OPENING_EDITION;
    errand->wants_rows = true;
    errand_run(L, errand);
    stream->digest = errand->question.detail;
    stream->is_open = true;
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, index);
    lua_pushcclosure(L, next_row, 2);
    lua_pushnil(L);
    lua_pushnil(L);
    lua_pushvalue(L, index);
    return 4;
}
