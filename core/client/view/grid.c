#include "core/client/view/grid.h"

#include "core/base/memory.h"
#include "core/base/text.h"

#include <assert.h>
#include <stdarg.h>

enum { GAP = 2 };

void grid_add_row(struct grid *grid) {
    LIST_PUSH_IN(&grid->arena, &grid->rows, (struct text_list){0});
}

/* Frees `cell`. */
static void add_cell(struct grid *grid, struct buffer *cell) {
    assert(grid->rows.count > 0);
    struct text_list *row = &grid->rows.items[grid->rows.count - 1];
    assert(row->count < GRID_COLUMN_LIMIT);
    LIST_PUSH_IN(&grid->arena, row, arena_copy(&grid->arena, buffer_slice(cell)).data);
    buffer_free(cell);
}

void grid_add(struct grid *grid, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_format_list(format, arguments);
    va_end(arguments);

    struct buffer cell = {0};
    text_append_printable(&cell, slice_of_text(text), false);
    free(text);
    add_cell(grid, &cell);
}

void grid_add_excerpt(struct grid *grid, struct slice bytes, size_t limit) {
    struct buffer cell = {0};
    text_append_excerpt(&cell, bytes, limit);
    add_cell(grid, &cell);
}

static size_t count_characters(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += (*text & 0xc0) != 0x80;
    return count;
}

/* Padding is written only before a cell that has text, so that no line ends in it. */
static void append_row(struct buffer *out, const struct grid *grid, const struct text_list *row,
                       const size_t *widths) {
    size_t padding = grid->indent;
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = row->items[column];
        size_t spare = widths[column] - count_characters(cell);
        if (grid->aligns_right[column]) padding += spare;
        if (*cell) {
            buffer_format(out, "%*s%s", (int)padding, "", cell);
            padding = 0;
        }
        padding += (grid->aligns_right[column] ? 0 : spare) + GAP + grid->extra_gap;
    }
    buffer_append_byte(out, '\n');
}

void grid_finish(struct grid *grid, struct buffer *out) {
    size_t widths[GRID_COLUMN_LIMIT] = {0};
    LIST_EACH (row, &grid->rows) {
        for (size_t column = 0; column < row->count; column++) {
            size_t width = count_characters(row->items[column]);
            if (width > widths[column]) widths[column] = width;
        }
    }
    LIST_EACH (row, &grid->rows) append_row(out, grid, row, widths);
    arena_free(&grid->arena);
    grid->rows = (struct grid_row_list){0};
}
