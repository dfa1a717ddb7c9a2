/* Checks that show both sides when they fail. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <criterion/criterion.h>

/* The bytes of a string literal, which may hold NULs. */
#define BYTES(literal) ((struct slice){(literal), sizeof(literal) - 1})

static inline void expect_text(const char *actual, const char *expected) {
    cr_assert(strcmp(actual, expected) == 0, "expected <%s>, got <%s>", expected, actual);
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
    cr_assert(strstr(err->message, words), "expected <%s> in <%s>", words, err->message);
}
