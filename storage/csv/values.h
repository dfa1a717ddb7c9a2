/* Reads numbers and booleans from cells. A spelling that could mean two things is refused. */
#pragma once

#include "core/model/shape/input.h"

struct number_style {
    char decimal_mark;
    struct slice thousands_mark; /* May be empty. */
    bool point_is_in_doubt;      /* 1.234 may be a thousand and more. */
};

/* Files with semicolons mostly come from where a point groups thousands. */
struct number_style number_style_of(const struct csv_options *options, char separator);

/* Each takes trimmed text and returns NULL, or else what is wrong, to follow "which ". */
const char *cell_read_integer(struct slice text, const struct number_style *style, int64_t *value);
const char *cell_read_number(struct slice text, const struct number_style *style, double *value);
const char *cell_read_boolean(struct slice text, bool *value);
