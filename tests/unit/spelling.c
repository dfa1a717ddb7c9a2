#include "core/base/memory.h"
#include "core/model/secret.h"
#include "tests/unit/expect.h"

TestSuite(spelling, .timeout = 60);

Test(spelling, a_secret_is_masked_however_it_is_escaped) {
    static const char *const CASES[][2] = {
        {"x a/b c%25\" y", "x <secret S> y"},     {"?k=a%2Fb%20c%2525%22&", "?k=<secret S>&"},
        {"a%2fb+c%2525%22", "<secret S>"},        {"[\"a\\/b c%2525\\\"\"]", "[\"<secret S>\"]"},
        {"a%2Fb%20c%2525%2", "a%2Fb%20c%2525%2"},
    };
    struct arena arena = {0};
    struct secret secret = {"S", slice_of_text("a/b c%25\"")};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct slice text = slice_of_text(CASES[i][0]);
        expect_text(secrets_mask(&(struct secret_list){&secret, 1, 1}, text, &arena).data,
                    CASES[i][1]);
    }
    arena_free(&arena);
}

Test(spelling, secrets_that_overlap_or_abound_are_all_masked) {
    enum { REPEATS = 100000 };
    struct secret secrets[] = {{"ABSENT", slice_of_text("no/where")},
                               {"SHORT", slice_of_text("abc")},
                               {"LATE", slice_of_text("def")},
                               {"LONG", slice_of_text("abcd")}};
    struct secret_list list = {secrets, COUNT_OF(secrets), 0};
    struct arena arena = {0};
    struct buffer text = {0}, expected = {0};
    for (int i = 0; i < REPEATS; i++) {
        buffer_append_text(&text, "abcdef def abc ");
        buffer_append_text(&expected, "<secret LONG>ef <secret LATE> <secret SHORT> ");
    }
    cr_assert(
        slice_equal(secrets_mask(&list, buffer_slice(&text), &arena), buffer_slice(&expected)));
    buffer_free(&text);
    buffer_free(&expected);
    arena_free(&arena);
}
