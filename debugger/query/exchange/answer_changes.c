#include "debugger/query/exchange/answer_changes.h"

static struct answer_rows make_room(size_t count, size_t width, struct arena *arena) {
    return (struct answer_rows){arena_allocate(arena, count * width * sizeof(struct value)),
                                .width = width};
}

/* Copies strings into `arena`, unless that is NULL. Returns the new row. */
static const struct value *append(struct answer_rows *rows, const struct value *row,
                                  struct arena *arena) {
    struct value *copy = (struct value *)answer_row(rows, rows->count++);
    for (size_t i = 0; i < rows->width; i++) {
        bool is_copied = arena && row[i].kind == VALUE_STRING;
        copy[i] = is_copied ? value_string(arena_copy(arena, value_bytes(row[i]))) : row[i];
    }
    return copy;
}

static struct table_change compare(const struct answer_rows *old, const struct answer_table *table,
                                   bool is_partial, struct arena *arena) {
    const struct answer_rows *new = &table->rows;
    size_t width = table->relation->width;
    bool may_add = !is_partial || !table->relation->is_invariant;
    bool may_remove = !is_partial || !table->relation->is_alert;
    struct table_change change = {table->relation, make_room(new->count, width, arena),
                                  make_room(old->count, width, arena),
                                  make_room(old->count + new->count, width, arena)};
    for (size_t i = 0, j = 0; i < old->count || j < new->count;) {
        int order = i == old->count ? 1
                    : j == new->count
                        ? -1
                        : value_compare_rows(answer_row(old, i), answer_row(new, j), width);
        if (order < 0 && may_remove) {
            append(&change.removed, answer_row(old, i), NULL);
        } else if (order <= 0) {
            append(&change.standing, answer_row(old, i), arena);
        } else if (may_add) {
            append(&change.added, append(&change.standing, answer_row(new, j), arena), NULL);
        }
        i += order <= 0;
        j += order >= 0;
    }
    return change;
}

void answer_changes_take(struct answer_changes *changes, const struct answer *answer) {
    static const struct answer_rows NONE;
    struct table_change_list before = changes->tables;
    arena_free(&changes->earlier);
    *changes = (struct answer_changes){.earlier = changes->arena};
    for (size_t i = 0; i < answer->tables.count; i++) {
        struct table_change change =
            compare(before.items ? &before.items[i].standing : &NONE, &answer->tables.items[i],
                    answer_is_partial(answer), &changes->arena);
        LIST_PUSH_IN(&changes->arena, &changes->tables, change);
    }
}

bool answer_changes_are_none(const struct answer_changes *changes) {
    LIST_EACH (table, &changes->tables) {
        if (table->added.count > 0 || table->removed.count > 0) return false;
    }
    return true;
}

void answer_changes_free(struct answer_changes *changes) {
    arena_free(&changes->arena);
    arena_free(&changes->earlier);
}
