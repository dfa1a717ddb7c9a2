/* A Lua function from a line to rows. Each file gets a fresh state, so every scan sees the same. */
#include "debugger/query/adapters/decoder.h"
#include "debugger/query/adapters/sandbox.h"
#include "lua/values/stack.h"

#include <sys/param.h>

/* Its address is the registry's key for the function. */
static const char FUNCTION = 0;

struct lua_decoder {
    struct decoder decoder;
    const char *source;
    struct sandbox *sandbox;
    struct slice line;
    struct value *rows; /* In Lua's memory, as are their strings. */
    size_t row_count, next_row;
};

/* Pushes the compiled chunk, or the error. [-0, +1, -] */
static bool compile(lua_State *L, const char *chunk) {
    return luaL_loadbufferx(L, chunk, strlen(chunk), "=adapter", "t") == LUA_OK;
}

/* The source is a chunk that returns the function, or else an expression. */
static int load_function(lua_State *L) {
    const struct lua_decoder *self = lua_touserdata(L, 1);
    if (!compile(L, self->source) && !compile(L, lua_pushfstring(L, "return %s", self->source))) {
        const char *start = self->source + strspn(self->source, " \t\r\n");
        if (strncmp(start, "function", strlen("function")) != 0) lua_settop(L, 2);
        return lua_error(L);
    }
    lua_call(L, 0, 1);
    if (!lua_isfunction(L, -1))
        return luaL_error(L, "it gives %s; write function(line) ... end", stack_kind(L, -1));
    lua_rawsetp(L, LUA_REGISTRYINDEX, &FUNCTION);
    return 0;
}

/* [-0, +0, v] */
static struct value value_at(lua_State *L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN: return value_boolean(lua_toboolean(L, index));
    case LUA_TSTRING: return value_string(stack_slice(L, index));
    case LUA_TNUMBER:
        return lua_isinteger(L, index) ? value_integer(lua_tointeger(L, index))
                                       : value_float(lua_tonumber(L, index));
    default: luaL_error(L, "a field of a row holds %s", stack_kind(L, index)); return value_null();
    }
}

/* The key is below the value. [-0, +0, v] */
static size_t column_of_key(lua_State *L, const struct fields *fields) {
    size_t column = NO_COLUMN;
    if (lua_type(L, -2) == LUA_TSTRING) {
        column = relation_find_column(fields->relation, stack_slice(L, -2));
    } else if (lua_isinteger(L, -2) &&
               (lua_Unsigned)lua_tointeger(L, -2) - 1 < fields->filled.count) {
        column = fields->filled.items[lua_tointeger(L, -2) - 1];
    }
    if (!number_list_has(&fields->filled, column)) {
        luaL_error(L, "%s has no field '%s' to fill", fields->relation->name,
                   luaL_tolstring(L, -2, NULL));
    }
    return column;
}

/* Takes the table on top. [-1, +0, v] */
static void add_row(lua_State *L, struct lua_decoder *self) {
    const struct fields *fields = &self->decoder.fields;
    if (!lua_istable(L, -1)) luaL_error(L, "a row must be a table, got %s", stack_kind(L, -1));
    struct value *row = self->rows + self->row_count * fields->relation->width;
    bool is_empty = true;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1), is_empty = false)
        row[column_of_key(L, fields)] = value_at(L, -1);
    self->row_count += !is_empty;
    lua_pop(L, 1);
}

/* [-0, +0, -] */
static bool is_list_of_rows(lua_State *L, int index) {
    if (!lua_istable(L, index)) return false;
    bool is_list = lua_rawgeti(L, index, 1) == LUA_TTABLE;
    lua_pop(L, 1);
    return is_list;
}

/* Returns all that the rows point into. Nothing is allocated once they are being read, so no
 * finalizer can change them. */
static int call_function(lua_State *L) {
    struct lua_decoder *self = lua_touserdata(L, 1);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &FUNCTION);
    stack_push_slice(L, self->line);
    lua_call(L, 1, LUA_MULTRET);
    int last = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, "too many rows");
    size_t room = 0;
    for (int i = 2; i <= last; i++)
        room += is_list_of_rows(L, i) ? MIN(lua_rawlen(L, i), UINT32_MAX) : 1;
    /* The length of a table with holes can be anything. */
    if (room > SANDBOX_MEMORY_BYTES) luaL_error(L, "it returns too many rows");
    size_t bytes = room * self->decoder.fields.relation->width * sizeof *self->rows;
    self->rows = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    for (int i = 2; i <= last; i++) {
        bool is_list = is_list_of_rows(L, i);
        lua_Unsigned count = is_list ? lua_rawlen(L, i) : (lua_Unsigned)lua_toboolean(L, i);
        for (lua_Unsigned index = 1; index <= count; index++) {
            if (self->row_count == room) luaL_error(L, "the rows changed while they were read");
            is_list ? (void)lua_rawgeti(L, i, (lua_Integer)index) : lua_pushvalue(L, i);
            add_row(L, self);
        }
    }
    return lua_gettop(L);
}

/* Equal rows of one line are one row, and sorting brings them together. */
static bool take_row(struct decoder *decoder, struct value *row) {
    struct lua_decoder *self = (struct lua_decoder *)decoder;
    size_t width = decoder->fields.relation->width;
    while (self->next_row < self->row_count) {
        const struct value *next = self->rows + self->next_row++ * width;
        if (next > self->rows && value_compare_rows(next - width, next, width) == 0) continue;
        memcpy(row, next, width * sizeof *row);
        return true;
    }
    return false;
}

static bool give_types(struct lua_decoder *self, struct error *err) {
    struct fields *fields = &self->decoder.fields;
    size_t width = fields->relation->width;
    for (size_t i = 0; i < self->row_count; i++) {
        struct value *row = self->rows + i * width;
        LIST_EACH (column, &fields->filled) {
            if (!fields_set(fields, row, *column, row[*column], err)) return false;
        }
    }
    value_sort_rows(self->rows, self->row_count, width);
    return true;
}

static enum decoded decode(struct decoder *decoder, struct slice line, struct value *row,
                           struct error *err) {
    struct lua_decoder *self = (struct lua_decoder *)decoder;
    self->line = line;
    self->row_count = self->next_row = 0;
    enum sandbox_outcome outcome = sandbox_call(self->sandbox, call_function, self, err);
    if (outcome == SANDBOX_EXHAUSTED) {
        error_format_prefix(err, "the Lua adapter of %s", decoder->fields.relation->name);
        return DECODED_FATAL;
    }
    if (outcome == SANDBOX_RAISED || !give_types(self, err)) return DECODED_BAD;
    return take_row(decoder, row) ? DECODED_ROW : DECODED_NOTHING;
}

static bool start_afresh(struct lua_decoder *self, struct error *err) {
    sandbox_close(self->sandbox);
    self->sandbox = sandbox_open(err);
    return (self->sandbox &&
            sandbox_call(self->sandbox, load_function, self, err) == SANDBOX_DONE) ||
           error_prefix(err, "the Lua adapter of %s", self->decoder.fields.relation->name);
}

static enum decoded begin_file(struct decoder *decoder, struct log_file *file, struct error *err) {
    (void)file;
    return start_afresh((struct lua_decoder *)decoder, err) ? DECODED_ROW : DECODED_FATAL;
}

static void release(struct decoder *decoder) {
    sandbox_close(((struct lua_decoder *)decoder)->sandbox);
}

static bool open_lua(struct decoder *decoder, const char *source, struct error *err) {
    struct lua_decoder *self = (struct lua_decoder *)decoder;
    decoder->begin_file = begin_file;
    decoder->decode = decode;
    decoder->take_further = take_row;
    decoder->release = release;
    self->source = source;
    return start_afresh(self, err);
}

const struct adapter_kind LUA_ADAPTER = {.name = "lua",
                                         .detail = "a function",
                                         .needs_detail = true,
                                         .decoder_bytes = sizeof(struct lua_decoder),
                                         .open = open_lua};
