#include "lua/observe/code_lines.h"

#include "core/base/memory.h"
#include "lua/inspection/bytecode.h"
#include "lua/job/modules.h"

#include <lauxlib.h>

/* In place of a difference: the line is in the list that follows. */
enum { ABSOLUTE_LINE = 0x80 };

struct search {
    const uint8_t *next;
    uint32_t wanted;
    bool starts_function; /* Whether the top level defines one on the wanted line. */
    uint32_t top_level_line, function_line;
};

static void skip_names(struct search *search) {
    for (size_t locals = bytecode_take_size(&search->next); locals > 0; locals--) {
        bytecode_take_string(&search->next);
        bytecode_take_size(&search->next);
        bytecode_take_size(&search->next);
    }
    for (size_t upvalues = bytecode_take_size(&search->next); upvalues > 0; upvalues--)
        bytecode_take_string(&search->next);
}

/* The first instruction of a function with varargs only arranges them, and no hook sees it. */
static void read_lines(struct search *search, uint32_t line, bool has_varargs, uint32_t *best) {
    size_t count = bytecode_take_size(&search->next);
    const uint8_t *differences = search->next;
    search->next += count;
    bytecode_take_size(&search->next);
    for (size_t i = 0; i < count; i++) {
        if (differences[i] == ABSOLUTE_LINE) {
            bytecode_take_size(&search->next);
            line = (uint32_t)bytecode_take_size(&search->next);
        } else {
            line += (uint32_t)(int8_t)differences[i];
        }
        if ((i > 0 || !has_varargs) && line >= search->wanted && line < *best) *best = line;
    }
}

static void read_function(struct search *search, int depth) {
    bytecode_take_string(&search->next);
    uint32_t first_line = (uint32_t)bytecode_take_size(&search->next);
    bytecode_take_size(&search->next);
    bool has_varargs = search->next[1];
    search->next += 3;
    bytecode_skip_list(&search->next, BYTECODE_INSTRUCTION_BYTES);
    for (size_t count = bytecode_take_size(&search->next); count > 0; count--) {
        bytecode_take_constant(&search->next);
    }
    bytecode_skip_list(&search->next, BYTECODE_UPVALUE_BYTES);
    for (size_t count = bytecode_take_size(&search->next); count > 0; count--)
        read_function(search, depth + 1);
    if (depth == 1 && first_line == search->wanted) search->starts_function = true;
    read_lines(search, first_line, has_varargs,
               depth == 0 ? &search->top_level_line : &search->function_line);
    skip_names(search);
}

static struct search search_from(const uint8_t *compiled, uint32_t line) {
    struct search search = {
        .next = compiled,
        .wanted = line,
        .top_level_line = UINT32_MAX,
        .function_line = UINT32_MAX,
    };
    read_function(&search, 0);
    return search;
}

static struct code_line find_in(const uint8_t *compiled, uint32_t line) {
    struct search search = search_from(compiled, line);
    if (search.top_level_line == UINT32_MAX) return (struct code_line){0};
    if (search.top_level_line < search.function_line &&
        !search_from(compiled, search.top_level_line).starts_function) {
        return (struct code_line){search.top_level_line, false};
    }
    return (struct code_line){search.function_line, true};
}

static int compile(lua_State *L) {
    modules_push_chunk(L, lua_touserdata(L, 1));
    return 1;
}

bool code_lines_find(const struct source_file *file, uint32_t line, struct code_line *found,
                     struct error *err) {
    lua_State *L = luaL_newstate();
    if (!L) memory_exhausted(file->text.size);
    lua_pushcfunction(L, compile);
    lua_pushlightuserdata(L, (void *)file);
    bool compiles = lua_pcall(L, 1, 1, 0) == LUA_OK || error_set(err, "%s", lua_tostring(L, -1));
    if (compiles) {
        struct buffer compiled = {0};
        *found = find_in(bytecode_dump(L, false, &compiled), line);
        buffer_free(&compiled);
    }
    lua_close(L);
    return compiles;
}
