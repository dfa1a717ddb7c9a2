#include "lua/formats/cell.h"

#include "core/base/calendar.h"
#include "core/base/text.h"
#include "lua/formats/format.h"
#include "lua/host/state.h"

enum { SHOWN_CELL_BYTES = 60 };

void cell_push_text(lua_State *L, const struct csv_cell *cell) {
    if (!cell->has_doubled_quotes) {
        stack_push_slice(L, cell->text);
        return;
    }
    luaL_Buffer text;
    char *room = luaL_buffinitsize(L, &text, cell->text.size);
    luaL_pushresultsize(&text, csv_undouble(cell->text, room));
}

static void raise_misfit(lua_State *L, const struct input_column *column, struct slice text,
                         const char *cause) {
    struct buffer *shown = &host_of(L)->shown;
    shown->size = 0;
    text_append_excerpt(shown, text, SHOWN_CELL_BYTES);
    format_raise(L, column->name, "column '%s' holds '%s', which %s", column->name,
                 buffer_text(shown), cause);
}

static bool is_missing(struct slice text, const struct text_list *missing) {
    LIST_EACH (word, missing) {
        if (slice_equal(text, slice_of_text(*word))) return true;
    }
    return text.size == 0;
}

/* A date is the day that the text names, whatever time or zone follows. [-0, +1, v] */
static void push_moment(lua_State *L, struct slice text, const struct input_column *column) {
    struct host *host = host_of(L);
    struct moment moment;
    if (!calendar_parse(text, *column->format ? column->format : NULL, &moment, &host->error)) {
        format_raise(L, column->name, "column '%s': %s%s", column->name, host->error.message,
                     *column->format ? "" : " (it follows the column's type: \"date %d/%m/%Y\")");
    }
    if (column->type == CELL_DATE) {
        host->shown.size = 0;
        calendar_format(&host->shown, &moment, "%F", "", &host->error);
        stack_push_slice(L, buffer_slice(&host->shown));
    } else if (moment.nanoseconds) {
        lua_pushnumber(L, (double)moment_utc_seconds(&moment) + moment.nanoseconds / 1e9);
    } else {
        lua_pushinteger(L, moment_utc_seconds(&moment));
    }
}

/* Returns what is wrong, or NULL. [-0, +1, v] */
static const char *push_typed(lua_State *L, struct slice text, const struct input_column *column,
                              const struct number_style *style) {
    const char *cause = NULL;
    if (column->type == CELL_INTEGER) {
        int64_t integer = 0;
        cause = cell_read_integer(text, style, &integer);
        lua_pushinteger(L, integer);
    } else if (column->type == CELL_NUMBER) {
        double number = 0;
        cause = cell_read_number(text, style, &number);
        lua_pushnumber(L, number);
    } else if (column->type == CELL_BOOLEAN) {
        bool truth = false;
        cause = cell_read_boolean(text, &truth);
        lua_pushboolean(L, truth);
    } else {
        push_moment(L, text, column);
    }
    return cause;
}

void cell_push(lua_State *L, const struct csv_cell *cell, const struct input_column *column,
               const struct cell_style *style) {
    if (column->type == CELL_STRING && !column->may_be_empty) {
        cell_push_text(L, cell);
        return;
    }
    struct slice text = csv_trim(cell->text);
    if (is_missing(text, style->missing)) {
        if (!column->may_be_empty) {
            format_raise(L, column->name,
                         "column '%s' is empty; to get nil for that, end its type with '?', as in "
                         "\"integer?\"",
                         column->name);
        }
        lua_pushnil(L);
    } else if (column->type == CELL_STRING) {
        cell_push_text(L, cell);
    } else {
        const char *cause = push_typed(L, text, column, &style->numbers);
        if (cause) raise_misfit(L, column, text, cause);
    }
}
