#include "lua/observe/code_lines.h"

#include "core/base/memory.h"
#include "lua/modules.h"

#include <lauxlib.h>

_Static_assert(LUA_VERSION_NUM == 504, "the layout below is that of Lua 5.4's lua_dump");

enum {
    HEADER_BYTES = 16 + sizeof(lua_Integer) + sizeof(lua_Number),
    INSTRUCTION_BYTES = 4,
    UPVALUE_BYTES = 3,
    VARIANT_MASK = 0x0f,
    FLOAT_TAG = LUA_TNUMBER | 1 << 4,
    ABSOLUTE_LINE = 0x80, /* In place of a difference: the line is in the list that follows. */
};

struct search {
    const uint8_t *next; /* Lua has just written these bytes, so they are not checked. */
    uint32_t wanted;
    bool starts_function; /* Whether the top level defines one on the wanted line. */
    uint32_t top_level_line, function_line;
};

static size_t read_size(struct search *search) {
    size_t size = 0;
    uint8_t byte;
    do {
        byte = *search->next++;
        size = size << 7 | (byte & 0x7f);
    } while (!(byte & 0x80));
    return size;
}

static void skip_list(struct search *search, size_t item_bytes) {
    size_t count = read_size(search);
    search->next += count * item_bytes;
}

static void skip_string(struct search *search) {
    size_t size = read_size(search);
    if (size > 0) search->next += size - 1;
}

static void skip_constants(struct search *search) {
    for (size_t count = read_size(search); count > 0; count--) {
        int tag = *search->next++;
        if (tag == LUA_TNUMBER) search->next += sizeof(lua_Integer);
        if (tag == FLOAT_TAG) search->next += sizeof(lua_Number);
        if ((tag & VARIANT_MASK) == LUA_TSTRING) skip_string(search);
    }
}

static void skip_names(struct search *search) {
    for (size_t locals = read_size(search); locals > 0; locals--) {
        skip_string(search);
        read_size(search);
        read_size(search);
    }
    for (size_t upvalues = read_size(search); upvalues > 0; upvalues--) skip_string(search);
}

/* The first instruction of a function with varargs only arranges them, and no hook sees it. */
static void read_lines(struct search *search, uint32_t line, bool has_varargs, uint32_t *best) {
    size_t count = read_size(search);
    const uint8_t *differences = search->next;
    search->next += count;
    read_size(search);
    for (size_t i = 0; i < count; i++) {
        if (differences[i] == ABSOLUTE_LINE) {
            read_size(search);
            line = (uint32_t)read_size(search);
        } else {
            line += (uint32_t)(int8_t)differences[i];
        }
        if ((i > 0 || !has_varargs) && line >= search->wanted && line < *best) *best = line;
    }
}

static void read_function(struct search *search, int depth) {
    skip_string(search);
    uint32_t first_line = (uint32_t)read_size(search);
    read_size(search);
    bool has_varargs = search->next[1];
    search->next += 3;
    skip_list(search, INSTRUCTION_BYTES);
    skip_constants(search);
    skip_list(search, UPVALUE_BYTES);
    for (size_t count = read_size(search); count > 0; count--) read_function(search, depth + 1);
    if (depth == 1 && first_line == search->wanted) search->starts_function = true;
    read_lines(search, first_line, has_varargs,
               depth == 0 ? &search->top_level_line : &search->function_line);
    skip_names(search);
}

static struct search search_from(const struct buffer *compiled, uint32_t line) {
    struct search search = {
        .next = (const uint8_t *)compiled->data + HEADER_BYTES,
        .wanted = line,
        .top_level_line = UINT32_MAX,
        .function_line = UINT32_MAX,
    };
    read_function(&search, 0);
    return search;
}

static struct code_line find_in(const struct buffer *compiled, uint32_t line) {
    struct search search = search_from(compiled, line);
    if (search.top_level_line == UINT32_MAX) return (struct code_line){0};
    if (search.top_level_line < search.function_line &&
        !search_from(compiled, search.top_level_line).starts_function) {
        return (struct code_line){search.top_level_line, false};
    }
    return (struct code_line){search.function_line, true};
}

static int keep_bytes(lua_State *L, const void *bytes, size_t size, void *buffer) {
    (void)L;
    buffer_append(buffer, bytes, size);
    return 0;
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
        lua_dump(L, keep_bytes, &compiled, false);
        *found = find_in(&compiled, line);
        buffer_free(&compiled);
    }
    lua_close(L);
    return compiles;
}
