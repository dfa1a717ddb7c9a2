#include "core/client/view/answers.h"

/* More neighbours than this are shown as a range, as in "w1-w64". */
enum { NAMED_NEIGHBOURS_LIMIT = 4 };

static bool says(const struct answer_list *answers, size_t index, struct slice text) {
    return index < answers->count && slice_equal(answers->items[index].text, text);
}

static unsigned long worker_number(const struct answer *answer) {
    return *answer->node == 'w' ? strtoul(answer->node + 1, NULL, 10) : 0;
}

/* How many workers in a row, from `first`, give its answer. */
static size_t count_neighbours(const struct answer_list *answers, size_t first) {
    const struct answer *start = &answers->items[first];
    size_t count = 1;
    while (worker_number(start) && says(answers, first + count, start->text) &&
           worker_number(start + count) == worker_number(start) + count) {
        count++;
    }
    return count;
}

static void append_names(struct buffer *out, const struct answer_list *answers, size_t first) {
    for (size_t index = first; index < answers->count; index++) {
        if (!says(answers, index, answers->items[first].text)) continue;
        buffer_format(out, "%s%s", index > first ? ", " : "", answers->items[index].node);
        size_t neighbours = count_neighbours(answers, index);
        if (neighbours <= NAMED_NEIGHBOURS_LIMIT) continue;
        index += neighbours - 1;
        buffer_format(out, "-%s", answers->items[index].node);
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

void answers_append(struct buffer *out, const struct answer_list *answers, bool names_nodes) {
    for (size_t index = 0; index < answers->count; index++) {
        struct slice text = answers->items[index].text;
        size_t first = 0;
        while (!says(answers, first, text)) first++;
        if (first < index || text.size == 0) continue;
        const char *gap = "";
        if (names_nodes) {
            append_names(out, answers, index);
            gap = is_one_line(text) ? " " : "  ";
            if (!is_one_line(text)) buffer_append_byte(out, '\n');
        }
        append_each_line(out, "", gap, text);
    }
}

void answer_append_lines(struct buffer *out, const struct answer *answer) {
    append_each_line(out, answer->node, ": ", answer->text);
}
