#include "core/client/view/sayings.h"

/* More neighbours than this are shown as a range, as in "w1-w64". */
enum { NAMED_NEIGHBOURS_LIMIT = 4 };

static bool says(const struct saying_list *sayings, size_t index, struct slice text) {
    return index < sayings->count && slice_equal(sayings->items[index].text, text);
}

static unsigned long worker_number(const struct saying *saying) {
    return *saying->node == 'w' ? strtoul(saying->node + 1, NULL, 10) : 0;
}

/* How many workers in a row, from `first`, say what it does. */
static size_t count_neighbours(const struct saying_list *sayings, size_t first) {
    const struct saying *start = &sayings->items[first];
    size_t count = 1;
    while (worker_number(start) && says(sayings, first + count, start->text) &&
           worker_number(start + count) == worker_number(start) + count) {
        count++;
    }
    return count;
}

static void append_names(struct buffer *out, const struct saying_list *sayings, size_t first) {
    for (size_t index = first; index < sayings->count; index++) {
        if (!says(sayings, index, sayings->items[first].text)) continue;
        buffer_format(out, "%s%s", index > first ? ", " : "", sayings->items[index].node);
        size_t neighbours = count_neighbours(sayings, index);
        if (neighbours <= NAMED_NEIGHBOURS_LIMIT) continue;
        index += neighbours - 1;
        buffer_format(out, "-%s", sayings->items[index].node);
    }
    buffer_append_byte(out, ':');
}

static void append_each_line(struct buffer *out, const char *head, const char *gap,
                             struct slice text) {
    while (text.size > 0) {
        buffer_format(out, "%s%s", head, gap);
        buffer_append_slice(out, slice_take_line(&text));
        buffer_append_byte(out, '\n');
    }
}

static bool is_one_line(struct slice text) {
    slice_take_line(&text);
    return text.size == 0;
}

void sayings_append(struct buffer *out, const struct saying_list *sayings, bool names_nodes) {
    for (size_t index = 0; index < sayings->count; index++) {
        struct slice text = sayings->items[index].text;
        size_t first = 0;
        while (!says(sayings, first, text)) first++;
        if (first < index || text.size == 0) continue;
        const char *gap = "";
        if (names_nodes) {
            append_names(out, sayings, index);
            gap = is_one_line(text) ? " " : "  ";
            if (!is_one_line(text)) buffer_append_byte(out, '\n');
        }
        append_each_line(out, "", gap, text);
    }
}

void saying_append_lines(struct buffer *out, const struct saying *saying) {
    append_each_line(out, saying->node, ": ", saying->text);
}
