/* A failure as a value. A function that can fail returns false or NULL and fills a `struct error`;
 * callers add context on the way up, and the top reports it once. */
#pragma once

#include <stdbool.h>

struct error {
    char message[2048];
};

__attribute__((format(printf, 2, 3))) void error_format(struct error *err, const char *format, ...);
/* Appends ": " and the description of errno. */
__attribute__((format(printf, 2, 3))) void error_format_errno(struct error *err, const char *format,
                                                              ...);
/* Puts the text and ": " before the message. */
__attribute__((format(printf, 2, 3))) void error_format_prefix(struct error *err,
                                                               const char *format, ...);

static inline bool error_outcome(void) {
    return false;
}

/* These evaluate to false, so that `return error_set(err, ...)` reports and fails in one step.
 * They are macros because the static analyser does not look inside variadic functions. */
#define error_set(...) (error_format(__VA_ARGS__), error_outcome())
#define error_set_errno(...) (error_format_errno(__VA_ARGS__), error_outcome())
#define error_prefix(...) (error_format_prefix(__VA_ARGS__), error_outcome())
