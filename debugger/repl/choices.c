#include "debugger/repl/choices.h"

#include "core/base/text.h"

enum { SHOWN_LIMIT = 200, GAP_COLUMNS = 2 };

static int compare_words(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

void choices_narrow(struct text_list *words, struct slice typed) {
    if (words->count == 0) return;
    qsort(words->items, words->count, sizeof *words->items, compare_words);
    size_t kept = 0;
    LIST_EACH (word, words) {
        bool is_repeat = kept && strcmp(*word, words->items[kept - 1]) == 0;
        if (!is_repeat && slice_starts_with(slice_of_text(*word), typed)) {
            words->items[kept++] = *word;
        }
    }
    words->count = kept;
}

struct slice choices_shared_start(const struct text_list *words) {
    struct slice first = slice_of_text(words->items[0]);
    struct slice last = slice_of_text(words->items[words->count - 1]);
    size_t shared = 0;
    while (shared < first.size) {
        size_t step = text_character_bytes(slice_after(first, shared));
        if (step == 0 || !slice_starts_with(last, slice_at_most(first, shared + step))) break;
        shared += step;
    }
    return slice_at_most(first, shared);
}

void choices_append_columns(struct buffer *out, const struct text_list *words, size_t width) {
    size_t shown = words->count < SHOWN_LIMIT ? words->count : SHOWN_LIMIT;
    size_t column_width = GAP_COLUMNS;
    for (size_t index = 0; index < shown; index++) {
        size_t needed = strlen(words->items[index]) + GAP_COLUMNS;
        if (needed > column_width) column_width = needed;
    }
    size_t columns = width > column_width ? width / column_width : 1;
    for (size_t index = 0; index < shown; index++) {
        if ((index + 1) % columns == 0 || index + 1 == shown) {
            buffer_format(out, "%s\n", words->items[index]);
        } else {
            buffer_format(out, "%-*s", (int)column_width, words->items[index]);
        }
    }
    if (shown < words->count) {
        buffer_format(out, "and %s more\n", text_count(words->count - shown).text);
    }
}
