#include "core/client/query/answer_text.h"

#include "core/base/text.h"
#include "core/client/view/grid.h"

enum { REMARKS_SHOWN = 20 };
_Static_assert((int)PROGRAM_WIDTH_LIMIT <= (int)GRID_COLUMN_LIMIT, "a row must fit a grid");

void answer_append_fields(struct buffer *out, const struct value *row, size_t width) {
    for (size_t i = 0; i < width; i++) {
        if (i > 0) buffer_append_byte(out, '\t');
        if (row[i].kind == VALUE_STRING) {
            text_append_field(out, value_bytes(row[i]));
        } else if (row[i].kind != VALUE_NULL) {
            value_append_text(out, row[i]);
        }
    }
}

/* `sign` and `name` may each be NULL. */
static void append_lines(struct buffer *out, const char *sign, const char *name,
                         const struct answer_rows *rows) {
    struct buffer start = {0};
    if (sign) buffer_format(&start, "%s\t", sign);
    if (name) buffer_format(&start, "%s\t", name);
    if (start.size > 0 && rows->width == 0) start.size--;
    for (size_t i = 0; i < rows->count; i++) {
        buffer_append_slice(out, buffer_slice(&start));
        answer_append_fields(out, answer_row(rows, i), rows->width);
        buffer_append_byte(out, '\n');
    }
    buffer_free(&start);
}

void answer_append_tsv(struct buffer *out, const struct answer *answer) {
    LIST_EACH (table, &answer->tables) {
        append_lines(out, NULL, answer->tables.count > 1 ? table->relation->name : NULL,
                     &table->rows);
    }
}

void answer_append_tsv_changes(struct buffer *out, const struct answer_changes *changes) {
    LIST_EACH (table, &changes->tables) {
        const char *name = changes->tables.count > 1 ? table->relation->name : NULL;
        append_lines(out, "-", name, &table->removed);
        append_lines(out, "+", name, &table->added);
    }
}

static bool holds_only_numbers(const struct answer_rows *rows, size_t column) {
    for (size_t i = 0; i < rows->count; i++) {
        struct value value = answer_row(rows, i)[column];
        if (value.kind != VALUE_NULL && !value_is_number(value)) return false;
    }
    return true;
}

static void add_cell(struct grid *grid, struct value value) {
    struct buffer text = {0};
    if (value.kind == VALUE_FLOAT) {
        double size = fabs(value.real);
        buffer_format(&text, size >= 1e5 && size < 1e16 ? "%.0f" : "%.6g", value.real);
    } else if (value.kind == VALUE_NULL) {
        buffer_append_byte(&text, '-');
    } else {
        value_append_text(&text, value);
    }
    grid_add_excerpt(grid, buffer_slice(&text), SIZE_MAX);
    buffer_free(&text);
}

static void append_table(struct buffer *out, const struct answer_table *table) {
    const struct answer_rows *rows = &table->rows;
    struct grid grid = {0};
    grid_add_row(&grid);
    for (size_t column = 0; column < rows->width; column++) {
        grid.aligns_right[column] = holds_only_numbers(rows, column);
        grid_add(&grid, "%s", table->relation->columns[column].name);
    }
    for (size_t i = 0; i < rows->count; i++) {
        grid_add_row(&grid);
        for (size_t column = 0; column < rows->width; column++) {
            add_cell(&grid, answer_row(rows, i)[column]);
        }
    }
    grid_finish(&grid, out);
}

void answer_append_tables(struct buffer *out, const struct answer *answer) {
    LIST_EACH (table, &answer->tables) {
        if (answer->tables.count > 1) {
            buffer_format(out, "%s%s:%s\n", table == answer->tables.items ? "" : "\n",
                          table->relation->name, table->rows.count ? "" : " none");
        }
        if (table->rows.count > 0) append_table(out, table);
    }
}

static void append_remarks(struct buffer *out, const char *start,
                           const struct node_remark_list *remarks) {
    for (size_t i = 0; i < remarks->count && i < REMARKS_SHOWN; i++) {
        buffer_format(out, "%s%s: ", start, remarks->items[i].node);
        text_append_printable(out, slice_of_text(remarks->items[i].text), false);
        buffer_append_byte(out, '\n');
    }
    if (remarks->count <= REMARKS_SHOWN) return;
    buffer_format(out, "%s%s more, which --json lists\n", start,
                  text_count(remarks->count - REMARKS_SHOWN).text);
}

static void append_verdict(struct buffer *out, const struct answer_table *table, bool is_partial) {
    buffer_format(out, "invariant %s ", table->relation->name);
    if (is_partial) {
        buffer_append_text(out, "is unknown, since the answer is partial\n");
    } else if (table->rows.count > 0) {
        buffer_format(out, "is violated by %s\n", text_counted(table->rows.count, "row").text);
    } else {
        buffer_append_text(out, "holds\n");
    }
}

void answer_append_caveats(struct buffer *out, const struct answer *answer) {
    append_remarks(out, "", &answer->notes);
    LIST_EACH (drop, &answer->drops) {
        const char *noun = drop->cause == DROP_UNKNOWN_NODE ? "row" : "binding";
        buffer_format(out, "%s dropped %s for %s\n", drop->rule->title,
                      text_counted(drop->count, noun).text, drop_cause_phrase(drop->cause));
    }
    append_remarks(out, "partial: without ", &answer->missing);
    LIST_EACH (table, &answer->tables) {
        if (table->relation->is_invariant) append_verdict(out, table, answer_is_partial(answer));
    }
}

void answer_append_cost(struct buffer *out, const struct answer *answer) {
    uint64_t rows = 0;
    LIST_EACH (table, &answer->tables) rows += table->rows.count;
    buffer_format(out, "%s from %s in %s: %s read in place, %s sent\n",
                  text_counted(rows, "row").text, text_counted(answer->nodes.count, "node").text,
                  text_duration(answer->elapsed_ms).text, text_bytes(answer->bytes_read).text,
                  text_bytes(answer->bytes_sent).text);
}
