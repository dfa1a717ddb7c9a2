/* Usage: bare JOB INPUT
 * Calls the job's map on each line in a stock Lua state, with nothing that would help to debug it:
 * no protected call, memory cap, cursor, journal or samples. Prints how many pairs were emitted. */
#include <err.h>
#include <fcntl.h>
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static long emitted;

static int emit(lua_State *L) {
    (void)L;
    emitted++;
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 3) errx(2, "usage: bare JOB INPUT");
    struct stat facts;
    int input = open(argv[2], O_RDONLY);
    if (input < 0 || fstat(input, &facts) < 0) err(1, "%s", argv[2]);
    const char *line = mmap(NULL, facts.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, input, 0);
    if (line == MAP_FAILED) err(1, "%s", argv[2]);
    const char *end = line + facts.st_size;

    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    if (luaL_dofile(L, argv[1])) errx(1, "%s", lua_tostring(L, -1));
    lua_getfield(L, -1, "map");
    for (const char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
        lua_pushvalue(L, -1);
        lua_pushlstring(L, line, newline - line);
        lua_pushcfunction(L, emit);
        lua_call(L, 2, 0);
    }
    printf("%ld\n", emitted);
    lua_close(L);
    return 0;
}
