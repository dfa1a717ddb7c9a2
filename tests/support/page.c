#include "tests/support/page.h"

#include "core/base/file.h"
#include "tests/unit/expect.h"

#include <glob.h>

bool page_take_prefix(struct slice *line, const char *prefix) {
    bool has_it = slice_starts_with(*line, slice_of_text(prefix));
    if (has_it) *line = slice_after(*line, strlen(prefix));
    return has_it;
}

static const char *file_named_by(struct arena *arena, struct slice text) {
    struct slice line = slice_take_line(&text);
    if (!page_take_prefix(&line, "-- ") && !page_take_prefix(&line, "// ")) return NULL;
    return memchr(line.data, ' ', line.size) ? NULL : arena_copy(arena, line).data;
}

static struct slice take_fenced(struct slice *rest, const char *place) {
    const char *fence = memmem(rest->data, rest->size, "\n```\n", 5);
    cr_assert(fence, "%s: this block is not closed", place);
    struct slice text = {rest->data, (size_t)(fence + 1 - rest->data)};
    *rest = slice_after(*rest, text.size + 4);
    return text;
}

static void add_block(struct arena *arena, struct page *page, struct slice kind, struct slice text,
                      const char *place) {
    struct page_block block = {.kind = arena_copy(arena, kind).data, .place = place};
    const char *before = "";
    if (page_take_prefix(&text, "...\n")) {
        struct page_block *base = NULL;
        LIST_EACH (earlier, &page->blocks) {
            if (strcmp(earlier->kind, block.kind) == 0 && earlier->file) base = earlier;
        }
        cr_assert(base, "%s: there is no named block to continue", place);
        base->is_continued = true;
        before = base->text;
    }
    block.file = file_named_by(arena, text);
    block.text = arena_format(arena, "%s%.*s", before, (int)text.size, text.data);
    LIST_PUSH_IN(arena, &page->blocks, block);
}

static size_t line_number(const char *start, const char *at) {
    size_t number = 1;
    for (; start < at; start++) number += *start == '\n';
    return number;
}

struct page page_read(struct arena *arena, const char *path) {
    struct buffer whole = {0}, prose = {0};
    struct error err;
    const char *source = arena_format(arena, "%s/%s", getenv("DARN_SOURCE"), path);
    expect_success(file_read(source, &whole, &err), &err);
    struct page page = {.path = path};
    for (struct slice rest = buffer_slice(&whole); rest.size;) {
        struct slice line = slice_take_line(&rest);
        bool is_fence = page_take_prefix(&line, "```");
        if (!is_fence && !page_take_prefix(&line, "    ")) {
            buffer_format(&prose, "%.*s\n", (int)line.size, line.data);
            continue;
        }
        const char *place = arena_format(arena, "%s:%zu", path, line_number(whole.data, line.data));
        add_block(arena, &page, is_fence ? line : slice_of_text(""),
                  is_fence ? take_fenced(&rest, place) : line, place);
    }
    page.prose = arena_copy_text(arena, buffer_text(&prose));
    buffer_free(&whole);
    buffer_free(&prose);
    return page;
}

struct text_list page_paths(struct arena *arena) {
    const char *source = getenv("DARN_SOURCE") ?: ".";
    glob_t found = {0};
    glob(arena_format(arena, "%s/{README,docs/*,docs/*/*}.md", source), GLOB_BRACE, NULL, &found);
    struct text_list paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        LIST_PUSH_IN(arena, &paths, arena_copy_text(arena, found.gl_pathv[i] + strlen(source) + 1));
    globfree(&found);
    return paths;
}
