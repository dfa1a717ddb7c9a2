#include "core/task/load/rows.h"

#include "core/base/encoding/json.h"
#include "core/task/shuffle/merge.h"
#include "core/task/shuffle/results.h"
#include "core/task/source/source.h"
#include "storage/postgres/dates.h"

void rows_free(struct rows *rows) {
    if (rows->merge) merge_close(rows->merge);
    columns_free(&rows->layout);
    buffer_free(&rows->scratch);
}

void rows_rewind(struct rows *rows) {
    if (rows->merge) merge_close(rows->merge);
    rows->merge = source_merge_feeds(rows->assignment, rows->bench->depot,
                                     buffer_budget_bytes(&rows->assignment->settings));
    rows->count = rows->passed_skips = 0;
    rows->layout.names = rows->table->columns;
}

static bool attend(struct rows *rows, struct error *err) {
    struct cursor *cursor = rows->bench->cursor;
    cursor->attention = false;
    cursor->records = rows->count;
    cursor->fraction = merge_fraction(rows->merge);
    return !cursor->stop || error_set(err, "the load was stopped");
}

static enum row_outcome next_entry(struct rows *rows, struct entry *entry, struct error *err) {
    const struct number_list *skips = &rows->assignment->excluded;
    if (cursor_wants_attention(rows->bench->cursor) && !attend(rows, err)) return ROW_FAILED;
    for (;; rows->passed_skips++) {
        enum merge_outcome outcome = merge_next(rows->merge, entry, err);
        if (outcome != MERGE_ENTRY) return outcome == MERGE_END ? ROW_END : ROW_FAILED;
        rows->ordinal = rows->count + rows->passed_skips;
        if (rows->passed_skips == skips->count || skips->items[rows->passed_skips] != rows->ordinal)
            break;
    }
    rows->count++;
    return ROW_FOUND;
}

static enum row_outcome next_cells(struct rows *rows, struct error *err) {
    struct entry entry;
    struct slice key, value;
    enum row_outcome outcome = next_entry(rows, &entry, err);
    if (outcome != ROW_FOUND) return outcome;
    results_unpack(entry.key, entry.value, &key, &value);
    return columns_fit(&rows->layout, key, value, err) ? ROW_FOUND : ROW_MISFIT;
}

bool rows_pass_over(struct rows *rows, struct error *err) {
    struct entry entry;
    enum row_outcome outcome;
    while ((outcome = next_entry(rows, &entry, err)) == ROW_FOUND) continue;
    return outcome == ROW_END;
}

static void mark_named(const struct text_list *columns, struct slice name, bool *is_named) {
    for (size_t i = 0; i < columns->count; i++) {
        is_named[i] |= slice_equal(name, slice_of_text(columns->items[i]));
    }
}

/* darn.null names its column, though its cell looks like that of an absent field. */
static void mark_cells(const struct columns *layout, bool *is_named) {
    const msgpack_object *value = &layout->value;
    bool is_list = value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size > 0;
    for (size_t i = 0; i < layout->cells.count; i++) {
        is_named[i] |= is_list || layout->cells.items[i].type != MSGPACK_OBJECT_NIL;
    }
    for (size_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        const msgpack_object_kv *field = &value->via.map.ptr[i];
        if (field->val.type != MSGPACK_OBJECT_NIL || field->key.type != MSGPACK_OBJECT_STR)
            continue;
        mark_named(&layout->names, pack_string_of(&field->key), is_named);
    }
}

static bool survey(struct rows *rows, bool *is_named, struct error *err) {
    enum row_outcome outcome = ROW_END;
    rows_rewind(rows);
    while (memchr(is_named, false, rows->table->columns.count) &&
           (outcome = next_cells(rows, err)) < ROW_END) {
        if (outcome == ROW_FOUND) mark_cells(&rows->layout, is_named);
    }
    LIST_EACH (name, &rows->assignment->version.shape.output.table.key) {
        mark_named(&rows->table->columns, slice_of_text(*name), is_named);
    }
    return outcome != ROW_FAILED;
}

bool rows_choose_columns(struct rows *rows, struct arena *arena, struct text_list *names,
                         struct error *err) {
    const struct text_list *all = &rows->table->columns;
    bool *is_named = arena_zeroed(arena, all->count, sizeof *is_named);
    if (rows->assignment->version.shape.output.columns.count == 0 && !survey(rows, is_named, err))
        return false;
    bool takes_all = !memchr(is_named, true, all->count);
    *names = (struct text_list){0};
    for (size_t i = 0; i < all->count; i++) {
        if (!takes_all && !is_named[i]) continue;
        LIST_PUSH_IN(arena, &rows->filled, i);
        LIST_PUSH_IN(arena, names, all->items[i]);
    }
    return true;
}

/* NULL if the table has a column for each field of the row. */
static const char *find_stray_field(const struct rows *rows, struct arena *arena) {
    const msgpack_object *value = &rows->layout.value;
    for (size_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        const msgpack_object *key = &value->via.map.ptr[i].key;
        if (key->type != MSGPACK_OBJECT_STR) continue;
        const char *name = arena_copy(arena, pack_string_of(key)).data;
        if (!text_list_has(&rows->table->columns, name)) return name;
    }
    return NULL;
}

static void describe_misfit(const struct rows *rows, struct buffer *out, struct error *err) {
    if (rows->layout.has_key) {
        json_append(out, &rows->layout.key, JSON_KEEP_INVALID, true);
        buffer_append_byte(out, '\t');
    }
    json_append(out, &rows->layout.value, JSON_KEEP_INVALID, true);
    buffer_append_byte(out, '\n');
    if (rows->assignment->version.shape.output.columns.count > 0) {
        error_format_prefix(err, "the row does not fit");
        return;
    }
    struct arena arena = {0};
    const char *stray = find_stray_field(rows, &arena);
    const char *names = table_quote_names(&rows->table->columns, &arena);
    if (stray) {
        error_format(err, "%s has no column '%.100s'; rename that field or leave it out; it has %s",
                     rows->table->name, stray, names);
    } else {
        error_format(err,
                     "the row does not fit %s; say in output.columns which of its columns a key "
                     "and a list fill; it has %s",
                     rows->table->name, names);
    }
    arena_free(&arena);
}

/* Notes the column as the cause if its field holds an ambiguous date. */
static void check_date(struct rows *rows, size_t column, struct slice field, struct error *err) {
    struct slice date = dates_find_ambiguous(field);
    if (date.size == 0) return;
    rows->cause = rows->table->columns.items[column];
    dates_refuse(date, err);
    error_format_prefix(err, "column '%s'", rows->cause);
}

enum row_outcome rows_next(struct rows *rows, struct buffer *out, struct error *err) {
    enum row_outcome outcome = next_cells(rows, err);
    rows->cause = outcome == ROW_MISFIT ? "" : NULL;
    if (outcome == ROW_MISFIT) describe_misfit(rows, out, err);
    if (outcome != ROW_FOUND) return outcome;
    LIST_EACH (column, &rows->filled) {
        struct cell_target target = rows->table->targets[*column];
        size_t start = out->size;
        cell_append_field(out, &rows->layout.cells.items[*column], target, &rows->scratch);
        if (target.form == FORM_DATE && !rows->cause)
            check_date(rows, *column, slice_after(buffer_slice(out), start), err);
        buffer_append_byte(out, '\t');
    }
    out->data[out->size - 1] = '\n';
    return rows->cause ? ROW_MISFIT : ROW_FOUND;
}
