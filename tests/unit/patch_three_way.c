#include "debugger/patch/three_way.h"
#include "tests/unit/expect.h"

TestSuite(three_way, .timeout = 60);

/* The order of the two texts must not matter. `expected` is NULL for a conflict at `line`. */
static void expect_outcome(const char *origin, const char *one, const char *other,
                           const char *expected, size_t line) {
    const char *texts[] = {one, other};
    for (int first = 0; first < 2; first++) {
        struct buffer out = {0};
        size_t found = 0;
        bool is_merged = three_way_merge(slice_of_text(origin), slice_of_text(texts[first]),
                                         slice_of_text(texts[!first]), &out, &found);
        cr_assert_eq(is_merged, expected != NULL, "%s", buffer_text(&out));
        cr_assert_eq(found, line);
        if (expected) expect_text(buffer_text(&out), expected);
        buffer_free(&out);
    }
}

Test(three_way, edits_apart_are_both_kept) {
    expect_outcome("a\nb\nc\nd\n", "A\nb\nc\nd\n", "a\nb\nd\ne", "A\nb\nd\ne", 0);
    expect_outcome("a\nb\n", "0\na\nb\n", "a\nb\n1\n", "0\na\nb\n1\n", 0);
}

Test(three_way, an_edit_that_both_have_is_kept_once) {
    expect_outcome("a\nb\nc\n", "a\nx\nb\nc\n", "a\nx\nb\nC\n", "a\nx\nb\nC\n", 0);
}

Test(three_way, an_unchanged_text_yields_to_the_other) {
    expect_outcome("a\n", "a\n", "", "", 0);
    expect_outcome("", "", "a", "a", 0);
}

Test(three_way, edits_that_meet_conflict) {
    expect_outcome("a\nb\nc\n", "a\nB\nc\n", "a\nx\nc\n", NULL, 2);
    expect_outcome("a\nb\nc\n", "a\nB\nc\n", "a\nb\nC\n", NULL, 3);
    expect_outcome("a\nb\n", "a\nx\nb\n", "a\ny\nb\n", NULL, 2);
    expect_outcome("a\nb\nc\n", "", "a\nb\nC\n", NULL, 3);
}
