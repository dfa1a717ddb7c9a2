/* The functions of `io` that open files. */
#include "lua/journal/handles.h"

#include <errno.h>

/* Where the iterator of file:lines() keeps whether to close the file at its end. */
enum { CLOSES_AT_END_UPVALUE = 3 };

static int close_file(lua_State *L) {
    const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    return luaL_fileresult(L, fclose(stream->f) == 0, NULL);
}

/* Pushes the file, which is closed if this returns false. [-0, +1, m] */
static bool push_opened(lua_State *L, const char *path, const char *mode) {
    luaL_Stream *stream = handle_push(L, sizeof *stream);
    stream->f = handle_open(journal_of(L), path, mode);
    if (stream->f) stream->closef = close_file;
    return stream->f;
}

static bool is_mode(const char *mode) {
    if (!*mode || !strchr("rwa", *mode)) return false;
    mode += 1 + (mode[1] == '+');
    return strspn(mode, "b") == strlen(mode);
}

static int open_file(lua_State *L) {
    const char *path = luaL_checkstring(L, 1), *mode = luaL_optstring(L, 2, "r");
    luaL_argcheck(L, is_mode(mode), 2, "invalid mode");
    return push_opened(L, path, mode) ? 1 : luaL_fileresult(L, false, path);
}

/* Replaces the path in the first argument with its file. [-0, +0, v] */
static void open_argument(lua_State *L, const char *mode) {
    const char *path = luaL_checkstring(L, 1);
    if (!push_opened(L, path, mode)) {
        luaL_error(L, "cannot open file '%s' (%s)", path, strerror(errno));
    }
    lua_replace(L, 1);
}

static int choose_input(lua_State *L) {
    if (lua_isstring(L, 1)) open_argument(L, "r");
    return journal_run_stock(L);
}

static int choose_output(lua_State *L) {
    if (lua_isstring(L, 1)) open_argument(L, "w");
    return journal_run_stock(L);
}

/* Its second upvalue is the method file:lines(). */
static int iterate_lines(lua_State *L) {
    if (lua_isnoneornil(L, 1)) return journal_run_stock(L);
    open_argument(L, "r");
    lua_tocfunction(L, lua_upvalueindex(2))(L);
    lua_pushboolean(L, true);
    lua_setupvalue(L, -2, CLOSES_AT_END_UPVALUE);
    lua_pushnil(L);
    lua_pushnil(L);
    lua_pushvalue(L, 1);
    return 4;
}

/* Such a file holds only what the job put there, so nothing about it needs recording. */
static int open_temporary(lua_State *L) {
    struct journal *journal = journal_of(L);
    if (journal_is_recording(journal)) return journal_run_stock(L);
    luaL_Stream *stream = handle_push(L, sizeof *stream);
    struct replayed_opening opening = {
        .flags = O_RDWR, .shadow = shadow_create("a temporary file", 0, journal_progress(journal))};
    stream->f = replayed_file_open(journal, &opening);
    stream->closef = close_file;
    shadow_release(opening.shadow);
    return 1;
}

void io_install(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"open", open_file},
        {"input", choose_input},
        {"output", choose_output},
        {"tmpfile", open_temporary},
        {NULL, NULL},
    };
    journal_wrap(L, "io", FUNCTIONS);

    struct journal *journal = journal_of(L);
    lua_getglobal(L, "io");
    lua_getfield(L, -1, "stdin");
    struct stream_opening input = {.name = "standard input", .flags = O_RDONLY};
    if (journal_is_recording(journal)) input.real = stdin;
    ((luaL_Stream *)lua_touserdata(L, -1))->f = journal->input =
        journalled_stream_open(journal, &input);

    lua_getfield(L, -2, "lines");
    lua_getfield(L, -2, "lines");
    lua_pushcclosure(L, iterate_lines, 2);
    lua_setfield(L, -3, "lines");
    lua_pop(L, 2);
}
