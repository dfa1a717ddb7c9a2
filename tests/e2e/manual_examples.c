/* Runs the `console` blocks of the manual, a page to a test. */
#include "tests/support/darn.h"
#include "tests/support/page.h"
#include "tests/support/transcript.h"

#include <criterion/parameterized.h>
#include <stdio.h>

enum { PAGE_LIMIT = 100 };

/* Criterion copies a parameter into the test's process, so it can hold no pointer. */
struct page_name {
    char path[100];
};

TestSuite(manual_examples, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

static bool has_console(struct page page) {
    LIST_EACH (block, &page.blocks) {
        if (strcmp(block->kind, "console") == 0) return true;
    }
    return false;
}

ParameterizedTestParameters(manual_examples, print_what_the_page_shows) {
    static struct page_name names[PAGE_LIMIT];
    struct arena arena = {0};
    struct text_list paths = page_paths(&arena);
    size_t count = 0;
    LIST_EACH (path, &paths) {
        if (count < PAGE_LIMIT && has_console(page_read(&arena, *path)))
            snprintf(names[count++].path, sizeof names->path, "%s", *path);
    }
    arena_free(&arena);
    return cr_make_param_array(struct page_name, names, count);
}

ParameterizedTest(struct page_name *name, manual_examples, print_what_the_page_shows) {
    transcript_follow(name->path, "console");
}
