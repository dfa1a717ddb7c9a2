#include "lua/postgres/snapshot_rows.h"

#include "lua/formats/columns.h"
#include "lua/host/state.h"
#include "lua/postgres/decode.h"
#include "storage/postgres/text.h"

/* The reader's user values. */
enum { NAMES = 1, GUARD };

struct snapshot_reader {
    struct format_reader base;
    int column_count;
    uint32_t types[];
};

static int count_fields(struct slice line) {
    int count = 1;
    for (size_t i = 0; i < line.size; i++) count += line.data[i] == '\t';
    return count;
}

/* After the last field, `line->data` is NULL. */
static struct slice take_field(struct slice *line) {
    const char *tab = memchr(line->data, '\t', line->size);
    struct slice field = {line->data, tab ? (size_t)(tab - line->data) : line->size};
    *line = tab ? slice_after(*line, field.size + 1) : (struct slice){0};
    return field;
}

/* The text lasts until the next call. */
static struct slice unescape(lua_State *L, struct slice field) {
    if (!memchr(field.data, '\\', field.size)) return field;
    if (slice_equal(field, slice_of_text(POSTGRES_COPY_NULL))) return (struct slice){0};
    struct buffer *text = &host_of(L)->value;
    text->size = 0;
    postgres_append_unescaped(text, field);
    return buffer_slice(text);
}

static void push_row(lua_State *L, struct format_reader *base, struct slice text) {
    const struct snapshot_reader *reader = (const struct snapshot_reader *)base;
    struct slice rest = text.data ? text : slice_of_text("");
    int column = 0;
    lua_createtable(L, 0, reader->column_count);
    lua_getiuservalue(L, -2, NAMES);
    for (; column < reader->column_count && rest.data; column++) {
        lua_rawgeti(L, -1, column + 1);
        postgres_push_value(L, reader->types[column], unescape(L, take_field(&rest)));
        lua_rawset(L, -4);
    }
    if (column < reader->column_count || rest.data) {
        luaL_error(L, "the row has %d fields between tabs, and %s has %d columns",
                   count_fields(text), base->file->name, reader->column_count);
    }
    lua_pop(L, 1);
    lua_getiuservalue(L, -2, GUARD);
    lua_setmetatable(L, -2);
}

void snapshot_push_reader(lua_State *L, const struct input_shape *input,
                          const struct input_file *file) {
    (void)input;
    int count = count_fields(file->header);
    struct snapshot_reader *reader =
        lua_newuserdatauv(L, sizeof *reader + count * sizeof *reader->types, GUARD);
    *reader = (struct snapshot_reader){.base = {.file = file, .push_record = push_row},
                                       .column_count = count};
    lua_createtable(L, count, 0);
    struct slice rest = file->header;
    for (int column = 0; rest.data; column++) {
        struct slice field = take_field(&rest);
        const char *colon = memchr(field.data, ':', field.size);
        if (!colon) luaL_error(L, "the run's copy of %s is damaged; start a new run", file->name);
        reader->types[column] = (uint32_t)strtoul(field.data, NULL, 10);
        stack_push_slice(L, unescape(L, slice_after(field, (size_t)(colon + 1 - field.data))));
        lua_rawseti(L, -2, column + 1);
    }
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, -3, NAMES);
    columns_push_guard(L, file->name);
    lua_setiuservalue(L, -2, GUARD);
}
