#include "debugger/patch/three_way.h"

#include "debugger/diff.h"

static const char *end_of(const struct diff_edit *edit) {
    return edit->before.data + edit->before.size;
}

static bool are_equal(const struct diff_edit *a, const struct diff_edit *b) {
    return a->before.data == b->before.data && a->before.size == b->before.size &&
           slice_equal(a->after, b->after);
}

static int compare_places(const void *a, const void *b) {
    size_t one = ((const struct diff_edit *)a)->line, other = ((const struct diff_edit *)b)->line;
    return (one > other) - (one < other);
}

/* A text's own edits never touch, so two that do are from different texts. */
static bool apply(struct slice origin, const struct diff_edit_list *edits, struct buffer *out,
                  size_t *line) {
    const struct diff_edit *last = NULL;
    const char *copied = origin.data;
    LIST_EACH (edit, edits) {
        if (last && are_equal(last, edit)) continue;
        if (last && edit->before.data <= copied) {
            *line = edit->line;
            return false;
        }
        buffer_append(out, copied, (size_t)(edit->before.data - copied));
        buffer_append_slice(out, edit->after);
        copied = end_of(edit);
        last = edit;
    }
    buffer_append_slice(out, slice_after(origin, (size_t)(copied - origin.data)));
    return true;
}

bool three_way_merge(struct slice origin, struct slice one, struct slice other, struct buffer *out,
                     size_t *line) {
    if (origin.size == 0) origin = slice_of_text("");
    struct diff_edit_list edits = {0};
    diff_list_edits(origin, one, &edits);
    diff_list_edits(origin, other, &edits);
    if (edits.count > 0) qsort(edits.items, edits.count, sizeof *edits.items, compare_places);
    bool is_merged = apply(origin, &edits, out, line);
    LIST_FREE(&edits);
    return is_merged;
}
