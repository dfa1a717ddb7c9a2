#include "debugger/query/language/posix_pattern.h"

#include "core/base/list.h"

#include <ctype.h>

/* Each is compared with all before it. */
enum { ORDERED_ALTERNATIVE_LIMIT = 1000 };

struct translation {
    struct slice rest;
    struct buffer *out;
    /* Where each alternative of the open group starts in `out`. It is empty if the group holds
     * another, since groups must keep their order. */
    struct number_list starts;
    /* It ends within an item, which would swallow whatever was moved after it. */
    bool is_cut_short;
};

static bool sees(const struct translation *self, const char *text) {
    return slice_starts_with(self->rest, slice_of_text(text));
}

static void copy(struct translation *self, size_t size) {
    struct slice part = slice_at_most(self->rest, size);
    self->is_cut_short |= part.size < size;
    buffer_append_slice(self->out, part);
    self->rest = slice_after(self->rest, part.size);
}

static bool replace(struct translation *self, const char *text, const char *replacement) {
    if (!sees(self, text)) return false;
    self->rest = slice_after(self->rest, strlen(text));
    buffer_append_text(self->out, replacement);
    return true;
}

static void copy_through(struct translation *self, const char *end) {
    while (!self->is_cut_short && !replace(self, end, end)) copy(self, 1);
}

static void copy_escape(struct translation *self) {
    if (sees(self, "\\Q")) {
        copy_through(self, "\\E");
    } else {
        copy(self, sees(self, "\\c") ? 3 : 2);
    }
}

/* Whether the text after a `\]` goes on to close the bracket, as Perl's reading needs. */
static bool closes_later(struct slice text) {
    for (size_t at = 0; at < text.size; at += 1 + (text.data[at] == '\\')) {
        if (text.data[at] == ']') return true;
        bool may_open = text.data[at] == '[' && at + 1 < text.size;
        if (may_open && text.data[at + 1] != ']' && text.data[at + 1] != ':') return false;
    }
    return false;
}

static void copy_bracket(struct translation *self) {
    copy(self, sees(self, "[^") ? 2 : 1);
    if (sees(self, "]")) copy(self, 1);
    while (self->rest.size > 0 && !sees(self, "]")) {
        if (sees(self, "\\]") && !closes_later(slice_after(self->rest, 2))) {
            replace(self, "\\", "\\\\");
        } else if (sees(self, "\\")) {
            copy_escape(self);
        } else if (sees(self, "[:") && memmem(self->rest.data, self->rest.size, ":]", 2)) {
            copy_through(self, ":]");
        } else {
            copy(self, 1);
        }
    }
    copy(self, 1);
}

static bool sees_upper_bound(const struct translation *self) {
    if (!sees(self, "{,")) return false;
    size_t at = strlen("{,");
    while (at < self->rest.size && isdigit((uint8_t)self->rest.data[at])) at++;
    return at < self->rest.size && self->rest.data[at] == '}';
}

DEFINE_LIST(alternative_list, struct slice);

/* An empty one stays where it is, since it is written to be tried first. */
static void insert_before_its_beginnings(struct alternative_list *ordered, struct slice added) {
    size_t place = 0;
    while (place < ordered->count &&
           !(ordered->items[place].size > 0 && slice_starts_with(added, ordered->items[place])))
        place++;
    LIST_PUSH(ordered, added);
    memmove(&ordered->items[place + 1], &ordered->items[place],
            (ordered->count - 1 - place) * sizeof added);
    ordered->items[place] = added;
}

/* PCRE2 takes the first alternative that matches, and POSIX the longest: WARN|WARNING. */
static void end_group(struct translation *self) {
    struct number_list *starts = &self->starts;
    if (starts->count > 1 && starts->count <= ORDERED_ALTERNATIVE_LIMIT) {
        struct arena arena = {0};
        struct slice written =
            arena_copy(&arena, slice_after(buffer_slice(self->out), starts->items[0]));
        struct alternative_list ordered = {0};
        for (size_t i = 0; i < starts->count; i++) {
            size_t end = i + 1 < starts->count ? starts->items[i + 1] - 1 : self->out->size;
            const char *start = written.data + (starts->items[i] - starts->items[0]);
            insert_before_its_beginnings(&ordered, (struct slice){start, end - starts->items[i]});
        }
        self->out->size = starts->items[0];
        LIST_EACH (alternative, &ordered) {
            if (alternative != ordered.items) buffer_append_byte(self->out, '|');
            buffer_append_slice(self->out, *alternative);
        }
        LIST_FREE(&ordered);
        arena_free(&arena);
    }
    starts->count = 0;
}

static void begin_group(struct translation *self) {
    bool is_plain = sees(self, "(?:") || !(sees(self, "(?") || sees(self, "(*"));
    copy(self, sees(self, "(?:") ? 3 : 1);
    self->starts.count = 0;
    if (is_plain) LIST_PUSH(&self->starts, self->out->size);
}

static void translate_item(struct translation *self) {
    if (replace(self, "\\<", "(?:\\b(?=\\w))") || replace(self, "\\>", "(?:\\b(?<=\\w))")) return;
    if (sees_upper_bound(self)) {
        replace(self, "{,", "{0,");
    } else if (sees(self, "\\")) {
        copy_escape(self);
    } else if (sees(self, "[")) {
        copy_bracket(self);
    } else if (sees(self, "(")) {
        begin_group(self);
    } else {
        if (sees(self, ")")) end_group(self);
        if (sees(self, "|") && self->starts.count > 0)
            LIST_PUSH(&self->starts, self->out->size + 1);
        copy(self, 1);
    }
}

void posix_pattern_translate(struct slice pattern, struct buffer *out) {
    struct translation self = {.rest = pattern, .out = out};
    LIST_PUSH(&self.starts, out->size);
    while (self.rest.size > 0) translate_item(&self);
    if (!self.is_cut_short) end_group(&self);
    LIST_FREE(&self.starts);
}
