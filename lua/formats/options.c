#include "lua/formats/options.h"

#include "core/base/calendar.h"
#include "core/base/memory.h"
#include "lua/library/names.h"
#include "lua/values/stack.h"
#include "storage/csv/headings.h"

#include <ctype.h>

#define OPTIONS_TYPE "darn.input options"

struct options {
    struct input_shape shape;
    struct arena arena;
};

/* One table of options being read. Each function leaves values on the stack. */
struct reading {
    lua_State *L;
    int table;
    const char *function;
    struct input_shape *shape;
    struct arena *arena;
};

static void refuse(const struct reading *reading, const char *option, const char *wanted) {
    luaL_error(reading->L, "%s: '%s' must be %s", reading->function, option, wanted);
}

/* Empty if the option is not given. */
static struct slice read_text(const struct reading *reading, const char *option) {
    lua_State *L = reading->L;
    int type = lua_getfield(L, reading->table, option);
    if (type == LUA_TNIL) return (struct slice){0};
    if (type != LUA_TSTRING) {
        refuse(reading, option, lua_pushfstring(L, "a string, but is %s", stack_kind(L, -1)));
    }
    return arena_copy(reading->arena, stack_slice(L, -1));
}

/* The list is on top. */
static struct text_list read_texts(const struct reading *reading, const char *option,
                                   const char *wanted) {
    lua_State *L = reading->L;
    struct text_list texts = {0};
    if (!lua_istable(L, -1) || !stack_is_list(L, -1)) refuse(reading, option, wanted);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(L, -1); i++) {
        if (lua_rawgeti(L, -1, i) != LUA_TSTRING) refuse(reading, option, wanted);
        LIST_PUSH_IN(reading->arena, &texts, arena_copy_text(reading->arena, lua_tostring(L, -1)));
        lua_pop(L, 1);
    }
    return texts;
}

/* As in "date? %d/%m/%Y". */
static void read_type(const struct reading *reading, const char *text,
                      struct input_column *column) {
    static const char *const TYPES[] = {"string", "integer", "number", "boolean", "date", "time"};
    lua_State *L = reading->L;
    const char *word = arena_copy(reading->arena, (struct slice){text, strcspn(text, "? ")}).data;
    size_t type = 0;
    while (type < COUNT_OF(TYPES) && strcmp(word, TYPES[type]) != 0) type++;
    if (type == COUNT_OF(TYPES)) {
        luaL_error(L, "darn.csv: column '%s' has the unknown type '%s'; %s", column->name, word,
                   names_push_advice(L, word, TYPES, COUNT_OF(TYPES)));
    }
    text += strlen(word);
    column->type = (enum cell_type)type;
    column->may_be_empty = *text == '?';
    text += column->may_be_empty;
    column->format = arena_copy_text(reading->arena, text + strspn(text, " "));
    if (!*column->format) return;
    struct error err;
    if (type != CELL_DATE && type != CELL_TIME) {
        luaL_error(L, "darn.csv: column '%s' has a format, which only a date or time takes",
                   column->name);
    }
    if (!calendar_check_format(column->format, &err)) {
        luaL_error(L, "darn.csv: column '%s': %s", column->name, err.message);
    }
}

/* The key and value of one entry are on top. */
static struct input_column read_column(const struct reading *reading) {
    lua_State *L = reading->L;
    bool is_csv = reading->shape->kind == INPUT_CSV;
    bool is_typed = is_csv && lua_type(L, -2) == LUA_TSTRING;
    if (lua_type(L, -1) != LUA_TSTRING || !(is_typed || lua_isinteger(L, -2))) {
        refuse(
            reading, "columns",
            is_csv
                ? "names with types, as in { party = \"string\", votes = \"integer\" }"
                : "a list of names, as in { \"party\", \"votes\" }, since JSON has its own types");
    }
    const char *name = lua_tostring(L, is_typed ? -2 : -1);
    struct input_column column = {.name = arena_copy_text(reading->arena, name), .format = ""};
    if (is_typed) read_type(reading, lua_tostring(L, -1), &column);
    return column;
}

static int compare_columns(const void *a, const void *b) {
    return strcmp(((const struct input_column *)a)->name, ((const struct input_column *)b)->name);
}

static void read_columns(const struct reading *reading) {
    lua_State *L = reading->L;
    struct input_column_list *columns = &reading->shape->columns;
    if (lua_getfield(L, reading->table, "columns") == LUA_TNIL) return;
    if (!lua_istable(L, -1)) refuse(reading, "columns", "a table");
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        LIST_PUSH_IN(reading->arena, columns, read_column(reading));
    }
    if (columns->count == 0 || columns->count > HEADING_LIMIT) {
        refuse(reading, "columns", lua_pushfstring(L, "from 1 to %d columns", HEADING_LIMIT));
        return;
    }
    qsort(columns->items, columns->count, sizeof *columns->items, compare_columns);
    for (size_t i = 1; i < columns->count; i++) {
        if (compare_columns(&columns->items[i - 1], &columns->items[i]) != 0) continue;
        luaL_error(L, "%s: 'columns' has '%s' twice", reading->function, columns->items[i].name);
    }
}

static void read_header(const struct reading *reading, struct csv_options *csv) {
    static const char WANTED[] =
        "the header's line, or for files without one false or a list of names";
    lua_State *L = reading->L;
    int type = lua_getfield(L, reading->table, "header");
    if (type == LUA_TBOOLEAN) {
        csv->lacks_header = !lua_toboolean(L, -1);
    } else if (lua_isinteger(L, -1) && lua_tointeger(L, -1) > 0) {
        csv->header_line = (uint64_t)lua_tointeger(L, -1);
    } else if (type != LUA_TNIL) {
        csv->lacks_header = true;
        csv->headings = read_texts(reading, "header", WANTED);
        if (csv->headings.count - 1 >= HEADING_LIMIT) refuse(reading, "header", WANTED);
    }
}

static void read_marks(const struct reading *reading, struct csv_options *csv) {
    struct slice separator = read_text(reading, "separator");
    if (separator.data) {
        csv->separator = (uint8_t)*separator.data;
        if (separator.size != 1 || strchr("\"\r\n", *separator.data)) {
            refuse(reading, "separator", "one byte other than a quote or line end, such as \";\"");
        }
    }
    struct slice decimal = read_text(reading, "decimal");
    if (decimal.data) {
        csv->decimal_mark = (uint8_t)*decimal.data;
        if (strcmp(decimal.data, ".") != 0 && strcmp(decimal.data, ",") != 0) {
            refuse(reading, "decimal", "\".\" or \",\"");
        }
    }
    struct slice thousands = csv->thousands_mark = read_text(reading, "thousands");
    for (size_t i = 0; i < thousands.size; i++) {
        if (isalnum((uint8_t)thousands.data[i]) ||
            (uint8_t)thousands.data[i] == csv->decimal_mark) {
            refuse(reading, "thousands", "no letter, digit or decimal mark");
        }
    }
}

static void read_csv(const struct reading *reading) {
    struct csv_options *csv = &reading->shape->csv;
    read_header(reading, csv);
    read_marks(reading, csv);
    if (lua_getfield(reading->L, reading->table, "missing") != LUA_TNIL) {
        csv->missing = read_texts(reading, "missing", "a list of strings, as in { \"NA\", \"-\" }");
    }
    const char *idle = csv->missing.count         ? "missing"
                       : csv->thousands_mark.size ? "thousands"
                       : csv->decimal_mark        ? "decimal"
                                                  : NULL;
    if (idle && reading->shape->columns.count == 0) {
        luaL_error(reading->L,
                   "darn.csv: '%s' acts only on typed columns; add them, as in columns = { price = "
                   "\"number?\" }",
                   idle);
    }
}

static void check_names(const struct reading *reading) {
    /* Each kind takes a run of these. */
    static const char *const NAMES[] = {"contains", "encoding", "columns",   "separator",
                                        "header",   "decimal",  "thousands", "missing"};
    static const struct {
        size_t first, count;
    } RUNS[] = {[INPUT_LINES] = {0, 2}, [INPUT_CSV] = {1, 7}, [INPUT_JSONL] = {0, 3}};
    enum input_kind kind = reading->shape->kind;
    const char *noun = lua_pushfstring(reading->L, "%s option", reading->function);
    names_check_keys(reading->L, reading->table, noun, NAMES + RUNS[kind].first, RUNS[kind].count);
}

static void read_options(const struct reading *reading) {
    lua_State *L = reading->L;
    struct input_shape *shape = reading->shape;
    if (!lua_istable(L, reading->table) || lua_rawlen(L, reading->table) > 0) {
        luaL_error(L, "%s takes only named options, as in %s{%s}; give paths on the command line",
                   reading->function, reading->function,
                   shape->kind == INPUT_CSV ? "separator = \";\"" : "contains = \"text\"");
    }
    check_names(reading);
    shape->encoding = read_text(reading, "encoding");
    shape->contains = read_text(reading, "contains");
    if (shape->contains.size && memchr(shape->contains.data, '\n', shape->contains.size)) {
        luaL_error(L, "%s: 'contains' has a newline, which no line does; remove it",
                   reading->function);
    }
    read_columns(reading);
    if (shape->kind == INPUT_CSV) read_csv(reading);
}

static int free_options(lua_State *L) {
    arena_free(&((struct options *)luaL_checkudata(L, 1, OPTIONS_TYPE))->arena);
    return 0;
}

void options_push(lua_State *L, int index, enum input_kind kind) {
    static const char *const FUNCTIONS[] = {
        [INPUT_LINES] = "darn.lines", [INPUT_CSV] = "darn.csv", [INPUT_JSONL] = "darn.jsonl"};
    index = lua_absindex(L, index);
    struct options *options = lua_newuserdatauv(L, sizeof *options, 0);
    *options = (struct options){.shape = {.name = "", .kind = kind}};
    if (luaL_newmetatable(L, OPTIONS_TYPE)) {
        lua_pushcfunction(L, free_options);
        lua_setfield(L, -2, "__gc");
    }
    lua_setmetatable(L, -2);
    if (lua_isnil(L, index)) return;
    int top = lua_gettop(L);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    read_options(&(struct reading){L, index, FUNCTIONS[kind], &options->shape, &options->arena});
    lua_settop(L, top);
}

const struct input_shape *options_shape(lua_State *L, int index) {
    const struct options *options = luaL_testudata(L, index, OPTIONS_TYPE);
    return options ? &options->shape : NULL;
}
