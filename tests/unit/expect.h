/* Checks that show both sides when they fail. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <criterion/criterion.h>
#include <stdlib.h>

/* The bytes of a string literal, which may hold NULs. */
#define BYTES(literal) ((struct slice){(literal), sizeof(literal) - 1})

static inline void expect_text(const char *actual, const char *expected) {
    cr_assert(strcmp(actual, expected) == 0, "expected <%s>, got <%s>", expected, actual);
}

/* For long texts: shows only the surroundings of the first difference. */
static inline void expect_same(const char *actual, const char *expected) {
    size_t at = 0;
    while (actual[at] && actual[at] == expected[at]) at++;
    size_t from = at > 100 ? at - 100 : 0;
    cr_assert(actual[at] == expected[at], "from byte %zu, expected <%.200s>, got <%.200s>", from,
              expected + from, actual + from);
}

static inline void expect_in(const char *text, const char *words) {
    cr_assert(text && strstr(text, words), "expected <%s> in <%s>", words, text ? text : "no text");
}

static inline void expect_not_in(const char *text, const char *words) {
    cr_assert_not(strstr(text, words), "did not expect <%s> in <%s>", words, text);
}

static inline long expect_integer(const char *text) {
    char *end;
    long number = strtol(text, &end, 10);
    cr_assert(*text && !*end, "expected an integer, got <%s>", text);
    return number;
}

/* Frees `actual`, which can then be filled again. */
static inline void expect_buffer(struct buffer *actual, const char *expected) {
    expect_text(buffer_text(actual), expected);
    cr_assert_eq(actual->size, strlen(expected));
    buffer_free(actual);
}

static inline void expect_success(bool succeeded, const struct error *err) {
    cr_assert(succeeded, "%s", err->message);
}

static inline void expect_failure(bool succeeded, const struct error *err, const char *words) {
    cr_assert_not(succeeded, "expected a failure that says <%s>", words);
    expect_in(err->message, words);
}
