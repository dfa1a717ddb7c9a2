/* The difference between two texts, line by line. */
#pragma once

#include "core/base/buffer.h"

/* Appends the hunks of a unified diff with three lines of context: nothing if the texts are equal.
 * The time is linear in their size. Up to 1,024 edited lines, the diff is a shortest one. */
void diff_append_hunks(struct buffer *out, struct slice before, struct slice after);
