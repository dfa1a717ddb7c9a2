#include "debugger/diff.h"

#include "core/base/memory.h"
#include "tests/support/random.h"

#include <criterion/criterion.h>
#include <sys/param.h>

TestSuite(diff, .timeout = 60);

static void expect_hunks(const char *before, const char *after, const char *expected) {
    struct buffer out = {0};
    diff_append_hunks(&out, slice_of_text(before), slice_of_text(after));
    cr_expect_str_eq(buffer_text(&out), expected);
    buffer_free(&out);
}

Test(diff, equal_texts_have_no_hunks) {
    expect_hunks("", "", "");
    expect_hunks("a\nb", "a\nb", "");
}

Test(diff, an_empty_side_has_an_empty_range) {
    expect_hunks("", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n");
    expect_hunks("a\n", "", "@@ -1 +0,0 @@\n-a\n");
}

Test(diff, a_missing_final_newline_is_a_change) {
    expect_hunks("a\n", "a", "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n");
}

Test(diff, changes_share_a_hunk_only_if_their_context_meets) {
    expect_hunks("a\n1\n2\n3\n4\n5\n6\nb\n", "1\n2\n3\n4\n5\n6\n",
                 "@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n");
    expect_hunks("a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\n",
                 "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-b\n");
}

/* Each line of a made-up text is one letter. */
enum { LINE_BYTES = 2, SHORT_TEXT_LINES = 40 };

static struct buffer make_text(struct random *random, size_t lines, size_t letters) {
    struct buffer text = {0};
    for (size_t line = 0; line < lines; line++) {
        buffer_format(&text, "%c\n", 'a' + (int)random_below(random, letters));
    }
    return text;
}

/* Checks that the diff turns `before` into `after`, and returns how many lines it edits. */
static size_t check_diff(struct buffer *before, struct buffer *after) {
    struct buffer hunks = {0}, result = {0};
    diff_append_hunks(&hunks, buffer_slice(before), buffer_slice(after));
    const char *old = buffer_text(before), *unread = old;
    size_t edits = 0;
    for (const char *line = buffer_text(&hunks); *line; line = strchr(line, '\n') + 1) {
        if (*line == '@') {
            size_t first = strtoul(line + strlen("@@ -"), NULL, 10);
            const char *start = old + (first ? first - 1 : 0) * LINE_BYTES;
            buffer_append(&result, unread, (size_t)(start - unread));
            unread = start;
            continue;
        }
        if (*line != '+' && *unread != line[1]) cr_assert_fail("the diff misquotes the old text");
        if (*line != '+') unread += LINE_BYTES;
        if (*line != '-') buffer_append(&result, line + 1, LINE_BYTES);
        edits += *line != ' ';
    }
    buffer_append_text(&result, unread);
    cr_assert(slice_equal(buffer_slice(&result), buffer_slice(after)));
    buffer_free(&hunks);
    buffer_free(&result);
    return edits;
}

static size_t fewest_edits(const struct buffer *before, const struct buffer *after) {
    size_t rows = before->size / LINE_BYTES, columns = after->size / LINE_BYTES;
    size_t common[SHORT_TEXT_LINES + 1][SHORT_TEXT_LINES + 1] = {0};
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            bool match = before->data[row * LINE_BYTES] == after->data[column * LINE_BYTES];
            common[row + 1][column + 1] =
                match ? common[row][column] + 1
                      : MAX(common[row][column + 1], common[row + 1][column]);
        }
    }
    return rows + columns - 2 * common[rows][columns];
}

Test(diff, is_correct_and_shortest_for_short_texts) {
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct random random = {seed};
        size_t letters = random_between(&random, 1, 6);
        struct buffer before = make_text(&random, random_below(&random, SHORT_TEXT_LINES), letters);
        struct buffer after = make_text(&random, random_below(&random, SHORT_TEXT_LINES), letters);
        cr_assert_eq(check_diff(&before, &after), fewest_edits(&before, &after), "seed %d",
                     (int)seed);
        buffer_free(&before);
        buffer_free(&after);
    }
}

Test(diff, stays_correct_when_the_search_has_to_start_again) {
    static const size_t LINES[][2] = {{3000, 3000}, {5000, 10}, {10, 5000}, {0, 3000}};
    struct random random = {1};
    for (size_t index = 0; index < COUNT_OF(LINES); index++) {
        struct buffer before = make_text(&random, LINES[index][0], 26);
        struct buffer after = make_text(&random, LINES[index][1], 26);
        cr_assert_gt(check_diff(&before, &after), 2048);
        buffer_free(&before);
        buffer_free(&after);
    }
}
